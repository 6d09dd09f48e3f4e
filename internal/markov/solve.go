package markov

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/graph"
)

// The methods.
const (
	Auto            = "auto"
	Power           = "power"
	GaussSeidel     = "gauss-seidel"
	Krylov          = "krylov"
	Aggregation     = "aggregation"
	GTH             = "gth"
	DenseGTH        = "dense-gth"
	Complementation = "complementation"
)

// Methods lists them all.
func Methods() []string {
	return []string{Auto, GTH, DenseGTH, Complementation, Power, GaussSeidel, Krylov, Aggregation}
}

// Tolerance bounds the relative error and the residual of every component of an answer.
const Tolerance = 1e-9

const (
	// smallChain is the size up to which a dense block is faster than any analysis.
	smallChain = 100
	// negligible is a cost that is always worth GTH's accuracy.
	negligible = 2e6
	// worthAccuracy is how many times the cost of iterating GTH may take.
	worthAccuracy = 2
	// overrun is the growth in an iteration's cost after which GTH is weighed again.
	overrun = 3
	// lastResort is what GTH may cost once iterating has failed: some minutes.
	lastResort = 1e12
)

// Request says how to solve.
type Request struct {
	Method        string
	MaxIterations int
	Tolerance     float64          // for an iterative method; Tolerance if 0
	Start         []float64        // not negative; it is overwritten
	Groups        graph.Components // for Complementation
}

// Step is one measurement during an iteration.
type Step struct {
	Iterations        int
	Seconds, Residual float64
}

// Solution is a stationary vector and what it cost.
type Solution struct {
	Vector
	Method        string
	Residual      float64
	Iterations    int
	FactorEntries int64
	History       []Step
}

// CheckMethod returns an error unless a method is known, or empty for Auto.
func CheckMethod(method string) error {
	if method != "" && !slices.Contains(Methods(), method) {
		return &eigenwalk.ArgumentError{
			Name:    "the Perron method",
			Problem: fmt.Sprintf("is %q, but must be one of %v", method, Methods()),
		}
	}
	return nil
}

// Solve finds the stationary vector of a walk that teleports or is irreducible.
func (w *Walk) Solve(r Request) (*Solution, error) {
	s := &Solution{Method: r.Method}
	if r.Method == Complementation {
		if err := w.FitsPair(); err != nil {
			return nil, err
		}
	}
	var entries float64
	var err error
	switch r.Method {
	case "", Auto:
		return w.choose(r)
	case Aggregation:
		if w.N == 1 {
			return w.Solve(Request{Method: DenseGTH})
		}
		return w.iterate(r, nil)
	case DenseGTH:
		s.Vector, err = w.solveDense()
		entries = float64(w.N) * float64(w.N+1) / 2
	case Complementation:
		s.Vector, entries, err = w.complement(r.Groups)
	case GTH:
		s.Vector, entries, err = w.solveDirectly()
	default:
		return w.iterate(r, nil)
	}
	s.FactorEntries = int64(entries)
	if err != nil {
		return nil, err
	}
	return w.checked(s, Tolerance)
}

// solveDirectly solves by GTH, and also returns the size of a triangular factor.
func (w *Walk) solveDirectly() (v Vector, entries float64, err error) {
	e := w.eliminated()
	if err := e.FitsPair(); err != nil {
		return v, 0, err
	}
	plan, err := e.Advisor.Within(e.Job, &e.Paired().Matrix, math.Inf(1))
	if err != nil {
		return v, 0, err
	}
	v, err = e.solveGTH(plan, nil)
	if err == nil && e != w {
		v = w.lumping.stationary(w.Pool, v)
	}
	return v, plan.Entries, err
}

func (w *Walk) checked(s *Solution, tolerance float64) (*Solution, error) {
	s.Residual = w.Residual(s.Vector)
	if !(s.Residual <= max(tolerance, Tolerance)) {
		return s, &eigenwalk.ConvergenceError{
			Method:     s.Method,
			Iterations: s.Iterations,
			Reached:    s.Residual,
			Tolerance:  max(tolerance, Tolerance),
		}
	}
	return s, nil
}

