// Package graph finds the components of a matrix's pattern. Every stored entry is an edge.
package graph

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Components labels each vertex with a number from 0 to Count−1.
type Components struct {
	Label []int32
	Count int
}

// Members lists the vertices of each component, in rising order.
func (c Components) Members() [][]int32 {
	order, members := c.InOrder(), make([][]int32, c.Count)
	for label := range members {
		members[label] = order.Members(label)
	}
	return members
}

// Largest returns the vertices of the largest component; of equals, the one with the first vertex.
func (c Components) Largest() (largest []int32) {
	for _, list := range c.Members() {
		if len(list) > len(largest) || len(list) == len(largest) && list[0] < largest[0] {
			largest = list
		}
	}
	return largest
}

// Connected returns the components that remain when direction is ignored, in the order of their
// first vertices. If p is cancelled, it puts all vertices in one.
func Connected(p *par.Pool, m *sparse.Matrix) Components { return ConnectedBy(p, m, nil) }

// undivided is the answer of a cancelled search.
func undivided(n int) Components { return Components{Label: make([]int32, n), Count: min(n, 1)} }

// ConnectedBy is Connected with only the edges that joins accepts.
func ConnectedBy(p *par.Pool, m *sparse.Matrix, joins func(v, u int32) bool) Components {
	parent := NewForest(nil, m.Rows)
	watch := p.Watch()
	for v := range parent {
		if watch.Cancelled(steps(m, int32(v))) {
			return undivided(m.Rows)
		}
		a := parent.Root(int32(v))
		for _, u := range m.Idx[m.Ptr[v]:m.Ptr[v+1]] {
			if parent[u] != a && (joins == nil || joins(int32(v), u)) {
				b := parent.Root(u)
				parent[max(a, b)], a = min(a, b), min(a, b)
			}
		}
	}
	return parent.Components()
}

// Strong returns the strong components (Tarjan 1972). No edge leads to a higher label.
// If p is cancelled, it puts all vertices in one.
func Strong(p *par.Pool, m *sparse.Matrix) Components {
	if c, ok := triangular(m); ok {
		return c
	}
	type visit struct {
		vertex, low int32
		next        int32 // edges already followed
	}
	// rank is 0 until a vertex is reached, then its place on the stack from 1, and once its
	// component is known, MaxInt32 less the label, which is above every place.
	rank := make([]int32, m.Rows)
	stack := mem.Make[int32](p.Arena(), m.Rows)[:0]
	defer mem.Release(p.Arena(), stack)
	path := mem.Make[visit](p.Arena(), m.Rows)[:0]
	defer mem.Release(p.Arena(), path)
	count := 0
	watch := p.Watch()
	enter := func(v int32) {
		stack = append(stack, v)
		rank[v] = int32(len(stack))
		path = append(path, visit{vertex: v, low: rank[v]})
	}
	for start := range rank {
		if rank[start] == 0 {
			enter(int32(start))
		}
	search:
		for len(path) > 0 {
			if watch.Cancelled(1) {
				return undivided(m.Rows)
			}
			top := &path[len(path)-1]
			low := top.low
			for q, u := range m.Idx[m.Ptr[top.vertex]+int(top.next) : m.Ptr[top.vertex+1]] {
				if rank[u] == 0 {
					top.low, top.next = low, top.next+int32(q)+1
					enter(u)
					continue search
				}
				low = min(low, rank[u])
			}
			path = path[:len(path)-1]
			if low < rank[top.vertex] {
				path[len(path)-1].low = min(path[len(path)-1].low, low)
				continue
			}
			for _, v := range stack[low-1:] {
				rank[v] = math.MaxInt32 - int32(count)
			}
			stack = stack[:low-1]
			count++
		}
	}
	for v := range rank {
		rank[v] = math.MaxInt32 - rank[v]
	}
	return Components{rank, count}
}

// Classes is how a random walk sees a graph.
type Classes struct {
	Components           // the strong components
	Closed     [][]int32 // those with an edge and no way out, in the order of their first vertices
	DeadEnds   []int32   // the vertices with no edge out
}

// Classify finds the closed classes and dead ends. They mean nothing if p is cancelled.
func Classify(p *par.Pool, m *sparse.Matrix) *Classes {
	c := &Classes{Components: Strong(p, m)}
	leaks := make([]bool, c.Count)
	watch := p.Watch()
	for v, label := range c.Label {
		idx := m.Idx[m.Ptr[v]:m.Ptr[v+1]]
		if watch.Cancelled(1 + len(idx)) {
			return c
		}
		if len(idx) == 0 {
			c.DeadEnds = append(c.DeadEnds, int32(v))
			leaks[label] = true
		}
		for q := 0; c.Count > 1 && q < len(idx) && !leaks[label]; q++ {
			leaks[label] = c.Label[idx[q]] != label
		}
	}
	members := c.Members()
	for v, label := range c.Label {
		if !leaks[label] && members[label][0] == int32(v) {
			c.Closed = append(c.Closed, members[label])
		}
	}
	return c
}

// Irreducible reports whether a walk can go on for ever and reach every vertex from every other.
func (c *Classes) Irreducible() bool { return c.Count == 1 && len(c.DeadEnds) == 0 }

// Numbered numbers the distinct groups of some vertices, in the order of their first. Nil gives no labels.
func Numbered(groups []int) (c Components) {
	numbers := map[int]int32{}
	for v, g := range groups {
		if v > 0 && g == groups[v-1] {
			c.Label = append(c.Label, c.Label[v-1])
			continue
		}
		if _, known := numbers[g]; !known {
			numbers[g] = int32(len(numbers))
		}
		c.Label = append(c.Label, numbers[g])
	}
	c.Count = len(numbers)
	return c
}
