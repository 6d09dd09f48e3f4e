package graph

import "github.com/eigenwalk/eigenwalk/internal/mem"

// Forest is a union-find structure in which a parent always precedes its child.
type Forest []int32

// NewForest returns n trees of one vertex each, in an arena.
func NewForest(in *mem.Arena, n int) Forest {
	f := mem.Make[int32](in, n)
	for v := range f {
		f[v] = int32(v)
	}
	return f
}

// Root returns that of a vertex's tree.
func (f Forest) Root(v int32) int32 {
	for f[v] != v {
		f[v] = f[f[v]]
		v = f[v]
	}
	return v
}

// Join joins the trees of two vertices, and returns their root.
func (f Forest) Join(v, u int32) int32 {
	a, b := f.Root(v), f.Root(u)
	f[max(a, b)] = min(a, b)
	return min(a, b)
}

// Components numbers the trees, in the forest's storage.
func (f Forest) Components() Components {
	c := Components{Label: f}
	for v, up := range f {
		if int(up) == v {
			c.Label[v] = int32(c.Count)
			c.Count++
		} else {
			c.Label[v] = c.Label[up]
		}
	}
	return c
}
