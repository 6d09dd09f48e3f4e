package passes_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/passes"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/store"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/laplacian"
	"github.com/eigenwalk/eigenwalk/perron"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// load reads a stored result into memory, and closes it.
func load(t *testing.T, s *spectrum.Stored) *spectrum.Basis {
	t.Helper()
	b := s.Basis
	var data []float64
	var errs []error
	if s.EachVectors != nil {
		errs = append(errs, s.EachVectors(t.Context(), func(band *mat.Dense) error {
			data = append(data, mat.DenseCopyOf(band).RawMatrix().Data...)
			return nil
		}))
		b.Vectors = mat.NewDense(s.Rows, len(b.Values), data)
	}
	if s.EachPsi != nil {
		errs = append(errs, s.EachPsi(t.Context(), func(band []float64) error {
			b.Psi = append(b.Psi, band...)
			return nil
		}))
	}
	if err := errors.Join(append(errs, s.Close())...); err != nil {
		t.Fatal(err)
	}
	return &b
}

func run(t *testing.T, w csr.Source, r passes.Request) (*spectrum.Stored, error) {
	t.Helper()
	return passes.Run(t.Context(), eigenwalk.Settings{Seed: r.Seed}, t.TempDir(), w, r)
}

// changed returns w with each entry passed through a function, which may add others.
func changed(w *csr.Matrix, extra int, change func(i, j int, v float64, add func(i, j int, v float64))) *csr.Matrix {
	n, _ := w.Dims()
	return workload.Graph(n+extra, func(add func(i, j int, v float64)) {
		for i := range n {
			idx, val := w.Row(i)
			for q, j := range idx {
				change(i, int(j), val[q], add)
			}
		}
	})
}

func shuffled(w *csr.Matrix, seed uint64) *csr.Matrix {
	n, _ := w.Dims()
	to := rand.New(rand.NewPCG(seed, 1)).Perm(n)
	return changed(w, 0, func(i, j int, v float64, add func(int, int, float64)) { add(to[i], to[j], v) })
}

func scaled(w *csr.Matrix, by func(i, j int) float64) *csr.Matrix {
	return changed(w, 0, func(i, j int, v float64, add func(int, int, float64)) { add(i, j, v*by(i, j)) })
}

// withDeadEnds drops the edges out of a few vertices.
func withDeadEnds(w *csr.Matrix) *csr.Matrix {
	return scaled(w, func(i, _ int) float64 { return float64(min(1, (i+1)%701)) })
}

// withTraps loosens some vertices of a lattice. Each then has an eigenvector of its own, at about the given value of
// the combinatorial Laplacian.
func withTraps(w *csr.Matrix, value float64, traps ...int) *csr.Matrix {
	return scaled(w, func(i, j int) float64 {
		if slices.Contains(traps, i) || slices.Contains(traps, j) {
			return value / 4
		}
		return 1
	})
}

func inMemory(t *testing.T, w *csr.Matrix, r passes.Request) (*spectrum.Basis, error) {
	t.Helper()
	build := basis.Directed
	if r.Undirected {
		build = basis.Undirected
	}
	return build(t.Context(), w, r.K, &basis.Options{
		Laplacian: laplacian.Kind(r.Laplacian), Eta: r.Eta, Component: basis.Component(r.Component),
	})
}

func samePsi(t *testing.T, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("ψ has %d components, not %d", len(got), len(want))
	}
	for v := range want {
		if !(math.Abs(got[v]-want[v]) <= tolerance*want[v]) {
			t.Fatalf("ψ[%d] is %v, not %v", v, got[v], want[v])
		}
	}
}

