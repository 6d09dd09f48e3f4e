package sparse

import (
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// MulVec sets y = m·x.
func (m *Matrix) MulVec(p *par.Pool, y, x []float64) {
	if p == nil { // spares tiny products an allocation
		kernel.SparseVector(m.Ptr, m.Idx, m.Val, x[:m.Cols], y, nil, 1, nil)
		return
	}
	m.EachRange(p, func(lo, hi int) {
		kernel.SparseVector(m.Ptr[lo:hi+1], m.Idx, m.Val, x[:m.Cols], y[lo:hi], nil, 1, nil)
	})
}

// MulRows sets y to the y.Rows rows of m·x that start at row first; with minus, to those less y.
func (m *Matrix) MulRows(y, x dense.Matrix, first int, minus bool) {
	for c := 0; c < x.Cols && x.Rows > 0 && y.Rows > 0; c += kernel.Panel {
		ptr, width := m.Ptr[first:first+y.Rows+1], min(kernel.Panel, x.Cols-c)
		kernel.SparsePanel(ptr, m.Idx, m.Val, x.Data[c:], x.Stride, y.Data[c:], y.Stride, width, minus)
	}
}

// BlockGrain is Grain for a product with a block. Wide blocks take fewer rows at a time, so that
// all their panels find the rows in cache.
func (m *Matrix) BlockGrain(width int) int { return max(1, m.Grain()/(1+width/kernel.Panel)) }

// MulBlock sets y = m·x.
func (m *Matrix) MulBlock(p *par.Pool, y, x dense.Matrix) {
	p.Ranges(m.Rows, m.BlockGrain(x.Cols), func(lo, hi int) { m.MulRows(y.Band(lo, hi), x, lo, false) })
}

// Dense returns m with its zeros.
func (m *Matrix) Dense(p *par.Pool) dense.Matrix {
	a := dense.New(m.Rows, m.Cols)
	m.EachRange(p, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			idx, val := m.Row(i)
			for q, j := range idx {
				a.Set(i, int(j), val[q])
			}
		}
	})
	return a
}
