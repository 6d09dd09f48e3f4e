package markov

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// An evaluation has stalled if stalledCycles of GMRES leave more than stalledShare of the residual. At that
// rate, multilevel aggregation costs less.
const stalledCycles, stalledShare = 16, 0.1

// Evaluation solves x = b + Eta·P·x by GMRES, preconditioned by Gauss–Seidel in the order of the vertices.
type Evaluation struct {
	*gmres
	ones []float64
}

// NewEvaluation readies a walk that jumps sooner or later. The caller must Release it.
func (w *Walk) NewEvaluation() (*Evaluation, error) {
	if err := w.Fits("the iteration", w.W.BandedBytes()+8*(restart+7)*float64(w.N)); err != nil {
		return nil, err
	}
	s := w.sweeperOn(sparse.BandOptions{}, true)
	s.finishRows()
	return &Evaluation{newGMRES(s), slices.Repeat([]float64{1}, w.N)}, w.Err()
}

// Release gives back the memory.
func (e *Evaluation) Release() {
	e.release()
	mem.Release(e.Arena(), e.basis.Data)
}

// Solve lowers the change that a sweep makes, from that of x = 0, by the factor gain. It reports false if it stalls.
func (e *Evaluation) Solve(b []float64, gain float64) (x []float64, ok bool) {
	x = make([]float64, e.N)
	source := par.Fill(e.Pool, e.N, func(i int) float64 { return b[i] / e.divisor(i) })
	var sizes []float64
	for cycle := 0; e.Err() == nil; cycle++ {
		size := e.measure(x, source)
		sizes = append(sizes, size)
		if size <= gain*sizes[0] {
			return x, true
		}
		if math.IsNaN(size) || cycle >= stalledCycles && size > stalledShare*sizes[cycle-stalledCycles] {
			break
		}
		change, _ := e.cycle(e.ones, gain*sizes[0]/size)
		e.each(func(_, lo, hi int) { kernel.Axpy(x[lo:hi], 1, change[lo:hi]) })
	}
	return x, false
}

// measure puts the change that a sweep would make to x in the first basis vector, and returns its length.
func (e *Evaluation) measure(x, source []float64) float64 {
	old, fresh, change := e.old, e.fresh, e.basis.Row(0)
	e.each(func(_, lo, hi int) { copy(old[lo:hi], x[lo:hi]) })
	return math.Sqrt(e.total(func(band, lo, hi int) float64 {
		copy(e.inflow[lo:hi], source[lo:hi])
		e.applyTo(fresh, old, band)
		copy(change[lo:hi], fresh[lo:hi])
		kernel.Axpy(change[lo:hi], -1, x[lo:hi])
		return kernel.Dot(change[lo:hi], change[lo:hi])
	}))
}
