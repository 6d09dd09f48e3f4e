package markov

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
)

// restart is the number of GMRES steps in a cycle. More would cost more in orthogonalising than
// they save in sweeps.
const restart = 16

// forgetfulEta teleports so much that it leaves few slow modes, whatever the graph.
const forgetfulEta = 0.9

// breakdown is the length below which a new vector is only rounding, or a multiple of ψ.
const breakdown = 1e-14

// gmres is restarted GMRES (Saad and Schultz 1986) on (I − G)x = 0, where G is a Gauss–Seidel sweep.
// A cycle's unknowns are the relative changes of x, so it minimises relative residuals, and small
// components come out as accurate as large ones.
type gmres struct {
	*sweeper
	basis dense.Matrix // rows
}

func newGMRES(s *sweeper) *gmres {
	const shortRestart = 9
	steps := restart
	if s.Eta <= forgetfulEta {
		steps = shortRestart
	}
	return &gmres{s, dense.NewIn(s.Arena(), min(steps, s.N)+1, s.N)}
}

// leastFactor keeps a component positive when an early cycle overshoots zero.
const leastFactor = 1e-3

// improve makes one cycle on x, whose sweep is the fresh vector, and returns the sweeps made.
func (g *gmres) improve(x []float64, gain float64) int {
	fresh, first := g.fresh, g.basis.Row(0)
	g.each(func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			first[i] = fresh[i]/x[i] - 1
		}
	})
	change, sweeps := g.cycle(x, gain)
	g.each(func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			x[i] *= max(1+change[i], leastFactor)
		}
	})
	return sweeps
}

// cycle finds the change, relative to x, that shrinks the residual in the first basis vector by
// the factor gain, or as far as the basis allows. The change is in the fresh vector.
func (g *gmres) cycle(x []float64, gain float64) (change []float64, steps int) {
	// The gain is wanted in the largest component but measured in the 2-norm, so aim lower.
	const margin, leastProgress = 0.7, 0.3
	gain = min(leastProgress, margin*gain)
	first := g.basis.Row(0)
	norm := math.Sqrt(g.total(func(_, lo, hi int) float64 { return kernel.Dot(first[lo:hi], first[lo:hi]) }))
	// The least-squares problem, kept triangular by Givens rotations.
	var columns [][]float64
	var cos, sin [restart]float64
	rhs, target := [restart + 1]float64{norm}, gain*norm
	for ; steps < g.basis.Rows-1 && norm > 0 && math.Abs(rhs[steps]) > target && g.Err() == nil; steps++ {
		h := g.extend(x, steps, norm)
		norm = h[steps+1]
		for k := range steps {
			h[k], h[k+1] = cos[k]*h[k]+sin[k]*h[k+1], cos[k]*h[k+1]-sin[k]*h[k]
		}
		length := math.Hypot(h[steps], norm)
		if !(length > breakdown) {
			break
		}
		cos[steps], sin[steps], h[steps] = h[steps]/length, norm/length, length
		rhs[steps], rhs[steps+1], columns = cos[steps]*rhs[steps], -sin[steps]*rhs[steps], append(columns, h)
	}
	for k := steps - 1; k >= 0; k-- {
		rhs[k] /= columns[k][k]
		kernel.Axpy(rhs[:k], -rhs[k], columns[k][:k])
	}
	change = g.fresh
	g.each(func(_, lo, hi int) {
		clear(change[lo:hi])
		g.combine(change[lo:hi], rhs[:steps], lo)
	})
	return change, steps
}

// combine adds to y a combination of the basis, in the columns from lo.
func (g *gmres) combine(y, weights []float64, lo int) {
	for at := 0; at < len(y); at += cachedRows {
		for k, weight := range weights {
			kernel.Axpy(y[at:], weight, g.basis.Row(k)[lo+at:][:min(cachedRows, len(y)-at)])
		}
	}
}

// extend normalises basis vector k, whose length is norm, and appends its orthogonalised image. It
// returns the column of the Hessenberg matrix.
func (g *gmres) extend(x []float64, k int, norm float64) []float64 {
	v, w, old, fresh := g.basis.Row(k), g.basis.Row(k+1), g.old, g.fresh
	jumps := g.total(func(_, lo, hi int) float64 {
		kernel.Scale(v[lo:hi], 1/norm, v[lo:hi])
		for i, scale := range x[lo:hi] {
			old[lo+i] = scale * v[lo+i]
		}
		return g.jumps(old, lo, hi)
	})
	h := make([]float64, k+2)
	byBand := dense.New(g.Count(), k+1)
	g.each(func(band, lo, end int) {
		overlaps := byBand.Row(band)
		g.apply(fresh, old, jumps, band)
		for ; lo < end; lo += cachedRows {
			hi := min(lo+cachedRows, end)
			for i := lo; i < hi; i++ {
				w[i] = v[i] - fresh[i]/x[i]
			}
			for r := range overlaps {
				overlaps[r] -= kernel.Dot(w[lo:hi], g.basis.Row(r)[lo:])
			}
		}
	})
	for band := range g.Count() {
		kernel.Axpy(h, 1, byBand.Row(band))
	}
	length := math.Sqrt(g.total(func(_, lo, hi int) float64 {
		g.combine(w[lo:hi], h[:k+1], lo)
		return kernel.Dot(w[lo:hi], w[lo:hi])
	}))
	kernel.Scale(h, -1, h)
	h[k+1] = length
	return h
}
