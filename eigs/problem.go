package eigs

import (
	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
	"github.com/eigenwalk/eigenwalk/laplacian"
)

// safeScale is how far from 1 a norm may be, for its squares and reciprocals to stay well in range.
const safeScale = 0x1p100

// problem is a checked request for the smallest eigenpairs of A = (the caller's matrix)/unit.
// The unit carries the sign, and keeps squares and reciprocals in range.
type problem struct {
	spectral.Problem
	method Method
	unit   float64

	similar    []float64 // scales the rows of the final vectors
	massScales []float64 // does so too, if the caller gave a mass matrix
	probed     []float64 // the size of each row of a caller's operator
}

func newProblem(j *job.Job, a Operator, k int, o Options, sign float64) (*problem, error) {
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
	p := &problem{method: o.Method, unit: sign}
	p.Problem = spectral.Problem{Job: j, N: n, Tally: &spectral.Tally{Limit: o.MaxProducts, Reserve: k}}
	p.Relative = o.Tolerance

	if err := p.take(a, o.Mass); err != nil {
		return nil, err
	}
	if p.similar != nil {
		p.Tally.Reserve *= returnedChecks
	}
	return p, p.takeKnown(k, o)
}

func (p *problem) take(a Operator, mass *csr.Matrix) error {
	if mass != nil {
		return p.takePencil(a, mass)
	}
	// Only these very types are opened: one that embeds them may multiply in its own way.
	switch a := a.(type) {
	case *csr.Matrix:
		symmetric, err := operator.FromMatrix(p.Job, p.Arena(), sparse.Open(a))
		if err != nil {
			return err
		}
		p.takeMatrix(symmetric)
	case *laplacian.Laplacian:
		p.takeMatrix(operator.Of(a))
	default:
		return p.takeOperator(a)
	}
	return nil
}

// rowScales returns what takes the rows of our vectors to the caller's, or nil.
func (p *problem) rowScales() []float64 {
	if p.massScales != nil {
		return p.massScales
	}
	return p.similar
}

func (p *problem) takeMatrix(a *operator.Symmetric) {
	p.similar = a.Similar
	if scale := dense.PowerOfTwo(a.Norm); p.unit < 0 || scale < 1/safeScale || scale > safeScale {
		p.unit *= scale
		a = divided(p.Pool, a, p.unit)
		p.Hold(8 * float64(len(a.Sparse.Idx)))
	}
	p.Matrix, p.Norm = a, a.Norm
}

// divided returns a/unit, which is still a Laplacian if the unit is positive.
func divided(pool *par.Pool, a *operator.Symmetric, unit float64) *operator.Symmetric {
	scaled := a.Affine(pool, 1/unit, 0)
	if unit > 0 {
		scaled.Null = a.Null
	}
	return scaled
}

func invalid(name, problem string) error {
	return &eigenwalk.ArgumentError{Name: name, Problem: problem}
}
