package eigs

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// transform is a function F of A whose largest eigenvalues θ are A's smallest. It works on
// vectors whose rows are in an order of its own.
type transform interface {
	// layout returns the vertex in each row (nil for the given order), and the rows that a block needs.
	layout() (order []int32, rows int)
	// prepare readies F for a search of want pairs beside those already found.
	prepare(s *searcher, want int) error
	apply(y, x block)
	// estimate turns a Ritz value of F and its residual into those of A. noise is the residual
	// that rounding may add, where top is the largest Ritz value.
	estimate(theta, residual, top float64) (lambda, converted, noise float64)
	// purifies reports whether the eigenvectors are F applied to the Ritz vectors.
	purifies() bool
	// retune reports whether a search should start again, and if so notes how F should change.
	retune(r *reading) (bool, error)
	// spent returns the totals so far, and the cost of one apply.
	spent() (Cost, float64)
	release()
}

// found is a converged eigenpair, whose vector is a column of the locked blocks.
type found struct {
	value  float64
	column int
}

// searcher gathers the k smallest eigenpairs in rounds. Each round is a Lanczos run, orthogonal to
// the pairs found so far.
type searcher struct {
	*problem
	space   krylov
	f       transform
	k       int
	found   []found // ascending
	certain float64 // every eigenvalue below this is found
	next    float64 // the last round's first value that was not kept
	rounds  int
}

// basisBlocks is the size at which a basis for want pairs restarts. Most shift-invert searches
// end just inside it.
func basisBlocks(want int) int { return par.Pieces(5*want/2+48, panel) }

// leastBasisBlocks is the size below which restarts would take over.
func leastBasisBlocks(want int) int { return par.Pieces(5*want/4, panel) + 4 }

// basisBytes allows for the frontier, the new block and the filter's scratch; or at the end, for the answer.
func basisBytes(n, k, blocks int) float64 {
	return 8 * float64(n) * float64(max(panel*(blocks+4), 2*k+panel))
}

// hasRoom reports whether a basis for want pairs fits in a space of dimension n.
func hasRoom(n, want int) bool { return n >= panel*(leastBasisBlocks(want)+3) }

func (p *problem) search(k int, f transform) (*solution, error) {
	defer f.release()
	order, rows := f.layout()
	s := &searcher{problem: p, space: krylov{Job: p.Job, n: p.n, rows: rows}, f: f, k: k, certain: math.Inf(-1), next: math.Inf(1)}
	defer s.space.release()
	if p.matrix != nil && p.matrix.Null != nil {
		s.lockNull(order)
	}
	var err error
	var seed block
	if s.lockDeflated(order); p.start.Cols > 0 {
		seed = s.warmSeed(order)
	}
	for open := true; err == nil && (open || s.missing() > 0); {
		want := max(k-len(s.found), min(panel, s.missing()), 1)
		if !hasRoom(s.room(), want) {
			return nil, errNoRoom
		}
		if err = f.prepare(s, want); err == nil {
			seed, open, err = s.round(want, seed)
		}
	}
	if errors.Is(err, errFactorInstead) {
		return nil, err
	}
	s.space.release()
	f.release()
	return s.collect(order), err
}

// lockNull starts the search with a Laplacian's null vector.
func (s *searcher) lockNull(order []int32) {
	null, w := s.unitNull(order), s.space.take()
	s.Ranges(s.n, rowGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			clear(w.Row(i))
			w.Set(i, 0, null(i))
		}
	})
	s.lock([]block{w}, []float64{0})
	s.certain = 0
}

// unitNull returns the rows, in the given order, of a Laplacian's null vector of length 1.
func (p *problem) unitNull(order []int32) func(row int) float64 {
	null := dense.Over(p.n, 1, p.matrix.Null)
	scale := 1 / math.Sqrt(dense.Gram(p.Pool, null, null).At(0, 0))
	return func(row int) float64 { return scale * null.Data[vertexAt(order, row)] }
}

func vertexAt(order []int32, row int) int {
	if order == nil {
		return row
	}
	return int(order[row])
}

func (s *searcher) lock(vectors []block, values []float64) {
	for i, value := range values {
		if s.matrix != nil && s.matrix.Null != nil {
			value = max(0, value)
		}
		s.found = append(s.found, found{value, panel*len(s.space.locked) + i})
	}
	s.space.locked = append(s.space.locked, vectors...)
	slices.SortStableFunc(s.found, func(a, b found) int { return cmp.Compare(a.value, b.value) })
}

// magnitude returns a lower bound on Λ, if value is among the answers and first is at or above the smallest.
func (s *searcher) magnitude(first, value float64) float64 {
	if len(s.found) > 0 {
		first = min(first, s.found[0].value)
	}
	return max(-first, math.Abs(value))
}

// room returns the dimension of the space that is left to search.
func (s *searcher) room() int { return s.n - len(s.found) - len(s.deflated.values) }

// below counts the pairs found up to a value.
func (s *searcher) below(value float64) int {
	count, _ := slices.BinarySearchFunc(s.found, value, func(f found, v float64) int {
		if f.value <= v {
			return -1
		}
		return 1
	})
	return count
}

// missing returns how many of the k smallest pairs are not yet established.
func (s *searcher) missing() int {
	if math.IsInf(s.certain, -1) {
		return s.k
	}
	return s.k - s.below(s.certain+s.valueTolerance(s.magnitude(s.certain, s.certain))/2)
}

// collect returns the k smallest pairs found, with their rows in the given order.
func (s *searcher) collect(order []int32) *solution {
	kept := s.found[:min(s.k, len(s.found))]
	out := &solution{next: s.next, vectors: dense.New(s.n, len(kept))}
	if len(s.found) > s.k {
		out.next = min(out.next, s.found[s.k].value)
	}
	out.cost, _ = s.f.spent()
	out.cost.Components, out.cost.RandomBlocks = 1, s.rounds
	sources := make([][]float64, len(kept))
	for c, f := range kept {
		out.values, sources[c] = append(out.values, f.value), s.space.locked[f.column/panel].Data[f.column%panel:]
	}
	s.Ranges(s.n, rowGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := out.vectors.Row(vertexAt(order, i))[:len(sources)]
			for c, source := range sources {
				row[c] = source[i*panel]
			}
		}
	})
	s.space.free(s.space.locked)
	return out
}

// eigenvectors returns the weights, on the basis and the frontier, of the first count pairs.
//
// Under shift-invert the Ritz vector x keeps rough errors that A magnifies. Its image F·x/θ, which
// is x plus a known multiple E of the frontier, does not. The images overlap by E·Eᵀ, which is
// small, and is removed to first order.
func (s *searcher) eigenvectors(r *ritz, count int, purify bool) dense.Matrix {
	m := r.vectors.Cols
	weights := dense.New(count, m+panel)
	weights.Columns(0, m).Copy(r.vectors.Band(0, count).N())
	if purify {
		e := weights.Columns(m, m+panel)
		for i := range count {
			kernel.Scale(e.Row(i), 1/r.theta[i], r.tails.Row(i))
		}
		dense.MulAdd(s.Pool, weights, -0.5, e.N().Clone().N(), dense.Product(s.Pool, e.T(), weights.N()).N())
	}
	return weights
}
