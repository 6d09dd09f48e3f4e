// Package linear solves A·x = b, where A is sparse and symmetric, and is positive definite or a
// Laplacian. [Prepare] does the costly work once, and its [Solver] then takes any right-hand sides.
//
// A call that returns no error has recomputed each residual r = b − A·x, and found
//
//	‖r‖ ≤ τ‖b‖ + min(10⁻¹⁴‖|A|·|x|‖, 10⁻⁴‖b‖),
//
// where τ is the tolerance and the second term allows for rounding. The same holds with each row
// divided by its diagonal entry, so that a few huge rows cannot hide the errors of the rest.
//
// A Laplacian is singular. On each connected component, b must be orthogonal to the null vector, and
// x is the solution that is too. For a matrix whose rows sum to 0, that means that both sum to 0.
package linear

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/ldl"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/pcg"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/laplacian"
)

// Method is a way to solve.
type Method string

// The methods.
const (
	Auto      Method = "auto"      // Direct, unless that is costly and the matrix suits Iterative, or does not fit
	Direct    Method = "direct"    // sparse L·D·Lᵀ, with refinement
	Iterative Method = "iterative" // conjugate gradients, on an approximate Cholesky factor
)

const (
	// The tolerance. Below the least, rounding sets the bound.
	defaultTolerance, leastTolerance, mostTolerance = 1e-10, 1e-14, 0.1
	// iteratingCost is the cost of the approximate factor and a few solves, for each entry of the matrix.
	iteratingCost = 500
	// guessSlack is how far above the true cost of factoring its guess may be.
	guessSlack = 3
)

// Options adjust Prepare. The zero value is the default.
type Options struct {
	eigenwalk.Settings

	Method    Method  // Auto if empty. Direct repays its cost over many right-hand sides.
	Tolerance float64 // τ, from 1e-14 to 0.1; 1e-10 if 0
}

// Solver is a prepared matrix. It is safe for concurrent use.
type Solver struct {
	Method        Method // Direct or Iterative
	FactorEntries int64  // of the exact or approximate factor

	settings  eigenwalk.Settings
	tolerance float64
	a         *operator.Symmetric
	null      nullSpace

	// definite is a, grounded at one vertex of each null vector. It solves the same systems.
	definite      *operator.Symmetric
	diagonal      []float64 // of definite
	leastDiagonal float64
	// precondition sets y near definite⁻¹·x.
	precondition func(p *par.Pool, y, x dense.Matrix)
}

// Prepare readies a for any number of right-hand sides. A *csr.Matrix or a symmetric
// *laplacian.Laplacian is used as it is, and any other matrix is read as by [csr.From].
//
// A matrix that is neither positive definite nor a Laplacian is an [*eigenwalk.ArgumentError], or an
// [*eigenwalk.EntryError] where one entry shows it. The iterative method may see that only in Solve.
func Prepare(ctx context.Context, a mat.Matrix, options *Options) (*Solver, error) {
	o := job.Options(options)
	s := &Solver{Method: cmp.Or(o.Method, Auto), tolerance: cmp.Or(o.Tolerance, defaultTolerance)}
	if methods := []Method{Auto, Direct, Iterative}; !slices.Contains(methods, s.Method) {
		return nil, invalid("the method", fmt.Sprintf("is %q, but must be one of %v", s.Method, methods))
	}
	if !(leastTolerance <= s.tolerance && s.tolerance <= mostTolerance) {
		problem := fmt.Sprintf("is %v, but must be from %v to %v", s.tolerance, leastTolerance, mostTolerance)
		return nil, invalid("the tolerance", problem)
	}
	j := job.New(ctx, o.Settings)
	defer j.End()
	var err error
	if s.a, err = open(j, a); err != nil {
		return nil, err
	}
	if err := s.ground(j); err != nil {
		return nil, err
	}
	if err := s.factor(j); err != nil {
		return nil, err
	}
	s.settings = j.Rest() // the solver keeps what it holds
	return s, nil
}

func open(j *job.Job, a mat.Matrix) (*operator.Symmetric, error) {
	switch a := a.(type) {
	case nil:
		return nil, sparse.CheckSquare(0, 0)
	case *csr.Matrix:
		if err := sparse.CheckSquare(a.Dims()); err != nil {
			return nil, err
		}
		return operator.FromMatrix(j, nil, sparse.Open(a))
	case *laplacian.Laplacian:
		if err := sparse.CheckSquare(a.Dims()); err != nil {
			return nil, err
		}
		if l := operator.Of(a); l.Similar == nil {
			return l, nil
		}
		return nil, invalid("the matrix", "is a random-walk or Beltrami Laplacian, which is not symmetric")
	default:
		m, err := csr.From(a)
		if err != nil {
			return nil, err
		}
		return open(j, m)
	}
}

// factor settles the method, and makes its factor.
func (s *Solver) factor(j *job.Job) error {
	plan, err := s.analyse(j)
	if err != nil {
		return err
	}
	if plan == nil || s.Method == Auto && j.Fits("", ldl.Bytes(plan)) != nil {
		s.Method = Iterative
		return s.factorApproximately(j)
	}
	s.Method = Direct
	return s.factorExactly(j, plan)
}

// analyse returns the plan of a factorisation, or nil if iterating is better.
func (s *Solver) analyse(j *job.Job) (*frontal.Plan, error) {
	m, advisor := s.definite.Sparse, s.a.Advisor
	switch {
	case s.Method == Iterative:
		return nil, nil
	case s.Method == Direct:
		return advisor.Within(j, m, math.Inf(1))
	case !s.a.Dominant(j.Pool): // the approximate factor may be poor
		return advisor.Within(j, m, math.MaxFloat32)
	}
	budget := iteratingCost * float64(len(m.Idx))
	if advisor.Plan == nil && frontal.Guess(len(m.Idx), graph.Measure(j.Pool, m)) > guessSlack*budget {
		return nil, j.Err()
	}
	return advisor.Within(j, m, budget)
}

func (s *Solver) factorExactly(j *job.Job, plan *frontal.Plan) error {
	if err := j.Fits("the factorisation", ldl.Bytes(plan)); err != nil {
		return err
	}
	factor := ldl.NewIn(j.Pool, nil, plan)
	pivots, err := factor.Compute(j, s.definite.Sparse, 0)
	if err != nil {
		return err
	}
	if pivots.Negative > 0 {
		return errIndefinite()
	}
	j.Hold(ldl.BytesPerEntry * plan.Entries)
	s.FactorEntries = int64(plan.Entries)
	s.precondition = func(p *par.Pool, y, x dense.Matrix) {
		copy(y.Data, x.Data)
		factor.SolveByVertex(p, y)
	}
	return nil
}

func (s *Solver) factorApproximately(j *job.Job) error {
	if err := j.Reserve("the approximate factorisation", pcg.Bytes(s.definite.Sparse)); err != nil {
		return err
	}
	factor, err := pcg.NewFactor(j, s.definite, 0)
	if err != nil {
		return err
	}
	s.FactorEntries = int64(factor.Entries())
	s.precondition = factor.Solve
	return nil
}

func errIndefinite() error {
	return invalid("the matrix", "is neither positive definite nor a Laplacian")
}

func invalid(name, problem string) error {
	return &eigenwalk.ArgumentError{Name: name, Problem: problem}
}
