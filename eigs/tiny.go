package eigs

import (
	"math"
	"math/bits"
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
	numbers := make([]float64, k+n*k+n*n+5*n)
	work := numbers[k+n*k:]
	a := dense.Over(n, n, work)
	p := problem{norm: m.NormOf(0, n)}
	if !(p.norm > 0x1p-100 && p.norm < 0x1p100) {
		return nil
	}
	unit := sign * dense.PowerOfTwo(p.norm)
	if !spread(work, m, 1/unit) {
		return nil
	}
	values := dense.SmallEigen(a, work[n*n:])

	out := new(struct {
		Result
		vectors mat.Dense
	})
	out.Values, out.Vectors, out.Cost = numbers[:k:k], &out.vectors, Cost{Method: Dense, Components: 1}
	out.vectors.SetRawMatrix(blas64.General{Rows: n, Cols: k, Stride: k, Data: numbers[k:][: n*k : n*k]})
	x := dense.Over(n, k, numbers[k:])
	for c := range k {
		row, peak := work[c*n:][:n], 0.0
		for _, v := range row {
			if math.Abs(v) > peak {
				peak = math.Abs(v)
			}
		}
		flip := leadingSign(row, 1, peak)
		for i, v := range row {
			x.Data[i*k+c] = flip * v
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

// spread sets the zero n×n matrix a to scale·m, and reports whether that is symmetric and connected.
func spread(a []float64, m *sparse.Matrix, scale float64) bool {
	n := m.Rows
	for i := range n {
		for at := m.Ptr[i]; at < m.Ptr[i+1]; at++ {
			a[i*n+int(m.Idx[at])] = scale * m.Val[at]
		}
	}
	reached := uint64(1)
	for waiting := reached; waiting != 0; {
		i, links := bits.TrailingZeros64(waiting), uint64(0)
		for j, v := range a[i*n:][:n] {
			if v != a[j*n+i] {
				return false
			} else if v != 0 {
				links |= 1 << (j & 63)
			}
		}
		waiting, reached = waiting&(waiting-1)|links&^reached, reached|links
	}
	return reached == 1<<n-1
}
