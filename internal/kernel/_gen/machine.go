package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Every machine borrows avo's virtual registers and its form of address.
type (
	gp      = reg.Register // holds an integer or a pointer
	address = operand.Mem  // Base + Index·Scale + Disp
	amount  = operand.Op   // a gp, or a number
	label   = operand.LabelRef
)

func number(n int) amount { return operand.I32(n) }

// vec is a vector of floats, in as many registers as the machine needs for it.
type vec []reg.Register

// part is the leading lanes of a vector: a known number of them, or those that a mask selects.
type part struct {
	lanes int
	mask  reg.Register
}

var (
	whole  = part{}
	scalar = part{lanes: 1}
)

// An operation sets z from x and y, lane by lane.
type operation int

const (
	plus         operation = iota // z = x + y
	minus                         // z = x − y
	times                         // z = x·y
	over                          // z = x/y
	plusProduct                   // z += x·y, rounded once
	minusProduct                  // z −= x·y, rounded once
)

// A condition compares signed integers. Go's assemblers name a branch by adding it to J or B.
type condition string

const (
	equal   condition = "EQ"
	unequal condition = "NE"
	less    condition = "LT"
	atMost  condition = "LE"
	atLeast condition = "GE"
)

// machine hides the differences between the instruction sets.
type machine interface {
	integers
	vectors
	// define writes a function, whose name gains that of the instruction set.
	define(name, signature string, body func())
}

// integers are the operations on counts and pointers. Those that return a gp make a new one.
type integers interface {
	copyOf(x amount) gp
	pointer(at address) gp
	loadInt(at address) gp
	loadInt32(at address) gp
	set(r gp, x amount)
	add(r gp, x amount)
	subtract(r, x gp)
	multiply(r gp, x amount)
	// rowsApart returns the address of base + i·stride, for i below 4, in a form that one load reaches.
	rowsApart(stride gp) func(base gp, i int) address
	prefetch(at address)
	place(l label)
	jump(to label)
	jumpIf(x gp, is condition, y amount, to label)
}

// vectors are the operations on floats. An operation covers at least the lanes that all its operands have.
type vectors interface {
	// bytes is the size of a vector. There are 32 vectors of 64 bytes, or 16 of 32.
	bytes() int
	// single returns the same operations on float32s. Its loads and stores are whole.
	single() vectors
	// partial runs body with the first count lanes, which are some but not all.
	partial(count gp, body func(p part))
	zero(p part) vec
	// load zeroes the lanes beyond p, and touches no memory there.
	load(at address, p part) vec
	store(v vec, at address, p part)
	broadcast(at address) vec
	apply(op operation, z, x, y vec)
	// combine returns a new vector, x op y.
	combine(x vec, op operation, y vec) vec
	// addScaled adds the number at an address, times each x, to the matching sum.
	addScaled(sums []vec, at address, x []vec)
	// total returns the sum of v's float64s as a scalar, and spoils v.
	total(v vec) vec
	// storeAtMost stores a bit for each float32 of v, set where that is at most limit. It spoils v.
	storeAtMost(v, limit vec, bits address)
}
