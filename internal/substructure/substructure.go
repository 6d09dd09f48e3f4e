// Package substructure finds the smallest eigenpairs of a matrix with small separators, by working on parts that
// fit the cache.
//
// Within a part, every eigenvector of a window of values lies close to a small space that the part's own entries
// determine. Those spaces and the interface's unit vectors are an orthonormal basis V. The eigenpairs of the small
// sparse matrix VᵀAV are then those of A, to the tolerance, and one product for each part expands them. No eigenvalue
// is skipped: its vector would lie close to V too. A part's own modes, which its boundary may not show, are counted
// by the signs of its pivots.
package substructure

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

// windows is how many are tried. The second comes from upper bounds on the wanted values, so it seldom fails.
const windows = 3

// looseTop is how many times the last wanted value a guessed window's top usually is, at most.
const looseTop = 4

// route is one search for k pairs.
type route struct {
	*spectral.Problem
	*Cut
	k       int
	rebuild *Rebuild
	parts   []*reduced
	answer  dense.Matrix // holds the parts' spaces until they are expanded
	free    par.FreeList[*workspace]
}

// Solver finds the k smallest pairs of a projected matrix.
type Solver func(projected *operator.Symmetric, k int) (spectral.Solution, error)

// Smallest returns the k smallest pairs of a problem with a matrix, none of whose values but a Laplacian's 0 are
// below low. If the parts' spaces prove large, its status is TooSlow.
func Smallest(p *spectral.Problem, c *Cut, k int, low float64, solve Solver) (spectral.Solution, error) {
	stopped, tooSlow := spectral.Solution{Status: spectral.Stopped}, spectral.Solution{Status: spectral.TooSlow}
	r := &route{Problem: p, Cut: c, k: k, rebuild: RebuildOf(p)}
	r.free.New = r.newWorkspace
	defer r.release()
	w, err := r.firstWindow(low, solve)
	if err != nil {
		return stopped, err
	}
	r.answer = dense.New(r.N, k)
	for range windows {
		ok, err := r.reduceParts(w)
		if err != nil {
			return stopped, err
		}
		if !ok || r.order() <= k {
			return tooSlow, nil
		}
		s, err := solve(r.assemble(), k)
		if err != nil {
			return stopped, err
		}
		if s.Status != spectral.Converged {
			return tooSlow, nil
		}
		if r.suits(w, s.Pairs) {
			if err := r.expand(s.Vectors); err != nil {
				return stopped, err
			}
			if r.rebuild.Keep {
				r.rebuild.New = r.kept(w, s.Largest())
			}
			s.Vectors = r.answer
			return s, nil
		}
		w = w.around(r.wanted(s.Values), r.Scale())
		w.tolerance = r.partTolerance(s.Largest())
		clear(r.parts)
	}
	return tooSlow, nil
}

// firstWindow returns that of the spaces which the cut inherits, and takes those over; or else a guess.
func (r *route) firstWindow(low float64, solve Solver) (window, error) {
	if old := r.inherited; old != nil && old.window.tolerance <= looseTop*r.partTolerance(old.top) {
		r.parts = old.parts
		return old.window, nil
	}
	w, err := r.guessWindow(low, solve)
	w.tolerance = r.partTolerance(max(math.Abs(w.low), math.Abs(w.high)) / looseTop)
	r.parts = make([]*reduced, len(r.pieces))
	return w, err
}

// wanted returns the values that a window must hold. A Laplacian's null vector is in the basis anyway.
func (r *route) wanted(values []float64) []float64 {
	if r.Null() != nil {
		return values[1:]
	}
	return values
}

// suits reports whether the parts' spaces were made for the pairs that they gave, and accurately enough.
func (r *route) suits(w window, found spectral.Pairs) bool {
	wanted, largest := r.wanted(found.Values), found.Largest()
	accurate := len(wanted) == 0 || w.tolerance <= looseTop*r.partTolerance(largest)
	return w.holds(wanted) && accurate && r.drift() <= looseTop*mostDrift(r.Tolerance, largest)
}

// partTolerance returns the residual that a part works to, where Λ is largest.
func (r *route) partTolerance(largest float64) float64 {
	const share = 0.15 // leaves room for a vector that is large on a boundary; a decade costs a few vectors
	return share * r.Margin * r.ResidualBound(largest)
}

func (r *route) release() {
	r.releaseSpaces()
	for _, work := range r.free.Items() {
		work.release()
	}
}

