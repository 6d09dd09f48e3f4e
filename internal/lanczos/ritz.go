package lanczos

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
)

// Ritz is the Ritz pairs of F at one step of a round, and what they say about A.
type Ritz struct {
	Theta  []float64 // all Ritz values of F, largest first
	Lambda []float64 // the values of A, for the first pairs

	Want, Converged int  // the first pairs that are sought, and that meet their tolerances
	Steps, Restarts int  // of this round
	Full            bool // the basis is about to restart

	vectors  dense.Matrix // row i holds the weights of pair i on the basis
	tails    dense.Matrix // row i holds the residual of pair i, as weights on the frontier
	residual []float64    // of A
	blocked  bool         // rounding from the converged pairs keeps the next from converging
	blurred  bool         // the errors of an inexact F leave even the next value unknown
	worst    float64      // the largest residual of a wanted pair, over its tolerance
}

// Residual returns ‖Fx − θx‖ for pair i.
func (r *Ritz) Residual(i int) float64 { return math.Sqrt(kernel.Dot(r.tails.Row(i), r.tails.Row(i))) }

// test finds the first count Ritz pairs, and holds the wanted ones to their tolerances.
func (s *search) test(want, count int) (*Ritz, error) {
	r, err := s.basis.project(count)
	if err != nil {
		return nil, err
	}
	count = r.vectors.Rows
	r.Want = want
	r.Full = s.basis.full()
	r.Lambda, r.residual = make([]float64, count), make([]float64, count)
	noise := make([]float64, count)
	for i := range count {
		r.Lambda[i], r.residual[i], noise[i] = s.f.Estimate(r.Theta[i], r.Residual(i), r.Theta[0])
	}
	for i := range min(want, count) {
		// Each pair is held to the least Λ that could include it, since later rounds may lower Λ.
		largest := s.magnitude(r.Lambda[0], r.Lambda[i])
		target := s.Target(largest, r.blockWidth(i))
		r.worst = max(r.worst, r.residual[i]/target)
		switch {
		case i > r.Converged:
		case i > 0 && noise[i] > s.NoiseBound(largest):
			r.blocked = true
		case r.residual[i] <= target && !math.IsInf(r.Lambda[i], 0):
			r.Converged++
		}
	}
	if next := r.Converged; next < count && s.f.Traits().Inexact {
		r.blurred = noise[next] > s.NoiseBound(s.magnitude(r.Lambda[0], r.Lambda[next]))
	}
	return r, nil
}

// blockWidth returns the least spread of a block's worth of consecutive values that include value i.
func (r *Ritz) blockWidth(i int) float64 {
	width := math.Inf(1)
	for first := max(0, i-Width+1); first <= i && first+Width <= len(r.Lambda); first++ {
		if spread := r.Lambda[first+Width-1] - r.Lambda[first]; spread < width {
			width = spread
		}
	}
	return width
}

// eigenvectors returns the weights, on the basis and the frontier, of the converged pairs.
//
// Under shift-invert the Ritz vector x keeps rough errors that A magnifies. Its image F·x/θ, which
// is x plus a known multiple E of the frontier, does not. The images overlap by E·Eᵀ, which is
// small, and is removed to first order.
func (s *search) eigenvectors(r *Ritz) dense.Matrix {
	m := r.vectors.Cols
	weights := dense.New(r.Converged, m+Width)
	weights.Columns(0, m).Copy(r.vectors.Band(0, r.Converged).N())
	if !s.f.Traits().Purifies {
		return weights
	}
	e := weights.Columns(m, m+Width)
	for i := range r.Converged {
		kernel.Scale(e.Row(i), 1/r.Theta[i], r.tails.Row(i))
	}
	overlap := dense.Product(s.Pool, e.T(), weights.N())
	dense.MulAdd(s.Pool, weights, -0.5, e.N().Clone().N(), overlap.N())
	return weights
}
