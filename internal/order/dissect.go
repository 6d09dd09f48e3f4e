package order

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/cut"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// leafSize is the size at which minimum degree takes over from dissection.
const leafSize = 250

// dissectionSaving is the share of a factorisation that dissection saves on a large mesh.
const dissectionSaving = 2.0 / 3

// dissectionCost estimates the cost of ordering by nested dissection.
func dissectionCost(pattern *sparse.Matrix) float64 {
	const perEntry, perVertex = 28, 200 // for each level
	levels := math.Log2(2 + float64(pattern.Rows)/leafSize)
	return (perEntry*float64(len(pattern.Idx)) + perVertex*float64(pattern.Rows)) * levels
}

// Best returns the ordering that makes ordering and factoring together cheapest: minimum degree, or
// nested dissection where the factorisation is dear enough to pay for it. It returns ErrTooCostly
// if neither is within budget.
func Best(j *job.Job, pattern *sparse.Matrix, budget float64) (*Tree, error) {
	return bestWeighted(j, pattern, nil, 1, budget)
}

// DoorsLast is Best, but leaves a vertex of each door between rooms to the last. Each room is then a subtree,
// with only its doors as border.
func DoorsLast(j *job.Job, pattern *sparse.Matrix, budget float64) (*Tree, error) {
	const meshEntries = 12 // in a row, at most; the search for rooms grows with their square
	if len(pattern.Idx) > meshEntries*pattern.Rows {
		return Best(j, pattern, budget)
	}
	var doors []bool
	if rooms := graph.Rooms(j.Pool, pattern); rooms.Count > 1 {
		doors = par.Fill(j.Pool, pattern.Rows, func(v int) bool {
			return slices.ContainsFunc(
				row(pattern, int32(v)),
				func(u int32) bool { return rooms.Label[u] > rooms.Label[v] },
			)
		})
	}
	return bestWeighted(j, pattern, doors, 1, budget)
}

// bestWeighted is Best where each vertex stands for so many, which makes factoring dearer but not ordering.
// Minimum degree leaves the marked vertices to the last.
func bestWeighted(j *job.Job, pattern *sparse.Matrix, last []bool, weight, budget float64) (*Tree, error) {
	tree, err := constrainedAMD(j, pattern, last, budget)
	if err == nil {
		budget = tree.Cost()
	}
	if dissectionSaving*budget*weight*weight*weight > dissectionCost(pattern) && j.Err() == nil {
		if dissected, failure := dissect(j, pattern, budget); failure == nil {
			return dissected, nil
		}
	}
	return tree, par.First([]error{j.Err(), err})
}

// dissection is one run of nested dissection (George 1973).
type dissection struct {
	*job.Job
	pattern *sparse.Matrix
	budget  float64
	numbers par.FreeList[[]int32] // by vertex: 1 + its number in the current piece, or 0
}

// piece is a leaf, with its own forest, or a separator between two pieces.
type piece struct {
	vertices []int32
	nodes    []Node
	nodeOf   []int32
	halves   []*piece
}

// dissect orders a symmetric pattern by nested dissection. The ordering does not depend on the seed.
func dissect(j *job.Job, pattern *sparse.Matrix, budget float64) (*Tree, error) {
	all := par.Fill(nil, pattern.Rows, func(v int) int32 { return int32(v) })
	top, err := newDissection(j, pattern, budget).split(cut.Pattern(pattern), all, 1)
	if err != nil {
		return nil, err
	}
	t := &Tree{NodeOf: make([]int32, pattern.Rows)}
	t.add(top)
	if t.Cost() > budget {
		return nil, ErrTooCostly
	}
	return t, nil
}

func newDissection(j *job.Job, pattern *sparse.Matrix, budget float64) *dissection {
	return &dissection{
		j,
		pattern,
		budget,
		par.FreeList[[]int32]{New: func() []int32 { return make([]int32, pattern.Rows) }},
	}
}

