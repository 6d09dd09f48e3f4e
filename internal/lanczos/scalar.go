package lanczos

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

const (
	// invariant, times the norm, is the β at which a run has seen every distinct eigenvalue.
	invariant = 1e-10
	// entryGrain is the number of entries in a piece of parallel work on a vector.
	entryGrain = 4 * spectral.RowGrain
)

// Scalar is the three-term recurrence on one vector, with no reorthogonalisation. Its tridiagonal
// matrix gives a Gauss rule for the start's weights on the eigenvalues (Golub and Meurant 1994).
type Scalar struct {
	*spectral.Problem
	mul    func(y, x []float64)
	locked [][]float64 // orthonormal vectors that the run stays orthogonal to

	previous, current []float64
	alphas, betas     []float64
}

// NewScalar starts from a random stream, in the storage of first. mul sets y = A·x.
func NewScalar(
	p *spectral.Problem, mul func(y, x []float64), locked [][]float64, first []float64, stream uint64,
) *Scalar {
	s := &Scalar{Problem: p, mul: mul, locked: locked, current: first}
	spectral.Randomise(p.Job, dense.Over(p.N, 1, first), stream)
	s.normalise(first, s.subtract(first, 0, first, first))
	return s
}

// Steps returns the order of the tridiagonal matrix.
func (s *Scalar) Steps() int { return len(s.alphas) }

// Exhausted reports whether the vectors span an invariant subspace, so that no step may follow.
func (s *Scalar) Exhausted() bool { return !(s.betas[len(s.betas)-1] > invariant*s.Norm) }

// Step puts the next vector in next, which must not hold either of the last two.
func (s *Scalar) Step(next []float64) {
	s.Tally.Spend(1)
	s.mul(next, s.current)
	beta, previous := 0.0, s.current
	if m := len(s.betas); m > 0 {
		beta, previous = s.betas[m-1], s.previous
	}
	alpha := s.subtract(next, beta, previous, s.current)
	beta = s.normalise(next, s.subtract(next, alpha, s.current, next))
	s.alphas = append(s.alphas, alpha)
	s.betas = append(s.betas, beta)
	s.previous, s.current = s.current, next
}

// subtract takes weight·x from y, and then returns yᵀ·onto.
func (s *Scalar) subtract(y []float64, weight float64, x, onto []float64) float64 {
	return floats.Sum(par.Map(s.Pool, s.N, entryGrain, func(lo, hi int) float64 {
		kernel.Axpy(y[lo:hi], -weight, x[lo:hi])
		return kernel.Dot(y[lo:hi], onto[lo:hi])
	}))
}

// normalise takes the locked vectors from y, which has the given square, and divides it by its
// length, which it returns.
func (s *Scalar) normalise(y []float64, square float64) (length float64) {
	for _, x := range s.locked {
		square = s.subtract(y, s.subtract(y, 0, x, x), x, y)
	}
	length = math.Sqrt(square)
	s.Ranges(s.N, entryGrain, func(lo, hi int) { kernel.Scale(y[lo:hi], 1/length, y[lo:hi]) })
	return length
}

// Ritz returns the Ritz values, ascending, and as rows the weights of their vectors.
func (s *Scalar) Ritz() (values []float64, weights dense.Matrix, err error) {
	m := s.Steps()
	jacobi := dense.New(m, m)
	for i := range m {
		copy(jacobi.Row(i)[i:], []float64{s.alphas[i], s.betas[i]})
	}
	return dense.Eigen(s.Quiet(), jacobi, m)
}

// weightUpTo bounds the start's weight on the eigenvalues up to a point, by the Christoffel function
// 1/Σ pⱼ² of the recurrence's polynomials. It reports whether all the Ritz values are above the
// point, without which there is no bound.
func (s *Scalar) weightUpTo(point float64) (weight float64, above bool) {
	previous, current, lastBeta, squares := 0.0, 1.0, 0.0, 1.0
	for j, alpha := range s.alphas {
		previous, current = current, ((alpha-point)*current-lastBeta*previous)/s.betas[j]
		if !(current > 0) {
			return 1, false
		}
		lastBeta = s.betas[j]
		squares += current * current
	}
	return 1 / squares, true
}
