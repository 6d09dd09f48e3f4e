package eigs

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/operator"
)

// The filter multiplies an eigenvalue's vector by cosh(degree·rate); these bound degree·rate.
const (
	// aimedGain is for a typical wanted eigenvalue. With less, orthogonalisation takes over; with
	// more, the polynomial does work that Lanczos would do better.
	aimedGain = 3.0
	// lowestGain is for the lowest eigenvalue, whose rounding errors must not swamp the others.
	lowestGain = 12.0
	// nullGain is for a null vector, which is exact and is projected out.
	nullGain = 24.0

	maxDegree = 2001
	// cacheRows is how many rows of a block a core's cache holds.
	cacheRows = 8192
)

// filter is F = T_d((top + cut − 2A)/(top − cut)), a Chebyshev polynomial that stays within ±1
// from cut to top and grows fast below cut. The degree is odd, so an eigenvalue above top only
// goes negative. Degree 1 is plain Lanczos.
type filter struct {
	*problem
	k       int
	order   []int32
	ordered *operator.Symmetric // A in that order; nil for a caller's operator
	doubled *operator.Symmetric // twice the polynomial's argument
	scratch []block

	lowest, typical, cut, top float64
	degree                    int
	cost                      Cost
}

func (p *problem) newFilter(k int) (*filter, error) {
	t := &filter{problem: p, k: k, cut: -p.norm, top: p.norm, cost: Cost{Method: Lanczos}}
	t.scratch = []block{dense.New(p.n, panel), dense.New(p.n, panel)}
	if p.matrix == nil {
		t.scratch = append(t.scratch, dense.New(p.n, panel))
	} else {
		t.order, t.ordered = p.reordered()
	}
	if p.options.Method == Lanczos {
		return t, nil
	}
	t.cost.Method = Filtered
	enough := 1.3*float64(k+len(p.deflated.values)) + 2*panel
	d, err := t.probe(enough)
	if err != nil {
		return nil, err
	}
	t.lowest, t.top = d.node[0], d.node[len(d.node)-1]
	t.typical, t.cut = t.lowest, d.quantile(enough)
	for i, node := range d.node {
		if node < t.cut && d.count[i] <= float64(k)/3 {
			t.typical = node
		}
	}
	if t.top += (t.top - t.lowest) / 100; p.matrix != nil {
		t.top = min(t.top, p.norm)
	} else {
		p.norm = max(p.norm, -d.node[0], d.node[len(d.node)-1])
	}
	return t, nil
}

// reordered returns the vertex in each row (nil for the given order) that suits products, and A
// in that order.
func (p *problem) reordered() ([]int32, *operator.Symmetric) {
	if order := graph.LocalOrder(p.matrix.Sparse, cacheRows); order != nil {
		return order, p.matrix.Permute(p.Pool, order)
	}
	return nil, p.matrix
}

// chebyshevArgument returns the scale and shift that take cut to 1 and top to −1.
func chebyshevArgument(cut, top float64) (scale, shift float64) {
	return -2 / (top - cut), (top + cut) / (top - cut)
}

// chebyshevRate returns the logarithm of the growth at λ, for each degree of the polynomial.
func chebyshevRate(lambda, cut, top float64) float64 {
	return math.Acosh(1 + 2*max(0, cut-lambda)/(top-cut))
}

func (t *filter) layout() ([]int32, int) { return t.order, t.n }
func (t *filter) purifies() bool         { return false }
func (t *filter) spent() (Cost, float64) { return t.cost, float64(t.degree) * t.blockProductCost() }

func (t *filter) release() {
	for _, w := range t.scratch {
		mem.Release(w.Data)
	}
}

// degreeFor returns the odd degree that suits a cut, and a typical wanted eigenvalue.
func (t *filter) degreeFor(cut, typical float64) int {
	if t.cost.Method == Lanczos || !(cut < t.top-(t.top-t.lowest)/10) {
		return 1
	}
	rate := func(lambda float64) float64 { return chebyshevRate(lambda, cut, t.top) }
	degree := min(maxDegree, aimedGain/rate(typical), lowestGain/rate(t.lowest))
	if t.matrix != nil && t.matrix.Null != nil {
		degree = min(degree, nullGain/rate(0))
	}
	return int(degree) | 1
}

// argument returns the scale and shift that take A to the polynomial's argument.
func (t *filter) argument() (scale, shift float64) {
	if t.degree == 1 {
		return -1, 0
	}
	return chebyshevArgument(t.cut, t.top)
}

