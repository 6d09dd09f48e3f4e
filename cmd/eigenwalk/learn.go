package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/eigenwalk/eigenwalk/cmd/eigenwalk/internal/lab"
	"github.com/eigenwalk/eigenwalk/cmd/eigenwalk/internal/picture"
	"github.com/eigenwalk/eigenwalk/laplacian"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/smdp"
	"github.com/eigenwalk/eigenwalk/smdp/env"
)

type learnCommand struct {
	World     string         `arg:"" help:"four-rooms, eight-rooms or a grid map."`
	Features  string         `placeholder:"KIND" help:"pairs, states or table (default: pairs)."`
	K         int            `short:"k" placeholder:"K" help:"Number of features, copies included."`
	Laplacian laplacian.Kind `placeholder:"KIND" help:"As in eigenwalk basis."`
	Runs      int            `default:"1" placeholder:"N" help:"Independent runs, made in parallel."`
	Episodes  int            `placeholder:"N" help:"Episodes of learning in each run."`
	Gamma     float64        `placeholder:"X" help:"Discount."`
	Output    string         `short:"o" placeholder:"FILE" help:"Save the first run's policy as .npz (which loads back), .npy, .csv or .mtx."`
	Plot      string         `placeholder:"FILE.png" help:"Draw the learning curve, the values and the greedy policy."`

	Goal        []int    `group:"Worlds" placeholder:"ROW,COL" help:"The goal's cell, counting from 0."`
	MaxSteps    int      `group:"Worlds" placeholder:"N" help:"End an episode after so many steps."`
	Explore     *int     `group:"Worlds" placeholder:"N" help:"Episodes of exploration to build the graph from; 0 takes the exact model."`
	Alpha       float64  `group:"Worlds" placeholder:"X" help:"Step size."`
	Epsilon     *float64 `group:"Worlds" placeholder:"X" help:"Probability of a random action."`
	Lambda      *float64 `group:"Worlds" placeholder:"X" help:"Decay of the trace."`
	Ties        string   `group:"Worlds" enum:"random,first" default:"random" help:"Break ties between equal values at random, or by the first action."`
	InitialPass bool     `group:"Worlds" help:"Learn from the exploration's samples first."`
	graphFlags
	partFlags
	teleportFlag
}

func (learnCommand) Help() string {
	return `Each built-in world has its paper's settings as defaults.

Examples:

  eigenwalk learn four-rooms --goal 9,9 --runs 200 --plot learnt.png
  eigenwalk learn eight-rooms --features states -k 2400 -o policy.npz`
}

func (c *learnCommand) Run(s *session) error {
	if err := checkOutputs(c.Output, c.Plot); err != nil {
		return err
	}
	file, err := s.open(c.World, &matio.Options{Format: matio.GridMap})
	if err != nil {
		return err
	}
	return c.learnGrid(s, file.Grid)
}

// preset returns a world's defaults, with the goal resolved.
func (c *learnCommand) preset(g *env.Grid) (lab.Preset, error) {
	p := lab.Presets[c.World]
	if !builtIn(c.World) {
		p = lab.Preset{K: map[string]int{lab.Pairs: min(256, 2*g.States()), lab.States: 4 * min(64, g.States())}}
		p.Goal[0], p.Goal[1] = g.Cell(g.States() - 1)
	}
	if len(c.Goal) == 2 {
		p.Goal = [2]int(c.Goal)
	} else if c.Goal != nil {
		return p, fmt.Errorf("--goal is %v, but must be ROW,COL", c.Goal)
	}
	_, err := g.WithGoal(p.Goal[0], p.Goal[1])
	return p, err
}

func (c *learnCommand) learnGrid(s *session, g *env.Grid) error {
	start := time.Now()
	p, err := c.preset(g)
	if err != nil {
		return err
	}
	g = g.Reachable(g.State(p.Goal[0], p.Goal[1]))
	recipe := lab.Recipe{Kind: cmp.Or(c.Features, lab.Pairs), Laplacian: c.Laplacian, Eta: c.eta(), Parting: c.parting(), Graph: smdp.GraphOptions{OnPolicy: c.OnPolicy, Pooled: c.Pooled}}
	if recipe.K = cmp.Or(c.K, p.K[recipe.Kind]); p.K[recipe.Kind] == 0 && recipe.Kind != lab.Table {
		return fmt.Errorf("--features is %q, but for a grid must be pairs, states or table", c.Features)
	}
	if builtIn(c.World) {
		recipe.Eta = cmp.Or(recipe.Eta, lab.PaperEta)
	}
	study, err := lab.NewStudy(s.ctx, s.settings, g, c.options(g, c.World), *cmp.Or(c.Explore, &p.Exploration))
	if err != nil {
		return err
	}
	features, err := study.Features(recipe)
	if err != nil {
		return err
	}
	l, err := study.Learn(p.Goal, features, smdp.LearnOptions{
		Runs: c.Runs, Episodes: cmp.Or(c.Episodes, p.Episodes), MaxSteps: cmp.Or(c.MaxSteps, p.MaxSteps),
		Gamma: c.Gamma, Alpha: c.Alpha, Epsilon: c.Epsilon, Lambda: c.Lambda, FirstOnTies: c.Ties == "first",
	}, c.InitialPass)
	if err != nil {
		return err
	}
	s.report(fields{"world": c.World, "states": g.States(), "pairs": study.Model.Len(), "goal": p.Goal, "features": recipe.Kind, "k": features.Len()},
		"%s: %d states, %d pairs, goal %d,%d; %d features (%s)", c.World, g.States(), study.Model.Len(), p.Goal[0], p.Goal[1], features.Len(), recipe.Kind)
	mean, standardError := l.MeanSteps()
	curve, spread := l.Curve()
	s.report(fields{"runs": len(l.Steps), "episodes": len(curve), "mean_steps": mean, "standard_error": standardError, "curve": curve},
		"%d runs of %d episodes: %.2f ± %.2f steps on average, %.1f in the last", len(l.Steps), len(curve), mean, standardError, curve[len(curve)-1])
	s.finished(start)
	states, _ := listPairs(l.Policy.Pairs)
	if err := s.write(c.Output, func() error { return matio.SavePolicy(s.ctx, c.Output, l.Policy, cellLabels(g).Select(states)) }); err != nil {
		return err
	}
	return s.write(c.Plot, func() error {
		figure := &picture.Figure{Columns: 2}
		figure.Lines(picture.Axes{Title: "learning curve", X: "episode", Y: "steps"}, picture.Series{Y: curve, Spread: spread})
		drawPolicy(figure, study, l.Policy, g.State(p.Goal[0], p.Goal[1]))
		return figure.Save(s.ctx, c.Plot)
	})
}

func drawPolicy(figure *picture.Figure, study *lab.Study, policy *smdp.Policy, goal int) {
	const moves = 4
	values, marks := make([]float64, policy.States()), make([]picture.Mark, policy.States())
	for state := range values {
		action := policy.Act(state)
		if values[state], marks[state].Move = policy.Value(state), action; action >= moves {
			marks[state] = picture.Mark{Move: study.Options[action-moves].Action(state), Option: true}
		}
	}
	marks[goal].Goal = true
	figure.Policy("values and greedy policy (red: an option)", study.Grid, values, marks)
}
