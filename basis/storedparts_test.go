package basis_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/matio"
)

// partsFromDisk builds a basis in parts in passes, and loads it from its saved file.
func partsFromDisk(ctx context.Context, t *testing.T, w *csr.Matrix, k int, o basis.PassOptions) (*basis.Parts, error) {
	t.Helper()
	stored, err := basis.InPasses(ctx, w, k, &o)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(t.TempDir(), "parts.npz")
	if err := errors.Join(matio.SaveStored(ctx, path, stored, nil), stored.Close()); err != nil {
		return nil, err
	}
	b, _, err := matio.LoadPartBasis(ctx, path)
	return b, err
}

// partRows returns a part's vertices and their rows.
func partRows(b *basis.Parts, part int) (vertices []int32, rows []int) {
	for row, p := range b.Part {
		if p == part {
			vertices = append(vertices, int32(b.Vertex[row]))
			rows = append(rows, row)
		}
	}
	return vertices, rows
}

func TestPartsInPassesAreEachPartsOwnBasis(t *testing.T) {
	for name, c := range map[string]struct {
		w             *csr.Matrix
		parts, groups int
	}{
		"rooms":         {workload.Rooms(40, 1), 70, 4},
		"no separators": {workload.Random(3000, 4, 1, 1), 3, 1},
	} {
		t.Run(name, func(t *testing.T) {
			n, _ := c.w.Dims()
			k := 3*c.parts + 1
			o := basis.PassOptions{Parts: c.parts, GroupSize: c.groups, Scratch: t.TempDir(), Overlap: new(0)}
			apart, err := partsFromDisk(t.Context(), t, c.w, k, o)
			if err != nil || len(apart.Vertex) != n {
				t.Fatalf("without overlap the error is %v, or the rows are not the vertices", err)
			}
			for v, p := range apart.Part {
				if p != apart.Part[v-v%c.groups] {
					t.Fatalf("vertex %d is apart from its group", v)
				}
			}
			o.Overlap = new(2)
			b, err := partsFromDisk(t.Context(), t, c.w, k, o)
			if err != nil {
				t.Fatal(err)
			}
			for p := range c.parts {
				own, _ := partRows(apart, p)
				if len(own) > n/c.parts*21/20+c.groups {
					t.Errorf("part %d has %d of %d vertices", p, len(own), n)
				}
				vertices, rows := partRows(b, p)
				if !slices.Equal(vertices, graph.Spread(nil, sparse.Open(c.w), own, 2, 2*len(own))) {
					t.Fatalf("part %d is not extended by what it reaches", p)
				}
				checkOwnBasis(t, b, p, rows, sparse.Seal[csr.Matrix](sparse.Open(c.w).Sub(nil, vertices)))
			}
		})
	}
}

func checkOwnBasis(t *testing.T, b *basis.Parts, part int, rows []int, own *csr.Matrix) {
	t.Helper()
	values := b.Values[b.First[part]:b.First[part+1]]
	want, err := basis.Directed(t.Context(), own, len(values), &basis.Options{Component: basis.All})
	if err != nil {
		t.Fatal(err)
	}
	got := mat.NewDense(len(rows), len(values), nil)
	for at, row := range rows {
		got.SetRow(at, b.Vectors.RawRowView(row)[:len(values)])
	}
	if !mat.EqualApprox(got, want.Vectors, 1e-6) || math.Abs(slices.Max(values)-slices.Max(want.Values)) > 1e-9 {
		t.Errorf("part %d does not have its own basis", part)
	}
}

func TestPartsInPassesResume(t *testing.T) {
	w := workload.Rooms(30, 2)
	o := basis.PassOptions{Parts: 6, Scratch: t.TempDir()}
	want, err := partsFromDisk(t.Context(), t, w, 20, o)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o.Progress = func(p eigenwalk.Progress) {
		if strings.HasSuffix(p.Stage, "part 2 of 6") {
			cancel()
		}
	}
	if _, err := partsFromDisk(ctx, t, w, 20, o); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	o.Progress = func(p eigenwalk.Progress) {
		if !strings.HasPrefix(p.Stage, "pass") {
			t.Errorf("%s was done again", p.Stage)
		}
	}
	got, err := partsFromDisk(t.Context(), t, w, 20, o)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the error is %v, or the bits differ", err)
	}
}
