package eigs_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/laplacian"
)

// opaque hides everything about an operator but its products.
type opaque struct{ eigs.Operator }

// spectrum is an operator with all its eigenvalues.
type spectrum struct {
	a         eigs.Operator
	values    []float64
	k         int
	stiff     bool    // too ill-conditioned for a quick test of the polynomial routes
	tolerance float64 // that was asked for, or 0
	skewed    bool    // similar to a symmetric matrix, so its vectors are orthonormal in another inner product
}

func affine(a *csr.Matrix, values []float64, scale, shift float64, k int) spectrum {
	n, _ := a.Dims()
	values = slices.Clone(values)
	floats.Scale(scale, values)
	floats.AddConst(shift, values)
	return spectrum{values: values, k: k, a: workload.Graph(n, func(add func(i, j int, v float64)) {
		a.DoNonZero(func(i, j int, v float64) { add(i, j, scale*v) })
		for i := range n {
			add(i, i, shift)
		}
	})}
}

func lattice(k int, scale, shift float64, sides ...int) spectrum {
	return affine(workload.Combinatorial(workload.Lattice(sides...)), workload.LatticeSpectrum(false, sides...),
		scale, shift, k)
}

// hidden mixes a diagonal matrix by two layers of rotations, which connect it and keep its spectrum.
func hidden(tb testing.TB, k int, values []float64) spectrum {
	tb.Helper()
	n := len(values)
	rng := job.Rand(1, 1)
	order := rng.Perm(n)
	a := workload.Graph(n, func(add func(i, j int, v float64)) {
		for i, at := range order {
			add(i, i, values[at])
		}
	})
	for layer := range 2 {
		q := workload.Graph(n, func(add func(i, j int, v float64)) {
			for i := layer; i < n+layer; i += 2 {
				s, c := math.Sincos(0.4 + rng.Float64())
				j := (i + 1) % n
				add(i, i, c)
				add(j, j, c)
				add(i, j, s)
				add(j, i, -s)
			}
		})
		half, err := csr.Mul(q, a)
		if err == nil {
			a, err = csr.Mul(half, q.Transpose())
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	return spectrum{a: a, values: values, k: k}
}

func ramp(n int, from, to float64) []float64 { return floats.Span(make([]float64, n), from, to) }

// byOracle finds the spectrum with gonum's dense solver.
func byOracle(tb testing.TB, k int, l *laplacian.Laplacian, err error) spectrum {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
	return spectrum{a: l, values: eigenvalues(tb, mat.DenseCopyOf(l)), k: k}
}

func eigenvalues(tb testing.TB, a *mat.Dense) []float64 {
	tb.Helper()
	var oracle mat.EigenSym
	if !oracle.Factorize(mat.NewSymDense(a.RawMatrix().Rows, a.RawMatrix().Data), false) {
		tb.Fatal("the oracle failed")
	}
	return oracle.Values(nil)
}

func hardCases(t *testing.T) map[string]spectrum {
	t.Helper()
	directed := func(k int, w *csr.Matrix, o *laplacian.Options) spectrum {
		l, err := laplacian.Directed(t.Context(), w, o)
		return byOracle(t, k, l, err)
	}
	apart, err := laplacian.Undirected(t.Context(),
		workload.Union(workload.Lattice(15, 15), workload.Lattice(1), workload.Lattice(230)), nil)
	// The path is small beside the rest, but holds nearly all the smallest values.
	uneven, failure := laplacian.Undirected(t.Context(),
		workload.Union(workload.Random(400, 5, 1, 1), workload.Lattice(60), workload.Random(100, 5, 1, 2)), nil)
	copies := func(count int, value float64) []float64 { return slices.Repeat([]float64{value}, count) }
	stiff := func(s spectrum) spectrum { s.stiff = true; return s }
	return map[string]spectrum{
		"cube":          lattice(20, 1, 0, 9, 9, 9),
		"hypercube":     lattice(40, 1, 0, 2, 2, 2, 2, 2, 2, 2, 2, 2),
		"tiny":          lattice(5, 1e-200, 0, 400),
		"huge":          lattice(5, 1e200, 1e200, 25, 20),
		"indefinite":    lattice(7, 1, -3, 30, 21),
		"negative":      lattice(3, -1, 0, 30, 21),
		"far from zero": lattice(9, 1, 1000, 30, 21),
		"one pair":      lattice(1, 1, 0, 30, 21),
		"many pairs":    lattice(200, 1, 0, 30, 21),
		"all pairs":     lattice(6, 1, 0, 3, 2),
		"long path":     stiff(lattice(12, 1, 0, 20_000)),
		"torus": affine(workload.Combinatorial(workload.Torus(26, 26)), workload.LatticeSpectrum(true, 26, 26), 1, 0,
			25),
		"zero":     lattice(4, 0, 0, 500),
		"identity": lattice(20, 0, 1, 500),
		"star": affine(workload.Combinatorial(workload.Star(600)), slices.Concat([]float64{0, 600}, copies(598, 1)),
			1, 0, 30),
		"30 copies":         hidden(t, 45, slices.Concat(ramp(5, 0.1, 0.5), copies(30, 1), ramp(565, 1.1, 20))),
		"exactly 8 copies":  hidden(t, 10, slices.Concat(ramp(2, 0.1, 0.5), copies(8, 1), ramp(590, 1.1, 20))),
		"9 copies, cut":     hidden(t, 10, slices.Concat(ramp(2, 0.1, 0.5), copies(9, 1), ramp(589, 1.1, 20))),
		"null space of 20":  hidden(t, 12, slices.Concat(copies(20, 0), ramp(580, 0.1, 20))),
		"near copies":       hidden(t, 14, slices.Concat(ramp(20, 1e-4, 1e-4+2e-9), ramp(580, 0.1, 1))),
		"outliers":          hidden(t, 12, slices.Concat([]float64{-50, -1, 1e-9}, ramp(597, 1, 1.01))),
		"graded":            stiff(hidden(t, 10, floats.LogSpan(make([]float64, 600), 1e-10, 1))),
		"components":        byOracle(t, 12, apart, err),
		"uneven components": byOracle(t, 20, uneven, failure),
		"rooms":             directed(16, workload.Rooms(11, 1), nil),
		"teleporting":       directed(16, workload.Rooms(11, 1), &laplacian.Options{Eta: 0.5}),
		"web":               directed(16, workload.Web(400, 1), &laplacian.Options{Eta: 0.85}),
		"web, by default":   directed(16, workload.Web(400, 2), nil),
		"web, plain": stiff(
			directed(16, workload.Web(400, 1), &laplacian.Options{Eta: 0.85, Kind: laplacian.Combinatorial}),
		),
		"drift": directed(6, workload.BirthDeath(450, 0.1), nil),
	}
}

// ends are the two solvers, by the sign that check takes.
var ends = map[float64]func(context.Context, eigs.Operator, int, *eigs.Options) (*eigs.Result, error){
	1:  eigs.Smallest,
	-1: eigs.Largest,
}

// check holds a result to the package's contract. sign is −1 for the largest.
func (s spectrum) check(t *testing.T, r *eigs.Result, sign float64) {
	t.Helper()
	want := slices.Clone(s.values)
	slices.SortFunc(want, func(a, b float64) int { return int(math.Copysign(1, sign*(a-b))) })
	norm, largest := floats.Norm(want, math.Inf(1)), floats.Norm(want[:s.k], math.Inf(1))
	if len(r.Values) != s.k {
		t.Fatalf("%d values, want %d", len(r.Values), s.k)
	}
	var image, gram mat.Dense
	s.a.MulBlock(&image, r.Vectors)
	gram.Mul(r.Vectors.T(), r.Vectors)
	accuracy := 1e-6*largest + 1e-14*norm
	// The solver's bound on the norm may be a few times the norm.
	bound := min(3e-8*norm, 1e-4*largest) + 3e-13*norm
	if s.tolerance > 0 {
		accuracy = s.tolerance/100*largest + 1e-14*norm
		bound = s.tolerance*largest + 3e-13*norm
	}
	for i, value := range r.Values {
		x, miss := mat.Col(nil, i, r.Vectors), mat.Col(nil, i, &image)
		floats.AddScaled(miss, -value, x)
		residual := floats.Norm(miss, 2) / floats.Norm(x, 2)
		if !(residual <= bound) {
			t.Errorf("pair %d has residual %g", i, residual)
		}
		if !(math.Abs(value-want[i]) <= accuracy) {
			t.Fatalf("value %d is %.12g, want %.12g", i, value, want[i])
		}
		peak := floats.Norm(x, math.Inf(1))
		if x[slices.IndexFunc(x, func(v float64) bool { return math.Abs(v) >= 0.4999*peak })] < 0 {
			t.Errorf("vector %d has the wrong sign", i)
		}
		gram.Set(i, i, gram.At(i, i)-1)
	}
	if skew := floats.Norm(gram.RawMatrix().Data, math.Inf(1)); !s.skewed && !(skew <= 1e-10) {
		t.Errorf("the vectors are off orthonormal by %g", skew)
	}
	if s.k < len(want) {
		gap := math.Abs(want[s.k] - want[s.k-1])
		if gap <= accuracy/100 && !r.CutsCluster || gap > 3*accuracy && r.CutsCluster ||
			r.Gap < (1-1e-5)*gap-2*accuracy {
			t.Errorf("the gap is %g, but the result says %g and %v", gap, r.Gap, r.CutsCluster)
		}
	}
}

func TestEveryRouteOnHardCases(t *testing.T) {
	for name, s := range hardCases(t) {
		factoring := []eigs.Method{eigs.Auto, eigs.ShiftInvert, eigs.Substructuring}
		routes := slices.Concat(
			factoring,
			[]eigs.Method{eigs.Dense, eigs.Preconditioned, eigs.Filtered, eigs.Lanczos, eigs.Outliers, "opaque"},
		)
		for _, route := range routes {
			if n, _ := s.a.Dims(); s.stiff && !slices.Contains(factoring, route) ||
				route == eigs.Dense && n > 1000 {
				continue
			}
			t.Run(name+"/"+string(route), func(t *testing.T) {
				t.Parallel()
				a, o := s.a, &eigs.Options{Method: route}
				if route == "opaque" {
					a, o = opaque{a}, nil
				}
				r, err := eigs.Smallest(t.Context(), a, s.k, o)
				if err != nil {
					t.Fatal(err)
				}
				s.check(t, r, 1)
				if r, err = eigs.Largest(t.Context(), a, s.k, o); err != nil {
					t.Fatal("largest: ", err)
				}
				s.check(t, r, -1)
			})
		}
	}
}

// The filter orthogonalises most steps against two blocks alone.
func TestALongFilteredSearchStaysOrthonormal(t *testing.T) {
	for seed, s := range []spectrum{lattice(90, 1, 0, 21, 20, 19), lattice(30, 1, 5, 70, 60)} {
		o := &eigs.Options{Method: eigs.Filtered, Settings: eigenwalk.Settings{Seed: uint64(seed)}}
		r, err := eigs.Smallest(t.Context(), s.a, s.k, o)
		if err != nil {
			t.Fatal(err)
		}
		s.check(t, r, 1)
	}
}

func TestWideLevelsDoNotKeepATreeFromFactoring(t *testing.T) {
	const n = 70_000
	rng := job.Rand(1, 1)
	tree := workload.Graph(n, func(add func(i, j int, v float64)) {
		for v := 1; v < n; v++ {
			parent := rng.IntN(v)
			add(v, parent, 1)
			add(parent, v, 1)
		}
	})
	r, err := eigs.Smallest(t.Context(), workload.Combinatorial(tree), 8, nil)
	if err != nil || r.Method != eigs.ShiftInvert && r.Method != eigs.Substructuring {
		t.Errorf("%v by %s", err, r.Method)
	}
}

func TestSameBitsForAnyWorkersAndConcurrentCalls(t *testing.T) {
	s := lattice(10, 1, 0, 30, 26, 14)
	for _, method := range []eigs.Method{eigs.ShiftInvert, eigs.Preconditioned, eigs.Filtered} {
		var results [3]*eigs.Result
		var calls sync.WaitGroup
		for i := range results {
			calls.Go(func() {
				results[i], _ = eigs.Smallest(t.Context(), s.a, s.k,
					&eigs.Options{Method: method, Settings: eigenwalk.Settings{Workers: i}})
			})
		}
		calls.Wait()
		s.check(t, results[0], 1)
		if results[0].Method != method || !mat.Equal(results[0].Vectors, results[1].Vectors) ||
			!mat.Equal(results[0].Vectors, results[2].Vectors) {
			t.Errorf("%s ran as %s, or depends on the workers", method, results[0].Method)
		}
	}
}

func TestLimitAndCancellationReturnTheBestSoFar(t *testing.T) {
	s := lattice(6, 1, 0, 60, 50)
	r, err := eigs.Smallest(t.Context(), s.a, s.k, &eigs.Options{Method: eigs.Lanczos, MaxProducts: 100})
	_, ok := errors.AsType[*eigenwalk.ConvergenceError](err)
	if !ok || len(r.Values) != s.k || r.Residual <= r.Tolerance {
		t.Errorf("at the limit: %+v, %v", r, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err = eigs.Smallest(
		ctx,
		s.a,
		s.k,
		&eigs.Options{
			Method:   eigs.Lanczos,
			Settings: eigenwalk.Settings{Progress: func(eigenwalk.Progress) { cancel() }},
		},
	)
	if !errors.Is(err, context.Canceled) || r == nil || len(r.Values) == 0 {
		t.Errorf("cancelled: %+v, %v", r, err)
	}
}

func TestMemoryLimit(t *testing.T) {
	s := lattice(8, 1, 0, 100, 100)
	solve := func(limit int64) (*eigs.Result, error) {
		return eigs.Smallest(t.Context(), s.a, s.k, &eigs.Options{Settings: eigenwalk.Settings{MemoryLimit: limit}})
	}
	r, err := solve(8_500_000)
	if err != nil || r.Method != eigs.Filtered {
		t.Fatalf("with no room for a factor: %+v, %v", r, err)
	}
	s.check(t, r, 1)
	_, err = solve(1 << 20)
	if e, ok := errors.AsType[*eigenwalk.MemoryError](err); !ok || e.Needed <= 1<<20 {
		t.Errorf("with no room at all: %v", err)
	}
}

func TestBadInput(t *testing.T) {
	failure := func(a eigs.Operator, k int, method eigs.Method) error {
		_, err := eigs.Smallest(t.Context(), a, k, &eigs.Options{Method: method})
		return err
	}
	lopsided := workload.Rows([]float64{1, 2}, []float64{3, 4})
	star := workload.Star(3)
	wide, _ := csr.NewBuilder(2, 3).Build()
	for says, err := range map[string]error{
		"row 0, column 1":           failure(lopsided, 1, ""),
		"operator is not symmetric": failure(opaque{lopsided}, 1, ""),
		"k is 4":                    failure(star, 4, ""),
		"k is 0":                    failure(star, 0, ""),
		"2×3":                       failure(wide, 1, ""),
		"not empty":                 failure(nil, 1, ""),
		`"qr"`:                      failure(star, 1, "qr"),
		"only multiplies":           failure(opaque{star}, 1, eigs.ShiftInvert),
	} {
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func ExampleSmallest() {
	// A string of 10,000 beads, fixed at both ends.
	const n = 10_000
	b := csr.NewBuilder(n, n)
	for i := range n {
		b.Add(i, i, 2)
		if i > 0 {
			b.Add(i, i-1, -1)
			b.Add(i-1, i, -1)
		}
	}
	a, err := b.Build()
	if err != nil {
		panic(err)
	}
	r, err := eigs.Smallest(context.Background(), a, 3, nil)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.3e by %s\n", r.Values, r.Method)
	// Output: [9.868e-08 3.947e-07 8.881e-07] by shift-invert
}

func BenchmarkSmallest(b *testing.B) {
	cases := map[string]spectrum{
		"plane": lattice(32, 1, 0, 300, 300),
		"cube":  lattice(32, 1, 0, 40, 40, 40),
		"small": lattice(8, 1, 0, 20, 20),
	}
	for name, s := range cases {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := eigs.Smallest(context.Background(), s.a, s.k, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestSmallMatricesMatchTheOracle(t *testing.T) {
	for seed := range uint64(300) {
		rng := job.Rand(seed, 2)
		n := 1 + rng.IntN(1+int(seed)/4)
		scale := math.Pow(10, 20*rng.NormFloat64())
		a := mat.NewSymDense(n, nil)
		filled := rng.Float64()
		for i := range n {
			for j := range i + 1 {
				if rng.Float64() < filled { // whole numbers make repeated values
					a.SetSym(i, j, scale*float64(rng.IntN(3)-int(seed%2)))
				}
			}
		}
		var oracle mat.EigenSym
		w, err := csr.From(a)
		if err != nil || !oracle.Factorize(a, false) {
			t.Fatal("no oracle: ", err)
		}
		s := spectrum{a: w, values: oracle.Values(nil), k: 1 + rng.IntN(n)}
		for sign, solve := range ends {
			r, err := solve(t.Context(), w, s.k, nil)
			if err != nil {
				t.Fatal(seed, err)
			}
			s.check(t, r, sign)
		}
	}
}
