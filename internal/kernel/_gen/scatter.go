package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// groupsAtOnce is how many destination vectors scatter describes before it runs down the rows.
const groupsAtOnce = 16

// scatter needs AVX-512's expanding load, which spreads consecutive numbers over chosen lanes.
// The columns are cut into groups that fall in one aligned vector of the destination.
func (s isa) scatter() {
	s.function("scatter", "func(dst []float64, stride int, src []float64, index []int32, upper int)")
	// A group is 16 bytes: its first column in src, its first in dst, and its mask.
	groups := GP64()
	LEAQ(AllocLocal(16*groupsAtOnce), groups)
	index, n, column := base("index"), length("index"), copyOf(U32(0))
	batch := label("batch")
	place(batch)
	end := describeGroups(groups, index, n, column)

	// The upper triangle has nothing in these columns below their last row.
	rows, row, src := copyOf(n), copyOf(U32(0)), base("src")
	CMPQ(argument("upper"), U8(0))
	CMOVQNE(column, rows)
	nextRow, nextGroup := label("row"), label("group")
	place(nextRow)
	dst, group := GP64(), copyOf(groups)
	MOVLQSX(Mem{Base: index, Index: row, Scale: 4}, dst)
	IMULQ(argument("stride"), dst)
	LEAQ(Mem{Base: base("dst"), Index: dst, Scale: 8}, dst)
	place(nextGroup)
	from, to, mask, v := GP64(), GP64(), K(), s.vec()
	MOVLQSX(Mem{Base: group}, from)
	MOVLQSX(Mem{Base: group, Disp: 4}, to)
	KMOVW(Mem{Base: group, Disp: 8}, mask)
	VEXPANDPD_Z(Mem{Base: src, Index: from, Scale: 8}, mask, v)
	VADDPD(Mem{Base: dst, Index: to, Scale: 8}, v, v)
	s.store(v, Mem{Base: dst, Index: to, Scale: 8}, nil)
	ADDQ(U8(16), group)
	CMPQ(group, end)
	JLT(nextGroup)
	LEAQ(Mem{Base: src, Index: n, Scale: 8}, src)
	INCQ(row)
	CMPQ(row, rows)
	JLT(nextRow)
	CMPQ(column, n)
	JLT(batch)
	finish()
}

// describeGroups fills the table from column on, advances column, and returns the table's end.
func describeGroups(groups, index, n, column reg.Register) reg.Register {
	end, limit, vector, mask, next := copyOf(groups), GP64(), GP64(), GP64(), GP64()
	LEAQ(Mem{Base: groups, Disp: 16 * groupsAtOnce}, limit)
	open, lane, closed, done := label("open"), label("lane"), label("closed"), label("described")
	place(open)
	MOVLQSX(Mem{Base: index, Index: column, Scale: 4}, vector)
	ANDQ(I8(-panel), vector)
	MOVL(column.(reg.GP).As32(), Mem{Base: end})
	MOVL(vector.As32(), Mem{Base: end, Disp: 4})
	XORQ(mask, mask)
	place(lane)
	MOVLQSX(Mem{Base: index, Index: column, Scale: 4}, next)
	SUBQ(vector, next)
	CMPQ(next, U8(panel))
	JGE(closed)
	BTSQ(next, mask)
	INCQ(column)
	CMPQ(column, n)
	JLT(lane)
	place(closed)
	MOVQ(mask, Mem{Base: end, Disp: 8})
	ADDQ(U8(16), end)
	CMPQ(column, n)
	JGE(done)
	CMPQ(end, limit)
	JLT(open)
	place(done)
	return end
}
