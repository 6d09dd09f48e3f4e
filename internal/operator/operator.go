// Package operator is the form in which a Laplacian reaches the eigensolver: a sparse matrix, a
// low-rank term, and what is known about them.
package operator

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Symmetric is the matrix Sparse − (uvᵀ + vuᵀ)/2.
type Symmetric struct {
	Sparse *sparse.Matrix // symmetric, with its whole diagonal stored
	UV     dense.Matrix   // the rows u and v, or no rows
	Norm   float64        // at least the largest magnitude of an eigenvalue

	// Null is set for a Laplacian, which has no negative eigenvalue. Its part on each connected
	// component spans that component's null space. The low-rank term connects all vertices.
	Null []float64
	// Floor, if not 0, is a guess at where the eigenvalues above 0 begin.
	Floor float64
	// Similar, if set, makes the public operator S·A·S⁻¹, where S = diag(Similar).
	Similar []float64

	Advisor frontal.Advisor
	// Rebuild, if set, is a *substructure.Rebuild. A matrix that is made from this one has none.
	Rebuild any
}

// Holder carries a Symmetric inside a public type, out of the reach of other modules.
type Holder struct{ s *Symmetric }

// Hold wraps s.
func Hold(s *Symmetric) Holder { return Holder{s} }

func (h Holder) held() *Symmetric { return h.s }

// Of returns a copy of the Symmetric in a value that embeds a Holder, or nil.
func Of(value any) *Symmetric {
	if h, ok := value.(interface{ held() *Symmetric }); ok && h.held() != nil {
		s := *h.held()
		return &s
	}
	return nil
}

// Bytes returns the memory of s.
func (s *Symmetric) Bytes() float64 {
	bytes := s.Sparse.Bytes() + 8*float64(len(s.UV.Data)+len(s.Null)+len(s.Similar))
	if s.Advisor.Plan != nil {
		bytes += s.Advisor.Plan.Bytes()
	}
	return bytes
}

// Weights returns the matrix K for which the low-rank term times x is UVᵀ·K.
func (s *Symmetric) Weights(p *par.Pool, x dense.Matrix) dense.Matrix {
	if s.UV.Rows == 0 {
		return dense.Matrix{Cols: x.Cols}
	}
	return s.weighBands(p, x, func(int, int) {})
}

// weighBands returns the Weights of x, reading each band of its rows just after fill has set it.
func (s *Symmetric) weighBands(p *par.Pool, x dense.Matrix, fill func(lo, hi int)) dense.Matrix {
	const bandRows = 256 // that stay in cache
	k := dense.SumOver(p, x.Rows, s.UV.Rows, x.Cols, func(k dense.Matrix, first, end int) {
		for lo := first; lo < end; lo += bandRows {
			hi := min(lo+bandRows, end)
			fill(lo, hi)
			dense.MulAdd(nil, k, 1, s.UV.Columns(lo, hi).N(), x.Band(lo, hi).N())
		}
	})
	return WeightsOf(k)
}

// WeightsOf is Weights, given UV·x.
func WeightsOf(products dense.Matrix) dense.Matrix {
	if products.Rows == 0 {
		return products
	}
	return dense.Product(nil, dense.Over(2, 2, []float64{0, -0.5, -0.5, 0}).N(), products.N())
}

// MulRows sets y to the rows of A·x that start at row first, given the Weights of x; with minus,
// to those less y.
func (s *Symmetric) MulRows(y, x, weights dense.Matrix, first int, minus bool) {
	s.Sparse.MulRows(y, x, first, minus)
	if s.UV.Rows > 0 {
		uv := s.UV
		kernel.MulAdd(y.Rows, y.Cols, uv.Rows, uv.Data[first:], 1, uv.Stride, weights.Data, weights.Stride, y.Data,
			y.Stride)
	}
}

// Mul sets y = A·x.
func (s *Symmetric) Mul(p *par.Pool, y, x dense.Matrix) {
	if x.Stride == 1 && y.Stride == 1 {
		s.MulVec(p, y.Data[:y.Rows], x.Data[:x.Rows])
		return
	}
	s.mul(p, y, x, s.Weights(p, x), false)
}

// MulVec sets y = A·x for one vector.
func (s *Symmetric) MulVec(p *par.Pool, y, x []float64) {
	s.Sparse.MulVec(p, y, x)
	for r := range s.UV.Rows {
		kernel.Axpy(y, -kernel.Dot(s.UV.Row(1-r), x)/2, s.UV.Row(r))
	}
}

func (s *Symmetric) mul(p *par.Pool, y, x, weights dense.Matrix, minus bool) {
	p.Ranges(y.Rows, s.Sparse.BlockGrain(x.Cols), func(lo, hi int) { s.MulRows(y.Band(lo, hi), x, weights, lo, minus) })
}

// Recur sets y = A·x − y, the step of a three-term recurrence. It takes the Weights of x, and returns
// those of y, which saves the next step a pass.
func (s *Symmetric) Recur(p *par.Pool, y, x, weights dense.Matrix) dense.Matrix {
	if s.UV.Rows == 0 {
		s.mul(p, y, x, weights, true)
		return weights
	}
	return s.weighBands(p, y, func(lo, hi int) { s.MulRows(y.Band(lo, hi), x, weights, lo, true) })
}

// Localised returns an order that suits products, and A in that order with nothing known about it.
// The order is nil if the given one is as good.
func (s *Symmetric) Localised(p *par.Pool) ([]int32, *Symmetric) {
	const cacheRows = 8192 // of a block, that a core's cache holds
	order := graph.LocalOrder(p, s.Sparse, cacheRows)
	if order == nil {
		return nil, s
	}
	t := &Symmetric{Sparse: s.Sparse.Sub(p, order), UV: dense.New(s.UV.Rows, s.UV.Cols), Norm: s.Norm}
	for r := range s.UV.Rows {
		copy(t.UV.Row(r), sparse.Gather(s.UV.Row(r), order))
	}
	return order, t
}

// Dense returns A as a dense matrix.
func (s *Symmetric) Dense(p *par.Pool) dense.Matrix {
	a := s.Sparse.Dense(p)
	for r := range s.UV.Rows {
		dense.MulAdd(p, a, -0.5, s.UV.Band(r, r+1).T(), s.UV.Band(1-r, 2-r).N())
	}
	return a
}

// Affine returns scale·A + shift·I, with nothing known about it but its pattern and norm.
func (s *Symmetric) Affine(p *par.Pool, scale, shift float64) *Symmetric {
	t := &Symmetric{Sparse: s.Sparse.WithValues(), UV: s.UV.N().Clone(), Advisor: s.Advisor}
	t.Norm = math.Abs(scale)*s.Norm + math.Abs(shift)
	s.Sparse.EachRange(p, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			idx, val := s.Sparse.Row(i)
			_, out := t.Sparse.Row(i)
			for q, j := range idx {
				out[q] = scale * val[q]
				if int(j) == i {
					out[q] += shift
				}
			}
		}
	})
	t.UV.Band(0, t.UV.Rows/2).Scale(scale)
	return t
}
