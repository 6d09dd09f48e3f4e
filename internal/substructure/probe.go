package substructure

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

// probe returns the largest residual of a block of random Galerkin solutions: for values across the window, with a
// given amplitude on the boundary, and of the part's own modes.
func (k *krylov) probe(r *reduced, amplitude float64) float64 {
	const ofModes = 2 // of the columns
	rank, span := len(r.values), k.high-k.low
	g, c := k.zeros(len(k.boundary), width), k.zeros(rank, width)
	spectral.Randomise(k.Job, g, 0)
	g.Scale(amplitude * math.Sqrt(3/float64(g.Rows)))
	g.Columns(0, ofModes).Clear()
	spectral.Randomise(k.Job, c, 0)
	inside := k.product(r.coupling.N(), g.N()) // becomes Yᵀ(A·Y·c + B·g)
	modes, _ := slices.BinarySearch(r.values, k.high)
	c.Band(modes, rank).Clear()
	c.Scale(math.Sqrt(3 / float64(max(1, modes))))
	for i, value := range r.values {
		for column := ofModes; column < width; column++ {
			gap := value - k.low - span*float64(column-ofModes)/(width-ofModes-1)
			solution := -inside.At(i, column) / math.Copysign(max(math.Abs(gap), nearPole*span), gap)
			c.Set(i, column, min(1, max(-1, solution)))
		}
		kernel.Axpy(inside.Row(i), value, c.Row(i))
	}
	dense.Mul(nil, k.block, k.q.T(), k.product(r.rotation.T(), c.N()).N())
	residuals := k.spare
	dense.Mul(nil, residuals, k.q.T(), k.product(r.rotation.T(), inside.N()).N())
	k.inner.MulRows(residuals, k.block, 0, true)
	for at, column := range k.coupling.Col {
		kernel.Axpy(residuals.Row(int(k.coupling.Row[at])), k.coupling.Val[at], g.Row(int(column)))
	}
	return math.Sqrt(slices.Max(residuals.ColumnSquares()))
}
