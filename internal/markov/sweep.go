package markov

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// cachedRows is how many rows stay in cache between one pass over them and the next.
const cachedRows = 2048

// sweeper is a linear map G, with no negative entry, whose fixed point is ψ: one step of the walk,
// or one Gauss–Seidel sweep.
//
// Gauss–Seidel uses new values within a band of rows and old ones across bands, so that bands run
// in parallel. It may pass over a band several times, while that is in cache.
type sweeper struct {
	*Walk
	*sparse.Banded           // the steps; for Gauss–Seidel, without loops and over the divisors
	jump, land     []float64 // the jumps are land·jumpᵀ; nil without teleporting

	// Scratch: the vectors before and after a sweep, and the flow into each vertex from outside its band.
	old, fresh, inflow []float64

	gaussSeidel bool
	passes      int     // over a band, in a sweep
	rounding    float64 // the most that rounding adds to a residual
}

// newSweeper returns the map whose fixed point is ψ. If the job is cancelled, that is undefined.
func (w *Walk) newSweeper(gaussSeidel bool) *sweeper {
	s := w.sweeperOn(sparse.BandOptions{Transposed: true, ByLength: true}, gaussSeidel)
	if w.Teleports() {
		s.jump = w.fill(mem.Make[float64](w.Arena(), w.N), w.Jump)
		s.land = w.fill(mem.Make[float64](w.Arena(), w.N), w.landsOn)
	}
	s.finishRows()
	s.passes = s.worthwhilePasses()
	return s
}

// worthwhilePasses returns how often to pass over a band. Where most edges stay within their bands, so do the slow
// modes, and another pass costs a fifth of a step of GMRES. Without jumps, a periodic chain could come back to
// where it began, and seem settled.
func (s *sweeper) worthwhilePasses() int {
	const few, many = 3, 5
	switch {
	case math.IsInf(s.memory(), 1) || !s.W.Local():
		return 1
	case s.Eta <= forgetfulEta:
		return few
	}
	return many
}

// sweeperOn returns a sweeper whose rows are yet to be finished.
func (w *Walk) sweeperOn(steps sparse.BandOptions, gaussSeidel bool) *sweeper {
	s := &sweeper{
		Walk:        w,
		old:         mem.Make[float64](w.Arena(), w.N),
		fresh:       mem.Make[float64](w.Arena(), w.N),
		inflow:      mem.Make[float64](w.Arena(), w.N),
		gaussSeidel: gaussSeidel && (w.N > 1 || w.Exit != nil),
		passes:      1,
	}
	steps.Scale = w.fill(s.old, w.Step)
	s.Banded = w.W.Banded(w.Pool, steps)
	return s
}

// fill sets x to a function of the vertices, and returns it.
func (w *Walk) fill(x []float64, f func(i int) float64) []float64 {
	w.Ranges(w.N, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			x[i] = f(i)
		}
	})
	return x
}

func (s *sweeper) release() {
	s.Banded.Release(s.Pool)
	for _, x := range [][]float64{s.old, s.fresh, s.inflow, s.jump, s.land} {
		mem.Release(s.Arena(), x)
	}
}

// finishRows makes the steps into rows of G, and bounds the relative error of a product with non-negative terms.
// A partial sum is on average half the whole, so each addition errs by half a roundoff of the whole.
func (s *sweeper) finishRows() {
	const otherOperations = 40 // the entries' own errors, and those passed on within a sweep
	s.rounding = roundoff * float64(otherOperations+s.Longest/2)
	if !s.gaussSeidel {
		return
	}
	s.each(func(band, _, _ int) {
		if s.Cancelled() {
			return
		}
		s.SolveDiagonal(band, func(i int) float64 {
			leave := s.divisor(i)
			if s.land != nil {
				s.land[i] /= leave
			}
			return leave
		})
	})
}

// divisor returns what a sweep divides the flow into i by.
func (s *sweeper) divisor(i int) float64 {
	if s.gaussSeidel {
		return s.leaves(i)
	}
	return 1
}

// SweepCost is the cost of one sweep over a matrix, and its vector work, in the units of package order.
func SweepCost(m *sparse.Matrix) float64 {
	const perEntry, perVertex = 1.2, 10 // the latter includes GMRES's own work
	return perEntry*float64(len(m.Idx)) + perVertex*float64(m.Rows)
}

func (w *Walk) sweepCost() float64 { return SweepCost(w.W) }

// each runs body on each band.
func (s *sweeper) each(body func(band, lo, hi int)) { s.Each(s.Pool, body) }

// total runs body on each band, and adds up what it returns.
func (s *sweeper) total(body func(band, lo, hi int) float64) float64 {
	sums := make([]float64, s.Count())
	s.each(func(band, lo, hi int) { sums[band] = body(band, lo, hi) })
	return kernel.Sum(sums)
}

// jumps returns the flow that jumps from a band of x.
func (s *sweeper) jumps(x []float64, lo, hi int) float64 {
	if s.jump == nil {
		return 0
	}
	return kernel.Dot(s.jump[lo:hi], x[lo:hi])
}

// apply sets a band of y = G·x, given the flow that jumps from all of x.
func (s *sweeper) apply(y, x []float64, jumps float64, band int) {
	lo, hi := s.Bands[band], s.Bands[band+1]
	if s.land != nil {
		kernel.Scale(s.inflow[lo:hi], jumps, s.land[lo:hi])
	} else {
		clear(s.inflow[lo:hi])
	}
	s.applyTo(y, x, band)
}

// applyTo sets a band of y to the sweep of x, with the inflow in place of the jumps. It spoils that inflow.
func (s *sweeper) applyTo(y, x []float64, band int) {
	s.AddFar(s.inflow, x, band)
	if !s.gaussSeidel {
		s.MulNear(y, 1, x, s.inflow, band)
		return
	}
	lo, hi := s.Bands[band], s.Bands[band+1]
	copy(y[lo:hi], x[lo:hi])
	for range s.passes {
		s.MulNear(y, 1, y, s.inflow, band)
	}
}

// sweep sets the fresh vector to G·x, and returns max |(G·x)ᵢ/xᵢ − 1|.
func (s *sweeper) sweep(x []float64) float64 {
	jumps := s.total(func(_, lo, hi int) float64 {
		copy(s.old[lo:hi], x[lo:hi]) // which lies on huge pages
		return s.jumps(x, lo, hi)
	})
	fresh := s.fresh
	s.each(func(band, _, _ int) { s.apply(fresh, s.old, jumps, band) })
	return worst(s.Pool, s.N, func(i int) float64 { return fresh[i] / x[i] })
}

// damping is the share of the old vector that a plain sweep keeps, so that a periodic chain converges too.
const damping = 0.1

// relax makes so many sweeps from x, in place. They are damped unless the walk teleports.
func (s *sweeper) relax(x []float64, sweeps int) {
	from, to := s.old, s.fresh
	jumps := s.total(func(_, lo, hi int) float64 {
		copy(from[lo:hi], x[lo:hi])
		return s.jumps(x, lo, hi)
	})
	for ; sweeps > 0 && s.Err() == nil; sweeps-- {
		jumps = s.total(func(band, lo, hi int) float64 {
			s.apply(to, from, jumps, band)
			if s.land == nil {
				kernel.Scale(to[lo:hi], 1-damping, to[lo:hi])
				kernel.Axpy(to[lo:hi], damping, from[lo:hi])
			}
			return s.jumps(to, lo, hi)
		})
		from, to = to, from
	}
	s.each(func(_, lo, hi int) { copy(x[lo:hi], from[lo:hi]) })
}
