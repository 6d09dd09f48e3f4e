package substructure

import (
	"cmp"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/order"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

const (
	// mostWork is how many times the work of the cut that was chosen a mended one may have.
	mostWork = 1.5
	// leastIntact is the share of the vertices that must keep their parts for the cut to be mended, and their
	// spaces for the window to be trusted.
	leastIntact = 0.5
)

// mending carries a cut over to a changed matrix.
type mending struct {
	*spectral.Problem
	old      *Kept
	from, to []int32 // by new vertex its old number, and by old vertex its new one; or order.None
	lowRank  float64 // the norm of that term
}

// carriedPart is a part of the new cut.
type carriedPart struct {
	piece
	space *reduced // or nil
}

// Mend returns the cut of the problem's earlier matrix, fitted to this one; or nil, if there is none that suits.
// The interface stays. A part whose pattern is the same keeps its order of elimination, and if its entries are too,
// its space. All other vertices fall into new parts. The earlier matrix is offered only once, so that any further
// attempt starts afresh.
func Mend(p *spectral.Problem, k int) (*Cut, error) {
	rebuild := RebuildOf(p)
	m := &mending{Problem: p, old: rebuild.Old, lowRank: lowRankNorm(p.Matrix)}
	rebuild.Old = nil
	if m.old == nil || !m.old.Serves(k) || !m.match(rebuild.From) {
		return nil, nil
	}
	parts := par.Map(p.Pool, len(m.old.parts), 1, func(number, _ int) carriedPart { return m.carry(number) })
	parts = slices.DeleteFunc(parts, func(part carriedPart) bool { return part.tree == nil })
	c := &Cut{place: slices.Repeat([]int32{order.None}, p.N), chosenWork: m.old.cut.chosenWork}
	c.shared = slices.DeleteFunc(sparse.Gather(m.to, m.old.cut.shared), func(v int32) bool { return v == order.None })
	c.settle(c.shared)
	for _, part := range parts {
		c.settle(part.vertices)
	}
	parts = append(parts, m.loose(c)...)
	slices.SortStableFunc(parts, func(a, b carriedPart) int { return cmp.Compare(b.work(k, p.N), a.work(k, p.N)) })

	inherited := &inheritance{window: m.old.window, top: m.old.top}
	var ordered, spanned int // vertices
	for _, part := range parts {
		c.pieces = append(c.pieces, part.piece)
		c.Bytes += 8 * float64(len(part.vertices)) * part.rank(k, p.N)
		inherited.parts = append(inherited.parts, part.space)
		if part.tree != nil {
			ordered += len(part.vertices)
		}
		if part.space != nil {
			spanned += len(part.vertices)
		}
	}
	enough := leastIntact * float64(p.N-len(c.shared))
	adrift := slices.ContainsFunc(c.pieces, func(part piece) bool { return len(part.boundary) == 0 })
	if len(parts) == 0 || float64(ordered) < enough || adrift || c.work(k) > mostWork*c.chosenWork {
		return nil, p.Err()
	}
	if float64(spanned) >= enough {
		c.inherited = inherited
	}
	return c, m.orderNewParts(c)
}

// match pairs new vertices with old ones, and reports whether the map fits both. Of several that claim one old
// vertex, the later are new.
func (m *mending) match(from []int) bool {
	oldN := len(m.old.cut.place)
	if len(from) != m.N || slices.Max(from) >= oldN {
		return false
	}
	m.from = slices.Repeat([]int32{order.None}, m.N)
	m.to = slices.Repeat([]int32{order.None}, oldN)
	for v, old := range from {
		if old >= 0 && m.to[old] == order.None {
			m.from[v] = int32(old)
			m.to[old] = int32(v)
		}
	}
	return true
}

// carry returns an old part in the new numbers. It has no tree if its pattern has changed.
func (m *mending) carry(number int) carriedPart {
	old := m.old.cut.pieces[number]
	now := piece{sparse.Gather(m.to, old.vertices), sparse.Gather(m.to, old.boundary), old.tree}
	if m.Cancelled() || slices.Contains(now.vertices, order.None) || slices.Contains(now.boundary, order.None) {
		return carriedPart{}
	}
	moved := 0.0 // the largest sum of the changes in a row
	for at, v := range now.vertices {
		change, samePattern := m.rowChange(old.vertices[at], v)
		if !samePattern {
			return carriedPart{}
		}
		moved = max(moved, change)
	}
	return carriedPart{now, m.carried(number, now.vertices, moved)}
}

// rowChange returns the sum of the magnitudes of the changes in a vertex's row, if that has the same pattern.
func (m *mending) rowChange(old, now int32) (change float64, samePattern bool) {
	oldIdx, oldVal := m.old.matrix.Sparse.Row(int(old))
	idx, val := m.Matrix.Sparse.Row(int(now))
	if len(idx) != len(oldIdx) {
		return 0, false
	}
	for q, u := range idx {
		at := q
		if oldIdx[q] != m.from[u] {
			var found bool
			if at, found = slices.BinarySearch(oldIdx, m.from[u]); !found {
				return 0, false
			}
		}
		change += math.Abs(val[q] - oldVal[at])
	}
	return change, true
}

// settle records the places of the vertices of a part, or of the interface.
func (c *Cut) settle(vertices []int32) {
	for at, v := range vertices {
		c.place[v] = int32(at)
	}
}

// loose makes a part of each connected set of the vertices that have no place yet. They touch only the interface,
// since every other part has the neighbours that it had.
func (m *mending) loose(c *Cut) []carriedPart {
	var all []int32
	for v, place := range c.place {
		if place == order.None {
			all = append(all, int32(v))
		}
	}
	if len(all) == 0 {
		return nil
	}
	c.settle(all)
	components := graph.Connected(m.Pool, m.Matrix.Sparse.SubAt(m.Pool, all, c.place)).Members()
	return par.Map(m.Pool, len(components), 1, func(number, _ int) (part carriedPart) {
		part.vertices = sparse.Gather(all, components[number])
		c.settle(part.vertices)
		for _, v := range part.vertices {
			idx, _ := m.Matrix.Sparse.Row(int(v))
			for _, u := range idx {
				if sparse.Listed(c.shared, c.place, u) {
					part.boundary = append(part.boundary, u)
				}
			}
		}
		slices.Sort(part.boundary)
		part.boundary = slices.Compact(part.boundary)
		return part
	})
}

// orderNewParts gives a tree to each part that has none.
func (m *mending) orderNewParts(c *Cut) error {
	errs := par.Map(m.Pool, len(c.pieces), 1, func(number, _ int) (err error) {
		if p := &c.pieces[number]; p.tree == nil {
			p.tree, err = order.Best(m.Serial(), m.Matrix.Sparse.SubAt(nil, p.vertices, c.place), math.Inf(1))
		}
		return err
	})
	return par.First(append(errs, m.Err()))
}

// rank returns about how many vectors a part's space has, for k pairs of order n.
func (p piece) rank(k, n int) float64 {
	size := float64(len(p.vertices))
	return min(size, expectedRank(len(p.boundary), float64(k)*size/float64(n)))
}

// work stands for the cost of a part's space.
func (p piece) work(k, n int) float64 { return float64(len(p.vertices)) * p.rank(k, n) * p.rank(k, n) }

func (c *Cut) work(k int) (total float64) {
	for _, p := range c.pieces {
		total += p.work(k, len(c.place))
	}
	return total
}
