package passes

import (
	"cmp"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/ldl"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

// element is a part's term of the Laplacian, which is the sum of all parts' terms. Its sparse matrix A is factored
// inside the part, at the shift σ.
type element struct {
	*part
	laplacian *operator.Symmetric // whose low-rank term is 0 on the vertices of other parts
	factors   *ldl.Factor
	pivots    pivots
	block     dense.Matrix // for solving
}

// pivots describes a factorisation.
type pivots struct {
	ldl.Pivots
	Entries float64
	Norm    float64 // of the element
}

// factor builds the element, and factors it. If the shift is new, it stores the Schur complement.
func (p *part) factor() (*element, error) {
	e := &element{part: p}
	build := e.directed
	if p.Undirected {
		build = e.undirected
	}
	if err := build(); err != nil {
		return nil, err
	}
	if err := p.Reserve("a part's factor", ldl.Bytes(p.plan)); err != nil {
		return nil, err
	}
	e.factors = ldl.New(p.Pool, p.plan)
	if p.Pass.Name == reducing || p.Pass.Name == counting {
		e.factors.Complement = p.keepComplement
	}
	signs, err := e.factors.Compute(p.Job, e.laplacian.Sparse, p.Search.shiftOf(p.Pass.Name))
	p.Hold(-8 * p.plan.WorkingEntries())
	e.pivots = pivots{signs, p.plan.Entries, e.laplacian.Norm}
	e.block = dense.NewIn(p.Arena(), e.factors.Rows(), kernel.Panel)
	return e, err
}

func (e *element) filled(value func(v int) float64) []float64 {
	return par.Fill(e.Pool, e.size(), value)
}

// directed builds Chung's Laplacian.
func (e *element) directed() error {
	psi, err := e.readPsi()
	if err != nil {
		return err
	}
	null := slices.Repeat([]float64{1}, e.size())
	left := e.filled(func(v int) float64 { return psi[v] / e.Unit })
	right := null
	if e.Laplacian == normalized {
		null = e.filled(func(v int) float64 { return math.Sqrt(psi[v]) })
		left = null
		right = e.filled(func(v int) float64 { return 1 / null[v] })
	}
	walk := e.walk()
	e.laplacian = operator.Symmetrised(e.Pool, e.pattern, left, walk.Steps(), right)
	if walk.Teleports() {
		e.laplacian.UV = walk.Teleporting(left, right)
		e.clearForeign(dense.Over(e.size(), 1, e.laplacian.UV.Row(0)))
	}
	// Over the whole graph, vᵀz = 1 and uᵀz is the flow through the hub.
	e.laplacian.CompleteByNull(e.Pool, null, dense.Over(2, 1, []float64{-0.5, -0.5 * e.Jumps / e.Unit}))
	return nil
}

// undirected builds a Laplacian of (W + Wᵀ)/2, in its symmetric form.
func (e *element) undirected() error {
	ones := slices.Repeat([]float64{1}, e.size())
	null, scales, steps := ones, ones, slices.Repeat([]float64{1 / e.Unit}, e.size())
	if e.Laplacian != combinatorial {
		weighing, density := e.degrees, ones
		if e.Laplacian == beltrami {
			weighing, density = e.masses, e.degrees
		}
		// An isolated vertex counts as one of the mean degree.
		null = e.filled(func(v int) float64 { return math.Sqrt(cmp.Or(weighing[v], e.MeanDegree)) })
		scales = e.filled(func(v int) float64 { return 1 / null[v] / cmp.Or(density[v], 1) })
	}
	e.laplacian = operator.Symmetrised(e.Pool, e.pattern, scales, steps, scales)
	e.laplacian.CompleteByNull(e.Pool, null, dense.Matrix{})
	if e.similar() {
		e.laplacian.Similar = e.filled(func(v int) float64 { return math.Sqrt(e.MeanDegree) / null[v] })
	}
	return nil
}

// similar reports whether the rows of the vectors are scaled on their way out.
func (r *Request) similar() bool { return r.Laplacian == randomWalk || r.Laplacian == beltrami }

// clearForeign clears the rows of vertices that other parts own.
func (p *part) clearForeign(m dense.Matrix) {
	for at, own := range p.Owns {
		if !own {
			clear(m.Row(p.Inside + at))
		}
	}
}

// newColumns returns zero vectors on the part.
func (e *element) newColumns(cols int) (dense.Matrix, error) {
	if err := e.Reserve("a part's vectors", 8*float64(e.size())*float64(cols)); err != nil {
		return dense.Matrix{}, err
	}
	return dense.NewIn(e.Arena(), e.size(), cols), nil
}

func (e *element) release(m dense.Matrix) {
	e.Hold(-8 * float64(cap(m.Data)))
	mem.Release(e.Arena(), m.Data)
}

// solve returns x for which (A − σ)·x = b inside the part, with given values on the boundary, or else 0. fill writes
// b, of so many columns. The result lasts until the next call.
func (e *element) solve(cols int, boundary dense.Matrix, fill func(b dense.Matrix)) dense.Matrix {
	x := e.block.Slice(0, e.size(), 0, cols)
	e.block.Band(e.Inside, e.size()).Clear()
	x.Band(e.Inside, e.Inside+boundary.Rows).Copy(boundary.N())
	fill(x.Band(0, e.Inside))
	e.factors.Solve(e.Pool, e.block.Data, e.block.Data)
	return x
}

// copyRows sets to = from, in parallel.
func (e *element) copyRows(to, from dense.Matrix) {
	e.Ranges(to.Rows, spectral.RowGrain, func(lo, hi int) { to.Band(lo, hi).Copy(from.Band(lo, hi).N()) })
}

// eachPanel visits the columns of a matrix, as many at a time as one solve takes.
func (e *element) eachPanel(cols int, visit func(lo, hi int)) {
	for lo := 0; lo < cols && e.Err() == nil; lo += kernel.Panel {
		visit(lo, min(lo+kernel.Panel, cols))
	}
}
