package kernel

// quad is four sums, as a struct so that the compiler keeps them in registers.
type quad struct{ a, b, c, d float64 }

func (q quad) plus(alpha float64, x *[4]float64) quad {
	return quad{q.a + alpha*x[0], q.b + alpha*x[1], q.c + alpha*x[2], q.d + alpha*x[3]}
}

// line is a row of a panel.
type line = [Panel]float64

// combination returns Σ a[p·step]·b[p·ldb:] over k lines. The second half's bounds check keeps the
// compiler from starting all eight products at once, for which amd64 has too few registers.
func combination(k int, a []float64, step int, b []float64, ldb int) (lo, hi quad) {
	for at, from := 0, 0; k > 0; k, at, from = k-1, at+step, from+ldb {
		alpha := a[at]
		lo = lo.plus(alpha, (*[4]float64)(b[from:from+4:from+4]))
		hi = hi.plus(alpha, (*[4]float64)(b[from+4:from+8:from+8]))
	}
	return lo, hi
}

// finish sets out = sums + factor·out, where a factor of 0 ignores what out holds.
func finish(out *line, lo, hi quad, factor float64) {
	if factor != 0 {
		lo, hi = lo.plus(factor, (*[4]float64)(out[:4])), hi.plus(factor, (*[4]float64)(out[4:]))
	}
	out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7] = lo.a, lo.b, lo.c, lo.d, hi.a, hi.b, hi.c, hi.d
}

func gemmGo(m, n, k int, a []float64, aRow, aCol int, b []float64, ldb int, c []float64, ldc, keep int) {
	for j := 0; j < n; j += Panel {
		for i := range m {
			out := c[i*ldc+j:][:min(Panel, n-j)]
			if len(out) == Panel {
				lo, hi := combination(k, a[i*aRow:], aCol, b[j:], ldb)
				finish((*line)(out), lo, hi, float64(keep))
				continue
			}
			var sums line
			if keep != 0 {
				copy(sums[:], out)
			}
			for p := range k {
				axpyGo(sums[:], a[i*aRow+p*aCol], b[p*ldb+j:][:len(out)])
			}
			copy(out, sums[:])
		}
	}
}

// gather returns Σ val[p]·x[idx[p]·ldx:] over eight columns, in halves as combination does.
func gather(idx []int32, val, x []float64, ldx int) (a, b, c, d, e, f, g, h float64) {
	val = val[:len(idx)]
	for p, j := range idx {
		at := int(j) * ldx
		v, lo := val[p], x[at:at+4:at+4]
		a, b, c, d = a+v*lo[0], b+v*lo[1], c+v*lo[2], d+v*lo[3]
		hi := x[at+4 : at+8 : at+8]
		e, f, g, h = e+v*hi[0], f+v*hi[1], g+v*hi[2], h+v*hi[3]
	}
	return a, b, c, d, e, f, g, h
}

func sparsePanelGo(ptr []int, idx []int32, val, x []float64, ldx int, y []float64, ldy, width, minus int) {
	for i := range len(ptr) - 1 {
		out, idx, val := y[i*ldy:][:width], idx[ptr[i]:ptr[i+1]], val[ptr[i]:]
		if width == Panel {
			a, b, c, d, e, f, g, h := gather(idx, val, x, ldx)
			finish((*line)(out), quad{a, b, c, d}, quad{e, f, g, h}, float64(-minus))
			continue
		}
		for c := range out {
			sum := 0.0
			if minus != 0 {
				sum = -out[c]
			}
			for p, j := range idx {
				sum += val[p] * x[int(j)*ldx+c]
			}
			out[c] = sum
		}
	}
}

func sparseVectorGo(ptr []int, idx []int32, val, x, y []float64, rows []int32, alpha float64, b []float64) {
	at := ptr[0]
	val = val[:len(idx)]
	for i, end := range ptr[1:] {
		if i < len(rows) {
			i = int(rows[i])
		}
		sum := 0.0
		for ; at < end; at++ {
			sum += val[at] * x[idx[at]]
		}
		sum *= alpha
		if len(b) > 0 {
			sum += b[i]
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
