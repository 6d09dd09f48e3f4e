package eigs

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/lanczos"
	"github.com/eigenwalk/eigenwalk/internal/ldl"
	"github.com/eigenwalk/eigenwalk/internal/order"
	"github.com/eigenwalk/eigenwalk/internal/pcg"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
	"github.com/eigenwalk/eigenwalk/internal/substructure"
	"github.com/eigenwalk/eigenwalk/internal/transform"
)

// The router's thresholds were fitted to the EigsMethods benchmark.
const (
	// The dense route is fastest up to the order densePerPair·k + denseOrder.
	densePerPair, denseOrder = 4, 160

	// Filtering takes about so many products with a block: the polynomial must cross the graph a
	// few times, probe the spectrum, and pay for every pair of the answer.
	productsPerLevel, productsToStart, productsPerPair = 2, 150, 7

	// solvingOverFactoring is the cost of the whole shift-invert route over that of one factorisation.
	solvingOverFactoring = 6
	// factoringShare is the most of that route's budget that the factorisation may take.
	factoringShare = 0.5
	// treeShare is the part of the least guess at that route within which a tree is ordered.
	treeShare = 1.0 / 3
	// quickEntries is the size below which that takes only milliseconds, and is always tried.
	quickEntries = 200_000
	// overrun is how many times its expected cost filtering may take before factoring is weighed again.
	overrun = 3
	// stiff is the √(top/cut) from which a polynomial costs more than a preconditioned solve. One that
	// does as much for the search has about 1.5 times that degree.
	stiff = pcg.Iterations * pcg.ProductsPerIteration / 1.5
	// mostOutliers is the most pairs that are likely to stand apart.
	mostOutliers = 8
	// outlierOrder is the order from which a few steps on one vector are small beside any other route.
	outlierOrder = 20_000
)

// plan is a route to the eigenpairs of a connected problem.
type plan struct {
	method Method
	// cost is what iterating should take. It is 0 if there is no other route to turn to.
	cost float64
	cut  *substructure.Cut // for Substructuring
}

// router chooses plans for k pairs. It leaves any analysis for factoring in the matrix's advisor.
type router struct {
	*problem
	k     int
	shape *graph.Shape // measured on first use

	preconditioned bool  // that route has been tried
	better         *plan // than the one that is running, which then gives up
}

// first returns the chosen route, or the one that should be fastest.
func (r *router) first() (plan, error) {
	if r.suitsDense() {
		return plan{method: Dense}, nil
	}
	if r.Mass != nil { // the only iterative route in M's inner product
		return plan{method: ShiftInvert}, nil
	}
	if route, err := r.mended(); route.cut != nil || err != nil {
		return route, err
	}
	if r.mayHaveOutliers() {
		return plan{method: Outliers}, nil
	}
	return r.general()
}

func (r *router) suitsDense() bool {
	small := r.N <= densePerPair*r.k+denseOrder && r.affordsDense()
	return r.method == Dense || r.method == Auto && small || !lanczos.HasRoom(r.N-len(r.Deflated.Values), r.k)
}

// after returns the plan to follow one that gave up.
func (r *router) after(failed plan, why spectral.Status) (plan, error) {
	better := r.better
	r.better = nil
	switch {
	case why == spectral.NoRoom:
		return plan{method: Dense}, nil
	case better != nil:
		return *better, nil
	case failed.method == Outliers:
		return r.general()
	case failed.method == Substructuring:
		return plan{method: ShiftInvert}, nil
	}
	return plan{method: Filtered, cost: failed.cost}, nil // conjugate gradients failed
}

// general chooses among the routes that suit any spectrum.
func (r *router) general() (plan, error) {
	switch {
	case r.method == Substructuring:
		return r.factoring()
	case r.method == Outliers:
		return plan{method: Filtered}, nil
	case r.method != Auto:
		return plan{method: r.method}, nil
	case r.Preconditioner != nil:
		return plan{method: Preconditioned}, nil
	case r.Matrix == nil:
		return plan{method: Filtered}, nil
	}
	known := r.Matrix.Advisor.Plan
	if known != nil && r.factoringCost(known) <= r.filteringCost(0) { // however shallow the graph
		if route, err := r.factoring(); route.cut != nil || r.fitsFactor(known) == nil {
			return route, err
		}
		return plan{method: Filtered}, nil
	}
	filtering := plan{method: Filtered, cost: r.filteringCost(r.measure().Depth)}
	if known == nil && r.factoringGuess(r.measure()) > filtering.cost {
		if !r.mayBeTree(filtering.cost) {
			return filtering, r.Err()
		}
		budget := min(factoringShare*filtering.cost, treeShare*r.factoringGuess(graph.Shape{}))
		if analysis, err := r.analyse(budget); analysis == nil {
			return filtering, err
		}
	}
	if cheaper, err := r.factorsWithin(filtering.cost); !cheaper {
		return filtering, err
	}
	return r.factoring()
}

