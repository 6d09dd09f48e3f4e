package markov

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/mem"
)

const (
	// Agreement is how near two independent answers must be, in every component.
	Agreement = 1e-8
	// rounding is the residual below which sweeps cannot go reliably.
	rounding = 5e-15
	// boundingJump is the least 1 − η for which the residual bounds the error.
	boundingJump = 1e-3

	defaultSweeps = 200_000
)

var errOutOfSweeps = errors.New("out of sweeps")

// iteration is one run of an iterative method.
type iteration struct {
	*sweeper
	Request
	krylov   *gmres            // nil for the power method and Gauss–Seidel
	groups   *graph.Components // to aggregate by, once known
	hasty    bool              // pause at the first slowness, to look for groups
	review   func(cost float64) error
	solution Solution
	started  time.Time
}

// iterate runs an iterative method. review, if set, is shown the cost so far, and may end the run.
func (w *Walk) iterate(r Request, review func(cost float64) error) (*Solution, error) {
	vectors := 8.0
	if r.Method != Power && r.Method != GaussSeidel {
		vectors += restart
	}
	if err := w.Fits("the "+r.Method+" method", 12*float64(len(w.W.Idx))+8*vectors*float64(w.N)); err != nil {
		return nil, err
	}
	r.MaxIterations = cmp.Or(r.MaxIterations, defaultSweeps)
	it := &iteration{started: time.Now(), sweeper: w.newSweeper(r.Method != Power), Request: r, review: review}
	defer it.rows.Release()
	if it.solution.Method = r.Method; vectors > restart {
		it.krylov = newGMRES(it.sweeper)
		defer mem.Release(it.krylov.basis.Data)
	}
	if r.Method == Aggregation && r.Groups.Label != nil {
		it.groups = &r.Groups
	} else if r.Method == Aggregation {
		it.solution.Method, it.hasty = Krylov, true // until it has groups
	}
	x, apart, err := it.run()
	s := &it.solution
	s.Vector = normalised(w.Pool, x)
	if errors.Is(err, errOutOfSweeps) {
		err = nil
	}
	if _, failure := w.checked(s); err == nil {
		err = failure
	}
	if err == nil && !(apart <= Agreement) {
		err = &eigenwalk.ConvergenceError{Method: s.Method + ", from two starts,", Iterations: s.Iterations, Reached: apart, Tolerance: Agreement}
	}
	return s, err
}

// start returns a random positive vector. A heavy tail gives even the largest groups of vertices
// masses that differ from any other start's, as the law of large numbers would not.
func (it *iteration) start(heavy bool) []float64 {
	x := mem.Make[float64](it.N)
	it.Ranges(it.N, grain, func(lo, hi int) {
		rng := it.Rand(uint64(2 * lo))
		if heavy {
			rng = it.Rand(uint64(2*lo + 1))
		}
		for i := lo; i < hi; i++ {
			if x[i] = 1.5 - rng.Float64(); heavy {
				x[i] = 1 / (x[i] - 0.5)
			}
		}
	})
	return x
}

// firstStart returns the caller's start, with its zeros raised to its least other value; or a random one.
func (it *iteration) firstStart() []float64 {
	least := math.Inf(1)
	for _, v := range it.Start {
		if v > 0 {
			least = min(least, v)
		}
	}
	if math.IsInf(least, 1) {
		return it.start(false)
	}
	for i, v := range it.Start {
		it.Start[i] = max(v, least)
	}
	return it.Start
}

// run returns an answer, and a measure of its error that must be within Agreement.
func (it *iteration) run() (x []float64, apart float64, err error) {
	x = it.firstStart()
	if 1-it.Eta >= boundingJump && it.groups == nil {
		tolerance := min(Tolerance, Agreement*(1-it.Eta)) / 2
		it.hasty = false
		residual, err := it.settle(x, tolerance)
		return x, residual / (1 - it.Eta), err
	}
	y, regroupings := it.start(true), 0
	for tolerance := 1e-11; ; {
		first, err := it.settle(x, tolerance)
		if err != nil {
			return x, math.Inf(1), err
		}
		second, err := it.settle(y, tolerance)
		if err != nil {
			return x, math.Inf(1), err
		}
		residual := max(first, second)
		apart = worst(it.Pool, it.N, func(i int) float64 { return x[i] / y[i] })
		switch reachable := tolerance * Agreement / 8 / apart; {
		case apart <= Agreement/4 && residual <= Tolerance/2:
			return x, apart, nil
		case residual <= tolerance && tolerance > rounding && (reachable > rounding/10 || it.Method != Aggregation):
			tolerance = max(rounding, min(reachable, tolerance/4))
		case it.Method == Aggregation && regroupings < 4 && apart > Agreement/4 && it.regroup(x, y, residual):
			// The answers so far have shaped the groups, so a fresh one must confirm the next.
			y, regroupings = it.start(true), regroupings+1
		case it.hasty && residual > max(tolerance, 100*rounding):
			it.hasty = false // the chain is slow, but not for want of aggregating
		default:
			return x, apart, nil
		}
	}
}

// settle improves x, and scales it to sum 1, until its residual is within tolerance or no longer falls.
func (it *iteration) settle(x []float64, tolerance float64) (residual float64, err error) {
	// GMRES needs rough sizes to scale by.
	s, sweeps := &it.solution, 3
	if it.krylov == nil || it.Start != nil && s.Iterations == 0 {
		sweeps = 0
	}
	it.relax(x, sweeps, true)
	best, idle := math.Inf(1), 0
	for s.Iterations += sweeps; ; s.Iterations += sweeps {
		correction := 0.0
		if it.groups != nil {
			if correction, err = it.aggregate(x); err != nil {
				return math.Inf(1), err
			}
		}
		normalised(it.Pool, x)
		residual, s.Iterations = it.sweep(x), s.Iterations+1
		s.History = append(s.History, Step{s.Iterations, time.Since(it.started).Seconds(), residual})
		if measure := max(residual, correction/100); measure < best/2 {
			best, idle = measure, 0
		} else {
			idle++
		}
		if err = it.mayContinue(residual, tolerance); err != nil || max(residual, correction/100) <= tolerance || it.stalled(residual, idle) {
			return residual, err
		}
		if it.krylov != nil {
			sweeps = it.krylov.cycle(x, min(0.1, tolerance/residual/2))
		} else {
			// Measuring costs a few sweeps, so it grows rarer.
			sweeps = max(0, min(8+s.Iterations/16, 500, it.MaxIterations-s.Iterations-1))
			it.relax(x, sweeps, it.Method == GaussSeidel)
		}
	}
}

// stalled reports whether to stop, after so many rounds without halving the residual.
func (it *iteration) stalled(residual float64, idle int) bool {
	switch {
	case math.IsInf(residual, 1):
		return true
	case residual < 100*rounding || it.hasty && residual < 1e-4:
		return idle >= 3
	}
	return it.krylov != nil && idle >= 100
}

func (it *iteration) mayContinue(residual, tolerance float64) error {
	if err := it.Report("Perron vector", math.Log(residual)/math.Log(tolerance)); err != nil {
		return err
	}
	if it.solution.Iterations >= it.MaxIterations && residual > tolerance {
		return errOutOfSweeps
	}
	if it.review != nil {
		return it.review(float64(it.solution.Iterations) * it.sweepCost())
	}
	return nil
}
