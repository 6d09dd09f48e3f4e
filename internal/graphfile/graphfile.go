// Package graphfile is what the two commands share: the rules by which a file is a walk's graph, those
// rules for a file that is never read whole, and the words for a job in passes.
package graphfile

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/disk"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/mdp"
	"github.com/eigenwalk/eigenwalk/smdp"
)

// Options say which graph a file stands for.
type Options struct {
	matio.Options
	smdp.RowOptions // for a map

	Transpose *bool // if nil, the sums decide
	BothWays  bool  // add each edge the other way too, unless the matrix is symmetric
}

// Graph is a file's graph as a source of entries. Its fields are complete after Survey.
type Graph struct {
	*matio.Stream
	Labels matio.Labels

	Transposed bool
	Doubled    bool // by Options.BothWays
	Rescaled   bool // some row does not sum to 1

	Passed int64 // the file's or the map's entries, in the last call of Entries

	options Options
	source  csr.Source
}

// Open reads the start of a file, or a whole map.
func Open(ctx context.Context, path string, o Options) (*Graph, error) {
	stream, err := matio.OpenStream(ctx, path, &o.Options)
	if err != nil {
		return nil, err
	}
	g := &Graph{Stream: stream, options: o, source: stream, Transposed: o.Transpose != nil && *o.Transpose}
	if stream.Grid != nil {
		g.source = smdp.GridRows(stream.Grid, &o.RowOptions)
		g.Vertices, g.Labels = cellLabels(stream.Grid, o.OnStates)
	}
	return g, sparse.CheckDims(g.Vertices, g.Vertices)
}

// cellLabels returns the number of a grid's states or pairs, and their labels.
func cellLabels(g *mdp.Grid, onStates bool) (int, matio.Labels) {
	perState := smdp.GridMoves
	if onStates {
		perState = 1
	}
	n := perState * g.States()
	labels := matio.Labels{
		matio.Computed("row", n, func(v int) int {
			row, _ := g.Cell(v / perState)
			return row
		}),
		matio.Computed("col", n, func(v int) int {
			_, col := g.Cell(v / perState)
			return col
		}),
	}
	if !onStates {
		labels = append(labels, matio.Computed("action", n, func(v int) int { return v % perState }))
	}
	return n, labels
}

// Bytes returns the memory that the graph holds.
func (g *Graph) Bytes() float64 {
	const nameBytes, cellBytes, stateBytes = 9, 4, 5
	switch {
	case g.Grid != nil:
		rows, cols := g.Grid.Size()
		return cellBytes*float64(rows*cols) + stateBytes*float64(g.Grid.States())
	case g.Names != nil:
		return nameBytes * float64(g.Vertices)
	}
	return 0
}

// Entries implements [csr.Source].
func (g *Graph) Entries(ctx context.Context, add func(rows, cols []int32, weights []float64) error) (int, error) {
	g.Passed = 0
	var reverses sparse.Triplets
	return g.source.Entries(ctx, func(rows, cols []int32, weights []float64) error {
		g.Passed += int64(len(weights))
		if g.Transposed {
			rows, cols = cols, rows
		}
		if err := add(rows, cols, weights); err != nil || !g.Doubled {
			return err
		}
		reverses = reverses.Slice(0, 0)
		for at, weight := range weights {
			if rows[at] != cols[at] {
				reverses.Add(int(cols[at]), int(rows[at]), weight)
			}
		}
		return add(reverses.Row, reverses.Col, reverses.Val)
	})
}

// LabelsFor returns the labels to save at path. A table numbers n unnamed vertices as their file does.
func LabelsFor(path string, labels matio.Labels, n, firstVertex int) matio.Labels {
	named := slices.ContainsFunc(labels, func(l matio.Label) bool { return l.Name != "class" })
	if named || !strings.EqualFold(filepath.Ext(path), ".csv") {
		return labels
	}
	return append(matio.Labels{matio.Computed("vertex", n, func(v int) int { return v + firstVertex })}, labels...)
}

// CheckSpace returns a DiskError unless the disk has room at path for k vectors, and for a stationary
// vector if there is one.
func (g *Graph) CheckSpace(path string, k int, stationary bool) error {
	const digitBytes, labelDigitBytes = 24, 8 // of a float64 in text, and of a label
	var rowBytes int
	main := max(k, 1)
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npz":
		rowBytes = 8 * (k + len(g.Labels))
		if stationary {
			rowBytes += 8
		}
	case ".npy":
		rowBytes = 8 * main
	case ".csv":
		rowBytes = digitBytes*main + labelDigitBytes*max(1, len(g.Labels))
	default:
		rowBytes = digitBytes * main
	}
	return disk.Check(filepath.Dir(path), float64(rowBytes)*float64(g.Vertices))
}
