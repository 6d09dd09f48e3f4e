// Package laplacian builds the Laplacians of a weighted graph, directed or not. None is ever
// dense: teleporting stays a term of rank two.
//
// A [Laplacian] is an operator for package eigs, which also reuses what was learnt in building it.
package laplacian

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/order"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/perron"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// Kind is a form of Laplacian. In the directed formulas (Chung 2005), P is the walk and Ψ has its
// stationary vector on the diagonal. In the undirected ones, D has the degrees.
type Kind = spectrum.Kind

const (
	// Normalized is the default: I − (Ψ^½PΨ^-½ + Ψ^-½PᵀΨ^½)/2, or I − D^-½WD^-½.
	Normalized Kind = "normalized"
	// Combinatorial is Ψ − (ΨP + PᵀΨ)/2, or D − W.
	Combinatorial Kind = "combinatorial"
	// RandomWalk is I − D⁻¹W, for undirected graphs. It is not symmetric: its eigenvectors are
	// orthonormal when each vertex counts for its degree over the mean degree.
	RandomWalk Kind = "random-walk"
	// Beltrami is RandomWalk on the weights D⁻¹WD⁻¹. That takes out the
	// density with which the vertices were sampled (Coifman and Lafon 2006).
	Beltrami Kind = "beltrami"
)

// Options adjust a call. The zero value is the default.
type Options struct {
	eigenwalk.Settings

	// Kind is Normalized if empty.
	Kind Kind

	// Eta is the probability that the directed walk follows an edge rather than teleports. By
	// default it is 1 on a strongly connected graph, and 1 − min(0.01, 1/n) on any other.
	Eta float64

	// Perron is the method for the directed walk's stationary vector.
	Perron perron.Method

	// Start is a guess at that vector, such as that of a slightly different graph.
	Start []float64

	advice //nolint:unused // package operator reaches it by its methods
}

type advice = operator.Advice //nolint:unused // embedded above

func (o *Options) checkKind(graph string, known ...Kind) error {
	if o.Kind == "" {
		o.Kind = Normalized
	}
	if !slices.Contains(known, o.Kind) {
		problem := fmt.Sprintf("is %q, but for %s graph must be one of %v", o.Kind, graph, known)
		return &eigenwalk.ArgumentError{Name: "the Laplacian", Problem: problem}
	}
	return nil
}

// orderingOf returns the ordering that some weights suggest for their Laplacian, or nil.
func orderingOf(edges *sparse.Matrix) frontal.Ordering {
	if !edges.RepeatsEntries() {
		return nil
	}
	return order.ByTwins(edges)
}

type holder = operator.Holder

// Laplacian is an immutable n×n operator, and a gonum [mat.Matrix].
type Laplacian struct {
	Kind Kind

	// A directed Laplacian has the Eta that it used, its walk's stationary vector, and the method
	// that found that. Components of Psi below float64's range are 0 here, but not in the Laplacian.
	Eta    float64
	Psi    []float64
	Perron perron.Method

	holder
	workers int
}

// Dims returns the number of vertices, twice.
func (l *Laplacian) Dims() (rows, cols int) {
	n := operator.Of(l).Sparse.Rows
	return n, n
}

// At returns entry (i, j).
func (l *Laplacian) At(i, j int) float64 {
	s := operator.Of(l)
	if n := uint(s.Sparse.Rows); uint(i) >= n || uint(j) >= n {
		panic(mat.ErrIndexOutOfRange)
	}
	v := s.Sparse.At(i, j)
	for r := range s.UV.Rows {
		v -= s.UV.At(r, i) * s.UV.At(1-r, j) / 2
	}
	if s.Similar != nil {
		v *= s.Similar[i] / s.Similar[j]
	}
	return v
}

// Sparse returns the Laplacian as S − (uvᵀ + vuᵀ)/2, where S is sparse. Unless the walk teleports,
// u and v are nil, and S is the whole Laplacian.
func (l *Laplacian) Sparse() (s *csr.Matrix, u, v []float64) {
	held := operator.Of(l)
	m := held.Sparse
	if scale := held.Similar; scale != nil {
		m = m.WithValues()
		for i := range m.Rows {
			for at := m.Ptr[i]; at < m.Ptr[i+1]; at++ {
				m.Val[at] = held.Sparse.Val[at] * (scale[i] / scale[m.Idx[at]])
			}
		}
	}
	if held.UV.Rows > 0 {
		u, v = slices.Clone(held.UV.Row(0)), slices.Clone(held.UV.Row(1))
	}
	return sparse.Seal[csr.Matrix](m), u, v
}

// T returns a transposed view.
func (l *Laplacian) T() mat.Matrix { return mat.Transpose{Matrix: l} }

// MulBlock sets dst = L·x. The two must not overlap. An empty dst is sized to fit; any other wrong
// shape panics.
func (l *Laplacian) MulBlock(dst, x *mat.Dense) {
	s := operator.Of(l)
	out := dense.Destination(dst, s.Sparse.Rows, s.Sparse.Rows, x)
	in := dense.From(x)
	if s.Similar != nil {
		in = in.N().Clone()
	}
	for i, scale := range s.Similar {
		kernel.Scale(in.Row(i), 1/scale, in.Row(i))
	}
	work := float64(len(s.Sparse.Idx)) * float64(in.Cols)
	s.Mul(par.Brief(l.workers, work), out, in)
	for i, scale := range s.Similar {
		kernel.Scale(out.Row(i), scale, out.Row(i))
	}
}
