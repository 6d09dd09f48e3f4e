package passes

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/store"
	"github.com/eigenwalk/eigenwalk/internal/streamed"
)

// safeDegree is how far from 1 a degree may be, for sums of degrees and their reciprocals to stay in range.
const safeDegree = 1e280

// coordinator is the step between two passes.
type coordinator struct {
	*session
	state
	between between
	last    []outcome // of the pass that has ended
}

// between is the interface, with what only the coordinator knows of it.
type between struct {
	streamed.Interface
	Degrees []float64
	Edges   []string // the objects that the parts' edges first came in
}

// advance turns the state before a pass into the next.
func (c *coordinator) advance(number int) error {
	if number == 0 {
		c.Scale.BytesWritten = streamed.EntryBytes * c.Graph.Entries
		if !c.Undirected {
			c.Damping = cmp.Or(c.Eta, 1)
		}
		return c.cut(nil)
	}
	if err := c.Load(stateName(number-1), &c.state); err != nil {
		return err
	}
	if err := c.Load(interfaces.name(c.CutIn, 0), &c.between); err != nil {
		return err
	}
	var err error
	c.last, err = c.outcomesOf(number - 1)
	if err != nil {
		return err
	}
	for _, o := range c.last {
		c.Scale.BytesWritten += o.Written
		c.Scale.BytesRead += o.Read
	}
	c.Pass.Number = number
	c.Obsolete = nil
	switch c.Pass.Name {
	case ordering:
		return c.afterOrdering()
	case censoring:
		return c.afterCensoring()
	case substituting:
		return c.afterSubstituting()
	case reducing, improving:
		return c.afterProjecting()
	case expanding:
		return c.afterExpanding()
	}
	return c.afterCounting()
}

func (c *coordinator) outcomesOf(pass int) ([]outcome, error) {
	loaded := make([]outcome, c.Pass.Parts)
	return loaded, c.eachPart(func(p int) error { return c.Load(outcomes.name(pass, p), &loaded[p]) })
}

func (c *coordinator) eachPart(visit func(p int) error) error {
	return par.First(par.Map(c.Pool, c.Pass.Parts, 1, func(p, _ int) error { return visit(p) }))
}

// ask sets the next pass, and guesses how many will follow it.
func (c *coordinator) ask(step string, following int) error {
	c.Pass.Name = step
	c.Pass.Expected = c.Pass.Number + 1 + following
	return c.Err()
}

// discard lets go of the objects of one kind from one pass.
func (c *coordinator) discard(k kind, pass int) {
	for p := range c.Pass.Parts {
		c.Obsolete = append(c.Obsolete, k.name(pass, p))
	}
}

// finish ends the job.
func (c *coordinator) finish() error {
	c.discard(graphs, c.CutIn)
	c.Pass = Pass{Number: c.Pass.Number, Expected: c.Pass.Number, Done: true}
	return c.Err()
}

// cut divides the kept vertices of the input, and stores the parts.
func (c *coordinator) cut(kept []bool) error {
	g := streamed.Open(c.Job, c.Client, c.Graph, kept)
	goal := c.goal(g.Summary)
	part, f, err := g.Cut(goal)
	if err != nil {
		return err
	}
	c.N = g.N
	c.CutIn = c.Pass.Number
	c.Pass.Parts = len(f.Sizes)
	c.Pass.StepBytes = 0
	for p, size := range f.Sizes {
		c.Pass.StepBytes = max(c.Pass.StepBytes, goal.PartBytes(float64(size), float64(len(f.Boundaries[p]))))
	}
	c.Scale.Parts = len(f.Sizes)
	c.Scale.Interface = len(f.Vertices)
	if err := c.storeParts(g, part, f); err != nil {
		return err
	}
	if !c.keepsInput() {
		c.Obsolete = append(c.Obsolete, c.Graph.Objects()...)
	}
	return c.ask(ordering, c.passesAfterOrdering())
}

func (c *coordinator) passesAfterOrdering() (passes int) {
	if !c.Undirected {
		passes++
	}
	if c.K > 0 {
		passes += 1 + usualRounds + 2
	}
	return passes
}

func (c *coordinator) storeParts(g *streamed.Graph, part []int32, f *streamed.Interface) error {
	edges, inside, err := g.Distribute(fmt.Sprint("edges-", c.CutIn), part, f, float64(c.Memory))
	if err != nil {
		return err
	}
	degrees, masses, err := c.degrees(g)
	if err != nil {
		return err
	}
	err = c.eachPart(func(p int) error {
		o := outline{Inside: len(inside[p]), Boundary: f.Boundaries[p], Edges: edges[p]}
		o.vertices = slices.Concat(inside[p], sparse.Gather(f.Vertices, o.Boundary))
		for _, v := range o.vertices[o.Inside:] {
			o.Owns = append(o.Owns, int(part[v]) == p)
		}
		o.degrees = sparse.Gather(degrees, o.vertices)
		if masses != nil {
			o.masses = sparse.Gather(masses, o.vertices)
		}
		return c.Put(outlines.name(c.CutIn, p), o.writeOutline)
	})
	if err != nil {
		return err
	}
	c.between = between{Interface: *f, Degrees: sparse.Gather(degrees, f.Vertices)}
	for _, e := range edges {
		c.between.Edges = append(c.between.Edges, e.Objects...)
	}
	if err := c.Save(interfaces.name(c.CutIn, 0), c.between); err != nil {
		return err
	}
	return c.Put(owners.name(c.CutIn, 0), func(w *store.Writer) {
		for band := range slices.Chunk(part, store.MergedRows(c.K)) {
			store.Write(w, band)
		}
	})
}

// degrees returns the graph's, and for the Beltrami Laplacian those of D⁻¹WD⁻¹ too. It notes their scale.
func (c *coordinator) degrees(g *streamed.Graph) (degrees, masses []float64, err error) {
	degrees, err = g.Degrees(c.Undirected, nil)
	if err != nil {
		return nil, nil, err
	}
	for v, degree := range degrees {
		if degree > safeDegree || 0 < degree && degree < 1/safeDegree {
			problem := fmt.Sprintf("has weights that sum to %g; work in passes needs them scaled nearer to 1", degree)
			return nil, nil, &eigenwalk.VertexError{Vertex: v, Problem: problem}
		}
	}
	c.Unit = 1
	if peak := slices.Max(degrees); c.Laplacian == combinatorial && peak > 0 {
		c.Unit = dense.PowerOfTwo(peak)
	}
	weighing := degrees
	if c.Laplacian == beltrami {
		masses, err = g.Degrees(true, degrees)
		weighing = masses
	}
	c.MeanDegree = math.Max(kernel.Sum(weighing)/float64(g.N), 1/safeDegree)
	return degrees, masses, err
}

// elements returns the parts' Schur complements from a pass. A failure to read one ends the job.
func (c *coordinator) elements(pass int) (list []frontal.Element[float64]) {
	for p, boundary := range c.between.Boundaries {
		if len(boundary) == 0 {
			continue
		}
		list = append(list, frontal.Element[float64]{Positions: boundary, Load: func(in *mem.Arena) []float64 {
			r := c.Open(complements.name(pass, p))
			entries := store.Read[float64](r, in, nil)
			if err := r.Close(); err != nil {
				c.Fail(err)
			}
			return entries
		}})
	}
	return list
}

// noEntries returns the interface's matrix beside its elements.
func (c *coordinator) noEntries() *sparse.Matrix {
	n := len(c.between.Vertices)
	return &sparse.Matrix{Rows: n, Cols: n, Ptr: make([]int, n+1)}
}
