package lanczos

import (
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

// basis is a block Lanczos factorisation of an operator F, orthogonal to some locked vectors:
//
//	F·V = V·T + Q·B·(the last block of rows of the identity)
//
// where the columns of V and of the frontier Q are orthonormal, in M's inner product if there is a
// mass matrix.
type basis struct {
	*job.Job
	arena   *mem.Arena
	n, rows int            // of a block, and of its storage
	mass    *sparse.Matrix // in the blocks' order, or nil

	locked   []Block // may have zero columns
	v        []Block
	frontier Block
	t        dense.Matrix // upper triangle
	b        dense.Matrix
	coupled  int // the first block of V that the frontier's image leans on
	drift    drift

	spare   []Block
	bands   par.FreeList[Block] // of sweepRows rows
	streams uint64              // random streams used
}

func (s *basis) size() int  { return Width * len(s.v) }
func (s *basis) full() bool { return s.size() == s.t.Rows }

// take returns a block of undefined content.
func (s *basis) take() Block {
	last := len(s.spare) - 1
	if last < 0 {
		return dense.NewIn(s.arena, s.rows, Width).Band(0, s.n)
	}
	w := s.spare[last]
	s.spare = s.spare[:last]
	return w
}

// release gives back the memory of everything but the locked vectors.
func (s *basis) release() {
	s.discard()
	s.free(s.spare)
	s.spare = nil
}

func (s *basis) free(blocks []Block) {
	s.For(len(blocks), func(i int) { mem.Release(s.arena, blocks[i].Data) })
}

// discard empties the basis.
func (s *basis) discard() {
	s.spare = append(s.spare, s.v...)
	if s.frontier.Data != nil {
		s.spare = append(s.spare, s.frontier)
	}
	s.v, s.frontier = nil, Block{}
}

func (s *basis) randomise(x dense.Matrix) {
	s.streams++
	spectral.Randomise(s.Job, x, s.streams)
}

// start begins a factorisation of up to capacity blocks from the span of w. Its blocks may be off
// orthogonal by the slack.
func (s *basis) start(w Block, capacity int, slack float64) error {
	s.discard()
	s.t = dense.New(Width*capacity, Width*capacity)
	s.coupled = 0
	s.drift = newDrift(slack, s.t.Rows)
	s.frontier = w
	_, _, err := s.orthonormalise(w, nil, s.locked)
	return err
}

// expand moves the frontier into the basis, given its image under F. After an error, only the earlier
// blocks of V are sound.
func (s *basis) expand(image Block) error {
	s.v = append(s.v, s.frontier)
	s.frontier = image
	near := s.v[s.coupled:]
	s.coupled = len(s.v) - 1
	s.b = dense.Identity(Width)
	if s.drift.needsFull() {
		s.drift.noteFull()
		return s.reduce(s.v, near)
	}
	err := s.reduce(near, near)
	if m := s.size(); err != nil || s.drift.noteLocal(s.t.Slice(0, m, 0, m), s.b) {
		return err
	}
	return s.reduce(s.v, nil)
}

// reduce orthonormalises the frontier against the last blocks v of the basis, and brings T and B up to date.
func (s *basis) reduce(v, near []Block) error {
	h, b, err := s.orthonormalise(s.frontier, v, near)
	if err != nil {
		return err
	}
	m, rows := s.size(), Width*len(v)
	dense.MulAdd(nil, s.t.Slice(m-rows, m, m-Width, m), 1, h.Band(h.Rows-rows, h.Rows).N(), s.b.N())
	s.b = dense.Product(nil, b.N(), s.b.N())
	return nil
}

// project returns all Ritz values, largest first, and the first count Ritz vectors.
func (s *basis) project(count int) (*Ritz, error) {
	m := s.size()
	negated := s.t.Slice(0, m, 0, m).N().Clone()
	negated.Scale(-1)
	theta, vectors, err := dense.Eigen(s.Quiet(), negated, min(count, m))
	if err != nil {
		return nil, err
	}
	kernel.Scale(theta, -1, theta)
	tails := dense.Product(nil, vectors.Columns(m-Width, m).N(), s.b.T())
	return &Ritz{Theta: theta, vectors: vectors, tails: tails}, nil
}

// shrink restarts the basis from its first Ritz vectors, which fill keep blocks. It rewrites r for
// the new basis.
func (s *basis) shrink(r *Ritz, keep int) {
	s.combine(s.v, r.vectors.Band(0, keep*Width))
	s.spare = append(s.spare, s.v[keep:]...)
	s.v = s.v[:keep:keep]
	s.coupled = 0
	s.drift.slack = 0
	s.t.Clear()
	for i, theta := range r.Theta[:keep*Width] {
		s.t.Set(i, i, theta)
	}
	r.vectors = dense.Identity(keep * Width)
}

// extract ends the factorisation. It returns the combinations of V and the frontier that the rows
// of weights give, padded with zero columns to whole blocks.
func (s *basis) extract(weights dense.Matrix) []Block {
	all := append(slices.Clone(s.v), s.frontier)
	blocks := s.combine(all, weights)
	s.spare = append(s.spare, all[len(blocks):]...)
	s.v, s.frontier = nil, Block{}
	return blocks
}

// combine overwrites the first blocks with the combinations of all that the rows of weights give.
func (s *basis) combine(blocks []Block, weights dense.Matrix) []Block {
	const band = 96 // rows of the whole basis that stay in cache
	results := blocks[:par.Pieces(weights.Rows, Width)]
	columns := dense.New(weights.Cols, len(results)*Width)
	columns.Columns(0, weights.Rows).Copy(weights.T())
	packed := dense.Pack(columns.N())
	s.Ranges(s.n, spectral.RowGrain/2, func(lo, hi int) {
		in, out := dense.New(band, columns.Rows), dense.New(band, columns.Cols)
		for ; lo < hi; lo += band {
			rows := min(band, hi-lo)
			for c, w := range blocks[:columns.Rows/Width] {
				copyBlock(in.Data[c*Width:], in.Stride, w.Data[lo*Width:], Width, rows)
			}
			packed.Mul(out.Band(0, rows), in.Band(0, rows))
			for c, w := range results {
				copyBlock(w.Data[lo*Width:], Width, out.Data[c*Width:], out.Stride, rows)
			}
		}
	})
	return results
}

func copyBlock(to []float64, toStride int, from []float64, fromStride, rows int) {
	for i := range rows {
		row := *(*[Width]float64)(from[i*fromStride:])
		*(*[Width]float64)(to[i*toStride:]) = row
	}
}
