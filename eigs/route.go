package eigs

import (
	"errors"
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/ldl"
)

// Costs are in the units of package order: nanoseconds of one core.
const (
	// productCost is the cost of one matrix entry, or one row, in a product with a block.
	productCost = 0.8
	// solveCost is the cost of one entry of the factor in a solve with a block.
	solveCost = 2.0
	// sweepCost is the cost of one row of one block of the basis, in an orthogonalisation.
	sweepCost = 4.0
)

// denseCost is the cost of a dense eigenproblem.
func denseCost(n int) float64 { return float64(n) * float64(n) * (50 + 0.04*float64(n)) }

var (
	// errNoRoom says that a Lanczos basis would not fit in the space that is left.
	errNoRoom = errors.New("no room for a Lanczos basis")
	// errFactorInstead says that a polynomial filter has come to cost more than factoring would.
	errFactorInstead = errors.New("factoring is cheaper")
)

// solveConnected takes the chosen route, or the one that should be fastest.
func (p *problem) solveConnected(k int) (*solution, error) {
	method := p.options.Method
	if method == Dense || !hasRoom(p.n-len(p.deflated.values), k) || method == Auto && p.n <= 4*k+160 && p.Fits("", dense.EigenBytes(p.n)) == nil {
		return p.solveDense(k)
	}
	s, products := p.refine(k)
	err := p.Err()
	if s == nil && err == nil {
		s, err = p.solveByLanczos(k)
	}
	if s != nil {
		s.cost.Products += products
	}
	return s, err
}

func (p *problem) solveByLanczos(k int) (*solution, error) {
	factor, err := p.shouldFactor(k)
	if err != nil {
		return nil, err
	}
	var s *solution
	if !factor {
		var t *filter
		if t, err = p.newFilter(k); err == nil {
			s, err = p.search(k, t)
		}
	}
	if factor || errors.Is(err, errFactorInstead) {
		var t *inverse
		if t, err = p.newInverse(k); err == nil {
			s, err = p.search(k, t)
		}
	}
	if errors.Is(err, errNoRoom) {
		return p.solveDense(k)
	}
	return s, err
}

// refiningBudget returns what correcting the start may cost, which is 0 if it is not worth trying.
func (p *problem) refiningBudget(k int) float64 {
	method := p.options.Method
	if p.start.Cols < k || p.matrix == nil || len(p.deflated.values) > 0 || method != Auto && method != Filtered {
		return 0
	}
	shape := graph.Measure(p.matrix.Sparse)
	filtering, factoring := p.filteringCost(shape.Depth, k), p.factoringGuess(shape)
	if plan := p.matrix.Advisor.Plan; plan != nil {
		factoring = p.factoringCost(plan, k)
	}
	if method == Auto && factoring < filtering {
		return 0
	}
	return 4 * filtering // the guess is this short where the values are crowded
}

func (p *problem) shouldFactor(k int) (bool, error) {
	switch method := p.options.Method; {
	case method == ShiftInvert:
		_, err := p.matrix.Advisor.Within(p.Job, p.matrix.Sparse, math.Inf(1))
		return true, err
	case method != Auto || p.matrix == nil:
		return false, nil
	}
	if plan := p.matrix.Advisor.Plan; plan != nil && p.factoringCost(plan, k) <= p.filteringCost(0, k) {
		return p.factorFits(plan, k) == nil, nil
	}
	shape := graph.Measure(p.matrix.Sparse)
	p.expected = p.filteringCost(shape.Depth, k)
	if p.matrix.Advisor.Plan == nil && p.factoringGuess(shape) > p.expected {
		// Trees have wide levels too, and an ordering that gives up early costs little.
		if plan, err := p.matrix.Advisor.Within(p.Job, p.matrix.Sparse, min(p.expected/2, p.factoringGuess(graph.Shape{})/3)); plan == nil {
			return false, err
		}
	}
	return p.factorsWithin(p.expected, k)
}

// blockProductCost is the cost of one product with a block. A caller's operator is taken to be
// as costly as a grid's Laplacian.
func (p *problem) blockProductCost() float64 {
	if p.matrix == nil {
		return productCost * 20 * float64(p.n)
	}
	return productCost * float64(len(p.matrix.Sparse.Idx)+4*p.n)
}

// filteringCost guesses the cost of the filtered route on a graph of the given depth: the
// polynomial must cross the graph a few times, and pay for every block of the answer.
func (p *problem) filteringCost(depth, k int) float64 {
	return p.blockProductCost() * float64(2*depth+150+7*k)
}

// reconsider returns errFactorInstead if filtering has proved so much dearer than expected that
// factoring is cheaper.
func (p *problem) reconsider(cost float64, k int) error {
	if p.expected == 0 || cost < 3*p.expected {
		return nil
	}
	p.expected = cost
	cheaper, err := p.factorsWithin(cost, k)
	if cheaper {
		return errFactorInstead
	}
	return err
}

// factorsWithin reports whether the whole shift-invert route fits a budget, and the memory.
func (p *problem) factorsWithin(budget float64, k int) (bool, error) {
	plan, err := p.matrix.Advisor.Within(p.Job, p.matrix.Sparse, budget/2)
	return plan != nil && p.factoringCost(plan, k) <= budget && p.factorFits(plan, k) == nil, err
}

func (p *problem) factoringCost(plan *frontal.Plan, k int) float64 {
	return plan.Cost + solveCost*plan.Entries*float64(basisBlocks(k))
}

// factoringGuess stands for the cost of ordering, factoring and solving, before there is a plan.
func (p *problem) factoringGuess(shape graph.Shape) float64 {
	return 6 * frontal.Guess(len(p.matrix.Sparse.Idx), shape)
}

func (p *problem) factorFits(plan *frontal.Plan, k int) error {
	return p.Fits("shift-invert Lanczos", ldl.Bytes(plan)+basisBytes(p.n, k, leastBasisBlocks(k)))
}

// solveDense forms the matrix, and finds all its eigenvalues.
func (p *problem) solveDense(k int) (*solution, error) {
	if err := p.Fits("the dense eigensolver", dense.EigenBytes(p.n)); err != nil {
		return nil, err
	}
	s := &solution{next: math.Inf(1), cost: Cost{Method: Dense, Components: 1}}
	var a dense.Matrix
	if p.matrix != nil {
		a = p.matrix.Dense(p.Pool)
	} else {
		a, s.cost.Products = dense.New(p.n, p.n), p.n
		p.mul(a, dense.Identity(p.n))
	}
	known := p.deflated.vectors
	if known.Cols > 0 { // lifts them above the rest of the spectrum
		dense.MulAdd(p.Pool, a, 4*max(p.norm, 1e-100), known.N(), known.T())
	}
	values, rows, err := dense.Eigen(p.Job, a, k)
	if err != nil {
		return nil, err
	}
	p.settleNull(values)
	if s.values, s.vectors = values[:k:k], dense.New(p.n, k); k < p.n-known.Cols {
		s.next = values[k]
	}
	p.Ranges(p.n, 64, func(lo, hi int) { s.vectors.Band(lo, hi).Copy(rows.Columns(lo, hi).T()) })
	return s, nil
}
