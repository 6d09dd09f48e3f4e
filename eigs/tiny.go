package eigs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// solveTiny answers for a matrix so small that setting up a problem would take longer. It returns
// nil unless the matrix is exactly symmetric, connected and of ordinary scale, and all goes well.
func solveTiny(m *sparse.Matrix, k int, sign float64) *Result {
	n := m.Rows
	if n > dense.SmallOrder || m.Cols != n || k < 1 || k > n {
		return nil
	}
	work := make([]float64, n*n+5*n)
	a := dense.Over(n, n, work)
	p := problem{norm: m.NormOf(0, n)}
	if !(p.norm > 0x1p-100 && p.norm < 0x1p100) {
		return nil
	}
	unit := sign * dense.PowerOfTwo(p.norm)
	if !spread(a, m, 1/unit) {
		return nil
	}
	values := dense.SmallEigen(a, work[n*n:])

	out, numbers := new(struct {
		Result
		vectors mat.Dense
	}), make([]float64, k+n*k)
	out.Values, out.Vectors, out.Cost = numbers[:k:k], &out.vectors, Cost{Method: Dense, Components: 1}
	out.vectors.SetRawMatrix(blas64.General{Rows: n, Cols: k, Stride: k, Data: numbers[k:]})
	x := dense.From(out.Vectors)
	for c := range k {
		row, peak := a.Row(c), 0.0
		for _, v := range row {
			if math.Abs(v) > peak {
				peak = math.Abs(v)
			}
		}
		flip := leadingSign(dense.Over(n, 1, row), 0, 0, peak)
		for i, v := range row {
			x.Set(i, c, flip*v)
		}
		out.Values[c] = unit * values[c]
	}
	image, squares := dense.Over(n, k, a.Data), work[n*n+4*n:]
	m.MulRows(image, x, 0, false)
	addSquaredResiduals(squares[:k], image, x, out.Values)
	next := math.Inf(1)
	if k < n {
		next = values[k]
	}
	p.norm, p.unit = p.norm/math.Abs(unit), unit
	if !p.judge(&out.Result, values[0], values[k-1], next, math.Sqrt(slices.Max(squares[:k]))/math.Abs(unit)) {
		return nil
	}
	return &out.Result
}

// spread sets the zero matrix a to scale·m, and reports whether that is symmetric and connected.
func spread(a dense.Matrix, m *sparse.Matrix, scale float64) bool {
	var links [dense.SmallOrder]uint64
	for i := range m.Rows {
		idx, val := m.Row(i)
		for q, j := range idx {
			if a.Set(i, int(j), scale*val[q]); val[q] != 0 {
				links[i] |= 1 << j
			}
		}
		for j := range i {
			if a.At(i, j) != a.At(j, i) {
				return false
			}
		}
	}
	reached := uint64(1)
	for before := uint64(0); reached != before; {
		before = reached
		for i, row := range links[:m.Rows] {
			reached |= row * (reached >> i & 1)
		}
	}
	return reached == 1<<m.Rows-1
}
