package markov

import (
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/multilevel"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/wide"
)

// aggregate runs multilevel aggregation from a start, which may be nil. If that falls short, it returns
// its best vector with the error.
func (w *Walk) aggregate(m *monitor, start []wide.Float) (*Solution, error) {
	chain := w.withHub()
	bytes := chain.W.PairingBytes() + multilevel.Bytes(chain.N)
	if err := w.Fits("the aggregation method", bytes); err != nil {
		return nil, err
	}
	pair := chain.pairedSteps()
	if err := w.Err(); err != nil {
		return nil, err
	}
	held := pair.Bytes() + multilevel.Bytes(chain.N)
	w.Hold(held)
	defer w.Hold(-held)

	m.solution.Method = Aggregation
	psi, distance, err := multilevel.Solve(w.Job, multilevel.Problem{
		Chain:     pair,
		Start:     w.scaledStart(start),
		Tolerance: m.Tolerance,
		Exact:     w.exact,
		Observe: func(change float64) bool {
			m.solution.Iterations += multilevel.CycleSweeps - 1
			m.record(change, m.Tolerance/safeChange)
			return m.stopped
		},
	})
	widened := par.Fill(w.Pool, w.N, func(i int) wide.Float { return wide.From(psi[i]) })
	m.solution.Vector = NormalisedWide(w.Pool, widened)
	if slices.Min(m.solution.Psi) >= leastReliable {
		m.solution.Wide = nil
	}
	return m.conclude(distance, err)
}

// safeChange is about how far below its tolerance a cycle's change ends. It serves only to show progress.
const safeChange = 1000

// withHub returns a walk that never jumps: w, or w with one more vertex, through which its jumps go.
func (w *Walk) withHub() *Walk {
	if !w.Teleports() {
		return w
	}
	hub := w.N
	length := func(i int) int {
		if i == hub {
			return w.N
		}
		return w.W.Ptr[i+1] - w.W.Ptr[i] + 1
	}
	steps := sparse.Build(w.Pool, w.N+1, w.N+1, w.W.Grain(), length, func(i int, idx []int32, val []float64) {
		if i == hub {
			for j := range idx {
				idx[j], val[j] = int32(j), w.landsOn(j)
			}
			return
		}
		to, weights := w.W.Row(i)
		for q, j := range to {
			idx[q], val[q] = j, w.Step(i)*weights[q]
		}
		idx[len(to)], val[len(to)] = int32(hub), w.Jump(i)
	})
	return NewWalk(w.Job, steps, 1)
}

// pairedSteps returns the rates of P beside its transpose, in the job's arena.
func (w *Walk) pairedSteps() *sparse.Paired {
	pair, steps := w.W.Pair(w.Pool, w.Arena()), w.Steps()
	rate := func(weight, step float64) float64 {
		if probability := weight * step; probability >= leastReliable || weight == 0 {
			return probability * multilevel.Certainty
		}
		return wide.From(weight).Mul(wide.From(step)).Mul(wide.From(multilevel.Certainty)).Float64()
	}
	pair.EachRange(w.Pool, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			idx, out, back := pair.Both(i)
			for q, j := range idx {
				out[q], back[q] = rate(out[q], steps[i]), rate(back[q], steps[j])
			}
		}
	})
	return pair
}

// scaledStart returns a start at the scale of package multilevel, with the hub if there is one. Zeros
// are raised to the least other component.
func (w *Walk) scaledStart(start []wide.Float) []float64 {
	if start == nil {
		return nil
	}
	scale := wide.From(multilevel.Peak).Div(wide.Sum(start))
	x := par.Fill(w.Pool, w.N, func(i int) float64 { return start[i].Mul(scale).Float64() })
	if !raiseZeros(x) {
		return nil
	}
	if w.Teleports() {
		x = append(x, w.jumpFlow(x))
	}
	return x
}

// exact returns the stationary vector, in proportion, of a small chain of rates.
func (w *Walk) exact(rates *sparse.Matrix) ([]float64, error) {
	small := NewWalk(w.Serial(), rates, 1)
	v, err := small.solveDense()
	if err != nil {
		return nil, err
	}
	return NormalisedWide(nil, small.PerUnitTime(v)).Psi, nil
}

// reversibleStart returns ψ, in proportion, if the walk is reversible; and else nil.
func (w *Walk) reversibleStart() []wide.Float {
	const imbalance = 1e-3 // a chain that is reversible only to its printed digits still gains by this start
	if w.Teleports() {
		return nil
	}
	balance, _ := w.DetailedBalance(imbalance)
	return balance.Psi
}
