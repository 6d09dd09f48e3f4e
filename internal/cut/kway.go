package cut

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

const (
	// The coarsest graph has coarsestPerPart vertices for each part, or coarsestPerPartWithHubs; and at
	// least one for each mostShrinking of the finest.
	coarsestPerPart, coarsestPerPartWithHubs, mostShrinking = 30, 240, 200
	// A try at the first cut costs about tryCost passes over the coarsest graph's entries, and partEntries
	// more for each part. All tries together get one pass over the finest graph, and are at most mostTries.
	tryCost, partEntries, mostTries = 22, 100, 8
	// bisectionShare of the slack is spent on the bisections; the rest leaves refining room to move.
	bisectionShare = 0.7
)

// Parts cuts a graph into k parts, none empty and none more than the fraction slack above the
// mean weight, as far as the vertices' weights allow. It returns each vertex's part.
func Parts(j *job.Job, g *Graph, k int, slack float64) ([]int32, error) {
	if k == 1 || j.Err() != nil {
		return make([]int32, g.Len()), j.Err()
	}
	// The coarsest graph is cut by bisection, which is better but slower than refining many parts.
	// Merging around hubs hides good cuts, so there it stops sooner.
	perPart := coarsestPerPart
	if g.hasHubs() {
		perPart = coarsestPerPartWithHubs
	}
	levels := coarsen(j, g, max(perPart*k, g.Len()/mostShrinking), j.Rand(0).Uint32(), true)
	if err := j.Err(); err != nil {
		return nil, err
	}
	mean := float64(g.total) / float64(k)
	limit := max(int(math.Ceil(mean)), int(mean*(1+slack)))
	newRefiner := func(at *Graph, part []int32, load []int) *refiner {
		most := limit
		if at != g { // heavy vertices need more room to move
			most = max(limit, int(mean+float64(g.total)/float64(at.Len())))
		}
		d := newDivision(j.Pool, at, part, load, slices.Repeat([]int{most}, k))
		return &refiner{division: d, affordable: g.entries * 3 / 2}
	}
	// The first cut varies most with the seed, and it is cheap, so the best of a few is kept.
	coarsest := levels[len(levels)-1].Graph
	tries := max(1, min(mostTries, g.entries/(tryCost*(coarsest.entries+partEntries*k))))
	bisectionSlack := bisectionShare * slack / math.Ceil(math.Log2(float64(k)))
	candidates := par.Map(j.Pool, tries, 1, func(try, _ int) *refiner {
		part := make([]int32, coarsest.Len())
		divider{
			Job:     j,
			part:    part,
			slack:   bisectionSlack,
			try:     uint64(try),
			careful: g.total,
		}.divide(
			coarsest,
			allVertices(len(part)),
			0,
			k,
		)
		if j.Err() != nil {
			return nil
		}
		r := newRefiner(coarsest, part, coarsest.loads(part, k))
		r.boundary = allVertices(len(part))
		r.refine()
		return r
	})
	if err := j.Err(); err != nil {
		return nil, err
	}
	r := slices.MinFunc(candidates, func(a, b *refiner) int {
		return cmp.Compare(a.cutCost(a.part, a.boundary), b.cutCost(b.part, b.boundary))
	})

	for depth, l := range slices.Backward(levels[:len(levels)-1]) {
		if err := j.Report("partitioning", 1-float64(depth+1)/float64(len(levels))); err != nil {
			return nil, err
		}
		part, boundary := l.project(j.Pool, r.part, r.boundary)
		r = newRefiner(l.Graph, part, r.load)
		r.boundary = boundary
		r.refine()
		// A second round is cheap on a small level. An overload earns up to two more.
		if 10*l.Len() < g.Len() || r.overloaded() {
			r.refine()
			if r.overloaded() {
				r.refine()
			}
		}
	}
	if err := j.Err(); err != nil {
		return nil, err
	}
	r.enforceBalance()
	if g.uneven {
		r.tradeHeavyVertices()
	}
	return r.part, j.Err()
}

