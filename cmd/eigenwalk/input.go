package main

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/cmd/eigenwalk/internal/lab"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/smdp"
	"github.com/eigenwalk/eigenwalk/smdp/env"
)

// inputFlags say which graph a command works on.
type inputFlags struct {
	File string `arg:"" help:"A matrix, edge list, grid map, or table of transitions or points; - for standard input; or the world four-rooms or eight-rooms."`

	Format    matio.Format `group:"Reading" placeholder:"KIND" help:"mtx, numpy, metis, map, tra, edges, matrix, transitions or points (default: from the content)."`
	Columns   []string     `group:"Reading" placeholder:"A,B" help:"Columns by name or number: source,target[,weight], or state,action,next[,reward,duration,episode,done,truncated,weight]."`
	Header    *bool        `group:"Reading" negatable:"" help:"Whether a table's first row is a header (default: from the content)."`
	Decimal   string       `group:"Reading" placeholder:"MARK" help:"A table's decimal mark, . or , (default: from the content)."`
	Encoding  string       `group:"Reading" placeholder:"NAME" help:"The text's encoding, if not UTF-8 and not marked."`
	Transpose *bool        `group:"Reading" negatable:"" help:"Read entry (i, j) as the edge from j to i, as in a column-stochastic matrix."`

	Graph string `group:"Worlds" enum:"pairs,states" default:"pairs" help:"The graph of a map or of transitions: pairs (of a state and an action) or states."`
	graphFlags

	Scale           []float64 `group:"Points" placeholder:"X,Y" help:"What to multiply each axis by (default: 1 over its standard deviation)."`
	Cosine          bool      `group:"Points" help:"Use cosine distance; axes are then not rescaled by default."`
	Keep            int       `group:"Points" placeholder:"N" help:"Keep about N evenly spaced points (default: all)."`
	Neighbours      int       `group:"Points" placeholder:"N" help:"Link each point to its N nearest, itself included (default: 25)."`
	Width           float64   `group:"Points" placeholder:"SIGMA" help:"Width of the heat kernel, after scaling; inf for equal weights (default: from the data)."`
	OneWay          bool      `group:"Points" help:"Leave each link one-way."`
	ExactNeighbours bool      `group:"Points" help:"Never use the approximate search for neighbours."`
}

// graphFlags shape the state-action graph of a world.
type graphFlags struct {
	Options  string `group:"Worlds" enum:"auto,none,hallways,bottlenecks,eigen" default:"auto" help:"A map's options: ${enum}. auto gives the built-in worlds hallways, and maps none."`
	OnPolicy bool   `group:"Worlds" help:"Link a pair only to the pairs seen to follow it."`
	Pooled   bool   `group:"Worlds" help:"Pool counts and durations by state, as the paper's Table 1 reads."`
}

// options returns those that the flag gives the world of that name.
func (f *graphFlags) options(s *session, g *env.Grid, name string) ([]smdp.Option, error) {
	if f.Options == "auto" && builtIn(name) {
		return g.HallwayOptions(), nil
	}
	return lab.Options(s.ctx, s.settings, g, f.Options)
}

// input is a graph, and what is known of its vertices.
type input struct {
	matio.Reading

	format        matio.Format
	matrix        *csr.Matrix
	states        int // if it has no matrix: it is a decision process, or is streamed
	labels        matio.Labels
	vertexWeights *mat.Dense  // if it came from a METIS file with them
	grid          *env.Grid   // if it came from a map
	pairs         *smdp.Pairs // if its vertices are pairs

	transposed bool
	withEnd    *csr.Matrix // if the walk can stop short: the chain, with one more vertex for that end
	pairSums   []float64   // if it is the chain of weighted samples: the weight of each pair

	// If they are points: the graph's origin, and the file's points with their labels.
	cloud       *basis.Cloud
	points      *mat.Dense
	pointLabels matio.Labels
}

// dims returns the shape of the matrix, or if there is none, the number of states twice.
func (in *input) dims() (rows, cols int) {
	if in.matrix == nil {
		return in.states, in.states
	}
	return in.matrix.Dims()
}

// mapStateBytes is for a state's four pairs, as they are listed and sorted.
const mapStateBytes = 150

// builtIn reports whether a name is that of a world rather than a file.
func builtIn(name string) bool { return lab.Presets[name].Grid != nil && missing(name) }

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (s *session) open(name string, o *matio.Options) (*matio.Input, error) {
	o.Settings = s.settings
	switch {
	case builtIn(name):
		return &matio.Input{Format: matio.GridMap, Grid: lab.Presets[name].Grid()}, nil
	case name == "-":
		return matio.Read(s.ctx, s.stdin, o)
	default:
		return matio.ReadFile(s.ctx, name, o)
	}
}

func (f *inputFlags) readingOptions() *matio.Options {
	return &matio.Options{
		Format:   f.Format,
		Columns:  f.Columns,
		Header:   f.Header,
		Decimal:  f.Decimal,
		Encoding: f.Encoding,
	}
}

