package passes

import (
	"cmp"
	"errors"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/order"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/store"
	"github.com/eigenwalk/eigenwalk/internal/streamed"
)

// outline lists a part's vertices: those inside it, and then its boundary.
type outline struct {
	Inside   int
	Boundary []int32 // positions in the interface
	Owns     []bool  // by vertex of the boundary
	Edges    streamed.Edges

	vertices        []int32 // their numbers in the whole graph
	degrees, masses []float64
}

func (o *outline) write(w *store.Writer) {
	w.Value(o)
	store.Write(w, o.vertices)
	store.Write(w, o.degrees)
	store.Write(w, o.masses)
}

func (o *outline) read(r *store.Reader) {
	r.Value(o)
	o.vertices = store.Read[int32](r, nil, nil)
	o.degrees = store.Read[float64](r, nil, nil)
	o.masses = store.Read[float64](r, nil, nil)
}

// owns reports whether a vertex is the part's own.
func (o *outline) owns(v int) bool { return v < o.Inside || o.Owns[v-o.Inside] }

// part is one part's step. Once the part is ordered, its vertices are numbered by position.
type part struct {
	*session
	state
	outline
	number  int
	weights *sparse.Matrix
	owned   []int32 // in the order of the whole graph
	plan    *frontal.Plan
	pattern *sparse.Paired
	task    task
}

func (p *part) size() int { return len(p.vertices) }

func (p *part) name(k kind, pass int) string { return k.name(pass, p.number) }

func (p *part) step() (o outcome, err error) {
	if p.Pass.Name == ordering {
		return p.order()
	}
	if err := p.open(); err != nil {
		return o, err
	}
	if slices.Contains([]string{substituting, improving, expanding}, p.Pass.Name) {
		if err := p.Load(p.name(tasks, p.Pass.Number), &p.task); err != nil {
			return o, err
		}
	}
	switch p.Pass.Name {
	case censoring:
		return o, p.censor()
	case substituting:
		return p.substitute()
	}
	e, err := p.factor()
	if err != nil {
		return o, err
	}
	switch p.Pass.Name {
	case reducing:
		return e.reduce()
	case improving:
		return e.improve()
	case expanding:
		return e.expand()
	}
	return e.count()
}

// order gathers the part's edges, finds its order of elimination and its components, and stores it in that order.
func (p *part) order() (o outcome, err error) {
	r := p.Open(p.name(outlines, p.CutIn))
	p.outline.read(r)
	if err := r.Close(); err != nil {
		return o, err
	}
	if err := p.gatherEdges(); err != nil {
		return o, err
	}
	pattern := &p.weights.Pair(p.Pool, p.Arena()).Matrix
	tree, err := order.Inside(p.Job, pattern, p.Inside, p.Pass.Expected/2)
	if err != nil {
		return o, err
	}
	nodeOf := slices.Clone(tree.NodeOf)
	plan, err := frontal.Follow(p.Job, pattern, tree)
	if err != nil {
		return o, err
	}
	p.renumber(plan)
	o.Classes, err = p.classify()
	if err != nil {
		return o, err
	}
	return o, p.Put(p.name(graphs, p.CutIn), func(w *store.Writer) {
		p.outline.write(w)
		store.Write(w, p.owned)
		store.Write(w, p.weights.Ptr)
		store.Write(w, p.weights.Idx)
		store.Write(w, p.weights.Val)
		store.Write(w, tree.Nodes)
		store.Write(w, sparse.Gather(nodeOf, plan.Order))
	})
}

func (p *part) gatherEdges() error {
	given, err := p.Edges.Load(p.Job, p.Client, p.Inside, p.Boundary)
	if err != nil {
		return err
	}
	p.Edges = streamed.Edges{}
	p.weights, err = markov.Edges(p.Job, given)
	if e, bad := errors.AsType[*eigenwalk.EntryError](err); bad {
		e.Row = int(p.vertices[e.Row])
		e.Col = int(p.vertices[e.Col])
	}
	return err
}

// renumber gives each vertex its position as its number. The plan of the same tree then keeps that order.
func (p *part) renumber(plan *frontal.Plan) {
	// The vertices inside came in the whole graph's order.
	byNumber := func(a, b int32) int { return cmp.Compare(p.vertices[a], p.vertices[b]) }
	var boundary []int32
	for v := p.Inside; v < p.size(); v++ {
		if p.owns(v) {
			boundary = append(boundary, int32(v))
		}
	}
	slices.SortFunc(boundary, byNumber)
	p.owned = make([]int32, 0, p.Inside+len(boundary))
	for v := range int32(p.Inside) {
		for ; len(boundary) > 0 && byNumber(boundary[0], v) < 0; boundary = boundary[1:] {
			p.owned = append(p.owned, boundary[0])
		}
		p.owned = append(p.owned, plan.Position[v])
	}
	p.owned = append(p.owned, boundary...)

	p.weights = p.weights.SubAt(p.Pool, plan.Order, plan.Position)
	p.vertices = sparse.Gather(p.vertices, plan.Order)
	p.degrees = sparse.Gather(p.degrees, plan.Order)
	if len(p.masses) > 0 {
		p.masses = sparse.Gather(p.masses, plan.Order)
	}
}

// open reads the ordered part, and plans its factorisation.
func (p *part) open() (err error) {
	r := p.Open(p.name(graphs, p.CutIn))
	p.outline.read(r)
	p.owned = store.Read[int32](r, nil, nil)
	p.weights = &sparse.Matrix{Rows: p.size(), Cols: p.size()}
	p.weights.Ptr = store.Read[int](r, p.Arena(), nil)
	p.weights.Idx = store.Read[int32](r, p.Arena(), nil)
	p.weights.Val = store.Read[float64](r, p.Arena(), nil)
	tree := new(order.Tree)
	tree.Nodes = store.Read[order.Node](r, nil, nil)
	tree.NodeOf = store.Read[int32](r, nil, nil)
	if err := r.Close(); err != nil {
		return err
	}
	if err := p.Fits("a part beside its transpose", p.weights.Bytes()+p.weights.PairingBytes()); err != nil {
		return err
	}
	p.pattern = p.weights.Pair(p.Pool, p.Arena())
	p.weights.Release(p.Arena())
	p.Hold(p.pattern.Bytes())
	p.plan, err = frontal.Follow(p.Job, &p.pattern.Matrix, tree)
	return err
}

// walk returns the whole graph's walk, as far as it lies in the part. Jumps land only on its own vertices.
func (p *part) walk() *markov.Walk {
	landing := par.Fill(nil, p.size(), func(v int) float64 {
		if !p.owns(v) {
			return 0
		}
		return 1 / float64(p.N)
	})
	return markov.Piece(p.Job, p.pattern, p.degrees, p.Damping, landing)
}

// keepComplement stores a Schur complement. A failure ends the step.
func (p *part) keepComplement(entries []float64) {
	err := p.Put(p.name(complements, p.Pass.Number), func(w *store.Writer) { store.Write(w, entries) })
	if err != nil {
		p.Fail(err)
	}
}
