package linear

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/pcg"
)

const (
	// rounding, times a row of |A|·|x|, is the residual that float64 may leave in that row.
	rounding = 1e-14
	// mostRounding, times ‖b‖, is the most that it excuses. A singular matrix gives a huge x.
	mostRounding = 1e-4
	// margin is the share of the bound that a solve works to, and that b may have in the null space.
	margin = 0.5
	// mostRefinements is far more than a matrix needs, unless it is singular to working precision.
	mostRefinements = 8
	// workspaces are the blocks that a solve holds beside those of conjugate gradients.
	workspaces = 4
	// rowGrain is the number of rows in a piece of parallel work.
	rowGrain = 4096
)

// Result holds solutions.
type Result struct {
	X          *mat.Dense // a column for each of b
	Residual   float64    // the largest ‖b − A·x‖/‖b‖, recomputed
	Iterations int        // the most that any column took; each applies the factor once
}

// Solve returns the solution for each column of b. They go eight at a time.
//
// A column that has no solution, since the matrix is a Laplacian, is a [*eigenwalk.VertexError]. If
// one does not reach the tolerance, Solve returns its best result and a [*eigenwalk.ConvergenceError].
// On cancellation it returns what it has, with the context's error.
func (s *Solver) Solve(ctx context.Context, b *mat.Dense) (*Result, error) {
	if s == nil || s.a == nil {
		return nil, invalid("the solver", "must come from Prepare")
	}
	given, n := dense.From(cmp.Or(b, new(mat.Dense))), s.a.Sparse.Rows
	if given.Rows != n {
		return nil, invalid("the right-hand side", fmt.Sprintf("has %d rows, but the matrix has %d", given.Rows, n))
	}
	j := job.New(ctx, s.settings)
	defer j.End()
	width := kernel.Panel
	if given.Cols == 1 {
		width = 1
	}
	// A direct solve takes a panel of its own.
	vectors := given.Cols + width*(workspaces+pcg.Workspaces) + kernel.Panel
	if err := j.Fits("the solutions", 8*float64(n)*float64(vectors)); err != nil {
		return nil, err
	}

	x := dense.New(n, given.Cols)
	result := &Result{X: x.Gonum()}
	p := s.newPanel(j, width)
	var short error
	for first := 0; first < x.Cols; first += width {
		last := min(first+width, x.Cols)
		if err := p.load(given.Columns(first, last), first); err != nil {
			return nil, err
		}
		iterations, outcome := p.solve()
		if outcome == pcg.Indefinite || outcome == pcg.BadPreconditioner {
			return nil, errIndefinite()
		}
		if !p.store(x.Columns(first, last)) {
			return nil, invalid("the solution", "passes the range of float64")
		}
		result.Iterations = max(result.Iterations, iterations)
		result.Residual = max(result.Residual, p.reached)
		if err := j.Report("solving", float64(last)/float64(x.Cols)); err != nil {
			return result, err
		}
		if outcome != pcg.Converged {
			short = &eigenwalk.ConvergenceError{
				Method: string(s.Method), Iterations: iterations, Reached: p.reached, Tolerance: s.tolerance,
			}
		}
	}
	return result, short
}

// panel solves for a few columns at once. Each is divided by its unit, to keep squares in range.
type panel struct {
	*Solver
	job *job.Job
	cg  *pcg.Solver

	b, x, residual, change dense.Matrix
	units                  []float64
	reached                float64 // the largest ‖r‖/‖b‖
}

func (s *Solver) newPanel(j *job.Job, width int) *panel {
	n := s.a.Sparse.Rows
	block := func() dense.Matrix { return dense.NewIn(j.Arena(), n, width) }
	p := &panel{Solver: s, job: j, b: block(), x: block(), residual: block(), change: block()}
	p.cg = pcg.New(j, j.Arena(), n, width)
	p.cg.Mul = func(y, x dense.Matrix) { s.definite.Mul(j.Pool, y, x) }
	p.cg.Precondition = func(y, x dense.Matrix) { s.precondition(j.Pool, y, x) }
	return p
}

