// Package wavelet builds the diffusion wavelet tree of a reversible walk (Coifman and Maggioni 2006):
// an orthonormal basis of functions that are local at every scale.
//
// Level j holds the walk's 2ʲ-th power Tⱼ, on just the scaling functions that it has not yet damped
// below the precision. The directions that drop out at a level are its wavelets. The tree stays
// sparse because each patch of the graph is compressed by itself, and patches merge as the walk spreads.
package wavelet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/partition"
)

// patchSize is the most vertices in a patch of level 0, on average.
const patchSize = 24

const (
	// balanceTolerance allows for the rounding that builds up along a path of the spanning tree.
	balanceTolerance = 2e-9
	// widestRoot keeps the stationary weights, which are the roots' squares, within float64's range.
	widestRoot = 1e150

	defaultPrecision = 1e-6
	// Below finestPrecision rounding would be kept as directions; above coarsestPrecision little is left.
	finestPrecision, coarsestPrecision = 1e-13, 0.1
	// patchImbalance is generous, since a patch's short border matters more than its size.
	patchImbalance = 0.2
	// dropMargin is how far below the precision a level's dropped blocks lie, with two levels to spare.
	dropMargin = 4 * precisionOverNegligible
)

// Options adjust New. The zero value is the default.
type Options struct {
	eigenwalk.Settings

	// Precision is the size below which a direction drops out, from 10⁻¹³ to 0.1; 10⁻⁶ by default.
	Precision float64

	// Undirected takes the walk on (W + Wᵀ)/2. Otherwise a walk that is not reversible is an error.
	Undirected bool

	// Eager makes T₀ the symmetrised walk T itself. By default it is (I + T)/2, whose powers also
	// damp the functions that change sign at every step.
	Eager bool
}

// Tree is a diffusion wavelet tree. It is safe for concurrent use.
type Tree struct {
	levels  []*level
	order   []int32        // the vertex of each function of level 0
	walk    *sparse.Matrix // T
	root    []float64      // T = diag(root)·P·diag(root)⁻¹
	eager   bool
	workers int
}

// New builds the tree of the walk on w.
func New(ctx context.Context, w *csr.Matrix, options *Options) (*Tree, error) {
	o := job.Options(options)
	j := job.New(ctx, o.Settings)
	defer j.End()
	o.Precision = cmp.Or(o.Precision, defaultPrecision)
	if !(o.Precision >= finestPrecision && o.Precision <= coarsestPrecision) {
		return nil, &eigenwalk.ArgumentError{
			Name:    "the precision",
			Problem: fmt.Sprintf("is %v, but must be from %v to %v", o.Precision, finestPrecision, coarsestPrecision),
		}
	}
	edges, err := markov.Edges(j, sparse.Open(w))
	if err != nil {
		return nil, err
	}
	if o.Undirected {
		edges = edges.Pair(j.Pool, nil).Average(j.Pool).WithoutZeros(j.Pool)
	}
	t := &Tree{eager: o.Eager, workers: o.Workers}
	lasting, err := t.symmetrise(markov.NewWalk(j, edges, 1))
	if err != nil { // weights that are symmetric only to float32's rounding miss detailed balance
		if pair := edges.Pair(j.Pool, nil); pair.CheckSymmetric(j.Pool) == nil {
			lasting, err = t.symmetrise(markov.NewWalk(j, pair.Average(j.Pool).WithoutZeros(j.Pool), 1))
		}
	}
	if err := cmp.Or(j.Err(), err); err != nil {
		return nil, err
	}
	count := 1
	for count*patchSize < edges.Rows {
		count *= 2
	}
	// Repeated bisection numbers the parts so that 2p and 2p+1 are siblings.
	parts, err := partition.Split(ctx, w, count, &partition.Options{Settings: j.Rest(), Imbalance: patchImbalance})
	if err != nil {
		return nil, err
	}
	cellOf := par.Fill(j.Pool, edges.Rows, func(v int) int32 { return int32(parts.Part[v]) })
	l := t.firstLevel(j, graph.Components{Label: cellOf, Count: count})
	// Past this level, what was dropped would have grown to the size of the walk itself.
	deepest := int(math.Log2(dropMargin / o.Precision))
	t.levels = []*level{l}
	for len(t.levels) == 1 || l.size() > lasting && len(t.levels) <= deepest {
		if err := j.Report("wavelets", 1-float64(l.size())/float64(edges.Rows)); err != nil {
			return nil, err
		}
		const copies = 4 // of a level's blocks, while the next is made
		if err := j.Fits("the wavelet tree's next level", 8*copies*float64(l.entries())); err != nil {
			return nil, err
		}
		l = l.next(j, o.Precision)
		j.Hold(8 * float64(l.entries()))
		t.levels = append(t.levels, l)
	}
	if err := j.Err(); err != nil {
		return nil, err
	}
	return t, nil
}

// symmetrise finds T, and returns how many of its eigenvalues T₀'s powers never damp.
func (t *Tree) symmetrise(w *markov.Walk) (lasting int, err error) {
	balance, err := w.DetailedBalance(balanceTolerance)
	if e, oneWay := errors.AsType[*eigenwalk.EntryError](err); oneWay {
		e.Problem += "; wavelets need a reversible walk"
	}
	if err != nil {
		return 0, err
	}
	t.root = par.Fill(w.Pool, w.N, func(i int) float64 { return balance.Psi[i].Sqrt().Float64() })
	for i, root := range t.root {
		if !(root > 1/widestRoot && root < widestRoot) {
			return 0, &eigenwalk.VertexError{
				Vertex:  i,
				Problem: "has a probability too far from the others' for wavelets",
			}
		}
	}
	w.PairIn = nil // the tree keeps its pattern
	pair := w.Paired()
	steps := w.Steps()
	t.walk = pair.WithValues()
	for i := range w.N {
		idx, out, back := pair.Both(i)
		_, val := t.walk.Row(i)
		for q, u := range idx {
			val[q] = math.Sqrt(out[q] * steps[i] * (back[q] * steps[u]))
		}
	}
	if t.eager {
		return balance.Components + balance.Bipartite, w.Err()
	}
	return balance.Components, w.Err()
}

// Dimensions returns the number of scaling functions at each level. Level 0 has one for each vertex.
func (t *Tree) Dimensions() (sizes []int) {
	for _, l := range t.levels {
		sizes = append(sizes, l.size())
	}
	return sizes
}

// Entries returns how many numbers the tree stores.
func (t *Tree) Entries() (count int) {
	for _, l := range t.levels {
		count += l.entries()
	}
	return count
}
