// Package pcg solves positive definite systems by preconditioned conjugate gradients, and has the
// preconditioner for graphs: an approximate Cholesky factor.
package pcg

import (
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
)

// Workspaces is how many blocks a Solver holds.
const Workspaces = 3

// bandRows is how many rows of a few blocks stay in the first-level cache.
const bandRows = 128

// Outcome is how a solve ended.
type Outcome int

// The outcomes.
const (
	Converged         Outcome = iota
	Unfinished                // at the limit on iterations, or cancelled
	Indefinite                // some xᵀAx is not positive
	BadPreconditioner         // some rᵀM⁻¹r is not positive
)

// Solver runs conjugate gradients (Hestenes and Stiefel 1952) on each column of a block, in step.
// Blocks are contiguous, with one column or kernel.Panel.
type Solver struct {
	// The system is A − Shift·I. Mul sets y = A·x, and Precondition sets y = M⁻¹·x, for some M near it.
	Mul, Precondition func(y, x dense.Matrix)
	Shift             float64

	job      *job.Job
	arena    *mem.Arena
	residual dense.Matrix
	search   dense.Matrix // the direction
	image    dense.Matrix // of the direction under A, or of the residual under the preconditioner
}

// New returns a solver for n×width blocks, which lie in the arena.
func New(j *job.Job, arena *mem.Arena, n, width int) *Solver {
	block := func() dense.Matrix { return dense.NewIn(arena, n, width) }
	return &Solver{job: j, arena: arena, residual: block(), search: block(), image: block()}
}

// Release gives back the memory.
func (s *Solver) Release() {
	for _, w := range []dense.Matrix{s.residual, s.search, s.image} {
		mem.Release(s.arena, w.Data)
	}
}

// MostIterations is where a solve of order n has stagnated. Without rounding, n would be enough.
func MostIterations(n int) int { return 1000 + 10*min(n, 1e8) }

// Solve solves for b, until each residual of the recurrence is within tolerance·‖b‖.
func (s *Solver) Solve(x, b dense.Matrix, tolerance float64, limit int) (iterations int, outcome Outcome) {
	squares := s.sweep(s.residual, s.residual, func(lo, hi int) {
		clear(rows(x, lo, hi))
		clear(rows(s.search, lo, hi))
		copy(rows(s.residual, lo, hi), rows(b, lo, hi))
	})
	goals := make([]float64, x.Cols)
	kernel.Scale(goals, tolerance*tolerance, squares)
	var energies []float64 // rᵀM⁻¹r
	for ; ; iterations++ {
		var active []int
		for c, square := range squares {
			if !(square <= goals[c]) {
				active = append(active, c)
			}
		}
		if s.job.Err() != nil || len(active) > 0 && iterations >= limit {
			return iterations, Unfinished
		}
		if len(active) == 0 {
			return iterations, Converged
		}

		var ok bool
		if energies, ok = s.turn(active, energies); !ok {
			return iterations, BadPreconditioner
		}
		if squares, ok = s.advance(x, active, energies); !ok {
			return iterations, Indefinite
		}
	}
}

// turn sets p = M⁻¹r + βp, and returns rᵀM⁻¹r, given its last values.
func (s *Solver) turn(active []int, last []float64) (energies []float64, positive bool) {
	s.Precondition(s.image, s.residual)
	energies = s.sweep(s.residual, s.image, nil)
	beta := dense.New(s.image.Cols, s.image.Cols)
	for _, c := range active {
		if !(energies[c] > 0) {
			return nil, false
		}
		if last != nil {
			beta.Set(c, c, energies[c]/last[c])
		}
	}
	s.job.Ranges(s.image.Rows, 32*bandRows, func(lo, hi int) {
		addScaled(rows(s.image, lo, hi), rows(s.search, lo, hi), beta)
	})
	s.search, s.image = s.image, s.search
	return energies, true
}

// advance sets x += αp and r −= αAp, and returns rᵀr.
func (s *Solver) advance(x dense.Matrix, active []int, energies []float64) (squares []float64, positive bool) {
	s.Mul(s.image, s.search)
	curvatures := s.sweep(s.search, s.image, func(lo, hi int) {
		kernel.Axpy(rows(s.image, lo, hi), -s.Shift, rows(s.search, lo, hi))
	})
	alpha, negated := dense.New(x.Cols, x.Cols), dense.New(x.Cols, x.Cols)
	for _, c := range active {
		if !(curvatures[c] > 0) {
			return nil, false
		}
		alpha.Set(c, c, energies[c]/curvatures[c])
	}
	negated.Add(-1, alpha)
	return s.sweep(s.residual, s.residual, func(lo, hi int) {
		addScaled(rows(x, lo, hi), rows(s.search, lo, hi), alpha)
		addScaled(rows(s.residual, lo, hi), rows(s.image, lo, hi), negated)
	}), true
}

// sweep is one pass over the rows. It does any update, and then returns xᵀy for each column.
func (s *Solver) sweep(x, y dense.Matrix, update func(lo, hi int)) []float64 {
	width := x.Cols
	band := bandRows * kernel.Panel / width
	gram := dense.SumOver(s.job.Pool, x.Rows, width, width, func(sum dense.Matrix, first, end int) {
		for lo := first; lo < end; lo += band {
			hi := min(lo+band, end)
			if update != nil {
				update(lo, hi)
			}
			left, right := rows(x, lo, hi), rows(y, lo, hi)
			if width == 1 {
				sum.Data[0] += kernel.Dot(left, right)
			} else {
				kernel.MulAdd(width, width, hi-lo, left, 1, width, right, width, sum.Data, width)
			}
		}
	})
	dots := make([]float64, width)
	for c := range dots {
		dots[c] = gram.At(c, c)
	}
	return dots
}

func rows(x dense.Matrix, lo, hi int) []float64 { return x.Data[lo*x.Cols : hi*x.Cols] }

// addScaled adds X·diagonal to Y. The dense kernel does that faster than a loop over the columns.
func addScaled(y, x []float64, diagonal dense.Matrix) {
	width := diagonal.Cols
	if width == 1 {
		kernel.Axpy(y, diagonal.Data[0], x)
		return
	}
	kernel.MulAdd(len(x)/width, width, width, x, width, 1, diagonal.Data, width, y, width)
}
