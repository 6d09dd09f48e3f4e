package markov

import (
	"errors"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/wide"
)

const (
	// roundoff is the relative error of one operation.
	roundoff = 0x1p-53
	// confirmedShare of the tolerance is the largest measured error that is accepted. It leaves room for
	// the measurement's own.
	confirmedShare = 0.25
	// aim is the share of the tolerance that a residual may use up. The rest is for rounding, and for
	// vertices whose memory is longer than the mean.
	aim = 0.75
	// firstMemory is the mixing time, in sweeps, of the slowest chain whose first answer is confirmed.
	firstMemory = 1e4
	// nearRounding is how much GMRES may magnify rounding.
	nearRounding = 100
	// maxProbes allows for a few refinements.
	maxProbes = 5
	// leastJump is the least 1 − η that limits the sweeps. With rarer jumps, the graph's own mixing does.
	leastJump = 1e-3
	// leastReliable is the least component whose inflows lose nothing that matters to underflow.
	leastReliable = 1e-290
	// patience is the most sweeps that a chain which mixes fast takes. More are better spent on aggregating.
	patience = 250
)

// iteration is one run of a method that sweeps.
type iteration struct {
	*sweeper
	*monitor
	krylov *gmres // nil for the power method and Gauss–Seidel
	// impatient says to give up at the first slowness, and gaveUp that it has come.
	impatient, gaveUp bool
}

// iterate runs an iterative method; for Auto, Krylov and then aggregation, as far as each suits. If that
// falls short, it returns its best vector with the error.
func (w *Walk) iterate(r Request, abandon func(cost float64) bool) (*Solution, error) {
	if w.Landing != nil && slices.Min(w.Landing) < w.landingFloor() {
		return w.iterateOutwards(r, abandon)
	}
	m := w.newMonitor(r, abandon)
	switch {
	case r.Method == Aggregation:
		return w.aggregate(m, w.givenStart(r.Start))
	case r.Method != Auto:
		return w.sweepBy(m, r.Method, false)
	}
	if start := w.reversibleStart(); start != nil {
		return w.aggregate(m, start)
	}
	s, err := w.sweepBy(m, Krylov, math.IsInf(w.memory(), 1))
	if _, failed := errors.AsType[*eigenwalk.ConvergenceError](err); failed && !m.stopped {
		return w.aggregate(m, w.givenStart(s.Psi))
	}
	return s, err
}

// givenStart returns a guess at ψ in wide numbers. With none, detailed balance may give one.
func (w *Walk) givenStart(x []float64) []wide.Float {
	if total := kernel.Sum(x); total > 0 && total <= math.MaxFloat64 {
		return par.Fill(w.Pool, w.N, func(i int) wide.Float { return wide.From(x[i]) })
	}
	return w.reversibleStart()
}

func (w *Walk) sweepBy(m *monitor, method string, impatient bool) (*Solution, error) {
	vectors := 9.0
	if method == Krylov {
		vectors += restart
	}
	if err := w.Fits("the "+method+" method", w.W.BandedBytes()+8*vectors*float64(w.N)); err != nil {
		return nil, err
	}
	it := &iteration{sweeper: w.newSweeper(method != Power), monitor: m, impatient: impatient}
	if err := w.Err(); err != nil {
		return nil, err
	}
	if method == Krylov {
		it.krylov = newGMRES(it.sweeper)
	}
	defer it.release()
	m.solution.Method = method
	x := it.start()
	distance := it.run(x)
	m.solution.Vector = normalised(w.Pool, x)
	if slices.Min(x) < leastReliable {
		distance = math.Inf(1)
	}
	return m.conclude(distance, nil)
}

func (it *iteration) release() {
	it.sweeper.release()
	if it.krylov != nil {
		mem.Release(it.Arena(), it.krylov.basis.Data)
	}
}

// run turns x into ψ, and returns an estimate of the largest relative error of a component.
//
// That error is the residual times the number of sweeps for which the walk remembers it. Where
// teleporting keeps that number small, the residual is enough. Elsewhere a probe measures the error.
func (it *iteration) run(x []float64) (distance float64) {
	if memory := it.memory(); !math.IsInf(memory, 1) {
		distance = memory * (it.settle(x, aim*it.Tolerance/memory) + it.rounding)
		if distance > it.Tolerance { // a hub's sum seldom rounds as badly as it could
			distance = memory * it.exactResidual(x)
		}
		if it.stopped || distance <= it.Tolerance {
			return distance
		}
	}
	return it.confirm(x)
}

