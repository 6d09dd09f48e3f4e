package kernel

// quad is four sums, as a struct so that the compiler keeps them in registers.
type quad struct{ a, b, c, d float64 }

func (q quad) plus(alpha float64, x *[4]float64) quad {
	return quad{q.a + alpha*x[0], q.b + alpha*x[1], q.c + alpha*x[2], q.d + alpha*x[3]}
}

func gemmGo(m, n, k int, a []float64, aRow, aCol int, b []float64, ldb int, c []float64, ldc, keep int) {
	for j := 0; j < n; j += Panel {
		width := min(Panel, n-j)
		for i := range m {
			var sums [Panel]float64
			if width == Panel {
				var lo, hi quad
				for p, at, from := 0, i*aRow, j; p < k; p, at, from = p+1, at+aCol, from+ldb {
					x := b[from : from+Panel : from+Panel]
					lo, hi = lo.plus(a[at], (*[4]float64)(x)), hi.plus(a[at], (*[4]float64)(x[4:]))
				}
				sums = [Panel]float64{lo.a, lo.b, lo.c, lo.d, hi.a, hi.b, hi.c, hi.d}
			} else {
				for p := range k {
					axpyGo(sums[:width], a[i*aRow+p*aCol], b[p*ldb+j:][:width])
				}
			}
			if out := c[i*ldc+j:][:width]; keep != 0 {
				axpyGo(out, 1, sums[:width])
			} else {
				copy(out, sums[:])
			}
		}
	}
}

func sparsePanelGo(ptr []int, idx []int32, val, x []float64, ldx int, y []float64, ldy, width, minus int) {
	for i := range len(ptr) - 1 {
		out := y[i*ldy:][:width]
		if minus != 0 {
			scaleGo(out, -1, out)
		} else {
			clear(out)
		}
		for p := ptr[i]; p < ptr[i+1]; p++ {
			axpyGo(out, val[p], x[int(idx[p])*ldx:][:width])
		}
	}
}

func sparseSingleGo(ptr []int, idx []int32, val, x, own, y, force []float32, ldf int, weights []float32, step *[3]float32) {
	width := len(weights)
	for i := range len(ptr) - 1 {
		out, own, force := y[i*width:][:width], own[i*width:][:width], force[i*ldf:][:width]
		for c, w := range weights {
			out[c] = w*force[c] + step[2]*out[c] + step[1]*own[c]
		}
		for p := ptr[i]; p < ptr[i+1]; p++ {
			value := step[0] * val[p]
			for c, v := range x[int(idx[p])*width:][:width] {
				out[c] += value * v
			}
		}
	}
}

func sparseVectorGo(ptr []int, idx []int32, val, x, y []float64, rows []int32, keep int) {
	for r, end := range ptr[1:] {
		i, sum, values := r, 0.0, val[ptr[r]:end]
		if r < len(rows) {
			i = int(rows[r])
		}
		if keep != 0 {
			sum = y[i]
		}
		for q, j := range idx[ptr[r]:][:len(values)] {
			sum += values[q] * x[j]
		}
		y[i] = sum
	}
}

// addRow adds alpha times row from of x to row to.
func addRow(x []float64, to int32, alpha float64, from int32) {
	d, s := (*[Panel]float64)(x[int(to)*Panel:]), (*[Panel]float64)(x[int(from)*Panel:])
	d[0], d[1], d[2], d[3] = d[0]+alpha*s[0], d[1]+alpha*s[1], d[2]+alpha*s[2], d[3]+alpha*s[3]
	d[4], d[5], d[6], d[7] = d[4]+alpha*s[4], d[5]+alpha*s[5], d[6]+alpha*s[6], d[7]+alpha*s[7]
}

func forwardGo(strips []Strip, rows []int32, val, x []float64) {
	for _, s := range strips {
		first, width := s[0], s[1]
		var inverse [MaxStripWidth]float64
		for r := range width {
			for c := range r {
				addRow(x, first+r, val[c], first+c)
			}
			inverse[r], val = val[r], val[r+1:]
		}
		for _, r := range rows[s[2]:][:s[3]] {
			for c := range width {
				addRow(x, r, val[c], first+c)
			}
			val = val[width:]
		}
		for r := range width {
			own := x[int(first+r)*Panel:][:Panel]
			scaleGo(own, inverse[r], own)
		}
	}
}

func backwardGo(strips []Strip, rows []int32, val, x []float64) {
	at := len(val)
	for i := len(strips) - 1; i >= 0; i-- {
		first, width, below := strips[i][0], strips[i][1], rows[strips[i][2]:][:strips[i][3]]
		for r := len(below) - 1; r >= 0; r-- {
			at -= int(width)
			for c := range width {
				addRow(x, first+c, val[at+int(c)], below[r])
			}
		}
		for r := width - 1; r >= 0; r-- {
			at -= int(r) + 1
			for c := range r {
				addRow(x, first+c, val[at+int(c)], first+r)
			}
		}
	}
}

func dotGo(x, y []float64) float64 {
	var q quad
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		q = quad{q.a + x[0]*y[0], q.b + x[1]*y[1], q.c + x[2]*y[2], q.d + x[3]*y[3]}
	}
	for i, v := range x {
		q.a += v * y[i]
	}
	return q.a + q.b + (q.c + q.d)
}

func sumGo(x []float64) float64 {
	var q quad
	for ; len(x) >= 4; x = x[4:] {
		q = q.plus(1, (*[4]float64)(x))
	}
	for _, v := range x {
		q.a += v
	}
	return q.a + q.b + (q.c + q.d)
}

func axpyGo(y []float64, alpha float64, x []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}

func rotateGo(x, y []float64, cos, sin float64) {
	y = y[:len(x)]
	for i, u := range x {
		x[i], y[i] = cos*u-sin*y[i], sin*u+cos*y[i]
	}
}

func scaleGo(y []float64, alpha float64, x []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] = alpha * v
	}
}

func divideGo(y []float64, alpha float64, x []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] = v / alpha
	}
}

func dotAxpy4Go(a []float64, lda int, x, y, weights, dots []float64) {
	for r := range 4 {
		line := a[r*lda:][:len(x)]
		dots[r] += dotGo(line, x)
		axpyGo(y, weights[r], line)
	}
}

func scatterGo(dst []float64, stride int, src []float64, index []int32, upper int) {
	for r, i := range index {
		to, columns := dst[int(i)*stride:], index[r*upper:]
		from := src[r*len(index)+r*upper:][:len(columns)]
		for c, j := range columns {
			to[j] += from[c]
		}
	}
}
