// Package transform has the functions of a matrix on which Lanczos runs: a shifted inverse, by a
// factorisation or by conjugate gradients, and a Chebyshev polynomial.
package transform

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/lanczos"
	"github.com/eigenwalk/eigenwalk/internal/ldl"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

const width = lanczos.Width

// Resolvent is (A − σI)⁻¹, by a sparse factorisation. With a mass matrix it is (A − σM)⁻¹·M.
type Resolvent struct {
	*spectral.Problem
	plan   *frontal.Plan
	factor *ldl.Factor

	// With the low-rank term, the resolvent is M⁻¹ + Y·diag(gains)·Yᵀ, where M is the shifted sparse
	// part and the two columns of Y span M⁻¹u and M⁻¹v (Woodbury).
	y     dense.Matrix
	gains [2]float64

	massImage lanczos.Block // M·x, if there is a mass matrix
}

// NewResolvent lays out the factor of the problem's matrix, which must have its plan.
func NewResolvent(p *spectral.Problem) *Resolvent {
	plan := p.Matrix.Advisor.Plan
	p.Tally.FactorEntries.Add(int64(plan.Entries))
	r := &Resolvent{Problem: p, plan: plan, factor: ldl.New(p.Pool, plan)}
	if p.Mass != nil {
		r.massImage = r.newBlock()
	}
	return r
}

// Release gives back the factor's memory.
func (r *Resolvent) Release() {
	r.factor.Release()
	mem.Release(r.Arena(), r.massImage.Data)
}

// Factor factors at a shift. It reports whether the factor is stable, and has just so many
// eigenvalues below the shift.
func (r *Resolvent) Factor(shift float64, below int) (bool, error) {
	r.Tally.Factorisations.Add(1)
	pivots, err := r.compute(shift)
	if err != nil || !pivots.Stable(r.Scale()) {
		return false, err
	}
	if r.Matrix.UV.Rows == 0 {
		return pivots.Negative == below, nil
	}
	added, regular := r.factorLowRank()
	return regular && pivots.Negative+added == below, nil
}

func (r *Resolvent) compute(shift float64) (ldl.Pivots, error) {
	if r.Mass == nil {
		return r.factor.Compute(r.Job, r.Matrix.Sparse, shift)
	}
	shifted := *r.Matrix.Sparse
	shifted.Val = mem.Make[float64](r.Arena(), len(shifted.Idx))
	defer mem.Release(r.Arena(), shifted.Val)
	r.Ranges(len(shifted.Val), vectorGrain, func(lo, hi int) {
		copy(shifted.Val[lo:hi], r.Matrix.Sparse.Val[lo:hi])
		kernel.Axpy(shifted.Val[lo:hi], -shift, r.Mass.Sparse.Val[lo:hi])
	})
	return r.factor.Compute(r.Job, &shifted, 0)
}

// factorLowRank prepares the low-rank term, and returns how many eigenvalues it adds below the shift.
//
// The capacitance matrix C = [u v]ᵀ·M⁻¹·[u v] − 2·[0 1; 1 0] is nearly singular when the shift is
// near an eigenvalue, as it is near a Laplacian's 0. The entries of C⁻¹ are then huge, and their
// rounding swamps its other eigenvalue. So C is diagonalised, which leaves the huge gain on one
// vector: that eigenvector, which the search projects out.
func (r *Resolvent) factorLowRank() (added int, regular bool) {
	z, solved := r.newBlock(), r.newBlock()
	defer mem.Release(r.Arena(), z.Data)
	defer mem.Release(r.Arena(), solved.Data)
	r.Ranges(r.N, spectral.RowGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			v := int(r.plan.Order[i])
			z.Set(i, 0, r.Matrix.UV.At(0, v))
			z.Set(i, 1, r.Matrix.UV.At(1, v))
		}
	})
	r.factor.Solve(r.Pool, solved.Data, z.Data)
	g := dense.Gram(r.Pool, z, solved)

	// Scaling u up and v down alike changes nothing, and brings the two to one size.
	balance := dense.PowerOfTwo(math.Sqrt(columnPeak(solved, 1)) / math.Sqrt(columnPeak(solved, 0)))
	a := g.At(0, 0) * balance * balance
	b := (g.At(0, 1)+g.At(1, 0))/2 - 2
	c := g.At(1, 1) / balance / balance
	sin, cos := math.Sincos(math.Atan2(2*b, a-c) / 2)
	values := [2]float64{a*cos*cos + 2*b*sin*cos + c*sin*sin, a*sin*sin - 2*b*sin*cos + c*cos*cos}
	rotation := dense.Over(2, 2, []float64{cos * balance, -sin * balance, sin / balance, cos / balance})
	r.y = dense.Product(r.Pool, solved.Columns(0, 2).N(), rotation.N())

	// By Haynsworth's formula: the positive eigenvalues of C, less one.
	added = -1
	for i, value := range values {
		r.gains[i] = -1 / value
		if value > 0 {
			added++
		}
	}
	return added, dense.Over(1, 2, r.gains[:]).Finite()
}

func columnPeak(x dense.Matrix, c int) (peak float64) {
	for i := range x.Rows {
		peak = max(peak, math.Abs(x.At(i, c)))
	}
	return peak
}

func (r *Resolvent) newBlock() lanczos.Block {
	return dense.NewIn(r.Arena(), r.factor.Rows(), width).Band(0, r.N)
}

// Apply sets y to the resolvent times x, for blocks in the order of elimination.
func (r *Resolvent) Apply(y, x lanczos.Block) {
	r.Tally.Spend(width)
	if r.Mass != nil {
		r.Mass.Ordered.MulBlock(r.Pool, r.massImage, x)
		x = r.massImage
	}
	r.factor.Solve(r.Pool, y.Data, x.Data)
	if r.y.Rows == 0 {
		return
	}
	weights := dense.Gram(r.Pool, r.y, x)
	for i, gain := range r.gains {
		kernel.Scale(weights.Row(i), gain, weights.Row(i))
	}
	r.Ranges(r.N, spectral.RowGrain, func(lo, hi int) {
		kernel.MulAdd(hi-lo, width, 2, r.y.Data[2*lo:], 2, 1, weights.Data, width, y.Data[lo*width:], width)
	})
}

// Times returns the resolvent times x, for any number of columns, with the rows in the given order.
func (r *Resolvent) Times(x dense.Matrix) dense.Matrix {
	result := dense.New(r.N, x.Cols)
	in, out := r.newBlock(), r.newBlock()
	defer mem.Release(r.Arena(), in.Data)
	defer mem.Release(r.Arena(), out.Data)
	for c := 0; c < x.Cols && r.Err() == nil; c += width {
		for i, v := range r.plan.Order {
			copy(in.Row(i), x.Row(int(v))[c:])
		}
		r.Apply(out, in)
		for i, v := range r.plan.Order {
			copy(result.Row(int(v))[c:], out.Row(i))
		}
	}
	return result
}
