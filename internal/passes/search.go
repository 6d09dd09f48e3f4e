package passes

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// Method names the route in a result.
const Method = "passes"

const (
	// firstShift makes the Laplacian, whose norm is about 1, definite well above rounding.
	firstShift = -1e-11
	// usualRounds of improving are enough. After mostPasses in all, the search has stalled.
	usualRounds, mostPasses = 3, 80

	// A shift is too near if the first value is within this share of the last one's distance, since rounding in
	// the largest of the inverse then hides the rest. It moves back to nearShare of the values' spread.
	tooNear, nearShare = 1e-4, 1e-2
	// A shift is too far if it lies further from the values than farSpreads times their spread, and a round gains
	// less than the factor slow. It then moves this share of the way to them.
	farSpreads, slow, approach = 2, 0.1, 0.9

	// A search crawls if a round gains less than this factor. It may then have this many times its vectors.
	crawling, mostWidening = 0.4, 4

	// hopeful is the predicted error, over that allowed, from which the vectors are expanded and checked.
	hopeful = 0.3
	// leastWeight keeps every vector within a few percent of the spaces, however little its residual asks.
	leastWeight = 30
	// valueShare of a value's bound may go to the distance from the spaces.
	valueShare = 0.1
)

// search is the state of the iteration for the eigenvectors.
//
// Each part has a small space. A round finds the Ritz pairs (θ, y) of the inverse between those spaces, and the
// vectors x = (L − σ)⁻¹·Z·y/θ. The residual of x is just (λ − σ) times its distance from the spaces. Each part's share
// of the vectors is then its next space. That is subspace iteration in which every part has its own coefficients, so
// the error falls by about the number of parts in a round, whatever the gaps.
type search struct {
	Shift float64
	// Safe is a shift below all the wanted values, and Ceiling one that is not.
	Safe, Ceiling float64
	Width         int     // vectors beside the null vector
	Random        float64 // vectors that a reducing pass adds to all the spaces together
	Norm          float64

	Values     []float64 // the Ritz values that the last task came from, after 0
	Errors     []float64 // of the rounds at this shift, over those allowed
	Strictness float64   // by which a failed check has tightened those

	// For expanding: the length of z, and the vectors' weights in the low-rank term.
	NullLength float64
	LowRank    dense.Matrix

	// For counting: the shift, how far below the last value it is, and each vector's least leading entry.
	Test, Depth float64
	Leading     []float64

	Residual float64
	Cost     spectrum.Cost
}

func (s *search) shiftOf(step string) float64 {
	if step == counting {
		return s.Test
	}
	return s.Shift
}

func (c *coordinator) beginSearch() error {
	c.Search = search{Shift: firstShift, Safe: firstShift, Ceiling: math.Inf(1), Strictness: 1}
	c.Search.Width = min(c.width(), c.N-1)
	c.Search.Random = 2 * float64(c.Search.Width) // which gives even a few parts enough
	c.Search.Cost = spectrum.Cost{Method: Method, Components: c.Components}
	return c.ask(reducing, usualRounds+2)
}

// wanted returns the k values that the search has.
func (c *coordinator) wanted() []float64 { return c.Search.Values[:c.K] }

// bounds returns those on a residual and on a value.
func (c *coordinator) bounds() (residual, value float64) {
	t := spectral.Tolerance{Norm: c.Search.Norm, Relative: c.Tolerance}
	return t.ResidualBound(c.wanted()[c.K-1]), t.ValueBound(c.wanted()[c.K-1])
}

// afterProjecting takes over the spaces of a reducing or improving pass.
func (c *coordinator) afterProjecting() error {
	s, ended := &c.Search, c.Pass.Number-1
	if c.SpacesIn > 0 {
		c.discard(spaces, c.SpacesIn)
	}
	c.SpacesIn = ended
	if c.Pass.Name == reducing {
		if c.ComplementsIn > 0 {
			c.discard(complements, c.ComplementsIn)
		}
		c.ComplementsIn = ended
		for _, o := range c.last {
			s.Norm = max(s.Norm, o.Pivots.Norm)
		}
	} else {
		c.discard(tasks, ended)
		s.Errors = append(s.Errors, c.lastError())
	}
	return c.nextRound(c.last, true)
}

