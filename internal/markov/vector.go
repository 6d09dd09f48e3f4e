package markov

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/par"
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

func normalisedWide(p *par.Pool, psi []wide.Float) Vector {
	whole := wide.Sum(psi)
	return Vector{Wide: psi, Psi: par.Fill(p, len(psi), func(i int) float64 {
		psi[i] = psi[i].Div(whole)
		return psi[i].Float64()
	})}
}

// Residual returns max |(ψP)ᵢ/ψᵢ − 1|.
func (w *Walk) Residual(v Vector) float64 {
	jumps := 0.0
	if w.Teleports() {
		jumps = total(w.Pool, w.N, func(lo, hi int) (flow float64) {
			for i := lo; i < hi; i++ {
				flow += v.Psi[i] * w.Jump(i)
			}
			return flow
		}) / float64(w.N)
	}
	in := w.inward()
	ratio := func(i int) float64 {
		inflow := wide.From(jumps)
		idx, val := in.Row(i)
		for q, j := range idx {
			inflow = inflow.Add(v.Wide[j].Mul(wide.From(w.Step(int(j)))).Mul(wide.From(val[q])))
		}
		return inflow.Div(v.Wide[i]).Float64()
	}
	if v.Wide == nil {
		steps := w.Steps()
		ratio = func(i int) float64 {
			inflow := jumps
			idx, val := in.Row(i)
			for q, j := range idx {
				inflow += v.Psi[j] * (steps[j] * val[q])
			}
			return inflow / v.Psi[i]
		}
	}
	return slices.Max(par.Map(w.Pool, w.N, in.Grain(), func(lo, hi int) (worst float64) {
		for i := lo; i < hi; i++ {
			worst = max(worst, math.Abs(ratio(i)-1))
		}
		return worst
	}))
}
