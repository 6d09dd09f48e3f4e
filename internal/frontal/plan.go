// Package frontal is the symbolic analysis and the multifrontal driver (Duff and Reid 1983) that
// every sparse factorisation here shares.
//
// Vertices are numbered twice: as given, and by position in the order of elimination.
package frontal

import (
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/order"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Plan is all that a factorisation needs to know of a symmetric pattern.
type Plan struct {
	Order    []int32 // the vertex at each position
	Position []int32 // of each vertex
	Fronts   []Front // children before parents
	Tasks    []Task  // children before parents; the last is the root
	Kept     int     // the last positions, which are never pivots; they are the last front's border

	Entries float64 // in one triangular factor
	Cost    float64 // in the units of package order

	lean     bool    // as for FollowLeanly
	children []int32 // of front f, from Fronts[f].firstChild
}

// Front is a dense block: Width pivots from position First, and Border later rows that they touch.
type Front struct {
	First, Width, Border int32
	RowsAt               int32 // where the border's positions are in the task's Rows

	task, firstChild, childCount int32
	exported                     bool // its parent is in another task
}

// Task is a run of fronts that one worker takes. Tasks depend on the pattern alone.
type Task struct {
	Lo, Hi   int // fronts
	From, To int // positions
	Children []int
	Rows     []int32 // the borders of its fronts, each in rising order
	Outer    []int32 // the positions from To on that those borders hold, in rising order

	cost float64
}

// Analyse orders a symmetric pattern and plans its factorisation. It returns
// order.ErrTooCostly if that would cost more than budget.
func Analyse(j *job.Job, pattern *sparse.Matrix, budget float64) (*Plan, error) {
	return analyseBy(j, pattern, budget, order.Best)
}

// Ordering orders a symmetric pattern, as order.Best does.
type Ordering func(j *job.Job, pattern *sparse.Matrix, budget float64) (*order.Tree, error)

func analyseBy(j *job.Job, pattern *sparse.Matrix, budget float64, ordering Ordering) (*Plan, error) {
	if err := j.Fits("the ordering", analysisBytes(pattern)); err != nil {
		return nil, err
	}
	tree, err := ordering(j, pattern, budget)
	if err != nil {
		return nil, err
	}
	return Follow(j, pattern, tree)
}

// Follow plans the factorisation that a tree describes. It takes over the tree's storage.
func Follow(j *job.Job, pattern *sparse.Matrix, tree *order.Tree) (*Plan, error) {
	return follow(j, pattern, tree, false)
}

// FollowLeanly is Follow for a tree of huge fronts, where memory counts for more than time. No front is widened by
// stored zeros, and the workers share one front at a time.
func FollowLeanly(j *job.Job, pattern *sparse.Matrix, tree *order.Tree) (*Plan, error) {
	return follow(j, pattern, tree, true)
}

func follow(j *job.Job, pattern *sparse.Matrix, tree *order.Tree, lean bool) (*Plan, error) {
	p := layOut(j.Pool, tree, lean)
	p.findBorders(j, pattern)
	j.Hold(p.Bytes())
	return p, j.Err()
}

// analysisBytes returns the memory of ordering a pattern: a quotient graph, or the coarser graphs of a
// dissection, and the tree.
func analysisBytes(pattern *sparse.Matrix) float64 {
	const perVertex, perEntry = 100, 12
	return perVertex*float64(pattern.Rows) + perEntry*float64(len(pattern.Idx))
}

// Bytes returns the memory of the plan.
func (p *Plan) Bytes() float64 {
	const perVertex, perFront, perBorderRow = 8, 36, 4
	rows := 0
	for _, t := range p.Tasks {
		rows += len(t.Rows)
	}
	return perVertex*float64(len(p.Order)) + perFront*float64(len(p.Fronts)) + perBorderRow*float64(rows)
}

// Border returns the positions of the rows below the pivots of a front.
func (p *Plan) Border(f *Front) []int32 { return p.Tasks[f.task].Rows[f.RowsAt:][:f.Border] }

func (p *Plan) childrenOf(f *Front) []int32 { return p.children[f.firstChild:][:f.childCount] }

func (p *Plan) isLast(f *Front) bool { return f == &p.Fronts[len(p.Fronts)-1] }

// Entering returns the vertices whose rows of the matrix enter a front: its pivots, or the kept ones.
func (p *Plan) Entering(f *Front) []int32 {
	if p.isLast(f) {
		return p.Order[f.First:]
	}
	return p.Order[f.First:][:f.Width]
}

func (f *Front) node() order.Node { return order.Node{Width: f.Width, Border: f.Border} }

// Up visits every task after its children, in parallel.
func (p *Plan) Up(pool *par.Pool, visit func(task int)) {
	p.walk(pool, len(p.Tasks)-1, func(int) {}, visit)
}

// Down visits every task before its children, in parallel.
func (p *Plan) Down(pool *par.Pool, visit func(task int)) {
	p.walk(pool, len(p.Tasks)-1, visit, func(int) {})
}

func (p *Plan) walk(pool *par.Pool, task int, before, after func(int)) {
	before(task)
	children := p.Tasks[task].Children
	pool.For(len(children), func(c int) { p.walk(pool, children[c], before, after) })
	after(task)
}

// findBorders lists the border of each front: the later neighbours of its pivots, and what is
// left of its children's borders.
func (p *Plan) findBorders(j *job.Job, pattern *sparse.Matrix) {
	marks := par.FreeList[[]int32]{New: func() []int32 { return mem.Make[int32](j.Arena(), len(p.Order)) }}
	lists := par.FreeList[[]int32]{New: func() []int32 { return nil }}
	p.Up(j.Pool, func(task int) {
		t := &p.Tasks[task]
		seen := marks.Take()
		defer marks.Return(seen)
		t.Rows = lists.Take()[:0]
		for id := t.Lo; id < t.Hi; id++ {
			f := &p.Fronts[id]
			start := len(t.Rows)
			t.Rows = p.appendBorder(t.Rows, f, pattern, seen, int32(id+1))
			f.RowsAt, f.Border = int32(start), int32(len(t.Rows)-start)
			if f.exported {
				t.Outer = append(t.Outer, t.Rows[start:]...)
			}
			t.cost += f.node().Cost()
		}
		defer lists.Return(t.Rows)
		t.Rows = append([]int32(nil), t.Rows...) // of just the length needed
		slices.Sort(t.Outer)
		t.Outer = slices.Clip(slices.Compact(t.Outer))
	})
	for _, seen := range marks.Items() {
		mem.Release(j.Arena(), seen)
	}
	for i := range p.Fronts {
		p.Entries += p.Fronts[i].node().Entries()
	}
	for _, t := range p.Tasks {
		p.Cost += t.cost
	}
}

func (p *Plan) appendBorder(rows []int32, f *Front, pattern *sparse.Matrix, seen []int32, mark int32) []int32 {
	start, end := len(rows), f.First+f.Width
	add := func(at int32) {
		if at >= end && seen[at] != mark {
			seen[at] = mark
			rows = append(rows, at)
		}
	}
	if p.isLast(f) {
		for k := range int32(p.Kept) {
			add(end + k)
		}
	}
	for _, c := range p.childrenOf(f) {
		for _, at := range p.Border(&p.Fronts[c]) {
			add(at)
		}
	}
	for _, v := range p.Order[f.First:end] {
		for _, u := range pattern.Idx[pattern.Ptr[v]:pattern.Ptr[v+1]] {
			add(p.Position[u])
		}
	}
	slices.Sort(rows[start:])
	return rows
}

// Parents returns the parent of each front, or order.None.
func (p *Plan) Parents() []int32 {
	parents := slices.Repeat([]int32{order.None}, len(p.Fronts))
	for id := range p.Fronts {
		for _, child := range p.childrenOf(&p.Fronts[id]) {
			parents[child] = int32(id)
		}
	}
	return parents
}
