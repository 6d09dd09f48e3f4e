package graphfile

import (
	"errors"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/matio"
)

// SumSlack is how far from 1 probabilities may sum: they are often saved with only a few digits.
const SumSlack = 2e-3

// IsOne reports whether probabilities could have this sum.
func IsOne(sum float64) bool { return math.Abs(sum-1) <= SumSlack }

// Stochastic reports whether each sum is 1, or a dead end's 0.
func Stochastic(sums []float64) bool {
	return !slices.ContainsFunc(sums, func(sum float64) bool { return sum != 0 && !IsOne(sum) })
}

// Rescales reports whether dividing a row by its sum changes it.
func Rescales(sum float64) bool {
	const rounding = 1e-12
	return sum != 0 && math.Abs(sum-1) > rounding
}

// IsFraction reports whether a weight is not a whole number.
func IsFraction(weight float64) bool { return weight != math.Trunc(weight) }

// MayGoByColumns reports whether a format holds a matrix as it was written, by either convention.
func MayGoByColumns(format matio.Format) bool {
	return format == matio.MatrixMarket || format == matio.NumPy || format == matio.Matrix
}

// Sums are what shows which way round a square matrix is meant.
type Sums struct {
	Rows, Columns []float64
	Diagonal      func(i int) float64
	Fractional    bool // some entry is
}

// ByColumns reports whether the columns, and not the rows, are plainly probabilities or a generator's
// rates. If they only may be, it asks.
func (s Sums) ByColumns() (bool, error) {
	switch {
	case s.Fractional && Stochastic(s.Columns) && !Stochastic(s.Rows), s.generator(s.Columns) && !s.generator(s.Rows):
		return true, nil
	case s.Fractional && IsOne(slices.Max(s.Columns)) && slices.Max(s.Rows) > 1+SumSlack:
		return false, errors.New("no column sums to more than 1, but a row does, so entry (i, j) could be the " +
			"probability of a step from j to i, or the weight of an edge from i to j; " +
			"settle it with --transpose or --no-transpose")
	}
	return false, nil
}

// generator reports whether each sum is 0 beside the diagonal, which is not positive.
func (s Sums) generator(sums []float64) bool {
	for i, sum := range sums {
		if math.Abs(sum) > -SumSlack*s.Diagonal(i) {
			return false
		}
	}
	return true
}
