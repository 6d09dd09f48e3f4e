package lanczos

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

// promptWork is the most multiply-adds that forming the best pairs may take after a cancellation.
// It is about a twentieth of a second.
const promptWork = 3e8

// search gathers the k smallest eigenpairs in rounds. Each round is a Lanczos run, orthogonal to
// the pairs that earlier ones locked.
type search struct {
	*spectral.Problem
	k     int
	f     Transform
	order []int32
	basis basis

	values  []float64 // of the locked pairs, ascending
	columns []int     // of their vectors, in the locked blocks
	certain float64   // every eigenvalue below this is locked
	next    float64   // the last round's first value that was not locked

	randomBlocks int
}

// Smallest finds the k smallest eigenpairs, and releases f. It returns a solution even with an error.
func Smallest(p *spectral.Problem, k int, f Transform) (spectral.Solution, error) {
	traits := f.Traits()
	s := &search{Problem: p, k: k, f: f, order: traits.Order, certain: math.Inf(-1), next: math.Inf(1)}
	s.basis = basis{Job: p.Job, arena: p.Workspaces(), n: p.N, rows: traits.Rows, mass: traits.Mass}
	s.basis.bands.New = func() Block { return dense.New(sweepRows, Width) }
	s.lockNull()
	s.lockDeflated()
	status, err := s.run()
	s.basis.release()
	f.Release()
	defer s.basis.free(s.basis.locked)
	if !s.hasTimeToFinish() {
		return spectral.Solution{Status: spectral.Stopped}, s.Err()
	}
	if status == spectral.NoRoom || status == spectral.TooSlow {
		return spectral.Solution{Status: status}, err
	}
	return s.collect(status), err
}

// run does rounds until the k smallest pairs, and the gap after them, are established.
func (s *search) run() (spectral.Status, error) {
	start := s.warmStart()
	for gapKnown := false; !gapKnown || s.missing() > 0; {
		want := max(s.k-len(s.values), min(Width, s.missing()), 1)
		if !HasRoom(s.room(), want) {
			return spectral.NoRoom, nil
		}
		advice, err := s.f.Prepare(s.values, want)
		if err != nil {
			return spectral.Stopped, err
		}
		if advice == Abandon {
			return spectral.TooSlow, nil
		}
		if start.Data == nil {
			start = s.randomBlock()
		}

		r, end, err := s.round(start, want)
		switch end {
		case converged:
			s.lockConverged(s.basis.extract(s.eigenvectors(r)), r.Lambda[:r.Converged])
			gapKnown = s.establish(r)
			start = Block{}
		case retuned:
			start = s.lockAndMix(r)
			gapKnown = false
		case abandoned:
			return spectral.TooSlow, nil
		case stopped:
			s.lockUnconverged(r)
			return spectral.Stopped, err
		}
	}
	return spectral.Converged, nil
}

func (s *search) randomBlock() Block {
	w := s.basis.take()
	s.basis.randomise(w)
	s.randomBlocks++
	return w
}

// lockAndMix locks the converged pairs. It returns a block that mixes the other wanted Ritz vectors,
// so that the next round keeps what this one has gained; or no block, if that must be random.
func (s *search) lockAndMix(r *Ritz) Block {
	blocks := par.Pieces(r.Converged, Width)
	kept := s.eigenvectors(r)
	weights := dense.New((blocks+1)*Width, kept.Cols)
	weights.Band(0, r.Converged).Copy(kept.N())
	rest := r.vectors.Band(r.Converged, min(r.Want+Width, r.vectors.Rows))
	mix := dense.New(Width, rest.Rows)
	s.basis.randomise(mix)
	dense.Mul(s.Pool, weights.Slice(blocks*Width, weights.Rows, 0, rest.Cols), mix.N(), rest.N())
	vectors := s.basis.extract(weights)
	s.lockConverged(vectors[:blocks], r.Lambda[:r.Converged])
	s.establish(r)
	if r.Converged > 0 {
		// The mix has no trace of further copies of what was just locked.
		s.basis.spare = append(s.basis.spare, vectors[blocks])
		return Block{}
	}
	return vectors[blocks]
}

// lockUnconverged locks the best pairs of a round that stopped.
func (s *search) lockUnconverged(r *Ritz) {
	if r == nil || !s.hasTimeToFinish() {
		return
	}
	count := min(r.Want, r.vectors.Rows)
	s.lock(s.basis.extract(r.vectors.Band(0, count)), r.Lambda[:count])
}

// hasTimeToFinish reports whether forming the pairs would keep no cancelled caller waiting.
func (s *search) hasTimeToFinish() bool {
	return s.Err() == nil || float64(s.N)*float64(s.k)*float64(Width*Blocks(s.k)) <= promptWork
}

// collect returns the k smallest locked pairs, with their rows in the given order.
func (s *search) collect(status spectral.Status) spectral.Solution {
	count := min(s.k, len(s.values))
	out := spectral.Solution{Status: status, Next: s.next, RandomBlocks: s.randomBlocks}
	out.Values = s.values[:count:count]
	out.Vectors = dense.New(s.N, count)
	if len(s.values) > count {
		out.Next = min(out.Next, s.values[count])
	}
	sources := make([][]float64, count)
	for c, column := range s.columns[:count] {
		sources[c] = s.basis.locked[column/Width].Data[column%Width:]
	}
	s.Ranges(s.N, spectral.RowGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := out.Vectors.Row(spectral.VertexAt(s.order, i))[:len(sources)]
			for c, source := range sources {
				row[c] = source[i*Width]
			}
		}
	})
	return out
}