// load takes columns of b, whose first is the caller's column first.
func (p *panel) load(b dense.Matrix, first int) error {
	p.units = make([]float64, b.Cols)
	for i := range b.Rows {
		for c, v := range b.Row(i) {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return &eigenwalk.EntryError{
					Row:     i,
					Col:     first + c,
					Value:   v,
					Problem: "a right-hand side must be finite",
				}
			}
			p.units[c] = max(p.units[c], math.Abs(v))
		}
	}
	for c, peak := range p.units {
		p.units[c] = dense.PowerOfTwo(peak)
	}
	p.job.Ranges(b.Rows, rowGrain, func(lo, hi int) {
		p.b.Band(lo, hi).Clear()
		p.x.Band(lo, hi).Clear()
		for i := lo; i < hi; i++ {
			for c, v := range b.Row(i) {
				p.b.Set(i, c, v/p.units[c])
			}
		}
	})
	return p.null.checkRange(p.b, first, margin*p.tolerance)
}

// store writes the solutions in the caller's units, and reports whether they are finite.
func (p *panel) store(x dense.Matrix) (finite bool) {
	finite = true
	for i := range x.Rows {
		for c, unit := range p.units {
			v := p.x.At(i, c) * unit
			x.Set(i, c, v)
			finite = finite && math.Abs(v) <= math.MaxFloat64
		}
	}
	return finite
}

// solve corrects x from its recomputed residual, until that passes.
func (p *panel) solve() (iterations int, outcome pcg.Outcome) {
	copy(p.residual.Data, p.b.Data)
	p.reached = 1
	limit := pcg.MostIterations(p.b.Rows)
	for range mostRefinements {
		p.null.project(p.residual)
		steps, outcome := p.cg.Solve(p.change, p.residual, margin*p.tolerance, limit-iterations)
		iterations += steps
		if p.job.Cancelled() { // which may have left anything in the change
			break
		}
		kernel.Axpy(p.x.Data, 1, p.change.Data)
		p.null.project(p.x)
		if p.check() {
			return iterations, pcg.Converged
		}
		if outcome != pcg.Converged {
			return iterations, outcome
		}
	}
	return iterations, pcg.Unfinished
}

// The rows of the sums that check makes: the squares of b, r and |A|·|x|.
const (
	ofB = iota
	ofResidual
	ofTerms
	sumsPerNorm
)

// check recomputes the residuals, and reports whether they meet their bounds. It leaves in
// p.residual what a correction can mend.
func (p *panel) check() (passed bool) {
	p.a.Mul(p.job.Pool, p.residual, p.x)
	sums := dense.SumOver(p.job.Pool, p.x.Rows, 2*sumsPerNorm, p.x.Cols, func(sums dense.Matrix, lo, hi int) {
		for i := lo; i < hi && !p.job.Cancelled(); i++ {
			p.checkRow(i, sums)
		}
	})
	passed, p.reached = true, 0
	for c := range p.units {
		for first := 0; first < sums.Rows; first += sumsPerNorm {
			norm := func(of int) float64 { return math.Sqrt(sums.At(first+of, c)) }
			bound := p.tolerance*norm(ofB) + min(rounding*norm(ofTerms), mostRounding*norm(ofB))
			passed = passed && norm(ofResidual) <= bound
		}
		p.reached = max(p.reached, math.Sqrt(sums.At(ofResidual, c)/cmp.Or(sums.At(ofB, c), 1)))
	}
	return passed
}

// checkRow turns a row of A·x into one of the residual, and adds it to the sums of both norms.
func (p *panel) checkRow(i int, sums dense.Matrix) {
	var terms [kernel.Panel]float64
	idx, val := p.a.Sparse.Row(i)
	for q, j := range idx {
		for c, v := range p.x.Row(int(j)) {
			terms[c] += math.Abs(val[q] * v)
		}
	}
	weight := p.leastDiagonal / p.diagonal[i]
	for c, b := range p.b.Row(i) {
		r := b - p.residual.At(i, c)
		for of, v := range [sumsPerNorm]float64{b, r, terms[c]} {
			sums.Data[of*sums.Stride+c] += v * v
			sums.Data[(sumsPerNorm+of)*sums.Stride+c] += (weight * v) * (weight * v)
		}
		// The rounding of a huge row would keep the correction from the others. A Laplacian's must
		// stay, since its residuals cancel.
		if p.null.entries[i] == 0 && math.Abs(r) <= margin*rounding*terms[c] {
			r = 0
		}
		p.residual.Set(i, c, r)
	}
}
