package markov

import (
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// floats is GTH's arithmetic in float64, blocked so that nearly all of it is products of
// non-negative matrices.
type floats struct{ job *job.Job }

func (floats) product(a, b float64) float64  { return a * b }
func (floats) scale(a, b, c float64) float64 { return a * (b / c) }
func (floats) add(a, b float64) float64      { return a + b }

// putRow sets the listed entries of a row to step times the weights.
func (floats) putRow(row []float64, idx []int32, weights []float64, step float64) {
	if sparse.Adjacent(idx) {
		kernel.Scale(row[idx[0]:], step, weights)
		return
	}
	for q, j := range idx {
		row[j] = step * weights[q]
	}
}

func (floats) scatter(dst []float64, stride int, src []float64, index []int32, upper bool) {
	kernel.Scatter(dst, stride, src, index, upper)
}

func (a floats) eliminate(b *frontal.Block[float64]) {
	width := int(b.Width)
	b.Scratch = mem.Resize(a.job.Arena(), b.Scratch, width*kernel.Panel)
	c := censor{a.job, dense.Matrix{Rows: b.Size, Cols: b.Size, Stride: b.Stride, Data: b.Data}, b.Scratch}
	c.eliminate(0, width)
	c.apply(0, width, b.Size)
}

func (floats) substitute(psi, columns []float64, width, stride int) {
	unknown := max(0, min(width, len(psi)-1))
	kernel.Mul(1, unknown, len(psi)-unknown, psi[unknown:], 0, 1, columns[unknown*stride:], stride, psi, 0)
	for k := unknown - 1; k >= 0; k-- {
		psi[k] /= columns[k*stride+k]
		kernel.Axpy(psi, psi[k], columns[k*stride:][:k])
	}
}

// censor is a dense block of rates. Eliminating pivot k turns the rest of its row into
// probabilities U, and leaves in its column the rates L into it at that moment.
type censor struct {
	job   *job.Job
	rates dense.Matrix
	// For each aligned group of kernel.Panel pivots, the rows of (I − U)⁻¹ within the group: the
	// expected visits to each pivot on the way through.
	visits []float64
}

// split returns the aligned middle of a range of pivots.
func split(lo, hi int) int { return lo + par.Pieces((hi-lo)/2, kernel.Panel)*kernel.Panel }

// eliminate finishes the rows of pivots [lo, hi), which have every earlier pivot's update.
func (c *censor) eliminate(lo, hi int) {
	if hi-lo > kernel.Panel {
		mid := split(lo, hi)
		c.eliminate(lo, mid)
		if hi-lo > frontal.QuickPivots && c.job.Err() != nil {
			return
		}
		c.apply(lo, mid, hi)
		c.eliminate(mid, hi)
		return
	}
	const group = kernel.Panel
	f, visits := c.rates, c.visits[lo*group:hi*group]
	for k := lo; k < hi; k++ {
		row := f.Row(k)
		for p := lo; p < k-1; p++ {
			for q, u := range f.Row(p)[p+1 : k] {
				row[p+1+q] += row[p] * u
			}
		}
		rest := row[k+1:]
		kernel.MulAdd(1, len(rest), k-lo, row[lo:], 0, 1, f.Data[lo*f.Stride+k+1:], f.Stride, rest, 0)
		row[k] = kernel.Sum(rest)
		kernel.Divide(rest, row[k], rest)
	}
	clear(visits)
	for p := hi - lo - 1; p >= 0; p-- {
		visits[p*group+p] = 1
		for q := p + 1; q < hi-lo; q++ {
			for r := q; r < hi-lo; r++ {
				visits[p*group+r] += f.At(lo+p, lo+q) * visits[q*group+r]
			}
		}
	}
}

// apply updates rows [mid, hi) by the finished pivots [lo, mid).
func (c *censor) apply(lo, mid, hi int) {
	f := c.rates
	if mid-lo <= 4*kernel.Panel {
		c.route(lo, mid, mid, hi)
	} else {
		const leastBand, mostBand = 96, 192 // rows; each band packs the pivots' block again, and heeds cancellation
		band := min(max(leastBand, par.Pieces(hi-mid, 2*c.job.Workers()*kernel.Panel)*kernel.Panel), mostBand)
		shared := *c // so that a small front's censor can stay on the stack
		c.job.Ranges(hi-mid, band, func(from, to int) {
			if !shared.job.Cancelled() {
				shared.route(lo, mid, mid+from, mid+to)
			}
		})
	}
	l, u := f.Slice(mid, hi, lo, mid), f.Slice(lo, mid, mid, f.Cols)
	dense.MulAdd(c.job.Pool, f.Slice(mid, hi, mid, f.Cols), 1, l.N(), u.N())
}

// route turns the direct rates from rows [from, to) into pivots [lo, hi) into L, by adding the
// rates through earlier pivots of that range.
func (c *censor) route(lo, hi, from, to int) {
	f := c.rates
	if hi-lo > kernel.Panel {
		mid := split(lo, hi)
		c.route(lo, mid, from, to)
		dense.MulAdd(nil, f.Slice(from, to, mid, hi), 1, f.Slice(from, to, lo, mid).N(), f.Slice(lo, mid, mid, hi).N())
		c.route(mid, hi, from, to)
	} else if hi-lo > 1 && to > from {
		rates := f.Data[from*f.Stride+lo:]
		kernel.Mul(to-from, hi-lo, hi-lo, rates, f.Stride, 1, c.visits[lo*kernel.Panel:], kernel.Panel, rates, f.Stride)
	}
}
