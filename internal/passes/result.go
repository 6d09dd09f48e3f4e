package passes

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/store"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// finished is a job that is done.
type finished struct {
	state
	from     Store
	rotation dense.Matrix
	spread   []bool // the vertices that have a ψ, if the others are to get zeros
}

// Result opens a finished job. Closing it leaves the store as it is.
func Result(j *job.Job, s Store) (*spectrum.Stored, error) {
	own, err := begin(j, s)
	if err != nil {
		return nil, err
	}
	defer own.End()
	c := &coordinator{session: own}
	for number := 0; !c.Pass.Done; number++ {
		c.state = state{}
		found, err := c.Find(stateName(number), &c.state)
		if err != nil {
			return nil, err
		}
		if !found {
			return nil, errors.New("the job is not finished")
		}
	}
	return c.result(&finished{state: c.state, from: s})
}

func (c *coordinator) result(f *finished) (*spectrum.Stored, error) {
	r := &spectrum.Stored{Rows: c.N, Scale: c.Scale, Close: func() error { return nil }}
	r.Workers = c.Rest().Workers
	r.Eta = c.Damping
	r.Residual = c.Search.Residual
	if !c.Undirected {
		r.Perron = markov.GTH
		r.EachPsi = f.eachPsi
	}
	var kept []bool
	if c.Restricted {
		list := c.Open(keptLists.name(0, 0))
		kept = store.Read[bool](list, nil, nil)
		if err := list.Close(); err != nil {
			return nil, err
		}
	}
	if c.K == 0 {
		f.spread = kept
		r.Rows = c.Graph.N
		return r, nil
	}
	if kept != nil {
		r.Size = len(kept)
		r.Vertices = make([]int, 0, c.N)
	}
	for v, keep := range kept {
		if keep {
			r.Vertices = append(r.Vertices, v)
		}
	}
	c.describeSpectrum(&r.Basis)
	r.EachVectors = f.eachVectors
	return r, c.Load(finishes.name(c.Pass.Number, 0), &f.rotation)
}

func (c *coordinator) describeSpectrum(b *spectrum.Basis) {
	b.Laplacian = spectrum.Kind(c.Laplacian)
	b.Tolerance = c.Tolerance
	b.Cost = c.Search.Cost
	b.Residual *= c.Unit
	b.Values = slices.Clone(c.wanted())
	kernel.Scale(b.Values, c.Unit, b.Values)
	b.Gap = math.Inf(1)
	if values := c.Search.Values; len(values) > c.K {
		_, accuracy := c.bounds()
		gap := max(0, values[c.K]-values[c.K-1])
		b.Gap = gap * c.Unit
		b.CutsCluster = gap <= accuracy
	}
}

func (f *finished) eachVectors(ctx context.Context, visit func(*mat.Dense) error) error {
	k := f.rotation.Cols
	rotated := dense.New(store.MergedRows(k), k)
	return f.merge(store.New(ctx, f.from), vectors, f.VectorsIn, k, func(_ []int32, band dense.Matrix) error {
		rows := rotated.Band(0, band.Rows)
		dense.Mul(nil, rows, band.N(), f.rotation.N())
		return visit(rows.Gonum())
	})
}

func (f *finished) eachPsi(ctx context.Context, visit func([]float64) error) error {
	left := f.spread
	var out []float64
	// skip passes on the zeros before the next kept vertex.
	skip := func() error {
		for ; len(left) > 0 && !left[0]; left = left[1:] {
			out = append(out, 0)
			if len(out) < store.MergedRows(1) {
				continue
			}
			if err := visit(out); err != nil {
				return err
			}
			out = out[:0]
		}
		return nil
	}
	return f.merge(store.New(ctx, f.from), stationary, f.PsiIn, 1, func(_ []int32, band dense.Matrix) error {
		kernel.Divide(band.Data, f.Total, band.Data)
		if f.spread == nil {
			return visit(band.Data)
		}
		out = out[:0]
		for _, psi := range band.Data {
			if err := skip(); err != nil {
				return err
			}
			out = append(out, psi)
			left = left[1:]
		}
		if err := skip(); err != nil || len(out) == 0 {
			return err
		}
		return visit(out)
	})
}
