package eigs

import (
	"errors"
	"math"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
	"github.com/eigenwalk/eigenwalk/internal/substructure"
	"github.com/eigenwalk/eigenwalk/internal/transform"
)

const (
	// leastGain is how much faster than shift-invert substructuring must promise to be. It covers the guess's error.
	leastGain = 2.8
	// projectedShare of the residual's bound goes to the projected problem, and the rest to the parts.
	projectedShare = 0.5
)

// factoring returns the plan for a matrix that is to be factored: in parts where that pays, and else whole.
func (r *router) factoring() (plan, error) {
	whole := plan{method: ShiftInvert}
	if r.method == ShiftInvert || r.massScales != nil || len(r.Deflated.Values) > 0 || r.Tally.Limit > 0 {
		return whole, nil
	}
	analysis, err := r.analyse(math.Inf(1))
	if err != nil {
		return whole, err
	}
	gain := leastGain
	if r.method == Substructuring {
		gain = 0
	}
	cut := substructure.Choose(r.Pool, analysis, r.k, gain)
	if !r.affords(cut) {
		return whole, nil
	}
	return plan{method: Substructuring, cut: cut}, nil
}

// mended returns the plan that takes over an earlier matrix's parts. It has no cut if there are none that suit.
func (r *router) mended() (plan, error) {
	if r.Matrix == nil || r.method != Auto && r.method != Substructuring {
		return plan{}, nil
	}
	cut, err := substructure.Mend(&r.Problem, r.k)
	if err != nil || !r.affords(cut) {
		return plan{}, err
	}
	return plan{method: Substructuring, cut: cut}, nil
}

// affords reports whether there is a cut, and memory for it.
func (r *router) affords(cut *substructure.Cut) bool {
	return cut != nil && r.Fits("", r.partsBytes(cut)) == nil
}

// partsBytes returns the memory of the parts' spaces and the answer.
func (r *router) partsBytes(cut *substructure.Cut) float64 {
	return cut.Bytes + 8*float64(r.N)*float64(r.k)
}

func (r *router) solveInParts(cut *substructure.Cut) (spectral.Solution, error) {
	bytes := r.partsBytes(cut)
	r.Hold(bytes)
	defer r.Hold(-bytes)
	low := r.Matrix.Floor
	if r.Null() == nil {
		low = transform.Gershgorin(&r.Problem)
	}
	return substructure.Smallest(&r.Problem, cut, r.k, low, r.solveProjected)
}

// solveProjected solves the projection of the problem, which is cheap to factor.
func (r *router) solveProjected(a *operator.Symmetric, k int) (spectral.Solution, error) {
	p := &problem{method: Auto, unit: 1}
	p.Problem = spectral.Problem{
		Job:       r.Job,
		Tolerance: r.Tolerance,
		N:         a.Sparse.Rows,
		Matrix:    a,
		Tally:     &spectral.Tally{},
	}
	p.Margin *= projectedShare
	inner := &router{problem: p, k: k}
	route, err := inner.factoring()
	if err != nil {
		return spectral.Solution{Status: spectral.Stopped}, err
	}
	if inner.suitsDense() {
		route = plan{method: Dense}
	}
	s, err := inner.follow(route)
	if _, large := errors.AsType[*eigenwalk.MemoryError](err); large {
		return spectral.Solution{Status: spectral.TooSlow}, nil // the whole may fit, or else says what it needs
	}
	r.Tally.FactorEntries.Add(p.Tally.FactorEntries.Load())
	return s.Solution, err
}
