package streamed

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/store"
)

const (
	// batchEntryBytes is the memory of an entry that waits to be sorted by part.
	batchEntryBytes = 2*EntryBytes + 4
	// mostBatch entries give each of a thousand parts an object of useful size.
	mostBatch = 1 << 24
)

// Edges says where a part's edges are stored.
type Edges struct {
	Objects []string
	Entries int
}

// Degrees returns each vertex's sum of weights, in the job's arena: of the edges out of it, or in the undirected
// graph (W + Wᵀ)/2. If by is not nil, it first divides entry (i, j) by by[i]·by[j].
func (g *Graph) Degrees(undirected bool, by []float64) ([]float64, error) {
	degrees := mem.Make[float64](g.Arena(), g.N)
	return degrees, g.each("summing the rows", true, func(chunk sparse.Triplets) error {
		for at, weight := range chunk.Val {
			row, col := chunk.Row[at], chunk.Col[at]
			if weight < 0 {
				continue
			}
			if by != nil {
				weight = weight / by[row] / by[col]
			}
			if undirected {
				weight /= 2
				degrees[col] += weight
			}
			degrees[row] += weight
		}
		return nil
	})
}

// Distribute stores each part's edges under a prefix. It also returns the vertices inside each part, in rising order.
// An edge's end is its place in that list; or, on the interface, −1 − its position.
func (g *Graph) Distribute(prefix string, part []int32, f *Interface, memory float64) ([]Edges, [][]int32, error) {
	parts := len(f.Sizes)
	owners := sparse.Gather(part, f.Vertices)
	for _, v := range f.Vertices {
		part[v] = int32(parts)
	}
	inside := graph.Components{Label: part, Count: parts + 1}.InOrder()
	place := inside.Place
	for at, v := range f.Vertices {
		part[v] = owners[at]
		place[v] = int32(-1 - at)
	}
	b := g.newBatch(prefix, parts, memory)
	defer b.release()
	err := g.each("sorting the edges by part", true, func(chunk sparse.Triplets) error {
		for at, weight := range chunk.Val {
			row, col := chunk.Row[at], chunk.Col[at]
			own := part[row]
			if place[row] < 0 && place[col] >= 0 {
				own = part[col]
			}
			b.add(own, place[row], place[col], weight)
		}
		return b.err
	})
	b.flush()
	return b.edges, par.Fill(nil, parts, inside.Members), cmp.Or(err, b.err)
}

// batch is some edges on their way to their parts.
type batch struct {
	*Graph
	prefix          string
	edges           []Edges
	waiting, sorted sparse.Triplets
	parts           []int32 // of those waiting
	err             error   // the first
}

func (g *Graph) newBatch(prefix string, parts int, memory float64) *batch {
	room := int(max(1, min(mostBatch, float64(g.Entries), memory/4/batchEntryBytes)))
	return &batch{
		Graph:   g,
		prefix:  prefix,
		edges:   make([]Edges, parts),
		waiting: newTriplets(g.Arena(), room),
		sorted:  newTriplets(g.Arena(), room),
		parts:   mem.Make[int32](g.Arena(), room)[:0],
	}
}

func (b *batch) add(part, row, col int32, weight float64) {
	b.waiting.Add(int(row), int(col), weight)
	b.parts = append(b.parts, part)
	if len(b.parts) == cap(b.parts) {
		b.flush()
	}
}

func (b *batch) release() {
	release(b.Arena(), b.waiting)
	release(b.Arena(), b.sorted)
	mem.Release(b.Arena(), b.parts)
}

// flush stores the edges that wait.
func (b *batch) flush() {
	starts := make([]int, len(b.edges)+1)
	for _, p := range b.parts {
		starts[p+1]++
	}
	for p := range b.edges {
		starts[p+1] += starts[p]
	}
	next := slices.Clone(starts)
	sorted := b.sorted.Slice(0, len(b.parts))
	for at, p := range b.parts {
		to := next[p]
		sorted.Row[to], sorted.Col[to], sorted.Val[to] = b.waiting.Row[at], b.waiting.Col[at], b.waiting.Val[at]
		next[p]++
	}
	b.waiting = b.waiting.Slice(0, 0)
	b.parts = b.parts[:0]
	errs := par.Map(b.Pool, len(b.edges), 1, func(p, _ int) error {
		if starts[p] == starts[p+1] || b.err != nil {
			return b.err
		}
		e := &b.edges[p]
		name := fmt.Sprintf("%s-%d-%d", b.prefix, p, len(e.Objects))
		e.Objects = append(e.Objects, name)
		e.Entries += starts[p+1] - starts[p]
		return putTriplets(b.client, name, sorted.Slice(starts[p], starts[p+1]))
	})
	b.err = cmp.Or(b.err, par.First(errs))
}

// Load returns a part's checked weights, on the listed vertices. place finds an edge's stored end in that list.
func (e Edges) Load(j *job.Job, from *store.Client, vertices []int32, place func(int32) int) (*sparse.Matrix, error) {
	const copies = 3 // as a list, as rows, and without zeros
	n := len(vertices)
	if err := j.Fits("a part", copies*sparse.Bytes(n, e.Entries)); err != nil {
		return nil, err
	}
	t := newTriplets(j.Arena(), e.Entries)
	for _, name := range e.Objects {
		more, err := getTriplets(from, name, t.Slice(len(t.Val), len(t.Val)), true)
		if err != nil {
			return nil, err
		}
		t = t.Slice(0, len(t.Val)+len(more.Val))
	}
	for _, ends := range [][]int32{t.Row, t.Col} {
		for at, v := range ends {
			ends[at] = int32(place(v))
		}
	}
	given := t.Compress(j.Pool, n, n)
	mem.Release(j.Arena(), t.Row)
	weights, err := markov.Edges(j, given)
	if entry, bad := errors.AsType[*eigenwalk.EntryError](err); bad {
		entry.Row = int(vertices[entry.Row])
		entry.Col = int(vertices[entry.Col])
	}
	return weights, err
}
