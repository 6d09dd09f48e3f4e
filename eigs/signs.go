package eigs

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

// fixSigns makes the first leading entry of each column positive.
func fixSigns(pool *par.Pool, x dense.Matrix) {
	peaks := par.Map(
		pool,
		x.Rows,
		spectral.RowGrain,
		func(lo, hi int) []float64 { return x.Band(lo, hi).ColumnPeaks() },
	)
	signs := make([]float64, x.Cols)
	for c := range signs {
		least := 0.0
		for _, peak := range peaks {
			least = max(least, spectral.Leading*peak[c])
		}
		first := spectral.RowGrain * slices.IndexFunc(peaks, func(peak []float64) bool { return peak[c] >= least })
		for math.Abs(x.At(first, c)) < least {
			first++
		}
		signs[c] = math.Copysign(1, x.At(first, c))
	}
	pool.Ranges(x.Rows, spectral.RowGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := x.Row(i)[:len(signs)]
			for c, sign := range signs {
				row[c] *= sign
			}
		}
	})
}
