package streamed

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/eigenwalk/eigenwalk/internal/cut"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// sweepParts are handled in one sweep, with a bit for each in a vertex's word.
const sweepParts = 64

// Split cuts any graph into balanced parts, however long the cut. Each so many consecutive vertices stay together. It
// returns each vertex's part, in the job's arena.
func (g *Graph) Split(parts, together int, memory float64) ([]int32, error) {
	const slack = 0.03 // as in package partition
	c, err := g.shrink(parts, together, g.spare(memory))
	if err != nil {
		return nil, err
	}
	defer mem.Release(g.Arena(), c.size)
	if err := sparse.CheckCount("the number of parts", parts, len(c.size)); err != nil {
		return nil, err
	}
	ofCluster, err := cut.Parts(g.Job, c.small, parts, slack)
	if err != nil {
		return nil, err
	}
	for v, cluster := range c.of {
		c.of[v] = ofCluster[cluster]
	}
	return c.of, nil
}

// Overlap says how parts are extended by the vertices that they reach.
type Overlap struct {
	Steps  int
	Growth int // a step that would make a part more than so many times its size is not taken
}

// Extract extends each part, and stores the edges among its vertices under a prefix, with their ends as in the whole
// graph. It shows keep each part's vertices, in rising order, and where its edges are.
func (g *Graph) Extract(
	prefix string, part []int32, parts int, o Overlap, memory float64, keep func(int, []int32, Edges) error,
) error {
	within := mem.Make[uint64](g.Arena(), g.N)
	defer mem.Release(g.Arena(), within)
	for first := 0; first < parts; first += sweepParts {
		for v, p := range part {
			within[v] = 1 << uint32(int(p)-first) // 0 for the parts of other sweeps
		}
		if err := g.spread(within, o); err != nil {
			return err
		}
		edges, err := g.induce(fmt.Sprint(prefix, "-", first), within, memory)
		if err != nil {
			return err
		}
		var members [sweepParts][]int32
		for v, word := range within {
			eachBit(word, func(bit int) { members[bit] = append(members[bit], int32(v)) })
		}
		for bit := range min(sweepParts, parts-first) {
			if err := keep(first+bit, members[bit], edges[bit]); err != nil {
				return err
			}
		}
	}
	return nil
}

func eachBit(word uint64, visit func(bit int)) {
	for ; word != 0; word &= word - 1 {
		visit(bits.TrailingZeros64(word))
	}
}

func countBits(words []uint64) (counts [sweepParts]int) {
	for _, word := range words {
		eachBit(word, func(bit int) { counts[bit]++ })
	}
	return counts
}

// spread passes each vertex's bits along its edges, a step in each pass.
func (g *Graph) spread(within []uint64, o Overlap) error {
	reached := mem.Make[uint64](g.Arena(), g.N)
	defer mem.Release(g.Arena(), reached)
	sizes := countBits(within)
	last, growing := sizes, ^uint64(0)
	for step := 0; step < o.Steps && growing != 0; step++ {
		copy(reached, within)
		err := g.eachEdge("extending the parts", func(rows, cols []int32) {
			for at, row := range rows {
				reached[cols[at]] |= within[row]
			}
		})
		if err != nil {
			return err
		}
		counts := countBits(reached)
		for bit, count := range counts {
			if count > o.Growth*sizes[bit] || count == last[bit] {
				growing &^= 1 << bit
			}
		}
		last = counts
		for v := range within {
			within[v] |= reached[v] & growing
		}
	}
	return nil
}

// induce stores each edge with every part that has both its ends.
func (g *Graph) induce(prefix string, within []uint64, memory float64) ([]Edges, error) {
	b := g.newBatch(prefix, sweepParts, memory)
	defer b.release()
	err := g.each("sorting the edges by part", true, func(chunk sparse.Triplets) error {
		for at, weight := range chunk.Val {
			row, col := chunk.Row[at], chunk.Col[at]
			eachBit(within[row]&within[col], func(bit int) { b.add(int32(bit), row, col, weight) })
		}
		return b.err
	})
	b.flush()
	return b.edges, cmp.Or(err, b.err)
}
