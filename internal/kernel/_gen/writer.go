package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/gotypes"
)

const (
	panel     = 8 // kernel.Panel: the number of vectors in a block
	lineBytes = 8 * panel
	// ahead is how many bytes before its use a stream is fetched, where the processor would not do so in time.
	ahead = 2048
)

// writer adds arguments and loops to a machine. The descriptions of the kernels are its methods.
type writer struct {
	machine
	signature *gotypes.Signature // of the current function
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func (w *writer) function(name, signature string, body func()) {
	w.signature = must(gotypes.ParseSignature(signature))
	w.define(name, signature, body)
}

// lanes is the number of float64s in a vector.
func (w *writer) lanes() int { return w.bytes() / 8 }

func slot(c gotypes.Component) address { return must(c.Resolve()).Addr }

func (w *writer) parameter(name string) gotypes.Component { return w.signature.Params().Lookup(name) }
func (w *writer) argument(name string) address            { return slot(w.parameter(name)) }
func (w *writer) result() address                         { return slot(w.signature.Results().At(0)) }
func (w *writer) integer(name string) gp                  { return w.loadInt(w.argument(name)) }
func (w *writer) base(name string) gp                     { return w.loadInt(slot(w.parameter(name).Base())) }
func (w *writer) length(name string) gp                   { return w.loadInt(slot(w.parameter(name).Len())) }

// scaled multiplies r by n, and returns it.
func (w *writer) scaled(r gp, n int) gp {
	w.multiply(r, number(n))
	return r
}

// stride loads a count of float64s as a count of bytes.
func (w *writer) stride(name string) gp { return w.scaled(w.integer(name), 8) }

// element is the address of entry i of an array whose entries have so many bytes.
func element(base, i gp, bytes uint8) address { return address{Base: base, Index: i, Scale: bytes} }

// wholes returns n whole parts.
func wholes(n int) []part { return make([]part, n) }

func (w *writer) zeros(row []part) []vec {
	v := make([]vec, len(row))
	for j, p := range row {
		v[j] = w.zero(p)
	}
	return v
}

// loadRow loads adjacent vectors.
func (w *writer) loadRow(at address, row []part) []vec {
	v := make([]vec, len(row))
	for j, p := range row {
		v[j] = w.load(at.Offset(j*w.bytes()), p)
	}
	return v
}

func (w *writer) storeRow(v []vec, at address, row []part) {
	for j, p := range row {
		w.store(v[j], at.Offset(j*w.bytes()), p)
	}
}

// applyRow sets v to v op the row at an address.
func (w *writer) applyRow(op operation, v []vec, at address, row []part) {
	for j, other := range w.loadRow(at, row) {
		w.apply(op, v[j], v[j], other)
	}
}

// leading runs body with the parts that hold a row of count ≥ 1 float64s, or with most whole vectors if it is longer.
func (w *writer) leading(count gp, most int, body func(row []part)) {
	choose(w, count, most, w.lanes(), func(vectors int) {
		short, end := newLabel("short"), newLabel("end")
		last := w.copyOf(count)
		w.add(last, number(-(vectors-1)*w.lanes()))
		w.jumpIf(last, less, number(w.lanes()), short)
		body(wholes(vectors))
		w.jump(end)
		w.place(short)
		w.partial(last, func(p part) { body(append(wholes(vectors-1), p)) })
		w.place(end)
	})
}

var labels int

func newLabel(role string) label {
	labels++
	return label(fmt.Sprintf("%s%d", role, labels))
}

// repeat runs body count ≥ 1 times, and spoils count.
func (w *writer) repeat(count gp, body func()) {
	top := newLabel("step")
	w.place(top)
	body()
	w.add(count, number(-1))
	w.jumpIf(count, unequal, number(0), top)
}

// whileAtLeast repeats body, taking step from count each time, while count is at least step.
func (w *writer) whileAtLeast(count gp, step int, body func()) {
	top, end := newLabel("loop"), newLabel("end")
	w.jumpIf(count, less, number(step), end)
	w.place(top)
	body()
	w.add(count, number(-step))
	w.jumpIf(count, atLeast, number(step), top)
	w.place(end)
}

// whileLess repeats body while i is less than limit. body advances i.
func (w *writer) whileLess(i, limit gp, body func()) {
	top, end := newLabel("loop"), newLabel("end")
	w.jumpIf(i, atLeast, limit, end)
	w.place(top)
	body()
	w.jumpIf(i, less, limit, top)
	w.place(end)
}

// unlessZero runs body if x is not 0.
func (w *writer) unlessZero(x gp, body func()) {
	end := newLabel("skip")
	w.jumpIf(x, equal, number(0), end)
	body()
	w.place(end)
}

// choose runs body(c) for the least c in [1, most] with x ≤ c·unit, or else body(most).
func choose(m integers, x gp, most, unit int, body func(c int)) {
	end := newLabel("chosen")
	for c := most; c > 1; c-- {
		next := newLabel("fewer")
		m.jumpIf(x, atMost, number((c-1)*unit), next)
		body(c)
		m.jump(end)
		m.place(next)
	}
	body(1)
	m.place(end)
}
