package passes

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/lanczos"
	"github.com/eigenwalk/eigenwalk/internal/ldl"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
	"github.com/eigenwalk/eigenwalk/internal/transform"
)

// compressed is the inverse of the shifted Laplacian, between the parts' spaces. With S its sparse part and Z all the
// spaces side by side, H = Zᵀ(S − σ)⁻¹Z needs only the parts' projections and the interface's factor. The null
// vector z and the low-rank term's u and v lie in the spaces, so the rest is done in those coordinates.
type compressed struct {
	*coordinator
	parts   []outcome
	firsts  []int // of each part's coordinates, and then their number
	factors *ldl.Factor
	pivots  ldl.Pivots // of the whole of S − σ
	block   dense.Matrix

	// known has the coordinates of z, of length 1, and of u and v; images is H times those.
	known, images dense.Matrix
	nullLength    float64
	core          dense.Matrix // knownᵀ·images, less the inverse of the low-rank term's [0 ½; ½ 0]
}

// compress factors the interface, from the complements of one pass, for the projections of another.
func (c *coordinator) compress(parts []outcome, complementsIn int, shift float64) (*compressed, error) {
	plan, err := c.between.Plan(c.Job)
	if err != nil {
		return nil, err
	}
	if err := c.Reserve("the interface's factor", denseFactorBytes(plan)); err != nil {
		return nil, err
	}
	h := &compressed{coordinator: c, parts: parts, firsts: []int{0}, factors: ldl.New(c.Pool, plan)}
	h.factors.Elements = c.elements(complementsIn)
	h.pivots, err = h.factors.Compute(c.Job, c.noEntries(), shift)
	if err != nil {
		return nil, err
	}
	c.Hold(-8 * plan.WorkingEntries())
	c.Search.Cost.FactorEntries = int64(plan.Entries)
	for p, o := range parts {
		h.pivots.Negative += o.Pivots.Negative
		h.pivots.Growth = max(h.pivots.Growth, o.Pivots.Growth)
		h.firsts = append(h.firsts, h.firsts[p]+o.Projection.Inner.Rows)
		c.Search.Cost.FactorEntries += int64(o.Pivots.Entries)
	}
	h.block = dense.NewIn(c.Arena(), h.factors.Rows(), kernel.Panel)
	if h.order() > 0 {
		h.takeKnown()
	}
	return h, c.Err()
}

func (h *compressed) order() int { return h.firsts[len(h.parts)] }

// of returns a part's rows of some coordinates.
func (h *compressed) of(p int, y dense.Matrix) dense.Matrix {
	return y.Band(h.firsts[p], h.firsts[p+1])
}

func (h *compressed) takeKnown() {
	count := 1
	if h.teleports() {
		count = mostKnown
	}
	h.known = dense.New(h.order(), count)
	for p, o := range h.parts {
		h.of(p, h.known).Copy(o.Projection.Known.Columns(0, count).N())
	}
	null := h.known.Columns(0, 1)
	size := null.AbsoluteSum()
	null.Scale(1 / size)
	length := math.Sqrt(null.ColumnSquares()[0])
	null.Scale(1 / length)
	h.nullLength = size * length
	h.images = dense.New(h.order(), count)
	h.mul(h.images, h.known, nil)
	h.core = dense.Product(nil, h.known.T(), h.images.N())
	if h.teleports() {
		h.core.Set(1, 2, h.core.At(1, 2)-2)
		h.core.Set(2, 1, h.core.At(2, 1)-2)
	}
}

func (s *state) teleports() bool { return 0 < s.Damping && s.Damping < 1 }

// below returns how many eigenvalues of the Laplacian lie below the shift, by Sylvester's law and Haynsworth's.
func (h *compressed) below() int {
	if !h.teleports() {
		return h.pivots.Negative
	}
	// The term adds those of −core that are negative, less the one of its own inverse.
	a, b, d := h.core.At(1, 1), h.core.At(1, 2), h.core.At(2, 2)
	switch {
	case a*d < b*b:
		return h.pivots.Negative
	case a > 0:
		return h.pivots.Negative + 1
	}
	return h.pivots.Negative - 1
}

