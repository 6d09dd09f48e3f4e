package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk/cmd/eigenwalk/internal/picture"
	"github.com/eigenwalk/eigenwalk/internal/graphfile"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/perron"
	"github.com/eigenwalk/eigenwalk/smdp"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

type teleportFlag struct {
	Eta *float64 `placeholder:"X" help:"The damping factor: the probability of following an edge rather than teleporting; 1 means never teleport."`
}

func (f *teleportFlag) Validate() error {
	if f.Eta != nil && !(*f.Eta > 0 && *f.Eta <= 1) {
		return fmt.Errorf("--eta is %v, but must be above 0 and at most 1", *f.Eta)
	}
	return nil
}

// eta returns the value for the library, where 0 means the default.
func (f *teleportFlag) eta() float64 { return *cmp.Or(f.Eta, new(0.0)) }

// chainFlags say which chain a graph stands for.
type chainFlags struct {
	teleportFlag
	Teleport string `placeholder:"FILE" help:"A weight for each vertex, where jumps land (default: all alike)."`
	ratesFlag
}

type ratesFlag struct {
	Rates *bool `negatable:"" help:"Read the weights as a continuous-time chain's rates, and ignore the diagonal (default: if the file says so)."`
}

// areRates decides whether the weights are rates, and reports it. It asks if that is in doubt, and not settled
// in another way.
func (f *ratesFlag) areRates(s *session, in *input, settled bool) (bool, error) {
	rates := *cmp.Or(f.Rates, &in.Rates)
	s.report(fields{"rates": rates}, "")
	if rates {
		s.report(nil, "the weights were read as rates, without the diagonal")
	} else if f.Rates == nil && !settled && in.mayBeRates() {
		return false, errors.New("the rows do not sum to 1, so they could be a CTMC's rates or a walk's weights; " +
			"settle it with --rates or --no-rates")
	}
	return rates, nil
}

// options returns those for in.walk(), and reports how they read its weights.
func (f *chainFlags) options(s *session, in *input) (o perron.Options, err error) {
	o = perron.Options{Settings: s.settings, Eta: f.eta()}
	o.Rates, err = f.areRates(s, in, false)
	if err != nil {
		return o, err
	}
	if !o.Rates && reportRescaling(s, in.rowSums()) {
		s.report(nil, "for the matrix's own Perron root and vector, use eigenwalk root")
	}
	return o, nil
}

// landings returns where the jumps of in.walk() land, given a weight for each vertex, or nil.
func (f *chainFlags) landings(in *input, weights []float64) []float64 {
	// The end is a dead end on which no jump lands, so to stop is to teleport.
	if in.withEnd != nil && weights == nil && f.eta() > 0 && f.eta() < 1 {
		n, _ := in.matrix.Dims()
		weights = slices.Repeat([]float64{1}, n)
	}
	return in.padded(weights)
}

// padded gives a vector, if there is one, a 0 for the walk's end, if it has one.
func (in *input) padded(x []float64) []float64 {
	if x == nil || in.withEnd == nil {
		return x
	}
	return append(x, 0)
}

type perronCommand struct {
	walkFlags
	chainFlags
	scratchFlag
	Method    perron.Method `enum:"auto,gth,dense-gth,complementation,power,gauss-seidel,krylov,aggregation" default:"auto" help:"One of ${enum}."`
	Tolerance float64       `placeholder:"X" help:"The relative error that an iterative method leaves in any component, from 1e-13 to 1e-2 (default: 1e-9)."`
	From      []string      `placeholder:"V,..." help:"Find the personalised PageRank of each of these vertices, as the file names them."`
	Start     string        `placeholder:"FILE" help:"A guess for the iterative methods."`
	Classes   bool          `help:"Give each closed class a vector of its own."`
	Log       bool          `help:"Save natural logarithms, which are right even below 1e-308."`
	Top       uint          `default:"10" placeholder:"N" help:"How many of the most probable vertices to print."`
	Output    string        `short:"o" placeholder:"FILE" help:"Save as .npy, .npz, .csv or .mtx."`
	Plot      string        `placeholder:"FILE" help:"Draw the vector over the map, or else by rank (.png, .svg or .pdf)."`
}

