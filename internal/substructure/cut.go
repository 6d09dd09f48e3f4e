package substructure

import (
	"cmp"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/order"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

// A part's space has about so many vectors for each vertex of its boundary and each wanted mode, and spareRank more.
const rankPerBoundary, rankPerMode, spareRank = 2.6, 3, 4

func expectedRank(boundary int, modes float64) float64 {
	return rankPerBoundary*float64(boundary) + rankPerMode*modes + spareRank
}

// Costs are in the units of package order.
const (
	// partCost is fixed for each part, and vertexCost is that of copying and analysing one of its vertices.
	partCost, vertexCost = 100_000, 200
	// orthogonalisingCost is for each vertex and each two vectors of a part's space, and expandingCost for each
	// vertex, vector and wanted pair.
	orthogonalisingCost, expandingCost = 0.17, 0.03
	// smallEigenproblems, of the order of its space, are solved for each part.
	smallEigenproblems = 6
	// A row costs Lanczos rowCost·k + rowSquareCost·k².
	rowCost, rowSquareCost = 60, 0.5
)

// forcedRoots, times the root of the order, is the size of a part that is taken though it gains nothing.
const forcedRoots = 8

// Cut splits a matrix's vertices into parts, which no entry joins, and the interface between them. A part is a
// subtree of the order of elimination.
type Cut struct {
	pieces []piece // dearest first
	shared []int32 // the interface
	place  []int32 // of each vertex, in its part or in the interface

	chosenWork float64      // of the cut as it was chosen, before any mending
	inherited  *inheritance // or nil

	// Bytes is about the memory of the parts' spaces.
	Bytes float64
}

// piece is where a part lies in the graph.
type piece struct {
	vertices []int32
	boundary []int32 // the vertices of the interface that it touches
	tree     *order.Tree
}

// subtree is what the choice knows of a front and those below it.
type subtree struct {
	vertices, entries float64
	factoring         float64
	best              float64 // the least cost of its vertices, in one part or several
	whole             bool    // that is as one part
	rank, solved      float64 // the vectors of its space, and the columns of the blocks that find them
}

// Choose finds the cheapest cut for k pairs. It returns nil if that has no parts, or gains less than leastGain.
// If that is 0, it takes small parts even where they gain nothing.
func Choose(pool *par.Pool, plan *frontal.Plan, k int, leastGain float64) *Cut {
	parents := plan.Parents()
	n := float64(len(plan.Order))
	perRow := float64(k) * (rowCost + rowSquareCost*float64(k))
	perEntry := spectral.SolveCost * float64(k) / 2 // Lanczos solves for about four vectors a pair
	trees := mem.Make[subtree](pool.Arena(), len(plan.Fronts))
	defer mem.Release(pool.Arena(), trees)
	for id := range trees {
		f, t := &plan.Fronts[id], &trees[id]
		node := order.Node{Width: f.Width, Border: f.Border}
		t.vertices += float64(f.Width)
		t.entries += node.Entries()
		t.factoring += node.Cost() / 2
		t.best += float64(f.Width)*perRow + node.Entries()*perEntry + node.Cost()/2
		modes := float64(k) * t.vertices / n
		t.rank = min(t.vertices, expectedRank(int(f.Border), modes))
		// A step finds no more new directions than the boundary has vertices.
		t.solved = t.rank + rankPerMode*modes*(width/min(width, max(1, float64(f.Border)))-1)
		asPart := t.cost(k) + t.rank*(perRow+float64(f.Border)*perEntry)
		forced := leastGain == 0 && t.vertices <= min(forcedRoots*math.Sqrt(n), n/2)
		if f.Border > 0 && (asPart < t.best || forced) {
			t.best, t.whole = asPart, true
		}
		if parent := parents[id]; parent != order.None {
			trees[parent].add(t)
		}
	}
	root := trees[len(trees)-1]
	gain := (n*perRow + root.entries*perEntry + root.factoring) / root.best
	if gain < leastGain || !slices.ContainsFunc(trees, func(t subtree) bool { return t.whole }) {
		return nil
	}
	c := label(pool, plan, parents, trees)
	c.chosenWork = c.work(k)
	return c
}

func (t *subtree) add(child *subtree) {
	t.vertices += child.vertices
	t.entries += child.entries
	t.factoring += child.factoring
	t.best += child.best
}

// cost is that of finding the subtree's space as one part, and of expanding k vectors in it.
func (t *subtree) cost(k int) float64 {
	solving := spectral.SolveCost * t.entries * t.solved / width
	dense := t.rank * (orthogonalisingCost*t.solved + expandingCost*float64(k))
	return partCost + t.factoring + solving + t.vertices*(vertexCost+dense) +
		smallEigenproblems*spectral.DenseCost(int(t.rank))
}

// label makes parts of the highest subtrees that are whole.
func label(pool *par.Pool, plan *frontal.Plan, parents []int32, trees []subtree) *Cut {
	c := &Cut{}
	tops := make([]int32, len(trees)) // by front: the top of its part
	var parts []int32
	for id := len(trees) - 1; id >= 0; id-- {
		tops[id] = order.None
		if parent := parents[id]; parent != order.None {
			tops[id] = tops[parent]
		}
		if tops[id] == order.None && trees[id].whole {
			tops[id] = int32(id)
			parts = append(parts, int32(id))
			c.Bytes += 8 * trees[id].vertices * trees[id].rank
		}
	}
	slices.SortStableFunc(parts, func(a, b int32) int { return cmp.Compare(trees[b].best, trees[a].best) })
	number := sparse.Places(parts, len(trees))
	fronts := graph.Components{Label: make([]int32, len(trees)), Count: len(parts) + 1}
	vertices := graph.Components{Label: mem.Make[int32](pool.Arena(), len(plan.Order)), Count: fronts.Count}
	defer mem.Release(pool.Arena(), vertices.Label)
	for id, top := range tops {
		fronts.Label[id] = int32(len(parts))
		if top != order.None {
			fronts.Label[id] = number[top]
		}
		f := &plan.Fronts[id]
		for _, v := range plan.Order[f.First:][:f.Width] {
			vertices.Label[v] = fronts.Label[id]
		}
	}
	byFront, byVertex := fronts.InOrder(), vertices.InOrder()
	c.shared, c.place = byVertex.Members(len(parts)), byVertex.Place
	c.pieces = par.Map(pool, len(parts), 1, func(part, _ int) piece {
		own := byFront.Members(part)
		p := piece{vertices: byVertex.Members(part)}
		p.tree = &order.Tree{NodeOf: make([]int32, len(p.vertices)), Nodes: make([]order.Node, len(own))}
		for at, id := range own {
			f := &plan.Fronts[id]
			p.tree.Nodes[at] = order.Node{Parent: byFront.Place[parents[id]], Width: f.Width, Border: f.Border}
			for _, v := range plan.Order[f.First:][:f.Width] {
				p.tree.NodeOf[c.place[v]] = int32(at)
			}
		}
		p.tree.Nodes[len(own)-1].Parent = order.None
		p.boundary = sparse.Gather(plan.Order, plan.Border(&plan.Fronts[parts[part]]))
		slices.Sort(p.boundary)
		return p
	})
	return c
}