// confirm settles x and probes its error, until that is small.
func (it *iteration) confirm(x []float64) (distance float64) {
	for round := range maxProbes {
		residual := it.settle(x, it.Tolerance/firstMemory)
		if it.stopped || it.gaveUp || math.IsInf(residual, 1) {
			break
		}
		p := it.newProbe(x, round)
		if !p.measure() {
			break
		}
		p.correct()
		if p.size <= confirmedShare*it.Tolerance {
			return p.size
		}
	}
	return math.Inf(1)
}

// memory estimates the mean number of steps since the walk last jumped, given where it is.
func (w *Walk) memory() float64 {
	jump := 1 - w.Eta
	if jump < leastJump {
		return math.Inf(1)
	}
	if w.Landing == nil {
		return 1 / jump
	}
	// Walks of over k steps have mass ηᵏ in all, so a vertex whose share of the jumps is ηᵏ times the mean may
	// get its mass from k steps further.
	return (1 - math.Log(min(1, float64(w.N)*slices.Min(w.Landing)))) / jump
}

// start returns the caller's start, or else a random one.
func (it *iteration) start() []float64 {
	if raiseZeros(it.Start) {
		return it.Start
	}
	return it.random(0, func(uniform float64) float64 { return 1.5 - uniform })
}

// raiseZeros raises the zeros of x to its least other value, and reports whether it has one.
func raiseZeros(x []float64) bool {
	least := math.Inf(1)
	for _, v := range x {
		if v > 0 {
			least = min(least, v)
		}
	}
	if math.IsInf(least, 1) {
		return false
	}
	for i, v := range x {
		x[i] = max(v, least)
	}
	return true
}

// random returns the numbered random vector, whose components are a function of a draw from [0, 1).
func (it *iteration) random(number int, shape func(uniform float64) float64) []float64 {
	x := make([]float64, it.N)
	it.Ranges(it.N, grain, func(lo, hi int) {
		rng := it.Rand(uint64(2*lo + number))
		for i := lo; i < hi; i++ {
			x[i] = shape(rng.Float64())
		}
	})
	return x
}

// settle improves x, and scales it to sum 1, until its residual is within tolerance or no longer falls.
func (it *iteration) settle(x []float64, tolerance float64) (residual float64) {
	const roughSweeps = 3 // GMRES needs rough sizes to scale by
	s := &it.solution
	if it.krylov != nil && it.Start == nil && s.Iterations == 0 {
		it.relax(x, roughSweeps)
		s.Iterations += roughSweeps
	}
	var trend trend
	for {
		normalised(it.Pool, x)
		residual = it.sweep(x)
		it.record(residual, tolerance)
		trend.add(residual)
		if residual <= tolerance || it.stopped || it.stalled(trend, residual, it.rounding) || it.givesUp(trend) {
			return residual
		}
		if it.krylov != nil {
			s.Iterations += it.krylov.improve(x, tolerance/residual)
		} else {
			sweeps := it.batch()
			it.relax(x, sweeps)
			s.Iterations += sweeps
		}
	}
}

// batch returns how many plain sweeps to make before measuring. That costs a few, so it grows rarer.
func (it *iteration) batch() int {
	const least, most, share = 8, 500, 16
	made := it.solution.Iterations
	return max(0, min(least+made/share, most, it.MaxIterations-made-1))
}

// givesUp reports whether an impatient run has met slowness.
func (it *iteration) givesUp(t trend) bool {
	it.gaveUp = it.impatient && (t.slow() || it.solution.Iterations > patience)
	return it.gaveUp
}

// trend counts the measurements since a residual last halved.
type trend struct {
	best float64
	idle int
}

func (t *trend) add(residual float64) {
	t.idle++
	if t.best == 0 || residual < t.best/2 {
		t.best, t.idle = residual, 0
	}
}

// slow reports more idle rounds than a chain that mixes well ever has.
func (t *trend) slow() bool { return t.idle >= 3 }

// stalled reports whether a residual will fall no further, given what rounding adds to it.
func (it *iteration) stalled(t trend, residual, rounding float64) bool {
	const stagnant = 100 // restarted GMRES seldom recovers after so many idle cycles; plain sweeps do
	return math.IsInf(residual, 1) ||
		t.slow() && residual <= nearRounding*rounding ||
		it.krylov != nil && t.idle >= stagnant
}
