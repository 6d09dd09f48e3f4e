package matio

import (
	"context"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// SavePartBasis is SaveBasis for a basis in parts. The labels are by vertex.
func SavePartBasis(ctx context.Context, path string, b *spectrum.Parts, labels Labels) error {
	s, err := partSheet(b, dense.From(b.Vectors), labels)
	if err != nil {
		return err
	}
	s.labels = append(labels.Select(b.Vertex), Label{Name: "vertex", Numbers: b.Vertex},
		Label{Name: "part", Numbers: b.Part})
	return s.save(ctx, path)
}

// partSheet checks the labels by vertex, and returns a sheet that still lacks those by row.
func partSheet(b *spectrum.Parts, vectors dense.Matrix, labels Labels) (sheet, error) {
	details := append(stamp("basis in parts"), floats("values", b.Values), ints("first", b.First),
		integer("size", b.Size))
	for _, l := range labels {
		if l.len() != b.Size {
			return sheet{}, badLabel(l, b.Size)
		}
	}
	return sheet{name: "vectors", values: vectors, details: append(details, recipeArrays(b.Recipe)...)}, nil
}

// storedPartSheet is the sheet of a stored basis in parts, but for its bands.
func storedPartSheet(stored *spectrum.Stored, labels Labels) (sheet, error) {
	parts := stored.Parts
	b := &spectrum.Parts{First: parts.First, Values: stored.Values, Size: stored.Size, Recipe: stored.Recipe}
	s, err := partSheet(b, dense.Matrix{Rows: stored.Rows, Cols: parts.Width}, labels)
	vertex := func(row int) int { return int(parts.Vertex[row]) }
	for _, l := range labels {
		byRow := Computed(l.Name, stored.Rows, func(row int) int { return l.number(vertex(row)) })
		if l.Text != nil {
			byRow = Label{Name: l.Name, Text: sparse.Gather(l.Text, parts.Vertex)}
		}
		s.labels = append(s.labels, byRow)
	}
	s.labels = append(s.labels, Computed("vertex", stored.Rows, vertex),
		Computed("part", stored.Rows, func(row int) int { return int(parts.Part[row]) }))
	return s, err
}

// LoadPartBasis reads what SavePartBasis wrote to a .npz file. The labels are by row.
func LoadPartBasis(ctx context.Context, path string) (*spectrum.Parts, Labels, error) {
	return load(ctx, path, "basis in parts", (*archive).parts)
}

func (a *archive) parts() *spectrum.Parts {
	vectors := a.vectors()
	b := &spectrum.Parts{
		Vectors: vectors.Gonum(),
		Vertex:  a.ints("vertex", vectors.Rows),
		Part:    a.ints("part", vectors.Rows),
		First:   a.ints("first", anyLength),
		Values:  a.floats("values", anyLength),
		Size:    int(a.number("size")),
		Recipe:  a.recipe(),
	}
	if !slices.IsSorted(b.Vertex) || !slices.IsSorted(b.First) || slices.ContainsFunc(b.Part, func(p int) bool {
		return p < 0 || p+1 >= len(b.First) || b.First[p] < 0 ||
			b.First[p+1] > min(len(b.Values), b.First[p]+vectors.Cols)
	}) {
		a.fail("its parts do not fit its vectors")
	}
	if a.err == nil &&
		(b.Vertex[0] < 0 || b.Vertex[len(b.Vertex)-1] >= b.Size ||
			b.First[0] != 0 || b.First[len(b.First)-1] != len(b.Values)) {
		a.fail("its vertices or its features do not fit its size")
	}
	return b
}
