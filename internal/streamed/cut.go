package streamed

import (
	"math"
	"math/bits"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/cut"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

const (
	// vertexBytes is the most memory that cutting takes for each vertex, beside the small graphs.
	vertexBytes = 28
	// halvingSlack and refiningSlack let a cut go out of its way for a wall.
	halvingSlack, refiningSlack = 0.05, 0.1
	// bandEntryBytes and bandVertexBytes are the memory of refining a band.
	bandEntryBytes, bandVertexBytes = 80, 80
	// mostEntries of the interface's factor, for each vertex of the graph, keep the work between passes a small share.
	mostEntries = 6
	// fewParts are worth a larger interface, since with fewer the eigenvectors take many more passes.
	fewParts = 16
)

// Goal says what parts are wanted.
type Goal struct {
	Parts  int     // if the interface is then small and each part fits; a power of two
	Memory float64 // for a part's step, or for the interface's
	// InterfaceBytes and PartBytes guess the memory of those steps.
	InterfaceBytes func(*frontal.Plan) float64
	PartBytes      func(vertices, boundary float64) float64
}

// depths returns the fewest halvings after which a part could fit, and the most that are worth trying.
func (o Goal) depths(n int) (least, most int) {
	const allowance = 2 // halvings, for parts that are uneven or have long boundaries
	for least = 1; n>>least > 1 && o.PartBytes(float64(n>>least), 0) > o.Memory; {
		least++
	}
	most = bits.Len(uint(o.Parts)) - 1
	if least > 1 {
		most = max(most, least+allowance)
	}
	return least, max(least, most)
}

// halves is a division by repeated halving. A part's number has a bit for each.
type halves struct {
	part  []int32 // by vertex
	depth int
}

// edge joins two vertices.
type edge struct{ from, to int32 }

// Cut divides the graph, and returns each vertex's part, in the job's arena. It returns an InterfaceError if the
// interface could not be factored in memory.
func (g *Graph) Cut(goal Goal) (part []int32, between *Interface, err error) {
	least, most := goal.depths(g.N)
	h, err := g.halve(least, most, goal.Memory)
	if err != nil {
		return nil, nil, err
	}
	var crossing []edge
	err = g.eachEdge("finding the interface", func(rows, cols []int32) {
		for at, row := range rows {
			if h.part[row] != h.part[cols[at]] {
				crossing = append(crossing, edge{row, cols[at]})
			}
		}
	})
	if err != nil {
		return nil, nil, err
	}
	between, err = g.chooseDepth(&h, crossing, least, goal)
	if err != nil {
		return nil, nil, err
	}
	between.dropEmptyParts(h.part)
	return h.part, between, nil
}

// halve cuts the graph of the clusters, and then refines the cut vertex by vertex. It halves as often as the memory
// for that allows.
func (g *Graph) halve(least, most int, memory float64) (halves, error) {
	spare := g.spare(memory)
	c, err := g.shrink(1<<most, 1, spare)
	if err != nil {
		return halves{}, err
	}
	defer mem.Release(g.Arena(), c.size)
	ofCluster, err := cut.Nested(g.Job, c.small, most, halvingSlack)
	if err != nil {
		return halves{}, err
	}
	perVertex := bandVertexBytes + bandEntryBytes*float64(g.Entries)/float64(g.N)
	for depth := most; ; depth-- {
		b := newBand(c.clusters, c.links, ofCluster, 1<<depth)
		if c.whole && perVertex*float64(b.vertices) <= spare {
			return halves{c.of, depth}, g.refine(b)
		}
		if depth == least {
			return halves{}, g.refuse(c.clusters, ofCluster, depth, memory)
		}
		for at := range ofCluster {
			ofCluster[at] /= 2
		}
	}
}

// band is the clusters that touch another part.
type band struct {
	clusters
	part     []int32 // by cluster
	parts    int
	inside   []bool // by cluster
	vertices int
}

func newBand(c clusters, links *sparse.Matrix, part []int32, parts int) *band {
	b := &band{clusters: c, part: part, parts: parts, inside: make([]bool, len(part))}
	for own := range links.Rows {
		others, _ := links.Row(own)
		for _, other := range others {
			if part[own] != part[other] {
				b.inside[own] = true
				b.inside[other] = true
			}
		}
	}
	for at, size := range c.size {
		if b.inside[at] {
			b.vertices += int(size)
		}
	}
	return b
}

// refine improves the cut on a graph of the band's vertices, and one more for the rest of each part. It replaces
// each vertex's cluster by its part.
func (g *Graph) refine(b *band) error {
	node := b.of
	part := par.Fill(nil, b.parts, func(p int) int32 { return int32(p) })
	weights := make([]float64, b.parts+b.vertices)
	for v, cluster := range b.of {
		node[v] = b.part[cluster]
		if b.inside[cluster] {
			node[v] = int32(len(part))
			part = append(part, b.part[cluster])
		}
		weights[node[v]]++
	}
	var t sparse.Triplets
	err := g.eachEdge("refining the cut", func(rows, cols []int32) {
		for at, row := range rows {
			if from, to := node[row], node[cols[at]]; from != to {
				t.Add(int(from), int(to), 1)
			}
		}
	})
	if err != nil {
		return err
	}
	small := cut.Weighted(g.Pool, t.Compress(g.Pool, len(part), len(part)))
	small.WeighVertices(par.Fill(nil, len(part), func(at int) float64 { return max(1, weights[at]) }), 1)
	if err := cut.Refine(g.Job, small, part, b.parts, refiningSlack); err != nil {
		return err
	}
	for v := range node {
		node[v] = part[node[v]]
	}
	return nil
}

// refuse counts the interface of a cut that is too long to work with. Its first separator would be a dense block.
func (g *Graph) refuse(c clusters, part []int32, depth int, memory float64) error {
	const inInterface, inFirst = 1, 2
	marks := make([]uint8, g.N)
	err := g.eachEdge("finding the interface", func(rows, cols []int32) {
		for at, row := range rows {
			a, b := part[c.of[row]], part[c.of[cols[at]]]
			higher := row
			if b > a {
				higher = cols[at]
			}
			if a>>(depth-1) != b>>(depth-1) {
				marks[higher] = inFirst
			} else if a != b {
				marks[higher] = max(marks[higher], inInterface)
			}
		}
	})
	if err != nil {
		return err
	}
	var counts [3]int
	for _, mark := range marks {
		counts[mark]++
	}
	first := float64(counts[inFirst])
	return g.blame(&eigenwalk.InterfaceError{
		Vertices: g.N - counts[0],
		Needed:   int64(min(math.MaxInt64/2, max(memory, 8*first*first))),
		Limit:    int64(memory),
	})
}

// blame returns a refusal as it is; or as a lack of memory, if the interface is no larger than a planar graph's.
func (g *Graph) blame(e *eigenwalk.InterfaceError) error {
	const planarRoots = 16 // of the order, in the interface between a few dozen parts
	if float64(e.Vertices) > planarRoots*math.Sqrt(float64(g.N)) {
		return e
	}
	return &eigenwalk.MemoryError{What: "even the work in passes", Needed: e.Needed, Limit: e.Limit}
}

// chooseDepth undoes halvings until the interface is small, as far as the parts then fit.
func (g *Graph) chooseDepth(h *halves, crossing []edge, least int, goal Goal) (*Interface, error) {
	sizes := make([]int, 1<<h.depth)
	for _, p := range h.part {
		sizes[p]++
	}
	var best *Interface
	refusal := &eigenwalk.InterfaceError{Needed: math.MaxInt64, Limit: int64(goal.Memory)}
	for undone := 0; h.depth-undone >= least; undone++ {
		partOf := func(v int32) int32 { return h.part[v] >> undone }
		crossing = slices.DeleteFunc(crossing, func(e edge) bool { return partOf(e.from) == partOf(e.to) })
		between, plan, err := newInterface(g.Job, crossing, partOf, len(sizes)>>undone)
		if err != nil {
			return nil, err
		}
		for p, size := range sizes {
			between.Sizes[p>>undone] += size
		}
		needed := goal.InterfaceBytes(plan)
		for p, size := range between.Sizes {
			needed = max(needed, goal.PartBytes(float64(size), float64(len(between.Boundaries[p]))))
		}
		if needed > goal.Memory {
			if needed < float64(refusal.Needed) {
				refusal.Vertices = len(between.Vertices)
				refusal.Needed = int64(needed)
			}
			continue
		}
		best = between
		if plan.Entries <= mostEntries*float64(g.N) || len(best.Sizes) <= fewParts {
			break
		}
	}
	if best == nil {
		return nil, g.blame(refusal)
	}
	undone := h.depth - (bits.Len(uint(len(best.Sizes))) - 1)
	for v := range h.part {
		h.part[v] >>= undone
	}
	return best, nil
}
