package passes

import (
	"cmp"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/store"
)

// group sums up a set of vertices.
type group struct {
	Size  int
	First int32 // its first vertex
	Moves bool  // one of them has an edge out
}

func noGroups(count int) []group { return slices.Repeat([]group{{First: math.MaxInt32}}, count) }

func (g *group) add(other group) {
	g.Size += other.Size
	g.First = min(g.First, other.First)
	g.Moves = g.Moves || other.Moves
}

// localClasses is a part with each of its strong components contracted; or each connected one, if it is undirected.
// That keeps all that can be reached from where.
type localClasses struct {
	Groups   []group // of the vertices that the part owns
	From, To []int32 // the edges between them
	Boundary []int32 // each vertex's group
}

// classifies reports whether the answer depends on the graph's components.
func (r *Request) classifies() bool { return r.Eta == 0 || r.Eta == 1 || r.Component == largest }

func (p *part) classify(weights *sparse.Matrix) (local localClasses, err error) {
	if !p.classifies() {
		return local, nil
	}
	search := graph.Strong
	if p.Undirected {
		search = graph.Connected
	}
	found := search(p.Pool, weights)
	local = localClasses{Groups: noGroups(found.Count), Boundary: found.Label[p.Inside:]}
	var between sparse.Triplets
	for v, label := range found.Label {
		if p.owns(v) {
			local.Groups[label].add(group{1, p.vertices[v], p.degrees[v] > 0})
		}
		idx, _ := weights.Row(v)
		for _, u := range idx {
			if found.Label[u] != label {
				between.Add(int(label), int(found.Label[u]), 1)
			}
		}
	}
	distinct := between.Compress(p.Pool, found.Count, found.Count)
	local.To = distinct.Idx
	for from := range int32(found.Count) {
		local.From = append(local.From, slices.Repeat([]int32{from}, distinct.Ptr[from+1]-distinct.Ptr[from])...)
	}
	if !p.keepsInput() || p.Restricted {
		return local, p.Err()
	}
	column := dense.New(p.size(), 1)
	for v, label := range found.Label {
		column.Data[v] = float64(label)
	}
	return local, p.Put(p.name(labels, p.CutIn), func(w *store.Writer) { p.writeRows(w, column) })
}

// classes are the whole graph's components.
type classes struct {
	groups []group
	leaks  []bool
	of     [][]int32 // by part and by its group
}

// classes joins the parts' groups at the interface.
func (c *coordinator) classes() (*classes, error) {
	const groupBytes = 150
	firsts := []int{len(c.between.Vertices)} // of each part's groups, after the interface's vertices
	for p, o := range c.last {
		firsts = append(firsts, firsts[p]+len(o.Classes.Groups))
	}
	n := firsts[len(c.last)]
	if err := c.Fits("the strong components", groupBytes*float64(n)); err != nil {
		return nil, err
	}
	var edges sparse.Triplets
	for p, o := range c.last {
		for at, label := range o.Classes.Boundary {
			position, own := int(c.between.Boundaries[p][at]), firsts[p]+int(label)
			edges.Add(position, own, 1)
			edges.Add(own, position, 1)
		}
		for at, from := range o.Classes.From {
			edges.Add(firsts[p]+int(from), firsts[p]+int(o.Classes.To[at]), 1)
		}
	}
	contracted := edges.Compress(c.Pool, n, n)
	strong := graph.Strong(c.Pool, contracted)
	found := &classes{groups: noGroups(strong.Count), leaks: make([]bool, strong.Count)}
	for v, label := range strong.Label {
		idx, _ := contracted.Row(v)
		if slices.ContainsFunc(idx, func(u int32) bool { return strong.Label[u] != label }) {
			found.leaks[label] = true
		}
	}
	for p, o := range c.last {
		found.of = append(found.of, strong.Label[firsts[p]:firsts[p+1]])
		for at, g := range o.Classes.Groups {
			g.Moves = g.Moves || c.Undirected // where an isolated vertex is a class
			found.groups[found.of[p][at]].add(g)
		}
	}
	return found, c.Err()
}

