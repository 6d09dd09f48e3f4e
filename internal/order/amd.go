package order

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// vertex is a variable (not yet eliminated) or an element (the clique left by an elimination) of
// the quotient graph.
type vertex struct {
	// The vertex's list in the arena. A variable lists its elements and then its variables; an
	// element lists its variables.
	start, length, elements int32
	// A variable's weight is the number of vertices that it stands for. It is negated while the
	// variable is in the pivot's element, and is 0 for a merged variable or an element.
	weight int32
	// For a variable, a bound on its external degree; for an element, the weight of its variables.
	degree int32
	// For an element, mark − stamp is the weight of its variables outside the pivot's element.
	// An absorbed element has mark 0.
	mark int32
	// Links in a degree list; or, inside the pivot's element, a hash chain and the hash. A merged
	// variable keeps in next the one that it joined, and an element keeps its tree node.
	next, prev int32
}

// minimumDegree is approximate minimum degree ordering (Amestoy, Davis and Duff 1996).
type minimumDegree struct {
	vertices []vertex
	arena    []int32
	free     int32   // the arena is unused from here
	byDegree []int32 // list heads
	least    int32   // no list below this has a variable
	byHash   []int32
	stamp    int32
	widest   int32 // the largest element degree so far
	left     int32 // weight not yet eliminated
	nodes    []Node
	scanned  int // list entries read: the ordering's own cost
}

// scanCost is the cost of reading one list entry, cache misses included.
const scanCost = 3

// AMD orders a symmetric pattern by approximate minimum degree. It gives up with ErrTooCostly as
// soon as it expects the ordering and the factorisation together to exceed budget.
func AMD(j *job.Job, pattern *sparse.Matrix, budget float64) (*Tree, error) {
	n := pattern.Rows
	if arenaSize(pattern) > math.MaxInt32 {
		return nil, ErrTooCostly
	}
	hubs := findHubs(pattern)
	m := newMinimumDegree(j, pattern, hubs)
	defer m.release()
	spent := Node{Width: int32(len(hubs))}.Cost()
	for checked := 0; m.left > 0; {
		node := m.eliminate(m.pop())
		spent += node.Cost()
		if m.scanned-checked < 1<<18 {
			continue
		}
		checked = m.scanned
		// Degrees seldom fall, so each vertex left will cost at least what the last one did.
		d := float64(node.Border)
		if spent+scanCost*float64(m.scanned)+MultiplyAddCost*d*d*max(float64(m.left)-d, d/3) > budget {
			return nil, ErrTooCostly
		}
		if err := j.Report("ordering", 1-float64(m.left)/float64(n)); err != nil {
			return nil, err
		}
	}
	if spent > budget {
		return nil, ErrTooCostly
	}
	return m.tree(hubs), nil
}

// arenaSize leaves room for the largest element, and enough more that compaction is rare.
func arenaSize(pattern *sparse.Matrix) int { return len(pattern.Idx)*3/2 + 2*pattern.Rows }

// findHubs returns the vertices with so many neighbours that rescanning their lists would take
// quadratic time. They are left out, and eliminated last.
func findHubs(pattern *sparse.Matrix) (hubs []int32) {
	most := max(16, int(10*math.Sqrt(float64(pattern.Rows))))
	for v := range pattern.Rows {
		if pattern.Ptr[v+1]-pattern.Ptr[v] > most {
			hubs = append(hubs, int32(v))
		}
	}
	return hubs
}

func newMinimumDegree(j *job.Job, pattern *sparse.Matrix, hubs []int32) *minimumDegree {
	n := pattern.Rows
	m := &minimumDegree{
		vertices: mem.Make[vertex](n), arena: mem.Make[int32](arenaSize(pattern)), free: int32(len(pattern.Idx)),
		byDegree: make([]int32, n+1), byHash: make([]int32, hashBuckets), stamp: 2, left: int32(n - len(hubs)),
		nodes: mem.Make[Node](n + 1)[:0],
	}
	isHub := make([]bool, n)
	for _, v := range hubs {
		isHub[v] = true
	}
	pattern.EachRange(j.Pool, func(lo, hi int) {
		for v := lo; v < hi; v++ {
			if isHub[v] {
				m.vertices[v].next = None
				continue
			}
			start := pattern.Ptr[v]
			list := m.arena[start:start]
			for _, u := range pattern.Idx[start:pattern.Ptr[v+1]] {
				if int(u) != v && (len(hubs) == 0 || !isHub[u]) {
					list = append(list, u)
				}
			}
			m.vertices[v] = vertex{start: int32(start), length: int32(len(list)), weight: 1, degree: int32(len(list)), mark: 1}
		}
	})
	fill(m.byDegree, None)
	fill(m.byHash, None)
	for v := range m.vertices {
		if !isHub[v] {
			m.push(int32(v))
		}
	}
	return m
}

func fill(x []int32, v int32) {
	for i := range x {
		x[i] = v
	}
}

func (m *minimumDegree) release() {
	mem.Release(m.vertices)
	mem.Release(m.arena)
}

func (m *minimumDegree) list(x *vertex) []int32 { return m.arena[x.start : x.start+x.length] }

func (m *minimumDegree) push(v int32) {
	x := &m.vertices[v]
	x.prev, x.next = None, m.byDegree[x.degree]
	if x.next != None {
		m.vertices[x.next].prev = v
	}
	m.byDegree[x.degree], m.least = v, min(m.least, x.degree)
}

func (m *minimumDegree) unlink(x *vertex) {
	if x.next != None {
		m.vertices[x.next].prev = x.prev
	}
	if x.prev != None {
		m.vertices[x.prev].next = x.next
	} else {
		m.byDegree[x.degree] = x.next
	}
}

// pop removes a variable of least degree from the lists.
func (m *minimumDegree) pop() int32 {
	for m.byDegree[m.least] == None {
		m.least++
	}
	v := m.byDegree[m.least]
	m.unlink(&m.vertices[v])
	return v
}

// compact closes the gaps in the arena. Each live list is found by a tag, the complement of its
// owner, that stands in for its first entry.
func (m *minimumDegree) compact() {
	for v := range m.vertices {
		if x := &m.vertices[v]; x.length > 0 {
			x.start, m.arena[x.start] = m.arena[x.start], ^int32(v)
		}
	}
	to := int32(0)
	for from := int32(0); from < m.free; from++ {
		if tag := m.arena[from]; tag < 0 {
			x := &m.vertices[^tag]
			m.arena[from], x.start = x.start, to
			copy(m.list(x), m.arena[from:])
			to, from = to+x.length, from+x.length-1
		}
	}
	m.free = to
}

// tree assigns each vertex to the node that eliminated it, and puts the hubs above everything.
func (m *minimumDegree) tree(hubs []int32) *Tree {
	t := &Tree{NodeOf: mem.Make[int32](len(m.vertices)), Nodes: m.nodes}
	hubNode := int32(len(t.Nodes))
	for v := range m.vertices {
		if m.vertices[v].next == None {
			t.NodeOf[v] = hubNode
			continue
		}
		leader := int32(v)
		for m.vertices[leader].elements != isElement {
			leader = m.vertices[leader].next
		}
		for u := int32(v); u != leader; {
			u, m.vertices[u].next = m.vertices[u].next, leader
		}
		t.NodeOf[v] = m.vertices[leader].next
	}
	if len(hubs) > 0 {
		for i := range t.Nodes {
			if t.Nodes[i].Parent == None {
				t.Nodes[i].Parent = hubNode
			}
		}
		t.Nodes = append(t.Nodes, Node{Parent: None, Width: int32(len(hubs))})
	}
	return t
}
