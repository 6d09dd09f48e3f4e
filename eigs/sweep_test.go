package eigs_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/laplacian"
)

var (
	sweepGraphs = flag.Uint64("sweep", 3, "how many generated graphs TestSweep takes")
	sweepFrom   = flag.Uint64("sweep.from", 0, "the seed of its first graph")
)

type builder = func(context.Context, *csr.Matrix, *laplacian.Options) (*laplacian.Laplacian, error)

var builders = map[string]builder{"directed": laplacian.Directed, "undirected": laplacian.Undirected}

// TestSweep holds default calls to the contract on generated graphs, across walks, Laplacians, k and seeds.
func TestSweep(t *testing.T) {
	walks := []struct {
		graph string
		kind  laplacian.Kind
		eta   float64
	}{
		{"directed", laplacian.Normalized, 0},
		{"directed", laplacian.Normalized, 0.85},
		{"directed", laplacian.Normalized, 0.99},
		{"directed", laplacian.Combinatorial, 0},
		{"directed", laplacian.Combinatorial, 0.95},
		{"undirected", laplacian.Normalized, 0},
		{"undirected", laplacian.Combinatorial, 0},
		{"undirected", laplacian.RandomWalk, 0},
		{"undirected", laplacian.Beltrami, 0},
	}
	graphs := *sweepGraphs
	if testing.Short() {
		graphs = 1
	}
	for seed := *sweepFrom; seed < *sweepFrom+graphs; seed++ {
		rng := job.Rand(seed, 6)
		w := workload.Tangle(200+rng.IntN(500), seed)
		for _, walk := range walks {
			sizes := []int{1 + rng.IntN(3), 4 + rng.IntN(12), 16 + rng.IntN(50)}
			t.Run(fmt.Sprint(seed, walk), func(t *testing.T) {
				t.Parallel()
				l, err := builders[walk.graph](t.Context(), w, &laplacian.Options{Kind: walk.kind, Eta: walk.eta})
				if err != nil {
					t.Fatal(err)
				}
				sweepSizes(t, l, seed, sizes)
			})
		}
	}
}

func sweepSizes(t *testing.T, l *laplacian.Laplacian, seed uint64, sizes []int) {
	t.Helper()
	// Each kind is similar to the symmetric matrix with the entries ±√(LᵢⱼLⱼᵢ).
	entries := mat.DenseCopyOf(l)
	var symmetric mat.Dense
	symmetric.Apply(func(i, j int, v float64) float64 { return math.Copysign(math.Sqrt(v*entries.At(j, i)), v) },
		entries)
	s := spectrum{a: l, values: eigenvalues(t, &symmetric)}
	for i, value := range s.values { // the oracle rounds its zeros
		if math.Abs(value) < 1e-13*s.values[len(s.values)-1] {
			s.values[i] = 0
		}
	}
	s.skewed = l.Kind == laplacian.RandomWalk || l.Kind == laplacian.Beltrami
	for _, s.k = range sizes {
		methods := []eigs.Method{eigs.Auto, eigs.ShiftInvert, eigs.Substructuring, eigs.Preconditioned}
		if l.Kind != laplacian.Combinatorial { // which is too stiff for polynomials
			methods = append(methods, eigs.Filtered)
		}
		for _, method := range methods {
			t.Run(fmt.Sprint(s.k, method), func(t *testing.T) {
				r, err := eigs.Smallest(t.Context(), l, s.k,
					&eigs.Options{Method: method, Settings: eigenwalk.Settings{Seed: seed}})
				if err != nil {
					t.Fatal(err)
				}
				s.check(t, r, 1)
			})
		}
	}
}

// Closed classes put an eigenvalue just under the first shift, and the next is just under 0. The first
// attempt alone must pass there.
func TestTeleportingLosesNoAccuracy(t *testing.T) {
	for seed := range uint64(8) {
		l, err := laplacian.Directed(t.Context(), workload.Tangle(500, seed), &laplacian.Options{Eta: 1 - 1e-9})
		s := byOracle(t, 30, l, err)
		r, err := eigs.Following(t, l, s.k, eigs.ShiftInvert, 0)
		if err != nil {
			t.Fatal(seed, err)
		}
		s.check(t, r, 1)
	}
}
