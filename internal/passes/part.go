package passes

import (
	"cmp"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/mem"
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

func (o *outline) writeOutline(w *store.Writer) {
	w.Value(o)
	store.Write(w, o.vertices)
	store.Write(w, o.degrees)
	store.Write(w, o.masses)
}

func (o *outline) readOutline(r *store.Reader) {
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

// order gathers the part's edges, finds its components and its order of elimination, and stores it in that order.
// It also censors the chain, in case the walk proves to be the one expected.
func (p *part) order() (o outcome, err error) {
	r := p.Open(p.name(outlines, p.CutIn))
	p.readOutline(r)
	if err := r.Close(); err != nil {
		return o, err
	}
	weights, err := p.Edges.Load(p.Job, p.Client, p.vertices, p.placeOf)
	if err != nil {
		return o, err
	}
	p.Edges = streamed.Edges{}
	p.listOwned()
	o.Classes, err = p.classify(weights)
	if err != nil {
		return o, err
	}
	pair := weights.Pair(p.Pool, p.Arena())
	weights.Release(p.Arena())
	tree, err := order.Inside(p.Job, &pair.Matrix, p.Inside, p.Pass.Expected/2)
	if err != nil {
		return o, err
	}
	p.plan, err = frontal.Follow(p.Job, &pair.Matrix, tree)
	if err != nil {
		return o, err
	}
	if !p.Undirected {
		p.pattern = pair
		if err := p.censor(); err != nil {
			return o, err
		}
	}
	mem.Release(p.Arena(), pair.Back)
	p.renumber()
	ordered := pair.SubAt(p.Pool, p.plan.Order, p.plan.Position)
	return o, p.Put(p.name(graphs, p.CutIn), func(w *store.Writer) {
		p.writeOutline(w)
		store.Write(w, p.owned)
		store.Write(w, ordered.Ptr)
		store.Write(w, ordered.Idx)
		store.Write(w, ordered.Val)
		p.plan.Write(w)
	})
}

// placeOf finds an edge's stored end among the part's vertices.
func (p *part) placeOf(end int32) int {
	if end >= 0 {
		return int(end)
	}
	at, _ := slices.BinarySearch(p.Boundary, -1-end)
	return p.Inside + at
}

// listOwned merges the part's own vertices on the boundary with those inside, which came in the whole graph's order.
func (p *part) listOwned() {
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
		p.owned = append(p.owned, v)
	}
	p.owned = append(p.owned, boundary...)
}

// renumber gives each vertex its position as its number.
func (p *part) renumber() {
	p.owned = sparse.Gather(p.plan.Position, p.owned)
	p.vertices = sparse.Gather(p.vertices, p.plan.Order)
	p.degrees = sparse.Gather(p.degrees, p.plan.Order)
	if len(p.masses) > 0 {
		p.masses = sparse.Gather(p.masses, p.plan.Order)
	}
}

// open reads the ordered part.
func (p *part) open() error {
	r := p.Open(p.name(graphs, p.CutIn))
	p.readOutline(r)
	p.owned = store.Read[int32](r, nil, nil)
	weights := &sparse.Matrix{Rows: p.size(), Cols: p.size()}
	weights.Ptr = store.Read[int](r, p.Arena(), nil)
	weights.Idx = store.Read[int32](r, p.Arena(), nil)
	weights.Val = store.Read[float64](r, p.Arena(), nil)
	p.plan = frontal.Read(r)
	if err := r.Close(); err != nil {
		return err
	}
	p.pattern = weights.PairAgain(p.Arena())
	return p.Reserve("a part", p.pattern.Bytes()+p.plan.Bytes())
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
