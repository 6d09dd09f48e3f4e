package operator

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// FromMatrix checks that a square m is symmetric but for rounding, and averages that away. The copy
// lies in the given arena.
func FromMatrix(j *job.Job, in *mem.Arena, m *sparse.Matrix) (*Symmetric, error) {
	// A symmetric matrix's pattern is that of its pair.
	if err := j.Fits("checking the matrix", m.PairingBytes()-m.Bytes()); err != nil {
		return nil, err
	}
	pair := m.Pair(j.Pool, in)
	if err := j.Err(); err != nil {
		return nil, err
	}
	norm := m.Norm(j.Pool)
	j.Hold(pair.Matrix.Bytes())
	if math.IsInf(norm, 1) {
		const problem = "has a row whose magnitudes sum past the range of float64; scale it down"
		return nil, &eigenwalk.ArgumentError{Name: "the matrix", Problem: problem}
	}
	if err := pair.CheckSymmetric(j.Pool); err != nil {
		return nil, err
	}
	return &Symmetric{Sparse: pair.Average(j.Pool), Norm: norm}, nil
}

// SumRounding returns how far from 0 the sum of a Laplacian's row may be: a few units in the last
// place of each entry, and the rounding of the additions.
func SumRounding(row []float64) float64 {
	const units = 8
	return (units + math.Sqrt(float64(len(row)))) * dense.Eps * floats.Norm(row, 1)
}

// Dominant reports whether s is a Laplacian, or has no diagonal entry below the other magnitudes in
// its row. It then has no negative eigenvalue.
func (s *Symmetric) Dominant(p *par.Pool) bool {
	if s.Null != nil || s.UV.Rows > 0 {
		return s.Null != nil
	}
	m := s.Sparse
	return !slices.Contains(par.Map(p, m.Rows, m.Grain(), func(lo, hi int) bool {
		for i := lo; i < hi; i++ {
			if _, row := m.Row(i); 2*m.At(i, i) < floats.Norm(row, 1)-SumRounding(row) {
				return false
			}
		}
		return true
	}), false)
}
