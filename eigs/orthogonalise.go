package eigs

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
)

const (
	// shrinkage is how much smaller a vector may get in one pass and still be trusted. Rounding
	// leaves it orthogonal to about this many ulps.
	shrinkage = 500
	// sweepRows is how many rows of the new block stay in cache while the basis runs past.
	sweepRows = 1024
)

// orthonormalise makes the columns of w orthonormal, and orthogonal to the locked vectors and the
// basis, in place. It returns H and B with (old w) = [locked V]·H + (new w)·B. Where w lacks rank,
// random vectors fill in, with zero rows in B.
//
// near is the part of the basis that w leans on. Removing it first leaves so little for the rest
// that one pass over the whole basis is nearly always enough.
func (s *krylov) orthonormalise(w block, near []block) (h, b dense.Matrix) {
	all := slices.Concat(s.locked, s.v)
	h, b = dense.New(panel*len(all), panel), dense.Identity(panel)
	overlap, original := s.sweep(w, nil, dense.Matrix{}, near)
	for {
		h.Band(h.Rows-overlap.Rows, h.Rows).Add(1, dense.Product(nil, overlap.N(), b.N()))
		var before dense.Matrix
		overlap, before = s.sweep(w, near, overlap, all)
		h.Add(1, dense.Product(nil, overlap.N(), b.N()))
		_, gram := s.sweep(w, all, overlap, nil)

		r, inverse, sound := factorGram(gram, before)
		b = dense.Product(nil, r.N(), b.N())
		if gram = s.transform(w, inverse); sound {
			if !nearIdentity(gram) {
				r, inverse, _ = factorGram(gram, gram)
				b = dense.Product(nil, r.N(), b.N())
				s.transform(w, inverse)
			}
			return h, b
		}
		// A column that adds no more than rounding to the old w is noise, and may lie in the basis.
		for c := range panel {
			if gram.At(c, c)*kernel.Dot(b.Row(c), b.Row(c)) <= dense.Eps*dense.Eps*trace(original) {
				clear(b.Row(c))
				s.randomise(w.Columns(c, c+1))
			}
		}
		near, overlap = nil, dense.Matrix{Cols: panel}
	}
}

func trace(m dense.Matrix) (sum float64) {
	for i := range m.Rows {
		sum += m.At(i, i)
	}
	return sum
}

func nearIdentity(gram dense.Matrix) bool {
	difference := dense.Identity(panel)
	difference.Add(-1, gram)
	return absoluteSum(difference.Data) <= 1e-13
}

// sweep is one pass over the rows. It subtracts from·weights from w, and then returns the overlaps
// ontoᵀ·w and the Gram matrix wᵀw.
func (s *krylov) sweep(w block, from []block, weights dense.Matrix, onto []block) (overlap, gram dense.Matrix) {
	negated := weights.N().Clone()
	negated.Scale(-1)
	sums := dense.SumOver(s.Pool, s.n, panel*(len(onto)+1), panel, func(sum dense.Matrix, lo, hi int) {
		for ; lo < hi; lo += sweepRows {
			rows, at := min(sweepRows, hi-lo), lo*panel
			for c, v := range from {
				kernel.MulAdd(rows, panel, panel, v.Data[at:], panel, 1, negated.Data[c*panel*panel:], panel, w.Data[at:], panel)
			}
			for c := len(onto) - 1; c >= 0; c-- {
				addOverlap(sum.Data[c*panel*panel:], onto[c].Data[at:], w.Data[at:], rows)
			}
			addOverlap(sum.Data[len(onto)*panel*panel:], w.Data[at:], w.Data[at:], rows)
		}
	})
	return sums.Band(0, sums.Rows-panel), sums.Band(sums.Rows-panel, sums.Rows)
}

// addOverlap adds vᵀw to sum.
func addOverlap(sum, v, w []float64, rows int) {
	kernel.MulAdd(panel, panel, rows, v, 1, panel, w, panel, sum, panel)
}

// transform sets w = w·m, and returns its new Gram matrix.
func (s *krylov) transform(w block, m dense.Matrix) dense.Matrix {
	return dense.SumOver(s.Pool, s.n, panel, panel, func(sum dense.Matrix, lo, hi int) {
		for ; lo < hi; lo += sweepRows / 4 {
			rows, part := min(sweepRows/4, hi-lo), w.Data[lo*panel:]
			kernel.Mul(rows, panel, panel, part, panel, 1, m.Data, panel, part, panel)
			addOverlap(sum.Data, part, part, rows)
		}
	})
}

// factorGram returns the Cholesky factor R of a Gram matrix, and its inverse. A pivot that is lost
// in rounding is raised, so that R always exists. The factor is sound if no column of w·R⁻¹ is
// the remains of one much longer; before holds the lengths that the columns had.
func factorGram(gram, before dense.Matrix) (r, inverse dense.Matrix, sound bool) {
	r, inverse, sound = dense.New(panel, panel), dense.Identity(panel), true
	for c := range panel {
		row := r.Row(c)[c:]
		copy(row, gram.Row(c)[c:])
		for p := range c {
			kernel.Axpy(row, -r.At(p, c), r.Row(p)[c:])
		}
		if floor := max(1e-13*gram.At(c, c), 1e-280); !(row[0] > floor) {
			clear(row)
			row[0], sound = floor, false
		}
		kernel.Scale(row, 1/math.Sqrt(row[0]), row)
		amplification := 0.0
		for i := range c + 1 {
			x := (inverse.At(i, c) - kernel.Dot(inverse.Row(i)[:c], column(r, c)[:c])) / row[0]
			inverse.Set(i, c, x)
			amplification += x * x * before.At(i, i)
		}
		sound = sound && amplification <= shrinkage*shrinkage
	}
	return r, inverse, sound
}

func column(m dense.Matrix, c int) []float64 {
	values := make([]float64, m.Rows)
	for i := range values {
		values[i] = m.At(i, c)
	}
	return values
}
