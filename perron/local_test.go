package perron_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/perron"
)

// groupsOnARing returns groups of 100 vertices, with loops and a few links to anywhere. Each group has a weight
// of its own, so their roots differ a little.
func groupsOnARing(groups int, seed uint64) *csr.Matrix {
	const size = 100
	rng := rand.New(rand.NewPCG(seed, 0))
	n := groups * size
	return workload.Graph(n, func(add func(i, j int, v float64)) {
		for first := 0; first < n; first += size {
			weight := math.Exp(0.2 * rng.NormFloat64())
			for i := first; i < first+size; i++ {
				add(i, (i+1)%n, weight)
				for range 4 {
					add(i, first+rng.IntN(size), weight)
				}
				if rng.IntN(2) == 0 {
					add(i, rng.IntN(n), 0.3)
				}
			}
		}
	})
}

func TestSeveralPassesMatchThePowerMethod(t *testing.T) {
	w := groupsOnARing(400, 1)
	for _, eta := range []float64{0.85, 0.97} {
		want, err := perron.Stationary(
			t.Context(),
			w,
			&perron.Options{Eta: eta, Method: perron.Power, Tolerance: 1e-11},
		)
		if err != nil {
			t.Fatal(err)
		}
		for _, method := range []perron.Method{perron.GaussSeidel, perron.Krylov} {
			got, err := perron.Stationary(t.Context(), w, &perron.Options{Eta: eta, Method: method})
			if err != nil {
				t.Fatal(err)
			}
			for i, psi := range want.Psi {
				if math.Abs(got.Psi[i]/psi-1) > 1e-9 {
					t.Fatalf("%s, η = %v: ψ[%d] = %v, want %v", method, eta, i, got.Psi[i], psi)
				}
			}
		}
	}
}

func TestRootOfManyGroups(t *testing.T) {
	a := groupsOnARing(1400, 1)
	shared := provenRoot(t, a)
	alone, err := perron.Root(t.Context(), a, &perron.RootOptions{Settings: eigenwalk.Settings{Workers: 1}})
	if err != nil || !slices.Equal(alone.Vector, shared.Vector) || shared.Systems != 0 {
		t.Errorf("error %v and %d systems, or the vector depends on the workers", err, shared.Systems)
	}
}

func TestRootWhereSlowModesAreEverywhere(t *testing.T) {
	const length, width = 47_000, 3
	want := 2*math.Cos(math.Pi/(length+1)) + 2*math.Cos(math.Pi/(width+1))
	if got := provenRoot(t, workload.Lattice(length, width)).Root; math.Abs(got/want-1) > 1e-10 {
		t.Errorf("the root is %v, want %v", got, want)
	}
}
