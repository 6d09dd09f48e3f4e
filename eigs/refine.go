package eigs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// Gains are logarithms of how much a polynomial favours one eigenvalue over others.
const (
	// passGain is the most that float32 can deliver between two projections.
	passGain = 14.0
	// spareGain is asked for beyond the need, since another projection costs more.
	spareGain = 1.5

	mostPasses = 8
)

// refiner corrects a start that is near the answer, by subspace iteration on a polynomial that
// damps everything from cut up. Random guard vectors, beside the k of the start, take in the next
// eigenvalues, and any lower ones that the start lacks.
type refiner struct {
	*problem
	space *subspace
	k     int
	null  []float64 // of length 1, or nil; the first Ritz vector
	reach float64   // the start's last Ritz value
	cut   float64

	budget  float64 // what is left to spend
	rounded *operator.Single
	lowest  int // the first pair that rounded does not damp
}

// refinedWidth returns the number of vectors that refine k, guards included.
func refinedWidth(k int) int {
	return kernel.SinglePanel * par.Pieces(k+max(12, k/4), kernel.SinglePanel)
}

// refine returns the k smallest pairs if the start leads to them faster than Lanczos would, and
// else nil. In either case it returns the products that it spent.
func (p *problem) refine(k int) (*solution, int) {
	r := &refiner{problem: p, k: k, budget: p.refiningBudget(k)}
	if r.budget == 0 {
		return nil, 0
	}
	width, columns := refinedWidth(k), p.startColumns(k)
	if len(columns) < max(k, 2) || p.n < 4*width || p.Fits("", subspaceBytes(p.n, width)+12*float64(len(p.matrix.Sparse.Idx))) != nil {
		return nil, 0
	}
	order, a := p.reordered()
	r.space = newSubspace(p.Job, a, r.load(order, columns, width))
	done := r.iterate()
	r.space.release()
	defer mem.Release(r.space.x.Data)
	if !done {
		return nil, r.space.products
	}
	s := &solution{values: r.space.theta[:k:k], vectors: dense.New(p.n, k), next: r.space.theta[k], cost: Cost{Method: Filtered, Components: 1, RandomBlocks: 1}}
	p.Ranges(p.n, rowGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(s.vectors.Row(vertexAt(order, i)), r.space.x.Row(i))
		}
	})
	p.settleNull(s.values)
	return s, r.space.products
}

// startColumns returns the first k columns of the start that are not zero, as those of another
// component are.
func (p *problem) startColumns(k int) (columns []int) {
	for c := 0; c < p.start.Cols && len(columns) < k; c++ {
		for i := range p.n {
			if p.start.At(i, c) != 0 {
				columns = append(columns, c)
				break
			}
		}
	}
	return columns
}

// load returns the start's columns and the guards. A null vector replaces the column nearest to it.
func (r *refiner) load(order []int32, columns []int, width int) dense.Matrix {
	x, nearest := dense.New(r.n, width), 0
	if null := r.matrix.Null; null != nil {
		overlaps := dense.Gram(r.Pool, dense.Over(r.n, 1, null), r.start).Data
		for at, c := range columns {
			if math.Abs(overlaps[c]) > math.Abs(overlaps[columns[nearest]]) {
				nearest = at
			}
		}
		r.null = par.Fill(r.Pool, r.n, r.unitNull(order))
	}
	randomise(r.Job, x.Columns(r.k, width), 0)
	r.Ranges(r.n, rowGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row, from := x.Row(i), r.start.Row(vertexAt(order, i))
			for at, c := range columns {
				row[at] = from[c]
			}
			if r.null != nil {
				row[nearest] = r.null[i]
			}
		}
	})
	return x
}

// rate returns the gain of one degree of the polynomial at an eigenvalue.
func (r *refiner) rate(lambda float64) float64 { return chebyshevRate(lambda, r.cut, r.norm) }

// iterate reports whether the pairs have converged, with none skipped.
func (r *refiner) iterate() bool {
	s := r.space
	if !s.project() {
		return false
	}
	// The cut stays short of where the guards would end, if the values go on as they were spaced.
	// One that is too low costs a little; one that is too high leaves errors that nothing damps.
	guards := s.x.Cols - r.k
	first := max(0, r.k-1-guards)
	if r.null != nil && r.k > 3 {
		first = max(1, first)
	}
	r.reach = s.theta[r.k-1]
	r.cut = r.reach + 0.65*(r.reach-s.theta[first])*float64(guards)/float64(r.k-1-first)
	need := r.shortfall()
	if need == nil {
		return false
	}
	// The first pass must lift a hidden vector from its share of 1/√n.
	need[r.k] = math.Log(float64(r.n))/2 + 4
	for pass := range mostPasses {
		if !r.filter(need, pass) || r.Report("eigenvectors", 1-1/float64(pass+2)) != nil || !s.project() {
			return false
		}
		last, end := s.theta[r.k-1], s.theta[s.x.Cols-1]
		r.cut = min(r.cut, end)
		if need = r.shortfall(); need == nil || slices.Max(need) == 0 {
			return need != nil
		}
		if s.theta[r.k+guards/2] > r.cut {
			r.cut += 0.4 * (r.cut - last)
		} else {
			r.cut = min(r.cut, last+0.85*(end-last))
		}
	}
	return false
}