// refiner improves a division pair by pair, with disjoint pairs in parallel.
type refiner struct {
	*division
	boundary   []int32 // holds every vertex on a border
	affordable int     // the most edges that one scan of all borders may read
}

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

func (r *refiner) overloaded() bool { return slices.Max(r.load) > r.most[0] }

// cutCost returns twice the cost of a cut, given a list that holds every vertex on it.
func (g *Graph) cutCost(part, boundary []int32) (sum int) {
	for _, v := range boundary {
		adj, cost := g.edges(v)
		for q, u := range adj {
			if part[u] != part[v] {
				sum += int(costAt(cost, q))
			}
		}
	}
	return sum
}

// border is where two parts meet.
type border struct {
	parts [2]int32
	seeds []int32
}

// refine goes round all the borders once.
func (r *refiner) refine() {
	borders, work := r.borders(r.boundary)
	if r.pool.Cancelled() {
		return
	}
	if work > r.affordable && len(r.load) > 2 {
		// Nearly every vertex touches several parts, so each would be scanned many times.
		r.boundary = r.sweep()
		return
	}
	for _, batch := range schedule(borders, len(r.load)) {
		r.pool.For(len(batch), func(i int) {
			if r.pool.Cancelled() {
				return
			}
			e := exchanges.Get().(*exchange)
			b := batch[i]
			defer exchanges.Put(e)
			e.begin(r.division, b.parts)
			_, b.seeds = e.refine(b.seeds, 2, patience(len(b.seeds)))
			r.load[b.parts[0]], r.load[b.parts[1]] = e.loads[0], e.loads[1]
			e.division = nil
		})
	}
	r.boundary = r.boundary[:0]
	for _, b := range borders {
		for _, v := range b.seeds {
			if r.state[v].seen == unseen {
				r.state[v].seen = queued
				r.boundary = append(r.boundary, v)
			}
		}
	}
	for _, v := range r.boundary {
		r.state[v].seen = unseen
	}
}

// borders groups the listed vertices by the pairs of parts that they lie between. work is
// the number of edges that one scan of them all would read.
func (r *refiner) borders(boundary []int32) (borders []*border, work int) {
	type touch struct{ vertex, own, other int32 }
	index := map[[2]int32]*border{}
	last := &border{}
	for _, touches := range par.Map(r.pool, len(boundary), 1024, func(lo, hi int) (touches []touch) {
		if r.pool.Cancelled() {
			return nil
		}
		for _, v := range boundary[lo:hi] {
			own := r.part[v]
			other := own
			for _, u := range r.Neighbours(v) {
				if p := r.part[u]; p != own && p != other {
					other = p
					touches = append(touches, touch{v, own, p})
				}
			}
		}
		return touches
	}) {
		if r.pool.Cancelled() {
			break
		}
		for _, t := range touches {
			if parts := [2]int32{min(t.own, t.other), max(t.own, t.other)}; parts != last.parts {
				if last = index[parts]; last == nil {
					last = &border{parts: parts}
					index[parts] = last
					borders = append(borders, last)
				}
			}
			last.seeds = append(last.seeds, t.vertex)
			work += len(r.Neighbours(t.vertex))
		}
	}
	return borders, work
}

// schedule puts the borders into batches that share no part, longest first.
func schedule(borders []*border, parts int) (batches [][]*border) {
	slices.SortStableFunc(borders, func(a, b *border) int { return cmp.Compare(len(b.seeds), len(a.seeds)) })
	// By part: which of the first 64 batches have it, and the last batch that does.
	busy, last := make([]uint64, parts), make([]int, parts)
	for _, b := range borders {
		x, y := b.parts[0], b.parts[1]
		at := bits.TrailingZeros64(^(busy[x] | busy[y]))
		if at == 64 {
			at = max(63, last[x], last[y]) + 1
		}
		if at == len(batches) {
			batches = append(batches, nil)
		}
		busy[x] |= 1 << at
		busy[y] |= 1 << at
		last[x], last[y] = max(last[x], at), max(last[y], at)
		batches[at] = append(batches[at], b)
	}
	return batches
}
