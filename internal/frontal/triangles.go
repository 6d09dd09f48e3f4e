package frontal

import (
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// Triangles is a factorisation L·D·U in the plan's order, laid out for solving with blocks.
type Triangles struct {
	plan  *Plan
	parts []part // by task
	rows  int
	all   []float64
	in    *mem.Arena
}

// part is one task's columns of L and rows of U. So that tasks never write to the same row, each has
// scratch rows, past the matrix's own, that stand in for its outer rows.
type part struct {
	strips       []kernel.Strip
	rows         []int32
	lower, upper []float64 // one slice if U = Lᵀ
	scratch      int       // the first scratch row
	feeds        [][]int32 // by child task: where its scratch rows add in
}

// NewTriangles lays out a factorisation in an arena, for a method to fill.
func NewTriangles(pool *par.Pool, in *mem.Arena, p *Plan, symmetric bool) *Triangles {
	f := &Triangles{plan: p, in: in, parts: make([]part, len(p.Tasks)), rows: len(p.Order)}
	for task, t := range p.Tasks {
		f.parts[task].scratch = f.rows
		f.rows += len(t.Outer)
	}
	starts := make([]int, len(p.Tasks)+1)
	p.Up(pool, func(task int) { starts[task+1] = f.parts[task].layOut(p, &p.Tasks[task]) })
	for task := range p.Tasks {
		starts[task+1] += starts[task]
	}
	size, upperAt := starts[len(p.Tasks)], 0
	if !symmetric {
		upperAt = size
	}
	f.all = mem.Make[float64](in, upperAt+size)
	for task := range f.parts {
		lo, hi := starts[task], starts[task+1]
		f.parts[task].lower, f.parts[task].upper = f.all[lo:hi], f.all[upperAt:][lo:hi]
	}
	return f
}

// layOut cuts a task's fronts into strips, and returns how many values they hold.
func (q *part) layOut(p *Plan, t *Task) (values int) {
	local := func(rows, positions []int32) []int32 {
		outer := 0
		for _, at := range positions {
			if int(at) >= t.To {
				skip, _ := slices.BinarySearch(t.Outer[outer:], at)
				outer += skip
				at = int32(q.scratch + outer)
			}
			rows = append(rows, at)
		}
		return rows
	}
	q.rows = make([]int32, 0, len(t.Rows)+t.To-t.From)
	q.strips = make([]kernel.Strip, 0, t.Hi-t.Lo+(t.To-t.From)/kernel.MaxStripWidth)
	for id := t.Lo; id < t.Hi; id++ {
		f := &p.Fronts[id]
		start := int32(len(q.rows))
		for k := int32(kernel.MaxStripWidth); k < f.Width; k++ {
			q.rows = append(q.rows, f.First+k)
		}
		q.rows = local(q.rows, p.Border(f))
		for k := int32(0); k < f.Width; k += kernel.MaxStripWidth {
			width := min(kernel.MaxStripWidth, f.Width-k)
			count := f.Width - k - width + f.Border
			rowsAt := start + min(k, max(0, f.Width-kernel.MaxStripWidth))
			q.strips = append(q.strips, kernel.Strip{f.First + k, width, rowsAt, count})
			values += int(width*(width+1)/2) + int(width)*int(count)
		}
	}
	for _, c := range t.Children {
		q.feeds = append(q.feeds, local(nil, p.Tasks[c].Outer))
	}
	return values
}

// Release gives back the memory.
func (f *Triangles) Release() {
	mem.Release(f.in, f.all)
	f.all = nil
}

// Storage returns where a task's fronts go, one after another, by Store.
func (f *Triangles) Storage(task int) (lower, upper []float64) {
	return f.parts[task].lower, f.parts[task].upper
}

// Store writes a front's strips at the start of to, and returns the rest. Row k of pivots holds 1/D
// on the diagonal, and to its right the negated column k of L, or row k of U.
func Store(to []float64, pivots dense.Matrix) []float64 {
	for lo := 0; lo < pivots.Rows; lo += kernel.MaxStripWidth {
		hi := min(lo+kernel.MaxStripWidth, pivots.Rows)
		for r := lo; r < hi; r++ {
			for c := lo; c <= r; c++ {
				to[0] = pivots.At(c, r)
				to = to[1:]
			}
		}
		for c := lo; c < hi; c++ {
			at := c - lo
			for _, v := range pivots.Row(c)[hi:] {
				to[at] = v
				at += hi - lo
			}
		}
		to = to[(hi-lo)*(pivots.Cols-hi):]
	}
	return to
}

// Rows returns how many rows Solve needs in x: the matrix's, and then scratch.
func (f *Triangles) Rows() int { return f.rows }

// Solve sets x = (L·D·U)⁻¹·b. Both have kernel.Panel columns, and rows in the plan's order.
// Rows of x that the plan keeps are given, as boundary values.
func (f *Triangles) Solve(pool *par.Pool, x, b []float64) {
	const width = kernel.Panel
	x = x[:f.rows*width]
	row := func(i int) []float64 { return x[i*width:][:width] }
	f.plan.Up(pool, func(task int) {
		t, q := &f.plan.Tasks[task], &f.parts[task]
		copy(x[t.From*width:t.To*width], b[t.From*width:])
		clear(x[q.scratch*width:][:len(t.Outer)*width])
		for c, child := range t.Children {
			for k, to := range q.feeds[c] {
				kernel.Axpy(row(int(to)), 1, row(f.parts[child].scratch+k))
			}
		}
		kernel.Forward(q.strips, q.rows, q.lower, x)
	})
	f.plan.Down(pool, func(task int) {
		q := &f.parts[task]
		for k, from := range f.plan.Tasks[task].Outer {
			copy(row(q.scratch+k), row(int(from)))
		}
		kernel.Backward(q.strips, q.rows, q.upper, x)
	})
}

// SolveByVertex replaces b by (L·D·U)⁻¹·b. It has up to kernel.Panel columns, and rows in the given order.
func (f *Triangles) SolveByVertex(pool *par.Pool, b dense.Matrix) {
	const grain = 1 << 13 // rows
	x := dense.NewIn(pool.Arena(), f.rows, kernel.Panel)
	defer mem.Release(pool.Arena(), x.Data)
	pool.Ranges(b.Rows, grain, func(lo, hi int) {
		for at := lo; at < hi; at++ {
			copy(x.Row(at), b.Row(int(f.plan.Order[at])))
		}
	})
	f.Solve(pool, x.Data, x.Data)
	pool.Ranges(b.Rows, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(b.Row(i), x.Row(int(f.plan.Position[i])))
		}
	})
}
