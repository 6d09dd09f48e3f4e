package eigs

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// problem is a checked request for the smallest eigenpairs of A = (the caller's matrix)/unit.
// The unit carries the sign, and keeps squares and reciprocals in range.
type problem struct {
	*job.Job
	options Options
	n       int
	unit    float64
	norm    float64

	matrix *operator.Symmetric // nil for a caller's own operator
	opaque Operator

	start    dense.Matrix // may have no columns
	deflated solution

	similar  []float64 // scales the rows of the final vectors
	expected float64   // the cost at which Auto chose to filter; 0 if it must
	strict   bool      // work to a hundredth of the tolerance
}

func newProblem(j *job.Job, a Operator, k int, o Options, sign float64) (*problem, error) {
	if a == nil {
		return nil, sparse.CheckSquare(0, 0)
	}
	n, cols := a.Dims()
	if err := sparse.CheckSquare(n, cols); err != nil {
		return nil, err
	}
	if err := sparse.CheckCount("k", k, n); err != nil {
		return nil, err
	}
	if err := j.Fits("the eigenvectors", 8*float64(n)*float64(k)); err != nil {
		return nil, err
	}
	p := &problem{Job: j, options: o, n: n, unit: sign, matrix: operator.Of(a)}
	if m, ok := a.(*csr.Matrix); ok {
		var err error
		if p.matrix, err = symmetrise(j.Pool, sparse.Open(m)); err != nil {
			return nil, err
		}
	}
	if p.matrix == nil {
		p.opaque = a
		return p, p.examineOpaque()
	}
	p.similar = p.matrix.Similar
	if scale := dense.PowerOfTwo(p.matrix.Norm); sign < 0 || scale < 0x1p-100 || scale > 0x1p100 {
		p.unit *= scale
		null := p.matrix.Null
		if p.matrix = p.matrix.Affine(j.Pool, 1/p.unit, 0); sign > 0 {
			p.matrix.Null = null
		}
	}
	p.norm = p.matrix.Norm
	return p, nil
}

// symmetrise checks that m is symmetric but for rounding, and averages that away.
func symmetrise(pool *par.Pool, m *sparse.Matrix) (*operator.Symmetric, error) {
	pair, norm := m.Pair(pool), m.Norm(pool)
	if math.IsInf(norm, 1) {
		return nil, &eigenwalk.ArgumentError{Name: "the matrix", Problem: "has a row whose magnitudes sum past the range of float64; scale it down"}
	}
	if err := pair.CheckSymmetric(pool); err != nil {
		return nil, err
	}
	return &operator.Symmetric{Sparse: pair.Average(pool), Norm: norm}, nil
}

func absoluteSum(x []float64) float64 { return floats.Norm(x, 1) }

// examineOpaque sizes a caller's operator by a few steps of the power method, and checks on the
// way that it is finite and symmetric.
func (p *problem) examineOpaque() error {
	if p.options.Method == ShiftInvert {
		return &eigenwalk.ArgumentError{Name: "the method", Problem: "shift-invert needs a *csr.Matrix or a Laplacian, not an operator that only multiplies"}
	}
	x, y := dense.New(p.n, panel), dense.New(p.n, panel)
	randomise(p.Job, x, 0)
	for step := range 5 {
		p.mul(y, x)
		largest := 0.0
		for _, v := range y.Data {
			largest = max(largest, math.Abs(v))
		}
		if !(largest <= math.MaxFloat64) {
			return &eigenwalk.ArgumentError{Name: "the operator", Problem: "returned a value that is not finite"}
		}
		if step == 0 {
			p.unit *= dense.PowerOfTwo(largest)
			y.Scale(1 / dense.PowerOfTwo(largest))
		}
		xx, yy := kernel.Dot(x.Data, x.Data), kernel.Dot(y.Data, y.Data)
		if yy == 0 {
			break
		}
		p.norm = max(p.norm, math.Sqrt(yy/xx))
		form := dense.Gram(p.Pool, x, y)
		form.Add(-1, form.T().Clone())
		// The factor leaves room for rounding in the operator itself.
		if absoluteSum(form.Data) > 100*sparse.Asymmetry*math.Sqrt(xx*yy) {
			return &eigenwalk.ArgumentError{Name: "the operator", Problem: "is not symmetric: xᵀAy differs from yᵀAx"}
		}
		kernel.Scale(x.Data, 1/math.Sqrt(yy), y.Data)
	}
	return p.Err()
}

// mul sets y = A·x.
func (p *problem) mul(y, x dense.Matrix) {
	if p.matrix != nil {
		p.matrix.Mul(p.Pool, y, x)
		return
	}
	p.opaque.MulBlock(y.Gonum(), x.Gonum())
	p.Ranges(p.n, rowGrain, func(lo, hi int) { y.Band(lo, hi).Scale(1 / p.unit) })
}

// residualTolerance is the contract's bound on a residual, where Λ is largest.
func (p *problem) residualTolerance(largest float64) float64 {
	return min(1e-8*p.norm, 1e-4*largest) + 1e-13*p.norm
}

// valueTolerance is the contract's bound on the error of an eigenvalue.
func (p *problem) valueTolerance(largest float64) float64 { return 1e-6*largest + 1e-14*p.norm }

// pairTolerance is the residual that a pair is worked to, where gap is its distance from the
// values not yet seen. A value is within its residual, or its residual squared over that gap.
func (p *problem) pairTolerance(largest, gap float64) float64 {
	margin, accuracy := 0.7, p.valueTolerance(largest)
	if p.strict {
		margin = 0.01
	}
	return min(margin*p.residualTolerance(largest), max(accuracy/10, min(gap/resolved, math.Sqrt(accuracy*gap/3))))
}

// settleNull makes a Laplacian's first value exactly 0, and no other negative.
func (p *problem) settleNull(values []float64) {
	if p.matrix != nil && p.matrix.Null != nil {
		values[0] = 0
		for i := range values {
			values[i] = max(0, values[i])
		}
	}
}