// Around orders some sets of vertices that do not touch, each by itself, and then the vertices that
// lie between them, as one node.
func Around(j *job.Job, pattern *sparse.Matrix, insides [][]int32, between []int32) (*Tree, error) {
	d := newDissection(j, pattern, math.Inf(1))
	top := &piece{
		vertices: between,
		nodes:    []Node{{Parent: None, Width: int32(len(between))}},
		halves:   make([]*piece, len(insides)),
	}
	if err := par.First(par.Map(j.Pool, len(insides), 1, func(i, _ int) (err error) {
		top.halves[i], err = d.leaf(insides[i], j.Err())
		return err
	})); err != nil {
		return nil, err
	}
	t := &Tree{NodeOf: make([]int32, pattern.Rows)}
	t.add(top)
	return t, nil
}

func (t *Tree) add(p *piece) {
	first := len(t.Nodes)
	for _, half := range p.halves {
		t.add(half)
	}
	if p.halves == nil {
		t.Nodes = appendNodes(t.Nodes, p.nodes)
		for at, v := range p.vertices {
			t.NodeOf[v] = int32(first) + p.nodeOf[at]
		}
	} else if len(p.vertices) > 0 {
		t.adopt(first, p.nodes[0], p.vertices)
	}
}

// split orders the subgraph g, whose vertices are given. path numbers it among all pieces.
func (d *dissection) split(g *cut.Graph, vertices []int32, path uint64) (*piece, error) {
	if err := d.Err(); err != nil || len(vertices) <= leafSize {
		return d.leaf(vertices, err)
	}
	side := cut.Separator(d.Job, g, job.Rand(0, path))
	halves, members := g.Split(d.Pool, side)
	if min(len(members[0]), len(members[1])) == 0 {
		return d.leaf(vertices, nil)
	}
	p := &piece{halves: make([]*piece, 2)}
	for v, own := range side {
		if own == cut.InSeparator {
			p.vertices = append(p.vertices, vertices[v])
		}
	}
	numbers, all := d.withHalo(vertices)
	d.unmark(numbers, all)
	p.nodes = []Node{{Parent: None, Width: int32(len(p.vertices)), Border: int32(len(all) - len(vertices))}}
	const wholeOverFirst = 5 // at the least; the first separator is about a tenth of the whole cost
	if cost := p.nodes[0].Cost(); cost > d.budget || path == 1 && wholeOverFirst*cost > d.budget {
		return nil, ErrTooCostly
	}
	return p, par.First(par.Map(d.Pool, 2, 1, func(s, _ int) (err error) {
		p.halves[s], err = d.split(halves[s], sparse.Gather(vertices, members[s]), 2*path+uint64(s))
		return err
	}))
}

// withHalo numbers some vertices and then their other neighbours, and lists them all.
func (d *dissection) withHalo(vertices []int32) (numbers, all []int32) {
	numbers = d.numbers.Take()
	all = slices.Clone(vertices)
	for at, v := range vertices {
		numbers[v] = int32(at + 1)
	}
	for _, v := range vertices {
		for _, u := range d.pattern.Idx[d.pattern.Ptr[v]:d.pattern.Ptr[v+1]] {
			if numbers[u] == 0 {
				all = append(all, u)
				numbers[u] = int32(len(all))
			}
		}
	}
	return numbers, all
}

func (d *dissection) unmark(numbers, all []int32) {
	for _, v := range all {
		numbers[v] = 0
	}
	d.numbers.Return(numbers)
}

// leaf orders some vertices by minimum degree, with the separators around them counted in the
// degrees (Pellegrini, Roman and Amestoy 2000).
func (d *dissection) leaf(vertices []int32, err error) (*piece, error) {
	if err != nil {
		return nil, err
	}
	numbers, all := d.withHalo(vertices)
	m := subgraph(nil, d.pattern, all, len(all)-len(vertices), func(list, neighbours []int32) []int32 {
		for _, u := range neighbours {
			if numbers[u] != 0 {
				list = append(list, numbers[u]-1)
			}
		}
		return list
	})
	d.unmark(numbers, all)
	if err := m.run(d.Quiet(), math.MaxInt32, d.budget); err != nil {
		return nil, err
	}
	nodeOf := par.Fill(nil, len(vertices), func(v int) int32 { return m.vertices[m.leader(int32(v))].next })
	return &piece{vertices: vertices, nodes: m.nodes, nodeOf: nodeOf}, nil
}
