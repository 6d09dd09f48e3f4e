package lanczos

import (
	"math"
	"slices"
	"sort"

	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

// lock adds pairs to those that later rounds are orthogonal to.
func (s *search) lock(vectors []Block, values []float64) {
	for i, value := range values {
		if s.Null() != nil {
			value = max(0, value)
		}
		at := s.lockedUpTo(value)
		s.values = slices.Insert(s.values, at, value)
		s.columns = slices.Insert(s.columns, at, Width*len(s.basis.locked)+i)
	}
	s.basis.locked = append(s.basis.locked, vectors...)
}

// lockConverged is lock, after a step of inverse iteration if F is inexact. It updates the values.
func (s *search) lockConverged(vectors []Block, values []float64) {
	for i, w := range vectors {
		own := values[i*Width : min((i+1)*Width, len(values))]
		if s.f.Traits().Inexact {
			w = s.polish(w, own)
		}
		s.lock([]Block{w}, own)
	}
}

// polish returns F·w, made orthonormal beside the locked vectors, and sets the values from its
// lengths. If that fails it returns w, for the final check to judge.
func (s *search) polish(w Block, values []float64) Block {
	image := s.basis.take()
	if s.f.Apply(image, w) {
		if _, lengths, err := s.basis.orthonormalise(image, nil, s.basis.locked); err == nil {
			for c := range values {
				values[c], _, _ = s.f.Estimate(lengths.At(c, c), 0, 0)
			}
			image.Columns(len(values), Width).Clear()
			w, image = image, w
		}
	}
	s.basis.spare = append(s.basis.spare, image)
	return w
}

// lockNull starts the search with a Laplacian's null vector.
func (s *search) lockNull() {
	if s.Null() == nil {
		return
	}
	null := s.UnitNull(s.order)
	w := s.basis.take()
	s.Ranges(s.N, spectral.RowGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			clear(w.Row(i))
			w.Set(i, 0, null(i))
		}
	})
	s.lock([]Block{w}, []float64{0})
	s.certain = 0
}

// lockDeflated keeps the search orthogonal to the deflated vectors.
func (s *search) lockDeflated() {
	x := s.Deflated.Vectors
	for c := 0; c < x.Cols; c += Width {
		w := s.basis.take()
		for i := range s.N {
			clear(w.Row(i))
			copy(w.Row(i), x.Row(spectral.VertexAt(s.order, i))[c:])
		}
		s.basis.locked = append(s.basis.locked, w)
	}
}

// establish records what the converged pairs prove: that nothing is missing below the last of
// them, or below the first cluster that is as large as a block. It reports whether it also knows
// the next value; more copies of the last may remain, though none has been seen.
func (s *search) establish(r *Ritz) (gapKnown bool) {
	if r.Converged == 0 {
		return false
	}
	s.certain = r.Lambda[r.Converged-1]
	s.next = math.Inf(1)
	if r.Converged < len(r.Lambda) && !r.blurred {
		s.next = r.Lambda[r.Converged]
	}
	for first := 0; first+Width <= r.Converged; first++ {
		low, high := r.Lambda[first], r.Lambda[first+Width-1]
		blur := spectral.Resolved*slices.Max(r.residual[first:first+Width]) + s.sameValue(low)
		if high-low <= blur {
			s.certain = low
			return s.missing() > 0
		}
	}
	return !math.IsInf(s.next, 1) || s.missing() > 0 || r.blurred && len(s.values) > s.k
}

// missing returns how many of the k smallest pairs are not yet established.
func (s *search) missing() int {
	if math.IsInf(s.certain, -1) {
		return s.k
	}
	return s.k - s.lockedUpTo(s.certain+s.sameValue(s.certain))
}

// sameValue returns the distance within which a value may stand for another.
func (s *search) sameValue(value float64) float64 { return s.ValueBound(s.magnitude(value, value)) / 2 }

// magnitude returns a lower bound on Λ, if value is among the answers and first is at or above the
// smallest.
func (s *search) magnitude(first, value float64) float64 {
	if len(s.values) > 0 {
		first = min(first, s.values[0])
	}
	return max(-first, math.Abs(value))
}

// room returns the dimension of the space that is left to search.
func (s *search) room() int { return s.N - len(s.values) - len(s.Deflated.Values) }

func (s *search) lockedUpTo(value float64) int {
	return sort.Search(len(s.values), func(i int) bool { return s.values[i] > value })
}