func (t *filter) prepare(s *searcher, want int) error {
	if len(s.found) > 0 && t.matrix != nil && t.matrix.Null != nil && t.lowest < t.cut/1000 {
		t.lowest = t.typical // the probe's lowest node is the null vector's
	}
	for _, f := range s.found {
		if f.column > 0 || t.matrix == nil || t.matrix.Null == nil {
			t.lowest = min(t.lowest, f.value)
		}
	}
	t.degree = t.degreeFor(t.cut, t.typical)
	if scale, shift := t.argument(); t.matrix != nil {
		t.doubled = t.ordered.Affine(t.Pool, 2*scale, 2*shift)
	}
	return t.reconsider(float64(t.cost.Products/panel+t.degree*basisBlocks(want))*t.blockProductCost(), t.k)
}

// recur sets y = (scale·A + shift·I)·x − y. For a matrix, that operator is given as ready.
func (t *filter) recur(ready *operator.Symmetric, scale, shift float64, y, x block) {
	t.cost.Products += panel
	if ready != nil {
		ready.Recur(t.Pool, y, x)
		return
	}
	image := t.scratch[2]
	t.opaque.MulBlock(image.Gonum(), x.Gonum())
	t.Ranges(t.n*panel, rowGrain, func(lo, hi int) {
		part := y.Data[lo:hi]
		kernel.Scale(part, -1, part)
		kernel.Axpy(part, scale/t.unit, image.Data[lo:hi])
		kernel.Axpy(part, shift, x.Data[lo:hi])
	})
}

// apply runs T₁ = Z·x, Tⱼ₊₁ = 2Z·Tⱼ − Tⱼ₋₁. The odd terms are in y.
func (t *filter) apply(y, x block) {
	scale, shift := t.argument()
	even := t.scratch[0]
	t.Ranges(t.n*panel, 8*rowGrain, func(lo, hi int) {
		clear(y.Data[lo:hi])
		copy(even.Data[lo:hi], x.Data[lo:hi])
	})
	t.recur(t.doubled, 2*scale, 2*shift, y, even)
	t.Ranges(t.n*panel, 8*rowGrain, func(lo, hi int) { kernel.Scale(y.Data[lo:hi], 0.5, y.Data[lo:hi]) })
	for d := 1; d < t.degree && t.Err() == nil; d += 2 {
		t.recur(t.doubled, 2*scale, 2*shift, even, y)
		t.recur(t.doubled, 2*scale, 2*shift, y, even)
	}
}

// eigenvalue inverts the polynomial where it is beyond ±1.
func (t *filter) eigenvalue(theta float64) float64 {
	scale, shift := t.argument()
	if t.degree > 1 {
		theta = math.Copysign(math.Cosh(math.Acosh(max(1, math.Abs(theta)))/float64(t.degree)), theta)
	}
	return (theta - shift) / scale
}

// estimate bounds A's residual by the most that F shrinks any distance from λ.
func (t *filter) estimate(theta, residual, top float64) (lambda, converted, noise float64) {
	if t.degree == 1 {
		return -theta, residual, 0
	}
	if theta <= 1 {
		return t.cut, math.Inf(1), 0
	}
	lambda = t.eigenvalue(theta)
	stretch := (t.top - lambda) / (theta - 1)
	return lambda, stretch * residual, (t.top - lambda) * dense.Eps * top / theta
}

// retune acts when the basis is full: it widens an interval that proves too narrow, or sharpens a
// polynomial that proves far too blunt.
func (t *filter) retune(r *reading) (bool, error) {
	if err := t.reconsider(float64(t.cost.Products/panel)*t.blockProductCost(), t.k); err != nil || !r.full || t.cost.Method == Lanczos {
		return false, err
	}
	t.lowest = min(t.lowest, r.lambda[0])
	beyond := min(r.want+panel, len(r.lambda)-1)
	switch bottom := r.theta[len(r.theta)-1]; {
	case t.degree > 1 && bottom < -max(10, r.theta[0]):
		t.top = t.eigenvalue(bottom) + (t.top-t.lowest)/100
	case t.degree > 1 && r.theta[r.want-1] <= 1:
		if r.restarts == 0 && r.theta[r.want-1] > 0.9 {
			return false, nil
		}
		t.cut += max(t.cut-t.typical, (t.top-t.cut)/float64(t.degree*t.degree))
	default:
		// Ritz values are upper bounds, so this cut is safe.
		typical := r.lambda[(2*r.converged+r.want)/3]
		cut := min(t.cut, 2*r.lambda[beyond]-typical)
		if r.restarts == 0 || cut <= typical || t.degreeFor(cut, typical) < 3*t.degree {
			return false, nil
		}
		t.cut, t.typical = cut, typical
	}
	return true, nil
}
