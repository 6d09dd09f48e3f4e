package passes

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
	"github.com/eigenwalk/eigenwalk/internal/store"
)

// tightening is how much stricter the rounds become after a failed check.
const tightening = 3

// askToExpand sends out the wanted vectors.
func (c *coordinator) askToExpand(h *compressed, values []float64, ritz dense.Matrix) error {
	s := &c.Search
	x := dense.New(ritz.Rows, c.K) // the coordinates of the vectors, once they are solved for
	x.Columns(0, 1).Copy(h.known.Columns(0, 1).N())
	y := x.Columns(1, c.K)
	y.Copy(ritz.N())
	for i := range y.Cols {
		y.Columns(i, i+1).Scale(values[i] - s.Shift)
	}
	if err := c.sendVectors(h, y); err != nil {
		return err
	}
	s.NullLength = h.nullLength
	s.LowRank = dense.Product(nil, h.known.Columns(1, h.known.Cols).T(), x.N())
	c.VectorsIn = c.Pass.Number
	return c.ask(expanding, 1)
}

// localCheck is a part's share of the check of the vectors X, with R = L·X − X·Λ.
type localCheck struct {
	Gram    dense.Matrix // XᵀX, on its own vertices
	LowRank dense.Matrix // [u v]ᵀX
	Peaks   []float64

	// Squared lengths of R inside the part; of that with its rows scaled as they are returned; and of X so scaled.
	Residuals, Returned, Lengths []float64
	// Its terms of R on the boundary, and the scales there.
	Boundary dense.Matrix
	Scales   []float64
}

// expand stores the part's rows of the vectors, and multiplies them by the Laplacian.
func (e *element) expand() (o outcome, err error) {
	s, err := e.readSpace()
	if err != nil {
		return o, err
	}
	x, err := e.newColumns(e.K)
	if err != nil {
		return o, err
	}
	for v, null := range e.laplacian.Null {
		x.Set(v, 0, null/e.Search.NullLength)
	}
	s.solveTask(x.Columns(1, e.K))
	e.release(s.z)
	o.Check = e.residuals(x)
	e.clearForeign(x)
	o.Check.Gram = dense.Gram(e.Pool, x, x)
	o.Check.LowRank = dense.Product(nil, e.laplacian.UV.N(), x.Band(0, e.laplacian.UV.Cols).N())
	for v, scale := range e.laplacian.Similar {
		kernel.Scale(x.Row(v), scale, x.Row(v))
	}
	o.Check.Lengths = x.ColumnSquares()
	o.Check.Peaks = x.ColumnPeaks()
	return o, e.Put(e.name(vectors, e.VectorsIn), func(w *store.Writer) { e.writeRows(w, x) })
}

// residuals takes the low-rank term's weights from the coordinator, which then checks them.
func (e *element) residuals(x dense.Matrix) localCheck {
	const bandRows = 32 // stay in the first-level cache
	k, scales := x.Cols, e.laplacian.Similar
	weights := operator.WeightsOf(e.Search.LowRank)
	fill := func(r dense.Matrix, first int) {
		e.laplacian.MulRows(r, x, weights, first, false)
		for i := range r.Rows {
			if !e.owns(first + i) {
				continue
			}
			row, own := r.Row(i), x.Row(first+i)
			for c, value := range e.Search.Values[:k] {
				row[c] -= value * own[c]
			}
		}
	}
	squares := dense.SumOver(e.Pool, e.Inside, 2, k, func(sum dense.Matrix, lo, hi int) {
		band := dense.New(bandRows, k)
		for ; lo < hi; lo += bandRows {
			r := band.Band(0, min(bandRows, hi-lo))
			fill(r, lo)
			addSquares(sum, r, scales, lo)
		}
	})
	check := localCheck{Residuals: squares.Row(0), Returned: squares.Row(1), Boundary: dense.New(len(e.Boundary), k)}
	fill(check.Boundary, e.Inside)
	if scales != nil {
		check.Scales = scales[e.Inside:]
	}
	return check
}

// addSquares adds the squares of r's columns to the first row of sum. If there are scales, from first on, it adds
// them to the second with the rows scaled, and destroys r.
func addSquares(sum, r dense.Matrix, scales []float64, first int) {
	kernel.Axpy(sum.Row(0), 1, r.ColumnSquares())
	if scales == nil {
		return
	}
	for i := range r.Rows {
		kernel.Scale(r.Row(i), scales[first+i], r.Row(i))
	}
	kernel.Axpy(sum.Row(1), 1, r.ColumnSquares())
}

