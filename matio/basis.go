package matio

import (
	"context"
	"slices"
	"strings"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/npy"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// SaveBasis writes a basis, with any labels for its rows. A .npz file holds all of it, and loads
// back; the other formats hold the vectors.
func SaveBasis(ctx context.Context, path string, b *spectrum.Basis, labels Labels) error {
	var psi []npy.Named
	if b.Psi != nil {
		psi = append(psi, floats("psi", b.Psi))
	}
	return basisSheet(b, dense.From(b.Vectors), psi, labels).save(ctx, path)
}

// basisSheet lays out a basis whose vectors, and any stationary vector, are given apart.
func basisSheet(b *spectrum.Basis, vectors dense.Matrix, psi []npy.Named, labels Labels) sheet {
	details := append(stamp("basis"), floats("values", b.Values), number("gap", b.Gap),
		flag("cuts_cluster", b.CutsCluster))
	details = slices.Concat(details, recipeArrays(b.Recipe), psi)
	if b.Space != nil {
		details = append(details, spaceArrays(b.Space)...)
	}
	if b.Vertices != nil {
		vertices := npy.Named{Name: "vertices", Array: Label{Numbers: b.Vertices}.array()}
		details = append(details, vertices, integer("size", b.Size))
		if len(labels) == 0 {
			labels = Labels{{Name: "vertex", Numbers: b.Vertices}}
		}
	}
	return sheet{name: "vectors", values: vectors, labels: labels, details: details}
}

// LoadBasis reads what SaveBasis wrote to a .npz file.
func LoadBasis(ctx context.Context, path string) (*spectrum.Basis, Labels, error) {
	return load(ctx, path, "basis", (*archive).basis)
}

func (a *archive) basis() *spectrum.Basis {
	vectors := a.vectors()
	b := a.basisFacts(vectors.Rows, vectors.Cols)
	b.Vectors = vectors.Gonum()
	if a.has("psi") {
		b.Psi = a.floats("psi", vectors.Rows)
	}
	if a.has("cloud_points") {
		b.Space = a.space(vectors.Cols)
	}
	return b
}

// basisFactNames are the arrays that checkStamp and basisFacts read.
var basisFactNames = strings.Fields("content format_version values gap cuts_cluster vertices size " +
	"laplacian eta residual perron_method eigs_method cost tolerance")

// basisFacts returns a basis of k vectors with so many rows, less its large arrays.
func (a *archive) basisFacts(rows, k int) *spectrum.Basis {
	b := &spectrum.Basis{
		Values: a.floats("values", k),
		Gap:    a.number("gap"), CutsCluster: a.number("cuts_cluster") != 0, Recipe: a.recipe(),
	}
	if a.has("vertices") {
		b.Vertices = a.ints("vertices", rows)
	}
	if a.has("size") {
		b.Size = int(a.number("size"))
	}
	if !slices.IsSorted(b.Vertices) {
		a.fail("its vertices are not in rising order")
	}
	if slices.ContainsFunc(b.Vertices, func(v int) bool { return v < 0 }) {
		a.fail("it has a negative vertex")
	}
	return b
}

func spaceArrays(s *spectrum.Space) []npy.Named {
	return []npy.Named{
		{Name: "cloud_axes", Array: npy.Strings(s.Axes, len(s.Axes))},
		{Name: "cloud_points", Array: floatArray(dense.From(s.Points))},
		floats("cloud_scale", s.Scale),
		flag("cloud_cosine", s.Cosine),
		integer("cloud_neighbours", s.Neighbours),
		number("cloud_width", s.Width),
		flag("cloud_directed", s.Directed),
		floats(
			"cloud_reach",
			s.Reach,
		),
		floats("cloud_mass", s.Mass),
		ints("cloud_rows", s.Rows),
		floats("cloud_mu", s.Mu),
	}
}

func (a *archive) space(k int) *spectrum.Space {
	points := a.matrix("cloud_points", anyLength, anyLength)
	return &spectrum.Space{
		Axes:       a.arrays["cloud_axes"].Texts(),
		Points:     points.Gonum(),
		Scale:      a.floats("cloud_scale", points.Cols),
		Cosine:     a.number("cloud_cosine") != 0,
		Neighbours: int(a.number("cloud_neighbours")),
		Width:      a.number("cloud_width"),
		Directed:   a.number("cloud_directed") != 0,
		Reach:      a.floats("cloud_reach", points.Rows),
		Mass:       a.floats("cloud_mass", points.Rows),
		Rows:       a.ints("cloud_rows", points.Rows),
		Mu:         a.floats("cloud_mu", k),
	}
}

func flag(name string, set bool) npy.Named {
	if set {
		return integer(name, 1)
	}
	return integer(name, 0)
}

func recipeArrays(r spectrum.Recipe) []npy.Named {
	c := r.Cost
	arrays := []npy.Named{
		word("laplacian", r.Laplacian), number("eta", r.Eta), number("residual", r.Residual),
		word("perron_method", r.Perron), word("eigs_method", c.Method),
		ints("cost", []int{c.Components, c.Products, c.Factorisations, int(c.FactorEntries), c.RandomBlocks}),
	}
	if r.Tolerance != 0 {
		arrays = append(arrays, number("tolerance", r.Tolerance))
	}
	return arrays
}

func (a *archive) recipe() spectrum.Recipe {
	c := append(a.ints("cost", 5), 0, 0, 0, 0, 0)
	r := spectrum.Recipe{
		Laplacian: spectrum.Kind(a.word("laplacian")), Eta: a.number("eta"), Residual: a.number("residual"),
		Perron: spectrum.PerronMethod(a.word("perron_method")),
		Cost: spectrum.Cost{
			Method: spectrum.EigsMethod(a.word("eigs_method")), Components: c[0], Products: c[1],
			Factorisations: c[2], FactorEntries: int64(c[3]), RandomBlocks: c[4],
		},
	}
	if _, saved := a.arrays["tolerance"]; saved {
		r.Tolerance = a.number("tolerance")
	}
	return r
}
