package eigs_test

import (
	"math"
	"slices"
	"testing"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/job"
)

func TestValuesThatStandApartNeedNoBlock(t *testing.T) {
	values := slices.Concat(ramp(19_994, -1, 1), []float64{1.5, 1.8, 2, 3, 5, 90})
	for _, k := range []int{1, 3, 6} {
		s := hidden(t, k, values)
		r, err := eigs.Largest(t.Context(), s.a, k, nil)
		if err != nil || r.Method != eigs.Outliers || r.Products > 100 {
			t.Fatalf("k = %d: %+v, %v", k, r, err)
		}
		s.check(t, r, -1)
	}
}

// One vector sees only one copy of a value, and cannot tell near copies apart.
func TestOutliersSkipNoCopy(t *testing.T) {
	const trials = 200
	alone := 0
	for seed := range uint64(trials) {
		rng := job.Rand(seed, 0)
		values := append(ramp(596, -1, 1), -4)
		for range 3 {
			steps := []float64{0, math.Pow(10, -9*rng.Float64()), 0.7}
			values = append(values, values[len(values)-1]+steps[rng.IntN(len(steps))])
		}
		s := hidden(t, 1+rng.IntN(4), values)
		o := &eigs.Options{Method: eigs.Outliers, Settings: eigenwalk.Settings{Seed: seed}}
		r, err := eigs.Smallest(t.Context(), s.a, s.k, o)
		if err != nil {
			t.Fatal(seed, err)
		}
		s.check(t, r, 1)
		if r.Method == eigs.Outliers {
			alone++
		}
	}
	if alone < trials/10 || alone > trials*9/10 {
		t.Errorf("%d of %d needed no block, so one of the two ways is hardly tested", alone, trials)
	}
}
