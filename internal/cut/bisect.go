package cut

import (
	"math/rand/v2"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// coarsestHalves is the size at which a bisection starts from scratch.
const coarsestHalves = 40

func allVertices(n int) []int32 {
	all := make([]int32, n)
	for v := range all {
		all[v] = int32(v)
	}
	return all
}

// limits returns how heavy two sides may be, if the first should have the given share.
func (g *Graph) limits(share, slack float64) []int {
	return []int{int(share*(1+slack)*float64(g.total)) + 1, int((1-share)*(1+slack)*float64(g.total)) + 1}
}

// grow starts with every vertex on side 1, and moves the best ones to side 0, from a random
// seed, until that has its share. It returns the cost of the cut.
func (e *exchange) grow(rng *rand.Rand) (cost int) {
	e.queues[1].reset()
	e.touched, e.moves = e.touched[:0], e.moves[:0]
	for v := range e.part {
		e.part[v] = 1
	}
	e.loads = [2]int{0, e.total}
	for next := rng.IntN(e.Len()); e.room(0) > e.room(1) && len(e.moves) < e.Len()-1 || len(e.moves) == 0; {
		if len(e.moves) > 0 && e.pool.Cancelled() {
			break
		}
		m, ok := e.top(1)
		if ok {
			cost -= int(m.gain())
			e.shift(m.vertex, 1)
			continue
		}
		next = (next + 1) % e.Len()
		if e.state[next].seen == unseen {
			e.consider(int32(next), 1, true)
		}
	}
	e.forget()
	return cost
}

// firstCut returns the best of some grown and refined bisections.
func (g *Graph) firstCut(p *par.Pool, rng *rand.Rand, most []int, tries int) (side []int32) {
	e := exchange{division: newDivision(p, g, make([]int32, g.Len()), nil, most), parts: [2]int32{0, 1}}
	var best standing
	var boundary []int32
	for try := range tries {
		cost := e.grow(rng)
		var gain int
		gain, boundary = e.refine(append(boundary[:0], e.touched...), 2, 8)
		if try == 0 || e.standing(gain-cost).beats(best) {
			best = e.standing(gain - cost)
			side = append(side[:0], e.part...)
		}
	}
	return side
}

// bisect cuts a graph in two, and returns each vertex's side, or nil if cancelled.
func bisect(j *job.Job, g *Graph, rng *rand.Rand, share, slack float64, tries int) []int32 {
	levels := coarsen(j, g, coarsestHalves, rng.Uint32(), true)
	if j.Err() != nil {
		return nil
	}
	// Coarse vertices are too heavy for a tight balance, which finer levels can mend.
	limits := func(l level) []int { return l.limits(share, max(slack, 2/float64(l.Len()))) }
	coarsest := levels[len(levels)-1]
	side := coarsest.firstCut(j.Pool, rng, limits(coarsest), tries)
	boundary := allVertices(coarsest.Len())
	var e exchange
	for _, l := range slices.Backward(levels[:len(levels)-1]) {
		if j.Err() != nil {
			return nil
		}
		side, boundary = l.project(j.Pool, side, boundary)
		e.begin(newDivision(j.Pool, l.Graph, side, l.loads(side, 2), limits(l)), [2]int32{0, 1})
		_, boundary = e.refine(boundary, 3, patience(len(boundary)))
	}
	return side
}

// patience is how many moves without gain a pass tries, on a cut with so many vertices.
func patience(boundary int) int {
	const least, most = 8, 200 // a short border needs a few moves to climb out; a long one gains no more
	return min(least+boundary/2, most)
}

// divider cuts a graph into many parts by repeated bisection.
type divider struct {
	*job.Job
	part  []int32
	slack float64 // of each bisection
	try   uint64
	// careful is the weight above which a piece is bisected several times.
	careful int
}

// halve returns a bisection that gives the first side a share of the weight, or nil if cancelled.
func (d divider) halve(g *Graph, stream uint64, share float64) []int32 {
	const firstCuts = 3
	once := func(try uint64) []int32 { return bisect(d.Job, g, d.Rand(try<<60^stream), share, d.slack, firstCuts) }
	if g.total <= d.careful {
		return once(d.try)
	}
	sides := par.Map(d.Pool, carefulTries, 1, func(try, _ int) []int32 { return once(uint64(try)) })
	if d.Err() != nil {
		return nil
	}
	all := allVertices(g.Len())
	costs := par.Fill(nil, len(sides), func(try int) int { return g.cutCost(sides[try], all) })
	return sides[slices.Index(costs, slices.Min(costs))]
}

// divide gives g the parts from first to first+count. vertices says where in part each vertex's answer goes.
func (d divider) divide(g *Graph, vertices []int32, first, count int) {
	if count == 1 || g.Len() <= 1 || d.Err() != nil {
		for _, v := range vertices {
			d.part[v] = int32(first)
		}
		return
	}
	counts := [2]int{count / 2, count - count/2}
	side := d.halve(g, uint64(first)<<30^uint64(count), float64(counts[0])/float64(count))
	if d.Err() != nil {
		return
	}
	halves, members := g.Split(nil, side)
	d.For(2, func(s int) {
		for at, v := range members[s] {
			members[s][at] = vertices[v]
		}
		d.divide(halves[s], members[s], first+s*counts[0], counts[s])
	})
}
