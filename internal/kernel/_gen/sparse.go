package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (s isa) sparsePanel() {
	s.function("sparsePanel", "func(ptr []int, idx []int32, val, x []float64, ldx int, y []float64, ldy, width, minus int)")
	parts := panel / s.lanes
	width := integer("width")
	masks := make([]reg.Register, parts)
	for i := range masks {
		masks[i] = s.mask(width, i)
	}
	ptr, rows, idx, val := base("ptr"), length("ptr"), base("idx"), base("val")
	x, ldx, y, ldy := base("x"), stride("ldx"), base("y"), stride("ldy")
	at := copyOf(Mem{Base: ptr})
	DECQ(rows)
	whileAtLeast(rows, 1, func() {
		ADDQ(U8(8), ptr)
		end, sums := copyOf(Mem{Base: ptr}), vecs(parts, s.zero)
		top, empty := label("entry"), label("empty")
		CMPQ(at, end)
		JGE(empty)
		place(top)
		row := GP64()
		MOVLQSX(Mem{Base: idx, Index: at, Scale: 4}, row)
		IMULQ(ldx, row)
		s.addScaled(sums, Mem{Base: val, Index: at, Scale: 8}, vecs(parts, func(i int) vec {
			return s.load(Mem{Base: x, Index: row, Scale: 1, Disp: i * s.bytes()}, masks[i])
		}))
		INCQ(at)
		CMPQ(at, end)
		JLT(top)
		place(empty)
		unlessEqual(argument("minus"), 0, func() {
			for i, sum := range sums {
				VSUBPD(s.load(Mem{Base: y, Disp: i * s.bytes()}, masks[i]), sum, sum)
			}
		})
		for i, sum := range sums {
			s.store(sum, Mem{Base: y, Disp: i * s.bytes()}, masks[i])
		}
		ADDQ(ldy, y)
	})
	finish()
}
