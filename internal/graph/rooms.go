package graph

import (
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

const (
	// leastRoom is the fewest vertices of a mesh that count as a room.
	leastRoom = 64
	// meshDegree bounds the vertices through which cycles are sought, since a hub would take quadratic time.
	meshDegree = 32
)

// Rooms cuts a symmetric pattern at its doors: the edges on no short cycle that lie between large
// meshes. A room has at most √size doors, and so no more than a separator of its own would have vertices.
// If there are not two meshes, or p is cancelled, it puts all vertices in one.
func Rooms(p *par.Pool, m *sparse.Matrix) Components {
	f := NewForest(nil, m.Rows)
	f.joinShortCycles(p, m)
	size := mem.Make[int32](p.Arena(), m.Rows)
	defer mem.Release(p.Arena(), size)
	for v := range int32(m.Rows) {
		size[f.Root(v)]++
	}
	meshes := 0
	for _, vertices := range size {
		if vertices >= leastRoom {
			meshes++
		}
	}
	if meshes < 2 {
		clear(f)
		return f.Components()
	}
	// Passages and nooks go with a mesh that they touch.
	f.eachCrossing(p, m, func(a, b int32) {
		if min(size[a], size[b]) < leastRoom {
			size[f.Join(a, b)] = max(size[a], size[b])
		}
	})
	doors := mem.Make[int32](p.Arena(), m.Rows)
	defer mem.Release(p.Arena(), doors)
	f.eachCrossing(p, m, func(a, b int32) {
		doors[a]++
		doors[b]++
	})
	leaky := func(room int32) bool { return int64(doors[room])*int64(doors[room]) > int64(size[room]) }
	f.eachCrossing(p, m, func(a, b int32) {
		if leaky(a) || leaky(b) {
			room := f.Join(a, b)
			doors[room], size[room] = doors[a]+doors[b], size[a]+size[b]
		}
	})
	if p.Cancelled() {
		return undivided(m.Rows)
	}
	return f.Components()
}

// joinShortCycles joins the vertices of each cycle of three or four edges, which it finds from the first of them.
func (f Forest) joinShortCycles(p *par.Pool, m *sparse.Matrix) {
	type path struct{ from, through int32 } // from counts from 1
	reached := mem.Make[path](p.Arena(), m.Rows)
	defer mem.Release(p.Arena(), reached)
	watch := p.Watch()
	for v := range int32(m.Rows) {
		reach := func(x, through int32) {
			if other := reached[x]; other.from == v+1 {
				f.Join(f.Join(v, x), f.Join(through, other.through))
			}
			reached[x] = path{v + 1, through}
		}
		for _, u := range m.Idx[m.Ptr[v]:m.Ptr[v+1]] {
			if u <= v || steps(m, u) > meshDegree {
				continue
			}
			if watch.Cancelled(steps(m, u)) {
				return
			}
			for _, x := range m.Idx[m.Ptr[u]:m.Ptr[u+1]] {
				if x > v && x != u {
					reach(x, u)
				}
			}
			reach(u, u)
		}
	}
}

// eachCrossing visits each edge that now lies between two trees, and gives their roots.
func (f Forest) eachCrossing(p *par.Pool, m *sparse.Matrix, visit func(a, b int32)) {
	watch := p.Watch()
	for v := range int32(m.Rows) {
		if watch.Cancelled(steps(m, v)) {
			return
		}
		f[v] = f.Root(v)
		for _, u := range m.Idx[m.Ptr[v]:m.Ptr[v+1]] {
			if u >= v || f[u] == f[v] {
				continue
			}
			if a, b := f.Root(v), f.Root(u); a != b {
				visit(a, b)
			}
		}
	}
}
