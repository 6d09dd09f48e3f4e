// Package spectral is what every route to the eigenpairs shares: the problem, its tolerances, the
// count of work, and the form of a solution.
package spectral

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/operator"
)

// RowGrain is the number of rows in a piece of parallel work.
const RowGrain = 4096

// Leading is the share of a vector's peak from which an entry sets its sign: not quite half, which
// symmetric graphs hit exactly.
const Leading = 0.4999

// Problem asks for the smallest eigenpairs of a symmetric matrix A of order N.
type Problem struct {
	*job.Job
	Tolerance
	N int

	// Either A has entries, or it is known only by Operator, which sets y = A·x.
	Matrix   *operator.Symmetric
	Operator func(y, x dense.Matrix)
	// Preconditioner, if an Operator has one, sets y near A⁻¹·x, up to a constant factor.
	Preconditioner func(y, x dense.Matrix)
	// Mass, if set, makes the problem Ax = λMx. A then has entries, and its plan.
	Mass *Mass

	Start    dense.Matrix // vectors near the answer; may have no columns
	Deflated Pairs        // to be left out of the answer
	Tally    *Tally
}

// Pairs are eigenvalues, ascending, with their vectors as columns.
type Pairs struct {
	Values  []float64
	Vectors dense.Matrix
}

// Status says how a route ended.
type Status int

// Only the first two come with pairs.
const (
	Converged Status = iota // the pairs are the smallest
	Stopped                 // at a limit or by cancellation, with the best pairs so far, if any
	NoRoom                  // a Lanczos basis would fill the space that is left
	TooSlow                 // another route should be faster
)

// Solution is what a route found, before it is checked.
type Solution struct {
	Pairs
	Status       Status
	Next         float64 // the value after the last, or an upper estimate of it
	RandomBlocks int
}

// Null returns the null vector of a Laplacian, and nil for any other matrix.
func (p *Problem) Null() []float64 {
	if p.Matrix == nil {
		return nil
	}
	return p.Matrix.Null
}

// UnitNull returns the rows, in the given order, of a Laplacian's null vector of length 1.
func (p *Problem) UnitNull(order []int32) func(row int) float64 {
	null := dense.Over(p.N, 1, p.Null())
	scale := 1 / math.Sqrt(dense.Gram(p.Pool, null, null).At(0, 0))
	return func(row int) float64 { return scale * null.Data[VertexAt(order, row)] }
}

// SettleNull makes a Laplacian's first value exactly 0, and no other negative.
func (p *Problem) SettleNull(values []float64) {
	if p.Null() == nil || len(values) == 0 {
		return
	}
	values[0] = 0
	for i := range values {
		values[i] = max(0, values[i])
	}
}

// Mul sets y = A·x, and counts the products.
func (p *Problem) Mul(y, x dense.Matrix) {
	p.Tally.Spend(x.Cols)
	if p.Matrix != nil {
		p.Matrix.Mul(p.Pool, y, x)
	} else {
		p.Operator(y, x)
	}
}

// Workspaces returns the arena for blocks of vectors. Those that a caller's operator sees stay on the
// heap, in case it keeps one.
func (p *Problem) Workspaces() *mem.Arena {
	if p.Matrix == nil {
		return nil
	}
	return p.Arena()
}

// VertexAt returns the vertex in a row, where a nil order is the given one.
func VertexAt(order []int32, row int) int {
	if order == nil {
		return row
	}
	return int(order[row])
}

// Randomise fills x from one of the job's random streams, uniformly between −1 and 1.
func Randomise(j *job.Job, x dense.Matrix, stream uint64) {
	j.Ranges(x.Rows, RowGrain, func(lo, hi int) {
		rng := j.Rand(stream<<32 | uint64(lo))
		for i := lo; i < hi; i++ {
			row := x.Row(i)
			for c := range row {
				row[c] = float64(int64(rng.Uint64())) * 0x1p-63
			}
		}
	})
}

// ScaleRows multiplies row i of x by scales[i].
func (p *Problem) ScaleRows(x dense.Matrix, scales []float64) {
	p.Ranges(x.Rows, RowGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			kernel.Scale(x.Row(i), scales[i], x.Row(i))
		}
	})
}
