package markov

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/wide"
)

// grain is the number of a vector's components in a piece of parallel work.
const grain = 1 << 14

// Vector is a probability vector.
type Vector struct {
	Psi []float64
	// Wide is the same with no limit of range. It is nil if Psi loses nothing.
	Wide []wide.Float
}

// At returns component i.
func (v Vector) At(i int) wide.Float {
	if v.Wide != nil {
		return v.Wide[i]
	}
	return wide.From(v.Psi[i])
}

// total adds what body returns for the ranges of [0, n).
func total(p *par.Pool, n int, body func(lo, hi int) float64) float64 {
	return kernel.Sum(par.Map(p, n, grain, body))
}

func sum(p *par.Pool, x []float64) float64 {
	return total(p, len(x), func(lo, hi int) float64 { return kernel.Sum(x[lo:hi]) })
}

func normalised(p *par.Pool, psi []float64) Vector {
	scale := 1 / sum(p, psi)
	p.Ranges(len(psi), grain, func(lo, hi int) { kernel.Scale(psi[lo:hi], scale, psi[lo:hi]) })
	return Vector{Psi: psi}
}

// NormalisedWide scales a vector to sum 1.
func NormalisedWide(p *par.Pool, psi []wide.Float) Vector {
	whole := wide.Sum(psi)
	return Vector{Wide: psi, Psi: par.Fill(p, len(psi), func(i int) float64 {
		psi[i] = psi[i].Div(whole)
		return psi[i].Float64()
	})}
}

// jumpFlow returns the probability that a step from ψ is a jump.
func (w *Walk) jumpFlow(psi []float64) float64 {
	if !w.Teleports() {
		return 0
	}
	return total(w.Pool, w.N, func(lo, hi int) (flow float64) {
		for i := lo; i < hi; i++ {
			flow += psi[i] * w.Jump(i)
		}
		return flow
	})
}

// Residual returns max |(ψP)ᵢ/ψᵢ − 1|, from the weights themselves.
func (w *Walk) Residual(v Vector) float64 {
	jumps := w.jumpFlow(v.Psi)
	var ratio func(i int) float64
	if v.Wide != nil {
		inflow := make([]wide.Float, w.N)
		for i, mass := range v.Wide {
			w.spread(inflow, i, mass)
		}
		ratio = func(i int) float64 {
			return inflow[i].Add(wide.From(jumps).Mul(wide.From(w.landsOn(i)))).Div(v.Wide[i]).Float64()
		}
	} else {
		// Each half of the rows spreads its flow over a vector of its own.
		halves := par.Map(w.Pool, w.N, max(grain/16, par.Pieces(w.N, 2)), func(lo, hi int) []float64 {
			inflow := mem.Make[float64](w.Arena(), w.N)
			for i := lo; i < hi; i++ {
				idx, val := w.W.Row(i)
				mass, step := v.Psi[i], w.Step(i)
				if sparse.Adjacent(idx) && mass*step >= leastReliable {
					kernel.Axpy(inflow[idx[0]:], mass*step, val)
					continue
				}
				for q, j := range idx {
					inflow[j] += mass * (step * val[q])
				}
			}
			return inflow
		})
		for _, other := range halves[1:] {
			kernel.Axpy(halves[0], 1, other)
			mem.Release(w.Arena(), other)
		}
		defer mem.Release(w.Arena(), halves[0])
		ratio = func(i int) float64 { return (halves[0][i] + jumps*w.landsOn(i)) / v.Psi[i] }
	}
	return worst(w.Pool, w.N, ratio)
}

// worst returns the furthest from 1 that a ratio is; NaN counts as infinitely far.
func worst(p *par.Pool, n int, ratio func(i int) float64) float64 {
	return slices.Max(par.Map(p, n, grain, func(lo, hi int) (furthest float64) {
		for i := lo; i < hi; i++ {
			if distance := math.Abs(ratio(i) - 1); math.IsNaN(distance) {
				return math.Inf(1)
			} else if distance > furthest {
				furthest = distance
			}
		}
		return furthest
	}))
}

// PerUnitTime reads the weights as rates, and turns the walk's ψ into the continuous-time chain's
// stationary vector, in proportion.
func (w *Walk) PerUnitTime(v Vector) []wide.Float {
	return par.Fill(w.Pool, w.N, func(i int) wide.Float { return v.At(i).Mul(w.HoldingTime(i)) })
}
