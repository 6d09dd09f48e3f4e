package transform

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/lanczos"
	"github.com/eigenwalk/eigenwalk/internal/ldl"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

const (
	// clearance, times the scale, keeps the first shift off a singular matrix's eigenvalue 0. It is
	// well above rounding, and below the second eigenvalue of a path of a million vertices.
	clearance = 1e-12
	// retreat is how much further off the next shift is, when rounding spoils one.
	retreat = 1e3

	// purifiable is the largest ‖r‖/θ at which purified vectors are orthogonal to the contract's bound.
	purifiable = 1e-4
	// barelyPurifiable is its limit under a loose tolerance. The overlap that is left is its fourth power.
	barelyPurifiable = 1e-3
	// unconverged, times the scale, is a residual above the default tolerance.
	unconverged = 1e-7

	// settlingSteps pass before the Ritz values are good enough to place a shift by.
	settlingSteps = 5
	// farShift is how many times their spread the wanted values must be from a shift, to move it.
	farShift = 2
	// nearShift is the share of their spread that a new shift keeps from them.
	nearShift = 0.05
	// marginGrowth is how much further back each candidate for the new shift is than the last.
	marginGrowth = 4
)

// ShiftInvert is F = (A − σI)⁻¹. The shift σ stays below every eigenvalue not yet found, which the
// signs of the pivots confirm, and moves up when the next ones are clustered far above it.
type ShiftInvert struct {
	*Resolvent
	inverse
	candidates []float64 // shifts to try next, best first
}

// NewShiftInvert returns the transform of a problem whose matrix has its plan.
func NewShiftInvert(p *spectral.Problem) *ShiftInvert {
	return &ShiftInvert{
		Resolvent:  NewResolvent(p),
		inverse:    inverse{tolerance: p.Tolerance},
		candidates: firstShifts(p),
	}
}

// firstShifts lists shifts that may be just below the wanted values, ending with one that surely is.
func firstShifts(p *spectral.Problem) (shifts []float64) {
	offset := clearance * cmp.Or(p.Scale(), 1)
	farthest := clearance * cmp.Or(p.Norm, 1)
	lowest := math.Inf(-1)
	if p.Null() == nil {
		lowest = Gershgorin(p)
	} else if floor := p.Matrix.Floor; floor > retreat*offset {
		shifts = append(shifts, floor, floor/2)
	}
	if p.Mass != nil {
		lowest = min(0, lowest) * p.Mass.InverseNorm
	}
	// Most matrices whose smallest pairs are wanted are positive semidefinite.
	for below := offset; below <= farthest && -below > lowest; below *= retreat {
		shifts = append(shifts, -below)
	}
	if p.Null() != nil {
		return append(shifts, -retreat*farthest)
	}
	shifts = append(shifts, lowest-offset, lowest-retreat*retreat*farthest)
	if p.Mass != nil { // the norm of its inverse is only an estimate
		shifts = append(shifts, -marginGrowth*p.Norm, -retreat*p.Norm)
	}
	return shifts
}

// Gershgorin returns a bound below every eigenvalue.
func Gershgorin(p *spectral.Problem) float64 {
	if p.Matrix.UV.Rows > 0 {
		return -p.Norm
	}
	a := p.Matrix.Sparse
	return slices.Min(par.Map(p.Pool, a.Rows, a.Grain(), func(lo, hi int) float64 {
		lowest := math.Inf(1)
		for i := lo; i < hi; i++ {
			_, row := a.Row(i)
			d := a.At(i, i)
			lowest = min(lowest, d+math.Abs(d)-floats.Norm(row, 1))
		}
		return lowest
	}))
}

// Traits implements [lanczos.Transform].
func (t *ShiftInvert) Traits() lanczos.Traits {
	traits := lanczos.Traits{
		Order:    t.plan.Order,
		Rows:     t.factor.Rows(),
		Bytes:    ldl.BytesPerEntry * t.plan.Entries,
		Products: width,
		Cost:     spectral.SolveCost * t.plan.Entries,
		Purifies: true,
	}
	if t.Mass != nil {
		traits.Mass = t.Mass.Ordered
	}
	return traits
}

// Prepare factors at the first candidate that has only known eigenvalues below it.
func (t *ShiftInvert) Prepare(locked []float64, _ int) (lanczos.Advice, error) {
	candidates := t.candidates
	t.candidates = nil
	if len(candidates) == 0 {
		return lanczos.Proceed, nil
	}
	for _, t.shift = range candidates {
		found, _ := slices.BinarySearch(locked, t.shift)
		deflated, _ := slices.BinarySearch(t.Deflated.Values, t.shift)
		if ok, err := t.Factor(t.shift, found+deflated); ok || err != nil {
			return lanczos.Proceed, err
		}
	}
	return lanczos.Abandon, &eigenwalk.ConvergenceError{
		Method: "the search for a shift", Iterations: len(candidates), Reached: math.Inf(1),
	}
}

// Apply implements [lanczos.Transform].
func (t *ShiftInvert) Apply(y, x lanczos.Block) bool {
	t.Resolvent.Apply(y, x)
	return true
}

// inverse turns the Ritz pairs of (A − σI)⁻¹ into those of A.
type inverse struct {
	tolerance spectral.Tolerance
	shift     float64
}

// Estimate uses the residual of the purified vector, ‖r‖/θ².
func (v *inverse) Estimate(theta, residual, top float64) (lambda, converted, noise float64) {
	t := v.tolerance
	if theta <= 0 {
		return t.Norm, math.Inf(1), math.Inf(1)
	}
	converted = residual / theta / theta
	if residual > min(max(purifiable, t.Relative), barelyPurifiable)*theta {
		converted = max(converted, unconverged*t.Scale(), 2*t.Relative*t.Norm)
	}
	return min(v.shift+1/theta, t.Norm), converted, dense.Eps * t.Scale() * top / theta
}

// Review moves the shift when the unconverged values are much nearer to each other than to it.
func (t *ShiftInvert) Review(r *lanczos.Ritz) (lanczos.Advice, error) {
	first := r.Converged
	nearlyDone := 2*first >= r.Want && r.Restarts < 2
	if r.Steps < settlingSteps || first+width >= len(r.Lambda) || nearlyDone {
		return lanczos.Proceed, nil
	}
	distance := r.Lambda[first] - t.shift
	spread := (r.Lambda[first+width] - r.Lambda[first]) * float64(r.Want-first+width) / width
	nearest := clearance * t.Scale()
	if distance <= farShift*spread || distance <= 10*nearest {
		return lanczos.Proceed, nil
	}
	uncertainty := 1/r.Theta[first] - 1/(r.Theta[first]+r.Residual(first))
	for margin := max(uncertainty, nearShift*spread, nearest); margin < distance/2; margin *= marginGrowth {
		t.candidates = append(t.candidates, r.Lambda[first]-margin)
	}
	if len(t.candidates) == 0 {
		return lanczos.Proceed, nil
	}
	t.candidates = append(t.candidates, t.shift)
	return lanczos.Retune, nil
}
