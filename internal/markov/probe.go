package markov

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

const (
	// forgotten is a size that a probe's random start reaches only if every slow mode is converging.
	forgotten = 1e-6
	// resolution is how much finer than the error, or than what is accepted, a measurement must be.
	resolution = 30
)

// probe measures the error of an answer x. It solves for the e that makes x·(1 + e) stationary:
//
//	(I − G)(x·e) = Gx − x.
//
// A second answer would not do. Rounding in a sweep makes and loses flow, which across a weak link
// moves every answer alike. Here the right side conserves flow exactly, and rounding in G changes e
// only relatively. And e starts at random, so a mode too slow to converge leaves e large.
type probe struct {
	*iteration
	x, e   []float64
	source []float64 // Gx − x
	size   float64   // max |e|
}

func (it *iteration) newProbe(x []float64, round int) *probe {
	// A heavy tail gives even the largest groups random masses, as the law of large numbers would not.
	e := it.random(1+round, func(uniform float64) float64 { return uniform / (1 - uniform) })
	return &probe{iteration: it, x: x, e: e, source: it.exactChange(x)}
}

// measure iterates on e, and reports whether it was found, as well as it can be.
func (p *probe) measure() bool {
	var trend trend
	confirmed := confirmedShare * p.Tolerance
	amplification := 1.0  // the largest change of e so far, for each unit of residual
	change := math.Inf(1) // of e, in the last step
	for {
		p.centre()
		r := p.residual()
		residual := p.largest(r)
		tolerance := max(min(confirmed, forgotten), min(p.size, forgotten)) / resolution / amplification
		p.record(residual, tolerance)
		trend.add(residual)
		// An e that still moves is what is left of the start, and no error of x.
		steady := p.size <= forgotten && change <= p.size/2
		switch {
		case residual <= tolerance && (p.size <= confirmed || steady):
			return true
		case p.stopped || math.IsInf(residual, 1) || p.givesUp(trend):
			return false
		case residual == 0 || p.stalled(trend, residual, p.rounding*p.size):
			return !p.impatient || p.size <= forgotten
		}
		change = p.advance(r, min(1, confirmed/amplification/residual)/resolution)
		amplification = max(amplification, change/residual)
	}
}

// residual returns the relative change that a sweep would make to x·(1 + e), in the fresh vector.
func (p *probe) residual() []float64 {
	old, fresh := p.old, p.fresh
	jumps := p.total(func(_, lo, hi int) float64 {
		for i := lo; i < hi; i++ {
			old[i] = p.x[i] * p.e[i]
		}
		return p.jumps(old, lo, hi)
	})
	p.each(func(band, lo, hi int) {
		p.apply(fresh, old, jumps, band)
		for i := lo; i < hi; i++ {
			fresh[i] = (fresh[i]+p.source[i])/p.x[i] - p.e[i]
		}
	})
	return fresh
}

// advance improves e, whose residual is r, and returns the largest change.
func (p *probe) advance(r []float64, gain float64) float64 {
	if p.krylov != nil {
		copy(p.krylov.basis.Row(0), r)
		change, sweeps := p.krylov.cycle(p.x, gain)
		p.solution.Iterations += sweeps
		p.Ranges(p.N, grain, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				p.e[i] += max(change[i], (leastFactor-1)*(1+p.e[i]))
			}
		})
		return p.largest(change)
	}
	change := slices.Clone(p.e)
	kernel.Axpy(p.e, 1-damping, r)
	for sweeps := p.batch(); sweeps > 0 && p.Err() == nil; sweeps-- {
		kernel.Axpy(p.e, 1-damping, p.residual())
		p.solution.Iterations++
	}
	kernel.Axpy(change, -1, p.e)
	return p.largest(change)
}

// centre scales x·(1 + e) to sum 1, and measures e.
func (p *probe) centre() {
	mean := total(p.Pool, p.N, func(lo, hi int) float64 { return kernel.Dot(p.x[lo:hi], p.e[lo:hi]) })
	p.Ranges(p.N, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			p.e[i] = (p.e[i] - mean) / (1 + mean)
		}
	})
	p.size = p.largest(p.e)
}

func (p *probe) corrected(i int) float64 { return p.x[i] * max(1+p.e[i], roundoff) }

// correct removes the measured error from x.
func (p *probe) correct() { copy(p.x, par.Fill(p.Pool, p.N, p.corrected)) }

// largest returns max |vᵢ|; NaN counts as infinite.
func (p *probe) largest(v []float64) float64 {
	return slices.Max(par.Map(p.Pool, p.N, grain, func(lo, hi int) (peak float64) {
		for _, component := range v[lo:hi] {
			if math.IsNaN(component) {
				return math.Inf(1)
			}
			if size := math.Abs(component); size > peak {
				peak = size
			}
		}
		return peak
	}))
}

// exactResidual returns max |(Gx)ᵢ/xᵢ − 1|, without the rounding of long sums.
func (s *sweeper) exactResidual(x []float64) float64 {
	change := s.exactChange(x)
	return worst(s.Pool, s.N, func(i int) float64 { return 1 + change[i]/x[i] })
}

// exactChange returns Gx − x, from the net flow into each vertex.
func (s *sweeper) exactChange(x []float64) []float64 {
	net := s.netFlows(x)
	clear(s.old)
	s.each(func(band, lo, hi int) {
		for i := lo; i < hi; i++ {
			s.inflow[i] = net[i].Value() / s.divisor(i)
		}
		s.applyTo(s.fresh, s.old, band)
	})
	return slices.Clone(s.fresh)
}

// netFlows returns inflow less outflow at each vertex. A flow is rounded once, and counted at both
// its ends. That is a small relative change of one rate, which hardly moves ψ.
func (w *Walk) netFlows(x []float64) []Compensated {
	net := make([]Compensated, w.N)
	var jumps Compensated
	watch := w.Watch()
	for i, mass := range x {
		idx, val := w.W.Row(i)
		if watch.Cancelled(len(idx)) {
			break
		}
		step := w.Step(i)
		for q, j := range idx {
			if int(j) != i {
				flow := float64(mass * (step * val[q])) // the conversion forbids a fused multiply-add
				net[i].Add(-flow)
				net[j].Add(flow)
			}
		}
		flow := float64(mass * w.Jump(i))
		net[i].Add(-flow)
		jumps.Add(flow)
	}
	for i := range net {
		net[i].Add(float64(jumps.Value() * w.landsOn(i)))
	}
	return net
}
