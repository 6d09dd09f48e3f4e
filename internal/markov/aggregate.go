package markov

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/wide"
)

// regroup finds the groups that mix well inside but hardly at all with one another: two answers
// that have settled to the given residual differ by one factor on each. It refines any earlier
// groups, and reports whether the new ones are worth aggregating.
func (it *iteration) regroup(x, y []float64, residual float64) bool {
	noise, earlier := min(1e-3, max(1e-10, 100*residual)), it.groups
	ratio := par.Fill(it.Pool, it.N, func(i int) float64 { return x[i] / y[i] })
	groups := graph.ConnectedBy(it.W, func(v, u int32) bool {
		return math.Abs(ratio[v]-ratio[u]) <= noise*ratio[v] && (earlier == nil || earlier.Label[v] == earlier.Label[u])
	})
	if groups.Count == 1 || groups.Count > max(it.N/2, smallChain) || earlier != nil && groups.Count == earlier.Count {
		return false
	}
	it.groups, it.solution.Method = &groups, Aggregation
	return true
}

// aggregate scales each group of x so that the flows between the groups balance (Takahashi 1975),
// and returns the largest relative change. The chain of groups goes to GTH, so no flow is too
// small to count.
func (it *iteration) aggregate(x []float64) (float64, error) {
	group, hub := it.groups.Label, it.groups.Count
	var flows sparse.Triplets
	for _, part := range par.Map(it.Pool, it.N, it.W.Grain(), func(lo, hi int) (t sparse.Triplets) {
		for i := lo; i < hi; i++ {
			idx, val := it.W.Row(i)
			for q, j := range idx {
				if group[j] != group[i] {
					t.Add(int(group[i]), int(group[j]), max(x[i]*(it.Step(i)*val[q]), math.SmallestNonzeroFloat64))
				}
			}
		}
		return t
	}) {
		flows.Row, flows.Col, flows.Val = append(flows.Row, part.Row...), append(flows.Col, part.Col...), append(flows.Val, part.Val...)
	}
	if it.Teleports() {
		jumps, lands := make([]float64, hub), make([]float64, hub)
		for i, g := range group {
			jumps[g], lands[g] = jumps[g]+x[i]*it.Jump(i), lands[g]+it.landsOn(i)
		}
		for g := range hub {
			flows.Add(g, hub, jumps[g])
			flows.Add(hub, g, lands[g])
		}
	}
	size := hub + it.hubs()
	if size == 1 {
		return 0, nil
	}
	coarse := NewWalk(it.Quiet(), flows.Compress(it.Pool, size, size).WithoutZeros(it.Pool), 1)
	s, err := coarse.Solve(Request{Method: Auto})
	if err != nil {
		return 0, err
	}
	factors := coarse.PerUnitTime(s.Vector)
	mass := wide.Sum(par.Map(it.Pool, it.N, grain, func(lo, hi int) (mass wide.Float) {
		for i := lo; i < hi; i++ {
			mass = mass.Add(factors[group[i]].Mul(wide.From(x[i])))
		}
		return mass
	}))
	mass = mass.Div(wide.From(sum(it.Pool, x)))
	scale := par.Fill(it.Pool, hub, func(g int) float64 { return factors[g].Div(mass).Float64() })
	it.Ranges(it.N, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			x[i] *= scale[group[i]]
		}
	})
	return worst(it.Pool, hub, func(g int) float64 { return scale[g] }), nil
}
