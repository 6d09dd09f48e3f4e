package eigs

import (
	"math"
	"runtime/debug"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

const (
	// resolved is how many residuals apart a block's worth of values must be, before we trust that
	// no more hide among them. A block that mixes a larger cluster has residuals near its width.
	resolved = 30
	// stagnation is how many restarts may pass without a tenfold gain.
	stagnation = 2000
)

// reading is what the Ritz pairs say about A at one moment of a round.
type reading struct {
	*ritz
	lambda, residual []float64 // of A, for the pairs that have vectors

	want, steps, restarts int
	full                  bool    // the basis is about to restart
	converged             int     // the first pairs that meet their tolerances
	blocked               bool    // rounding from those keeps the next from converging
	worst                 float64 // the largest residual of a wanted pair, over its tolerance
}

// round runs Lanczos for the want smallest pairs not yet found, from seed or else a random block,
// and locks those that converge. If it ends early to retune, it may return a seed for the next
// round. open says that another round is needed even if no pair is missing, to learn the gap.
func (s *searcher) round(want int, seed block) (next block, open bool, err error) {
	capacity, err := s.capacity(want)
	if err != nil {
		return block{}, false, err
	}
	if seed.Data == nil {
		seed = s.space.take()
		s.space.randomise(seed)
		s.rounds++
	}
	s.space.start(seed, capacity)
	keep := par.Pieces(want, panel)
	keep += (capacity - keep) * 2 / 5
	restarts, unchecked, best, bestAt := 0, 0.0, math.Inf(1), 0
	var r *reading
	for steps := 1; ; steps++ {
		if err := s.Err(); err != nil {
			return block{}, false, s.salvage(r, err)
		}
		s.space.expand(s.f.apply)
		cost, applyCost := s.f.spent()
		full, limited := len(s.space.v) == capacity, s.options.MaxProducts > 0 && cost.Products >= s.options.MaxProducts
		// Reading the Ritz pairs may take a fifth of the time.
		if unchecked += applyCost + sweepCost*float64(s.n*len(s.space.v)); !full && !limited && (steps < 2 || unchecked < 4*denseCost(s.space.size())) {
			continue
		}
		latest, err := s.read(want, max(want+panel+1, keep*panel))
		if err != nil {
			return block{}, false, s.salvage(r, err)
		}
		r, unchecked = latest, 0
		r.steps, r.restarts, r.full = steps, restarts, full
		if r.worst < best/10 {
			best, bestAt = r.worst, restarts
		}
		_ = s.Report("eigenvectors", (float64(s.k-s.missing()+r.converged)+0.2*float64(min(s.space.size(), want)))/(1.2*float64(s.k)))
		if r.converged == want || r.blocked {
			return block{}, s.keepConverged(r), nil
		}
		if limited || restarts-bestAt > stagnation {
			return block{}, false, s.salvage(r, errLimit)
		}
		if again, err := s.f.retune(r); err != nil {
			return block{}, false, s.salvage(r, err)
		} else if again {
			return s.reseed(r), true, nil
		}
		if full {
			s.space.shrink(r.ritz, keep)
			r, restarts = nil, restarts+1
		}
	}
}

// capacity returns the size of the basis in blocks: the best that the space and memory allow.
func (s *searcher) capacity(want int) (int, error) {
	const roomy = 6e9 // bytes; past this, more restarts are a better price than more memory
	blocks := min(basisBlocks(want), s.room()/panel-3, max(leastBasisBlocks(want), int(roomy/(8*panel*float64(s.n)))-len(s.space.locked)))
	if basisBytes(s.n, s.k, blocks) > roomy {
		debug.FreeOSMemory() // earlier stages leave gigabytes of garbage, in pieces too small to release
	}
	cost, _ := s.f.spent()
	factor := 10 * float64(cost.FactorEntries)
	held := factor + 8*panel*float64(s.n)*float64(len(s.space.locked)+len(s.space.v)+len(s.space.spare))
	for {
		err := s.FitsHolding("the Lanczos basis", basisBytes(s.n, s.k, blocks+len(s.space.locked))+factor, held)
		if err == nil || blocks <= leastBasisBlocks(want) {
			return max(blocks, leastBasisBlocks(want)), err
		}
		blocks = blocks * 7 / 8
	}
}

// read judges the first count Ritz pairs.
func (s *searcher) read(want, count int) (*reading, error) {
	pairs, err := s.space.project(count)
	if err != nil {
		return nil, err
	}
	count = pairs.vectors.Rows
	r := &reading{ritz: pairs, want: want, lambda: make([]float64, count), residual: make([]float64, count)}
	noise := make([]float64, count)
	for i := range count {
		r.lambda[i], r.residual[i], noise[i] = s.f.estimate(r.theta[i], pairs.residual(i), r.theta[0])
	}
	for i := range min(want, count) {
		// Each pair is held to the least Λ that could include it, since later rounds may lower Λ.
		largest := s.magnitude(r.lambda[0], r.lambda[i])
		tolerance := s.pairTolerance(largest, r.blockWidth(i))
		if r.worst = max(r.worst, r.residual[i]/tolerance); i > r.converged {
			continue
		}
		if i > 0 && noise[i] > s.residualTolerance(largest) {
			r.blocked = true
		} else if r.residual[i] <= tolerance && !math.IsInf(r.lambda[i], 0) {
			r.converged++
		}
	}
	return r, nil
}

// blockWidth returns the least spread of a block's worth of consecutive values that include value i.
func (r *reading) blockWidth(i int) float64 {
	width := math.Inf(1)
	for first := max(0, i-panel+1); first <= i && first+panel <= len(r.lambda); first++ {
		if spread := r.lambda[first+panel-1] - r.lambda[first]; spread < width {
			width = spread
		}
	}
	return width
}

// keepConverged locks the converged pairs and ends the round. It reports whether more copies of
// the k-th value may remain, though none has been seen.
func (s *searcher) keepConverged(r *reading) (open bool) {
	s.lock(s.space.harvest(s.eigenvectors(r.ritz, r.converged, s.f.purifies())), r.lambda[:r.converged])
	return s.establish(r)
}

// establish records what the converged pairs prove: that nothing is missing below the last of
// them, or below the first cluster that is as large as a block.
func (s *searcher) establish(r *reading) (open bool) {
	if r.converged == 0 {
		return true
	}
	s.certain, s.next = r.lambda[r.converged-1], math.Inf(1)
	if r.converged < len(r.lambda) {
		s.next = r.lambda[r.converged]
	}
	for first := 0; first+panel <= r.converged; first++ {
		low, high := r.lambda[first], r.lambda[first+panel-1]
		if high-low <= resolved*slices.Max(r.residual[first:first+panel])+s.valueTolerance(s.magnitude(low, low))/2 {
			s.certain = low
			return s.missing() == 0
		}
	}
	return r.converged == len(r.lambda) && s.missing() == 0
}

// reseed locks the converged pairs and ends the round. It returns a block that mixes the other
// wanted Ritz vectors, so that the next round keeps what this one has gained.
func (s *searcher) reseed(r *reading) block {
	blocks := par.Pieces(r.converged, panel)
	kept := s.eigenvectors(r.ritz, r.converged, s.f.purifies())
	weights := dense.New((blocks+1)*panel, kept.Cols)
	weights.Band(0, r.converged).Copy(kept.N())
	rest := r.vectors.Band(r.converged, min(r.want+panel, r.vectors.Rows))
	mix := dense.New(panel, rest.Rows)
	s.space.randomise(mix)
	dense.Mul(s.Pool, weights.Slice(blocks*panel, weights.Rows, 0, rest.Cols), mix.N(), rest.N())
	harvest := s.space.harvest(weights)
	s.lock(harvest[:blocks], r.lambda[:r.converged])
	s.establish(r)
	if r.converged > 0 {
		// The mix has no trace of further copies of what was just locked.
		s.space.spare = append(s.space.spare, harvest[blocks])
		return block{}
	}
	return harvest[blocks]
}

// salvage locks the best pairs of the last reading, converged or not, and returns err.
func (s *searcher) salvage(r *reading, err error) error {
	if r != nil {
		count := min(r.want, len(r.lambda))
		s.lock(s.space.harvest(r.vectors.Band(0, count)), r.lambda[:count])
	}
	return err
}
