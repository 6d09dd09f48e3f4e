package basis

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/laplacian"
)

// align uses the freedom that eigenvectors have to bring b's near the old ones. It rotates each
// cluster of values, if every residual then stays within the tolerance, and chooses each sign.
func (s start) align(j *job.Job, b *Basis, l *laplacian.Laplacian, tolerance float64) error {
	if s.old == nil {
		return nil
	}
	x := dense.From(b.Vectors)
	shared := min(x.Cols, dense.From(s.old.Vectors).Cols)
	for lo, hi := 0, 0; lo < shared; lo = hi {
		// A rotation adds at most the spread of the values to a residual.
		for hi < x.Cols && b.Values[hi]-b.Values[lo] <= tolerance {
			hi++
		}
		if hi-lo == 1 {
			continue
		}
		const copies = 3 // the rotated vectors, their image, and the Laplacian's scaled copy
		if err := j.Fits("the alignment", copies*8*float64(x.Rows)*float64(hi-lo)); err != nil {
			return err
		}
		rotated := s.rotated(j, x.Columns(lo, hi), lo)
		if err := j.Err(); err != nil {
			return err
		}
		if residual := largestResidual(l, rotated, b.Values[lo:hi]); residual <= tolerance {
			x.Columns(lo, hi).Copy(rotated.N())
			b.Residual = max(b.Residual, residual)
		}
	}
	s.matchSigns(j, x.Columns(0, shared))
	return j.Err()
}

// rotated returns X·Q for the orthogonal Q that brings it nearest to the old vectors from first on.
// With UΣVᵀ their overlap on the shared vertices, Q = UVᵀ (orthogonal Procrustes).
func (s start) rotated(j *job.Job, x dense.Matrix, first int) dense.Matrix {
	old := dense.From(s.old.Vectors)
	old = old.Columns(first, min(old.Cols, first+x.Cols))
	overlap := dense.SumOver(j.Pool, x.Rows, x.Cols, x.Cols, func(sum dense.Matrix, lo, hi int) {
		for v := lo; v < hi && !j.Cancelled(); v++ {
			if s.rows[v] >= 0 {
				kernel.MulAdd(x.Cols, old.Cols, 1, x.Row(v), 1, 1, old.Row(s.rows[v]), 0, sum.Data, sum.Stride)
			}
		}
	})
	var svd mat.SVD
	if !overlap.Finite() || !svd.Factorize(overlap.Gonum(), mat.SVDFull) {
		return x
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	return dense.Product(j.Pool, x.N(), dense.Product(j.Pool, dense.From(&u).N(), dense.From(&v).T()).N())
}

// largestResidual returns the largest ‖Lx − λx‖/‖x‖. For a Laplacian that is only similar to a
// symmetric matrix, it covers that matrix's too, as package eigs does.
func largestResidual(l *laplacian.Laplacian, x dense.Matrix, values []float64) (largest float64) {
	image := dense.New(x.Rows, x.Cols)
	l.MulBlock(image.Gonum(), x.Gonum())
	similar := operator.Of(l).Similar
	sums := dense.New(x.Cols, 3)
	for v := range x.Rows {
		for c, value := range x.Row(v) {
			r, sum := image.At(v, c)-values[c]*value, sums.Row(c)
			sum[0] += r * r
			sum[1] += value * value
			if similar != nil {
				sum[2] += (r / similar[v]) * (r / similar[v])
			}
		}
	}
	for c := range x.Cols {
		sum := sums.Row(c)
		largest = max(largest, math.Sqrt(sum[0]/sum[1]), math.Sqrt(sum[2]))
	}
	return largest
}

// matchSigns negates each column of x that has a negative overlap with its old vector.
func (s start) matchSigns(j *job.Job, x dense.Matrix) {
	old := dense.From(s.old.Vectors)
	overlaps := dense.SumOver(j.Pool, x.Rows, 1, x.Cols, func(sum dense.Matrix, lo, hi int) {
		for v := lo; v < hi; v++ {
			if s.rows[v] >= 0 {
				addProducts(sum.Data, x.Row(v), old.Row(s.rows[v]))
			}
		}
	}).Row(0)
	var opposed []int
	for c, overlap := range overlaps {
		if overlap < 0 {
			opposed = append(opposed, c)
		}
	}
	j.Ranges(x.Rows, rowGrain, func(lo, hi int) {
		for v := lo; v < hi; v++ {
			row := x.Row(v)
			for _, c := range opposed {
				row[c] = -row[c]
			}
		}
	})
}

// addProducts adds xᵢ·yᵢ to each sumᵢ.
func addProducts(sum, x, y []float64) {
	sum, y = sum[:len(x)], y[:len(x)]
	for i, v := range x {
		sum[i] += v * y[i]
	}
}
