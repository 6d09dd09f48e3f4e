package streamed

import (
	"cmp"
	"maps"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/order"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Interface is a set of vertices that has an end of every edge between parts. Every vertex, also of the interface,
// is owned by one part, and every edge lies in one: that of its end inside a part, or else of its start.
type Interface struct {
	Vertices []int32 // in their order of elimination, which gives them their positions
	Tree     order.Tree

	// By part: the positions that it owns or has an edge to, in rising order; and how many vertices it owns.
	Boundaries [][]int32
	Sizes      []int
}

// cover returns few vertices that have an end of each edge. It takes first the vertices with most edges.
// The first vertex is always taken, so that there is one to eliminate last.
func cover(edges []edge, partOf func(int32) int32) map[int32]bool {
	degree := map[int32]int{}
	for _, e := range edges {
		degree[e.from]++
		degree[e.to]++
	}
	type choice struct {
		best, other int32
		degree      int
	}
	choices := make([]choice, len(edges))
	for at, e := range edges {
		from, to := degree[e.from], degree[e.to]
		choices[at] = choice{e.from, e.to, from}
		if cmp.Or(cmp.Compare(to, from), cmp.Compare(partOf(e.to), partOf(e.from))) > 0 {
			choices[at] = choice{e.to, e.from, to}
		}
	}
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(b.degree, a.degree) })
	taken := map[int32]bool{0: true}
	for _, c := range choices {
		if !taken[c.other] {
			taken[c.best] = true
		}
	}
	return taken
}

// newInterface returns the interface between nested parts, and its plan.
func newInterface(j *job.Job, crossing []edge, partOf func(int32) int32, parts int) (*Interface, *frontal.Plan, error) {
	taken := cover(crossing, partOf)
	touched := map[int32][]int32{} // the parts that each vertex is on the boundary of
	for v := range taken {
		touched[v] = []int32{partOf(v)}
	}
	for _, e := range crossing {
		own, other := e.from, e.to
		if !taken[e.to] {
			own, other = e.to, e.from
		}
		if !slices.Contains(touched[other], partOf(own)) {
			touched[other] = append(touched[other], partOf(own))
		}
	}
	f := &Interface{
		Vertices:   slices.Sorted(maps.Keys(taken)),
		Boundaries: make([][]int32, parts),
		Sizes:      make([]int, parts),
	}
	f.dissect(touched)
	plan, err := f.Plan(j)
	if err != nil {
		return nil, nil, err
	}
	j.Hold(-plan.Bytes())
	f.Vertices = sparse.Gather(f.Vertices, plan.Order)
	f.Tree.NodeOf = sparse.Gather(f.Tree.NodeOf, plan.Order)
	for p, boundary := range f.Boundaries {
		f.Boundaries[p] = slices.Sorted(slices.Values(sparse.Gather(plan.Position, boundary)))
	}
	return f, plan, nil
}

// dissect puts each vertex in the last halving that does not separate its parts, and lists the boundaries.
// Halvings are numbered as in a heap, with the parts as its leaves; the tree has them in reverse.
func (f *Interface) dissect(touched map[int32][]int32) {
	parts := int32(len(f.Boundaries))
	nodes := make([]order.Node, 2*parts-1)
	nodeAt := func(heap int32) int32 { return 2*parts - 1 - heap }
	nodes[nodeAt(1)].Parent = order.None
	for heap := int32(2); heap < 2*parts; heap++ {
		nodes[nodeAt(heap)].Parent = nodeAt(heap / 2)
	}
	f.Tree = order.Tree{Nodes: nodes, NodeOf: make([]int32, len(f.Vertices))}
	counted := make([]int, len(nodes)) // 1 + the last vertex in each node's border
	for at, v := range f.Vertices {
		low, high := parts+slices.Min(touched[v]), parts+slices.Max(touched[v])
		for low != high {
			low /= 2
			high /= 2
		}
		f.Tree.NodeOf[at] = nodeAt(low)
		nodes[nodeAt(low)].Width++
		for _, p := range touched[v] {
			f.Boundaries[p] = append(f.Boundaries[p], int32(at))
			for heap := parts + p; heap != low && counted[nodeAt(heap)] != at+1; heap /= 2 {
				counted[nodeAt(heap)] = at + 1
				nodes[nodeAt(heap)].Border++
			}
		}
	}
}

// Plan plans the factorisation of a sum of dense elements, one on each boundary.
func (f *Interface) Plan(j *job.Job) (*frontal.Plan, error) {
	var pattern sparse.Triplets
	for _, boundary := range f.Boundaries {
		if len(boundary) == 0 {
			continue
		}
		first := slices.MinFunc(
			boundary,
			func(a, b int32) int { return cmp.Compare(f.Tree.NodeOf[a], f.Tree.NodeOf[b]) },
		)
		for _, other := range boundary {
			pattern.Add(int(first), int(other), 1)
		}
	}
	n := len(f.Vertices)
	tree := &order.Tree{Nodes: f.Tree.Nodes, NodeOf: slices.Clone(f.Tree.NodeOf)}
	return frontal.FollowLeanly(j, pattern.Compress(j.Pool, n, n), tree)
}

// dropEmptyParts numbers anew the parts that own a vertex.
func (f *Interface) dropEmptyParts(part []int32) {
	var kept []int32
	for p, size := range f.Sizes {
		if size > 0 {
			kept = append(kept, int32(p))
		}
	}
	number := sparse.Places(kept, len(f.Sizes))
	for v, p := range part {
		part[v] = number[p]
	}
	f.Boundaries = sparse.Gather(f.Boundaries, kept)
	f.Sizes = sparse.Gather(f.Sizes, kept)
}
