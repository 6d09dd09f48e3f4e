// Package ldl factors a shifted sparse symmetric matrix as L·D·Lᵀ, without pivoting, and solves
// with blocks of vectors.
//
// This is Cholesky without square roots. It also takes a few negative pivots, and counts them:
// by Sylvester's law, that is the number of eigenvalues below the shift.
package ldl

import (
	"math"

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
	*frontal.Triangles
	frontal.Links[float64]
	plan *frontal.Plan
}

// BytesPerEntry is the memory of an entry of the factor, with its share of the indices.
const BytesPerEntry = 10

// Bytes returns the memory that a factorisation needs.
func Bytes(p *frontal.Plan) float64 { return BytesPerEntry*p.Entries + 8*p.WorkingEntries() }

// New lays out a factor. Compute fills it.
func New(pool *par.Pool, p *frontal.Plan) *Factor { return NewIn(pool, pool.Arena(), p) }

// NewIn is New in the given arena. With none, the factor may outlive the call.
func NewIn(pool *par.Pool, in *mem.Arena, p *frontal.Plan) *Factor {
	return &Factor{Triangles: frontal.NewTriangles(pool, in, p, true), plan: p}
}

// Pivots describes D.
type Pivots struct {
	Negative int
	// Growth bounds the sum that any negative pivot added to a later diagonal entry; the solves
	// are as accurate as for a matrix of that size. It is infinite if a pivot was zero.
	Growth float64
}

// Stable reports whether negative pivots have added little to a matrix of some scale.
func (p Pivots) Stable(scale float64) bool {
	const mostGrowth = 1e4
	return p.Growth <= mostGrowth*scale
}

// Compute factors a − shift·I, where a has the plan's pattern. Kept rows are not shifted.
func (f *Factor) Compute(j *job.Job, a *sparse.Matrix, shift float64) (pivots Pivots, err error) {
	p := f.plan
	byTask := make([]Pivots, len(f.plan.Tasks))
	err = frontal.Factor(j, p, frontal.Method[float64]{
		Stage: "factoring", Symmetric: true, Scatter: kernel.Scatter, Links: f.Links,
		Begin: func(task int) func(*frontal.Block[float64]) {
			free, _ := f.Storage(task)
			return func(b *frontal.Block[float64]) {
				width := int(b.Width)
				b.Scratch = mem.Resize(j.Arena(), b.Scratch, width*b.Stride)
				e := front{job: j, pivots: &byTask[task]}
				e.u = dense.Matrix{Rows: b.Size, Cols: b.Size, Stride: b.Stride, Data: b.Data}
				e.l = dense.Matrix{Rows: width, Cols: b.Size, Stride: b.Stride, Data: b.Scratch}
				for k, v := range p.Entering(b.Front) {
					row := e.u.Row(k)
					own := b.First + int32(k)
					idx, val := a.Row(int(v))
					for c, u := range idx {
						if at := p.Position[u]; at >= own {
							row[b.Index[at]] += val[c]
						}
					}
				}
				for k := range width {
					e.u.Row(k)[k] -= shift
				}
				e.eliminate(0, width)
				e.update(0, width, b.Size)
				free = frontal.Store(free, e.l)
			}
		},
	})
	for _, q := range byTask {
		pivots = Pivots{pivots.Negative + q.Negative, max(pivots.Growth, q.Growth)}
	}
	return pivots, err
}

// front is a dense block being eliminated. Pivot k leaves its row of D·Lᵀ in u, and in l its row
// of −Lᵀ with 1/D on the diagonal.
type front struct {
	job    *job.Job
	pivots *Pivots
	u, l   dense.Matrix
}

// eliminate finishes the rows of pivots [lo, hi), which have every earlier pivot's update.
func (e *front) eliminate(lo, hi int) {
	if hi-lo > kernel.Panel {
		mid := lo + par.Pieces((hi-lo)/2, kernel.Panel)*kernel.Panel
		e.eliminate(lo, mid)
		if hi-lo > frontal.QuickPivots && e.job.Err() != nil {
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
			e.pivots.Negative++
			growth := math.Inf(1)
			if d < 0 {
				growth = kernel.Dot(row, row) / -d
			}
			e.pivots.Growth = max(e.pivots.Growth, growth)
			if math.IsNaN(growth) {
				e.pivots.Growth = math.Inf(1)
			}
		}
		kernel.Scale(multipliers, -1/d, row)
		multipliers[0] = 1 / d
	}
}

// update applies pivots [lo, mid) to rows [mid, hi).
func (e *front) update(lo, mid, hi int) {
	n := e.u.Cols
	u, l := e.u.Slice(lo, mid, mid, hi), e.l.Slice(lo, mid, mid, n)
	dense.MulAddUpper(e.job.Pool, e.u.Slice(mid, hi, mid, n), 1, u.T(), l.N())
}
