package eigs

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/ldl"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

const (
	// clearance, times the norm, keeps the first shift off a singular matrix's eigenvalue 0. It is
	// well above rounding, and below the second eigenvalue of a path of a million vertices.
	clearance = 1e-12
	// maxGrowth, times the norm, is the most that a negative pivot may add to the factor.
	maxGrowth = 1e4
)

// inverse is F = (A − σI)⁻¹. The shift σ stays below every eigenvalue not yet found, which the
// signs of the pivots confirm, and moves up when the next ones are clustered far above it.
type inverse struct {
	*problem
	plan   *frontal.Plan
	factor *ldl.Factor
	shift  float64
	tries  []float64 // shifts to try next, best first
	cost   Cost

	// With the low-rank term, F = M⁻¹ + Y·core·Yᵀ, where M is the shifted sparse part and Y holds
	// M⁻¹u and M⁻¹v (Woodbury).
	solved, core dense.Matrix
}

func (p *problem) newInverse(k int) (*inverse, error) {
	plan := p.matrix.Advisor.Plan
	if err := p.factorFits(plan, k); err != nil {
		return nil, err
	}
	t := &inverse{problem: p, plan: plan, factor: ldl.New(p.Pool, plan), cost: Cost{Method: ShiftInvert, FactorEntries: int64(plan.Entries)}}
	offset := clearance * max(p.norm, 1e-40)
	switch lowest := p.gershgorin(); {
	case p.matrix.Null != nil:
		if t.tries = []float64{-offset, -1e3 * offset}; p.matrix.Floor > 1e3*offset {
			t.tries = slices.Insert(t.tries, 0, p.matrix.Floor)
		}
	case lowest < -offset:
		// Most matrices whose smallest pairs are wanted are positive semidefinite.
		t.tries = []float64{-offset, lowest - offset, lowest - 1e6*offset}
	default:
		t.tries = []float64{lowest - offset, lowest - 1e6*offset}
	}
	return t, nil
}

// gershgorin returns a bound below every eigenvalue.
func (p *problem) gershgorin() float64 {
	if p.matrix.Null != nil {
		return 0
	}
	if p.matrix.UV.Rows > 0 {
		return -p.norm
	}
	a := p.matrix.Sparse
	return slices.Min(par.Map(p.Pool, a.Rows, a.Grain(), func(lo, hi int) float64 {
		lowest := math.Inf(1)
		for i := lo; i < hi; i++ {
			d := a.At(i, i)
			lowest = min(lowest, d+math.Abs(d)-absoluteSum(a.Val[a.Ptr[i]:a.Ptr[i+1]]))
		}
		return lowest
	}))
}

func (t *inverse) layout() ([]int32, int) { return t.plan.Order, t.factor.Rows() }
func (t *inverse) purifies() bool         { return true }
func (t *inverse) release()               { t.factor.Release() }
func (t *inverse) spent() (Cost, float64) { return t.cost, solveCost * t.plan.Entries }

// prepare factors at the first shift to try that has only found eigenvalues below it.
func (t *inverse) prepare(s *searcher, _ int) error {
	tries := t.tries
	t.tries = nil
	for _, t.shift = range tries {
		pivots, err := t.factor.Compute(t.Job, t.matrix.Sparse, t.shift)
		if t.cost.Factorisations++; err != nil {
			return err
		}
		deflated, _ := slices.BinarySearch(t.deflated.values, t.shift)
		if pivots.Growth <= maxGrowth*t.norm && pivots.Negative+t.correct(s) == s.below(t.shift)+deflated {
			return nil
		}
	}
	if len(tries) > 0 {
		return &eigenwalk.ConvergenceError{Method: "the search for a shift", Iterations: t.cost.Factorisations, Reached: math.Inf(1)}
	}
	return nil
}

// correct prepares the low-rank term, and returns how many negative eigenvalues it adds.
func (t *inverse) correct(s *searcher) int {
	uv := t.matrix.UV
	if uv.Rows == 0 {
		return 0
	}
	z, y := s.space.take(), s.space.take()
	defer func() { s.space.spare = append(s.space.spare, z, y) }()
	clear(z.Data)
	for r := range uv.Rows {
		z.Columns(r, r+1).Copy(dense.Over(1, t.n, sparse.Gather(uv.Row(r), t.plan.Order)).T())
	}
	t.factor.Solve(t.Pool, y.Data, z.Data)
	t.solved = y.Columns(0, 2).N().Clone()
	g := dense.Gram(t.Pool, z, y)
	a, b, c := g.At(0, 0), (g.At(0, 1)+g.At(1, 0))/2-2, g.At(1, 1)
	det := a*c - b*b
	t.core = dense.Over(2, 2, []float64{-c / det, b / det, b / det, -a / det})
	// By Haynsworth's formula: the positive eigenvalues of [a b; b c], less one.
	if det < 0 {
		return 0
	}
	return int(math.Copysign(1, a))
}

func (t *inverse) apply(y, x block) {
	t.cost.Products += panel
	t.factor.Solve(t.Pool, y.Data, x.Data)
	if t.solved.Rows > 0 {
		weights := dense.Product(nil, t.core.N(), dense.Gram(t.Pool, t.solved, x).N())
		t.Ranges(t.n, rowGrain, func(lo, hi int) {
			kernel.MulAdd(hi-lo, panel, 2, t.solved.Data[2*lo:], 2, 1, weights.Data, panel, y.Data[lo*panel:], panel)
		})
	}
}

// estimate uses the residual of the purified vector, ‖r‖/θ². Past ‖r‖ = θ/10⁴ the purified vectors
// would not be orthogonal enough, so such a pair is given the residual of the plain one's bound.
func (t *inverse) estimate(theta, residual, top float64) (lambda, converted, noise float64) {
	if theta <= 0 {
		return t.norm, math.Inf(1), math.Inf(1)
	}
	if converted = residual / theta / theta; residual > 1e-4*theta {
		converted = max(converted, 1e-7*t.norm)
	}
	return min(t.shift+1/theta, t.norm), converted, dense.Eps * t.norm * top / theta
}

// retune moves the shift when the unconverged values are much nearer to each other than to it.
func (t *inverse) retune(r *reading) (bool, error) {
	first := r.converged
	if r.steps < 5 || first+panel >= len(r.lambda) || 2*first >= r.want && r.restarts < 2 {
		return false, nil
	}
	distance := r.lambda[first] - t.shift
	spread := (r.lambda[first+panel] - r.lambda[first]) * float64(r.want-first+panel) / panel
	if distance <= 2*spread || distance <= 10*clearance*t.norm {
		return false, nil
	}
	uncertainty := 1/r.theta[first] - 1/(r.theta[first]+r.ritz.residual(first))
	for margin := max(uncertainty, spread/20, clearance*t.norm); margin < distance/2; margin *= 4 {
		t.tries = append(t.tries, r.lambda[first]-margin)
	}
	if len(t.tries) > 0 {
		t.tries = append(t.tries, t.shift)
	}
	return len(t.tries) > 0, nil
}
