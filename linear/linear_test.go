package linear_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/laplacian"
	"github.com/eigenwalk/eigenwalk/linear"
)

var methods = []linear.Method{linear.Auto, linear.Direct, linear.Iterative}

type matrix interface {
	mat.Matrix
	MulBlock(dst, x *mat.Dense)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func times(a matrix, x *mat.Dense) *mat.Dense {
	var image mat.Dense
	a.MulBlock(&image, x)
	return &image
}

// mapped returns the matrix with the entries f(i, j, aᵢⱼ).
func mapped(a *csr.Matrix, f func(i, j int, v float64) float64) *csr.Matrix {
	n, _ := a.Dims()
	return workload.Graph(n, func(add func(i, j int, v float64)) {
		a.DoNonZero(func(i, j int, v float64) { add(i, j, f(i, j, v)) })
	})
}

func shifted(a *csr.Matrix, shift float64) *csr.Matrix {
	return mapped(a, func(i, j int, v float64) float64 {
		if i == j {
			return v + shift
		}
		return v
	})
}

func systems(ctx context.Context) map[string]matrix {
	cube := workload.Combinatorial(workload.Lattice(9, 8, 7))
	definite := shifted(cube, 0.1)
	pieces := workload.Union(workload.Lattice(12, 9), workload.Lattice(1), workload.Hubs(200, 1), workload.Lattice(2))
	unit := func(i int) float64 { return math.Pow(10, math.Sin(float64(i))) }
	return map[string]matrix{
		"one entry":   workload.Rows([]float64{4}),
		"definite":    definite,
		"tiny":        mapped(definite, func(_, _ int, v float64) float64 { return 1e-200 * v }),
		"huge":        mapped(cube, func(_, _ int, v float64) float64 { return 1e200 * v }),
		"mixed signs": mapped(definite, func(i, j int, v float64) float64 { return v * math.Cos(float64(i*i-j*j)) }),
		"mixed units": mapped(definite, func(i, j int, v float64) float64 { return v * (unit(i) * unit(j)) }),
		"squared":     must(csr.Mul(definite, definite)),
		"penalties": mapped(cube, func(i, j int, v float64) float64 {
			if i == j && i%9 == 0 {
				return 1e30
			}
			return v
		}),
		"laplacian":   cube,
		"tails":       workload.Combinatorial(workload.Tails(workload.Hubs(300, 1), 1, 100, 50)),
		"pieces":      workload.Combinatorial(pieces),
		"part floats": workload.Union(definite, cube),
		"normalized":  must(laplacian.Undirected(ctx, pieces, nil)),
		"teleporting": must(laplacian.Directed(ctx, workload.Web(400, 1), &laplacian.Options{Eta: 0.85})),
	}
}

func TestKnownSolutions(t *testing.T) {
	for name, a := range systems(t.Context()) {
		n, _ := a.Dims()
		for _, columns := range []int{1, 3, 11} {
			want := workload.Uniform(n, columns, uint64(columns))
			if name != "penalties" { // what lies in the range is orthogonal to the null space
				want = times(a, want)
				want.Scale(1/mat.Norm(want, math.Inf(1)), want)
			}
			b := times(a, want)
			for _, method := range methods {
				t.Run(fmt.Sprint(name, "/", columns, "/", method), func(t *testing.T) {
					s, err := linear.Prepare(t.Context(), a, &linear.Options{Method: method})
					if err != nil || method != linear.Auto && s.Method != method {
						t.Fatal(s, err)
					}
					r, err := s.Solve(t.Context(), b)
					if err != nil || r.Residual > 1e-10 {
						t.Fatal(r, err)
					}
					if miss := floats.Distance(
						r.X.RawMatrix().Data,
						want.RawMatrix().Data,
						math.Inf(1),
					); !(miss <= 1e-6) {
						t.Errorf("off by %g after %d iterations", miss, r.Iterations)
					}
				})
			}
		}
	}
}

// Rounding, and not the tolerance, bounds the residual of so long a path.
func TestResistanceOfAPath(t *testing.T) {
	const n = 100_000
	a := mapped(workload.Combinatorial(workload.Lattice(n)), func(_, _ int, v float64) float64 { return v / 3 })
	b := mat.NewDense(n, 2, nil) // the second column stays 0
	b.Set(0, 0, 1)
	b.Set(n-1, 0, -1)
	for _, method := range methods {
		r := must(must(linear.Prepare(t.Context(), a, &linear.Options{Method: method})).Solve(t.Context(), b))
		if got := r.X.At(0, 0) - r.X.At(n-1, 0); math.Abs(got/(3*(n-1))-1) > 1e-6 || r.X.At(0, 1) != 0 {
			t.Errorf("%s: the resistance is %v", method, got)
		}
	}
}

func TestTheChoiceOfMethod(t *testing.T) {
	square := workload.Combinatorial(workload.Lattice(100, 100))
	for want, a := range map[linear.Method]*csr.Matrix{
		linear.Direct:    square,
		linear.Iterative: workload.Combinatorial(workload.Hubs(20_000, 1)),
	} {
		if s := must(linear.Prepare(t.Context(), a, nil)); s.Method != want {
			t.Errorf("got %s, want %s", s.Method, want)
		}
	}
	_, err := linear.Prepare(t.Context(), square, &linear.Options{Settings: eigenwalk.Settings{MemoryLimit: 1 << 20}})
	if _, ok := errors.AsType[*eigenwalk.MemoryError](err); !ok {
		t.Errorf("with no room: %v", err)
	}
}

func TestSameBitsForAnyWorkersAndConcurrentSolves(t *testing.T) {
	a := shifted(workload.Combinatorial(workload.Lattice(30, 26, 14)), 0.01)
	b := workload.Uniform(30*26*14, 2, 1)
	for _, method := range methods[1:] {
		prepare := func(workers int) *linear.Solver {
			o := &linear.Options{Method: method, Settings: eigenwalk.Settings{Workers: workers}}
			return must(linear.Prepare(t.Context(), a, o))
		}
		want, shared := must(prepare(1).Solve(t.Context(), b)), prepare(3)
		var calls sync.WaitGroup
		for range 3 {
			calls.Go(func() {
				if r, err := shared.Solve(t.Context(), b); err != nil || !mat.Equal(r.X, want.X) {
					t.Errorf("%s depends on the workers: %v", method, err)
				}
			})
		}
		calls.Wait()
	}
}

func TestBadInput(t *testing.T) {
	path := workload.Combinatorial(workload.Lattice(3))
	ones := mat.NewDense(3, 1, []float64{1, 1, 1})
	walk := must(laplacian.Undirected(t.Context(), workload.Lattice(3), &laplacian.Options{Kind: laplacian.RandomWalk}))
	// It has the null vector (1, 1/3, 1/7), which nothing announces.
	units := []float64{1, 3, 7}
	singular := mapped(path, func(i, j int, v float64) float64 { return v * units[i] * units[j] })
	for _, c := range []struct {
		a    mat.Matrix
		b    *mat.Dense
		want string
	}{
		{nil, ones, "the matrix"},
		{(*csr.Matrix)(nil), ones, "the matrix"},
		{mat.NewDense(3, 2, nil), ones, "square"},
		{workload.Rows([]float64{2, 1}, []float64{0, 2}), ones, "symmetric"},
		{walk, ones, "not symmetric"},
		{shifted(path, -1.5), ones, "row 0, column 0"},
		{shifted(path, -0.5), ones, "neither positive definite"},
		{singular, ones, "neither positive definite|did not converge"},
		{path, ones, "no solution"},
		{path, nil, "has 0 rows"},
		{path, mat.NewDense(3, 1, []float64{0, math.NaN(), 0}), "row 1, column 0"},
		{workload.Rows([]float64{1e-200}), mat.NewDense(1, 1, []float64{1e200}), "range of float64"},
	} {
		for _, method := range methods {
			s, err := linear.Prepare(t.Context(), c.a, &linear.Options{Method: method})
			if err == nil {
				_, err = s.Solve(t.Context(), c.b)
			}
			if err == nil || !regexp.MustCompile(c.want).MatchString(err.Error()) {
				t.Errorf("%s: got %v, want %q", method, err, c.want)
			}
		}
	}
	for _, o := range []linear.Options{{Method: "lu"}, {Tolerance: -1}, {Tolerance: math.NaN()}} {
		_, err := linear.Prepare(t.Context(), path, &o)
		if _, ok := errors.AsType[*eigenwalk.ArgumentError](err); !ok {
			t.Errorf("%+v: %v", o, err)
		}
	}
}

func TestCancellation(t *testing.T) {
	a, b := shifted(workload.Combinatorial(workload.Lattice(40, 40)), 1), workload.Uniform(1600, 1, 1)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, method := range methods {
		o := &linear.Options{Method: method}
		if _, err := linear.Prepare(cancelled, a, o); !errors.Is(err, context.Canceled) {
			t.Errorf("preparing by %s: %v", method, err)
		}
		if _, err := must(linear.Prepare(t.Context(), a, o)).Solve(cancelled, b); !errors.Is(err, context.Canceled) {
			t.Errorf("solving by %s: %v", method, err)
		}
	}
}
