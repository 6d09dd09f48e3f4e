package eigs_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/eigs"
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
	for _, method := range []eigs.Method{eigs.Dense, eigs.ShiftInvert, eigs.Filtered, eigs.Lanczos} {
		solve := func(want spectrum, o eigs.Options) *eigs.Result {
			o.Method = method
			r, err := eigs.Smallest(t.Context(), s.a, k, &o)
			if err != nil {
				t.Fatal(method, err)
			}
			want.check(t, r, 1)
			return r
		}
		if cold, warm := solve(s, eigs.Options{}), solve(s, eigs.Options{Start: columns(0, k)}); method == eigs.Lanczos && warm.Products >= cold.Products {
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
