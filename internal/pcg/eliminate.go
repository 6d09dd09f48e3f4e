package pcg

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

const (
	none = -1
	// edgeBytes is the size of an edge.
	edgeBytes = 24
	// stepsPerEdge is the work of eliminating an edge, in the steps of a par.Watch.
	stepsPerEdge = 16
	// mostDegree is the last degree that the queue tells apart. Beyond it the order hardly matters.
	mostDegree = 255
	// samplingStream is the job's random stream for the trees. The eigensolver counts its own from 0.
	samplingStream = 1 << 62
)

// graph is a diagonally dominant matrix, as the form Σ |w|·(xᵤ − sign(w)·xᵥ)² + Σ excess·xᵥ².
// An elimination takes away more edges than it adds, so the new ones lie where the old ones did.
type graph struct {
	arena    *mem.Arena
	rng      *rand.Rand
	vertices []vertex
	edges    []edge

	// queues[d] holds the vertices whose degree was d when they were queued; none below least has any.
	queues [mostDegree + 1][]int32
	least  int

	star []spoke
	tail []float64 // the sum of the magnitudes from each spoke on
}

type vertex struct {
	excess float64
	first  int32 // edge
	degree int32 // with parallel edges
	queued int32 // the queue that holds it, or none; its entries in others are stale
	spoke  int32 // its place in the star that is being gathered, or none
}

// edge is in the lists of both its ends. One that is gone has the weight 0.
type edge struct {
	ends, next [2]int32
	weight     float64
}

// side returns which end of e is v.
func (e *edge) side(v int32) int {
	if e.ends[0] == v {
		return 0
	}
	return 1
}

// spoke joins the vertex that is being eliminated to a neighbour.
type spoke struct {
	to, edge int32
	weight   float64
}

func newGraph(j *job.Job, a *sparse.Matrix, shift float64, scales []float64) *graph {
	g := &graph{arena: j.Arena(), rng: j.Rand(samplingStream)}
	g.vertices = mem.Make[vertex](g.arena, a.Rows)
	g.edges = mem.Make[edge](g.arena, len(a.Idx)/2)[:0]
	watch := j.Watch()
	for v := range int32(a.Rows) {
		own := &g.vertices[v]
		*own = vertex{first: none, spoke: none, queued: none}
		idx, val := a.Row(int(v))
		if watch.Cancelled(len(idx)) {
			break
		}
		diagonal, others := 0.0, 0.0
		for q, u := range idx {
			weight := -val[q] * scales[u] * scales[v]
			if u == v {
				diagonal = -weight
				continue
			}
			others += math.Abs(weight)
			if u < v && weight != 0 {
				g.edges = append(g.edges, edge{weight: weight})
				g.attach(int32(len(g.edges)-1), 0, u)
				g.attach(int32(len(g.edges)-1), 1, v)
			}
		}
		// The last pivot of a singular matrix is all excess, so rounding's worth is kept.
		own.excess = max(diagonal-others-shift*scales[v]*scales[v], dense.Eps*others)
	}
	for v := range int32(a.Rows) {
		g.enqueue(v)
	}
	return g
}

func (g *graph) release() {
	mem.Release(g.arena, g.vertices)
	mem.Release(g.arena, g.edges)
}

// attach makes v one end of an edge.
func (g *graph) attach(id int32, side int, v int32) {
	e, own := &g.edges[id], &g.vertices[v]
	e.ends[side], e.next[side] = v, own.first
	own.first = id
	own.degree++
}

func (g *graph) enqueue(v int32) {
	own := &g.vertices[v]
	own.queued = min(own.degree, mostDegree)
	g.queues[own.queued] = append(g.queues[own.queued], v)
	g.least = min(g.least, int(own.queued))
}

// dequeue returns a vertex of least degree. One whose degree has risen moves only when it comes up.
func (g *graph) dequeue() int32 {
	for {
		queue := g.queues[g.least]
		if len(queue) == 0 {
			g.least++
			continue
		}
		v := queue[len(queue)-1]
		g.queues[g.least] = queue[:len(queue)-1]
		switch own := &g.vertices[v]; {
		case int(own.queued) != g.least:
		case min(own.degree, mostDegree) > own.queued:
			g.enqueue(v)
		default:
			own.queued = none
			return v
		}
	}
}

// eliminateNext eliminates a vertex. It returns its pivot, and its edges until the next call.
func (g *graph) eliminateNext() (v int32, pivot float64, star []spoke) {
	v = g.dequeue()
	star = g.gather(v)
	slices.SortFunc(star, func(a, b spoke) int { return cmp.Compare(math.Abs(a.weight), math.Abs(b.weight)) })
	g.tail = slices.Grow(g.tail[:0], len(star)+1)[:len(star)+1]
	g.tail[len(star)] = 0
	for i, s := range slices.Backward(star) {
		g.tail[i] = g.tail[i+1] + math.Abs(s.weight)
	}
	excess := g.vertices[v].excess
	pivot = cmp.Or(g.tail[0]+excess, 1) // a row of zeros is left alone

	// The clique joins spokes i and j by wᵢwⱼ/pivot. Each gives all that it has for the heavier ones
	// to one of them, chosen by weight.
	for i, s := range star {
		e, neighbour := &g.edges[s.edge], &g.vertices[s.to]
		neighbour.excess += math.Abs(s.weight) / pivot * excess
		neighbour.spoke = none
		if i == len(star)-1 {
			e.weight = 0
			neighbour.degree--
		} else {
			partner := star[g.choose(i+1)]
			e.weight = s.weight * math.Copysign(g.tail[i+1]/pivot, partner.weight)
			g.attach(s.edge, e.side(v), partner.to)
		}
		if neighbour.degree < neighbour.queued {
			g.enqueue(s.to)
		}
	}
	return v, pivot, star
}

// gather returns the edges of v, with parallel ones merged.
func (g *graph) gather(v int32) []spoke {
	star := g.star[:0]
	for next := g.vertices[v].first; next != none; {
		id, e := next, &g.edges[next]
		side := e.side(v)
		next = e.next[side]
		if e.weight == 0 {
			continue
		}
		to := e.ends[1-side]
		neighbour := &g.vertices[to]
		if neighbour.spoke == none {
			neighbour.spoke = int32(len(star))
			star = append(star, spoke{to, id, e.weight})
			continue
		}
		s := &star[neighbour.spoke]
		if s.weight < 0 != (e.weight < 0) { // what cancels stays on the diagonal
			cancelled := 2 * min(math.Abs(s.weight), math.Abs(e.weight))
			neighbour.excess += cancelled
			g.vertices[v].excess += cancelled
		}
		s.weight += e.weight
		e.weight = 0
		neighbour.degree--
	}
	g.star = star
	return star
}

// choose returns a spoke from first on, with a probability in proportion to its magnitude.
func (g *graph) choose(first int) int {
	draw := g.rng.Float64() * g.tail[first]
	lo, hi := first, len(g.tail)-2
	for lo < hi {
		if mid := (lo + hi + 1) / 2; g.tail[mid] > draw {
			lo = mid
		} else {
			hi = mid - 1
		}
	}
	return lo
}
