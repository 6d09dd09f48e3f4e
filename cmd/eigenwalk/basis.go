package main

import (
	"errors"
	"time"

	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/basis/wavelet"
	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/graphfile"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/laplacian"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/perron"
	"github.com/eigenwalk/eigenwalk/smdp"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

type basisCommand struct {
	inputFlags
	teleportFlag
	solverFlags
	partFlags
	scratchFlag
	K          int             `short:"k" required:"" placeholder:"K" help:"Number of vectors."`
	Laplacian  laplacian.Kind  `enum:"normalized,combinatorial,random-walk,beltrami" default:"normalized" help:"One of ${enum}; the last two need --undirected."`
	Undirected bool            `help:"Use the undirected graph (W + Wᵀ)/2."`
	Component  basis.Component `placeholder:"largest|all" help:"Vertices to keep if the graph is not strongly connected."`
	Perron     perron.Method   `placeholder:"METHOD" help:"Method for the stationary vector, as in eigenwalk perron."`
	Wavelets   bool            `help:"Take the k coarsest diffusion wavelets of the undirected graph, not eigenvectors."`
	Precision  float64         `placeholder:"X" help:"Of the wavelet tree (default: 1e-6)."`
	Start      string          `placeholder:"FILE.npz" help:"A saved basis of a similar graph, to start from and align with. Vertices are matched by label."`
	Output     string          `short:"o" placeholder:"FILE" help:"Save as .npz (whole), .npy, .csv or .mtx."`
	Plot       string          `placeholder:"FILE" help:"Draw the vectors over the map, or else the spectrum and the embedding (.png, .svg or .pdf)."`
}

func (basisCommand) Help() string {
	return `By default the walk teleports only if the graph is not strongly connected, with eta = 1 − min(0.01, 1/n).
A job that does not fit in memory runs in passes over a scratch folder, and resumes if it is run again.

Examples:

  eigenwalk basis four-rooms -k 16 --plot basis.png
  eigenwalk basis city.map -k 128 --graph states --component largest -o basis.npz
  eigenwalk basis roads.mtx -k 32 --undirected --laplacian combinatorial -o basis.csv`
}

func (c *basisCommand) Run(s *session) error {
	if err := checkOutputs(c.Output, c.Plot); err != nil {
		return err
	}
	return c.routes().run(s)
}

func (c *basisCommand) routes() twoRoutes {
	routes := twoRoutes{
		inputFlags: &c.inputFlags,
		output:     c.Output,
		vectors:    par.Pieces(c.K, max(1, c.Parts)),
		psi:        !c.Undirected && c.Parts == 0,
		shrinks:    c.Component == basis.Largest,
		inMemory:   c.runInMemory,
	}
	if c.suitsPasses() {
		routes.inPasses = c.runInPasses
	}
	return routes
}

func (c *basisCommand) suitsPasses() bool {
	switch {
	case c.Wavelets || c.Start != "" || c.Plot != "":
		return false
	case c.Parts != 0:
		return !c.Flow && c.Component != basis.Largest
	}
	return allowsGTH(c.Perron) && c.Method == eigs.Auto
}

func (c *basisCommand) basisOptions(s *session) basis.Options {
	return basis.Options{
		Settings:  s.settings,
		Laplacian: c.Laplacian,
		Eta:       c.eta(),
		Component: c.Component,
		Perron:    c.Perron,
		Eigs:      c.Method,
		Tolerance: c.Tolerance,
	}
}

func (c *basisCommand) runInPasses(s *session, g *graphfile.Graph) (*spectrum.Stored, error) {
	if c.Undirected {
		s.report(fields{"mirrored": true}, "")
	} else if g.Rescaled {
		reportRescaled(s)
	}
	start := time.Now()
	o := &basis.PassOptions{
		Options: c.basisOptions(s), Undirected: c.Undirected, Scratch: c.Scratch, Parts: c.Parts, Overlap: c.Overlap,
	}
	if g.Grid != nil && c.Graph == "pairs" && !c.SplitState {
		o.GroupSize = smdp.GridMoves
	}
	stored, err := basis.InPasses(s.ctx, g, c.K, o)
	if err != nil {
		return nil, err
	}
	if stored.Parts != nil {
		c.reportParts(s, stored.Recipe, stored.Rows, stored.Parts.Width)
	} else {
		c.reportBasis(s, &stored.Basis)
	}
	s.finished(start)
	return stored, nil
}

func (c *basisCommand) runInMemory(s *session) error {
	in, err := c.readWalk(s)
	if err != nil {
		return err
	}
	if err := in.checkDistinct(c.K); err != nil {
		return err
	}
	o := c.basisOptions(s)
	if c.Start != "" {
		if err := in.loadStart(s, c.Start, &o); err != nil {
			return err
		}
	}
	if c.Undirected || c.Wavelets {
		s.report(fields{"mirrored": true}, "")
	} else {
		reportRescaling(s, in.rowSums())
	}
	if c.Wavelets {
		return c.runWavelets(s, in)
	}
	if c.Parts != 0 {
		return c.runInParts(s, in, o)
	}
	start := time.Now()
	build := basis.Directed
	if c.Undirected {
		build = basis.Undirected
	}
	b, err := build(s.ctx, in.matrix, c.K, &o)
	if err != nil {
		return err
	}
	c.reportBasis(s, b)
	s.finished(start)
	return c.save(s, in, b)
}

func (c *basisCommand) reportBasis(s *session, b *basis.Basis) {
	if b.Vertices != nil {
		s.report(fields{"kept": len(b.Vertices)}, "kept the largest component: %d vertices", len(b.Vertices))
	}
	c.reportRecipe(s, b.Recipe)
	reportSpectrum(s,
		&eigs.Result{Values: b.Values, Gap: b.Gap, CutsCluster: b.CutsCluster, Residual: b.Residual, Cost: b.Cost})
}

func (c *basisCommand) runWavelets(s *session, in *input) error {
	if c.Start != "" || c.Parts != 0 || c.Eta != nil || c.Component == basis.Largest ||
		c.Laplacian != laplacian.Normalized || c.Tolerance != 0 {
		return errors.New(
			"--wavelets takes the whole graph's normalized walk, so not " +
				"--start, --parts, --eta, --tolerance, --component largest or another --laplacian",
		)
	}
	start := time.Now()
	tree, err := wavelet.New(s.ctx, in.matrix,
		&wavelet.Options{Settings: s.settings, Precision: c.Precision, Undirected: true})
	if err != nil {
		return err
	}
	b, err := tree.Basis(c.K)
	if err != nil {
		return err
	}
	s.report(
		fields{
			"k":          c.K,
			"method":     wavelet.Method,
			"dimensions": tree.Dimensions(),
			"stored":     tree.Entries(),
			"values":     b.Values,
		},
		"diffusion wavelets of the undirected graph; scaling functions by level: %v",
		tree.Dimensions(),
	)
	s.finished(start)
	return c.save(s, in, b)
}

func (c *basisCommand) save(s *session, in *input, b *basis.Basis) error {
	saved := b
	labels := in.labelsFor(c.Output)
	if in.repeats() {
		saved = in.cloud.ByPoint(b)
		labels = in.pointLabels
	} else if in.cloud != nil {
		saved = in.cloud.Attach(b)
	}
	if in.cloud != nil {
		saved.Space.Axes = axisNames(in.Reading)
	}
	labels = labels.Select(saved.Vertices)
	if err := s.write(c.Output, func() error { return matio.SaveBasis(s.ctx, c.Output, saved, labels) }); err != nil {
		return err
	}
	return s.write(c.Plot, func() error { return drawBasis(in, b).Save(s.ctx, c.Plot) })
}

func (c *basisCommand) reportRecipe(s *session, r basis.Recipe) {
	c.reportTolerance(s)
	facts := fields{"laplacian": r.Laplacian, "directed": !c.Undirected}
	if c.Undirected {
		s.report(facts, "undirected %s Laplacian", r.Laplacian)
		return
	}
	facts["eta"], facts["perron_method"] = r.Eta, r.Perron
	s.report(facts, "directed %s Laplacian; Perron vector by %s", r.Laplacian, r.Perron)
	if r.Eta < 1 && c.Eta == nil {
		s.report(nil, "the graph is not strongly connected, so the walk teleports, with 1 − eta = %.3g", 1-r.Eta)
	}
}