// lastError returns the largest distance of a wanted vector from the old spaces. Their weights make 1 the limit.
func (c *coordinator) lastError() float64 {
	squares := make([]float64, len(c.last[0].Distances))
	for _, o := range c.last {
		kernel.Axpy(squares, 1, o.Distances)
	}
	return math.Sqrt(slices.Max(append(squares[:c.K-1], 0)))
}

// nextRound solves the projected problem, and chooses the next pass.
func (c *coordinator) nextRound(projections []outcome, mayFinish bool) error {
	s := &c.Search
	if c.Pass.Number > mostPasses {
		return c.stalled()
	}
	h, err := c.compress(projections, c.ComplementsIn, s.Shift)
	if err != nil {
		return err
	}
	if !h.pivots.Stable(1) || s.Shift > 0 && h.below() != 1 {
		s.Ceiling = s.Shift
		return c.moveShift((s.Safe + s.Shift) / 2)
	}
	s.Safe = s.Shift
	values, y, err := h.ritzPairs(min(s.Width, h.order()-1), s.Shift)
	if err != nil {
		return err
	}
	s.Values = append([]float64{0}, values...)
	for i := range s.Values {
		if i < c.Components || !(s.Values[i] > 0) {
			s.Values[i] = 0
		}
	}
	if err := c.checkResolved(); err != nil {
		return err
	}
	gain, predicted := s.forecast()
	if mayFinish && predicted <= hopeful {
		return c.askToExpand(h, values, y)
	}
	if shift := c.betterShift(values, gain); shift != s.Shift {
		return c.moveShift(shift)
	}
	if more := c.moreGuards(gain); more > 0 {
		return c.widen(more)
	}
	return c.askToImprove(h, values, y, gain, predicted)
}

// checkResolved refuses values of which rounding leaves no right digit.
func (c *coordinator) checkResolved() error {
	hidden := spectral.ValueRounding * c.Search.Norm
	if c.K > c.Components && c.wanted()[c.K-1] < hidden {
		return invalid("the graph",
			"has wanted eigenvalues below %.1e, which the rounding of its largest rows hides", hidden*c.Unit)
	}
	return nil
}

// forecast returns the factor by which the last round cut the error, or 0, and the error that the next should have.
func (s *search) forecast() (gain, predicted float64) {
	rounds := len(s.Errors)
	switch {
	case rounds > 0 && s.Errors[rounds-1] <= 1:
		return 0, 0
	case rounds < 2:
		return 0, math.Inf(1)
	}
	gain = s.Errors[rounds-1] / s.Errors[rounds-2]
	return gain, s.Errors[rounds-1] * gain
}

// betterShift returns a shift that suits some Ritz values better, or the present one.
func (c *coordinator) betterShift(values []float64, gain float64) float64 {
	s := &c.Search
	first, last := values[0], values[max(0, c.K-2)]
	switch {
	case len(s.Errors) == 0: // random vectors still give values that are far too high
	case first-s.Shift < tooNear*(last-s.Shift):
		return first - nearShare*(last-first)
	case gain > slow && c.Components == 1 && first-s.Shift > farSpreads*(values[len(values)-1]-first):
		return min(s.Shift+approach*(first-s.Shift), (s.Shift+s.Ceiling)/2)
	}
	return s.Shift
}

func (c *coordinator) moveShift(shift float64) error {
	c.Search.Shift = shift
	c.Search.Errors = nil
	return c.ask(reducing, usualRounds+2)
}

// moreGuards returns how many vectors to add to a search that crawls, as where all the wanted ones lie in one part.
func (c *coordinator) moreGuards(gain float64) int {
	more := min(c.Search.Width, mostWidening*c.width()-c.Search.Width, c.N-1-c.Search.Width)
	if gain < crawling || len(c.Search.Errors) < usualRounds || c.widerStep(more) > float64(c.Memory) {
		return 0
	}
	return more
}