// choose takes GTH where it should cost no more than iterating.
func (w *Walk) choose(r Request) (*Solution, error) {
	if w.suitsDense() {
		return w.Solve(Request{Method: DenseGTH})
	}
	if w.PairIn != nil { // otherwise the caller goes on from an analysis of the whole graph
		if strong, split := w.splits(); split {
			return w.solveInOrder(strong, r)
		}
	}
	iterating, eliminating := w.expectedCosts()
	if eliminating <= iterating {
		eliminate, err := w.eliminatesWithin(worthAccuracy * iterating)
		if err != nil {
			return nil, err
		}
		if eliminate {
			return w.Solve(Request{Method: GTH})
		}
	}
	w.unlump() // which leaves its memory to an iteration
	if w.PairIn == nil {
		if strong, split := w.splits(); split {
			return w.solveInOrder(strong, r)
		}
	}
	return w.iterateOrEliminate(r, iterating)
}

// splits returns the strong components, if the walk teleports so seldom that solving them in order pays.
func (w *Walk) splits() (strong graph.Components, split bool) {
	if w.Eta > forgetfulEta && w.Eta < 1 && w.Exit == nil {
		strong = graph.Strong(w.Pool, w.W)
	}
	return strong, strong.Count > 1
}

// suitsDense reports whether the chain is small, or so full that a dense block costs less than iterating.
func (w *Walk) suitsDense() bool {
	const fullShare, perCube, usualSweeps = 1. / 8, 1. / 120, 100
	n := float64(w.N)
	full := float64(len(w.W.Idx)) >= fullShare*n*n
	cheap := perCube*n*n*n < usualSweeps*w.sweepCost()+negligible
	return (w.N <= smallChain || full && cheap) && w.Fits("", denseBytes(w.N)) == nil
}

// expectedCosts guesses what iterating and GTH would cost. It measures the graph only if GTH has a chance.
func (w *Walk) expectedCosts() (iterating, eliminating float64) {
	// Krylov's sweeps grow as the root of the time to mix, which a graph's depth stands for.
	const perRoot, leastSweeps = 12, 80
	const aggregationSweeps = 1000 // cost as much as aggregation, however slowly the chain mixes
	sweeps := math.Inf(1)
	if 1-w.Eta >= leastJump {
		sweeps = perRoot / math.Sqrt(1-w.Eta)
	}
	e := w.eliminated()
	entries := 2 * len(e.W.Idx)
	eliminating = frontal.Guess(entries, graph.Shape{})
	if eliminating <= max(negligible, sweeps*w.sweepCost()) {
		if e.Shape == (graph.Shape{}) {
			e.Shape = graph.Measure(w.Pool, e.W)
		}
		sweeps = min(sweeps, float64(leastSweeps+perRoot*e.Shape.Depth), aggregationSweeps)
		eliminating = frontal.Guess(entries, e.Shape)
	}
	return max(negligible, sweeps*w.sweepCost()), eliminating
}

// iterateOrEliminate iterates, and returns to GTH if that proves the cheaper, or if iterating fails.
func (w *Walk) iterateOrEliminate(r Request, expected float64) (*Solution, error) {
	var eliminate bool
	var planning error
	r.Method = Auto
	s, err := w.iterate(r, func(cost float64) bool {
		if cost >= overrun*expected {
			expected = cost
			eliminate, planning = w.eliminatesWithin(worthAccuracy * cost)
		}
		return eliminate || planning != nil
	})
	_, failed := errors.AsType[*eigenwalk.ConvergenceError](err)
	if failed && !eliminate && planning == nil && r.MaxIterations == 0 {
		eliminate, planning = w.eliminatesWithin(lastResort)
	}
	if eliminate {
		return w.Solve(Request{Method: GTH})
	}
	return s, cmp.Or(planning, err)
}

// eliminatesWithin reports whether GTH fits a budget and the memory.
func (w *Walk) eliminatesWithin(budget float64) (bool, error) {
	if w.tooLarge {
		return false, nil
	}
	e := w.eliminated()
	if possible := e.FitsPair() == nil; !possible {
		w.unlump()
		return false, nil
	}
	plan, err := e.Advisor.Within(e.Job, &e.Paired().Matrix, budget)
	if plan == nil {
		w.unlump()
		return false, err
	}
	fits := w.Fits("", GTHBytes(plan)) == nil
	if !fits {
		w.tooLarge = true
		w.Release() // which leaves its memory to an iteration
	}
	return fits, nil
}