// sumChecks adds up the parts' shares.
func (c *coordinator) sumChecks() localCheck {
	k, size := c.K, len(c.between.Vertices)
	squares := dense.New(2, k)
	sum := localCheck{
		Gram: dense.New(k, k), LowRank: dense.New(c.Search.LowRank.Rows, k), Peaks: make([]float64, k),
		Residuals: squares.Row(0), Returned: squares.Row(1), Lengths: make([]float64, k), Boundary: dense.New(size, k),
	}
	if c.similar() {
		sum.Scales = make([]float64, size)
	}
	for p, o := range c.last {
		own := o.Check
		sum.Gram.Add(1, own.Gram)
		sum.LowRank.Add(1, own.LowRank)
		kernel.Axpy(sum.Residuals, 1, own.Residuals)
		kernel.Axpy(sum.Returned, 1, own.Returned)
		kernel.Axpy(sum.Lengths, 1, own.Lengths)
		for i, peak := range own.Peaks {
			sum.Peaks[i] = max(sum.Peaks[i], peak)
		}
		for at, position := range c.between.Boundaries[p] {
			kernel.Axpy(sum.Boundary.Row(int(position)), 1, own.Boundary.Row(at))
			if sum.Scales != nil {
				sum.Scales[position] = own.Scales[at]
			}
		}
	}
	addSquares(squares, sum.Boundary, sum.Scales, 0)
	return sum
}

func roots(squares []float64) []float64 {
	return par.Fill(nil, len(squares), func(i int) float64 { return math.Sqrt(squares[i]) })
}

// rotatedResidual bounds the residual over the length of any column of X·W, given those of the columns of X.
// L·X·W − X·W·Λ = R·W + X·(Λ·W − W·Λ), and W is near the identity.
func rotatedResidual(w dense.Matrix, values, residuals, lengths []float64) (worst float64) {
	for i := range w.Cols {
		residual, length := 0.0, 2*w.At(i, i)*lengths[i]
		for j := range i + 1 {
			weight := math.Abs(w.At(j, i))
			residual += weight * (residuals[j] + math.Abs(values[j]-values[i])*lengths[j])
			length -= weight * lengths[j]
		}
		worst = max(worst, residual/max(length, 0))
	}
	return worst
}

// afterExpanding finds the rotation that makes the vectors orthonormal, and checks their residuals after it.
func (c *coordinator) afterExpanding() error {
	s := &c.Search
	c.discard(tasks, c.VectorsIn)
	projections, err := c.outcomesOf(c.SpacesIn)
	if err != nil {
		return err
	}
	sum := c.sumChecks()
	rotation := dense.Identity(c.K)
	if err := dense.GramSchmidtBy(nil, rotation, sum.Gram, nil); err != nil {
		return err
	}
	residuals := roots(sum.Residuals)
	for r := range sum.LowRank.Rows { // an error in the weight of u is multiplied by v, and the other way round
		square := 0.0
		for _, o := range projections {
			square += o.Projection.Known.ColumnSquares()[2-r]
		}
		for i := range residuals {
			residuals[i] += math.Sqrt(square) * math.Abs(sum.LowRank.At(r, i)-s.LowRank.At(r, i)) / 2
		}
	}
	lengths := par.Fill(nil, c.K, func(i int) float64 { return math.Sqrt(sum.Gram.At(i, i)) })
	s.Residual = rotatedResidual(rotation, s.Values, residuals, lengths)
	if c.similar() {
		s.Residual = max(s.Residual, rotatedResidual(rotation, s.Values, roots(sum.Returned), roots(sum.Lengths)))
	}
	if bound, _ := c.bounds(); !(s.Residual <= bound) {
		c.discard(vectors, c.VectorsIn)
		s.Strictness *= tightening
		kernel.Scale(s.Errors, tightening, s.Errors)
		return c.nextRound(projections, false)
	}
	s.Leading = sum.Peaks
	kernel.Scale(s.Leading, spectral.Leading, s.Leading)
	s.Depth = 1
	if err := c.Save(finishes.name(c.VectorsIn, 0), rotation); err != nil {
		return err
	}
	return c.askToCount()
}
