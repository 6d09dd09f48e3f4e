package main

// compressed walks the rows of a sparse matrix, given by the arguments ptr, idx and val.
type compressed struct {
	*writer
	idx, val gp
	at, end  gp // the current entry, and the end of its row
}

// eachRow runs body for each row. body takes at to the row's end.
func (w *writer) eachRow(body func(a compressed)) {
	ptr, rows := w.base("ptr"), w.length("ptr")
	a := compressed{writer: w, idx: w.base("idx"), val: w.base("val"), at: w.loadInt(address{Base: ptr})}
	w.add(rows, number(-1))
	w.whileAtLeast(rows, 1, func() {
		w.add(ptr, number(8))
		a.end = w.loadInt(address{Base: ptr})
		body(a)
	})
}

// column returns that of the entry so far past the current one.
func (a compressed) column(offset int) gp {
	return a.loadInt32(element(a.idx, a.at, 4).Offset(4 * offset))
}

// gather runs add with the row of x that each entry of the current row names. The rows are ldx bytes apart.
func (a compressed) gather(x gp, ldx amount, row []part, add func(rowOfX []vec)) {
	a.whileLess(a.at, a.end, func() {
		offset := a.column(0)
		a.multiply(offset, ldx)
		add(a.loadRow(element(x, offset, 1), row))
		a.add(a.at, number(1))
	})
}

func (w *writer) sparsePanel() {
	const signature = "func(ptr []int, idx []int32, val, x []float64, ldx int, y []float64, ldy, width, minus int)"
	w.function("sparsePanel", signature, func() {
		x, ldx := w.base("x"), w.stride("ldx")
		y, ldy := w.base("y"), w.stride("ldy")
		subtracts := w.integer("minus")
		w.leading(w.integer("width"), panel/w.lanes(), func(row []part) {
			w.eachRow(func(a compressed) {
				sums := w.zeros(row)
				a.gather(x, ldx, row, func(rowOfX []vec) { w.addScaled(sums, element(a.val, a.at, 8), rowOfX) })
				w.unlessZero(subtracts, func() { w.applyRow(minus, sums, address{Base: y}, row) })
				w.storeRow(sums, address{Base: y}, row)
				w.add(y, ldy)
			})
		})
	})
}

// sparseVector is scalar: rows are short, and gathers are no faster than separate loads.
func (w *writer) sparseVector() {
	const signature = "func(ptr []int, idx []int32, val, x, y []float64, rows []int32, alpha float64, b []float64)"
	w.function("sparseVector", signature, func() {
		alpha := w.load(w.argument("alpha"), scalar)
		x, b := w.base("x"), w.base("b")
		order, ordered := w.base("rows"), w.length("rows")
		row := w.copyOf(number(0))
		out := element(w.base("y"), row, 8)
		w.eachRow(func(a compressed) {
			w.prefetch(element(a.val, a.at, 8).Offset(ahead))
			w.prefetch(element(a.idx, a.at, 4).Offset(ahead))
			w.unlessZero(ordered, func() {
				w.set(row, w.loadInt32(address{Base: order}))
				w.add(order, number(4))
			})
			sum := w.combine(a.dot(x), times, alpha)
			w.unlessZero(b, func() { w.apply(plus, sum, sum, w.load(element(b, row, 8), scalar)) })
			w.store(sum, out, scalar)
			w.add(row, number(1))
		})
	})
}

// dot returns the current row times x. Two sums take its entries in turn.
func (a compressed) dot(x gp) vec {
	sums := a.zeros([]part{scalar, scalar})
	take := func(entries int) {
		for e := range entries {
			v := a.load(element(x, a.column(e), 8), scalar)
			a.addScaled(sums[e:], element(a.val, a.at, 8).Offset(8*e), []vec{v})
		}
		a.add(a.at, number(entries))
	}
	left := a.end
	a.subtract(left, a.at)
	a.whileAtLeast(left, 2, func() { take(2) })
	a.unlessZero(left, func() { take(1) })
	return a.combine(sums[0], plus, sums[1])
}
