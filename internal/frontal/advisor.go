package frontal

import (
	"errors"
	"math"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/order"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Advisor remembers what is known about factoring one pattern, so that the solvers that share
// the pattern analyse it once.
type Advisor struct {
	Plan *Plan
	// Ordering, if set, knows more than the pattern shows, and replaces any other.
	Ordering Ordering
	refused  float64 // the largest budget that was too small
}

// Within returns a plan that costs at most budget, or one that is already made; or else nil.
func (a *Advisor) Within(j *job.Job, pattern *sparse.Matrix, budget float64) (*Plan, error) {
	return a.WithinBy(j, pattern, budget, order.Best)
}

// WithinBy is Within with the given ordering.
func (a *Advisor) WithinBy(j *job.Job, pattern *sparse.Matrix, budget float64, ordering Ordering) (*Plan, error) {
	if a.Plan != nil || a.Refuses(budget) {
		return a.Plan, nil
	}
	if a.Ordering != nil {
		ordering = a.Ordering
	}
	plan, err := analyseBy(j, pattern, budget, ordering)
	_, tooLarge := errors.AsType[*eigenwalk.MemoryError](err)
	if (tooLarge || errors.Is(err, order.ErrTooCostly)) && !math.IsInf(budget, 1) {
		a.refused = budget
		return nil, nil
	}
	if err == nil {
		a.Plan = plan
	}
	return a.Plan, err
}

// Refuses reports whether a budget is too near one that was too small to be worth another analysis.
func (a *Advisor) Refuses(budget float64) bool { return budget <= 2*a.refused }

// Guess estimates the cost of ordering and factoring before any ordering is tried. It is too
// high for trees and other graphs with wide levels but small separators.
func Guess(entries int, s graph.Shape) float64 {
	const perEntry, perCube = 60, 4 * order.MultiplyAddCost
	return perEntry*float64(entries) + perCube*math.Pow(float64(s.Width), 3)
}
