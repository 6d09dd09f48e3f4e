// Package basis builds bases for functions on a graph: weights in, smooth functions out.
//
// [Directed] and [Undirected] return the eigenvectors of a Laplacian's smallest eigenvalues, to
// the accuracy that package eigs states. [InParts] scales further, with a small basis for each part
// of the graph.
package basis

import (
	"context"
	"errors"
	"fmt"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	accuracy "github.com/eigenwalk/eigenwalk/internal/spectral"
	"github.com/eigenwalk/eigenwalk/internal/substructure"
	"github.com/eigenwalk/eigenwalk/laplacian"
	"github.com/eigenwalk/eigenwalk/perron"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// Component says which vertices of a graph that is not strongly connected get a basis.
type Component string

const (
	// All keeps every vertex. The basis then spends one vector on each closed class.
	All Component = "all"
	// Largest keeps the largest strong component, or for Undirected the largest connected one.
	Largest Component = "largest"
)

// Options adjust a call. The zero value is the default.
type Options struct {
	eigenwalk.Settings

	// Laplacian is laplacian.Normalized if empty.
	Laplacian laplacian.Kind

	// Eta is the probability that the directed walk follows an edge rather than teleports. By
	// default it is 1 on a strongly connected graph, and 1 − min(0.01, 1/n) on any other.
	Eta float64

	// Component is All by default. But unless it or Eta is set, a graph whose closed classes would
	// take more than half of the vectors is refused with a *eigenwalk.ReducibleError.
	Component Component

	// Perron and Eigs force the methods of the two stages.
	Perron perron.Method
	Eigs   eigs.Method

	// Tolerance bounds each residual over the last value, as in [eigs.Options]. The stationary vector
	// keeps its full accuracy.
	Tolerance float64

	// Start is the basis of a similar graph, which may have more or fewer vertices. It can save time.
	// The new vectors take its signs, and its rotation within each cluster of equal eigenvalues.
	Start *Basis
	// From gives each vertex's number in Start's graph, or a negative one if the vertex is new. By
	// default vertices keep their numbers.
	From []int
	// KeepParts leaves the work on each part of the graph in the basis, if that is found by substructuring.
	// As the Start for the same k, it then spares the parts that have not changed. [spectrum.Basis.Kept]
	// reports the memory, which is about that of 50 vectors, and more for large k.
	KeepParts bool
}

// Basis is k functions on the vertices of a graph, smoothest first: Values, Vectors and Psi.
// Its fields and methods are listed under [spectrum.Basis]:
//
//	go doc github.com/eigenwalk/eigenwalk/spectrum.Basis
type Basis = spectrum.Basis

// Recipe says how a basis was made.
// Its fields are listed under [spectrum.Recipe]:
//
//	go doc github.com/eigenwalk/eigenwalk/spectrum.Recipe
type Recipe = spectrum.Recipe

// Directed returns the k smoothest eigenvectors of the directed Laplacian of w, whose entry (i, j)
// weighs the edge from i to j. If the eigensolver stops early, it returns what that has, and the error.
func Directed(ctx context.Context, w *csr.Matrix, k int, o *Options) (*Basis, error) {
	return spectral(ctx, w, k, job.Options(o), true)
}

// Undirected is [Directed] for a Laplacian of the undirected graph (W + Wᵀ)/2.
func Undirected(ctx context.Context, w *csr.Matrix, k int, o *Options) (*Basis, error) {
	return spectral(ctx, w, k, job.Options(o), false)
}

func spectral(ctx context.Context, w *csr.Matrix, k int, o Options, directed bool) (*Basis, error) {
	j := job.New(ctx, o.Settings)
	defer j.End()
	if err := accuracy.CheckTolerance(o.Tolerance); err != nil {
		return nil, err
	}
	n, _ := w.Dims()
	old, err := newStart(o, n, k)
	if err != nil {
		return nil, err
	}
	l, err := buildLaplacian(ctx, j, w, k, o, old, directed)
	if err != nil {
		return nil, err
	}
	j.Hold(operator.Of(l.Laplacian).Bytes() + 8*float64(len(l.Psi)))
	old = old.on(l.vertices)
	guess, err := old.vectors(j, l.graph)
	if err != nil {
		return nil, err
	}
	rebuild := &substructure.Rebuild{Old: old.kept, From: old.rows, Keep: o.KeepParts}
	operator.Rebuilding(l.Laplacian, rebuild)
	e, err := eigs.Smallest(
		ctx,
		l.Laplacian,
		k,
		&eigs.Options{Settings: j.Rest(), Method: o.Eigs, Tolerance: o.Tolerance, Start: guess.Gonum()},
	)
	if e == nil {
		return nil, j.Restate(err)
	}
	b := &Basis{
		Values: e.Values, Vectors: e.Vectors, Psi: l.Psi, Vertices: l.vertices, Gap: e.Gap, CutsCluster: e.CutsCluster,
		Recipe: Recipe{Laplacian: l.Kind, Eta: l.Eta, Perron: l.Perron, Residual: e.Residual, Cost: e.Cost},
	}
	b.Tolerance = o.Tolerance
	b.Workers = o.Workers
	if l.vertices != nil {
		b.Size = n
	}
	if err != nil {
		return b, err
	}
	if rebuild.New != nil && e.Method == eigs.Substructuring {
		b.Kept = rebuild.New
	}
	return b, old.align(j, b, l.Laplacian, e.Tolerance)
}

// keptLaplacian is the Laplacian of the graph on the kept vertices, which are nil if they are all.
type keptLaplacian struct {
	*laplacian.Laplacian

	graph    *csr.Matrix
	vertices []int
}

func buildLaplacian(
	ctx context.Context, j *job.Job, w *csr.Matrix, k int, o Options, old start, directed bool,
) (keptLaplacian, error) {
	build := laplacian.Undirected
	options := laplacian.Options{Settings: o.Settings, Kind: o.Laplacian, Perron: o.Perron}
	operator.SetCutKnown(&options, old.kept != nil)
	if directed {
		build = laplacian.Directed
	}
	// Most graphs are strongly connected, and then one serial search for components is enough.
	if n, _ := w.Dims(); directed && o.Eta == 0 && o.Component == "" && 0 < k && k <= n {
		options.Eta = 1
		options.Start = old.psi()
		l, err := build(ctx, w, &options)
		if _, reducible := errors.AsType[*eigenwalk.ReducibleError](err); !reducible {
			return keptLaplacian{l, w, nil}, err
		}
	}
	w, vertices, err := chooseVertices(j, w, k, o, directed)
	if err != nil {
		return keptLaplacian{}, err
	}
	options.Eta = o.Eta
	options.Start = old.on(vertices).psi()
	options.Settings = j.Rest()
	l, err := build(ctx, w, &options)
	return keptLaplacian{l, w, vertices}, err
}

// chooseVertices applies the rule for components, and checks k against what is left.
func chooseVertices(j *job.Job, w *csr.Matrix, k int, o Options, directed bool) (*csr.Matrix, []int, error) {
	if o.Component != "" && o.Component != All && o.Component != Largest {
		problem := fmt.Sprintf("is %q, but must be %s or %s", o.Component, Largest, All)
		return nil, nil, &eigenwalk.ArgumentError{Name: "the component", Problem: problem}
	}
	edges, err := markov.Edges(j, sparse.Open(w))
	if err != nil {
		return nil, nil, err
	}
	if err := sparse.CheckCount("k", k, edges.Rows); err != nil {
		return nil, nil, err
	}
	if o.Component == All || o.Component == "" && o.Eta != 0 {
		return w, nil, nil
	}
	var classes *graph.Classes
	if directed {
		classes = graph.Classify(j.Pool, edges)
	} else {
		classes = &graph.Classes{Components: graph.Connected(j.Pool, edges)}
		if classes.Count > 1 {
			classes.Closed = classes.Members()
		}
	}
	if err := j.Err(); err != nil {
		return nil, nil, err
	}
	if o.Component == "" {
		return w, nil, markov.CheckSplit(markov.Reducible(classes, ""), k)
	}
	if classes.Count == 1 {
		return w, nil, nil
	}
	kept := classes.Largest()
	if err := markov.CheckKept(k, len(kept)); err != nil {
		return nil, nil, err
	}
	vertices := make([]int, len(kept))
	for i, v := range kept {
		vertices[i] = int(v)
	}
	if err := j.Reserve("the largest component", edges.Bytes()); err != nil {
		return nil, nil, err
	}
	return sparse.Seal[csr.Matrix](edges.Sub(j.Pool, kept)), vertices, nil
}