// checkBasis holds a basis to the contract of package eigs, and to the values that the solver in memory finds.
func checkBasis(t *testing.T, w *csr.Matrix, r passes.Request, got *spectrum.Basis) {
	t.Helper()
	want, err := inMemory(t, w, r)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got.Vertices, want.Vertices) || got.Eta != want.Eta || got.Laplacian != want.Laplacian {
		t.Fatalf("%d vertices are listed, with η = %v; in memory, %d and %v",
			len(got.Vertices), got.Eta, len(want.Vertices), want.Eta)
	}
	samePsi(t, got.Psi, want.Psi, 2e-9)
	l := laplacianOf(t, w, r, want)
	n, _ := l.Dims()
	norm := 0.0
	for i := range n {
		norm = max(norm, 2*l.At(i, i))
	}
	last := want.Values[r.K-1]
	allowed, accuracy := min(1e-8*norm, 1e-4*last)+1e-13*norm, 1e-6*last+1e-14*norm
	if r.Tolerance > 0 {
		allowed, accuracy = r.Tolerance*last+1e-13*norm, r.Tolerance*last/100+1e-6*last
	}
	var image, gram mat.Dense
	l.MulBlock(&image, got.Vectors)
	for i, value := range got.Values {
		x := got.Vectors.ColView(i)
		var residual mat.VecDense
		residual.AddScaledVec(image.ColView(i), -value, x)
		if size := residual.Norm(2) / mat.Norm(x, 2); !(size <= allowed && size <= got.Residual+1e-14*norm) {
			t.Errorf("residual %d is %.2g; %.2g is allowed, and %.2g is reported", i, size, allowed, got.Residual)
		}
		if !(math.Abs(value-want.Values[i]) <= 2*accuracy) {
			t.Errorf("value %d is %v, not %v", i, value, want.Values[i])
		}
		column := mat.Col(nil, i, got.Vectors)
		peak := mat.Norm(x, math.Inf(1))
		if column[slices.IndexFunc(column, func(v float64) bool { return math.Abs(v) >= 0.4999*peak })] < 0 {
			t.Errorf("vector %d has the wrong sign", i)
		}
	}
	if r.Laplacian == "random-walk" || r.Laplacian == "beltrami" { // whose null vector is constant
		if math.Abs(got.Vectors.At(0, 0)/want.Vectors.At(0, 0)-1) > 1e-10 {
			t.Errorf("the first vector is %v, not %v", got.Vectors.At(0, 0), want.Vectors.At(0, 0))
		}
		return
	}
	gram.Mul(got.Vectors.T(), got.Vectors)
	if !mat.EqualApprox(&gram, mat.NewDiagDense(r.K, slices.Repeat([]float64{1}, r.K)), 1e-11) {
		t.Error("the vectors are not orthonormal")
	}
}

