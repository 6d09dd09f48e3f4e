package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// panel is kernel.Panel: the number of vectors in a block.
const panel = 8

// singleLines is the most cache lines in a row of kernel.SparseSingle.
const singleLines = 3

// isa hides the differences between the instruction sets, so each kernel is described once.
type isa struct {
	name      string
	lanes     int // float64s in a vector
	laneMasks Mem
}

type vec = reg.VecVirtual

// laneMaskTable is eight set lanes and then eight clear ones: AVX2 loads its masks from it.
func laneMaskTable() Mem {
	table := GLOBL("laneMasks", RODATA|NOPTR)
	for i := range 2 * panel {
		DATA(8*i, I64(int64(i/panel-1)))
	}
	return table
}

func (s isa) wide() bool { return s.lanes == 8 }
func (s isa) bytes() int { return 8 * s.lanes }

func (s isa) function(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func (s isa) vec() vec {
	if s.wide() {
		return ZMM()
	}
	return YMM()
}

// vecs returns n vectors, each from one call of fill.
func vecs(n int, fill func(i int) vec) []vec {
	v := make([]vec, n)
	for i := range v {
		v[i] = fill(i)
	}
	return v
}

func (s isa) zero(int) vec {
	v := s.vec()
	VXORPD(v, v, v)
	return v
}

func (s isa) broadcast(m Mem) vec {
	v := s.vec()
	VBROADCASTSD(m, v)
	return v
}

func (s isa) broadcastSingle(m Mem) vec {
	v := s.vec()
	VBROADCASTSS(m, v)
	return v
}

// mask selects the lanes below count, which is from 0 to 8, in vector number part of a panel row.
func (s isa) mask(count reg.Register, part int) reg.Register {
	t := GP64()
	if s.wide() {
		k := K()
		MOVQ(I32(-1), t)
		BZHIQ(count, t, t)
		KMOVW(t.As32(), k)
		return k
	}
	v, back := s.vec(), GP64()
	LEAQ(s.laneMasks, t)
	MOVQ(count, back)
	NEGQ(back)
	VMOVUPD(Mem{Base: t, Index: back, Scale: 8, Disp: 8*panel + part*s.bytes()}, v)
	return v
}

// load reads the lanes in mask, and zeroes the rest. A nil mask is every lane.
func (s isa) load(m Mem, mask reg.Register) vec {
	v := s.vec()
	switch {
	case mask == nil:
		VMOVUPD(m, v)
	case s.wide():
		VMOVUPD_Z(m, mask, v)
	default:
		VMASKMOVPD(m, mask, v)
	}
	return v
}

func (s isa) store(v vec, m Mem, mask reg.Register) {
	switch {
	case mask == nil:
		VMOVUPD(v, m)
	case s.wide():
		VMOVUPD(v, mask, m)
	default:
		VMASKMOVPD(v, mask, m)
	}
}

// addScaled adds the number at m times each x to the matching sum.
func (s isa) addScaled(sums []vec, m Mem, x []vec) {
	if s.wide() && len(x) == 1 {
		VFMADD231PD_BCST(m, x[0], sums[0])
		return
	}
	factor := s.broadcast(m)
	for i := range x {
		VFMADD231PD(factor, x[i], sums[i])
	}
}

// total adds up all lanes of all the vectors.
func (s isa) total(v ...vec) reg.Register {
	for _, other := range v[1:] {
		VADDPD(other, v[0], v[0])
	}
	t := YMM()
	if s.wide() {
		VEXTRACTF64X4(U8(1), v[0], t)
		VADDPD(t, v[0].AsY(), v[0].AsY())
	}
	x := v[0].AsX()
	VEXTRACTF128(U8(1), v[0].AsY(), t.AsX())
	VADDPD(t.AsX(), x, x)
	VUNPCKHPD(x, x, t.AsX())
	VADDSD(t.AsX(), x, x)
	return x
}

func finish() {
	VZEROUPPER()
	RET()
}

func integer(name string) reg.Register { return Load(Param(name), GP64()) }
func base(name string) reg.Register    { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register  { return Load(Param(name).Len(), GP64()) }

// stride loads a count of float64s as a count of bytes.
func stride(name string) reg.Register {
	r := integer(name)
	SHLQ(U8(3), r)
	return r
}

// argument is the stack slot of an integer or float parameter.
func argument(name string) Mem {
	b, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return b.Addr
}

func copyOf(r Op) reg.GPVirtual {
	c := GP64()
	MOVQ(r, c)
	return c
}

var labels int

// label returns a fresh label.
func label(role string) LabelRef {
	labels++
	return LabelRef(fmt.Sprintf("%s%d", role, labels))
}

func place(l LabelRef) { Label(string(l)) }

// whileAtLeast repeats body, taking step from count each time, while count is at least step.
func whileAtLeast(count Op, step int, body func()) {
	top, end := label("loop"), label("end")
	CMPQ(count, U8(step))
	JLT(end)
	place(top)
	body()
	SUBQ(U8(step), count)
	CMPQ(count, U8(step))
	JGE(top)
	place(end)
}

// unlessZero runs body if x is not 0.
func unlessZero(x Op, body func()) {
	end := label("skip")
	CMPQ(x, U8(0))
	JEQ(end)
	body()
	place(end)
}

// choose runs body(c) for the least c in [1, most] with x ≤ c·unit, or else body(most).
func choose(x Op, most, unit int, body func(c int)) {
	end := label("chosen")
	for c := most; c > 1; c-- {
		next := label("fewer")
		CMPQ(x, U8((c-1)*unit))
		JLE(next)
		body(c)
		JMP(end)
		place(next)
	}
	body(1)
	place(end)
}