// describe lists the closed classes and the dead ends.
func (f *classes) describe(remedy string) *eigenwalk.ReducibleError {
	e := &eigenwalk.ReducibleError{Remedy: remedy}
	for label, g := range f.groups {
		switch {
		case f.leaks[label]:
			e.Transient += g.Size
		case g.Moves:
			e.Classes = append(e.Classes, int(g.First))
		default:
			e.DeadEnds = append(e.DeadEnds, int(g.First))
		}
	}
	slices.Sort(e.Classes)
	slices.Sort(e.DeadEnds)
	return e
}

// largest returns the largest class; of equals, the one with the first vertex.
func (f *classes) largest() int {
	return slices.Index(f.groups, slices.MinFunc(f.groups, func(a, b group) int {
		return cmp.Or(cmp.Compare(b.Size, a.Size), cmp.Compare(a.First, b.First))
	}))
}

// afterOrdering applies the rules for components: it refuses the graph, cuts one class of it again, or goes on.
func (c *coordinator) afterOrdering() error {
	c.discard(outlines, c.CutIn)
	c.Obsolete = append(c.Obsolete, c.between.Edges...)
	expected := c.Damping
	c.Components = 1
	if c.classifies() {
		found, err := c.classes()
		if err != nil {
			return err
		}
		keep, err := c.settleWalk(found)
		if err != nil {
			return err
		}
		if keep >= 0 {
			return c.restrict(found, keep)
		}
	}
	if c.keepsInput() {
		c.discard(labels, c.CutIn)
		c.Obsolete = append(c.Obsolete, c.Graph.Objects()...)
	}
	if c.Undirected {
		return c.beginSearch()
	}
	if c.Damping == expected {
		return c.afterCensoring()
	}
	c.discard(complements, c.CutIn)
	return c.ask(censoring, c.passesAfterOrdering())
}

// settleWalk sets η and the Laplacian's components. It returns the one class to keep, or −1 for all.
func (c *coordinator) settleWalk(f *classes) (keep int, err error) {
	description := f.describe(markov.BasisRemedy)
	whole := len(f.groups) == 1
	switch {
	case whole && len(description.DeadEnds) == 0:
	case c.K == 0 && len(description.DeadEnds) == 0 && len(description.Classes) == 1:
		return slices.Index(f.leaks, false), nil
	case c.K == 0:
		return -1, f.describe(markov.StationaryRemedy)
	case c.Component == largest && !whole:
		size := f.groups[f.largest()].Size
		return f.largest(), cmp.Or(markov.CheckKept(c.K, size), c.checkSize(size))
	case c.Eta == 1 && !c.Undirected:
		return -1, description
	case c.Undirected:
		c.Components = len(f.groups)
	case c.Eta == 0:
		c.Damping = markov.DefaultEta(c.N)
	}
	if c.K > 0 && c.Component == "" && c.Eta == 0 {
		err = markov.CheckSplit(description, c.K)
	}
	return -1, err
}

// restrict starts again on the vertices of one class.
func (c *coordinator) restrict(f *classes, class int) error {
	kept := make([]bool, 0, c.N)
	err := c.merge(c.Client, labels, c.CutIn, 1, func(parts []int32, band dense.Matrix) error {
		for at, p := range parts {
			kept = append(kept, int(f.of[p][int(band.Data[at])]) == class)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := c.Put(keptLists.name(0, 0), func(w *store.Writer) { store.Write(w, kept) }); err != nil {
		return err
	}
	c.discard(labels, c.CutIn)
	c.discard(graphs, c.CutIn)
	c.discard(complements, c.CutIn)
	c.Obsolete = append(c.Obsolete, owners.name(c.CutIn, 0))
	c.Restricted = true
	return c.cut(kept)
}
