package laplacian

import (
	"context"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/wide"
	"github.com/eigenwalk/eigenwalk/perron"
)

// Directed returns Chung's Laplacian of the random walk on w, whose entry (i, j) weighs the edge
// from i to j. It finds the walk's stationary vector on the way.
func Directed(ctx context.Context, w *csr.Matrix, options *Options) (*Laplacian, error) {
	o := job.Options(options)
	j := job.New(ctx, o.Settings)
	defer j.End()
	err := par.First([]error{
		o.checkKind("a directed", Normalized, Combinatorial),
		markov.CheckEta(o.Eta),
		markov.CheckMethod(string(o.Perron)),
	})
	if err != nil {
		return nil, err
	}
	edges, err := markov.Edges(j, sparse.Open(w))
	if err != nil {
		return nil, err
	}
	walk := markov.NewWalk(j, edges, o.Eta)
	walk.PairIn = nil // it becomes the Laplacian
	if err := walk.FitsPair(); err != nil {
		return nil, err
	}
	var classes *graph.Classes
	j.Do(func() { walk.Paired() }, func() {
		if o.Eta == 0 || o.Eta == 1 {
			classes = graph.Classify(j.Pool, edges)
		}
	})
	if err := j.Err(); err != nil {
		return nil, err
	}
	switch {
	case classes == nil:
	case classes.Irreducible():
		walk.Eta = 1
	case o.Eta == 0:
		walk.Eta = markov.DefaultEta(walk.N)
	default:
		return nil, markov.Reducible(classes, markov.BasisRemedy)
	}
	if err := markov.CheckWeighting("the start", o.Start, walk.N); err != nil {
		return nil, err
	}
	s, err := walk.Solve(markov.Request{Method: string(o.Perron), Start: slices.Clone(o.Start)})
	if err != nil {
		return nil, err
	}
	if operator.CutKnown(&o) { // and so ordering waits until that proves not to suit
		walk.Advisor.Ordering = orderingOf(edges)
	} else if s.Method == markov.GTH { // then the Laplacian is likely to be factored too
		if err := walk.PlanWhole(); err != nil {
			return nil, err
		}
	}
	l := normalized
	if o.Kind == Combinatorial {
		l = combinatorial
	}
	return &Laplacian{
		Kind:    o.Kind,
		workers: o.Workers,
		Eta:     walk.Eta,
		Psi:     s.Psi,
		Perron:  perron.Method(s.Method),
		holder:  operator.Hold(l(walk, s.Vector)),
	}, j.Err()
}

func normalized(w *markov.Walk, v markov.Vector) *operator.Symmetric {
	if v.Wide != nil {
		return normalizedWide(w, v.Wide)
	}
	root := par.Fill(w.Pool, w.N, func(i int) float64 { return math.Sqrt(v.Psi[i]) })
	right := par.Fill(w.Pool, w.N, func(i int) float64 { return 1 / root[i] })
	s := symmetrised(w, root, w.Steps(), right)
	completeByNull(w.Pool, s, root)
	// Teleporting lifts the other eigenvalues to about 1 − η, and never below half of that.
	const underLift = 0.9
	s.Floor = underLift * (1 - w.Eta)
	return s
}

// normalizedWide is normalized for a ψ that leaves float64's range, and so came from elimination.
func normalizedWide(w *markov.Walk, psi []wide.Float) *operator.Symmetric {
	leaving := par.Fill(w.Pool, w.N, func(i int) float64 { return w.Step(i) * weightToOthers(w.W, i) })
	balance(w, psi)
	ones := slices.Repeat([]float64{1}, w.N)
	s := symmetrised(w, ones, ones, ones)
	s.Complete(w.Pool, leaving, par.Fill(w.Pool, w.N, func(i int) float64 { return psi[i].Sqrt().Float64() }))
	return s
}

// balance replaces the walk's paired weights by those of Ψ^½PΨ^-½, which are at most 1 however
// wide the range of ψ. A teleporting walk never needs this, since its ψ is at least (1 − η)/n.
func balance(w *markov.Walk, psi []wide.Float) {
	pair := w.Paired()
	entry := func(weight float64, from, to int) float64 {
		return wide.From(weight).Mul(wide.From(w.Step(from))).Mul(psi[from].Div(psi[to]).Sqrt()).Float64()
	}
	pair.EachRange(w.Pool, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			idx, out, back := pair.Both(i)
			for q, j := range idx {
				out[q], back[q] = entry(out[q], i, int(j)), entry(back[q], int(j), i)
			}
		}
	})
}

func combinatorial(w *markov.Walk, v markov.Vector) *operator.Symmetric {
	ones := slices.Repeat([]float64{1}, w.N)
	s := symmetrised(w, v.Psi, w.Steps(), ones)
	completeByNull(w.Pool, s, ones)
	return s
}

// completeByNull gives s the diagonal that makes z its null vector.
func completeByNull(p *par.Pool, s *operator.Symmetric, z []float64) {
	s.CompleteByNull(p, z, s.Weights(p, dense.Over(len(z), 1, z)))
}

// symmetrised returns −(F + Fᵀ)/2, where F = diag(left)·P·diag(right) and the steps turn the walk's
// weights into P. It takes over the walk's paired matrix.
func symmetrised(w *markov.Walk, left, steps, right []float64) *operator.Symmetric {
	s := operator.Symmetrised(w.Pool, w.Paired(), left, steps, right)
	s.Advisor = w.Advisor
	if w.Teleports() {
		s.UV = w.Teleporting(left, right)
	}
	return s
}
