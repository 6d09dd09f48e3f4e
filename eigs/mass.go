package eigs

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
	"github.com/eigenwalk/eigenwalk/laplacian"
)

// Kx = λMx is solved as (SKS)y = λ(SMS)y, with x = Sy, where the diagonal S gives SMS a unit diagonal.
// That removes the units of the unknowns from M, and leaves a standard problem if M is diagonal.
const (
	// singularMass is the ‖(SMS)⁻¹‖ from which rounding could have made a singular matrix definite.
	singularMass = 1e13
	// leastNorm stands for the norm of a zero matrix, so that the rounding in its values underflows.
	leastNorm = 0x1p-1000
	// orthonormality is the contract's bound on an entry of XᵀMX − I.
	orthonormality = 1e-10
)

// takePencil adopts the problem a·x = λ·mass·x.
func (p *problem) takePencil(a Operator, mass *csr.Matrix) error {
	if rows, cols := mass.Dims(); rows != p.N || cols != p.N {
		return invalid("the mass matrix", fmt.Sprintf("is %d×%d, but the matrix is %d×%[3]d", rows, cols, p.N))
	}
	if p.method == Substructuring {
		return invalid("the method", "is substructuring, which takes no mass matrix")
	}
	k, err := p.stiffness(a)
	if err != nil {
		return err
	}
	m, err := operator.FromMatrix(p.Job, p.Arena(), sparse.Open(mass))
	if err != nil {
		return fmt.Errorf("in the mass matrix, %w", err)
	}
	if err := p.findMassScales(m.Sparse); err != nil {
		return err
	}
	if err := p.Reserve("the scaled matrices", 2*(k.Bytes()+m.Bytes())); err != nil {
		return err
	}
	pattern := sparse.Union(p.Pool, k.Sparse, m.Sparse)
	scaled := &operator.Symmetric{Sparse: p.scaledOn(pattern, k.Sparse)}
	if err := p.Err(); err != nil {
		return err
	}
	scaled.Norm = scaled.Sparse.Norm(p.Pool)
	if !isDiagonal(m.Sparse) {
		if err := p.factorMass(scaled, p.scaledOn(pattern, m.Sparse)); err != nil {
			return err
		}
		scaled.Norm = max(leastNorm, scaled.Norm*p.Mass.InverseNorm)
	}
	if !(scaled.Norm <= math.MaxFloat64) {
		return invalid("the mass matrix", "is so small beside the matrix that eigenvalues pass the range of float64")
	}
	p.takeMatrix(scaled)
	return nil
}

// stiffness returns the entries of the matrix that goes with a mass matrix.
func (p *problem) stiffness(a Operator) (*operator.Symmetric, error) {
	switch a := a.(type) {
	case *csr.Matrix:
		return operator.FromMatrix(p.Job, p.Arena(), sparse.Open(a))
	case *laplacian.Laplacian:
		if k := operator.Of(a); k.UV.Rows == 0 && k.Similar == nil {
			return k, nil
		}
	}
	return nil, invalid("the mass matrix", "needs a *csr.Matrix, or a symmetric Laplacian that does not teleport")
}

// findMassScales sets S = diag(M)^(−1/2).
func (p *problem) findMassScales(m *sparse.Matrix) error {
	diagonal := par.Fill(p.Pool, p.N, func(i int) float64 { return m.At(i, i) })
	if err := p.Err(); err != nil {
		return err
	}
	if i := slices.IndexFunc(diagonal, func(entry float64) bool { return entry <= 0 }); i >= 0 {
		const problem = "the mass matrix must be positive definite, so its diagonal must be positive"
		return &eigenwalk.EntryError{Row: i, Col: i, Value: diagonal[i], Problem: problem}
	}
	p.massScales = par.Fill(p.Pool, p.N, func(i int) float64 { return 1 / math.Sqrt(diagonal[i]) })
	return nil
}

