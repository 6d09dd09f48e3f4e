package substructure

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/par"
)

const (
	// A sample has one part in sampleShare, within these limits.
	sampleShare, leastSample, mostSample = 24, 3, 12
	// A graph with so few entries in a row is nearly a tree. It factors for next to nothing, but its spaces grow
	// quickly with the window, so it repays a larger sample and a closer search.
	treeEntries, leastTreeSample = 4, 8
	// surplus allows for a sample with fewer modes than its share.
	surplus = 1.15
	// The search for a window's top starts from this share of the scale, and ends within this ratio.
	narrowest, resolution = 1e-13, 1.1
	// With fewModes in a part, its boundary sets the size of its space.
	fewModes = 3
	// A window with crowded times the modes that it needs starts too low. Each of so many zooms gains a digit.
	crowded, zooms = 4, 6
)

// window is the small data that all parts share.
type window struct {
	low, high float64 // the wanted eigenvalues lie between
	tolerance float64 // for the residual
	scale     float64 // of the matrix
	lowRank   float64 // the norm of its low-rank term
}

// sample is a few parts, which stand for all.
type sample struct {
	*route
	parts    []*part
	least    int     // of their own modes that a window must hold
	ceiling  float64 // at least the last wanted value
	treelike bool
}

// guessWindow returns one that should hold the wanted values, given a bound below them. The k-th eigenvalue is at
// most the k-th of all the parts' own (Cauchy's interlacing), and the pivots of a few parts count those.
func (r *route) guessWindow(low float64, solve Solver) (w window, err error) {
	ceiling, err := r.coarseBound(solve)
	if err != nil {
		return w, err
	}
	s := sample{route: r, ceiling: ceiling, treelike: len(r.Matrix.Sparse.Idx) <= treeEntries*r.N}
	size := max(leastSample, min(mostSample, len(r.pieces)/sampleShare))
	if s.treelike {
		size = max(size, leastTreeSample)
	}
	s.parts = make([]*part, min(len(r.pieces), size))
	errs := par.Map(r.Pool, len(s.parts), 1, func(i, _ int) (err error) {
		s.parts[i], err = r.open(r.Serial(), r.Matrix, r.atShare((float64(i)+0.5)/float64(len(s.parts))))
		return err
	})
	vertices := 0
	for _, p := range s.parts {
		defer p.close()
		vertices += p.n
	}
	if err := par.First(errs); err != nil {
		return w, err
	}
	share := float64(vertices) / float64(r.N-len(r.shared))
	s.least = int(math.Ceil(surplus * share * float64(r.k+1)))
	if low < 0 && s.count(0, narrowest*r.Scale()) == 0 { // as for most matrices whose smallest pairs are wanted
		low = 0
	}
	for zoom := 0; ; zoom++ {
		below, above, modes := s.bracket(low)
		if modes <= crowded*(s.least+len(s.parts)) || zoom == zooms {
			return window{low: low, high: low + above}, r.Err()
		}
		low += below / resolution
	}
}

// bracket returns distances from low with too few modes and with enough, and the modes at the second.
func (s *sample) bracket(low float64) (below, above float64, modes int) {
	below, above = narrowest*s.Scale(), s.Norm-low
	if bounded := (s.ceiling - low) * (1 + nudge); below < bounded && bounded < above {
		above = bounded
		if s.count(low+above, nudge*above) < s.least {
			return below, above, 0
		}
	}
	for above > resolution*below && s.Err() == nil {
		middle := math.Sqrt(below * above)
		count := s.count(low+middle, nudge*middle)
		if count < s.least {
			below = middle
			continue
		}
		above, modes = middle, count
		if few := modes < fewModes*len(s.parts); few && !s.treelike && above < 2*below { // the top hardly matters
			break
		}
	}
	return below, above, modes
}

// count returns how many modes lie below a shift, or one a few steps higher.
func (s *sample) count(shift, step float64) (count int) {
	for _, modes := range par.Map(s.Pool, len(s.parts), 1, func(i, _ int) int {
		_, modes, _, _ := s.parts[i].factorNear(shift, step, s.Scale()) // a failure only spoils the guess
		return modes
	}) {
		count += modes
	}
	return count
}

// atShare returns the part that has a given quantile of the parts' vertices.
func (c *Cut) atShare(share float64) int {
	left := int(share * float64(len(c.place)-len(c.shared)))
	part := 0
	for ; left >= len(c.pieces[part].vertices); part++ {
		left -= len(c.pieces[part].vertices)
	}
	return part
}

// holds reports whether the window has all of some values, ascending. One a little below it is served as well.
func (w window) holds(values []float64) bool {
	const slack = 0.1 // of its width
	return len(values) == 0 || values[len(values)-1] <= w.high && values[0] >= w.low-slack*(w.high-w.low)
}

// around returns the window for values of which these are upper bounds.
func (w window) around(values []float64, scale float64) window {
	if len(values) == 0 {
		return w
	}
	first, last := values[0], values[len(values)-1]
	width := max(last-min(first, w.low), narrowest*scale)
	if first < w.low {
		w.low = first - width
	}
	w.high = last + nudge*width
	return w
}
