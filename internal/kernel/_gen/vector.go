package main

// chains is how many sums a reduction keeps, to hide the latency of addition.
const chains = 4

// lanes is a place along some arrays of one length.
type lanes struct {
	w     *writer
	i     gp
	chain int // how many vectors past element i
	part  part
}

func (l lanes) in(array gp) address { return element(array, l.i, 8).Offset(l.chain * l.w.bytes()) }
func (l lanes) of(array gp) vec     { return l.w.load(l.in(array), l.part) }
func (l lanes) put(v vec, array gp) { l.w.store(v, l.in(array), l.part) }

// along visits the elements of x a vector at a time, unroll vectors in each pass.
func (w *writer) along(unroll int, visit func(lanes)) {
	n, i := w.length("x"), w.copyOf(number(0))
	pass := func(count int) {
		w.whileAtLeast(n, count*w.lanes(), func() {
			for chain := range count {
				visit(lanes{w, i, chain, whole})
			}
			w.add(i, number(count*w.lanes()))
		})
	}
	if unroll > 1 {
		pass(unroll)
	}
	pass(1)
	w.unlessZero(n, func() {
		w.partial(n, func(p part) { visit(lanes{w, i, 0, p}) })
	})
}

// reduction writes a function that returns a sum along x. start loads its arguments, and returns its step.
func (w *writer) reduction(name, signature string, start func() func(sum vec, l lanes)) {
	w.function(name, signature, func() {
		step, sums := start(), w.zeros(wholes(chains))
		w.along(chains, func(l lanes) { step(sums[l.chain], l) })
		for _, other := range sums[1:] {
			w.apply(plus, sums[0], sums[0], other)
		}
		w.store(w.total(sums[0]), w.result(), scalar)
	})
}

func (w *writer) dot() {
	w.reduction("dot", "func(x, y []float64) float64", func() func(sum vec, l lanes) {
		x, y := w.base("x"), w.base("y")
		return func(sum vec, l lanes) { w.apply(plusProduct, sum, l.of(x), l.of(y)) }
	})
}

func (w *writer) sum() {
	w.reduction("sum", "func(x []float64) float64", func() func(sum vec, l lanes) {
		x := w.base("x")
		return func(sum vec, l lanes) { w.apply(plus, sum, sum, l.of(x)) }
	})
}

func (w *writer) axpy() {
	w.function("axpy", "func(y []float64, alpha float64, x []float64)", func() {
		x, y := w.base("x"), w.base("y")
		alpha := w.broadcast(w.argument("alpha"))
		w.along(chains, func(l lanes) {
			v := l.of(y)
			w.apply(plusProduct, v, alpha, l.of(x))
			l.put(v, y)
		})
	})
}

func (w *writer) rotate() {
	w.function("rotate", "func(x, y []float64, cos, sin float64)", func() {
		x, y := w.base("x"), w.base("y")
		cos, sin := w.broadcast(w.argument("cos")), w.broadcast(w.argument("sin"))
		w.along(1, func(l lanes) {
			u, v := l.of(x), l.of(y)
			first, second := w.combine(u, times, cos), w.combine(v, times, cos)
			w.apply(minusProduct, first, v, sin)
			w.apply(plusProduct, second, u, sin)
			l.put(first, x)
			l.put(second, y)
		})
	})
}

// elementwise sets y = x op alpha.
func (w *writer) elementwise(name string, op operation) {
	w.function(name, "func(y []float64, alpha float64, x []float64)", func() {
		x, y := w.base("x"), w.base("y")
		alpha := w.broadcast(w.argument("alpha"))
		w.along(chains, func(l lanes) { l.put(w.combine(l.of(x), op, alpha), y) })
	})
}

func (w *writer) dotAxpy4() {
	w.function("dotAxpy4", "func(a []float64, lda int, x, y, weights, dots []float64)", func() {
		x, y := w.base("x"), w.base("y")
		rows, lda := []gp{w.base("a")}, w.integer("lda")
		for r := range 3 {
			rows = append(rows, w.pointer(element(rows[r], lda, 8)))
		}
		sums := w.zeros(wholes(len(rows)))
		weights, weight := w.base("weights"), make([]vec, len(rows))
		for r := range weight {
			weight[r] = w.broadcast(address{Base: weights, Disp: 8 * r})
		}
		w.along(1, func(l lanes) {
			in, out := l.of(x), l.of(y)
			for r, row := range rows {
				v := l.of(row)
				w.apply(plusProduct, sums[r], v, in)
				w.apply(plusProduct, out, v, weight[r])
			}
			l.put(out, y)
		})
		dots := w.base("dots")
		for r, sum := range sums {
			dot := address{Base: dots, Disp: 8 * r}
			w.store(w.combine(w.total(sum), plus, w.load(dot, scalar)), dot, scalar)
		}
	})
}