func isDiagonal(m *sparse.Matrix) bool {
	for i := range m.Rows {
		idx, val := m.Row(i)
		for q, j := range idx {
			if int(j) != i && val[q] != 0 {
				return false
			}
		}
	}
	return true
}

// scaledOn returns S·a·S, stored on a pattern that includes a's.
func (p *problem) scaledOn(pattern, a *sparse.Matrix) *sparse.Matrix {
	scaled := pattern.WithValues()
	pattern.EachRange(p.Pool, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			idx, val := a.Row(i)
			columns, out := scaled.Row(i)
			at := 0
			for q, j := range idx {
				for columns[at] != j {
					at++
				}
				// Mirrored entries multiply in the same order, and stay equal.
				out[at] = val[q] * p.massScales[min(i, int(j))] * p.massScales[max(i, int(j))]
			}
		}
	})
	return scaled
}

// factorMass checks that m is positive definite, by an analysis that then serves a too.
func (p *problem) factorMass(a *operator.Symmetric, m *sparse.Matrix) error {
	if !slices.Contains([]Method{Auto, Dense, ShiftInvert}, p.method) {
		return invalid("the method", fmt.Sprintf(
			"is %q, but a mass matrix that is not diagonal needs %s or %s", p.method, ShiftInvert, Dense))
	}
	analysis, err := a.Advisor.Within(p.Job, a.Sparse, math.Inf(1))
	if err != nil {
		return err
	}
	p.Tally.Factorisations.Add(1)
	p.Tally.FactorEntries.Add(int64(analysis.Entries))
	p.Mass, err = spectral.NewMass(p.Job, m, analysis)
	switch {
	case err != nil:
		return err
	case p.Mass == nil:
		return invalid("the mass matrix", "is not positive definite")
	case !(p.Mass.InverseNorm < singularMass):
		return invalid("the mass matrix", "is not positive definite: it is singular to within rounding")
	}
	return nil
}

// smallestOfPencil is smallestOf for the pencil of a and M. With W·M·Wᵀ = I, the vectors are Wᵀ
// times those of W·a·Wᵀ.
func (p *problem) smallestOfPencil(a dense.Matrix, norm float64, k int) (spectral.Solution, error) {
	none := spectral.Solution{Status: spectral.Stopped}
	const held = 3 // W, the reduced matrix, and the product between
	if err := p.Fits("the dense eigensolver", dense.EigenBytes(p.N)+held*8*float64(p.N)*float64(p.N)); err != nil {
		return none, err
	}
	masses, w, err := dense.Eigen(p.Job, p.Mass.Sparse.Dense(p.Pool), p.N)
	if err != nil {
		return none, err
	}
	for i, mass := range masses {
		kernel.Scale(w.Row(i), 1/math.Sqrt(mass), w.Row(i))
	}
	standard := *p
	standard.Mass = nil
	if known := p.Deflated.Vectors; known.Cols > 0 {
		standard.Deflated.Vectors = dense.Product(p.Pool, w.N(), p.MassTimes(known).N())
	}
	s, err := standard.smallestOf(dense.Product(p.Pool, w.N(), dense.Product(p.Pool, a.N(), w.T()).N()), norm, k)
	if err != nil {
		return none, err
	}
	s.Vectors = dense.Product(p.Pool, w.T(), s.Vectors.N())
	return s, nil
}

// checkOrthonormal fails if rounding in an ill-conditioned M has spoilt the vectors.
func (p *problem) checkOrthonormal(x dense.Matrix) error {
	if p.Mass == nil {
		return nil
	}
	excess := p.Overlaps(x, x)
	if err := p.Err(); err != nil {
		return err
	}
	excess.Add(-1, dense.Identity(x.Cols))
	if skew := floats.Norm(excess.Data, math.Inf(1)); !(skew <= orthonormality) {
		return invalid("the mass matrix",
			fmt.Sprintf("is so near singular that the vectors are orthonormal in it only to %.1e", skew))
	}
	return nil
}
