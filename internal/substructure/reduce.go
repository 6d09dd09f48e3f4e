package substructure

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
)

const (
	// nudge, times the window's width, moves a shift at which a factorisation is unstable.
	nudge = 1e-3
	// rankOverrun is how many times its expected rank a space may have.
	rankOverrun = 4
)

// reduced is a part in the Ritz basis Y = Q·U of its space.
type reduced struct {
	rest     []float64    // of Q, a row for each vector, past what the answer holds
	rotation dense.Matrix // Uᵀ
	values   []float64    // the diagonal of YᵀAY
	coupling dense.Matrix // a row for each vector, and a column for each vertex of the boundary
	lowRank  dense.Matrix // UV·Y
	null     []float64
	drift    float64 // how far the entries have moved since
}

// reduce finds a part's space, and projects on it. It returns nil if the space would be too large.
// Q lasts until the workspace is used again.
func (p *part) reduce(w window, work *workspace) (r *reduced, q dense.Matrix, err error) {
	step := nudge * (w.high - w.low)
	high, modes, ok, err := p.factorNear(w.high, step, w.scale)
	w.high = high
	shift := high
	if ok && modes > 0 { // a shift in the middle then repays another factorisation
		shift, _, ok, err = p.factorNear((w.low+high)/2, step, w.scale)
	}
	if !ok {
		return nil, q, err
	}
	work.blocks = mem.Resize(work.arena, work.blocks, 2*p.n*width)
	work.q = mem.Resize(work.arena, work.q, p.n*min(p.n, p.mostRank(modes)))
	k := &krylov{part: p, scratch: p.scratch, window: w, shift: shift}
	k.block = dense.Over(p.n, width, work.blocks[:p.n*width])
	k.space = &space{
		scratch: p.scratch,
		a:       p.inner,
		q:       dense.Over(0, p.n, work.q[:0]),
		spare:   dense.Over(p.n, width, work.blocks[p.n*width:]),
	}
	k.start()
	r, err = k.converge(modes)
	return r, k.q, err
}

// mostRank is where a space with so many modes is given up.
func (p *part) mostRank(modes int) int {
	return int(rankOverrun*expectedRank(len(p.boundary), float64(modes))) + 4*width
}

// converge grows the space until its Galerkin solutions have small residuals. They can be far larger than those
// that the recurrence shows, as on a long path.
func (k *krylov) converge(modes int) (*reduced, error) {
	const (
		rounding = 2e-14 // of the scale, in a residual
		rounds   = 5     // after which the final check judges
		aim      = 0.3   // of the tolerance
	)
	// A smooth vector has about the boundary's share of its length there.
	amplitude := math.Sqrt(min(1, float64(len(k.boundary))/float64(k.n)))
	tolerance := max(k.tolerance, rounding*k.scale)
	k.tolerance = tolerance / amplitude
	for round := 1; ; round++ {
		if ok, err := k.grow(modes, k.mostRank(modes)); !ok {
			return nil, err
		}
		if k.null != nil && round == 1 { // so that it comes out exact
			k.block.Clear()
			k.block.Columns(0, 1).Copy(dense.Over(k.n, 1, k.null).N())
			k.append(k.block)
		}
		r, err := k.project(k.space)
		if err != nil {
			return nil, err
		}
		residual := k.probe(r, amplitude)
		if residual <= tolerance || round == rounds {
			return r, nil
		}
		k.tolerance = min(k.tolerance, k.estimate) * aim * tolerance / residual
	}
}

func (p *part) project(s *space) (*reduced, error) {
	rank := s.q.Rows
	r := &reduced{}
	if rank > 0 {
		var err error
		r.values, r.rotation, err = dense.Eigen(p.Job, s.upper(), rank)
		if err != nil {
			return nil, err
		}
	}
	coupling := p.zeros(rank, len(p.boundary))
	for v := range rank {
		vector, row := s.q.Row(v), coupling.Row(v)
		for at, column := range p.coupling.Col {
			row[column] += vector[p.coupling.Row[at]] * p.coupling.Val[at]
		}
	}
	r.coupling = dense.Product(nil, r.rotation.N(), coupling.N())
	r.lowRank = r.coordinates(s.q, p.lowRank)
	if p.null != nil {
		r.null = r.coordinates(s.q, dense.Over(1, p.n, p.null)).Data
	}
	return r, nil
}

// coordinates returns those of some rows in the Ritz basis.
func (r *reduced) coordinates(q, m dense.Matrix) dense.Matrix {
	inQ := dense.New(m.Rows, q.Rows)
	for i := range m.Rows {
		for v := range q.Rows {
			inQ.Set(i, v, kernel.Dot(m.Row(i), q.Row(v)))
		}
	}
	return dense.Product(nil, inQ.N(), r.rotation.T())
}

// expand sets the rows of x for a part's vertices, given their coordinates.
func (r *reduced) expand(s scratch, x, q, coordinates dense.Matrix, vertices []int32) {
	const bandRows = 96 // stay in cache between the product and the copy
	weights := s.product(r.rotation.T(), coordinates.N())
	band := s.zeros(min(bandRows, len(vertices)), x.Cols)
	for lo := 0; lo < len(vertices); lo += bandRows {
		hi := min(lo+bandRows, len(vertices))
		dense.Mul(nil, band.Band(0, hi-lo), q.Columns(lo, hi).T(), weights.N())
		for at, v := range vertices[lo:hi] {
			copy(x.Row(int(v)), band.Row(at))
		}
	}
}

func length(x []float64) float64 { return math.Sqrt(kernel.Dot(x, x)) }
