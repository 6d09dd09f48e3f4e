package eigs

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
)

const (
	// panel is the number of vectors in a block.
	panel = kernel.Panel
	// rowGrain is the number of rows in a piece of parallel work.
	rowGrain = 4096
)

// block is panel vectors, row by row. Its Data may have spare rows for the solver.
type block = dense.Matrix

// krylov is a block Lanczos factorisation of an operator F, orthogonal to some locked vectors:
//
//	F·V = V·T + Q·B·(the last block of rows of the identity)
//
// where the columns of V and of the frontier Q are orthonormal.
type krylov struct {
	*job.Job
	n, rows int // of a block, and of its storage

	locked   []block // may have zero columns
	v        []block
	frontier block
	t        dense.Matrix // upper triangle
	b        dense.Matrix
	coupled  int // the first block of V that the frontier's image leans on

	spare   []block
	streams uint64 // random streams used
}

func (s *krylov) size() int { return panel * len(s.v) }

// take returns a block of undefined content.
func (s *krylov) take() (w block) {
	if last := len(s.spare) - 1; last >= 0 {
		w, s.spare = s.spare[last], s.spare[:last]
		return w
	}
	return dense.New(s.rows, panel).Band(0, s.n)
}

// release gives back the memory of everything but the locked vectors.
func (s *krylov) release() {
	s.discard()
	s.free(s.spare)
	s.spare = nil
}

func (s *krylov) free(blocks []block) {
	s.For(len(blocks), func(i int) { mem.Release(blocks[i].Data) })
}

// discard empties the basis.
func (s *krylov) discard() {
	if s.spare = append(s.spare, s.v...); s.frontier.Data != nil {
		s.spare = append(s.spare, s.frontier)
	}
	s.v, s.frontier = nil, block{}
}

// randomise fills x from one of the job's random streams.
func randomise(j *job.Job, x dense.Matrix, stream uint64) {
	j.Ranges(x.Rows, rowGrain, func(lo, hi int) {
		rng := j.Rand(stream<<32 | uint64(lo))
		for i := lo; i < hi; i++ {
			row := x.Row(i)
			for c := range row {
				row[c] = float64(int64(rng.Uint64())) * 0x1p-63
			}
		}
	})
}

func (s *krylov) randomise(x dense.Matrix) {
	s.streams++
	randomise(s.Job, x, s.streams)
}

// start begins a factorisation of up to capacity blocks from the span of w.
func (s *krylov) start(w block, capacity int) {
	s.discard()
	s.t, s.coupled = dense.New(panel*capacity, panel*capacity), 0
	s.orthonormalise(w, s.locked)
	s.frontier = w
}

// expand applies F to the frontier, which joins the basis.
func (s *krylov) expand(f func(y, x block)) {
	w := s.take()
	f(w, s.frontier)
	s.v = append(s.v, s.frontier)
	m := s.size()
	var h dense.Matrix
	h, s.b = s.orthonormalise(w, s.v[s.coupled:])
	s.t.Slice(0, m, m-panel, m).Copy(h.Band(h.Rows-m, h.Rows).N())
	s.frontier, s.coupled = w, len(s.v)-1
}

// ritz is the eigendecomposition of T, largest first.
type ritz struct {
	theta   []float64
	vectors dense.Matrix // rows
	tails   dense.Matrix // row i holds the residual of pair i, as a combination of the frontier
}

func (r *ritz) residual(i int) float64 { return math.Sqrt(kernel.Dot(r.tails.Row(i), r.tails.Row(i))) }

// project returns all Ritz values, and the first count Ritz vectors.
func (s *krylov) project(count int) (*ritz, error) {
	m := s.size()
	negated := s.t.Slice(0, m, 0, m).N().Clone()
	negated.Scale(-1)
	theta, vectors, err := dense.Eigen(s.Quiet(), negated, min(count, m))
	if err != nil {
		return nil, err
	}
	kernel.Scale(theta, -1, theta)
	return &ritz{theta, vectors, dense.Product(nil, vectors.Columns(m-panel, m).N(), s.b.T())}, nil
}

// shrink restarts the basis from its first Ritz vectors, which fill keep blocks.
func (s *krylov) shrink(r *ritz, keep int) {
	s.combine(s.v, r.vectors.Band(0, keep*panel))
	s.spare, s.v, s.coupled = append(s.spare, s.v[keep:]...), s.v[:keep:keep], 0
	s.t.Clear()
	for i, theta := range r.theta[:keep*panel] {
		s.t.Set(i, i, theta)
	}
}

// harvest ends the factorisation. It returns the combinations of V and the frontier that the rows
// of weights give, padded with zero columns to whole blocks.
func (s *krylov) harvest(weights dense.Matrix) []block {
	all := append(slices.Clone(s.v), s.frontier)
	blocks := s.combine(all, weights)
	s.spare, s.v, s.frontier = append(s.spare, all[len(blocks):]...), nil, block{}
	return blocks
}

// combine overwrites the first blocks with the combinations of all that the rows of weights give.
func (s *krylov) combine(blocks []block, weights dense.Matrix) []block {
	const band = 96
	results := blocks[:(weights.Rows+panel-1)/panel]
	columns := dense.New(weights.Cols, len(results)*panel)
	columns.Columns(0, weights.Rows).Copy(weights.T())
	packed := dense.Pack(columns.N())
	s.Ranges(s.n, rowGrain/2, func(lo, hi int) {
		in, out := dense.New(band, columns.Rows), dense.New(band, columns.Cols)
		for ; lo < hi; lo += band {
			rows := min(band, hi-lo)
			for c, w := range blocks[:columns.Rows/panel] {
				copyBlock(in.Data[c*panel:], in.Stride, w.Data[lo*panel:], panel, rows)
			}
			packed.Mul(out.Band(0, rows), in.Band(0, rows))
			for c, w := range results {
				copyBlock(w.Data[lo*panel:], panel, out.Data[c*panel:], out.Stride, rows)
			}
		}
	})
	return results
}

func copyBlock(to []float64, toStride int, from []float64, fromStride, rows int) {
	for i := range rows {
		row := *(*[panel]float64)(from[i*fromStride:])
		*(*[panel]float64)(to[i*toStride:]) = row
	}
}