func (r *route) releaseSpaces() {
	for _, work := range r.free.Items() {
		for _, slab := range work.slabs {
			mem.Release(r.Arena(), slab)
		}
		work.slabs = nil
	}
}

// eachPart runs a step for every part, in parallel. Each has a workspace whose scratch arena is empty.
func (r *route) eachPart(step func(number int, work *workspace) error) error {
	return par.First(par.Map(r.Pool, len(r.pieces), 1, func(number, _ int) error {
		if err := r.Err(); err != nil {
			return err
		}
		work := r.free.Take()
		defer r.free.Return(work)
		defer work.step.Arena().Reset()
		return step(number, work)
	}))
}

// lowRankNorm returns a bound on the norm of a matrix's low-rank term.
func lowRankNorm(a *operator.Symmetric) float64 {
	if a.UV.Rows == 0 {
		return 0
	}
	return length(a.UV.Row(0)) * length(a.UV.Row(1))
}

// reduceParts does the parts that have no space. It reports false if one's would be too large.
func (r *route) reduceParts(w window) (bool, error) {
	w.scale = r.Scale()
	w.lowRank = lowRankNorm(r.Matrix)
	r.releaseSpaces()
	var tooLarge atomic.Bool
	var solved atomic.Int64
	err := r.eachPart(func(number int, work *workspace) error {
		err := r.Report("parts", float64(number)/float64(len(r.pieces)))
		if err != nil || tooLarge.Load() || r.parts[number] != nil {
			return err
		}
		p, err := r.open(work.step, r.Matrix, number)
		defer p.close()
		if err != nil {
			return err
		}
		part, q, err := p.reduce(w, work)
		if part == nil {
			tooLarge.Store(true)
			return err
		}
		if r.rebuild.Keep {
			part.rest = slices.Clone(q.Data)
		} else {
			part.rest = work.store(r.answer, r.pieces[number].vertices, q.Data)
		}
		r.parts[number] = part
		solved.Add(width * int64(p.solves) * int64(p.n))
		return nil
	})
	if err != nil || tooLarge.Load() {
		return false, err
	}
	r.Tally.Spend(int(math.Ceil(float64(solved.Load()) / float64(r.N))))
	r.Tally.Factorisations.Add(1)
	return true, nil
}

// offsets returns where each part's rows start in the projected matrix, after the interface's; and then its order.
func (r *route) offsets() []int {
	offsets := []int{len(r.shared)}
	for i, part := range r.parts {
		offsets = append(offsets, offsets[i]+len(part.values))
	}
	return offsets
}

// order returns that of the projected matrix.
func (r *route) order() int { return r.offsets()[len(r.parts)] }

// assemble returns VᵀAV.
func (r *route) assemble() *operator.Symmetric {
	shared, place := r.shared, r.place
	offsets, n := r.offsets(), r.order()
	a := &operator.Symmetric{UV: dense.New(r.Matrix.UV.Rows, n), Norm: r.Norm, Floor: r.Matrix.Floor}
	for row := range a.UV.Rows {
		copy(a.UV.Row(row), sparse.Gather(r.Matrix.UV.Row(row), shared))
	}
	if null := r.Null(); null != nil {
		a.Null = sparse.Gather(null, shared)
	}
	var entries sparse.Triplets
	between := r.Matrix.Sparse.SubAt(r.Pool, shared, place)
	for i := range between.Rows {
		idx, val := between.Row(i)
		for q, j := range idx {
			entries.Add(i, int(j), val[q])
		}
	}
	for number, part := range r.parts {
		first := offsets[number]
		a.UV.Columns(first, offsets[number+1]).Copy(part.lowRank.N())
		a.Null = append(a.Null, part.null...)
		for i, value := range part.values {
			entries.Add(first+i, first+i, value)
			for column, entry := range part.coupling.Row(i) {
				j := int(place[r.pieces[number].boundary[column]])
				entries.Add(first+i, j, entry)
				entries.Add(j, first+i, entry)
			}
		}
	}
	a.Sparse = entries.Compress(r.Pool, n, n)
	return a
}

// expand sets the answer to V·y.
func (r *route) expand(y dense.Matrix) error {
	for at, v := range r.shared {
		copy(r.answer.Row(int(v)), y.Row(at))
	}
	offsets := r.offsets()
	return r.eachPart(func(number int, work *workspace) error {
		part, vertices := r.parts[number], r.pieces[number].vertices
		q := work.restore(r.answer, vertices, part)
		part.expand(scratch{work.step.Arena()}, r.answer, q, y.Band(offsets[number], offsets[number+1]), vertices)
		return nil
	})
}
