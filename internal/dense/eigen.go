package dense

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
)

// Eps is the gap between 1 and the next float64.
const Eps = 0x1p-52

// EigenBytes returns the memory that Eigen needs at order n, its input included.
func EigenBytes(n int) float64 { return 4 * 8 * float64(n) * float64(n) }

// Eigen returns all eigenvalues of the symmetric matrix in the upper triangle of a, ascending,
// and the eigenvectors of the k smallest as rows. It destroys a. Only cancellation is an error.
func Eigen(j *job.Job, a Matrix, k int) (values []float64, vectors Matrix, err error) {
	unit := normalise(a)
	if n := a.Rows; 0 < n && n <= SmallOrder {
		for i := range n {
			a.Slice(i, i+1, 0, i).Copy(a.Slice(0, i, i, i+1).T())
		}
		values, vectors = SmallEigen(a, make([]float64, 4*n)), a.Band(0, k).N().Clone()
		kernel.Scale(values, unit, values)
		return values, vectors, j.Err()
	}
	if a.Rows <= 128 { // waking another core would cost more than it saves
		j = j.Serial()
	}
	d, e, tau, err := tridiagonalise(j, a)
	if err != nil {
		return nil, Matrix{}, err
	}
	vectors = divideAndConquer(j, d, e, k)
	applyReflectors(j, vectors, a, tau)
	kernel.Scale(d, unit, d)
	return d, vectors, j.Err()
}

// PowerOfTwo returns a power of two within a factor of two of x, or 1 if x is 0. Dividing by it
// is exact, and its reciprocal is finite.
func PowerOfTwo(x float64) float64 {
	if x == 0 {
		return 1
	}
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, max(exponent-1, -1022))
}

// normalise scales the upper triangle to about 1, so that squares are safe, and returns the unit.
func normalise(a Matrix) float64 {
	largest := 0.0
	for i := range a.Rows {
		for _, v := range a.Row(i)[i:] {
			if v = math.Abs(v); v > largest {
				largest = v
			}
		}
	}
	unit := PowerOfTwo(largest)
	for i := range a.Rows {
		kernel.Scale(a.Row(i)[i:], 1/unit, a.Row(i)[i:])
	}
	return unit
}

// Orthonormal returns orthonormal columns with the span of x's, less any that are dependent to
// about seven digits.
func Orthonormal(j *job.Job, x Matrix) (Matrix, error) {
	for pass := 0; pass < 2 && x.Cols > 0; pass++ { // the second removes what rounding left in the first
		white, err := Whiten(j, Gram(j.Pool, x, x))
		if err != nil {
			return Matrix{}, err
		}
		x = Product(j.Pool, x.N(), white.T())
	}
	return x, nil
}

// Whiten returns W with W·G·Wᵀ = I, where G is the Gram matrix in the upper triangle of gram, which
// it destroys. W lacks a row for each vector that is dependent to about seven digits.
func Whiten(j *job.Job, gram Matrix) (Matrix, error) {
	lengths := make([]float64, gram.Cols)
	for c := range lengths {
		lengths[c] = math.Sqrt(max(gram.At(c, c), 1e-300))
	}
	for r := range lengths {
		for c := range lengths {
			gram.Set(r, c, gram.At(r, c)/lengths[r]/lengths[c])
		}
	}
	values, vectors, err := Eigen(j, gram, gram.Cols)
	if err != nil {
		return Matrix{}, err
	}
	dependent, _ := slices.BinarySearch(values, 1e-14*values[len(values)-1]+1e-300)
	for r := dependent; r < gram.Cols; r++ {
		for c, length := range lengths {
			vectors.Set(r, c, vectors.At(r, c)/length/math.Sqrt(values[r]))
		}
	}
	return vectors.Band(dependent, gram.Cols), nil
}
