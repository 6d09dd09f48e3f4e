package cut

import (
	"github.com/eigenwalk/eigenwalk/internal/job"
)

// A piece with more than one in carefulShare of a graph's weight gets the best of carefulTries bisections. The first
// few separators set the size of a factor.
const carefulShare, carefulTries = 12, 6

// Nested halves a graph, and each half again, to a depth. A vertex's part has a bit for each halving, with the
// first one highest. Each half is within the fraction slack of an even share, and a part may be empty.
func Nested(j *job.Job, g *Graph, depth int, slack float64) ([]int32, error) {
	part := make([]int32, g.Len())
	divider{
		Job:     j,
		part:    part,
		slack:   slack,
		careful: g.total / carefulShare,
	}.divide(
		g,
		allVertices(len(part)),
		0,
		1<<depth,
	)
	return part, j.Err()
}

// Refine shortens the borders between k parts, none of which gains more than the fraction slack of its weight.
func Refine(j *job.Job, g *Graph, part []int32, k int, slack float64) error {
	const rounds = 4 // later ones gain under 1%
	load := g.loads(part, k)
	most := make([]int, k)
	for p, weight := range load {
		most[p] = weight + int(slack*float64(weight))
	}
	r := &refiner{division: newDivision(j.Pool, g, part, load, most), affordable: 2 * g.entries}
	r.boundary = allVertices(g.Len())
	for range rounds {
		r.refine()
	}
	return j.Err()
}
