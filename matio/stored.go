package matio

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/npy"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// SaveStored writes what a job in passes found, a band of rows at a time. The file is that of
// [SaveBasis] or [SavePartBasis], with labels as they take them; or for a stationary vector alone,
// that of [SaveVector] with the name "psi".
func SaveStored(ctx context.Context, path string, s *spectrum.Stored, labels Labels) error {
	psi := sheet{name: "psi", values: dense.Matrix{Rows: s.Rows, Cols: 1}, flat: true, labels: labels}
	psi.bands = func(visit func(dense.Matrix) error) error {
		return s.EachPsi(ctx, func(band []float64) error { return visit(dense.Over(len(band), 1, band)) })
	}
	var details []npy.Named
	switch {
	case s.EachPsi == nil && s.EachVectors == nil:
		return &eigenwalk.ArgumentError{Name: "the stored result", Problem: "has no array to save"}
	case s.EachVectors == nil:
		return psi.save(ctx, path)
	case s.EachPsi != nil:
		details = append(details, npy.Named{Name: psi.name, Array: psi.array()})
	}
	whole := basisSheet(&s.Basis, dense.Matrix{Rows: s.Rows, Cols: len(s.Values)}, details, labels)
	if s.Parts != nil {
		var err error
		whole, err = storedPartSheet(s, labels)
		if err != nil {
			return err
		}
	}
	whole.bands = func(visit func(dense.Matrix) error) error {
		return s.EachVectors(ctx, func(band *mat.Dense) error { return visit(dense.From(band)) })
	}
	return whole.save(ctx, path)
}
