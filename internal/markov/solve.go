package markov

import (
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

// Tolerance bounds the componentwise residual of every answer.
const Tolerance = 1e-9

const (
	// smallChain is the size up to which a dense block is faster than any analysis.
	smallChain = 100
	// trifling is a cost that is always worth GTH's accuracy.
	trifling = 2e6
)

// Request says how to solve.
type Request struct {
	Method        string
	MaxIterations int
	Start         []float64 // not negative; it is overwritten
	Groups        graph.Components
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
		return &eigenwalk.ArgumentError{Name: "the Perron method", Problem: fmt.Sprintf("is %q, but must be one of %v", method, Methods())}
	}
	return nil
}

// Solve finds the stationary vector of a walk that teleports or is irreducible.
func (w *Walk) Solve(r Request) (*Solution, error) {
	s := &Solution{Method: r.Method}
	var entries float64
	var err error
	switch r.Method {
	case "", Auto:
		return w.choose(r)
	case DenseGTH:
		s.Vector, err = w.solveDense()
		entries = float64(w.N) * float64(w.N+1) / 2
	case Complementation:
		s.Vector, entries, err = w.complement(r.Groups)
	case GTH:
		var plan *frontal.Plan
		if plan, err = w.Advisor.Within(w.Job, &w.Paired().Matrix, math.Inf(1)); err == nil {
			s.Vector, err = w.solveGTH(plan, nil)
			entries = plan.Entries
		}
	default:
		return w.iterate(r, nil)
	}
	if s.FactorEntries = int64(entries); err != nil {
		return nil, err
	}
	return w.checked(s)
}

func (w *Walk) checked(s *Solution) (*Solution, error) {
	if s.Residual = w.Residual(s.Vector); !(s.Residual <= Tolerance) {
		return s, &eigenwalk.ConvergenceError{Method: s.Method, Iterations: s.Iterations, Reached: s.Residual, Tolerance: Tolerance}
	}
	return s, nil
}

var errEliminateInstead = errors.New("GTH is cheaper")

// choose takes GTH where it should cost no more than iterating. Otherwise it iterates, and turns
// back to GTH if that proves the cheaper after all, or if iterating fails.
func (w *Walk) choose(r Request) (*Solution, error) {
	entries := len(w.W.Idx)
	if n := float64(w.N); (w.N <= smallChain || 8*float64(entries) >= n*n && n*n*n/120 < 100*w.sweepCost()+trifling) && w.Fits("", denseBytes(w.N)) == nil {
		return w.Solve(Request{Method: DenseGTH})
	}
	sweeps := math.Inf(1)
	if 1-w.Eta >= boundingJump {
		sweeps = 12 / math.Sqrt(1-w.Eta)
	}
	guess := frontal.Guess(2*entries, graph.Shape{})
	if guess <= max(trifling, sweeps*w.sweepCost()) {
		if w.Shape == (graph.Shape{}) {
			w.Shape = graph.Measure(w.W)
		}
		sweeps, guess = min(sweeps, float64(80+12*w.Shape.Depth)), frontal.Guess(2*entries, w.Shape)
	}
	expected := max(trifling, sweeps*w.sweepCost())
	var err error
	if guess <= expected {
		err = w.eliminatesWithin(2 * expected)
	}
	var s *Solution
	if err == nil {
		r.Method = Aggregation
		s, err = w.iterate(r, func(cost float64) error {
			if cost < 3*expected {
				return nil
			}
			expected = cost
			return w.eliminatesWithin(2 * cost)
		})
	}
	if _, failed := errors.AsType[*eigenwalk.ConvergenceError](err); failed && r.MaxIterations == 0 {
		const lastResort = 1e12 // some minutes
		if again := w.eliminatesWithin(lastResort); again != nil {
			err = again
		}
	}
	if errors.Is(err, errEliminateInstead) {
		return w.Solve(Request{Method: GTH})
	}
	return s, err
}

// eliminatesWithin returns errEliminateInstead if GTH fits a budget and the memory.
func (w *Walk) eliminatesWithin(budget float64) error {
	plan, err := w.Advisor.Within(w.Job, &w.Paired().Matrix, budget)
	if plan != nil && w.Fits("", gthBytes(plan)) == nil {
		return errEliminateInstead
	}
	return err
}

// Reducible describes a graph that is not irreducible.
func Reducible(c *graph.Classes, remedy string) error {
	e := &eigenwalk.ReducibleError{Transient: len(c.Label) - len(c.DeadEnds), Remedy: remedy}
	for _, v := range c.DeadEnds {
		e.DeadEnds = append(e.DeadEnds, int(v))
	}
	for _, class := range c.Closed {
		e.Classes, e.Transient = append(e.Classes, int(class[0])), e.Transient-len(class)
	}
	return e
}
