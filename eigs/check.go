package eigs

import (
	"errors"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// errLimit says that a search stopped at its limit, with its best pairs.
var errLimit = errors.New("iteration limit")

// solveAndCheck solves the problem and recomputes the residuals. It returns neither result nor
// error if a residual is too large and a strict solve has yet to be tried.
func (p *problem) solveAndCheck(k int) (*Result, error) {
	s, err := p.solve(k)
	if s == nil || len(s.values) == 0 {
		return nil, err
	}
	r := &Result{Values: s.values, Vectors: s.vectors.Gonum(), Cost: s.cost}
	accurate := p.judge(r, s.values[0], s.values[len(s.values)-1], s.next, p.residual(s))
	if err == nil && !accurate && !p.strict {
		return nil, nil
	}
	p.finishVectors(s.vectors)
	kernel.Scale(r.Values, p.unit, r.Values)
	if errors.Is(err, errLimit) || err == nil && !accurate {
		err = &eigenwalk.ConvergenceError{Method: string(r.Method), Iterations: r.Products, Reached: r.Residual, Tolerance: r.Tolerance}
	}
	return r, err
}

// judge sets the result's gap and residual, in the caller's units, from the first, last and next
// values of A. It reports whether the residual is within its bound.
func (p *problem) judge(r *Result, first, last, next, residual float64) bool {
	largest, unit := max(math.Abs(first), math.Abs(last)), math.Abs(p.unit)
	r.Gap, r.CutsCluster = max(0, next-last)*unit, next-last <= p.valueTolerance(largest)
	r.Residual, r.Tolerance = residual*unit, p.residualTolerance(largest)*unit
	return residual <= p.residualTolerance(largest)
}

// residual returns the largest ‖Ax − λx‖.
func (p *problem) residual(s *solution) float64 {
	x, k := s.vectors, len(s.values)
	var image func(y dense.Matrix, first int)
	full := p.matrix != nil && k >= 32 && len(p.matrix.Sparse.Idx)/p.n > p.n/2 // a dense product is then faster
	if p.matrix != nil && !full {
		weights := p.matrix.Weights(p.Pool, x)
		image = func(y dense.Matrix, first int) { p.matrix.MulRows(y, x, weights, first, false) }
	} else {
		whole := dense.New(p.n, k)
		if full {
			dense.Mul(p.Pool, whole, p.matrix.Dense(p.Pool).N(), x.N())
		} else {
			p.mul(whole, x)
		}
		image = func(y dense.Matrix, first int) { y.Copy(whole.Band(first, first+y.Rows).N()) }
	}
	squares := dense.SumOver(p.Pool, p.n, 1, k, func(sum dense.Matrix, lo, hi int) {
		band := dense.New(min(32, p.n), k)
		for ; lo < hi; lo += band.Rows {
			y := band.Band(0, min(band.Rows, hi-lo))
			image(y, lo)
			addSquaredResiduals(sum.Data, y, x.Band(lo, lo+y.Rows), s.values)
		}
	})
	return math.Sqrt(slices.Max(squares.Data))
}

// addSquaredResiduals adds the squares of each column of image − x·diag(values) to its total.
func addSquaredResiduals(totals []float64, image, x dense.Matrix, values []float64) {
	totals = totals[:len(values)]
	for i := range x.Rows {
		ax, own := image.Row(i)[:len(values)], x.Row(i)[:len(values)]
		for c, value := range values {
			r := ax[c] - value*own[c]
			totals[c] += r * r
		}
	}
}

// leading is the share of a vector's peak from which an entry sets its sign: not quite half, which
// symmetric graphs hit exactly.
const leading = 0.4999

// leadingSign returns the sign of the first leading entry of a vector with the given stride.
func leadingSign(x []float64, stride int, peak float64) float64 {
	at := 0
	for math.Abs(x[at]) < leading*peak {
		at += stride
	}
	return math.Copysign(1, x[at])
}

// finishVectors undoes a similarity transform, and applies the rule for signs.
func (p *problem) finishVectors(x dense.Matrix) {
	peaks := par.Map(p.Pool, p.n, rowGrain, func(lo, hi int) []float64 {
		peak := make([]float64, x.Cols)
		for i := lo; i < hi; i++ {
			row := x.Row(i)
			if p.similar != nil {
				kernel.Scale(row, p.similar[i], row)
			}
			for c, v := range row[:len(peak)] {
				if v = math.Abs(v); v > peak[c] {
					peak[c] = v
				}
			}
		}
		return peak
	})
	signs := make([]float64, x.Cols)
	for c := range signs {
		top := 0.0
		for _, peak := range peaks {
			top = max(top, peak[c])
		}
		first := max(0, slices.IndexFunc(peaks, func(peak []float64) bool { return peak[c] >= leading*top }))
		signs[c] = leadingSign(x.Data[rowGrain*first*x.Stride+c:], x.Stride, top)
	}
	p.Ranges(p.n, rowGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := x.Row(i)[:len(signs)]
			for c, sign := range signs {
				row[c] *= sign
			}
		}
	})
}
