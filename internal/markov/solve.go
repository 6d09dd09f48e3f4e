package markov

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// The methods.
const (
	Auto  = "auto"
	Power = "power"
	GTH   = "gth"
)

// Tolerance bounds the componentwise residual of every answer.
const Tolerance = 1e-9

// Request says how to solve.
type Request struct {
	Method        string
	MaxIterations int
}

// Solution is a stationary vector and what it cost.
type Solution struct {
	Vector
	Method        string
	Residual      float64
	Iterations    int
	FactorEntries int64
}

// Solve finds the stationary vector of a walk that teleports or is irreducible.
func (w *Walk) Solve(r Request) (*Solution, error) {
	if r.Method == Power {
		return w.power(r.MaxIterations)
	}
	budget := math.Inf(1)
	if r.Method != GTH {
		budget = 1e9 + 2000*float64(len(w.W.Idx))
	}
	plan, err := w.Advisor.Within(w.Job, &w.Paired().Matrix, budget)
	if err != nil {
		return nil, err
	}
	if plan == nil {
		return w.power(r.MaxIterations)
	}
	v, err := w.solveGTH(plan)
	if err != nil {
		return nil, err
	}
	return w.checked(&Solution{Vector: v, Method: GTH, FactorEntries: int64(plan.Entries)})
}

func (w *Walk) checked(s *Solution) (*Solution, error) {
	if s.Residual = w.Residual(s.Vector); !(s.Residual <= Tolerance) {
		return s, &eigenwalk.ConvergenceError{Method: s.Method, Iterations: s.Iterations, Reached: s.Residual, Tolerance: Tolerance}
	}
	return s, nil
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

func (w *Walk) power(limit int) (*Solution, error) {
	if limit <= 0 {
		limit = 100_000
	}
	s := &Solution{Method: Power}
	in, steps := w.inward(), w.Steps()
	var answers [][]float64
	for stream := range uint64(2) {
		rng := w.Rand(stream)
		x, y := par.Fill(nil, w.N, func(int) float64 { return 0.5 + rng.Float64() }), make([]float64, w.N)
		for residual := 1.0; residual > 1e-13 && s.Iterations < limit && w.Err() == nil; s.Iterations++ {
			jumps := 0.0
			for i, v := range x {
				y[i] = v * steps[i]
				jumps += v * w.Jump(i) / float64(w.N)
			}
			residual = slices.Max(par.Map(w.Pool, w.N, in.Grain(), func(lo, hi int) (worst float64) {
				for i := lo; i < hi; i++ {
					change := in.RowDot(i, y) + jumps - x[i]
					worst = max(worst, math.Abs(change/x[i]))
					x[i] += 0.9 * change
				}
				return worst
			}))
		}
		s.Vector = normalised(w.Pool, x)
		answers = append(answers, x)
	}
	apart := 0.0
	for i, v := range answers[0] {
		apart = max(apart, math.Abs(v/answers[1][i]-1))
	}
	if _, err := w.checked(s); err != nil || w.Err() != nil {
		return s, par.First([]error{w.Err(), err})
	}
	if !(apart <= 1e-8) {
		return s, &eigenwalk.ConvergenceError{Method: s.Method, Iterations: s.Iterations, Reached: apart, Tolerance: 1e-8}
	}
	return s, nil
}
