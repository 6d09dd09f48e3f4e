package lanczos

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
	// skew is how far a block's Gram matrix may be from I: a thousandth of the contract's bound.
	skew = 1e-13
	// lostPivot is the share of its diagonal entry below which a Cholesky pivot is mostly rounding.
	lostPivot = 1e-13
	// leastPivot stands in for a zero pivot. Its reciprocal leaves room to sum squares.
	leastPivot = 1e-280
)

// orthonormalise makes the columns of w orthonormal, and orthogonal to the locked vectors and the
// blocks V, in place. It returns H and B with (old w) = [locked V]·H + (new w)·B. Where w lacks rank,
// random vectors fill in, with zero rows in B.
//
// near is the end of V, on which w leans. Removing it first leaves so little for the rest
// that one pass over all of V is nearly always enough.
func (s *basis) orthonormalise(w Block, v, near []Block) (h, b dense.Matrix, err error) {
	all := slices.Concat(s.locked, v)
	h = dense.New(Width*len(all), Width)
	b = dense.Identity(Width)
	overlap, original := s.sweep(w, nil, dense.Matrix{}, near)
	for s.Err() == nil {
		h.Band(h.Rows-overlap.Rows, h.Rows).Add(1, dense.Product(nil, overlap.N(), b.N()))
		var before dense.Matrix
		overlap, before = s.sweep(w, near, overlap, all)
		h.Add(1, dense.Product(nil, overlap.N(), b.N()))
		_, gram := s.sweep(w, all, overlap, nil)
		if !gram.Finite() {
			return h, b, dense.ErrNotFinite
		}

		r, inverse, sound := factorGram(gram, before)
		b = dense.Product(nil, r.N(), b.N())
		gram = s.multiply(w, inverse)
		if sound {
			if !nearIdentity(gram) {
				r, inverse, _ = factorGram(gram, gram)
				b = dense.Product(nil, r.N(), b.N())
				s.multiply(w, inverse)
			}
			return h, b, s.Err()
		}
		// A column that adds no more than rounding to the old w is noise, and may lie in the basis.
		for c := range Width {
			if gram.At(c, c)*kernel.Dot(b.Row(c), b.Row(c)) <= dense.Eps*dense.Eps*original.Trace() {
				clear(b.Row(c))
				s.randomise(w.Columns(c, c+1))
			}
		}
		near, overlap = nil, dense.Matrix{Cols: Width}
	}
	return h, b, s.Err()
}

func nearIdentity(gram dense.Matrix) bool {
	difference := dense.Identity(Width)
	difference.Add(-1, gram)
	return difference.AbsoluteSum() <= skew
}

// sweep is one pass over the rows. It subtracts from·weights from w, and then returns the overlaps
// ontoᵀ·M·w and the Gram matrix wᵀMw.
func (s *basis) sweep(w Block, from []Block, weights dense.Matrix, onto []Block) (overlap, gram dense.Matrix) {
	const square = Width * Width
	negated := weights.N().Clone()
	negated.Scale(-1)
	subtract := func(lo, hi int) {
		at := lo * Width
		for c, v := range from {
			kernel.MulAdd(
				hi-lo,
				Width,
				Width,
				v.Data[at:],
				Width,
				1,
				negated.Data[c*square:],
				Width,
				w.Data[at:],
				Width,
			)
		}
	}
	if s.mass != nil && len(from) > 0 { // a row of M·w needs other rows of w
		s.Ranges(s.n, sweepRows, subtract)
	}
	sums := dense.SumOver(s.Pool, s.n, Width*(len(onto)+1), Width, func(sum dense.Matrix, lo, hi int) {
		var band Block
		if s.mass != nil {
			band = s.bands.Take()
			defer s.bands.Return(band)
		}
		for ; lo < hi && !s.Cancelled(); lo += sweepRows {
			rows, at := min(sweepRows, hi-lo), lo*Width
			image := w.Data[at:] // the rows of M·w
			if s.mass == nil {
				subtract(lo, lo+rows)
			} else {
				s.mass.MulRows(band.Band(0, rows), w, lo, false)
				image = band.Data
			}
			for c, v := range slices.Backward(onto) {
				addOverlap(sum.Data[c*square:], v.Data[at:], image, rows)
			}
			addOverlap(sum.Data[len(onto)*square:], w.Data[at:], image, rows)
		}
	})
	return sums.Band(0, sums.Rows-Width), sums.Band(sums.Rows-Width, sums.Rows)
}

// addOverlap adds vᵀw to sum.
func addOverlap(sum, v, w []float64, rows int) {
	kernel.MulAdd(Width, Width, rows, v, 1, Width, w, Width, sum, Width)
}

// multiply sets w = w·m, and returns its new Gram matrix.
func (s *basis) multiply(w Block, m dense.Matrix) dense.Matrix {
	const band = sweepRows / 4 // stays in the first-level cache between the two products
	gram := dense.SumOver(s.Pool, s.n, Width, Width, func(sum dense.Matrix, lo, hi int) {
		for ; lo < hi; lo += band {
			rows, part := min(band, hi-lo), w.Data[lo*Width:]
			kernel.Mul(rows, Width, Width, part, Width, 1, m.Data, Width, part, Width)
			addOverlap(sum.Data, part, part, rows)
		}
	})
	if s.mass != nil {
		_, gram = s.sweep(w, nil, dense.Matrix{}, nil)
	}
	return gram
}

// factorGram returns the Cholesky factor R of a Gram matrix, and its inverse. A pivot that is lost
// in rounding is raised, so that R always exists. The factor is sound if no column of w·R⁻¹ is
// the remains of one much longer; before holds the lengths that the columns had.
func factorGram(gram, before dense.Matrix) (r, inverse dense.Matrix, sound bool) {
	r = dense.New(Width, Width)
	inverse = dense.Identity(Width)
	sound = true
	for c := range Width {
		row := r.Row(c)[c:]
		copy(row, gram.Row(c)[c:])
		var above [Width]float64 // column c of R
		for p := range c {
			above[p] = r.At(p, c)
			kernel.Axpy(row, -above[p], r.Row(p)[c:])
		}
		if floor := max(lostPivot*gram.At(c, c), leastPivot); !(row[0] > floor) {
			clear(row)
			row[0] = floor
			sound = false
		}
		kernel.Scale(row, 1/math.Sqrt(row[0]), row)
		amplification := 0.0
		for i := range c + 1 {
			x := (inverse.At(i, c) - kernel.Dot(inverse.Row(i)[:c], above[:c])) / row[0]
			inverse.Set(i, c, x)
			amplification += x * x * before.At(i, i)
		}
		sound = sound && amplification <= shrinkage*shrinkage
	}
	return r, inverse, sound
}
