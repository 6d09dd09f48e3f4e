package graph

import (
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Shape is what one breadth-first search shows. Iterations grow with the depth, and a level is a
// separator, whose cube drives the cost of factoring.
type Shape struct {
	Depth, Width int
}

// Measure searches from each vertex not yet reached, and returns the most levels and the widest.
// If p is cancelled, it returns the shape of what it has seen.
func Measure(p *par.Pool, m *sparse.Matrix) (s Shape) {
	eachLevel(p, m, func(depth int, level []int32) { s = Shape{max(s.Depth, depth), max(s.Width, len(level))} })
	return s
}

// JoinedWidth returns the most vertices of the widest level that are joined to each other without
// passing through an earlier level. Only those need be in one separator: in a tree, there is one.
func JoinedWidth(p *par.Pool, m *sparse.Matrix) (width int) {
	var widest []int32
	depths := make([]int32, m.Rows)
	eachLevel(p, m, func(depth int, level []int32) {
		for _, v := range level {
			depths[v] = int32(depth)
		}
		if len(level) > len(widest) {
			widest = append(widest[:0], level...)
		}
	})
	from := depths[widest[0]]
	pieces := ConnectedBy(p, m, func(v, u int32) bool { return min(depths[v], depths[u]) >= from })
	counts := make([]int, pieces.Count)
	for _, v := range widest {
		counts[pieces.Label[v]]++
		width = max(width, counts[pieces.Label[v]])
	}
	return width
}

// eachLevel visits the levels of a breadth-first search from each vertex not yet reached, until p is
// cancelled. Depths count from 1.
func eachLevel(p *par.Pool, m *sparse.Matrix, visit func(depth int, level []int32)) {
	seen := make([]bool, m.Rows)
	queue := mem.Make[int32](p.Arena(), m.Rows)[:0]
	defer mem.Release(p.Arena(), queue)
	watch := p.Watch()
	for start := range seen {
		if seen[start] {
			continue
		}
		seen[start] = true
		queue = append(queue[:0], int32(start))
		for depth, head := 1, 0; head < len(queue); depth++ {
			level := queue[head:]
			visit(depth, level)
			head = len(queue)
			for _, v := range level {
				if watch.Cancelled(steps(m, v)) {
					return
				}
				queue = appendUnplaced(queue, m, v, seen)
			}
		}
	}
}

// steps returns the work of visiting a vertex.
func steps(m *sparse.Matrix, v int32) int { return 1 + m.Ptr[v+1] - m.Ptr[v] }

// LocalOrder returns an order of the vertices in which a sparse product misses the cache clearly
// less often, or nil if it finds none or p is cancelled. window is how many vertices' data the cache holds.
func LocalOrder(p *par.Pool, m *sparse.Matrix, window int) []int32 {
	if m.Rows <= window {
		return nil
	}
	given := misses(p, m, nil, window)
	const fewMisses, blobsPerWindow, clearGain = 3, 8, 2.0 / 3 // fewMisses is for each row
	if given < fewMisses*m.Rows {
		return nil
	}
	order := blobs(p, m, window/blobsPerWindow)
	if order != nil && float64(misses(p, m, order, window)) < clearGain*float64(given) && !p.Cancelled() {
		return order
	}
	return nil
}

// blobs lists the vertices in breadth-first balls of the given size, each seeded on the boundary of
// the last. It returns nil if p is cancelled.
func blobs(p *par.Pool, m *sparse.Matrix, size int) []int32 {
	placed, order := make([]bool, m.Rows), make([]int32, 0, m.Rows)
	var boundary []int32 // placed vertices that may have unplaced neighbours
	watch := p.Watch()
	for next := 0; len(order) < m.Rows; {
		head, end := len(order), len(order)+size
		if len(boundary) > 0 {
			order = appendUnplaced(order, m, boundary[len(boundary)-1], placed)
			boundary = boundary[:len(boundary)-1]
		} else {
			if !placed[next] {
				placed[next] = true
				order = append(order, int32(next))
			}
			next++
		}
		for ; head < len(order) && len(order) < end; head++ {
			if watch.Cancelled(steps(m, order[head])) {
				return nil
			}
			order = appendUnplaced(order, m, order[head], placed)
		}
		boundary = append(boundary, order[head:]...)
	}
	return order
}

func appendUnplaced(order []int32, m *sparse.Matrix, v int32, placed []bool) []int32 {
	for _, u := range m.Idx[m.Ptr[v]:m.Ptr[v+1]] {
		if !placed[u] {
			placed[u] = true
			order = append(order, u)
		}
	}
	return order
}

// misses counts the reads that a first-in, first-out cache misses when the rows go in order.
func misses(p *par.Pool, m *sparse.Matrix, order []int32, window int) int {
	loaded := make([]int, m.Rows)
	clock := window
	watch := p.Watch()
	for v := range int32(m.Rows) {
		if order != nil {
			v = order[v]
		}
		if watch.Cancelled(steps(m, v)) {
			break
		}
		for _, u := range m.Idx[m.Ptr[v]:m.Ptr[v+1]] {
			if clock-loaded[u] >= window {
				clock++
				loaded[u] = clock
			}
		}
	}
	return clock - window
}

// Spread returns some vertices and those that they reach in so many steps, in rising order. It
// stops before a step that would make them more than most. It returns nil if p is cancelled.
func Spread(p *par.Pool, m *sparse.Matrix, vertices []int32, radius, most int) []int32 {
	seen := make([]bool, m.Rows)
	vertices = slices.Clone(vertices)
	for _, v := range vertices {
		seen[v] = true
	}
	watch := p.Watch()
	for frontier := vertices; radius > 0 && len(frontier) > 0; radius-- {
		var reached []int32
		for _, v := range frontier {
			if watch.Cancelled(steps(m, v)) {
				return nil
			}
			reached = appendUnplaced(reached, m, v, seen)
		}
		if len(vertices)+len(reached) > most {
			break
		}
		vertices = append(vertices, reached...)
		frontier = reached
	}
	slices.Sort(vertices)
	return vertices
}

// Period returns the greatest common divisor of the cycle lengths in the closed class of a vertex.
// It means nothing if p is cancelled.
func Period(p *par.Pool, m *sparse.Matrix, start int32) (period int) {
	depth := make([]int32, m.Rows) // from 1
	depth[start] = 1
	watch := p.Watch()
	for queue := []int32{start}; len(queue) > 0 && period != 1; queue = queue[1:] {
		if watch.Cancelled(steps(m, queue[0])) {
			break
		}
		for _, u := range m.Idx[m.Ptr[queue[0]]:m.Ptr[queue[0]+1]] {
			if depth[u] == 0 {
				depth[u] = depth[queue[0]] + 1
				queue = append(queue, u)
			}
			for lag := int(depth[queue[0]] + 1 - depth[u]); lag != 0; {
				period, lag = lag, period%lag
			}
		}
	}
	return period
}