func (perronCommand) Help() string {
	return `The walk does not teleport unless asked. Each vertex of --from, or each column of --teleport, gets
a vector of its own. A job that does not fit in memory runs in passes over a scratch folder.

Examples:

  eigenwalk perron chain.mtx -o psi.npy
  eigenwalk perron links.txt --eta 0.85 -o ranks.csv
  eigenwalk perron links.txt --eta 0.85 --from Lima,Perth -o ranks.csv
  eigenwalk perron generator.mtx --rates --log -o log-pi.npy`
}

func (c *perronCommand) Run(s *session) error {
	if err := checkOutputs(c.Output, c.Plot); err != nil {
		return err
	}
	return c.routes().run(s)
}

func (c *perronCommand) routes() twoRoutes {
	routes := twoRoutes{
		inputFlags: &c.inputFlags,
		graph:      graphfile.Options{RowOptions: smdp.RowOptions{Chain: true}, BothWays: c.Undirected},
		output:     c.Output,
		psi:        true,
		inMemory:   c.runInMemory,
	}
	if c.suitsPasses() {
		routes.inPasses = c.runInPasses
	}
	return routes
}

// allowsGTH reports whether a flag leaves room for the method that passes use.
func allowsGTH(m perron.Method) bool { return m == "" || m == perron.Auto || m == perron.GTH }

// gthTolerance is the relative error that GTH leaves in any component.
const gthTolerance = 1e-11

func (c *perronCommand) suitsPasses() bool {
	return c.Teleport == "" && c.From == nil && c.Start == "" && !c.Classes && !c.Log && c.Plot == "" &&
		!c.Pooled && allowsGTH(c.Method) && (c.Tolerance == 0 || c.Tolerance >= gthTolerance)
}

func (c *perronCommand) runInPasses(s *session, g *graphfile.Graph) (*spectrum.Stored, error) {
	rates, err := c.areRates(s, s.input, true)
	if err != nil {
		return nil, err
	}
	if !rates && g.Rescaled {
		reportRescaled(s)
	}
	start := time.Now()
	stored, err := perron.InPasses(s.ctx, g,
		&perron.PassOptions{Settings: s.settings, Eta: c.eta(), Rates: rates, Scratch: c.Scratch})
	if err != nil {
		return nil, err
	}
	reportEffort(s, &perron.Result{
		Method:        stored.Perron,
		Tolerance:     gthTolerance,
		Residual:      stored.Residual,
		FactorEntries: stored.Cost.FactorEntries,
	})
	s.finished(start)
	top := leaders{count: int(c.Top)}
	err = stored.EachPsi(s.ctx, func(band []float64) error {
		top.add(band)
		return nil
	})
	top.report(s, s.input, "psi")
	return stored, err
}

func (c *perronCommand) runInMemory(s *session) error {
	in, err := c.readChain(s, smdp.ChainOptions{Continuing: true})
	if err != nil {
		return err
	}
	o, err := c.options(s, in)
	if err != nil {
		return err
	}
	o.Method = c.Method
	o.Tolerance = c.Tolerance
	guess, err := s.readVector(c.Start, in)
	if err != nil {
		return err
	}
	o.Start = in.padded(guess)
	seeds, err := c.seeds(s, in)
	if err != nil {
		return err
	}
	if len(seeds) > 1 || c.From != nil {
		return c.runPersonalised(s, in, seeds, &o)
	}
	var weights []float64
	if seeds != nil {
		weights = seeds[0].Weights
	}
	o.Teleport = c.landings(in, weights)
	start := time.Now()
	solve := c.solveWhole
	if c.Classes {
		solve = c.solveClasses
	}
	psi, saved, err := solve(s, in, &o)
	if err != nil {
		return err
	}
	s.finished(start)
	in.reportTop(s, "psi", psi, int(c.Top))
	save := func() error { return matio.SaveVector(s.ctx, c.Output, c.savedName(), saved, in.labelsFor(c.Output)) }
	if err := s.write(c.Output, save); err != nil {
		return err
	}
	return s.write(c.Plot, func() error {
		figure := &picture.Figure{}
		in.drawVector(figure, "", psi)
		return figure.Save(s.ctx, c.Plot)
	})
}

