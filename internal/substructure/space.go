package substructure

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

const (
	// noise is the share of a block below which what is left of it is rounding.
	noise = 4e-15
	// lostSquare is the share of a Gram matrix's largest eigenvalue below which one has no right digit.
	lostSquare = 1e-14
	// A pass is the last if every direction keeps a sound share of the block's squared length, and the space took
	// only a slight share of that. Otherwise the space's own errors would grow from block to block.
	sound, slight = 1e-2, 1e-2
	// mostPasses is never reached by finite numbers, since a pass gains seven digits.
	mostPasses = 8
)

// space is an orthonormal basis Q on a part's vertices, with QᵀAQ.
type space struct {
	scratch
	a         *sparse.Matrix
	q         dense.Matrix // a row for each vector
	projected [][]float64  // the lower triangle of QᵀAQ, by rows
	spare     dense.Matrix // a block
}

// append extends the space by a block, which it destroys. It returns the block's coordinates, a row for each column.
func (s *space) append(block dense.Matrix) dense.Matrix {
	old := s.q.Rows
	coordinates := s.zeros(width, old+width)
	// Always, (the block as given) = Q·coordinatesᵀ + w·weightsᵀ.
	w, weights := block, dense.Identity(width)
	floor := -1.0
	for pass, settled := 0, false; pass < mostPasses && !settled && w.Cols > 0; pass++ {
		overlaps := s.product(s.q.N(), w.N())
		dense.MulAdd(nil, coordinates.Columns(0, old), 1, weights.N(), overlaps.T())
		removed := kernel.Dot(overlaps.Data, overlaps.Data)
		overlaps.Scale(-1)
		dense.MulAdd(nil, w, 1, s.q.T(), overlaps.N())
		gram := s.product(w.T(), w.N())
		length := removed + gram.Trace()
		if floor < 0 {
			floor = noise * math.Sqrt(length)
		}
		var rotation dense.Matrix
		var least float64
		rotation, weights, least = s.whiten(gram, weights, floor)
		settled = least >= sound*length && removed <= slight*least
		next := s.spare.Columns(0, rotation.Cols)
		dense.Mul(nil, next, w.N(), rotation.N())
		s.spare, w = dense.Over(w.Rows, width, w.Data[:w.Rows*width:w.Rows*width]), next
	}
	coordinates.Columns(old, old+w.Cols).Copy(weights.N())
	s.keep(w)
	if &s.spare.Data[0] == &block.Data[0] { // the caller keeps its block
		s.spare = dense.Over(w.Rows, width, w.Data[:w.Rows*width])
	}
	return coordinates.Columns(0, s.q.Rows)
}

// whiten returns the rotation that makes the columns with a Gram matrix orthonormal, and their weights after it.
// It drops those whose weights are all below a floor. least is the least squared length of one that it keeps.
func (s scratch) whiten(gram, weights dense.Matrix, floor float64) (rotation, after dense.Matrix, least float64) {
	m := gram.Rows
	unit := dense.PowerOfTwo(gram.Trace())
	gram.Scale(1 / unit)
	squares := dense.SmallEigen(gram, s.zeros(4, m).Data)
	rotated := s.product(weights.N(), gram.T())
	sizes := rotated.ColumnSquares()
	rotation, after, least = s.zeros(m, m), s.zeros(width, m), math.Inf(1)
	kept := 0
	for c, square := range squares {
		square = unit * max(square, lostSquare*slices.Max(squares))
		if !(square*sizes[c] > floor*floor) {
			continue
		}
		least = min(least, square)
		for r := range m {
			rotation.Set(r, kept, gram.At(c, r)/math.Sqrt(square))
		}
		for r := range width {
			after.Set(r, kept, rotated.At(r, c)*math.Sqrt(square))
		}
		kept++
	}
	return rotation.Columns(0, kept), after.Columns(0, kept), least
}

// keep adds orthonormal columns to Q, and their rows to QᵀAQ.
func (s *space) keep(w dense.Matrix) {
	if w.Cols == 0 {
		return
	}
	old, n := s.q.Rows, s.q.Cols
	s.q = dense.Over(old+w.Cols, n, slices.Grow(s.q.Data, w.Cols*n)[:(old+w.Cols)*n])
	s.q.Band(old, s.q.Rows).Copy(w.T())
	image := s.spare.Columns(0, w.Cols)
	s.a.MulRows(image, w, 0, false)
	columns := s.clone(s.product(s.q.N(), image.N()).T())
	for c := range w.Cols {
		s.projected = append(s.projected, columns.Row(c)[:old+c+1])
	}
}

// upper returns the upper triangle of QᵀAQ.
func (s *space) upper() dense.Matrix {
	h := s.zeros(s.q.Rows, s.q.Rows)
	for c, column := range s.projected {
		for r, entry := range column {
			h.Set(r, c, entry)
		}
	}
	return h
}
