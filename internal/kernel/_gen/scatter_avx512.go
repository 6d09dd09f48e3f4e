package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// groupsAtOnce is how many destination vectors are described before a run down the rows.
const groupsAtOnce = 16

// expandingScatter needs AVX-512's expanding load, which spreads consecutive numbers over chosen lanes.
// The columns are cut into groups that fall in one aligned vector of the destination.
func (w *writer) expandingScatter() { w.function("scatter", scatterSignature, w.scatterGroups) }

func (w *writer) scatterGroups() {
	// A group is 16 bytes: its first column in src, its first in dst, and its mask.
	groups := GP64()
	LEAQ(AllocLocal(16*groupsAtOnce), groups)
	index, n, column := w.base("index"), w.length("index"), w.copyOf(U32(0))
	batch := newLabel("batch")
	w.place(batch)
	end := w.describeGroups(groups, index, n, column)

	// The upper triangle has nothing in these columns below their last row.
	rows, row, src := w.copyOf(n), w.copyOf(U32(0)), w.base("src")
	CMPQ(w.argument("upper"), U8(0))
	CMOVQNE(column, rows)
	nextRow, nextGroup := newLabel("row"), newLabel("group")
	w.place(nextRow)
	dst, group := GP64(), w.copyOf(groups)
	MOVLQSX(Mem{Base: index, Index: row, Scale: 4}, dst)
	IMULQ(w.argument("stride"), dst)
	LEAQ(Mem{Base: w.base("dst"), Index: dst, Scale: 8}, dst)
	w.place(nextGroup)
	from, to, mask, v := GP64(), GP64(), K(), ZMM()
	MOVLQSX(Mem{Base: group}, from)
	MOVLQSX(Mem{Base: group, Disp: 4}, to)
	KMOVW(Mem{Base: group, Disp: 8}, mask)
	VEXPANDPD_Z(Mem{Base: src, Index: from, Scale: 8}, mask, v)
	VADDPD(Mem{Base: dst, Index: to, Scale: 8}, v, v)
	VMOVUPD(v, Mem{Base: dst, Index: to, Scale: 8})
	ADDQ(U8(16), group)
	CMPQ(group, end)
	JLT(nextGroup)
	LEAQ(Mem{Base: src, Index: n, Scale: 8}, src)
	INCQ(row)
	CMPQ(row, rows)
	JLT(nextRow)
	CMPQ(column, n)
	JLT(batch)
}

// describeGroups fills the table from column on, advances column, and returns the table's end.
func (w *writer) describeGroups(groups, index, n, column reg.Register) reg.Register {
	end, limit, vector, mask, next := w.copyOf(groups), GP64(), GP64(), GP64(), GP64()
	LEAQ(Mem{Base: groups, Disp: 16 * groupsAtOnce}, limit)
	open, lane, closed, done := newLabel("open"), newLabel("lane"), newLabel("closed"), newLabel("described")
	w.place(open)
	MOVLQSX(Mem{Base: index, Index: column, Scale: 4}, vector)
	ANDQ(I8(-panel), vector)
	MOVL(column.(reg.GP).As32(), Mem{Base: end})
	MOVL(vector.As32(), Mem{Base: end, Disp: 4})
	XORQ(mask, mask)
	w.place(lane)
	MOVLQSX(Mem{Base: index, Index: column, Scale: 4}, next)
	SUBQ(vector, next)
	CMPQ(next, U8(panel))
	JGE(closed)
	BTSQ(next, mask)
	INCQ(column)
	CMPQ(column, n)
	JLT(lane)
	w.place(closed)
	MOVQ(mask, Mem{Base: end, Disp: 8})
	ADDQ(U8(16), end)
	CMPQ(column, n)
	JGE(done)
	CMPQ(end, limit)
	JLT(open)
	w.place(done)
	return end
}
