package eigs_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/laplacian"
	"github.com/eigenwalk/eigenwalk/linear"
)

// assisted is an operator with a preconditioner.
type assisted struct {
	eigs.Operator
	precondition func(dst, x *mat.Dense)
}

func (a assisted) Precondition(dst, x *mat.Dense) { a.precondition(dst, x) }

// inverting returns a preconditioner that solves with another matrix.
func inverting(t *testing.T, near spectrum) func(dst, x *mat.Dense) {
	t.Helper()
	solver, err := linear.Prepare(t.Context(), near.a.(*csr.Matrix), nil)
	if err != nil {
		t.Fatal(err)
	}
	return func(dst, x *mat.Dense) {
		r, err := solver.Solve(t.Context(), x)
		if err != nil {
			t.Fatal(err)
		}
		dst.Copy(r.X)
	}
}

func TestHubsWithTailsArePreconditioned(t *testing.T) {
	const k = 14
	core := workload.Hubs(3000, 1)
	graphs := map[string]*csr.Matrix{
		"uneven": workload.Tails(core, 1, 8000, 3000, 800, 500, 200),
		"equal":  workload.Tails(core, 2, slices.Repeat([]int{900}, 20)...),
	}
	for name, w := range graphs {
		for _, kind := range []laplacian.Kind{laplacian.Combinatorial, laplacian.Normalized} {
			l, err := laplacian.Undirected(t.Context(), w, &laplacian.Options{Kind: kind})
			if err != nil {
				t.Fatal(err)
			}
			factored, err := eigs.Smallest(t.Context(), l, k+1, &eigs.Options{Method: eigs.ShiftInvert})
			if err != nil {
				t.Fatal(err)
			}
			top, err := eigs.Largest(t.Context(), l, 1, nil)
			if err != nil {
				t.Fatal(err)
			}
			r, err := eigs.Following(t, l, k, eigs.Filtered, math.MaxFloat32)
			if err != nil || r.Method == eigs.Filtered {
				t.Fatalf("%s, %s: the filter did not give way: %+v, %v", name, kind, r, err)
			}
			s := spectrum{a: l, k: k, values: append(factored.Values, top.Values...)}
			s.check(t, r, 1)

			r, err = eigs.Smallest(t.Context(), l, k, &eigs.Options{Method: eigs.Preconditioned})
			if err != nil || r.Method != eigs.Preconditioned || r.Products > 10_000 {
				t.Fatalf("%s, %s: %+v, %v", name, kind, r, err)
			}
			s.check(t, r, 1)
		}
	}
}

func TestAnOperatorsPreconditioner(t *testing.T) {
	near := lattice(0, 3, 1e-4, 400, 3)
	for name, c := range map[string]struct {
		spectrum
		want eigs.Method
	}{
		"definite":   {lattice(6, 1, 1e-5, 400, 3), eigs.Preconditioned},
		"singular":   {lattice(12, 1e9, 0, 400, 3), eigs.Preconditioned},
		"indefinite": {lattice(3, 1, -1e-6, 400, 3), eigs.Filtered},
	} {
		a := assisted{c.a, inverting(t, near)}
		r, err := eigs.Smallest(t.Context(), a, c.k, nil)
		if err != nil || r.Method != c.want {
			t.Fatalf("%s: %+v, %v", name, r, err)
		}
		c.check(t, r, 1)
		a.precondition = nil // which Largest must not call
		if r, err = eigs.Largest(t.Context(), a, c.k, nil); err != nil {
			t.Fatal(name, err)
		}
		c.check(t, r, -1)
	}
}

func TestAPreconditionerKeepsTheLimitOnProducts(t *testing.T) {
	s := lattice(6, 1, 1e-5, 400, 3)
	a := assisted{s.a, inverting(t, lattice(0, 1, 1e-3, 400, 3))}
	for _, limit := range []int{20, 100, 500} {
		r, err := eigs.Smallest(t.Context(), a, s.k, &eigs.Options{MaxProducts: limit})
		if _, ok := errors.AsType[*eigenwalk.ConvergenceError](err); !ok || r.Products > limit {
			t.Errorf("limit %d: %+v, %v", limit, r, err)
		}
	}
}

func TestBadPreconditioners(t *testing.T) {
	s := lattice(3, 1, 1, 30, 20)
	for want, precondition := range map[string]func(dst, x *mat.Dense){
		"positive definite": func(dst, x *mat.Dense) { dst.Scale(-1, x) },
		"is not positive":   func(_, _ *mat.Dense) {},
		"not finite":        func(dst, x *mat.Dense) { dst.Scale(math.NaN(), x) },
	} {
		_, err := eigs.Smallest(t.Context(), assisted{s.a, precondition}, s.k, nil)
		e, ok := errors.AsType[*eigenwalk.ArgumentError](err)
		if !ok || e.Name != "the preconditioner" || !strings.Contains(e.Problem, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := eigs.Smallest(t.Context(), opaque{s.a}, s.k, &eigs.Options{Method: eigs.Preconditioned})
	if _, ok := errors.AsType[*eigenwalk.ArgumentError](err); !ok {
		t.Errorf("with no preconditioner: %v", err)
	}
}
