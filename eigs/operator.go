package eigs

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/lanczos"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

const (
	// powerSteps bring the estimate of an operator's norm within a small factor of it.
	powerSteps = 5
	// examiningShare is the most of a limit on products that those steps take, after the first.
	examiningShare = 0.1
	// operatorAsymmetry leaves room for rounding in the operator itself.
	operatorAsymmetry = 100 * sparse.Asymmetry
)

// takeOperator adopts a caller's operator. A product that goes wrong fails the whole job.
func (p *problem) takeOperator(a Operator) error {
	if p.method == ShiftInvert || p.method == Substructuring {
		return invalid("the method",
			"shift-invert needs a *csr.Matrix or a Laplacian, not an operator that only multiplies")
	}
	p.Job = p.Failable()
	p.Operator = func(y, x dense.Matrix) { p.call("the operator", a.MulBlock, p.unit, y, x) }
	if m, ok := a.(Preconditioner); ok && p.unit > 0 {
		p.Preconditioner = func(y, x dense.Matrix) { p.call("the preconditioner", m.Precondition, 1/p.unit, y, x) }
	}
	if p.method == Preconditioned && p.Preconditioner == nil {
		return invalid("the method",
			"preconditioned needs a matrix, or the smallest pairs of an operator that has a preconditioner")
	}
	if p.Tally.Left() < lanczos.Width {
		return nil // no route can start
	}
	return p.examine(a)
}

// call is multiply on a zero y. A failure is the job's.
func (p *problem) call(name string, mul func(dst, x *mat.Dense), unit float64, y, x dense.Matrix) {
	y.Clear()
	if err := p.multiply(name, mul, unit, y, x); err != nil {
		p.Fail(err)
	}
}

// multiply sets y to a caller's product over a unit, wherever that puts its result.
func (p *problem) multiply(name string, mul func(dst, x *mat.Dense), unit float64, y, x dense.Matrix) error {
	dst := y.Gonum()
	mul(dst, x.Gonum())
	image := dense.From(dst)
	if image.Rows != y.Rows || image.Cols != y.Cols {
		return invalid(name, fmt.Sprintf("returned a %d×%d block for a %d×%d one",
			image.Rows, image.Cols, x.Rows, x.Cols))
	}
	total := floats.Sum(par.Map(p.Pool, p.N, spectral.RowGrain, func(lo, hi int) (sum float64) {
		for i := lo; i < hi; i++ {
			row := y.Row(i)
			for c, v := range image.Row(i)[:len(row)] {
				row[c] = v / unit
				sum += 0 * v // NaN unless v is finite
			}
		}
		return sum
	}))
	if math.IsNaN(total) {
		return invalid(name, "returned a value that is not finite")
	}
	return nil
}

// examine sizes an operator by a few steps of the power method, and checks that it is symmetric.
func (p *problem) examine(a Operator) error {
	x, y := dense.New(p.N, lanczos.Width), dense.New(p.N, lanczos.Width)
	spectral.Randomise(p.Job, x, 0)
	p.Mul(y, x)
	if err := p.Err(); err != nil {
		return err
	}
	peak := floats.Norm(y.Data, math.Inf(1))
	if peak == 0 {
		return p.checkWrites(a, y, x)
	}
	p.unit *= dense.PowerOfTwo(peak)
	y.Scale(1 / dense.PowerOfTwo(peak))
	p.probed = par.Fill(p.Pool, p.N, func(i int) float64 { return floats.Norm(y.Row(i), math.Inf(1)) })

	steps := int(min(powerSteps, examiningShare*float64(p.Tally.Left()/lanczos.Width)))
	for step := 1; p.Err() == nil; step++ {
		before, after := math.Sqrt(kernel.Dot(x.Data, x.Data)), math.Sqrt(kernel.Dot(y.Data, y.Data))
		p.Norm = max(p.Norm, after/before)
		form := dense.Gram(p.Pool, x, y)
		form.Add(-1, form.T().Clone())
		if form.AbsoluteSum() > operatorAsymmetry*before*after {
			return invalid("the operator", "is not symmetric: xᵀAy differs from yᵀAx")
		}
		if step >= steps || after == 0 {
			break
		}
		kernel.Scale(x.Data, 1/after, y.Data)
		p.Mul(y, x)
	}
	return p.Err()
}

// checkWrites tells the zero operator from one that never sets its destination.
func (p *problem) checkWrites(a Operator, y, x dense.Matrix) error {
	y, x = y.Columns(0, 1).N().Clone(), x.Columns(0, 1).N().Clone()
	y.Set(0, 0, math.NaN())
	p.Tally.Spend(1)
	if p.multiply("the operator", a.MulBlock, p.unit, y, x) != nil {
		return invalid("the operator", "does not set dst")
	}
	return nil
}