// mul sets image = H·y. It shows each part the values on its boundary of (S − σ)⁻¹·Z·y, if show is not nil.
func (h *compressed) mul(image, y dense.Matrix, show func(p, first int, boundary dense.Matrix)) {
	for lo := 0; lo < y.Cols && h.Err() == nil; lo += kernel.Panel {
		hi := min(lo+kernel.Panel, y.Cols)
		in, out := y.Columns(lo, hi), image.Columns(lo, hi)
		onBoundary := make([]dense.Matrix, len(h.parts))
		h.For(len(h.parts), func(p int) {
			onBoundary[p] = dense.Product(nil, h.parts[p].Projection.Coupling.N(), h.of(p, in).N())
		})
		h.block.Clear()
		for p, boundary := range h.between.Boundaries {
			for at, position := range boundary {
				kernel.Axpy(h.block.Row(int(position)), 1, onBoundary[p].Row(at))
			}
		}
		h.factors.Solve(h.Pool, h.block.Data, h.block.Data)
		h.For(len(h.parts), func(p int) {
			for at, position := range h.between.Boundaries[p] {
				copy(onBoundary[p].Row(at), h.block.Row(int(position)))
			}
			own := h.parts[p].Projection
			dense.Mul(nil, h.of(p, out), own.Inner.N(), h.of(p, in).N())
			dense.MulAdd(nil, h.of(p, out), 1, own.Coupling.T(), onBoundary[p].N())
			if show != nil {
				show(p, lo, onBoundary[p])
			}
		})
	}
}

// removeNull takes from y its part along z.
func (h *compressed) removeNull(y dense.Matrix) {
	null := h.known.Columns(0, 1)
	dense.MulAdd(nil, y, -1, null.N(), dense.Product(nil, null.T(), y.N()).N())
}

// sources returns the coordinates of (S − σ)·x, where x is orthogonal to z, and (L − σ)·x = Z·y but for a multiple
// of z. The low-rank term and that multiple add to y a mix of the known vectors.
func (h *compressed) sources(y dense.Matrix) dense.Matrix {
	sources := y.N().Clone()
	h.removeNull(sources)
	var lu mat.LU
	var mix mat.Dense
	lu.Factorize(h.core.Gonum())
	// The core's rows differ widely in scale, which is all that a warning of its condition would show.
	_ = lu.SolveTo(&mix, false, dense.Product(nil, h.images.T(), sources.N()).Gonum())
	dense.MulAdd(nil, sources, -1, h.known.N(), dense.From(&mix).N())
	return sources
}

// invert sets image = −T·y, where T is the compressed inverse of L − σ beside z.
func (h *compressed) invert(image, y dense.Matrix) {
	h.mul(image, h.sources(y), nil)
	h.removeNull(image)
	image.Scale(-1)
}

// ritzPairs returns the count smallest Ritz values of L beside z, which are upper bounds, and their coordinates.
func (h *compressed) ritzPairs(count int, shift float64) (values []float64, y dense.Matrix, err error) {
	const densePerPair, denseOrder = 4, 200 // a dense solve is faster up to the order 4·count + 200
	solve := h.iterate
	if h.order() <= densePerPair*count+denseOrder || !lanczos.HasRoom(h.order(), count) {
		solve = h.diagonalise
	}
	pairs, err := solve(count)
	if err != nil {
		return nil, y, err
	}
	for _, theta := range pairs.Values {
		values = append(values, shift-1/theta)
	}
	return values, pairs.Vectors, nil
}

func (h *compressed) diagonalise(count int) (spectral.Pairs, error) {
	n := h.order()
	if err := h.Fits("the projected problem", dense.EigenBytes(n)); err != nil {
		return spectral.Pairs{}, err
	}
	t := dense.New(n, n)
	h.invert(t, dense.Identity(n))
	values, rows, err := dense.Eigen(h.Job, t, count)
	if err != nil {
		return spectral.Pairs{}, err
	}
	return spectral.Pairs{Values: values[:count], Vectors: rows.T().Clone()}, nil
}

func (h *compressed) iterate(count int) (spectral.Pairs, error) {
	// accuracy, over the largest value, leaves the smallest enough digits across the widest range that a shift allows.
	const accuracy, powerSteps = 1e-11, 2
	p := &spectral.Problem{Job: h.Job, N: h.order(), Operator: h.invert, Tally: new(spectral.Tally)}
	p.Tolerance = spectral.Tolerance{Relative: accuracy, Margin: 1}
	x, image := dense.New(p.N, kernel.Panel), dense.New(p.N, kernel.Panel)
	spectral.Randomise(h.Job, x, 0)
	for range powerSteps {
		x.Scale(1 / math.Sqrt(kernel.Dot(x.Data, x.Data)))
		h.invert(image, x)
		x, image = image, x
	}
	p.Norm = math.Sqrt(kernel.Dot(x.Data, x.Data))
	s, err := lanczos.Smallest(p, count, transform.NewIdentity(p))
	if err == nil && len(s.Values) < count {
		return h.diagonalise(count)
	}
	return s.Pairs, err // the parts measure how good they are
}
