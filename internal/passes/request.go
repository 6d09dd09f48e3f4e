package passes

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
	"github.com/eigenwalk/eigenwalk/internal/streamed"
)

// The kinds of package laplacian, and the components of package basis.
const (
	normalized, combinatorial, randomWalk, beltrami = "normalized", "combinatorial", "random-walk", "beltrami"
	all, largest                                    = "all", "largest"
)

// Request says what is wanted. Its fields are as in the options of packages basis and perron.
type Request struct {
	K                    int // 0 for the stationary vector alone
	Undirected, Rates    bool
	Laplacian, Component string
	Eta, Tolerance       float64
	Seed                 uint64

	Memory int64 // that any one step may take; by default, the limit of the job that prepares
	Parts  int   // a power of two, in place of the number that should be fastest
}

func invalid(name, format string, args ...any) error {
	return &eigenwalk.ArgumentError{Name: name, Problem: fmt.Sprintf(format, args...)}
}

// settle fills in the defaults, and checks all that does not depend on the graph.
func (r *Request) settle(j *job.Job) error {
	r.Laplacian = cmp.Or(r.Laplacian, normalized)
	r.Memory = cmp.Or(r.Memory, int64(j.Left()))
	kinds := []string{normalized, combinatorial}
	if r.Undirected {
		kinds = append(kinds, randomWalk, beltrami)
	}
	teleports := r.Eta != 0 && r.Eta != 1
	switch {
	case !slices.Contains(kinds, r.Laplacian):
		return invalid("the Laplacian", "is %q, but for this graph must be one of %v", r.Laplacian, kinds)
	case !slices.Contains([]string{"", all, largest}, r.Component):
		return invalid("the component", "is %q, but must be %s or %s", r.Component, largest, all)
	case r.Undirected && teleports:
		return invalid("eta", "is for directed Laplacians: an undirected one does not teleport")
	case r.Rates && teleports:
		return invalid("eta", "must be 1 for rates: a continuous-time chain does not teleport")
	}
	return par.First([]error{markov.CheckEta(r.Eta), spectral.CheckTolerance(r.Tolerance)})
}

func (r *Request) checkSize(n int) error {
	if r.K == 0 {
		return nil
	}
	if n == 1 {
		return invalid("the graph", "has one vertex, and so no parts")
	}
	return sparse.CheckCount("k", r.K, n)
}

// width returns how many vectors are iterated, beside the null vector: those wanted, and a few guards that show the
// gap after them and take up values that are out of order.
func (r *Request) width() int {
	const wantedPerGuard = 20
	return par.Pieces(r.K+r.K/wantedPerGuard, kernel.Panel) * kernel.Panel
}

// goal says what parts suit a graph.
func (r *Request) goal(g streamed.Summary) streamed.Goal {
	const (
		// The more parts for each vector, the fewer rounds. Many are also work for many machines.
		partsPerVector, leastParts, mostParts = 8, 128, 1024
		// A smaller part is not worth its objects, and a larger one is slow outside the cache.
		smallestPart, largestPart = 1 << 13, 1 << 18
	)
	parts := min(mostParts, max(leastParts, partsPerVector*r.K, g.N/largestPart))
	parts = min(1<<bits.Len(uint(parts-1)), max(2, g.N/smallestPart))
	degree := float64(g.Entries) / float64(g.N)
	return streamed.Goal{
		Parts:          cmp.Or(r.Parts, parts),
		Memory:         float64(r.Memory),
		InterfaceBytes: r.interfaceBytes,
		PartBytes:      func(vertices, boundary float64) float64 { return r.stepBytes(vertices, boundary, degree) },
	}
}

// interfaceBytes returns the most memory that eliminating the interface takes.
func (r *Request) interfaceBytes(plan *frontal.Plan) float64 {
	if r.Undirected {
		return denseFactorBytes(plan)
	}
	return markov.GTHBytes(plan)
}

// denseFactorBytes is for a factor whose fronts are so large that their indices do not count.
func denseFactorBytes(plan *frontal.Plan) float64 { return 8 * (plan.Entries + plan.WorkingEntries()) }

// stepBytes guesses the memory of a part's step, before it is ordered.
func (r *Request) stepBytes(vertices, boundary, degree float64) float64 {
	const (
		perVertex, perEntry = 250, 40 // the graph, beside its transpose; its plan and vectors
		// The factor has more entries in a row, the more the part is like a mesh, whose boundary is 4·√vertices.
		leastFill, fillPerRoot, mostRoots = 25, 10, 8
		boundaryBlocks                    = 5 // the last front, and the updates that wait for it
	)
	fill := leastFill + fillPerRoot*min(mostRoots, boundary/math.Sqrt(1+vertices))
	columns := 2*float64(r.width()) + 2*kernel.Panel
	passing := max(columns*vertices, boundaryBlocks*boundary*boundary) // the fronts go before the vectors come
	return vertices*(perVertex+perEntry*degree+8*fill) + 8*passing
}

// diskBytes bounds the room that a job takes at once, but for the interface's elements.
func (r *Request) diskBytes(g streamed.Summary) float64 {
	const partEntry, partVertex = 24, 100 // an entry may need its mirror too
	n, entries := float64(g.N), float64(g.Entries)
	parts := partEntry*entries + partVertex*n
	cutting := 2 * streamed.EntryBytes * entries
	if r.keepsInput() {
		cutting += parts
	}
	vectors := 0.0
	if r.K > 0 {
		vectors = 2 * 8 * n * float64(r.width()+mostKnown) // the old spaces and the new
	}
	return max(cutting, streamed.EntryBytes*entries+parts, parts+vectors)
}

// keepsInput reports whether the graph may have to be cut again, without some of its vertices.
func (r *Request) keepsInput() bool {
	return r.Component == largest || r.K == 0 && (r.Eta == 0 || r.Eta == 1)
}