// mayBeTree reports whether a graph with wide levels is worth an ordering that gives up early, in case
// it can be factored within a budget. A tree's levels fall apart.
func (r *router) mayBeTree(budget float64) bool {
	m := r.Matrix.Sparse
	return len(m.Idx) < quickEntries || r.factoringGuess(graph.Shape{Width: graph.JoinedWidth(r.Pool, m)}) <= budget
}

// watch returns the test of whether iterating has proved so stiff, or so much dearer than expected,
// that another route is cheaper. It leaves that route in r.better.
func (r *router) watch(expected float64) transform.Judge {
	if expected == 0 {
		return nil
	}
	return func(spent, stiffness float64) (bool, error) {
		switch {
		case stiffness >= stiff && r.mayPrecondition():
			cost := transform.PreconditionedCost(&r.Problem) * float64(lanczos.Blocks(r.k))
			r.better = &plan{method: Preconditioned, cost: cost}
			if r.Matrix.Advisor.Plan == nil && r.factoringGuess(r.measure()) > cost {
				return true, nil
			}
			spent = cost
		case spent < overrun*expected:
			return false, nil
		}
		expected = spent
		cheaper, err := r.factorsWithin(spent)
		if cheaper && err == nil {
			r.better = new(plan)
			*r.better, err = r.factoring()
		}
		return r.better != nil, err
	}
}

// mayHaveOutliers reports whether a few extreme values may stand apart. A Laplacian's lowest never do.
func (r *router) mayHaveOutliers() bool {
	plain := r.Matrix != nil && r.Null() == nil && len(r.Deflated.Values) == 0 && r.Tally.Limit == 0
	pays := r.k <= mostOutliers && r.N >= outlierOrder
	return plain && (r.method == Outliers || r.method == Auto && pays)
}

func (r *router) mayPrecondition() bool {
	fits := r.fitsBasis("", transform.PreconditionedBytes(&r.Problem)) == nil
	return !r.preconditioned && fits && r.Matrix.Dominant(r.Pool)
}

func (r *router) affordsDense() bool {
	return r.Fits("", dense.EigenBytes(r.N)) == nil && (r.Matrix != nil || r.N <= r.Tally.Left())
}

func (r *router) measure() graph.Shape {
	if r.shape == nil {
		r.shape = new(graph.Measure(r.Pool, r.Matrix.Sparse))
	}
	return *r.shape
}

// analyse returns the analysis for factoring, or nil if that would cost more than the budget.
func (p *problem) analyse(budget float64) (*frontal.Plan, error) {
	return p.Matrix.Advisor.WithinBy(p.Job, p.Matrix.Sparse, budget, order.DoorsLast)
}

// readyToFactor analyses the matrix at any cost, and checks that the factor fits.
func (r *router) readyToFactor() error {
	analysis, err := r.analyse(math.Inf(1))
	if err != nil {
		return err
	}
	return r.fitsFactor(analysis)
}

// factorsWithin reports whether the whole shift-invert route fits a budget, and the memory.
func (r *router) factorsWithin(budget float64) (bool, error) {
	analysis, err := r.analyse(factoringShare * budget)
	return analysis != nil && r.factoringCost(analysis) <= budget && r.fitsFactor(analysis) == nil, err
}

func (r *router) fitsFactor(analysis *frontal.Plan) error {
	return r.fitsBasis("shift-invert Lanczos", ldl.Bytes(analysis))
}

// fitsBasis checks that the least Lanczos basis fits beside a transform of so many bytes.
func (r *router) fitsBasis(what string, bytes float64) error {
	return r.Fits(what, bytes+lanczos.Bytes(r.N, r.k, lanczos.LeastBlocks(r.k)))
}

// filteringCost guesses the cost of the filtered route on a graph of the given depth.
func (r *router) filteringCost(depth int) float64 {
	return r.BlockProductCost() * float64(productsPerLevel*depth+productsToStart+productsPerPair*r.k)
}

func (r *router) factoringCost(analysis *frontal.Plan) float64 {
	return analysis.Cost + spectral.SolveCost*analysis.Entries*float64(lanczos.Blocks(r.k))
}

// factoringGuess stands for the cost of ordering, factoring and solving, before there is an analysis.
func (r *router) factoringGuess(shape graph.Shape) float64 {
	return solvingOverFactoring * frontal.Guess(len(r.Matrix.Sparse.Idx), shape)
}
