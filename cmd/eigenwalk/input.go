package main

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/smdp"
	"github.com/eigenwalk/eigenwalk/smdp/env"
)

// inputFlags say which graph a command works on.
type inputFlags struct {
	File    string `arg:"" help:"A matrix or a grid map; or the built-in world four-rooms or eight-rooms."`
	Graph   string `enum:"pairs,states" default:"pairs" help:"A world's graph: pairs (of a state and an action) or states."`
	Options string `enum:"auto,none,hallways" default:"auto" help:"A map's options: none, hallways, or auto (hallways in the built-in worlds only)."`
}

// input is a graph, and what is known of its vertices.
type input struct {
	matrix *csr.Matrix
	labels matio.Labels
	grid   *env.Grid   // if it came from a map
	pairs  *smdp.Pairs // if its vertices are pairs
}

var gridWorlds = map[string]func() *env.Grid{"four-rooms": env.FourRooms, "eight-rooms": env.EightRooms}

// builtIn reports whether a name is that of a world rather than a file.
func builtIn(name string) bool {
	_, err := os.Stat(name)
	return gridWorlds[name] != nil && errors.Is(err, fs.ErrNotExist)
}

func (f *inputFlags) open(s *session) (*matio.Input, error) {
	o := &matio.Options{Settings: s.settings}
	switch {
	case builtIn(f.File):
		return &matio.Input{Format: matio.GridMap, Grid: gridWorlds[f.File]()}, nil
	case f.File == "-":
		return matio.Read(s.ctx, s.stdin, o)
	default:
		return matio.ReadFile(s.ctx, f.File, o)
	}
}

// read returns the graph, and reports its size.
func (f *inputFlags) read(s *session) (*input, error) {
	start := time.Now()
	file, err := f.open(s)
	if err != nil {
		return nil, err
	}
	in := &input{matrix: file.Matrix, grid: file.Grid}
	if in.grid != nil {
		if err := f.buildFromGrid(s, in); err != nil {
			return nil, err
		}
	}
	rows, cols := in.matrix.Dims()
	s.report(fields{"format": file.Format, "rows": rows, "columns": cols, "entries": in.matrix.NNZ(), "read_seconds": time.Since(start).Seconds()},
		"%s: %d×%d, %d entries", f.File, rows, cols, in.matrix.NNZ())
	return in, nil
}

// gridOptions returns the options that a choice on the command line gives a world.
func gridOptions(g *env.Grid, name, choice string) []smdp.Option {
	if choice == "hallways" || choice == "auto" && builtIn(name) {
		return g.HallwayOptions()
	}
	return nil
}

func (f *inputFlags) buildFromGrid(s *session, in *input) error {
	process, err := smdp.NewProcess(in.grid, gridOptions(in.grid, f.File, f.Options)...)
	if err != nil {
		return err
	}
	model, err := process.Model(s.ctx, &s.settings)
	if err != nil {
		return err
	}
	if f.Graph == "states" {
		in.matrix = model.StateGraph()
	} else {
		in.matrix, in.pairs = model.PairGraph(nil), model.Pairs
	}
	in.labels = gridLabels(in.grid, in.pairs)
	return nil
}

// gridLabels names each pair of a grid, or each state if pairs is nil.
func gridLabels(g *env.Grid, pairs *smdp.Pairs) matio.Labels {
	labels := matio.Labels{{Name: "row"}, {Name: "col"}, {Name: "state"}, {Name: "action"}}
	add := func(state, action int) {
		row, col := g.Cell(state)
		for c, value := range []int{row, col, state, action} {
			labels[c].Numbers = append(labels[c].Numbers, value)
		}
	}
	if pairs == nil {
		for state := range g.States() {
			add(state, 0)
		}
		return labels[:3]
	}
	for x := range pairs.Len() {
		add(pairs.At(x))
	}
	return labels
}

// stateOf returns the state of a vertex of a world's graph.
func (in *input) stateOf(vertex int) int {
	if in.pairs != nil {
		vertex, _ = in.pairs.At(vertex)
	}
	return vertex
}
