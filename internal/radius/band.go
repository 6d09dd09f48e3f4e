package radius

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
)

const (
	// bandGain is the share of a band's error that a sweep aims to leave.
	bandGain = 0.1
	// roundingChange is one that no pass would lessen.
	roundingChange = 1e-13
	// At slowRate or more, it pays to look for a single mode to extrapolate.
	slowRate = 0.6
	// A mode whose rate is within ownRate of 1 is the vector itself.
	ownRate = 1e-3
)

// bandSolver passes over one band of a relaxation, with the flow from the others fixed.
type bandSolver struct {
	*relaxation
	band             int
	own, last, older []float64 // the band of y: now, and before each of the last two passes
}

func (r *relaxation) solverOf(band, lo, hi int) *bandSolver {
	inflow := r.scratch.Row(0)
	clear(inflow[lo:hi])
	r.banded.AddFar(inflow, r.x, band)
	kernel.Scale(inflow[lo:hi], 1/r.root, inflow[lo:hi])
	copy(r.y[lo:hi], r.x[lo:hi])
	return &bandSolver{r, band, r.y[lo:hi], r.scratch.Row(1)[lo:hi], r.scratch.Row(2)[lo:hi]}
}

// solve makes at most so many passes.
func (s *bandSolver) solve(limit int) (b bandSweep) {
	run, before := 0, 0.0 // the passes since any extrapolation, and the change that the last made
	for b.passes < limit && !s.Cancelled() {
		change := s.pass()
		if b.passes == 0 {
			b.change = change
		}
		b.passes++
		run++
		if change < roundingChange {
			break
		}
		rate := change / before
		before = change
		if run > 2 && rate > slowRate {
			factor, single := s.singleMode()
			if single && math.Abs(1-factor) < ownRate {
				break
			}
			if single && factor < 1 {
				s.extrapolate(factor)
				run, before = 0, 0
				continue
			}
		}
		// Changes that go on falling at this rate add up to change·rate/(1 − rate).
		if change*rate < (1-rate)*bandGain*b.change {
			break
		}
	}
	b.least, b.peak = extremes(s.own)
	return b
}

// pass returns the change that it makes.
func (s *bandSolver) pass() float64 {
	s.last, s.older = s.older, s.last
	copy(s.last, s.own)
	s.banded.MulNear(s.y, 1/s.root, s.y, s.scratch.Row(0), s.band)
	return changeOf(s.own, s.last)
}

// singleMode returns the factor from one pass's step to the next. It reports whether they are so nearly
// parallel that extrapolating, which magnifies the rest by 1/(1 − factor), would still gain.
func (s *bandSolver) singleMode() (factor float64, single bool) {
	const mostLeft, rounding = 0.05, 1e-8 // squared, as shares of the step
	var first, mixed, second float64      // the steps' inner products, relative to the vector
	for i, v := range s.own {
		scale := 1 / v
		earlier, later := (s.last[i]-s.older[i])*scale, (v-s.last[i])*scale
		first += earlier * earlier
		mixed += earlier * later
		second += later * later
	}
	factor = mixed / first
	sineSquared := 1 - factor*mixed/second
	return factor, factor > 0 && sineSquared < mostLeft*(1-factor)*(1-factor)+rounding
}

// extrapolate adds all the steps to come (Aitken 1926).
func (s *bandSolver) extrapolate(factor float64) {
	const leastShare = 0.02 // of a component: below that, the difference has no right digit
	for i, v := range s.own {
		s.own[i] = max(v+(v-s.last[i])*factor/(1-factor), leastShare*v)
	}
}

// changeOf returns the logarithm of the span of 1 and the ratios of y to x.
func changeOf(y, x []float64) float64 {
	lower, upper := 1.0, 1.0
	for i, v := range y {
		if v < lower*x[i] {
			lower = v / x[i]
		}
		if v > upper*x[i] {
			upper = v / x[i]
		}
	}
	return math.Log(upper / lower)
}

// extremes returns the least and greatest of x. The least is NaN if any is.
func extremes(x []float64) (least, peak float64) {
	least = math.Inf(1)
	for _, v := range x {
		if math.IsNaN(v) {
			return v, v
		}
		if v < least {
			least = v
		}
		if v > peak {
			peak = v
		}
	}
	return least, peak
}
