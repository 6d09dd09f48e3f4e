package main

// The shape of kernel.Screen.
const screenRows, screenWidth = 6, 64

func (w *writer) square() {
	w.reduction("square", "func(x, y []float64) float64", func() func(sum vec, l lanes) {
		x, y := w.base("x"), w.base("y")
		return func(sum vec, l lanes) {
			difference := w.combine(l.of(x), minus, l.of(y))
			w.apply(plusProduct, sum, difference, difference)
		}
	})
}

// screen takes the panel in strips whose sums fill the registers.
func (w *writer) screen() {
	w.function("screen", "func(d int, x, panel []float32, limits *[6]float32, hits *[6]uint64)", func() {
		row := wholes(w.lanes() / 2)
		for first := 0; first < screenWidth; first += len(row) * w.bytes() / 4 {
			w.screenStrip(first, row)
		}
	})
}

func (w *writer) screenStrip(first int, row []part) {
	y, ldx := w.base("panel"), w.scaled(w.integer("d"), 4)
	rowOfX := w.rowsApart(ldx)
	quads := []gp{w.base("x")} // each reaches four rows of x
	quads = append(quads, w.pointer(element(quads[0], ldx, 4)))
	strip := address{Base: y, Disp: 4 * first}
	sums := make([][]vec, screenRows)
	for i := range sums {
		sums[i] = w.loadRow(strip, row)
	}
	w.repeat(w.integer("d"), func() {
		w.add(y, number(4*screenWidth))
		rowOfY := w.loadRow(strip, row)
		for i, sum := range sums {
			w.single().addScaled(sum, rowOfX(quads[i/4], i%4), rowOfY)
		}
		for _, q := range quads {
			w.add(q, number(4))
		}
	})

	limits, hits := w.integer("limits"), w.integer("hits")
	for i := range sums {
		limit := w.single().broadcast(address{Base: limits, Disp: 4 * i})
		for j, sum := range sums[i] {
			column := first + j*w.bytes()/4
			w.single().storeAtMost(sum, limit, address{Base: hits, Disp: 8*i + column/8})
		}
	}
}
