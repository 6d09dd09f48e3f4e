package operator

import (
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Symmetrised returns −(F + Fᵀ)/2, where F = diag(left)·diag(steps)·W·diag(right). It takes over the paired W.
func Symmetrised(p *par.Pool, pair *sparse.Paired, left, steps, right []float64) *Symmetric {
	pair.EachRange(p, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			idx, out, back := pair.Both(i)
			for q, j := range idx {
				// The conversions forbid fused multiply-adds, which would break the symmetry.
				there := float64(out[q] * steps[i] * (left[i] * right[j]))
				here := float64(back[q] * steps[j] * (left[j] * right[i]))
				out[q] = -(there + here) / 2
			}
		}
	})
	mem.Release(p.Arena(), pair.Back)
	return &Symmetric{Sparse: &pair.Matrix}
}

// Complete makes s a Laplacian, given the diagonal of its sparse part and its null vector.
func (s *Symmetric) Complete(p *par.Pool, diagonal, null []float64) {
	s.Sparse.EachRange(p, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			idx, val := s.Sparse.Row(i)
			val[slices.Index(idx, int32(i))] = diagonal[i]
		}
	})
	s.Null = null
	s.Norm = 2 * slices.Max(diagonal) // since (a − b)² ≤ 2a² + 2b²
}

// CompleteByNull gives s the diagonal that makes z, of the given Weights, its null vector: the mean of the flows into
// and out of each vertex. So z is exact though ψ is not, and a vertex that the walk hardly ever leaves loses no
// digits to 1 − Pᵢᵢ.
func (s *Symmetric) CompleteByNull(p *par.Pool, z []float64, weights dense.Matrix) {
	s.Complete(p, par.Fill(p, len(z), func(i int) (flow float64) {
		idx, val := s.Sparse.Row(i)
		for q, j := range idx {
			if int(j) != i {
				flow -= val[q] * z[j]
			}
		}
		for r := range s.UV.Rows {
			flow -= s.UV.At(r, i) * weights.At(r, 0)
		}
		return flow / z[i]
	}), z)
}
