package laplacian

import (
	"context"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Undirected returns a Laplacian of the undirected graph (W + Wᵀ)/2. An isolated vertex has a zero
// row in every kind.
func Undirected(ctx context.Context, w *csr.Matrix, options *Options) (*Laplacian, error) {
	o := job.Options(options)
	j := job.New(ctx, o.Settings)
	if err := o.checkKind("an undirected", Normalized, Combinatorial, RandomWalk, Beltrami); err != nil {
		return nil, err
	}
	if o.Eta != 0 && o.Eta != 1 {
		return nil, &eigenwalk.ArgumentError{Name: "eta", Problem: "is for directed Laplacians: an undirected one does not teleport"}
	}
	edges, err := markov.Edges(j, sparse.Open(w))
	if err != nil {
		return nil, err
	}
	a := edges.Pair(j.Pool).Average(j.Pool)
	s := &operator.Symmetric{Sparse: a, Norm: 2}
	if o.Kind == Combinatorial {
		s.Null, s.Norm = slices.Repeat([]float64{1}, a.Rows), 2*degreesLessWeights(j.Pool, a)
		if math.IsInf(s.Norm, 1) {
			return nil, &eigenwalk.ArgumentError{Name: "the graph", Problem: "has a degree past the range of float64; scale its weights down"}
		}
		return &Laplacian{Kind: o.Kind, holder: operator.Hold(s)}, nil
	}
	if largest := slices.Max(a.Val); largest > 0x1p100 || largest < 0x1p-100 {
		kernel.Scale(a.Val, 1/dense.PowerOfTwo(largest), a.Val) // these kinds ignore scale
	}
	if o.Kind == Beltrami {
		divide(j.Pool, a, a.RowSums(j.Pool))
	}
	degree := a.RowSums(j.Pool)
	s.Null = par.Fill(j.Pool, a.Rows, func(i int) float64 { return math.Sqrt(degree[i]) })
	divide(j.Pool, a, s.Null)
	setDiagonal(j.Pool, a, func(loop, others float64) float64 {
		if others == 0 {
			return 0
		}
		return 1 - loop
	})
	if o.Kind != Normalized {
		mean := math.Sqrt(kernel.Sum(degree) / float64(a.Rows))
		s.Similar = par.Fill(j.Pool, a.Rows, func(i int) float64 {
			if degree[i] == 0 {
				return 1
			}
			return mean / s.Null[i]
		})
	}
	return &Laplacian{Kind: o.Kind, holder: operator.Hold(s)}, nil
}

// divide divides each entry (i, j) by by[i]·by[j].
func divide(p *par.Pool, a *sparse.Matrix, by []float64) {
	a.EachRange(p, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			idx, val := a.Row(i)
			for q, j := range idx {
				if val[q] != 0 {
					val[q] = val[q] / by[max(i, int(j))] / by[min(i, int(j))]
				}
			}
		}
	})
}

// degreesLessWeights turns W into D − W, and returns the largest entry.
func degreesLessWeights(p *par.Pool, a *sparse.Matrix) float64 {
	return setDiagonal(p, a, func(_, others float64) float64 { return others })
}

// setDiagonal negates a, and sets each diagonal entry from the old one and the sum of the others
// in its row. It returns the largest.
func setDiagonal(p *par.Pool, a *sparse.Matrix, value func(loop, others float64) float64) float64 {
	return slices.Max(par.Map(p, a.Rows, a.Grain(), func(lo, hi int) (largest float64) {
		for i := lo; i < hi; i++ {
			idx, val := a.Row(i)
			own, others := 0, 0.0
			for q, j := range idx {
				if int(j) == i {
					own = q
				} else {
					others, val[q] = others+val[q], -val[q]
				}
			}
			val[own] = value(val[own], others)
			largest = max(largest, val[own])
		}
		return largest
	}))
}
