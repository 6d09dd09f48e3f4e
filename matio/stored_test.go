package matio

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/spectrum"
)

func someVertices() *spectrum.Basis {
	return &spectrum.Basis{
		Values: []float64{0, 0.1}, Vectors: mat.NewDense(3, 2, []float64{1, 2, 3, math.Pi, 5, -6}),
		Psi: []float64{0.2, 0.3, 0.5}, Vertices: []int{0, 4, 9}, Size: 12, Recipe: fullRecipe,
	}
}

// inBands returns a basis as a job in passes would, two rows at a time.
func inBands(b *spectrum.Basis) *spectrum.Stored {
	rows, k := b.Vectors.Dims()
	s := &spectrum.Stored{Basis: *b, Rows: rows}
	s.Vectors, s.Psi = nil, nil
	s.EachVectors = func(_ context.Context, band func(*mat.Dense) error) error {
		return errors.Join(
			band(b.Vectors.Slice(0, 2, 0, k).(*mat.Dense)),
			band(b.Vectors.Slice(2, rows, 0, k).(*mat.Dense)),
		)
	}
	s.EachPsi = func(_ context.Context, band func([]float64) error) error {
		return errors.Join(band(b.Psi[:2]), band(b.Psi[2:]))
	}
	return s
}

func bytesOf(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func TestStoredResultsGiveTheSameFiles(t *testing.T) {
	b := someVertices()
	listed := Labels{{Name: "row", Numbers: []int{0, 16, 81}}}
	computed := Labels{Computed("row", 12, func(v int) int { return v * v })}.Select(b.Vertices)
	for _, extension := range []string{".npz", ".npy", ".csv", ".mtx"} {
		got, want := filepath.Join(t.TempDir(), "got"+extension), filepath.Join(t.TempDir(), "want"+extension)
		s := inBands(b)
		must(t, SaveStored(t.Context(), got, s, computed))
		must(t, SaveBasis(t.Context(), want, b, listed))
		same(t, bytesOf(t, got), bytesOf(t, want))

		s.Values, s.EachVectors = nil, nil
		must(t, SaveStored(t.Context(), got, s, computed))
		must(t, SaveVector(t.Context(), want, "psi", b.Psi, listed))
		same(t, bytesOf(t, got), bytesOf(t, want))

		for _, s.Rows = range []int{2, 4} {
			if SaveStored(t.Context(), got, s, nil) == nil {
				t.Errorf("3 rows were saved as %d", s.Rows)
			}
			same(t, bytesOf(t, got), bytesOf(t, want))
		}
	}
}

func rowOf(f spectrum.Functions, vertex int) (row []float64) {
	f.Row(vertex, func(_ int, values []float64) { row = slices.Clone(values) })
	return row
}

func TestOpenedBasisHasTheLoadedRows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "b.npz")
	must(t, SaveBasis(t.Context(), path, someVertices(), nil))
	for _, path := range []string{path, "testdata/v1-basis.npz"} {
		want, _, err := LoadBasis(t.Context(), path)
		must(t, err)
		got, err := OpenBasis(t.Context(), path)
		must(t, err)
		same(t, got.Values, want.Values)
		same(t, got.Recipe, want.Recipe)
		n, k := want.Dims()
		vertices, features := got.Dims()
		same(t, [2]int{vertices, features}, [2]int{n, k})
		for v := range n {
			same(t, rowOf(got, v), rowOf(want, v))
		}
		must(t, got.Close())
	}
	for _, name := range []string{"v1-policy.npz", "fortran-float32.npy", "trains.csv"} {
		if _, err := OpenBasis(t.Context(), "testdata/"+name); err == nil {
			t.Errorf("%s was opened as a basis", name)
		}
	}
}

func TestOpenedBasisReportsALostRow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "b.npy")
	must(t, SaveBasis(t.Context(), path, someVertices(), nil))
	b, err := OpenBasis(t.Context(), path)
	must(t, err)
	must(t, os.Truncate(path, int64(len(bytesOf(t, path))-8)))
	same(t, rowOf(b, 1), []float64{3, math.Pi})
	if row := rowOf(b, 2); !math.IsNaN(row[0]) || b.Close() == nil {
		t.Errorf("a row that was cut off was read as %v, or with no error", row)
	}
}
