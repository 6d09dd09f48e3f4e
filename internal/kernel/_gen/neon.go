package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/reg"
)

// neon makes a vector from two of its 32 registers of 16 bytes, which one instruction loads. It then has the
// shape of AVX2, and takes the same tiles. It has no masks: a part of a vector gets its own copy of the code.
type neon struct {
	*arm64
	singles bool
}

const neonLanes = 4

func (neon) bytes() int { return 8 * neonLanes }

func (n neon) single() vectors {
	n.singles = true
	return n
}

func (n neon) partial(count gp, body func(p part)) {
	choose(n, count, neonLanes-1, 1, func(lanes int) { body(part{lanes: lanes}) })
}

// vec has the registers that a part needs.
func (n neon) vec(p part) vec {
	if p == whole || p.lanes > 2 {
		return vec{n.virtual.XMM(), n.virtual.XMM()}
	}
	return vec{n.virtual.XMM()}
}

func (n neon) zero(p part) vec {
	v := n.vec(p)
	for _, r := range v {
		n.emit("VMOVI $0, V%d.B16", r)
	}
	return v
}

// transfer calls move with each instruction and pair of operands that carries a part to or from memory.
func (n neon) transfer(v vec, at address, p part, pair string, move func(mnemonic string, register, memory piece)) {
	if p == whole {
		move(pair, named("(F%d, F%d)", v[0], v[1]), n.memory(n.withoutIndex(at), 32))
		return
	}
	for lane := 0; lane < p.lanes; lane += 2 {
		register, from := named("F%d", v[lane/2]), at.Offset(8*lane)
		if lane+1 == p.lanes {
			move("FMOVD", register, n.memory(from, 8))
		} else {
			move("FMOVQ", register, n.memory(n.withoutIndex(from), 16))
		}
	}
}

func (n neon) load(at address, p part) vec {
	v := n.vec(p)
	n.transfer(v, at, p, "FLDPQ", func(mnemonic string, register, memory piece) {
		n.instruct(mnemonic, memory, register)
	})
	return v
}

func (n neon) store(v vec, at address, p part) {
	n.transfer(v, at, p, "FSTPQ", func(mnemonic string, register, memory piece) {
		n.instruct(mnemonic, register, memory)
	})
}

// loadLane loads one float into lane 0.
func (n neon) loadLane(at address) reg.Register {
	if !n.singles {
		return n.load(at, scalar)[0]
	}
	r := n.virtual.XMM()
	n.instruct("FMOVS", n.memory(at, 4), named("F%d", r))
	return r
}

// shape returns the assembler's names for a register's lanes, and for its lane 0.
func (n neon) shape() (all, first string) {
	if n.singles {
		return "V%d.S4", "V%d.S[0]"
	}
	return "V%d.D2", "V%d.D[0]"
}

func (n neon) broadcast(at address) vec {
	r := n.loadLane(at)
	all, first := n.shape()
	n.emit("VDUP "+first+", "+all, r, r)
	return vec{r, r}
}

// encoding is an instruction on three registers of float32s. Go's assembler knows few of these.
type encoding struct {
	mnemonic string
	opcode   uint32
	byLane   bool // y is lane 0 of its register
}

var (
	neonOperations = map[operation]encoding{
		plus:         {"VFADD", 0x4e20d400, false},
		minus:        {"VFSUB", 0x4ea0d400, false},
		times:        {"VFMUL", 0x6e20dc00, false},
		over:         {"VFDIV", 0x6e20fc00, false},
		plusProduct:  {"VFMLA", 0x4e20cc00, false},
		minusProduct: {"VFMLS", 0x4ea0cc00, false},
	}
	plusProductByLane = encoding{"VFMLA", 0x4f801000, true}
	addPairs          = encoding{"VFADDP", 0x6e20d400, false}
	compareAtLeast    = encoding{"VFCMGE", 0x6e20e400, false}
)

// encode emits z = x op y.
func (n neon) encode(op encoding, z, x, y reg.Register) {
	const doubles = 1 << 22
	if !n.singles {
		op.opcode |= doubles
	}
	all, last := n.shape()
	if !op.byLane {
		last = all
	}
	format := fmt.Sprintf("%s %s, %s, %s", op.mnemonic, last, all, all)
	n.code = append(n.code, instruction{format: format, registers: []reg.Register{y, x, z}, opcode: op.opcode})
}

func (n neon) apply(op operation, z, x, y vec) {
	for i := range min(len(z), len(x), len(y)) {
		n.encode(neonOperations[op], z[i], x[i], y[i])
	}
}

func (n neon) combine(x vec, op operation, y vec) vec {
	z := n.vec(whole)[:min(len(x), len(y))]
	n.apply(op, z, x, y)
	return z
}

func (n neon) addScaled(sums []vec, at address, x []vec) {
	factor := n.loadLane(at)
	for i := range x {
		for j, r := range x[i] {
			n.encode(plusProductByLane, sums[i][j], r, factor)
		}
	}
}

func (n neon) total(v vec) vec {
	n.encode(neonOperations[plus], v[0], v[0], v[1])
	n.encode(addPairs, v[0], v[0], v[0])
	return v[:1]
}

// storeAtMost narrows each lane's verdict to a byte, keeps bit i of byte i, and adds the bytes.
func (n neon) storeAtMost(v, limit vec, bits address) {
	for i, r := range v {
		n.encode(compareAtLeast, r, limit[i], r)
	}
	verdicts, weights := v[0], n.virtual.XMM()
	n.emit("VUZP1 V%d.H8, V%d.H8, V%d.H8", v[1], v[0], verdicts)
	n.emit("VUZP1 V%d.B16, V%d.B16, V%d.B16", verdicts, verdicts, verdicts)
	n.emit("VMOVD $0x8040201008040201, V%d", weights)
	n.emit("VAND V%d.B8, V%d.B8, V%d.B8", weights, verdicts, verdicts)
	n.emit("VADDV V%d.B8, V%d", verdicts, verdicts)
	n.instruct("MOVB", value(n.into("FMOVD", named("F%d", verdicts))), n.memory(bits, 1))
}
