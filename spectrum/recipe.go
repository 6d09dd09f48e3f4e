package spectrum

import (
	"fmt"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
)

// Recipe says how a basis was made.
type Recipe struct {
	Laplacian Kind
	Eta       float64      // below 1 if the walk teleports; 0 if undirected
	Perron    PerronMethod // empty if undirected
	Residual  float64      // the largest ‖Lx − λx‖
	Tolerance float64      // that was asked for, over the last value; 0 for the default
	Cost      Cost
}

// Kind names a form of Laplacian. Package laplacian has the values.
type Kind string

// PerronMethod names a way to find a stationary vector. Package perron has the values.
type PerronMethod string

// EigsMethod names a route to eigenpairs. Package eigs has the values.
type EigsMethod string

// Cost says what a call of the eigensolver did.
type Cost struct {
	Method         EigsMethod // of the largest connected component
	Components     int        // connected components, which are solved apart
	Products       int        // with a vector: products, or for shift-invert solves
	Factorisations int
	FactorEntries  int64
	RandomBlocks   int // the searches that started from a fresh random block
}

// Evidence says how a call that returned no error knows that it skipped no eigenvalue.
func (c Cost) Evidence() string {
	switch c.Method {
	case "passes":
		return "the signs of the pivots count no other eigenvalue below the last"
	case "outliers":
		return "a further random vector has no weight on any other eigenvalue up to the last"
	case "substructuring":
		return "each part's space has every mode that its pivots count; on those spaces, " + c.search()
	}
	return c.search()
}

func (c Cost) search() string {
	if c.RandomBlocks == 0 {
		return "every eigenvalue was computed"
	}
	return fmt.Sprintf("random block %d found no cluster of its own size, %d, below the last value",
		c.RandomBlocks, kernel.Panel)
}
