package main

// product is the state of the dense product: C is cut into strips of a few vectors, and each
// strip into tiles that stay in registers while k runs.
type product struct {
	*writer
	aRow, aCol, ldb gp // strides in bytes
	rowOfA          func(base gp, i int) address
	done            gp // columns finished
	a, c            gp // of the current tile
}

func (w *writer) gemm() {
	const signature = "func(m, n, k int, a []float64, aRow, aCol int, b []float64, ldb int, c []float64, ldc, keep int)"
	// The largest tiles that leave registers for one row of B, a number of A and a mask.
	vectors, heights := 3, []int{8, 4, 1}
	if w.lanes() < panel {
		vectors, heights = 2, []int{6, 2, 1}
	}
	w.function("gemm", signature, func() {
		p := product{writer: w, aRow: w.stride("aRow"), aCol: w.stride("aCol"), ldb: w.stride("ldb")}
		p.rowOfA = w.rowsApart(p.aRow)
		p.done = w.copyOf(number(0))
		top := newLabel("strip")
		w.place(top)
		left := w.integer("n")
		w.subtract(left, p.done)
		w.leading(left, vectors, func(row []part) { p.strip(row, heights) })
		w.add(p.done, number(vectors*w.lanes()))
		w.jumpIf(p.done, less, w.integer("n"), top)
	})
}

// column returns the address of the current strip in the first row of a matrix.
func (p *product) column(name string) gp { return p.pointer(element(p.base(name), p.done, 8)) }

func (p *product) strip(row []part, heights []int) {
	p.a = p.base("a")
	p.c = p.column("c")
	rowsLeft := p.integer("m")
	for _, height := range heights {
		p.whileAtLeast(rowsLeft, height, func() { p.tile(height, row) })
	}
}

func (p *product) tile(height int, row []part) {
	sums := make([][]vec, height)
	for i := range sums {
		sums[i] = p.zeros(row)
	}
	if height > 1 && len(row)*p.lanes() >= panel {
		p.prefetchBeside(height, len(row)*p.bytes())
	}
	p.accumulate(sums, row)
	ldc := p.stride("ldc")
	p.unlessZero(p.integer("keep"), func() {
		c := p.copyOf(p.c)
		for _, sum := range sums {
			p.applyRow(plus, sum, address{Base: c}, row)
			p.add(c, ldc)
		}
	})
	for _, sum := range sums {
		p.storeRow(sum, address{Base: p.c}, row)
		p.add(p.c, ldc)
	}
	p.add(p.a, p.scaled(p.copyOf(p.aRow), height))
}

// prefetchBeside fetches the next strip's tile of C. Its rows are too far apart for the processor to foresee.
func (p *product) prefetchBeside(height, bytes int) {
	c, ldc := p.copyOf(p.c), p.stride("ldc")
	for range height {
		for at := bytes; at < 2*bytes; at += lineBytes {
			p.prefetch(address{Base: c, Disp: at})
		}
		p.add(c, ldc)
	}
}

// accumulate adds the tile's rows of A, times the strip of B, to sums.
func (p *product) accumulate(sums [][]vec, row []part) {
	b := p.column("b")
	// Each pointer reaches four rows of A.
	quads := []gp{p.copyOf(p.a)}
	if len(sums) > 4 {
		quads = append(quads, p.pointer(element(p.a, p.aRow, 4)))
	}
	// A single strip of a tall A is bound by memory, and such an A is contiguous: a step uses a line.
	var stream gp
	if len(row)*p.lanes() <= panel && len(sums) > 4 {
		stream = p.copyOf(p.a)
	}
	p.repeat(p.integer("k"), func() {
		if stream != nil {
			p.prefetch(address{Base: stream, Disp: ahead})
			p.add(stream, number(lineBytes))
		}
		rowOfB := p.loadRow(address{Base: b}, row)
		for i, sum := range sums {
			p.addScaled(sum, p.rowOfA(quads[i/4], i%4), rowOfB)
		}
		for _, q := range quads {
			p.add(q, p.aCol)
		}
		p.add(b, p.ldb)
	})
}
