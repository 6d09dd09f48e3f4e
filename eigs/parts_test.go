package eigs_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/laplacian"
)

// pavilions hangs equal square rooms on one hall, each by its centre. Most of a room's modes vanish there, so its
// boundary does not show them, and each has twice as many copies as there are rooms.
func pavilions(rooms, side int) *csr.Matrix {
	room, size := workload.Lattice(side, side), side*side
	return workload.Graph(rooms*size+1, func(add func(i, j int, v float64)) {
		for r := range rooms {
			first := 1 + r*size
			room.DoNonZero(func(i, j int, v float64) { add(first+i, first+j, v) })
			add(0, first+size/2, 1)
			add(first+size/2, 0, 1)
		}
	})
}

func inParts(t *testing.T, s spectrum) {
	t.Helper()
	r, err := eigs.Smallest(t.Context(), s.a, s.k, &eigs.Options{Method: eigs.Substructuring})
	if err != nil {
		t.Fatalf("k = %d: %v", s.k, err)
	}
	if r.Method != eigs.Substructuring || !strings.Contains(r.Evidence(), "pivots") {
		t.Errorf("k = %d: %s, where %s", s.k, r.Method, r.Evidence())
	}
	s.check(t, r, 1)
}

func TestPartsFindModesThatTheirBoundariesHide(t *testing.T) {
	l, err := laplacian.Undirected(t.Context(), pavilions(12, 9), &laplacian.Options{Kind: laplacian.Combinatorial})
	s := byOracle(t, 1, l, err)
	for _, s.k = range []int{1, 2, 12, 13, 30, 36, 37, 100} {
		inParts(t, s)
	}
}

// Rooms of very different weights mislead a sample, so that the first window is often too low or too high.
func TestPartsOfEveryWeight(t *testing.T) {
	seeds := uint64(12)
	if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		rng := rand.New(rand.NewPCG(seed, 0))
		const rooms, size = 14, 49
		weights := make([]float64, rooms+1)
		for r := range weights {
			weights[r] = math.Exp(3 * rng.NormFloat64())
		}
		w := workload.Graph(rooms*size+1, func(add func(i, j int, v float64)) {
			pavilions(rooms, 7).DoNonZero(func(i, j int, _ float64) { add(i, j, weights[(max(i, j)+size-1)/size]) })
		})
		a := workload.Combinatorial(w)
		values := eigenvalues(t, mat.DenseCopyOf(a))
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			for _, shift := range []float64{0, -3, 5} {
				s := affine(a, slices.Clone(values), 1, shift, 5+rng.IntN(40))
				for _, sign := range []float64{1, -1} {
					solve := eigs.Smallest
					if sign < 0 {
						solve = eigs.Largest
					}
					r, err := solve(t.Context(), s.a, s.k, &eigs.Options{Method: eigs.Substructuring})
					if err != nil {
						t.Fatal(shift, sign, err)
					}
					s.check(t, r, sign)
				}
			}
		})
	}
}

func TestAutoTakesPartsOnRoomsWithTheSameBits(t *testing.T) {
	if testing.Short() {
		t.Skip("the route pays only on a large graph")
	}
	for _, eta := range []float64{1, 0.99} {
		l, err := laplacian.Directed(t.Context(), workload.Rooms(110, 1), &laplacian.Options{Eta: eta})
		if err != nil {
			t.Fatal(err)
		}
		const k = 120
		whole, err := eigs.Smallest(t.Context(), l, k, &eigs.Options{Method: eigs.ShiftInvert})
		if err != nil {
			t.Fatal(err)
		}
		var first *eigs.Result
		for _, workers := range []int{1, 3} {
			r, err := eigs.Smallest(t.Context(), l, k, &eigs.Options{Settings: eigenwalk.Settings{Workers: workers}})
			if err != nil || r.Method != eigs.Substructuring {
				t.Fatalf("eta %v: %v, %v", eta, r.Method, err)
			}
			if first == nil {
				first = r
			}
			if !mat.Equal(r.Vectors, first.Vectors) {
				t.Errorf("eta %v: %d workers give other bits", eta, workers)
			}
		}
		for i, value := range whole.Values {
			if math.Abs(first.Values[i]-value) > 1e-6*whole.Values[k-1] {
				t.Fatalf("eta %v: value %d is %v, want %v", eta, i, first.Values[i], value)
			}
		}
	}
}

func TestPartsStopWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := &eigs.Options{Method: eigs.Substructuring}
	o.Progress = func(p eigenwalk.Progress) {
		if p.Stage == "parts" {
			cancel()
		}
	}
	if _, err := eigs.Smallest(ctx, workload.Combinatorial(pavilions(12, 9)), 5, o); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// With far more parts than pairs, the parts' own modes lie far above the wanted values.
func TestFewPairsOfManyPartsTakeOneWindow(t *testing.T) {
	const rooms, side, k = 400, 9, 4
	row := workload.Graph(rooms*side*side, func(add func(i, j int, v float64)) {
		room := workload.Lattice(side, side)
		for first := 0; first < rooms*side*side; first += side * side {
			room.DoNonZero(func(i, j int, v float64) { add(first+i, first+j, v) })
			if first > 0 {
				add(first-1, first, 1)
			}
		}
	})
	l, err := laplacian.Undirected(t.Context(), row, nil)
	if err != nil {
		t.Fatal(err)
	}
	r, err := eigs.Smallest(t.Context(), l, k, &eigs.Options{Method: eigs.Substructuring})
	if err != nil || r.Method != eigs.Substructuring || r.Factorisations != 1 {
		t.Fatalf("%+v, %v", r.Cost, err)
	}
	for i, value := range r.Values[1:] { // those of a long path grow as squares
		if ratio := value / r.Values[1] / float64((i+1)*(i+1)); math.Abs(ratio-1) > 1e-3 {
			t.Errorf("value %d is %v times what it should be", i+1, ratio)
		}
	}
}
