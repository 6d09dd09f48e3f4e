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
	last := s.values[len(s.values)-1]
	largest := max(math.Abs(s.values[0]), math.Abs(last))
	residual, tolerance := p.residual(s), p.residualTolerance(largest)
	if err == nil && !(residual <= tolerance) && !p.strict {
		return nil, nil
	}
	p.finishVectors(s.vectors)
	unit := math.Abs(p.unit)
	r := &Result{
		Values: s.values, Vectors: s.vectors.Gonum(), Cost: s.cost,
		Gap: max(0, s.next-last) * unit, CutsCluster: s.next-last <= p.valueTolerance(largest),
		Residual: residual * unit, Tolerance: tolerance * unit,
	}
	kernel.Scale(r.Values, p.unit, r.Values)
	if errors.Is(err, errLimit) || err == nil && !(residual <= tolerance) {
		err = &eigenwalk.ConvergenceError{Method: string(r.Method), Iterations: r.Products, Reached: r.Residual, Tolerance: r.Tolerance}
	}
	return r, err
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
			for i := range y.Rows {
				ax, own, total := y.Row(i)[:k], x.Row(lo + i)[:k], sum.Data[:k]
				for c, value := range s.values[:k] {
					r := ax[c] - value*own[c]
					total[c] += r * r
				}
			}
		}
	})
	return math.Sqrt(slices.Max(squares.Data))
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
		half := 0.0
		for _, peak := range peaks {
			// Not quite half, which symmetric graphs hit exactly.
			half = max(half, 0.4999*peak[c])
		}
		i := rowGrain * max(0, slices.IndexFunc(peaks, func(peak []float64) bool { return peak[c] >= half }))
		for math.Abs(x.At(i, c)) < half {
			i++
		}
		signs[c] = math.Copysign(1, x.At(i, c))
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
