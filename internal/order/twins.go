package order

import (
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

const (
	// mostCover is how many times the pattern's entries a cover may have. A looser one has wider separators.
	mostCover = 2
	// largestClique bars a cover that would join the many, distant vertices that lead to a hub.
	largestClique = 64
	// coverGrain is the number of vertices in a piece of parallel work.
	coverGrain = 1 << 13
)

// cover has a clique for each group of twins: the group, and the vertices with an edge into it. That holds every
// edge, and few more. Vertices that lie in the same cliques, as a move and its reverse do, are then
// indistinguishable, and are ordered as one.
type cover struct {
	*job.Job
	cliques *sparse.Matrix // those of each vertex
	members *sparse.Matrix // of each clique
}

// Twinned is Best for the pattern of w + wᵀ, where w has twins. Each group of twins has a room, and the
// vertices that lead from one room to another come last; so each room is a subtree, with only its doors as border.
func Twinned(j *job.Job, pattern, w *sparse.Matrix, twins *sparse.Twins, room []int32, budget float64) (*Tree, error) {
	c := newCover(j, w, twins)
	if !c.isTight(len(pattern.Idx)) {
		c.release()
		return Best(j, pattern, budget)
	}
	classOf, merged, doors := c.merge(room)
	c.release()
	defer merged.Release(j.Arena())
	if err := j.Err(); err != nil {
		return nil, err
	}
	weight := float64(w.Rows) / float64(merged.Rows)
	t, err := bestWeighted(j, merged, doors, weight, budget)
	if err != nil {
		return nil, err
	}
	for i, node := range t.Nodes {
		t.Nodes[i] = Node{Parent: node.Parent, Border: int32(weight*float64(node.Border) + 0.5)}
	}
	for v, class := range classOf {
		classOf[v] = t.NodeOf[class]
		t.Nodes[classOf[v]].Width++
	}
	t.NodeOf = classOf
	if t.Cost() > budget {
		return nil, ErrTooCostly
	}
	return t, nil
}

// ByTwins returns an ordering for the pattern of w + wᵀ: Twinned if w has twins, and else DoorsLast.
func ByTwins(w *sparse.Matrix) func(j *job.Job, pattern *sparse.Matrix, budget float64) (*Tree, error) {
	return func(j *job.Job, pattern *sparse.Matrix, budget float64) (*Tree, error) {
		twins := w.Twins(j.Pool)
		if twins == nil {
			return DoorsLast(j, pattern, budget)
		}
		before := func(group int) int { return pattern.Ptr[twins.First[group]] }
		groups := lists(j, twins.Count(), twins.Count(), before, func(list []int32, group int) []int32 {
			start := len(list)
			for _, u := range pattern.Idx[before(group):before(group+1)] {
				if len(list) == start || twins.Group[u] != list[len(list)-1] {
					list = append(list, twins.Group[u])
				}
			}
			return list
		})
		rooms := graph.Rooms(j.Pool, groups)
		groups.Release(j.Arena())
		return Twinned(j, pattern, w, twins, rooms.Label, budget)
	}
}

// lists returns a pattern in the job's arena. appendRow appends a row's columns, in any order and with repeats.
// It appends at most before(hi) − before(lo) for the rows from lo to hi.
// If the job is cancelled, some rows are left empty.
func lists(
	j *job.Job,
	rows, cols int,
	before func(i int) int,
	appendRow func(list []int32, i int) []int32,
) *sparse.Matrix {
	m := &sparse.Matrix{Rows: rows, Cols: cols, Ptr: mem.Make[int](j.Arena(), rows+1)}
	storage := mem.Make[int32](j.Arena(), before(rows))
	defer mem.Release(j.Arena(), storage)
	pieces := par.Map(j.Pool, rows, coverGrain, func(lo, hi int) []int32 {
		if j.Cancelled() {
			return nil
		}
		list := storage[before(lo):before(lo)]
		for i := lo; i < hi; i++ {
			start := len(list)
			list = appendRow(list, i)
			slices.Sort(list[start:])
			m.Ptr[i+1] = len(slices.Compact(list[start:]))
			list = list[:start+m.Ptr[i+1]]
		}
		return list
	})
	for i := range rows {
		m.Ptr[i+1] += m.Ptr[i]
	}
	m.Idx = mem.Make[int32](j.Arena(), m.Ptr[rows])
	j.For(len(pieces), func(k int) { copy(m.Idx[m.Ptr[k*coverGrain]:], pieces[k]) })
	return m
}

func row(m *sparse.Matrix, i int32) []int32 { return m.Idx[m.Ptr[i]:m.Ptr[i+1]] }

func newCover(j *job.Job, w *sparse.Matrix, twins *sparse.Twins) *cover {
	before := func(v int) int { return v + w.Ptr[v] }
	cliques := lists(j, w.Rows, twins.Count(), before, func(list []int32, v int) []int32 {
		own := twins.Group[v]
		list = append(list, own)
		for _, u := range row(w, int32(v)) {
			if group := twins.Group[u]; group != own && group != list[len(list)-1] {
				list = append(list, group)
			}
		}
		return list
	})
	return &cover{j, cliques, cliques.TransposePattern(j.Arena())}
}

func (c *cover) release() {
	c.cliques.Release(c.Arena())
	c.members.Release(c.Arena())
}

// isTight reports whether the cover is near enough to a pattern of so many entries to stand in for it.
func (c *cover) isTight(entries int) bool {
	covered := 0
	for clique := range int32(c.members.Rows) {
		size := len(row(c.members, clique))
		if size > largestClique {
			return false
		}
		covered += size * size
	}
	return covered <= mostCover*entries && !c.Cancelled()
}

// merge returns the class of each vertex, the cover's graph on the classes, and which classes lie in two rooms.
func (c *cover) merge(room []int32) (classOf []int32, merged *sparse.Matrix, doors []bool) {
	classOf = par.Fill(c.Pool, c.cliques.Rows, c.firstAlike)
	firsts := mem.Make[int32](c.Arena(), len(classOf))[:0]
	defer mem.Release(c.Arena(), firsts)
	for v, first := range classOf {
		if int(first) == v {
			classOf[v] = int32(len(firsts))
			firsts = append(firsts, first)
		} else {
			classOf[v] = classOf[first]
		}
	}
	doors = par.Fill(c.Pool, len(firsts), func(class int) bool {
		own := row(c.cliques, firsts[class])
		return slices.ContainsFunc(own, func(clique int32) bool { return room[clique] != room[own[0]] })
	})
	starts := mem.Make[int](c.Arena(), len(firsts)+1)
	defer mem.Release(c.Arena(), starts)
	for class, v := range firsts {
		starts[class+1] = starts[class]
		for _, clique := range row(c.cliques, v) {
			starts[class+1] += len(row(c.members, clique))
		}
	}
	before := func(class int) int { return starts[class] }
	merged = lists(c.Job, len(firsts), len(firsts), before, func(list []int32, class int) []int32 {
		for _, clique := range row(c.cliques, firsts[class]) {
			for _, u := range row(c.members, clique) {
				if firsts[classOf[u]] == u {
					list = append(list, classOf[u])
				}
			}
		}
		return list
	})
	return classOf, merged, doors
}

// firstAlike returns the first vertex that lies in the same cliques as v.
func (c *cover) firstAlike(v int) int32 {
	own := row(c.cliques, int32(v))
	near := row(c.members, own[0])
	return near[slices.IndexFunc(near, func(u int32) bool { return slices.Equal(row(c.cliques, u), own) })]
}
