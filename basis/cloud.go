package basis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/nearest"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// CloudOptions say how points become a graph. The zero value is the default.
type CloudOptions struct {
	eigenwalk.Settings

	// Scale multiplies each axis before any distance is taken. By default it is the reciprocal of the
	// axis's standard deviation, so that units do not matter.
	Scale []float64

	// Spacing keeps, in order, each point that is at least this far from all those kept.
	Spacing float64
	// Keep instead keeps about so many, and finds the spacing; or with Random, exactly so many at random.
	Keep   int
	Random bool

	// Neighbours is how many nearest points each one links to, itself included; 25 by default.
	Neighbours int
	// Width is σ in the heat-kernel weights exp(−d²/2σ²); +Inf makes all weights 1. By default it is
	// 0.7 of the mean distance to the last neighbour.
	Width float64
	// Directed leaves each link one-way. Otherwise the graph is the mean of those and their mirrors.
	Directed bool
}

// Cloud is a graph on points of a continuous space.
type Cloud struct {
	Graph *csr.Matrix
	Kept  []int     // which of the given points each vertex is
	Scale []float64 // as used

	points     dense.Matrix // scaled
	tree       *nearest.Tree
	reach      []float64 // by vertex: the squared distance to its last neighbour
	neighbours int
	width      float64
	directed   bool
}

// NewCloud subsamples the rows of points, and links each to its nearest.
func NewCloud(ctx context.Context, points *mat.Dense, options *CloudOptions) (*Cloud, error) {
	o := job.Options(options)
	j := job.New(ctx, o.Settings)
	scaled, scale, err := o.scaled(points)
	if err != nil {
		return nil, err
	}
	c := &Cloud{Kept: o.subsample(j, scaled), Scale: scale, directed: o.Directed}
	c.points, c.neighbours = dense.New(len(c.Kept), scaled.Cols), min(cmp.Or(o.Neighbours, 25), len(c.Kept))
	for v, row := range c.Kept {
		copy(c.points.Row(v), scaled.Row(row))
	}
	if err := j.Fits("the neighbours", 64*float64(len(c.Kept))*float64(c.neighbours)); err != nil {
		return nil, err
	}
	c.tree = nearest.New(j.Pool, c.points)
	return c, c.link(j, o.Width)
}

func (o *CloudOptions) scaled(points *mat.Dense) (x dense.Matrix, scale []float64, err error) {
	if points == nil || points.IsEmpty() {
		return x, nil, &eigenwalk.ArgumentError{Name: "the points", Problem: "are empty"}
	}
	x, scale = dense.From(points).N().Clone(), slices.Clone(o.Scale)
	for c := 0; o.Scale == nil && c < x.Cols; c++ {
		scale = append(scale, 1/cmp.Or(stat.PopStdDev(mat.Col(nil, c, points), nil), 1))
	}
	if len(scale) != x.Cols || o.Scale != nil && !(slices.Min(scale) >= 0) || !(o.Spacing >= 0 && o.Width >= 0) || min(o.Keep, o.Neighbours) < 0 {
		return x, nil, &eigenwalk.ArgumentError{Name: "the options", Problem: fmt.Sprintf("need a scale for each of the %d axes, and no negative number", x.Cols)}
	}
	for at, v := range x.Data {
		if x.Data[at] *= scale[at%x.Cols]; math.IsNaN(v) || math.IsInf(v, 0) {
			return x, nil, &eigenwalk.EntryError{Row: at / x.Cols, Col: at % x.Cols, Value: v, Problem: "points must be finite"}
		}
	}
	if size := kernel.Dot(x.Data, x.Data); !(size < 1e300) {
		err = &eigenwalk.ArgumentError{Name: "the scaled points", Problem: "are too large to measure distances between"}
	}
	return x, scale, err
}

// subsample returns the rows to keep, in rising order.
func (o *CloudOptions) subsample(j *job.Job, x dense.Matrix) []int {
	all := par.Fill(j.Pool, x.Rows, func(i int) int { return i })
	switch {
	case o.Spacing == 0 && (o.Keep == 0 || o.Keep >= x.Rows):
		return all
	case o.Spacing == 0 && o.Random:
		return slices.Sorted(slices.Values(j.Rand(0).Perm(x.Rows)[:o.Keep]))
	}
	tree := nearest.New(j.Pool, x)
	spaced := func(spacing float64) (kept []int) {
		covered := make([]bool, x.Rows)
		for i := range covered {
			if !covered[i] {
				kept = append(kept, i)
				tree.Within(x.Row(i), spacing, func(near int32) { covered[near] = true })
			}
		}
		return kept
	}
	if o.Spacing > 0 {
		return spaced(o.Spacing)
	}
	// Bisect the logarithm of the spacing, down from the cloud's diameter.
	hi := 2 * math.Sqrt(slices.Max(par.Fill(j.Pool, x.Rows, func(i int) float64 { return nearest.Square(x.Row(0), x.Row(i)) })))
	lo, kept := hi/float64(x.Rows)/4, all
	for step := 0; step < 12 && math.Abs(float64(len(kept)-o.Keep)) > 0.02*float64(o.Keep) && j.Err() == nil; step++ {
		spacing := math.Sqrt(lo * hi)
		if kept = spaced(spacing); len(kept) > o.Keep {
			lo = spacing
		} else {
			hi = spacing
		}
	}
	return kept
}

// link builds the graph.
func (c *Cloud) link(j *job.Job, width float64) error {
	n, count := c.points.Rows, c.neighbours
	found := make([]nearest.Neighbour, n*count)
	j.Ranges(n, 512, func(lo, hi int) {
		for v := lo; v < hi && (v > lo || j.Report("neighbours", float64(lo)/float64(n)) == nil); v++ {
			c.tree.Search(found[v*count:][:count], c.points.Row(v))
		}
	})
	if err := j.Err(); err != nil {
		return err
	}
	c.reach = par.Fill(j.Pool, n, func(v int) float64 { return found[(v+1)*count-1].Square })
	c.width = cmp.Or(width, 0.7*kernel.Sum(par.Fill(j.Pool, n, func(v int) float64 { return math.Sqrt(c.reach[v]) }))/float64(n), 1)
	w := sparse.Build(j.Pool, n, n, 1024, func(int) int { return count }, func(v int, idx []int32, val []float64) {
		for q, near := range found[v*count:][:count] {
			idx[q], val[q] = near.Index, c.heat(near.Square)
		}
	})
	if w.Tidy(j.Pool); !c.directed {
		w = w.Pair(j.Pool).Average(j.Pool)
	}
	c.Graph = sparse.Seal[csr.Matrix](w)
	return nil
}

// heat returns the weight at a squared distance. It has a floor, since an outlier that is all but
// cut off would take one of the smoothest vectors for itself.
func (c *Cloud) heat(square float64) float64 { return max(math.Exp(-square/(2*c.width*c.width)), 1e-2) }

// Points returns the vertices' scaled coordinates, one in each row.
func (c *Cloud) Points() *mat.Dense { return c.points.N().Clone().Gonum() }