// shortfall returns the gain that each pair still needs, or nil if the start lacks so much that
// the guards may not have room for it all.
//
// The first value clearly above the start's reach came from the random guards, and anything lower has
// grown faster there. So nothing is skipped once that pair, and those before it, are near enough
// to eigenpairs that by Temple's bound they cannot fall to the k-th value.
func (r *refiner) shortfall() []float64 {
	theta, last := r.space.theta, r.space.theta[r.k-1]
	witness, largest := r.k, max(-theta[0], math.Abs(last))
	for ; theta[witness] <= r.reach+r.valueTolerance(largest); witness++ {
		if witness+1 == r.k+panel {
			return nil
		}
	}
	need := make([]float64, witness+1)
	for i := range need {
		unseen := max(0, r.cut-theta[i])
		tolerance := r.pairTolerance(largest, unseen)
		if i >= r.k {
			tolerance = math.Sqrt((theta[i] - last + r.valueTolerance(largest)/2) * unseen / resolved)
		}
		if residual := r.space.residual[i]; !(residual <= tolerance) {
			need[i] = math.Log(residual/tolerance) + spareGain
		}
		if i >= r.k {
			need[i] = min(need[i], passGain)
		}
	}
	return need
}

// degrees returns the degree that each panel of vectors needs.
func (r *refiner) degrees(need []float64) []float64 {
	theta, degrees := r.space.theta, make([]float64, r.space.x.Cols/kernel.SinglePanel)
	for i, gain := range need {
		at := i / kernel.SinglePanel
		degrees[at] = max(degrees[at], gain/r.rate(theta[min(i, r.k-1)]))
	}
	// The guards keep up with all the pairs, whose errors they must hold.
	for at := r.k / kernel.SinglePanel; at < len(degrees); at++ {
		degrees[at] = slices.Max(degrees)
	}
	return degrees
}

// pay takes the next pass from the budget. It reports whether the sum of the panels' degrees, in so
// many passes, is within the limits and cheaper than filtered Lanczos, which takes about 1.6/rate
// products for each block.
func (r *refiner) pay(degrees, passes float64) bool {
	width, blocks, n := float64(r.space.x.Cols), float64(basisBlocks(r.k)), float64(r.n)
	panelCost := 0.5 + kernel.SinglePanel/float64(groupWidth(r.n)) // in products with a block
	cost := panelCost*degrees*r.blockProductCost() + passes*n*width*width/4
	lanczos := 1.6*blocks/r.rate(r.space.theta[r.k-1])*r.blockProductCost() + 4*sweepCost*n*blocks*blocks
	if r.rounded != nil {
		lanczos *= 2 // once begun, a close call is not worth a change of method
	}
	limit, budget := float64(r.options.MaxProducts), r.budget
	r.budget -= cost / passes
	return cost <= min(budget, lanczos) && (limit <= 0 || float64(r.space.products)+kernel.SinglePanel*degrees <= limit/2)
}

// filter runs one pass, or reports false if the need is too great.
func (r *refiner) filter(need []float64, pass int) bool {
	s := r.space
	if !(s.theta[r.k-1] < r.cut && r.cut < r.norm) {
		return false
	}
	// Rounding errors grow along the lowest vector, unless it is a null vector and is lifted away.
	var lifted []float64
	if pass == 0 && r.null != nil && r.rate(0) > 1.5*r.rate(s.theta[1]) {
		lifted, r.lowest = r.null, 1
	}
	degrees, rate := r.degrees(need), r.rate(s.theta[r.k-1])
	passes := math.Ceil(slices.Max(degrees) * max(rate, r.rate(s.theta[r.lowest])-rate) / passGain)
	if !(float64(pass)+passes < mostPasses && r.pay(floats.Sum(degrees), passes)) {
		return false
	}
	alpha := 0.0 // the errors that are left lie near the cut
	if pass == 0 {
		alpha, r.rounded = 1.5, s.a.Single(r.Pool, (3+r.cut/r.norm)/4, lifted)
	}
	for hi := len(degrees); hi > 0; {
		// Panels of like degree share their reading of the matrix.
		lo, degree := hi-1, degrees[hi-1]
		for ; lo > 0 && (hi-lo)*kernel.SinglePanel < groupWidth(r.n) && math.Abs(degrees[lo-1]-degree) <= degree/4; lo-- {
			degree = max(degree, degrees[lo-1])
		}
		if degree > 0 {
			s.filter(lo*kernel.SinglePanel, hi*kernel.SinglePanel, r.rounded, jacobi(int(degree/passes)+1, alpha, r.cut/r.norm))
		}
		hi = lo
	}
	return true
}
