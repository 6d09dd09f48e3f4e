// Package ldl factors a shifted sparse symmetric matrix as L·D·Lᵀ, without pivoting, and solves
// with blocks of vectors.
//
// This is Cholesky without square roots. It also takes a few negative pivots, and counts them:
// by Sylvester's law, that is the number of eigenvalues below the shift.
package ldl

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Factor is a factorisation, in the plan's order of elimination.
type Factor struct {
	plan  *frontal.Plan
	parts []part // by task
	rows  int
}

// part is one task's columns. So that tasks never write to the same row, each has scratch rows,
// past the matrix's own, that stand in for its outer rows.
type part struct {
	strips  []kernel.Strip
	rows    []int32
	values  []float64
	scratch int       // the first scratch row
	feeds   [][]int32 // by child task: where its scratch rows add in

	negative int
	growth   float64
}

// Bytes returns the memory that a factorisation needs.
func Bytes(p *frontal.Plan) float64 { return 10*p.Entries + 8*p.WorkingEntries() }

// New lays out a factor. Compute fills it.
func New(pool *par.Pool, p *frontal.Plan) *Factor {
	f := &Factor{plan: p, parts: make([]part, len(p.Tasks)), rows: len(p.Order)}
	for task, t := range p.Tasks {
		f.parts[task].scratch = f.rows
		f.rows += len(t.Outer)
	}
	starts := make([]int, len(p.Tasks)+1)
	p.Up(pool, func(task int) { starts[task+1] = f.parts[task].layOut(p, &p.Tasks[task]) })
	for task := range p.Tasks {
		starts[task+1] += starts[task]
	}
	values := mem.Make[float64](starts[len(p.Tasks)])
	for task := range f.parts {
		f.parts[task].values = values[starts[task]:starts[task+1]]
	}
	return f
}

// layOut cuts a task's fronts into strips, and returns how many values they hold.
func (q *part) layOut(p *frontal.Plan, t *frontal.Task) (values int) {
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
			q.strips = append(q.strips, kernel.Strip{f.First + k, width, start + min(k, max(0, f.Width-kernel.MaxStripWidth)), count})
			values += int(width*(width+1)/2) + int(width)*int(count)
		}
	}
	for _, c := range t.Children {
		q.feeds = append(q.feeds, local(nil, p.Tasks[c].Outer))
	}
	return values
}

// Release gives back the factor's memory.
func (f *Factor) Release() { mem.Release(f.parts[0].values[:cap(f.parts[0].values)]) }

// Pivots describes D.
type Pivots struct {
	Negative int
	// Growth bounds the sum that any negative pivot added to a later diagonal entry; the solves
	// are as accurate as for a matrix of that size. It is infinite if a pivot was zero.
	Growth float64
}

// Compute factors a − shift·I, where a has the plan's pattern.
func (f *Factor) Compute(j *job.Job, a *sparse.Matrix, shift float64) (pivots Pivots, err error) {
	p := f.plan
	err = frontal.Factor(j, p, frontal.Method[float64]{
		Stage: "factoring", Symmetric: true, Scatter: kernel.Scatter,
		Begin: func(task int) func(*frontal.Block[float64]) {
			q := &f.parts[task]
			q.negative, q.growth = 0, 0
			free := q.values
			return func(b *frontal.Block[float64]) {
				width := int(b.Width)
				b.Scratch = mem.Resize(b.Scratch, width*b.Stride)
				e := front{j, q, dense.Matrix{Rows: b.Size, Cols: b.Size, Stride: b.Stride, Data: b.Data}, dense.Matrix{Rows: width, Cols: b.Size, Stride: b.Stride, Data: b.Scratch}}
				for k, v := range p.Order[b.First:][:width] {
					row, own := e.u.Row(k), b.First+int32(k)
					idx, val := a.Row(int(v))
					for c, u := range idx {
						if at := p.Position[u]; at >= own {
							row[b.Index[at]] += val[c]
						}
					}
					row[k] -= shift
				}
				e.eliminate(0, width)
				e.update(0, width, b.Size)
				free = e.store(free)
			}
		},
	})
	for _, q := range f.parts {
		pivots = Pivots{pivots.Negative + q.negative, max(pivots.Growth, q.growth)}
	}
	return pivots, err
}

// front is a dense block being eliminated. Pivot k leaves its row of D·Lᵀ in u, and in l its row
// of −Lᵀ with 1/D on the diagonal.
type front struct {
	job  *job.Job
	part *part
	u, l dense.Matrix
}

// eliminate finishes the rows of pivots [lo, hi), which have every earlier pivot's update.
func (e *front) eliminate(lo, hi int) {
	if hi-lo > kernel.Panel {
		mid := lo + par.Pieces((hi-lo)/2, kernel.Panel)*kernel.Panel
		if e.eliminate(lo, mid); hi-lo > 64 && e.job.Err() != nil {
			return
		}
		e.update(lo, mid, hi)
		e.eliminate(mid, hi)
		return
	}
	stride := e.u.Stride
	for k := lo; k < hi; k++ {
		row, multipliers := e.u.Row(k)[k:], e.l.Row(k)[k:]
		kernel.MulAdd(1, len(row), k-lo, e.u.Data[lo*stride+k:], 0, stride, e.l.Data[lo*stride+k:], stride, row, 0)
		d := row[0]
		if !(d > 0) {
			e.part.negative++
			growth := math.Inf(1)
			if d < 0 {
				growth = kernel.Dot(row, row) / -d
			}
			if e.part.growth = max(e.part.growth, growth); math.IsNaN(growth) {
				e.part.growth = math.Inf(1)
			}
		}
		kernel.Scale(multipliers, -1/d, row)
		multipliers[0] = 1 / d
	}
}

// update applies pivots [lo, mid) to rows [mid, hi).
func (e *front) update(lo, mid, hi int) {
	n := e.u.Cols
	dense.MulAddUpper(e.job.Pool, e.u.Slice(mid, hi, mid, n), 1, e.u.Slice(lo, mid, mid, hi).T(), e.l.Slice(lo, mid, mid, n).N())
}

// store writes the strips at the start of to, and returns the rest.
func (e *front) store(to []float64) []float64 {
	for lo := 0; lo < e.l.Rows; lo += kernel.MaxStripWidth {
		hi := min(lo+kernel.MaxStripWidth, e.l.Rows)
		for r := lo; r < hi; r++ {
			for c := lo; c <= r; c++ {
				to[0], to = e.l.At(c, r), to[1:]
			}
		}
		for c := lo; c < hi; c++ {
			at := c - lo
			for _, v := range e.l.Row(c)[hi:] {
				to[at] = v
				at += hi - lo
			}
		}
		to = to[(hi-lo)*(e.l.Cols-hi):]
	}
	return to
}
