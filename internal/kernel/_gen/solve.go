package main

// The layout of kernel.Strip: four int32s.
const (
	stripFirst = 4 * iota
	stripWidth
	stripRows
	stripCount
	stripBytes
)

const maxStripWidth = 4

// sweep is the state of a triangular solve.
type sweep struct {
	*writer
	strip, count, rows, val, x gp
	line                       []part // a row of x
}

func (w *writer) sweep(name string, body func(s sweep)) {
	w.function(name, "func(strips [][4]int32, rows []int32, val, x []float64)", func() {
		body(sweep{
			writer: w,
			strip:  w.base("strips"),
			count:  w.length("strips"),
			rows:   w.base("rows"),
			val:    w.base("val"),
			x:      w.base("x"),
			line:   wholes(panel / w.lanes()),
		})
	})
}

func (s sweep) field(offset int) gp { return s.loadInt32(address{Base: s.strip, Disp: offset}) }

// rowAt turns a row number into the row's place in x.
func (s sweep) rowAt(row gp) address { return element(s.x, s.scaled(row, lineBytes), 1) }

// pivotRows loads the strip's own rows of x.
func (s sweep) pivotRows(width int) ([][]vec, address) {
	first := s.rowAt(s.field(stripFirst))
	own := make([][]vec, width)
	for c := range own {
		own[c] = s.loadRow(first.Offset(c*lineBytes), s.line)
	}
	return own, first
}

// below visits the rows of x under the strip, downwards if step is 1 and upwards if it is -1.
func (s sweep) below(width, step int, visit func(row address)) {
	list, count := s.field(stripRows), s.field(stripCount)
	if step < 0 {
		list = s.pointer(element(list, count, 1).Offset(-1))
	}
	s.whileAtLeast(count, 1, func() {
		if step < 0 {
			s.add(s.val, number(-8*width))
		}
		row := s.loadInt32(element(s.rows, list, 4))
		// Strips are too short and too irregular for the processor to fetch the factor itself.
		s.prefetch(address{Base: s.val, Disp: step * ahead})
		visit(s.rowAt(row))
		s.add(list, number(step))
		if step > 0 {
			s.add(s.val, number(8*width))
		}
	})
}

func (s sweep) value(i int) address { return address{Base: s.val, Disp: 8 * i} }

// triangle returns where entry (r, c) of a packed lower triangle is.
func triangle(r, c int) int { return r*(r+1)/2 + c }

func (w *writer) forward() {
	w.sweep("forward", func(s sweep) {
		s.whileAtLeast(s.count, 1, func() {
			choose(s, s.field(stripWidth), maxStripWidth, 1, s.forwardStrip)
			s.add(s.strip, number(stripBytes))
		})
	})
}

func (s sweep) forwardStrip(width int) {
	own, first := s.pivotRows(width)
	for r := range own {
		for c := range r {
			s.addScaled(own[r], s.value(triangle(r, c)), own[c])
		}
		inverse := s.broadcast(s.value(triangle(r, r)))
		for i, v := range own[r] {
			s.store(s.combine(v, times, inverse), first.Offset(r*lineBytes+i*s.bytes()), whole)
		}
	}
	s.add(s.val, number(8*triangle(width, 0)))
	s.below(width, 1, func(at address) {
		row := s.loadRow(at, s.line)
		for c := range own {
			s.addScaled(row, s.value(c), own[c])
		}
		s.storeRow(row, at, s.line)
	})
}

func (w *writer) backward() {
	w.sweep("backward", func(s sweep) {
		s.add(s.val, s.scaled(s.length("val"), 8))
		s.add(s.strip, s.scaled(s.length("strips"), stripBytes))
		s.whileAtLeast(s.count, 1, func() {
			s.add(s.strip, number(-stripBytes))
			choose(s, s.field(stripWidth), maxStripWidth, 1, s.backwardStrip)
		})
	})
}

func (s sweep) backwardStrip(width int) {
	own, first := s.pivotRows(width)
	s.below(width, -1, func(at address) {
		row := s.loadRow(at, s.line)
		for c := range own {
			s.addScaled(own[c], s.value(c), row)
		}
	})
	s.add(s.val, number(-8*triangle(width, 0)))
	for r := width - 1; r >= 0; r-- {
		for c := range r {
			s.addScaled(own[c], s.value(triangle(r, c)), own[r])
		}
		s.storeRow(own[r], first.Offset(r*lineBytes), s.line)
	}
}
