package passes

import (
	"cmp"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/ldl"
)

// askToCount places the test's shift below the last value, by no more than the accuracy of a value.
func (c *coordinator) askToCount() error {
	s := &c.Search
	_, accuracy := c.bounds()
	s.Test = c.wanted()[c.K-1] - s.Depth*accuracy
	if c.K <= c.Components {
		s.Test = firstShift
	}
	return c.ask(counting, 0)
}

// leader is the first entry of a vector that is large enough to set its sign.
type leader struct {
	Vertex   int32
	Negative bool
}

// count gives the part's share of the inertia, which for the low-rank term is a projection on the known vectors.
// It also finds the part's leaders.
func (e *element) count() (o outcome, err error) {
	o.Pivots = e.pivots
	o.Leaders, err = e.leaders()
	if err != nil || !e.teleports() {
		return o, err
	}
	known := e.known(0)
	s, err := e.newSpace(known.Cols)
	if err != nil {
		return o, err
	}
	if err := s.hold(known); err != nil {
		return o, err
	}
	o.Projection = s.project(known)
	return o, nil
}

func (e *element) leaders() ([]leader, error) {
	var expanded outcome
	if err := e.Load(e.name(outcomes, e.VectorsIn), &expanded); err != nil {
		return nil, err
	}
	found := slices.Repeat([]leader{{Vertex: math.MaxInt32}}, e.K)
	var sought []int
	for i, peak := range expanded.Check.Peaks {
		if peak >= e.Search.Leading[i] {
			sought = append(sought, i)
		}
	}
	r := e.Open(e.name(vectors, e.VectorsIn))
	e.eachRow(r, e.K, func(v int, row []float64) bool {
		sought = slices.DeleteFunc(sought, func(i int) bool {
			found[i] = leader{e.vertices[v], row[i] < 0}
			return math.Abs(row[i]) >= e.Search.Leading[i]
		})
		return len(sought) > 0
	})
	return found, r.Close()
}

// afterCounting ends the job if no eigenvalue was skipped. Otherwise the search goes on, wider and stirred.
func (c *coordinator) afterCounting() error {
	const shallower, leastDepth = 0.8, 0.5 // move a shift at which the factorisation is unstable
	s, ended := &c.Search, c.Pass.Number-1
	c.discard(complements, ended)
	s.Cost.Factorisations++
	h, err := c.compress(c.last, ended, s.Test)
	if err != nil {
		return err
	}
	if !c.trusts(h.pivots) {
		s.Depth *= shallower
		if s.Depth < leastDepth {
			return invalid("the graph", "has a last wanted eigenvalue that rounding keeps from being counted; change k")
		}
		return c.askToCount()
	}
	found, _ := slices.BinarySearch(c.wanted(), s.Test)
	if skipped := h.below() - found; skipped > 0 && s.Test > 0 {
		c.discard(vectors, c.VectorsIn)
		s.Strictness *= tightening
		return c.widen(kernel.Panel)
	}
	if err := c.fixSigns(); err != nil {
		return err
	}
	c.discard(spaces, c.SpacesIn)
	c.discard(complements, c.ComplementsIn)
	return c.finish()
}

// trusts reports whether rounding has left the count right. A part's own eigenvalue near the shift makes pivots grow,
// but only on the interface, where a vector has about that share of its weight.
func (c *coordinator) trusts(p ldl.Pivots) bool {
	const roundoff = 0x1p-53
	_, accuracy := c.bounds()
	share := float64(len(c.between.Vertices)) / float64(c.N)
	return p.Stable(1) || roundoff*p.Growth*share <= c.Search.Depth*accuracy
}

// fixSigns stores the rotation with the signs that make each vector's leader positive.
func (c *coordinator) fixSigns() error {
	var rotation dense.Matrix
	if err := c.Load(finishes.name(c.VectorsIn, 0), &rotation); err != nil {
		return err
	}
	for i := range c.K {
		first := slices.MinFunc(c.last, func(a, b outcome) int {
			return cmp.Compare(a.Leaders[i].Vertex, b.Leaders[i].Vertex)
		})
		if first.Leaders[i].Negative {
			rotation.Columns(i, i+1).Scale(-1)
		}
	}
	return c.Save(finishes.name(c.Pass.Number, 0), rotation)
}
