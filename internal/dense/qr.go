package dense

import (
	"cmp"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
)

// ColumnSpace is Householder QR with column pivoting, stopped where no column has more than
// tolerance left. It returns how many steps that took, and Qᵀ, whose first so many rows span the
// columns of a to that tolerance. Entries must be safe to square.
//
// It goes in stages. Each pivots among the longest columns only, for a few digits, and then brings
// all columns up to date with one product.
func ColumnSpace(a Matrix, tolerance float64) (rank int, qt Matrix) {
	const stage = 1e-5 // in squares, which downdating gets right to that share
	n, floor := a.Rows, tolerance*tolerance
	qt = Identity(n)
	for rank < n {
		squares := a.ColumnSquares()
		alive := make([]int, 0, a.Cols)
		for c, square := range squares {
			if square > floor {
				alive = append(alive, c)
			}
		}
		if len(alive) == 0 {
			break
		}
		slices.SortFunc(alive, func(c, d int) int { return cmp.Or(cmp.Compare(squares[d], squares[c]), c-d) })
		longest := alive[:min(len(alive), max(32, 2*a.Rows))]
		steps, rotation := pivot(a.pick(longest), max(floor, stage*squares[longest[0]]))
		Mul(nil, qt.Band(rank, n), rotation.N(), qt.Band(rank, n).N().Clone().N())
		if 2*len(alive) < a.Cols {
			a = a.pick(alive)
		}
		a = Product(nil, rotation.Band(steps, a.Rows).N(), a.N())
		rank += steps
	}
	return rank, qt
}

func (m Matrix) pick(columns []int) Matrix {
	picked := New(m.Rows, len(columns))
	for i := range m.Rows {
		from, to := m.Row(i), picked.Row(i)
		for at, c := range columns {
			to[at] = from[c]
		}
	}
	return picked
}

// ColumnSquares returns the squared length of each column.
func (m Matrix) ColumnSquares() []float64 {
	squares := make([]float64, m.Cols)
	for i := range m.Rows {
		for c, v := range m.Row(i)[:len(squares)] {
			squares[c] += v * v
		}
	}
	return squares
}

// ColumnPeaks returns the largest magnitude in each column.
func (m Matrix) ColumnPeaks() []float64 {
	peaks := make([]float64, m.Cols)
	for i := range m.Rows {
		for c, v := range m.Row(i)[:len(peaks)] {
			if size := math.Abs(v); size > peaks[c] {
				peaks[c] = size
			}
		}
	}
	return peaks
}

// pivot reflects the longest column onto an axis, at least once and until no squared length is
// above floor. It returns the steps made, and the product of the reflections.
func pivot(a Matrix, floor float64) (steps int, rotation Matrix) {
	n := a.Rows
	squares := a.ColumnSquares()
	both := New(n, a.Cols+n) // [a I]
	both.Columns(0, a.Cols).Copy(a.N())
	both.Columns(a.Cols, both.Cols).Copy(Identity(n).N())
	reflector, overlaps := make([]float64, n), make([]float64, both.Cols)
	for ; steps < n; steps++ {
		longest := 0
		for c, square := range squares {
			if square > squares[longest] {
				longest = c
			}
		}
		if steps > 0 && squares[longest] <= floor {
			break
		}
		v := reflector[steps:]
		rest := both.Band(steps, n)
		for i := range v {
			v[i] = rest.At(i, longest)
		}
		_, tau := householder(v, kernel.Dot(v[1:], v[1:]))
		kernel.Mul(1, rest.Cols, rest.Rows, v, 0, 1, rest.Data, rest.Stride, overlaps, 0)
		for i, weight := range v {
			kernel.Axpy(rest.Row(i), -tau*weight, overlaps)
		}
		for c, r := range rest.Row(0)[:len(squares)] {
			squares[c] -= r * r
		}
	}
	return steps, both.Columns(a.Cols, both.Cols)
}

// Exceeds reports whether every eigenvalue of the symmetric matrix in the upper triangle of a is above
// a bound, by trying a Cholesky factorisation. It destroys a.
func Exceeds(a Matrix, bound float64) bool {
	weights := make([]float64, a.Rows)
	for k := range a.Rows {
		for p := range k {
			weights[p] = -a.At(p, k) / a.At(p, p)
		}
		row := a.Row(k)[k:]
		kernel.MulAdd(1, len(row), k, weights, 0, 1, a.Data[k:], a.Stride, row, 0)
		row[0] -= bound
		if !(row[0] > 0) {
			return false
		}
	}
	return true
}