// drawVector adds a panel that has a vector over the map, or else by rank.
func (in *input) drawVector(figure *picture.Figure, title string, psi []float64) {
	const quantity = "stationary probability"
	if in.grid != nil {
		figure.Signed(cmp.Or(title, quantity), in.grid, in.byState(nil, psi))
		return
	}
	sorted := slices.SortedFunc(slices.Values(psi), func(a, b float64) int { return cmp.Compare(b, a) })
	figure.Scatter(picture.Axes{Title: title, X: "rank", Y: quantity, LogY: true}, picture.Series{Y: sorted})
}

func (c *perronCommand) savedName() string {
	if c.Log {
		return "log_psi"
	}
	return "psi"
}

// saved returns what -o writes of a result.
func (c *perronCommand) saved(r *perron.Result) []float64 {
	if c.Log {
		return r.Log()
	}
	return r.Psi
}

func (c *perronCommand) solveWhole(s *session, in *input, o *perron.Options) (psi, saved []float64, err error) {
	r, err := perron.Stationary(s.ctx, in.walk(), o)
	if err != nil {
		return nil, nil, err
	}
	reportEffort(s, r)
	psi, saved = c.withoutEnd(in, r)
	return psi, saved, nil
}

// reportEffort says how a vector was found.
func reportEffort(s *session, r *perron.Result) {
	facts := fields{
		"method":         r.Method,
		"tolerance":      r.Tolerance,
		"residual":       r.Residual,
		"iterations":     r.Iterations,
		"factor_entries": r.FactorEntries,
	}
	s.report(facts, "method %s, componentwise residual %.2g, tolerance %g", r.Method, r.Residual, r.Tolerance)
}

// withoutEnd returns a vector of in.walk(), and what -o writes of it, on the input's own vertices.
func (c *perronCommand) withoutEnd(in *input, r *perron.Result) (psi, saved []float64) {
	psi = r.Psi
	saved = c.saved(r)
	if in.withEnd == nil {
		return psi, saved
	}
	// No time is spent at the end.
	n := len(psi) - 1
	total := floats.Sum(psi[:n])
	floats.Scale(1/total, psi) // and saved too, unless it has logarithms
	if c.Log {
		floats.AddConst(-math.Log(total), saved)
	}
	return psi[:n], saved[:n]
}

// solveClasses lays the classes' vectors side by side, and labels each vertex with its class.
func (c *perronCommand) solveClasses(s *session, in *input, o *perron.Options) (psi, saved []float64, err error) {
	classes, err := perron.EachClass(s.ctx, in.walk(), o)
	if err != nil {
		return nil, nil, err
	}
	n, _ := in.matrix.Dims()
	classes = slices.DeleteFunc(classes, func(class perron.Class) bool { return class.Vertices[0] == n }) // the end
	psi = make([]float64, n)
	label := slices.Repeat([]int{-1}, n)
	saved = c.saved(&perron.Result{Psi: slices.Clone(psi)})
	tolerance := 0.0
	for i, class := range classes {
		tolerance = max(tolerance, class.Tolerance)
		for at, value := range c.saved(&class.Result) {
			v := class.Vertices[at]
			psi[v], saved[v], label[v] = class.Psi[at], value, i
		}
	}
	in.labels = append(in.labels, matio.Label{Name: "class", Numbers: label})
	s.report(fields{"classes": len(classes), "tolerance": tolerance},
		"%d closed classes, on each of which the vector sums to 1; tolerance %g", len(classes), tolerance)
	return psi, saved, nil
}
