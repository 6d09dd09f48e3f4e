package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/eigenwalk/eigenwalk/cmd/eigenwalk/internal/picture"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/perron"
)

type teleportFlag struct {
	Eta *float64 `placeholder:"X" help:"Probability of following an edge rather than teleporting; 1 means never teleport."`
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
	Rates    bool   `help:"Read the weights as a continuous-time chain's rates, and ignore the diagonal."`
}

func (f *chainFlags) options(s *session, in *input) (o perron.Options, err error) {
	o = perron.Options{Settings: s.settings, Eta: f.eta(), Rates: f.Rates}
	o.Teleport, err = s.readVector(f.Teleport, in)
	return o, err
}

type perronCommand struct {
	inputFlags
	chainFlags
	Method  perron.Method `enum:"auto,gth,dense-gth,complementation,power,gauss-seidel,krylov,aggregation" default:"auto" help:"One of ${enum}."`
	Start   string        `placeholder:"FILE" help:"A guess for the iterative methods."`
	Classes bool          `help:"Give each closed class a vector of its own."`
	Log     bool          `help:"Save natural logarithms, which are right even below 1e-308."`
	Top     uint          `default:"10" placeholder:"N" help:"How many of the most probable vertices to print."`
	Output  string        `short:"o" placeholder:"FILE" help:"Save as .npy, .npz, .csv or .mtx."`
	Plot    string        `placeholder:"FILE.png" help:"Draw the vector over the map, or else by rank."`
}

func (perronCommand) Help() string {
	return `The walk does not teleport unless asked.

Examples:

  eigenwalk perron chain.mtx -o psi.npy
  eigenwalk perron links.txt --eta 0.85 -o ranks.csv
  eigenwalk perron generator.mtx --rates --log -o log-pi.npy`
}

func (c *perronCommand) Run(s *session) error {
	if err := checkOutputs(c.Output, c.Plot); err != nil {
		return err
	}
	in, err := c.readWalk(s)
	if err != nil {
		return err
	}
	o, err := c.options(s, in)
	if o.Method = c.Method; err == nil {
		o.Start, err = s.readVector(c.Start, in)
	}
	if err != nil {
		return err
	}
	start, solve := time.Now(), c.solveWhole
	if c.Classes {
		solve = c.solveClasses
	}
	psi, saved, err := solve(s, in, &o)
	if err != nil {
		return err
	}
	s.finished(start)
	in.reportTop(s, psi, int(c.Top))
	name := map[bool]string{false: "psi", true: "log_psi"}[c.Log]
	if err := s.write(c.Output, func() error { return matio.SaveVector(s.ctx, c.Output, name, saved, in.labels) }); err != nil {
		return err
	}
	return s.write(c.Plot, func() error {
		figure := &picture.Figure{}
		if in.grid != nil {
			figure.Signed("stationary probability", in.grid, in.byState(nil, psi))
		} else {
			sorted := slices.SortedFunc(slices.Values(psi), func(a, b float64) int { return cmp.Compare(b, a) })
			figure.Scatter(picture.Axes{X: "rank", Y: "stationary probability", LogY: true}, picture.Series{Y: sorted})
		}
		return figure.Save(s.ctx, c.Plot)
	})
}

// saved returns what -o writes of a result.
func (c *perronCommand) saved(r *perron.Result) []float64 {
	if c.Log {
		return r.Log()
	}
	return r.Psi
}

func (c *perronCommand) solveWhole(s *session, in *input, o *perron.Options) (psi, saved []float64, err error) {
	r, err := perron.Stationary(s.ctx, in.matrix, o)
	if err != nil {
		return nil, nil, err
	}
	s.report(fields{"method": r.Method, "residual": r.Residual, "iterations": r.Iterations, "factor_entries": r.FactorEntries},
		"method %s, componentwise residual %.2g", r.Method, r.Residual)
	return r.Psi, c.saved(r), nil
}

// solveClasses lays the classes' vectors side by side, and labels each vertex with its class.
func (c *perronCommand) solveClasses(s *session, in *input, o *perron.Options) (psi, saved []float64, err error) {
	classes, err := perron.EachClass(s.ctx, in.matrix, o)
	if err != nil {
		return nil, nil, err
	}
	n, _ := in.matrix.Dims()
	psi, label := make([]float64, n), slices.Repeat([]int{-1}, n)
	saved = c.saved(&perron.Result{Psi: slices.Clone(psi)})
	for i, class := range classes {
		for at, value := range c.saved(&class.Result) {
			v := class.Vertices[at]
			psi[v], saved[v], label[v] = class.Psi[at], value, i
		}
	}
	in.labels = append(in.labels, matio.Label{Name: "class", Numbers: label})
	s.report(fields{"classes": len(classes)}, "%d closed classes, on each of which the vector sums to 1", len(classes))
	return psi, saved, nil
}

// reportTop lists the most probable vertices by name.
func (in *input) reportTop(s *session, psi []float64, count int) {
	var top []int
	for v, p := range psi {
		if len(top) < count || count > 0 && p > psi[top[count-1]] {
			at, _ := slices.BinarySearchFunc(top, v, func(u, v int) int { return cmp.Or(cmp.Compare(psi[v], psi[u]), u-v) })
			top = slices.Insert(top, at, v)[:min(count, len(top)+1)]
		}
	}
	list := []fields{}
	for _, v := range top {
		list = append(list, fields{"vertex": v, "name": in.name(v), "psi": psi[v]})
		s.report(nil, "  %-12.6g %s", psi[v], printable(in.name(v)))
	}
	s.report(fields{"top": list}, "")
}

// name describes a vertex for people.
func (in *input) name(v int) string {
	if len(in.labels) == 1 && in.labels[0].Name != "class" {
		return in.labels[0].At(v)
	}
	var words []string
	if len(in.labels) < 2 {
		words = append(words, fmt.Sprint("vertex ", v))
	}
	for _, l := range in.labels {
		words = append(words, l.Name+" "+l.At(v))
	}
	return strings.Join(words, ", ")
}

// printable escapes a name that would disturb a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
