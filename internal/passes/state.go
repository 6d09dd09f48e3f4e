package passes

import (
	"fmt"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// kind names the objects that a pass makes, one for each part.
type kind string

const (
	tasks       kind = "task"     // from the coordinator to a step
	outcomes    kind = "outcome"  // and back; a step stores it last
	outlines    kind = "outline"  // a part's vertices, and where its edges are
	graphs      kind = "graph"    // the part in its order of elimination
	labels      kind = "labels"   // each vertex's component within the part
	stationary  kind = "psi"      // in proportion
	complements kind = "schur"    // of the chain or of the shifted Laplacian, on the boundary
	spaces      kind = "space"    // Z
	vectors     kind = "vectors"  // X, before its last rotation
	interfaces  kind = "between"  // one for the whole cut
	owners      kind = "owners"   // likewise: each vertex's part
	keptLists   kind = "kept"     // likewise: which of the input's vertices were cut
	finishes    kind = "rotation" // one for the job
)

func (k kind) name(pass, part int) string { return fmt.Sprintf("%s-%d-%d", k, pass, part) }

func stateName(pass int) string { return fmt.Sprint("state-", pass) }

// The steps.
const (
	ordering     = "ordering"
	censoring    = "censoring the chain"
	substituting = "finding the stationary vector"
	reducing     = "factoring"
	improving    = "improving the vectors"
	expanding    = "expanding and checking the vectors"
	counting     = "counting the eigenvalues"
)

// state is the small data that all steps of a pass share. The coordinator derives it from the last.
type state struct {
	Pass     Pass
	Obsolete []string // objects that no later step reads
	Scale    spectrum.Scale

	N          int // vertices that were cut
	Components int // of the Laplacian
	// The passes that made the objects in use. Restricted says that some vertices were left out.
	CutIn, PsiIn, ComplementsIn, SpacesIn, VectorsIn int
	Restricted                                       bool

	Damping float64 // η, which is 1 by default until the components are known; 0 if undirected
	// The stored ψ sums to Total. Jumps is the stationary probability of a jump.
	Total, Jumps float64
	// Unit is a power of two that the combinatorial Laplacian is divided by, to bring its norm near 1.
	Unit       float64
	MeanDegree float64

	Search search
}

// task is what the coordinator tells one step.
type task struct {
	Psi []float64 // on the boundary

	// A column for each vector: its values on the boundary, and the coordinates of (L − σ)·x in the space.
	Boundary, Sources dense.Matrix
	// Null is the multiple of z that rounding adds to each, since L − σ is nearly singular there.
	Null dense.Matrix
}

// outcome is what a step tells the coordinator. Each kind of step fills some of it.
type outcome struct {
	Written, Read int64

	Classes localClasses
	Psi     localPsi

	Pivots     pivots
	Projection projection
	Distances  []float64 // squared, of each vector from the space that it came from
	Check      localCheck
	Leaders    []leader
}

// localPsi sums up a part's share of the stationary vector.
type localPsi struct {
	Range                          markov.Range
	Sum, Jumps, Residual, Weighted float64   // Weighted is the sum of what was stored
	Inflow                         []float64 // to the boundary, along the part's edges
}
