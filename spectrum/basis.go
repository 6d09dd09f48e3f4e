// Package spectrum holds bases as data, apart from the solvers that compute them, so that a program
// can load and use one without compiling those. Package basis builds them, and has the same types
// under the same names.
package spectrum

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Functions is any set of functions on a graph's vertices. Every basis here is one.
type Functions interface {
	Dims() (vertices, features int)
	// Row passes add each run of a vertex's values that is not all zero, with the index of its first.
	// Vertices are numbered as in the whole graph, and one that the basis left out has no run.
	Row(vertex int, add func(first int, values []float64))
}

// Basis is k functions on the vertices of a graph, smoothest first.
type Basis struct {
	Values  []float64  // the eigenvalues, ascending
	Vectors *mat.Dense // row i holds the features of vertex i, or of Vertices[i]
	Psi     []float64  // the walk's stationary vector; nil if undirected

	// Vertices says which vertex of the graph each row is, in rising order, and Size how many the
	// graph has. They are nil and 0 if all were kept.
	Vertices []int
	Size     int

	// Gap estimates the distance from the last value to the next. CutsCluster says that the two agree
	// to the accuracy of the values, so that the last vectors are one choice among many.
	Gap         float64
	CutsCluster bool

	// Space is set for a basis of points, which then extends to new ones.
	Space *Space

	// Kept is what basis.Options.KeepParts left for a rebuild, or nil. Set it to nil to free its memory.
	// It is not saved.
	Kept interface{ Bytes() int64 }

	// Workers bounds the goroutines that the methods use; 0 means GOMAXPROCS. It starts as that of the
	// call that made the basis, and is not saved.
	Workers int

	Recipe
}

// Dims returns the numbers of the graph's vertices, kept or not, and of vectors.
func (b *Basis) Dims() (vertices, features int) {
	vertices, features = b.Vectors.Dims()
	if len(b.Vertices) > 0 {
		vertices = max(b.Size, b.Vertices[len(b.Vertices)-1]+1)
	}
	return vertices, features
}

// Row passes the features of a vertex to add, unless it was left out. With Dims, this makes a basis
// for package smdp.
func (b *Basis) Row(vertex int, add func(first int, values []float64)) {
	if row, kept := b.RowOf(vertex); kept {
		add(0, b.Vectors.RawRowView(row))
	}
}

// RowOf returns the row of Vectors that holds a vertex, unless it was left out.
func (b *Basis) RowOf(vertex int) (row int, kept bool) {
	if b.Vertices == nil {
		return vertex, vertex >= 0
	}
	return slices.BinarySearch(b.Vertices, vertex)
}
