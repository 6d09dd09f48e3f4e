package frontal

import (
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/store"
)

// planHead is the part of a stored plan that is not a long array.
type planHead struct {
	Order, Kept   int
	Entries, Cost float64
	Tasks         []Task
}

// Write stores the plan, for the matrix with its vertices numbered by position.
func (p *Plan) Write(w *store.Writer) {
	head := planHead{Order: len(p.Order), Kept: p.Kept, Entries: p.Entries, Cost: p.Cost}
	for _, t := range p.Tasks {
		t.Rows = nil
		head.Tasks = append(head.Tasks, t)
	}
	w.Value(head)
	store.Write(w, p.Fronts)
	store.Write(w, p.children)
	for _, t := range p.Tasks {
		store.Write(w, t.Rows)
	}
}

// Read returns a plan that Write stored. Its order is that of the vertices.
func Read(r *store.Reader) *Plan {
	var head planHead
	r.Value(&head)
	p := &Plan{Kept: head.Kept, Entries: head.Entries, Cost: head.Cost, Tasks: head.Tasks}
	p.Order = par.Fill(nil, head.Order, func(v int) int32 { return int32(v) })
	p.Position = p.Order
	p.Fronts = store.Read[Front](r, nil, nil)
	p.children = store.Read[int32](r, nil, nil)
	for task := range p.Tasks {
		p.Tasks[task].Rows = store.Read[int32](r, nil, nil)
	}
	return p
}
