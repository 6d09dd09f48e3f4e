package streamed

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/cut"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

const (
	// growth is about how many clusters one round joins into one, and spread how many times the mean size one
	// may have.
	growth, spread = 3, 2
	// meanCluster is small beside a room, and leaves a graph that is cheap to cut.
	meanCluster = 48
	// clustersPerPart is the least that lets parts balance.
	clustersPerPart = 64
	// clusterBytes and linkBytes are the memory of cutting the contracted graph, for a cluster and for two that touch.
	clusterBytes, linkBytes = 1200, 150

	noChoice = math.MaxUint64
)

// clusters are small connected sets of vertices.
type clusters struct {
	of   []int32 // by vertex
	size []int32
}

// cluster contracts random edges, a round in each pass (Karger 1993; Borůvka 1926). So two clusters join the more
// likely, the more edges they share, and few span a door.
// Each so many consecutive vertices start together.
func (g *Graph) cluster(parts, together int, memory float64) (clusters, error) {
	c := clusters{mem.Make[int32](g.Arena(), g.N), mem.Make[int32](g.Arena(), par.Pieces(g.N, together))}
	for v := range c.of {
		c.of[v] = int32(v / together)
		c.size[c.of[v]]++
	}
	enough := int(min(float64(max(g.N/meanCluster, clustersPerPart*parts)), memory/clusterBytes))
	for largest := spread * growth * together; len(c.size) > enough && largest/growth < g.N; largest *= growth {
		choices, err := g.choose(c, uint64(largest))
		if err != nil {
			return c, err
		}
		joined := join(g.Arena(), choices, c.size, largest)
		mem.Release(g.Arena(), choices)
		size := mem.Make[int32](g.Arena(), joined.Count)
		for v, old := range c.of {
			c.of[v] = joined.Label[old]
			size[c.of[v]]++
		}
		mem.Release(g.Arena(), joined.Label)
		mem.Release(g.Arena(), c.size)
		c.size = size
	}
	return c, nil
}

func hash(key, salt uint64) uint64 {
	high, low := bits.Mul64(key^0x9e3779b97f4a7c15, (key+salt)*0xd1b54a32d192ed03|1)
	return high ^ low
}

// ends packs two numbers, the smaller first.
func ends(a, b int32) uint64 { return uint64(min(a, b))<<32 | uint64(max(a, b)) }

// choose returns each cluster's edge of least hash: the hash in the high half, and the other cluster in the low.
func (g *Graph) choose(c clusters, salt uint64) ([]uint64, error) {
	choices := mem.Make[uint64](g.Arena(), len(c.size))
	for at := range choices {
		choices[at] = noChoice
	}
	return choices, g.eachEdge("clustering", func(rows, cols []int32) {
		for at, row := range rows {
			a, b := c.of[row], c.of[cols[at]]
			if a != b {
				rank := hash(ends(row, cols[at]), salt) << 32
				choices[a] = min(choices[a], rank|uint64(b))
				choices[b] = min(choices[b], rank|uint64(a))
			}
		}
	})
}

// join joins each cluster to its choice, up to a size. It destroys the sizes. Those with no neighbour join each other,
// and so do small ones that chose the same full cluster, as a hub's leaves do.
func join(in *mem.Arena, choices []uint64, size []int32, largest int) graph.Components {
	forest := graph.NewForest(in, len(size))
	tryJoining := func(a, b int32, most int) bool {
		a, b = forest.Root(a), forest.Root(b)
		total := int(size[a]) + int(size[b])
		if a != b && total <= most {
			size[forest.Join(a, b)] = int32(total)
		}
		return a == b || total <= most
	}
	waiting := mem.Make[int32](in, len(size)+1) // by choice, and last for none: 1 + a cluster that was refused
	defer mem.Release(in, waiting)
	for at, choice := range choices {
		own, other := int32(at), int32(len(size))
		if choice != noChoice {
			other = int32(choice & math.MaxUint32)
			if tryJoining(own, other, largest) {
				continue
			}
		}
		if waiting[other] == 0 || !tryJoining(own, waiting[other]-1, largest/spread) {
			waiting[other] = own + 1
		}
	}
	return forest.Components()
}

// contract returns how many edges join each two clusters, in the upper triangle. If there are more than so many
// pairs, it keeps a random share of them, and whole is false.
func (g *Graph) contract(c clusters, most int) (links *sparse.Matrix, whole bool, err error) {
	counts := map[uint64]float64{}
	below := uint64(math.MaxUint64) // the hashes that are kept
	var last uint64
	run := 0.0 // edges between the last pair, which often come together
	flush := func() {
		if run > 0 && hash(last, 0) <= below {
			counts[last] += run
		}
		for len(counts) > most {
			below /= 2
			maps.DeleteFunc(counts, func(pair uint64, _ float64) bool { return hash(pair, 0) > below })
		}
		run = 0
	}
	err = g.eachEdge("contracting", func(rows, cols []int32) {
		for at, row := range rows {
			a, b := c.of[row], c.of[cols[at]]
			if a == b {
				continue
			}
			if ends(a, b) != last {
				flush()
				last = ends(a, b)
			}
			run++
		}
	})
	flush()
	var t sparse.Triplets
	for _, pair := range slices.Sorted(maps.Keys(counts)) {
		t.Add(int(pair>>32), int(pair&math.MaxUint32), counts[pair])
	}
	return t.Compress(g.Pool, len(c.size), len(c.size)), below == math.MaxUint64, err
}

// contracted is the graph of the clusters.
type contracted struct {
	clusters
	links *sparse.Matrix
	whole bool // links has every pair of clusters that touch
	small *cut.Graph
}

// shrink clusters the graph for so many parts, and contracts it, within some memory beside that for each vertex.
func (g *Graph) shrink(parts, together int, memory float64) (c contracted, err error) {
	if err := g.Fits("cutting the graph", vertexBytes*float64(g.N)); err != nil {
		return c, err
	}
	c.clusters, err = g.cluster(parts, together, memory)
	if err != nil {
		return c, err
	}
	c.links, c.whole, err = g.contract(c.clusters, int(min(math.MaxInt32, memory/linkBytes)))
	if err != nil {
		return c, err
	}
	c.small = cut.Weighted(g.Pool, c.links)
	c.small.WeighVertices(par.Fill(nil, len(c.size), func(at int) float64 { return float64(c.size[at]) }), 1)
	return c, g.Err()
}

// spare returns what some memory leaves for the small graphs.
func (g *Graph) spare(memory float64) float64 { return max(memory/4, memory-vertexBytes*float64(g.N)) }