// widerStep returns the memory of a step with so many more vectors, and as many in its space.
func (c *coordinator) widerStep(more int) float64 {
	return c.Pass.StepBytes + 2*8*float64(more)*float64(slices.Max(c.between.Sizes))
}

// widen adds vectors, which start from random ones in each part.
func (c *coordinator) widen(more int) error {
	c.Pass.StepBytes = c.widerStep(more)
	c.Search.Width = min(c.Search.Width+more, c.N-1)
	c.Search.Random = float64(max(2*more, kernel.Panel*c.Pass.Parts))
	return c.moveShift(c.Search.Shift)
}

func (c *coordinator) stalled() error {
	residual, _ := c.bounds()
	reached := math.Inf(1)
	if rounds := len(c.Search.Errors); rounds > 0 {
		reached = c.Search.Errors[rounds-1] * residual * c.Unit
	}
	return &eigenwalk.ConvergenceError{
		Method: "the search in passes", Iterations: c.Pass.Number, Reached: reached, Tolerance: residual * c.Unit,
	}
}

// askToImprove sends out the vectors, each weighed so that a distance of 1 from the spaces is the most allowed.
func (c *coordinator) askToImprove(h *compressed, values []float64, y dense.Matrix, gain, predicted float64) error {
	s := &c.Search
	residual, value := c.bounds()
	if s.Random > 0 {
		c.stir(h, y)
		s.Random = 0
	}
	for i := range values {
		distance := min(values[i], values[max(0, c.K-2)]) - s.Shift // guards count as the last that is wanted
		weight := s.Strictness * max(leastWeight, distance/residual, math.Sqrt(distance/(valueShare*value)))
		y.Columns(i, i+1).Scale(min(weight, 1/rounding) * (values[i] - s.Shift))
	}
	rounds := usualRounds - len(s.Errors)
	if gain > 0 {
		rounds = int(math.Ceil(math.Log(hopeful/predicted) / math.Log(min(gain, 0.5))))
	}
	if err := c.sendVectors(h, y); err != nil {
		return err
	}
	return c.ask(improving, max(0, min(rounds, mostPasses)-1)+2)
}

// stir adds the spaces' random vectors to the last sources, so that the next spaces have a share of every eigenvector.
func (c *coordinator) stir(h *compressed, y dense.Matrix) {
	stirred := y.Columns(max(0, y.Cols-kernel.Panel), y.Cols)
	for p, o := range h.parts {
		noise := o.Projection.Known.Columns(h.known.Cols, o.Projection.Known.Cols)
		mix := dense.New(noise.Cols, stirred.Cols)
		spectral.Randomise(c.Job, mix, uint64(p))
		dense.MulAdd(nil, h.of(p, stirred), 1/math.Sqrt(float64(c.N*max(1, noise.Cols))), noise.N(), mix.N())
	}
}

// sendVectors gives each part its task for the vectors (L − σ)⁻¹·Z·y, and replaces y by their coordinates.
func (c *coordinator) sendVectors(h *compressed, y dense.Matrix) error {
	sent := make([]task, len(h.parts))
	sources := y
	if y.Cols > 0 {
		sources = h.sources(y)
	}
	for p := range sent {
		sent[p].Sources = h.of(p, sources).N().Clone()
		sent[p].Boundary = dense.New(len(c.between.Boundaries[p]), y.Cols)
	}
	h.mul(y, sources, func(p, first int, boundary dense.Matrix) {
		sent[p].Boundary.Columns(first, first+boundary.Cols).Copy(boundary.N())
	})
	null := dense.Product(nil, h.known.Columns(0, 1).T(), y.N())
	null.Scale(1 / h.nullLength)
	h.removeNull(y)
	for p := range sent {
		sent[p].Null = null
	}
	c.Search.Cost.Products += 2 * y.Cols
	c.Search.Cost.Factorisations++
	return c.eachPart(func(p int) error { return c.Save(tasks.name(c.Pass.Number, p), sent[p]) })
}