func laplacianOf(t *testing.T, w *csr.Matrix, r passes.Request, b *spectrum.Basis) *laplacian.Laplacian {
	t.Helper()
	if b.Vertices != nil {
		var kept []int32
		for _, v := range b.Vertices {
			kept = append(kept, int32(v))
		}
		w = sparse.Seal[csr.Matrix](sparse.Open(w).Sub(nil, kept))
	}
	build := laplacian.Directed
	if r.Undirected {
		build = laplacian.Undirected
	}
	l, err := build(t.Context(), w, &laplacian.Options{Kind: b.Laplacian, Eta: b.Eta, Perron: perron.GTH})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestBasesMatchThoseInMemoryOnHardCases(t *testing.T) {
	rooms, field := workload.Rooms(36, 1), workload.Lattice(60, 60)
	uneven := scaled(field, func(i, j int) float64 { return 1 + float64((i+j)%7*(i%5)) })
	split := workload.Union(workload.Lattice(30, 20), field, workload.Lattice(1), workload.Lattice(30, 20))
	queues, _ := workload.Queues(30, 1, 1.2, 2)
	type request = passes.Request
	for name, c := range map[string]struct {
		w *csr.Matrix
		request
	}{
		"rooms":               {rooms, request{K: 12}},
		"shuffled":            {shuffled(rooms, 1), request{K: 20}},
		"one vector":          {rooms, request{K: 1}},
		"two vectors":         {rooms, request{K: 2}},
		"combinatorial":       {rooms, request{K: 8, Laplacian: "combinatorial"}},
		"rare jumps":          {rooms, request{K: 8, Eta: 1 - 1e-5}},
		"frequent jumps":      {rooms, request{K: 8, Eta: 0.9}},
		"combinatorial jumps": {rooms, request{K: 6, Eta: 0.999, Laplacian: "combinatorial"}},
		"dead ends":           {withDeadEnds(rooms), request{K: 8}},
		"largest class":       {withDeadEnds(rooms), request{K: 8, Component: "largest"}},
		"loose":               {rooms, request{K: 8, Tolerance: 1e-2}},
		"tight":               {rooms, request{K: 8, Tolerance: 1e-10}},
		"copies":              {workload.Torus(40, 40), request{K: 11, Undirected: true}},
		"field":               {field, request{K: 16, Undirected: true, Laplacian: "combinatorial"}},
		"one-way edges":       {rooms, request{K: 8, Undirected: true}},
		"random walk":         {uneven, request{K: 8, Undirected: true, Laplacian: "random-walk"}},
		"beltrami":            {uneven, request{K: 8, Undirected: true, Laplacian: "beltrami"}},
		"path":                {workload.Lattice(5000), request{K: 10, Undirected: true}},
		"maze":                {workload.Maze(41, 2), request{K: 10, Undirected: true}},
		"star":                {workload.Star(500), request{K: 4, Undirected: true}},
		"components":          {split, request{K: 9, Undirected: true}},
		"only components":     {split, request{K: 3, Undirected: true, Component: "all"}},
		"largest component":   {split, request{K: 5, Undirected: true, Component: "largest"}},
		"directed components": {split, request{K: 9}},
		"all of a tiny graph": {workload.EightStates(), request{K: 8}},
		"far from zero":       {workload.BirthDeath(400, 0.6), request{K: 2}},
		"in one corner":       {queues, request{K: 16, Laplacian: "combinatorial"}},
		"islands":             {workload.Union(field, field, field, field), request{K: 20, Undirected: true}},
		"two vertices":        {workload.Lattice(2), request{K: 2}},
		"weakly coupled vertices": {
			withTraps(field, 1e-13, 1000, 2000), request{K: 8, Undirected: true, Laplacian: "combinatorial"},
		},
		"huge weights": {
			scaled(field, func(_, _ int) float64 { return 1e200 }),
			request{K: 4, Undirected: true, Laplacian: "combinatorial"},
		},
	} {
		for _, parts := range []int{2, 16} {
			if testing.Short() && parts == 2 {
				continue
			}
			t.Run(fmt.Sprint(name, "/", parts), func(t *testing.T) {
				c.Parts = parts
				c.Seed = uint64(parts)
				stored, err := run(t, c.w, c.request)
				if err != nil {
					t.Fatal(err)
				}
				t.Log(stored.Scale)
				checkBasis(t, c.w, c.request, load(t, stored))
			})
		}
	}
}

// The difference of two equal leaves is an eigenvector that only random vectors bring into the spaces.
func TestTheCountFindsWhatTheSearchSkips(t *testing.T) {
	const side, leak = 50, 0.003 // between the fourth value and the fifth
	w := changed(workload.Lattice(side, side), 2, func(i, j int, v float64, add func(int, int, float64)) {
		add(i, j, v)
		for leaf := side * side; i == 777 && j == 778 && leaf < side*side+2; leaf++ {
			add(i, leaf, leak)
			add(leaf, i, leak)
			add(leaf, leaf, 1)
		}
	})
	for _, eta := range []float64{1, 0.9999} {
		r := passes.Request{K: 8, Eta: eta, Parts: 16}
		s, counts := store.Folder(t.TempDir()), 0
		stored, err := driveBackwards(t, s, w, r, func(pass passes.Pass) {
			if pass.Number == 2 {
				passes.SkipStirring(t, s, pass)
			}
			if strings.HasPrefix(pass.Name, "counting") {
				counts++
			}
		})
		if err != nil || counts != 2 {
			t.Fatalf("the eigenvalues were counted %d times, and the error is %v", counts, err)
		}
		checkBasis(t, w, r, load(t, stored))
	}
}
