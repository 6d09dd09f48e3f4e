package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of kernel.Strip: four int32s.
const (
	stripFirst = 4 * iota
	stripWidth
	stripRows
	stripCount
	stripBytes
)

const (
	maxStripWidth = 4
	rowBytes      = 8 * panel
	// ahead is how far before its use the factor is fetched. Strips are too short and too
	// irregular for the processor to do that itself.
	ahead = 2048
)

// sweep is the state of a triangular solve.
type sweep struct {
	isa
	strip, rows, val, x reg.Register
}

func (s isa) newSweep(name string) (sweep, reg.Register) {
	s.function(name, "func(strips [][4]int32, rows []int32, val, x []float64)")
	return sweep{s, base("strips"), base("rows"), base("val"), base("x")}, length("strips")
}

func (w sweep) field(offset int) reg.Register {
	r := GP64()
	MOVLQSX(Mem{Base: w.strip, Disp: offset}, r)
	return r
}

// rowAt turns a row number into the row's place in x.
func (w sweep) rowAt(row reg.Register) Mem {
	SHLQ(U8(6), row)
	return Mem{Base: w.x, Index: row, Scale: 1}
}

func (w sweep) loadRow(m Mem) []vec {
	return vecs(panel/w.lanes, func(i int) vec { return w.load(m.Offset(i*w.bytes()), nil) })
}

func (w sweep) storeRow(row []vec, m Mem) {
	for i, v := range row {
		w.store(v, m.Offset(i*w.bytes()), nil)
	}
}

// pivotRows loads the strip's own rows of x.
func (w sweep) pivotRows(width int) ([][]vec, Mem) {
	first := w.rowAt(w.field(stripFirst))
	own := make([][]vec, width)
	for c := range own {
		own[c] = w.loadRow(first.Offset(c * rowBytes))
	}
	return own, first
}

// below visits the rows of x under the strip, downwards if step is 1 and upwards if it is -1.
func (w sweep) below(width, step int, visit func(row Mem)) {
	list, count := w.field(stripRows), w.field(stripCount)
	if step < 0 {
		LEAQ(Mem{Base: list, Index: count, Scale: 1, Disp: -1}, list)
	}
	whileAtLeast(count, 1, func() {
		if step < 0 {
			SUBQ(U8(8*width), w.val)
		}
		row := GP64()
		MOVLQSX(Mem{Base: w.rows, Index: list, Scale: 4}, row)
		PREFETCHT0(Mem{Base: w.val, Disp: step * ahead})
		visit(w.rowAt(row))
		ADDQ(I8(step), list)
		if step > 0 {
			ADDQ(U8(8*width), w.val)
		}
	})
}

func (w sweep) value(i int) Mem { return Mem{Base: w.val, Disp: 8 * i} }

// triangle returns where entry (r, c) of a packed lower triangle is.
func triangle(r, c int) int { return r*(r+1)/2 + c }

func (s isa) forward() {
	w, count := s.newSweep("forward")
	whileAtLeast(count, 1, func() {
		choose(w.field(stripWidth), maxStripWidth, 1, func(width int) {
			own, first := w.pivotRows(width)
			for r := range own {
				for c := range r {
					w.addScaled(own[r], w.value(triangle(r, c)), own[c])
				}
				inverse := w.broadcast(w.value(triangle(r, r)))
				for i, part := range own[r] {
					scaled := w.vec()
					VMULPD(inverse, part, scaled)
					w.store(scaled, first.Offset(r*rowBytes+i*w.bytes()), nil)
				}
			}
			ADDQ(U8(8*triangle(width, 0)), w.val)
			w.below(width, 1, func(m Mem) {
				row := w.loadRow(m)
				for c := range own {
					w.addScaled(row, w.value(c), own[c])
				}
				w.storeRow(row, m)
			})
		})
		ADDQ(U8(stripBytes), w.strip)
	})
	finish()
}

func (s isa) backward() {
	w, count := s.newSweep("backward")
	LEAQ(Mem{Base: w.val, Index: length("val"), Scale: 8}, w.val)
	size := copyOf(count)
	SHLQ(U8(4), size)
	ADDQ(size, w.strip)
	whileAtLeast(count, 1, func() {
		SUBQ(U8(stripBytes), w.strip)
		choose(w.field(stripWidth), maxStripWidth, 1, func(width int) {
			own, first := w.pivotRows(width)
			w.below(width, -1, func(m Mem) {
				row := w.loadRow(m)
				for c := range own {
					w.addScaled(own[c], w.value(c), row)
				}
			})
			SUBQ(U8(8*triangle(width, 0)), w.val)
			for r := width - 1; r >= 0; r-- {
				for c := range r {
					w.addScaled(own[c], w.value(triangle(r, c)), own[r])
				}
				w.storeRow(own[r], first.Offset(r*rowBytes))
			}
		})
	})
	finish()
}
