package smdp_test

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/mdp"
	"github.com/eigenwalk/eigenwalk/smdp"
)

func TestGridRowsAreTheModels(t *testing.T) {
	for seed := range uint64(6) {
		rng := rand.New(rand.NewPCG(seed, 1))
		g, err := mdp.NewGrid(5, 7, func(_, _ int) bool { return rng.Float64() < 0.7 })
		if err != nil {
			t.Fatal(err)
		}
		rounding := 0.0 // a map's rules give the same bits
		if seed%2 == 1 {
			g = g.WithBarriers(func(_, _, _ int) bool { return rng.Float64() < 0.2 })
			g, _ = g.WithRules(mdp.Rules{Failure: 0.3 * float64(seed/3), Slip: 0.17})
			rounding = 1e-15
		}
		process, _ := smdp.NewProcess(g)
		m, err := process.Model(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		onStates, _ := m.Chain(t.Context(), &smdp.ChainOptions{Continuing: true})
		onPairs, _ := m.Chain(t.Context(), &smdp.ChainOptions{Continuing: true, OnPairs: true})
		for options, want := range map[smdp.RowOptions]*csr.Matrix{
			{}:                            m.PairGraph(nil),
			{Pooled: true}:                m.PairGraph(&smdp.GraphOptions{Pooled: true}),
			{OnStates: true}:              m.StateGraph(),
			{Chain: true}:                 onPairs,
			{Chain: true, OnStates: true}: onStates,
		} {
			size, _ := want.Dims()
			got, count := mat.NewDense(size, size, nil), 0
			n, err := smdp.GridRows(g, &options).Entries(t.Context(), func(rows, cols []int32, w []float64) error {
				for at := range w {
					got.Set(int(rows[at]), int(cols[at]), w[at])
				}
				count += len(w)
				return nil
			})
			if err != nil || n != size || count != want.NNZ() || !mat.EqualApprox(got, want, rounding) {
				t.Errorf("seed %d, %+v: %d vertices, %d entries of %d, %v", seed, options, n, count, want.NNZ(), err)
			}
		}
	}
}

func BenchmarkGridRows(b *testing.B) {
	g, _ := mdp.NewGrid(500, 500, func(_, _ int) bool { return true })
	for b.Loop() {
		if _, err := smdp.GridRows(
			g,
			nil,
		).Entries(
			b.Context(),
			func(_, _ []int32, _ []float64) error { return nil },
		); err != nil {
			b.Fatal(err)
		}
	}
}
