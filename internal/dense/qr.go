package dense

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
)

// ColumnSpace is Householder QR with column pivoting, stopped where no column has more than
// tolerance left. It returns how many steps that took, and Qᵀ, whose first so many rows span the
// columns of a to that tolerance. If that is all of its rows, Qᵀ is empty. It destroys a, whose
// entries must be safe to square.
func ColumnSpace(a Matrix, tolerance float64) (rank int, qt Matrix) {
	n := a.Rows
	reflectors, taus := New(n, n), make([]float64, n)
	squares, overlaps := make([]float64, a.Cols), make([]float64, a.Cols)
	for i := range n {
		addSquares(squares, a.Row(i))
	}
	for ; rank < n && a.Cols > 0; rank++ {
		largest := slices.Max(squares)
		if math.Sqrt(largest) <= tolerance {
			break
		}
		v, pivot := reflectors.Row(rank)[rank:], slices.Index(squares, largest)
		for i := range v {
			v[i] = a.At(rank+i, pivot)
		}
		_, taus[rank] = Reflector(v)
		reflect(a.Band(rank, n), v, taus[rank], overlaps)
		// Downdating the squares would lose the small ones, which decide the rank.
		clear(squares)
		for i := rank + 1; i < n; i++ {
			addSquares(squares, a.Row(i))
		}
	}
	if rank == n {
		return n, Matrix{}
	}
	qt, overlaps = Identity(n), make([]float64, n)
	for k := range rank {
		reflect(qt.Band(k, n), reflectors.Row(k)[k:], taus[k], overlaps)
	}
	return rank, qt
}

// reflect sets a = (I − τvvᵀ)·a.
func reflect(a Matrix, v []float64, tau float64, scratch []float64) {
	kernel.Mul(1, a.Cols, a.Rows, v, 0, 1, a.Data, a.Stride, scratch, 0)
	for i, weight := range v {
		kernel.Axpy(a.Row(i), -tau*weight, scratch)
	}
}

func addSquares(sums, x []float64) {
	for c, v := range x[:len(sums)] {
		sums[c] += v * v
	}
}
