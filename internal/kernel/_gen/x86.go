package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// x86 is AVX2 or AVX-512, written by avo.
type x86 struct {
	suffix    string
	size      int // of a vector, in bytes
	singles   bool
	laneMasks address
}

// laneMaskTable is four set lanes and then four clear ones: AVX2 loads its masks from it.
func laneMaskTable() address {
	table := GLOBL("laneMasks", RODATA|NOPTR)
	for i := range 8 {
		DATA(8*i, I64(int64(i/4-1)))
	}
	return table
}

func (s x86) define(name, signature string, body func()) {
	TEXT(name+s.suffix, NOSPLIT, signature)
	Pragma("noescape")
	body()
	VZEROUPPER()
	RET()
}

// into returns a new register, set by an instruction from a source.
func into(instruction func(from, to Op), from Op) gp {
	r := GP64()
	instruction(from, r)
	return r
}

func (x86) copyOf(x amount) gp      { return into(MOVQ, x) }
func (x86) pointer(at address) gp   { return into(LEAQ, at) }
func (x86) loadInt(at address) gp   { return into(MOVQ, at) }
func (x86) loadInt32(at address) gp { return into(MOVLQSX, at) }
func (x86) set(r gp, x amount)      { MOVQ(x, r) }
func (x86) add(r gp, x amount)      { ADDQ(x, r) }
func (x86) subtract(r, x gp)        { SUBQ(x, r) }
func (x86) prefetch(at address)     { PREFETCHT0(at) }
func (x86) place(l label)           { Label(string(l)) }
func (x86) jump(to label)           { JMP(to) }

func (x86) multiply(r gp, x amount) {
	switch n, known := x.(I32); {
	case !known:
		IMULQ(x, r)
	case bits.OnesCount(uint(n)) == 1:
		SHLQ(U8(bits.TrailingZeros(uint(n))), r)
	default:
		IMUL3Q(n, r, r)
	}
}

func (s x86) rowsApart(stride gp) func(base gp, i int) address {
	triple := s.pointer(element(stride, stride, 2))
	return func(base gp, i int) address {
		return []address{{Base: base}, element(base, stride, 1), element(base, stride, 2), element(base, triple, 1)}[i]
	}
}

func (x86) jumpIf(x gp, is condition, y amount, to label) {
	CMPQ(x, y)
	map[condition]func(Op){equal: JEQ, unequal: JNE, less: JLT, atMost: JLE, atLeast: JGE}[is](to)
}

func (s x86) bytes() int { return s.size }
func (s x86) wide() bool { return s.size == 64 }

func (s x86) single() vectors {
	s.singles = true
	return s
}

func isScalar(v vec) bool { return v[0].Size() == 16 }

func (s x86) vec(p part) vec {
	switch {
	case p == scalar:
		return vec{XMM()}
	case s.wide():
		return vec{ZMM()}
	}
	return vec{YMM()}
}

func (s x86) partial(count gp, body func(p part)) {
	if s.wide() {
		lanes, mask := GP64(), K()
		MOVQ(I32(-1), lanes)
		BZHIQ(count, lanes, lanes)
		KMOVW(lanes.As32(), mask)
		body(part{mask: mask})
		return
	}
	back := s.copyOf(count)
	NEGQ(back)
	mask := s.load(element(s.pointer(s.laneMasks), back, 8).Offset(s.size), whole)
	body(part{mask: mask[0]})
}

func (s x86) zero(p part) vec {
	v := s.vec(p)
	VXORPD(v[0], v[0], v[0])
	return v
}

func (s x86) load(at address, p part) vec {
	v := s.vec(p)
	switch {
	case p == whole:
		VMOVUPD(at, v[0])
	case p == scalar:
		VMOVSD(at, v[0])
	case s.wide():
		VMOVUPD_Z(at, p.mask, v[0])
	default:
		VMASKMOVPD(at, p.mask, v[0])
	}
	return v
}

func (s x86) store(v vec, at address, p part) {
	switch {
	case p == whole:
		VMOVUPD(v[0], at)
	case p == scalar:
		VMOVSD(v[0], at)
	case s.wide():
		VMOVUPD(v[0], p.mask, at)
	default:
		VMASKMOVPD(v[0], p.mask, at)
	}
}

func (s x86) broadcast(at address) vec {
	v := s.vec(whole)
	if s.singles {
		VBROADCASTSS(at, v[0])
	} else {
		VBROADCASTSD(at, v[0])
	}
	return v
}

// x86Operations has each operation's instruction for float64, and for float32.
var x86Operations = map[operation]struct{ double, single func(...Op) }{
	plus:         {VADDPD, VADDPS},
	minus:        {VSUBPD, VSUBPS},
	times:        {VMULPD, VMULPS},
	over:         {VDIVPD, VDIVPS},
	plusProduct:  {VFMADD231PD, VFMADD231PS},
	minusProduct: {VFNMADD231PD, VFNMADD231PS},
}

func (s x86) apply(op operation, z, x, y vec) {
	instruction := x86Operations[op].double
	if s.singles {
		instruction = x86Operations[op].single
	}
	instruction(y[0], x[0], z[0])
}

func (s x86) combine(x vec, op operation, y vec) vec {
	z := s.vec(whole)
	if isScalar(x) {
		z = s.vec(scalar)
	}
	s.apply(op, z, x, y)
	return z
}

func (s x86) addScaled(sums []vec, at address, x []vec) {
	switch {
	case isScalar(x[0]):
		VFMADD231SD(at, x[0][0], sums[0][0])
	case s.wide() && len(x) == 1 && !s.singles:
		VFMADD231PD_BCST(at, x[0][0], sums[0][0])
	default:
		factor := s.broadcast(at)
		for i := range x {
			s.apply(plusProduct, sums[i], x[i], factor)
		}
	}
}

func (s x86) total(v vec) vec {
	all, half := v[0].(reg.VecVirtual), YMM()
	if s.wide() {
		VEXTRACTF64X4(U8(1), all, half)
		VADDPD(half, all.AsY(), all.AsY())
	}
	low := all.AsX()
	VEXTRACTF128(U8(1), all.AsY(), half.AsX())
	VADDPD(half.AsX(), low, low)
	VUNPCKHPD(low, low, half.AsX())
	VADDSD(half.AsX(), low, low)
	return vec{low}
}

func (s x86) storeAtMost(v, limit vec, bits address) {
	const lessOrEqual = U8(2)
	if s.wide() {
		mask := K()
		VCMPPS(lessOrEqual, limit[0], v[0], mask)
		KMOVW(mask, bits)
		return
	}
	signs := GP32()
	VCMPPS(lessOrEqual, limit[0], v[0], v[0])
	VMOVMSKPS(v[0], signs)
	MOVB(signs.As8(), bits)
}
