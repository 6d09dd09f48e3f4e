package transform

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/lanczos"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

// vectorGrain is the number of entries in a piece of a parallel copy.
const vectorGrain = 8 * spectral.RowGrain

// Filter is F = T_d((top + cut − 2A)/(top − cut)), a Chebyshev polynomial that stays within ±1
// from cut to top and grows fast below cut. The degree is odd, so an eigenvalue above top only
// goes negative. Degree 1 is plain Lanczos.
type Filter struct {
	*spectral.Problem
	interval
	degree int
	plain  bool // the degree stays 1

	tooSlow   Judge
	abandoned bool // during the probe

	order    []int32
	ordered  *operator.Symmetric // A in that order; nil for a caller's operator
	doubled  *operator.Symmetric // twice the polynomial's argument
	scratch  []lanczos.Block
	products int // with a block
}

// Judge says whether to give up a transform. It is told what the search will have cost; and for a
// filter √(top/cut), which is about how many products do the work of one solve.
type Judge func(cost, stiffness float64) (tooSlow bool, err error)

// advise is Proceed for a nil Judge.
func (tooSlow Judge) advise(cost, stiffness float64) (lanczos.Advice, error) {
	if tooSlow == nil {
		return lanczos.Proceed, nil
	}
	slow, err := tooSlow(cost, stiffness)
	if slow {
		return lanczos.Abandon, err
	}
	return lanczos.Proceed, err
}

// FilterBytes returns the memory of a filter's two copies of the matrix: reordered, and scaled.
func FilterBytes(p *spectral.Problem) float64 {
	if p.Matrix == nil {
		return 0
	}
	return p.Matrix.Sparse.Bytes() + 8*float64(len(p.Matrix.Sparse.Idx))
}

// NewIdentity returns the transform of plain Lanczos: F = −A.
func NewIdentity(p *spectral.Problem) *Filter {
	t := &Filter{Problem: p, plain: true}
	newBlock := func() lanczos.Block { return dense.NewIn(p.Workspaces(), p.N, width) }
	t.scratch = []lanczos.Block{newBlock()}
	if p.Matrix == nil {
		t.scratch = append(t.scratch, newBlock())
	} else {
		t.order, t.ordered = p.Matrix.Localised(p.Pool)
	}
	return t
}

// NewFilter returns a polynomial that suits the k smallest pairs.
func NewFilter(p *spectral.Problem, k int, tooSlow Judge) (*Filter, error) {
	t := NewIdentity(p)
	t.tooSlow = tooSlow
	if t.mostProbeSteps() < leastProbeSteps {
		return t, nil
	}
	t.plain = false
	return t, t.probe(k)
}

// Traits implements [lanczos.Transform].
func (t *Filter) Traits() lanczos.Traits {
	return lanczos.Traits{
		Order:    t.order,
		Rows:     t.N,
		Bytes:    FilterBytes(t.Problem),
		Products: t.degree * width,
		Cost:     float64(t.degree) * t.BlockProductCost(),
		Slack:    t.slack(),
	}
}

// slack keeps the basis's drift from showing in the answer. It would add itself times ‖A‖ to a residual.
func (t *Filter) slack() float64 {
	const most, share = 1e-11, 1e-3 // a tenth of the contract's bound on the vectors; of that on a residual
	if t.degree <= 1 {
		return 0
	}
	return min(most, share*t.Margin*t.ResidualBound(math.Abs(t.typical))/t.Norm)
}

// Release gives back the memory of the recurrence.
func (t *Filter) Release() {
	for _, w := range t.scratch {
		mem.Release(t.Arena(), w.Data)
	}
}

// Prepare sets the degree.
func (t *Filter) Prepare(locked []float64, want int) (lanczos.Advice, error) {
	if t.abandoned {
		return lanczos.Abandon, nil
	}
	t.noteLocked(locked)
	t.degree = t.degreeFor(t.cut, t.typical, want)
	if t.Matrix != nil {
		scale, shift := t.argument()
		t.doubled = t.ordered.Affine(t.Pool, 2*scale, 2*shift)
	}
	return t.advise(t.products + t.degree*lanczos.Blocks(want))
}

// advise says whether filtering is worth so many products with a block.
func (t *Filter) advise(products int) (lanczos.Advice, error) {
	stiffness := 0.0
	if t.cut > 0 {
		stiffness = math.Sqrt(t.top / t.cut)
	}
	return t.tooSlow.advise(float64(products)*t.BlockProductCost(), stiffness)
}

// Review weighs the cost so far, and once the basis is full, the interval.
func (t *Filter) Review(r *lanczos.Ritz) (lanczos.Advice, error) {
	advice, err := t.advise(t.products)
	if err == nil && advice == lanczos.Proceed && r.Full && !t.plain && t.moveInterval(r) {
		advice = lanczos.Retune
	}
	return advice, err
}

// argument returns the scale and shift that take A to the polynomial's argument.
func (t *Filter) argument() (scale, shift float64) {
	if t.degree == 1 {
		return -1, 0
	}
	return -2 / (t.top - t.cut), (t.top + t.cut) / (t.top - t.cut) // cut goes to 1, and top to −1
}

// recur sets y = 2Z·x − y, where Z is the polynomial's argument. It takes the weights of x in a
// matrix's low-rank term, and returns those of y.
func (t *Filter) recur(y, x lanczos.Block, weights dense.Matrix) dense.Matrix {
	t.products++
	if t.doubled != nil {
		t.Tally.Spend(width)
		return t.doubled.Recur(t.Pool, y, x, weights)
	}
	scale, shift := t.argument()
	image := t.scratch[1]
	t.Mul(image, x)
	t.Ranges(t.N*width, vectorGrain, func(lo, hi int) {
		part := y.Data[lo:hi]
		kernel.Scale(part, -1, part)
		kernel.Axpy(part, 2*scale, image.Data[lo:hi])
		kernel.Axpy(part, 2*shift, x.Data[lo:hi])
	})
	return weights
}

// Apply runs T₁ = Z·x, Tⱼ₊₁ = 2Z·Tⱼ − Tⱼ₋₁. The odd terms are in y.
func (t *Filter) Apply(y, x lanczos.Block) bool {
	even := t.scratch[0]
	t.Ranges(t.N*width, vectorGrain, func(lo, hi int) {
		clear(y.Data[lo:hi])
		kernel.Scale(even.Data[lo:hi], 0.5, x.Data[lo:hi])
	})
	var weights dense.Matrix
	if t.doubled != nil {
		weights = t.doubled.Weights(t.Pool, even)
	}
	weights = t.recur(y, even, weights)
	t.Ranges(t.N*width, vectorGrain, func(lo, hi int) { copy(even.Data[lo:hi], x.Data[lo:hi]) })
	for d := 1; d < t.degree && t.Err() == nil; d += 2 {
		weights = t.recur(even, y, weights)
		weights = t.recur(y, even, weights)
	}
	return true
}

// eigenvalue inverts the polynomial where it is beyond ±1.
func (t *Filter) eigenvalue(theta float64) float64 {
	scale, shift := t.argument()
	if t.degree > 1 {
		angle := math.Acosh(max(1, math.Abs(theta))) / float64(t.degree)
		theta = math.Copysign(math.Cosh(angle), theta)
	}
	return (theta - shift) / scale
}

// Estimate bounds A's residual by the most that F shrinks any distance from λ.
func (t *Filter) Estimate(theta, residual, top float64) (lambda, converted, noise float64) {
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
