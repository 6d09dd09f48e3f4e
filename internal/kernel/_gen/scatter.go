package main

const scatterSignature = "func(dst []float64, stride int, src []float64, index []int32, upper int)"

// scatter takes a vector of columns at once where they are adjacent in dst, as most are in a large front.
func (w *writer) scatter() {
	w.function("scatter", scatterSignature, func() {
		index, n := w.base("index"), w.length("index")
		src, row := w.base("src"), w.copyOf(number(0))
		w.whileLess(row, n, func() {
			offset := w.loadInt32(element(index, row, 4))
			w.multiply(offset, w.integer("stride"))
			dst := w.pointer(element(w.base("dst"), offset, 8))
			// The upper triangle starts at the diagonal.
			first := w.copyOf(row)
			w.multiply(first, w.integer("upper"))
			w.scatterRow(dst, src, index, first, n)
			w.add(src, w.scaled(w.copyOf(n), 8))
			w.add(row, number(1))
		})
	})
}

// scatterRow adds src[c] to dst[index[c]], for c from column up to n.
func (w *writer) scatterRow(dst, src, index, column, n gp) {
	target := func(c int) gp { return w.loadInt32(element(index, column, 4).Offset(4 * c)) }
	add := func(to gp, c int, p part) {
		v := w.load(element(src, column, 8).Offset(8*c), p)
		w.apply(plus, v, v, w.load(element(dst, to, 8), p))
		w.store(v, element(dst, to, 8), p)
	}
	left := w.copyOf(n)
	w.subtract(left, column)
	w.whileAtLeast(left, w.lanes(), func() {
		apart, next := newLabel("apart"), newLabel("next")
		first, span := target(0), target(w.lanes()-1)
		w.subtract(span, first)
		w.jumpIf(span, atLeast, number(w.lanes()), apart)
		add(first, 0, whole)
		w.jump(next)
		w.place(apart)
		for c := range w.lanes() {
			add(target(c), c, scalar)
		}
		w.place(next)
		w.add(column, number(w.lanes()))
	})
	w.whileAtLeast(left, 1, func() {
		add(target(0), 0, scalar)
		w.add(column, number(1))
	})
}
