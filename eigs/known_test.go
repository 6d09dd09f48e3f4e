package eigs_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/job"
)

func TestStartAndDeflateOnEveryRoute(t *testing.T) {
	const n, k = 11 * 10 * 9, 12
	s := lattice(k, 1, 0, 11, 10, 9)
	slices.Sort(s.values)
	known, err := eigs.Smallest(t.Context(), s.a, 2*k, nil)
	if err != nil {
		t.Fatal(err)
	}
	columns := func(lo, hi int) *mat.Dense { return known.Vectors.Slice(0, n, lo, hi).(*mat.Dense) }
	var mixed mat.Dense // spans vectors 2 and 3, with a column to spare
	mixed.Mul(columns(2, 4), mat.NewDense(2, 3, []float64{1, 2, 3, 1, 0, 1}))
	methods := []eigs.Method{eigs.Dense, eigs.ShiftInvert, eigs.Preconditioned, eigs.Filtered, eigs.Lanczos}
	for _, method := range methods {
		solve := func(want spectrum, o eigs.Options) *eigs.Result {
			o.Method = method
			r, err := eigs.Smallest(t.Context(), s.a, k, &o)
			if err != nil {
				t.Fatal(method, err)
			}
			want.check(t, r, 1)
			return r
		}
		cold, warm := solve(s, eigs.Options{}), solve(s, eigs.Options{Start: columns(0, k)})
		if method == eigs.Lanczos && warm.Products >= cold.Products {
			t.Errorf("%d products warm, %d cold", warm.Products, cold.Products)
		}
		solve(s, eigs.Options{Start: columns(1, k+1)}) // exact, but not the smallest
		solve(s, eigs.Options{Start: columns(k, 2*k)})
		solve(spectrum{a: s.a, k: k, values: s.values[11:]}, eigs.Options{Deflate: columns(0, 11)})
		solve(spectrum{a: s.a, k: k, values: slices.Concat(s.values[:2], s.values[4:])}, eigs.Options{Deflate: &mixed})
	}
	mixed.Set(0, 0, 1)
	if _, err := eigs.Smallest(t.Context(), s.a, k, &eigs.Options{Deflate: &mixed}); err == nil {
		t.Error("vectors that are not eigenvectors were deflated")
	}
}

// without returns k of the vectors of r, with some noise. It skips those that are listed, in order.
func without(r *eigs.Result, k int, noise float64, missing ...int) *mat.Dense {
	n, _ := r.Vectors.Dims()
	start := mat.NewDense(n, k, nil)
	rng := job.Rand(1, uint64(missing[0]))
	start.Apply(func(i, c int, _ float64) float64 {
		for _, skipped := range missing {
			if c >= skipped {
				c++
			}
		}
		return r.Vectors.At(i, c) + noise*rng.NormFloat64()
	}, start)
	return start
}

func TestStartsThatLackAVectorOnHardCases(t *testing.T) {
	for name, s := range hardCases(t) {
		if n, _ := s.a.Dims(); s.stiff || s.k == n {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for sign, solve := range ends {
				known, err := solve(t.Context(), s.a, s.k+1, nil)
				if err != nil {
					t.Fatal(err)
				}
				for _, missing := range []int{0, s.k / 2, s.k - 1, s.k} {
					r, err := solve(
						t.Context(),
						s.a,
						s.k,
						&eigs.Options{
							Method: eigs.Filtered,
							Start:  without(known, s.k, 1e-5*float64(missing%2), missing),
						},
					)
					if err != nil {
						t.Fatal(missing, err)
					}
					s.check(t, r, sign)
				}
			}
		})
	}
}
