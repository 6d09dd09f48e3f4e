package pcg

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/workload"
)

// iterations solves with the shifted Laplacian of w, checks the residual, and returns the count.
func iterations(t *testing.T, w *csr.Matrix, width int) int {
	t.Helper()
	const shift, tolerance = -1e-3, 1e-8
	j := job.New(t.Context(), eigenwalk.Settings{})
	defer j.End()
	a := &operator.Symmetric{Sparse: sparse.Open(workload.Combinatorial(w))}
	factor, err := NewFactor(j, a, shift)
	if err != nil {
		t.Fatal(err)
	}
	n := a.Sparse.Rows
	s := New(j, j.Arena(), n, width)
	s.Mul = func(y, x dense.Matrix) { a.Mul(j.Pool, y, x) }
	s.Precondition = func(y, x dense.Matrix) { factor.Solve(j.Pool, y, x) }
	s.Shift = shift
	b, x, residual := dense.From(workload.Uniform(n, width, 1)), dense.New(n, width), dense.New(n, width)
	count, outcome := s.Solve(x, b, tolerance, n)
	s.Mul(residual, x)
	residual.Add(-shift, x)
	if miss := floats.Distance(
		residual.Data,
		b.Data,
		2,
	); outcome != Converged ||
		!(miss <= 2*tolerance*floats.Norm(b.Data, 2)) {
		t.Errorf("outcome %d, with a residual of %g", outcome, miss)
	}
	return count
}

func TestThinGraphsAreEliminatedExactly(t *testing.T) {
	for name, w := range map[string]*csr.Matrix{
		"path":  workload.Lattice(40_000),
		"cycle": workload.Torus(500),
		"tree":  workload.Tails(workload.Star(300), 1, 40, 30, 20),
	} {
		for _, width := range []int{1, kernel.Panel} {
			if count := iterations(t, w, width); count != 1 {
				t.Errorf("%s took %d iterations", name, count)
			}
		}
	}
}

func TestIterationsHardlyDependOnTheGraph(t *testing.T) {
	cube := workload.Lattice(20, 20, 20)
	rough := workload.Graph(8000, func(add func(i, j int, v float64)) {
		cube.DoNonZero(func(i, j int, _ float64) { add(i, j, math.Pow(10, 3*math.Sin(float64(i*j)))) })
	})
	for name, w := range map[string]*csr.Matrix{
		"square": workload.Lattice(90, 90),
		"cube":   cube,
		"rough":  rough,
		"tails":  workload.Tails(workload.Hubs(5000, 1), 1, 900, 500, 100),
	} {
		for _, width := range []int{1, kernel.Panel} {
			if count := iterations(t, w, width); count > 2*Iterations {
				t.Errorf("%s took %d iterations", name, count)
			}
		}
	}
}
