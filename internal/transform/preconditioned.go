package transform

import (
	"cmp"
	"math"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/lanczos"
	"github.com/eigenwalk/eigenwalk/internal/pcg"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

// A solve's relative residual is within innerTolerance, and innerShare of a caller's tolerance, both
// times the margin. Lanczos cannot see those errors, so they must be far below what it works to.
const innerTolerance, innerShare = 1e-10, 1e-4

// Preconditioned is F = (A − σI)⁻¹ by conjugate gradients, for a positive semidefinite A. The shift
// stays just below 0. A solve from a random block cannot converge without meeting a direction of
// negative curvature if there is one, so nothing below the shift goes unseen.
type Preconditioned struct {
	*spectral.Problem
	inverse
	solver  *pcg.Solver
	tooSlow Judge
	spent   float64
	inner   float64 // the tolerance of a solve
}

// PreconditionedBytes returns the memory of the transform.
func PreconditionedBytes(p *spectral.Problem) float64 {
	bytes := 8 * pcg.Workspaces * width * float64(p.N)
	if p.Matrix != nil {
		bytes += pcg.Bytes(p.Matrix.Sparse)
	}
	return bytes
}

// PreconditionedCost guesses the cost of one Apply.
func PreconditionedCost(p *spectral.Problem) float64 {
	return pcg.Iterations * pcg.ProductsPerIteration * p.BlockProductCost()
}

// NewPreconditioned returns the transform, with an operator's own preconditioner or else ours.
func NewPreconditioned(p *spectral.Problem, tooSlow Judge) (*Preconditioned, error) {
	t := &Preconditioned{Problem: p, tooSlow: tooSlow}
	t.inverse = inverse{tolerance: p.Tolerance, shift: -clearance * cmp.Or(p.Norm, 1)}
	t.inner = p.Margin * min(innerTolerance, innerShare*cmp.Or(p.Relative, 1))
	precondition := p.Preconditioner
	if p.Matrix != nil {
		factor, err := pcg.NewFactor(p.Job, p.Matrix, t.shift)
		if err != nil {
			return nil, err
		}
		p.Tally.Factorisations.Add(1)
		p.Tally.FactorEntries.Add(int64(factor.Entries()))
		precondition = func(y, x lanczos.Block) { factor.Solve(p.Pool, y, x) }
	}
	t.solver = pcg.New(p.Job, p.Workspaces(), p.N, width)
	t.solver.Mul, t.solver.Precondition, t.solver.Shift = p.Mul, precondition, t.shift
	return t, nil
}

// Traits implements [lanczos.Transform].
func (t *Preconditioned) Traits() lanczos.Traits {
	return lanczos.Traits{
		Rows:     t.N,
		Bytes:    PreconditionedBytes(t.Problem),
		Products: width,
		Cost:     PreconditionedCost(t.Problem),
		Purifies: true,
		Inexact:  true,
	}
}

// Prepare has nothing to do.
func (t *Preconditioned) Prepare([]float64, int) (lanczos.Advice, error) { return lanczos.Proceed, nil }

// Apply solves with a block.
func (t *Preconditioned) Apply(y, x lanczos.Block) bool {
	limit := min(pcg.MostIterations(t.N), t.Tally.Left()/width)
	iterations, outcome := t.solver.Solve(y, x, t.inner, limit)
	t.spent += float64(iterations) * pcg.ProductsPerIteration * t.BlockProductCost()
	if outcome == pcg.BadPreconditioner && t.Matrix == nil && t.Err() == nil {
		t.Fail(&eigenwalk.ArgumentError{Name: "the preconditioner", Problem: "is not positive definite"})
	}
	return outcome == pcg.Converged
}

// Estimate adds the noise of the solves. Each is off by its tolerance and by the rounding of the
// largest θ, and not all in the same way, as a factorisation's are.
func (t *Preconditioned) Estimate(theta, residual, top float64) (lambda, converted, noise float64) {
	lambda, converted, noise = t.inverse.Estimate(theta, residual, top)
	return lambda, converted, (noise + t.inner/math.Abs(theta)) * top / math.Abs(theta)
}

// Review weighs the cost so far.
func (t *Preconditioned) Review(*lanczos.Ritz) (lanczos.Advice, error) {
	return t.tooSlow.advise(t.spent, 0)
}

// Release gives back the memory of the solver.
func (t *Preconditioned) Release() { t.solver.Release() }
