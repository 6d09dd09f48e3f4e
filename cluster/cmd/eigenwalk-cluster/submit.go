package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/cluster"
	"github.com/eigenwalk/eigenwalk/internal/graphfile"
	"github.com/eigenwalk/eigenwalk/internal/passes"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/smdp"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// buildFlags decide the result. They mean what they do in eigenwalk basis and eigenwalk perron.
type buildFlags struct {
	K          uint          `short:"k" placeholder:"K" help:"Number of vectors. Without it, the result is the stationary vector alone."`
	Laplacian  spectrum.Kind `enum:"normalized,combinatorial,random-walk,beltrami" default:"normalized" help:"One of ${enum}; the last two need --undirected."`
	Undirected bool          `help:"Let each edge go both ways."`
	Component  string        `placeholder:"largest|all" help:"Vertices to keep if the graph is not strongly connected."`
	Eta        *float64      `placeholder:"X" help:"The probability of following an edge rather than teleporting."`
	Rates      bool          `help:"Read the weights as a continuous-time chain's rates; not with -k."`
	Tolerance  float64       `placeholder:"X" help:"The most that a residual may be, over the largest wanted eigenvalue."`
	Seed       uint64        `placeholder:"N" help:"Seed of all random choices."`
	Memory     float64       `required:"" placeholder:"GB" help:"The most memory that a step may take on a worker. It decides the size of the parts."`

	Format    matio.Format `group:"Reading" placeholder:"KIND" help:"mtx, numpy, map or edges (default: from the content)."`
	Columns   []string     `group:"Reading" placeholder:"A,B" help:"Columns by name or number: source,target[,weight]."`
	Header    *bool        `group:"Reading" negatable:"" help:"Whether a table's first row is a header (default: from the content)."`
	Decimal   string       `group:"Reading" placeholder:"MARK" help:"A table's decimal mark, . or , (default: from the content)."`
	Encoding  string       `group:"Reading" placeholder:"NAME" help:"The text's encoding, if not UTF-8 and not marked."`
	Transpose *bool        `group:"Reading" negatable:"" help:"Read entry (i, j) as the edge from j to i, as in a column-stochastic matrix."`
	Graph     string       `group:"Reading" enum:"pairs,states" default:"pairs" help:"The graph of a map: pairs (of a state and an action) or states."`
}

type submitCommand struct {
	File string `arg:"" help:"A Matrix Market file, a list of edges between numbered vertices, SciPy's .npz, or a map."`
	buildFlags
	Output   string        `short:"o" required:"" placeholder:"FILE" help:"Save as .npz (whole), .npy, .csv or .mtx."`
	Patience time.Duration `default:"30s" help:"How long a worker may be silent before its step goes to another."`
	Fresh    bool          `help:"Start again, and drop what an earlier submission of the same build has done."`
	JSON     bool          `name:"json" help:"Print one JSON object instead of a summary."`
}

func (c *submitCommand) Validate() error {
	switch {
	case !(c.Memory > 0 && c.Memory < 1e9):
		return errors.New("--memory must be positive")
	case c.Eta != nil && !(*c.Eta > 0 && *c.Eta <= 1):
		return fmt.Errorf("--eta is %v, but must be above 0 and at most 1", *c.Eta)
	case c.K > 0 && c.Rates:
		return errors.New("--rates is for a stationary vector, and so not with -k")
	case c.K == 0 && (c.Component != "" || c.Tolerance != 0 || c.Laplacian != "normalized"):
		return errors.New("--component, --tolerance and --laplacian are for a basis, and so need -k")
	}
	return nil
}

func (c *submitCommand) Run(ctx context.Context, on cluster.Cluster) error {
	name, err := c.name()
	if err != nil {
		return err
	}
	g, err := c.open(ctx)
	if err != nil {
		return err
	}
	say("the build is %s", name)
	start := time.Now()
	stored, err := on.Submit(ctx, name, g, c.options(g))
	if err != nil {
		return explain(err, name)
	}
	seconds := time.Since(start).Seconds()
	labels := graphfile.LabelsFor(c.Output, g.Labels, g.Vertices, g.Reading.FirstVertex).Select(stored.Vertices)
	if err := matio.SaveStored(ctx, c.Output, stored, labels); err != nil {
		return explain(err, name)
	}
	return errors.Join(stored.Close(), c.report(g, stored, seconds))
}