// read returns the graph, and reports its size and how it was read.
func (f *inputFlags) read(s *session) (*input, error) { return f.readAs(s, nil) }

// readAs is read, but gives a map or transitions as that chain, if it is not nil.
func (f *inputFlags) readAs(s *session, chain *smdp.ChainOptions) (*input, error) {
	start := time.Now()
	file, err := s.open(f.File, f.readingOptions())
	if err != nil {
		return nil, err
	}
	in := &input{
		Reading:       file.Reading,
		format:        file.Format,
		matrix:        file.Matrix,
		grid:          file.Grid,
		vertexWeights: file.VertexWeights,
	}
	if file.Names != nil {
		in.labels = matio.Labels{*file.Names}
	}
	switch {
	case file.Points != nil:
		err = f.buildFromPoints(s, file.Points, in)
	case file.Matrix == nil:
		err = f.buildFromWorld(s, file, in, chain)
	}
	if err != nil {
		return nil, err
	}
	if f.Transpose != nil && *f.Transpose {
		if in.withEnd != nil {
			return nil, errors.New("an episode's end cannot be walked back, so this chain takes no --transpose")
		}
		_, cols := in.matrix.Dims()
		if err := s.fits("the transpose", 2*sparse.Bytes(cols, in.matrix.NNZ())); err != nil {
			return nil, err
		}
		in.matrix = in.matrix.Transpose()
		in.transposed = true
	}
	s.hold(sparse.Open(in.matrix).Bytes())
	rows, cols := in.matrix.Dims()
	s.report(
		fields{
			"format":       file.Format,
			"rows":         rows,
			"columns":      cols,
			"entries":      in.matrix.NNZ(),
			"read_seconds": time.Since(start).Seconds(),
		},
		"%s (%s): %d×%d, %d entries",
		f.File,
		file.Format,
		rows,
		cols,
		in.matrix.NNZ(),
	)
	reportReading(s, file.Reading)
	if in.transposed {
		reportTransposed(s, false)
	}
	if file.Matrix == nil && file.Points == nil {
		f.reportWorld(s, file, in, chain)
	}
	s.input = in
	return in, nil
}

// buildFromWorld builds the graph or chain of a map's exact model, or of what samples show.
func (f *inputFlags) buildFromWorld(s *session, file *matio.Input, in *input, chain *smdp.ChainOptions) error {
	const sampleBytes = 48 + 64 // a sample, and its place in the lists that count it
	if err := s.fits("the model", sampleBytes*float64(len(file.Samples))); err != nil {
		return err
	}
	model, err := f.model(s, file)
	if err != nil {
		return err
	}
	if in.grid != nil {
		in.labels = lab.CellLabels(in.grid)
	}
	onPairs := f.Graph == "pairs"
	n := model.States()
	if onPairs {
		n = model.Len()
	}
	switch {
	case chain != nil && f.Pooled:
		return errors.New("--pooled weighs a graph for a basis, and this command takes the model's own chain")
	case chain != nil:
		chain.OnPairs, chain.OnPolicy = onPairs, f.OnPolicy
		var steps *csr.Matrix
		steps, err = model.Chain(s.ctx, chain)
		if err != nil {
			return err
		}
		in.takeChain(steps, n)
		in.pairSums = pairSums(model.Pairs, file)
	case onPairs:
		in.matrix, err = model.PairGraphContext(s.ctx, &smdp.GraphOptions{OnPolicy: f.OnPolicy, Pooled: f.Pooled})
	default:
		in.matrix, err = model.StateGraphContext(s.ctx)
	}
	if err != nil || !onPairs {
		return err
	}
	in.pairs = model.Pairs
	states, actions := listPairs(in.pairs)
	in.labels = in.labels.Select(states)
	if file.Actions != nil {
		in.labels = append(in.labels, matio.Labels{*file.Actions}.Select(actions)...)
	} else {
		in.labels = append(in.labels, matio.Label{Name: "action", Numbers: actions})
	}
	return nil
}

func (f *inputFlags) model(s *session, file *matio.Input) (*smdp.Model, error) {
	if file.Grid == nil {
		return smdp.EstimateWeighted(s.ctx, nil, file.Samples, file.Weights, &s.settings)
	}
	if err := s.fits("the map's actions", mapStateBytes*float64(file.Grid.States())); err != nil {
		return nil, err
	}
	options, err := f.options(s, file.Grid, f.File)
	if err != nil {
		return nil, err
	}
	process, err := smdp.NewProcess(file.Grid, options...)
	if err != nil {
		return nil, err
	}
	return process.Model(s.ctx, &s.settings)
}

func listPairs(p *smdp.Pairs) (states, actions []int) {
	states, actions = make([]int, p.Len()), make([]int, p.Len())
	for x := range states {
		states[x], actions[x] = p.At(x)
	}
	return states, actions
}

// stateOf returns the state of a vertex of a world's graph.
func (in *input) stateOf(vertex int) int {
	if in.pairs != nil {
		vertex, _ = in.pairs.At(vertex)
	}
	return vertex
}
