package transform

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/lanczos"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
	"github.com/eigenwalk/eigenwalk/internal/workload"
)

// searchCube runs a filter, after adjust, on the Laplacian of a shuffled cube, and checks the pairs.
func searchCube(t *testing.T, side, k int, adjust func(f *Filter, values []float64)) *Filter {
	t.Helper()
	n := side * side * side
	values := workload.LatticeSpectrum(false, side, side, side)
	slices.Sort(values)
	shuffled := job.Rand(1, 1).Perm(n)
	a := workload.Graph(n, func(add func(i, j int, v float64)) {
		cube := workload.Combinatorial(workload.Lattice(side, side, side))
		cube.DoNonZero(func(i, j int, v float64) { add(shuffled[i], shuffled[j], v) })
	})
	p := &spectral.Problem{
		Job:       job.New(t.Context(), eigenwalk.Settings{}),
		Tolerance: spectral.Tolerance{Norm: 12, Margin: 0.1},
		N:         n,
		Matrix:    &operator.Symmetric{Sparse: sparse.Open(a), Norm: 12},
		Tally:     new(spectral.Tally),
	}
	f, err := NewFilter(p, k, nil)
	if err != nil {
		t.Fatal(err)
	}
	adjust(f, values)
	s, err := lanczos.Smallest(p, k, f)
	if err != nil || s.Status != spectral.Converged || !floats.EqualApprox(s.Values, values[:k], 1e-8) {
		t.Fatalf("got %v, %v; want %v", s.Values, err, values[:k])
	}
	if residual := slices.Max(p.Residuals(s.Pairs, nil)); residual > p.ResidualBound(values[k-1]) {
		t.Errorf("the residual is %g", residual)
	}
	return f
}

func TestACutBelowTheWantedValuesIsRaised(t *testing.T) {
	var last float64
	f := searchCube(t, 12, 20, func(f *Filter, values []float64) {
		f.cut, f.typical, last = values[5], values[1], values[19]
	})
	if f.cut <= last {
		t.Errorf("the cut is still %g", f.cut)
	}
}

func TestATopInsideTheSpectrumIsRaised(t *testing.T) {
	if f := searchCube(t, 12, 20, func(f *Filter, _ []float64) { f.top = 10 }); f.top < 11 {
		t.Errorf("the top is still %g", f.top)
	}
}

func TestABluntFilterIsSharpened(t *testing.T) {
	if f := searchCube(t, 16, 6, func(f *Filter, _ []float64) { f.cut = 10 }); f.cut > 2 {
		t.Errorf("the cut is still %g", f.cut)
	}
}

func TestALargeShuffledMatrixIsReordered(t *testing.T) {
	if f := searchCube(t, 33, 4, func(*Filter, []float64) {}); f.order == nil {
		t.Error("the rows kept their order")
	}
}