// name returns the same for the same file and flags, so that a second submission finds the first.
func (c *submitCommand) name() (string, error) {
	file, err := os.Stat(c.File)
	if err != nil {
		return "", err
	}
	if output, err := os.Stat(c.Output); err == nil && os.SameFile(file, output) {
		return "", fmt.Errorf("the output %s would overwrite the input; give it another name", c.Output)
	}
	identity, err := json.Marshal(
		[]any{filepath.Base(c.File), file.Size(), file.ModTime().UnixNano(), c.buildFlags, passes.Build()})
	sum := sha256.Sum256(identity)
	return fmt.Sprintf("eigenwalk-%x", sum[:8]), err
}

// open returns the graph, once it knows that the result can be saved.
func (c *submitCommand) open(ctx context.Context) (*graphfile.Graph, error) {
	if err := matio.CheckOutput(c.Output); err != nil {
		return nil, err
	}
	g, err := graphfile.Open(ctx, c.File, graphfile.Options{
		Options: matio.Options{
			Format: c.Format, Columns: c.Columns, Header: c.Header, Decimal: c.Decimal, Encoding: c.Encoding,
		},
		RowOptions: smdp.RowOptions{OnStates: c.Graph == "states", Chain: c.K == 0},
		Transpose:  c.Transpose,
		BothWays:   c.K == 0 && c.Undirected,
	})
	if err == nil {
		err = g.Survey(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("%w%s", err, graphfile.SettlingFlags(err))
	}
	return g, g.CheckSpace(c.Output, int(c.K), c.K == 0 || !c.Undirected)
}

func (c *submitCommand) options(g *graphfile.Graph) *cluster.Options {
	// The command eigenwalk also leaves its steps this much, so both make the same parts.
	limit := max(1, int64(math.Ceil(c.Memory*1e9))-int64(g.Bytes()))
	o := &cluster.Options{
		Settings: eigenwalk.Settings{Seed: c.Seed, MemoryLimit: limit, Progress: progress()},
		K:        int(c.K), Undirected: c.K > 0 && c.Undirected, Rates: c.Rates,
		Laplacian: c.Laplacian, Component: c.Component, Tolerance: c.Tolerance,
		Patience: c.Patience, Fresh: c.Fresh,
		Notice: func(message string) { say("%s", message) },
	}
	if c.Eta != nil {
		o.Eta = *c.Eta
	}
	return o
}

// progress prints a line now and then, which suits a log as well as a terminal.
func progress() func(eigenwalk.Progress) {
	const period = 5 * time.Second
	last := time.Now()
	return graphfile.WithTimeLeft(func(now eigenwalk.Progress) {
		if time.Since(last) >= period {
			last = time.Now()
			say("%s", now.Stage)
		}
	})
}

// explain adds to an error what the user can do about it.
func explain(err error, name string) error {
	var cause cluster.Cause
	if step, ok := errors.AsType[*cluster.StepError](err); ok {
		cause = step.Cause
	}
	switch {
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("%w; a build that has started goes on: submit it again to follow it, "+
			"or end it with temporal workflow cancel -w %s", err, name)
	case cause == cluster.Corrupt || errors.Is(err, passes.ErrCorrupt):
		return fmt.Errorf("%w; if every worker has this --bucket, submit again with --fresh", err)
	case cause == cluster.Interface:
		return fmt.Errorf("%w; give a larger --memory, or use eigenwalk basis --parts for a basis in parts", err)
	case errors.Is(err, passes.ErrOtherJob):
		return fmt.Errorf("%w, though the file's size and date are the same; submit again with --fresh", err)
	case cause == cluster.Reducible:
		return fmt.Errorf("%w (--eta 0.85, say, or for a basis --component largest)", err)
	}
	return err
}

func (c *submitCommand) report(g *graphfile.Graph, s *spectrum.Stored, seconds float64) error {
	facts, said := graphfile.DescribeScale(s.Scale)
	if !c.JSON {
		if g.Transposed {
			fmt.Println("the matrix was transposed")
		}
		if s.Values != nil {
			fmt.Printf("%d eigenvalues, from %.6g to %.6g\n", len(s.Values), s.Values[0], s.Values[len(s.Values)-1])
		}
		_, err := fmt.Printf("%s\nlargest residual %.2g\ntook %.3g s\nwrote %s\n", said, s.Residual, seconds, c.Output)
		return err
	}
	facts["rows"] = g.Vertices
	facts["transposed"] = g.Transposed
	facts["values"] = s.Values
	facts["residual"] = s.Residual
	facts["eta"] = s.Eta
	facts["seconds"] = seconds
	return json.NewEncoder(os.Stdout).Encode(facts)
}
