package frontal

import (
	"sort"
	"sync/atomic"

	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// QuickPivots is how many pivots take less time than a look at the context is worth.
const QuickPivots = 64

// Block is a front's dense matrix: its pivots, its border, and then the method's extra rows.
type Block[T any] struct {
	*Front
	Size, Stride int
	Data         []T
	// Index gives the row and column of each position that is in the front.
	Index []int32
	// Scratch is the method's own, in the job's arena, and is kept from front to front.
	Scratch []T
}

// Method is one factorisation, with entries of type T.
type Method[T any] struct {
	Stage string
	// Symmetric methods use only the upper triangle of a block; the rest may hold anything.
	Symmetric bool
	// Extra rows and columns belong to every front, and are never eliminated.
	Extra int
	// Scatter adds the square matrix src to the rows and columns of dst that index lists.
	Scatter func(dst []T, stride int, src []T, index []int32, upper bool)
	// Begin is called at the start of each task. It returns the function that adds the matrix's
	// own entries to each of the task's fronts in turn, eliminates the pivots and keeps the factor.
	Begin func(task int) func(*Block[T])

	Links[T]
}

// Links make a factorisation one step of a larger one, whose tree is cut into parts.
type Links[T any] struct {
	// Elements add to the matrix.
	Elements []Element[T]
	// Complement, if set, is shown the Schur complement on the kept vertices and the extra rows.
	Complement func([]T)
}

// Element is a dense square matrix on some positions, in rising order, and the extra rows. The pattern must join
// the first of them to all the others.
type Element[T any] struct {
	Positions []int32
	// Load returns the entries, which then belong to the driver; or nil, if it has failed the job.
	Load func(*mem.Arena) []T
}

// driver is one run of a method. A front's update, the Schur complement on its border, waits for
// the parent on the worker's stack, or in the task's exports if the parent is in another task.
type driver[T any] struct {
	Method[T]
	*Plan
	arena    *mem.Arena
	exports  [][]T // by task
	updateAt []int // by front
	elements map[*Front][]Element[T]
}

type workspace[T any] struct {
	Block[T]
	stack []T
	index []int32
}

// Factor runs a method over the plan. Only cancellation is an error.
func Factor[T any](j *job.Job, p *Plan, method Method[T]) error {
	d := driver[T]{method, p, j.Arena(), make([][]T, len(p.Tasks)), make([]int, len(p.Fronts)), nil}
	d.placeElements()
	free := par.FreeList[*workspace[T]]{New: func() *workspace[T] {
		return &workspace[T]{Block: Block[T]{Index: make([]int32, len(p.Order))}}
	}}
	var spent atomic.Int64
	pool := j.Pool
	if p.lean {
		pool = nil
	}
	p.Up(pool, func(task int) {
		w := free.Take()
		defer free.Return(w)
		d.run(j, task, w)
		_ = j.Report(d.Stage, float64(spent.Add(int64(p.Tasks[task].cost)))/(p.Cost+1))
	})
	for _, w := range free.Items() {
		mem.Release(d.arena, w.Data)
		mem.Release(d.arena, w.Scratch)
		mem.Release(d.arena, w.stack)
	}
	last := d.exports[len(p.Tasks)-1]
	if d.Complement != nil && j.Err() == nil {
		d.Complement(last[d.updateAt[len(p.Fronts)-1]:])
	}
	mem.Release(d.arena, last)
	return j.Err()
}

// placeElements gives each element to the front of its first position.
func (d *driver[T]) placeElements() {
	for _, e := range d.Elements {
		if d.elements == nil {
			d.elements = map[*Front][]Element[T]{}
		}
		f := &d.Fronts[sort.Search(len(d.Fronts), func(id int) bool {
			return d.Fronts[id].First+d.Fronts[id].Width > e.Positions[0]
		})]
		d.elements[f] = append(d.elements[f], e)
	}
}

// WorkingEntries estimates how many entries the driver holds at once, beside the factor: the
// largest front, its scratch, and the updates around it.
func (p *Plan) WorkingEntries() float64 {
	largest := 0.0
	for i := range p.Fronts {
		largest = max(largest, float64(p.Fronts[i].Width+p.Fronts[i].Border))
	}
	if p.lean {
		return 3 * largest * largest
	}
	return 4 * largest * largest
}

func (d *driver[T]) updateSize(f *Front) int { return int(f.Border) + d.Extra }

func (d *driver[T]) run(j *job.Job, task int, w *workspace[T]) {
	t, exported := &d.Tasks[task], 0
	for id := t.Lo; id < t.Hi; id++ {
		if f := &d.Fronts[id]; f.exported {
			d.updateAt[id] = exported
			exported += d.updateSize(f) * d.updateSize(f)
		}
	}
	d.exports[task] = mem.Make[T](d.arena, exported)
	w.stack = w.stack[:0]
	eliminate := d.Begin(task)
	for id := t.Lo; id < t.Hi; id++ {
		f := &d.Fronts[id]
		const frontsPerLook = 256 // since a look costs as much as a tiny front
		if ((id-t.Lo)%frontsPerLook == 0 || f.Width+f.Border > QuickPivots) && j.Err() != nil {
			return
		}
		d.assemble(f, w)
		eliminate(&w.Block)
		d.keepUpdate(id, w)
	}
	for _, c := range t.Children {
		mem.Release(d.arena, d.exports[c])
		d.exports[c] = nil
	}
}

// assemble makes the workspace's block the sum of f's elements and the updates of its children.
func (d *driver[T]) assemble(f *Front, w *workspace[T]) {
	w.Front = f
	w.Size = int(f.Width) + d.updateSize(f)
	w.Stride = par.Pieces(w.Size, kernel.Panel) * kernel.Panel
	w.Data = mem.Resize(d.arena, w.Data, w.Size*w.Stride)
	clear(w.Data)
	for k := range f.Width {
		w.Index[f.First+k] = k
	}
	for k, at := range d.Border(f) {
		w.Index[at] = f.Width + int32(k)
	}
	top := len(w.stack)
	for _, c := range d.childrenOf(f) {
		child, from := &d.Fronts[c], w.stack
		if child.exported {
			from = d.exports[child.task]
		} else {
			top = min(top, d.updateAt[c])
		}
		d.extendAdd(w, d.Border(child), from[d.updateAt[c]:])
	}
	w.stack = w.stack[:top]
	for _, e := range d.elements[f] {
		if entries := e.Load(d.arena); entries != nil {
			d.extendAdd(w, e.Positions, entries)
			mem.Release(d.arena, entries)
		}
	}
}

// extendAdd adds to the block a square matrix on some positions and the extra rows.
func (d *driver[T]) extendAdd(w *workspace[T], positions []int32, entries []T) {
	w.index = mem.Resize(nil, w.index, len(positions)+d.Extra)
	for k, at := range positions {
		w.index[k] = w.Index[at]
	}
	for k := range d.Extra {
		w.index[len(positions)+k] = int32(w.Size - d.Extra + k)
	}
	d.Scatter(w.Data, w.Stride, entries, w.index, d.Symmetric)
}

// keepUpdate copies out what is left of a block after elimination.
func (d *driver[T]) keepUpdate(id int, w *workspace[T]) {
	size := d.updateSize(w.Front)
	to := d.exports[w.task]
	if !w.exported {
		d.updateAt[id] = len(w.stack)
		w.stack = mem.Extend(d.arena, w.stack, size*size)
		to = w.stack
	}
	to = to[d.updateAt[id]:]
	for r := range size {
		copy(to[r*size:][:size], w.Data[(int(w.Width)+r)*w.Stride+int(w.Width):])
	}
}
