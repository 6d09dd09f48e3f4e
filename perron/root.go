package perron

import (
	"context"
	"math"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/radius"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/wide"
)

// RootOptions adjust Root. The zero value is the default.
type RootOptions struct {
	eigenwalk.Settings

	// Left asks for the left vector, xA = ρx.
	Left bool
}

// Eigenpair is a Perron root with its vector.
type Eigenpair struct {
	Root float64
	// Lower and Upper bound the root, but for rounding, and agree to 10⁻¹⁰. Every (Ax)ᵢ/xᵢ with xᵢ > 0 lies
	// between them.
	Lower, Upper float64
	// Vector sums to 1. It is 0 at vertices that do not lead to the class that has the root, and where it is
	// below float64's range.
	Vector []float64

	Products int // with the matrix, in that class; a pass over every band counts as one
	Systems  int // linear ones, after Arnoldi's method proved slow

	exact []wide.Float
}

// Log returns the natural logarithm of each component, which is right even below float64's range.
func (e *Eigenpair) Log() []float64 {
	return par.Fill(nil, len(e.exact), func(i int) float64 { return e.exact[i].Log() })
}

// Root returns the Perron root ρ of a non-negative matrix, which is its spectral radius, and a vector x ≥ 0 with
// Ax = ρx. The matrix may be periodic, reducible or badly scaled. If several classes have the root, the vector is
// that of one to which none of the others leads.
func Root(ctx context.Context, a *csr.Matrix, options *RootOptions) (*Eigenpair, error) {
	o := job.Options(options)
	j := job.New(ctx, o.Settings)
	defer j.End()
	m, err := markov.Edges(j, sparse.Open(a))
	if err != nil {
		return nil, err
	}
	if o.Left {
		if err := j.Reserve("the transpose", m.Bytes()); err != nil {
			return nil, err
		}
		m = m.Transpose(j.Pool)
	}
	s, err := radius.Solve(j, m)
	if s == nil {
		return nil, err
	}
	v := markov.NormalisedWide(j.Pool, s.X)
	e := &Eigenpair{
		Root:     s.Lower.Add(s.Upper).Mul(wide.From(0.5)).Float64(),
		Lower:    s.Lower.Float64(),
		Upper:    s.Upper.Float64(),
		Vector:   v.Psi,
		Products: s.Products,
		Systems:  s.Steps,
		exact:    v.Wide,
	}
	if err == nil && math.IsInf(e.Root, 1) {
		err = &eigenwalk.ArgumentError{Name: "the matrix", Problem: "has a root beyond float64's range; scale it down"}
	}
	return e, err
}
