package laplacian

import (
	"cmp"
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
	defer j.End()
	if err := o.checkKind("an undirected", Normalized, Combinatorial, RandomWalk, Beltrami); err != nil {
		return nil, err
	}
	if o.Eta != 0 && o.Eta != 1 {
		problem := "is for directed Laplacians: an undirected one does not teleport"
		return nil, &eigenwalk.ArgumentError{Name: "eta", Problem: problem}
	}
	edges, err := markov.Edges(j, sparse.Open(w))
	if err != nil {
		return nil, err
	}
	if err := j.Fits("the graph beside its transpose", edges.PairingBytes()); err != nil {
		return nil, err
	}
	a := edges.Pair(j.Pool, nil).Average(j.Pool)
	if err := j.Err(); err != nil {
		return nil, err
	}
	var s *operator.Symmetric
	if o.Kind == Combinatorial {
		degree := par.Fill(j.Pool, a.Rows, func(i int) float64 { return weightToOthers(a, i) })
		s = negated(a)
		s.Complete(j.Pool, degree, slices.Repeat([]float64{1}, a.Rows))
	} else {
		s = scaledByDegrees(j.Pool, a, o.Kind)
	}
	s.Advisor.Ordering = orderingOf(edges)
	if math.IsInf(s.Norm, 1) {
		return nil, &eigenwalk.ArgumentError{
			Name: "the graph", Problem: "has a degree past the range of float64; scale its weights down",
		}
	}
	return &Laplacian{Kind: o.Kind, workers: o.Workers, holder: operator.Hold(s)}, nil
}

// scaledByDegrees turns the weights into I − D^-½WD^-½, to which the other kinds are similar.
func scaledByDegrees(p *par.Pool, a *sparse.Matrix, kind Kind) *operator.Symmetric {
	const safeWeight = 0x1p100 // these kinds ignore scale, so a larger or smaller one is removed
	if largest := slices.Max(a.Val); largest > safeWeight || largest < 1/safeWeight {
		kernel.Scale(a.Val, 1/dense.PowerOfTwo(largest), a.Val)
	}
	if kind == Beltrami {
		divide(p, a, a.RowSums(p))
	}
	degree := a.RowSums(p)
	root := par.Fill(p, a.Rows, func(i int) float64 { return math.Sqrt(cmp.Or(degree[i], 1)) })
	leaving := par.Fill(p, a.Rows, func(i int) float64 {
		switch {
		case degree[i] == 0:
			return 0
		case a.At(i, i) == 0:
			return 1
		}
		return weightToOthers(a, i) / degree[i]
	})
	divide(p, a, root)
	s := negated(a)
	s.Complete(p, leaving, root)
	if kind != Normalized {
		mean := math.Sqrt(kernel.Sum(degree) / float64(a.Rows))
		s.Similar = par.Fill(p, a.Rows, func(i int) float64 {
			if degree[i] == 0 {
				return 1
			}
			return mean / root[i]
		})
	}
	return s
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

// weightToOthers returns the sum of row i, its loop aside.
func weightToOthers(a *sparse.Matrix, i int) (sum float64) {
	idx, val := a.Row(i)
	for q, j := range idx {
		if int(j) != i {
			sum += val[q]
		}
	}
	return sum
}

// negated returns −a, in its storage.
func negated(a *sparse.Matrix) *operator.Symmetric {
	kernel.Scale(a.Val, -1, a.Val)
	return &operator.Symmetric{Sparse: a}
}
