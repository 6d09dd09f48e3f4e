package lab

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/basis/wavelet"
	"github.com/eigenwalk/eigenwalk/cmd/eigenwalk/internal/picture"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/smdp/env"
	"github.com/eigenwalk/eigenwalk/smdp/rpi"
)

// control is a continuous world, with its defaults and its test.
type control struct {
	rpi.World[[]float64]
	axes        [2]string
	box, rbfBox rpi.Box
	cloud       basis.CloudOptions
	k           map[string]int // by kind of features
	starts      [][]float64
	limit       int
	endless     bool
}

func pendulum(ctx context.Context, t Trial) (Score, error) {
	t.Episodes = cmp.Or(t.Episodes, 50)
	t.Steps = 100
	t.Gamma = cmp.Or(t.Gamma, 0.95)
	c := control{
		World:   env.Pendulum{},
		axes:    [2]string{"angle", "its rate"},
		box:     rpi.Box{{-math.Pi / 2, math.Pi / 2}, {-6, 6}},
		rbfBox:  rpi.Box{{-1. / 3, 1. / 3}, {-2, 2}},
		cloud:   basis.CloudOptions{Scale: []float64{6, 1}, Spacing: 0.3, Width: 1, Neighbours: 25},
		k:       map[string]int{Laplacian: 15, Wavelets: 15, Polynomial: 9, RBF: 10},
		limit:   3000,
		endless: true,
	}
	if t.Degrees {
		c.World = angleInDegrees{}
		t.DeriveScale = true
	}
	if !t.DeriveScale && t.Scale == nil && cmp.Or(t.Features, Laplacian) == Laplacian {
		t.Ridge = 5
		c.k[Laplacian] = 12 // a few episodes leave the edge of the samples thin
	}
	const startStream = 1 << 41 // which neither sampling nor the test uses
	rng := job.Rand(t.Seed, startStream)
	c.starts = par.Fill(nil, 5, func(int) []float64 { return c.Start(rng) })
	return c.run(ctx, t)
}

// angleInDegrees is the pendulum with its angle in degrees, but the rate still in radians.
type angleInDegrees struct{ env.Pendulum }

func (p angleInDegrees) Start(rng *rand.Rand) []float64 {
	state := p.Pendulum.Start(rng)
	return []float64{state[0] * 180 / math.Pi, state[1]}
}

func (p angleInDegrees) Step(state []float64, action int, rng *rand.Rand) ([]float64, float64, bool) {
	next, reward, done := p.Pendulum.Step([]float64{state[0] * math.Pi / 180, state[1]}, action, rng)
	return []float64{next[0] * 180 / math.Pi, next[1]}, reward, done
}

func mountainCar(ctx context.Context, t Trial) (Score, error) {
	t.Episodes = cmp.Or(t.Episodes, 300)
	t.Steps = 70
	t.Gamma = cmp.Or(t.Gamma, 0.99)
	box := rpi.Box{{-1.2, 0.5}, {-0.07, 0.07}}
	return control{
		World:  env.MountainCar{},
		axes:   [2]string{"position", "velocity"},
		box:    box,
		rbfBox: box,
		cloud:  basis.CloudOptions{Neighbours: 25},
		k: map[string]int{
			Laplacian:  60,
			Wavelets:   60,
			Polynomial: 25,
			RBF:        10,
		},
		starts: [][]float64{{-0.5, 0}},
		limit:  800,
	}.run(ctx, t)
}

func (c control) run(ctx context.Context, t Trial) (Score, error) {
	if err := t.check(Laplacian, Wavelets, Polynomial, RBF, Tiles); err != nil {
		return Score{}, err
	}
	t.K = cmp.Or(t.K, c.k[t.Features])
	agent := &rpi.Agent[[]float64]{}
	var err error
	switch t.Features {
	case Tiles:
		// An online learner needs its episodes to end by themselves.
		t.Steps = c.limit
		agent.Policy, err = c.box.Tiles(ctx, c.World, &t.Options)
	case Polynomial, RBF:
		t.Ridge = baselineRidge
		box := c.box
		if t.Features == RBF {
			box = c.rbfBox
		}
		agent, err = rpi.Learn(ctx, c.World, rpi.Fixed(fixedBasis(t.Features, box, t.K, 1)), &t.Options)
	default:
		agent, err = rpi.Learn(ctx, c.World, c.manifold(t), &t.Options)
	}
	if err != nil {
		return Score{}, err
	}
	score := test(t, c.World, agent.Act, c.starts, c.limit, c.endless)
	score.K = len(agent.Weights) / c.Actions()
	score.Samples = len(agent.Samples)
	if c.endless {
		score.Optimal = float64(c.limit)
	}
	score.Export = func() (Export, error) { return c.export(t, agent.Policy) }
	score.Draw = func(f *picture.Figure) { c.draw(f, t, agent.Policy) }
	return score, nil
}

func (c control) manifold(t Trial) rpi.Representation[[]float64] {
	o := rpi.ManifoldOptions{Cloud: c.cloud, Basis: basis.Options{Laplacian: t.Laplacian}}
	if t.DeriveScale || t.Scale != nil {
		o.Cloud = basis.CloudOptions{Scale: t.Scale}
	}
	o.Cloud.Directed = t.Directed
	if t.Features == Wavelets {
		o.Functions = func(ctx context.Context, cloud *basis.Cloud, s eigenwalk.Settings) (basis.Functions, error) {
			tree, err := wavelet.New(ctx, cloud.Graph, &wavelet.Options{Settings: s, Undirected: true})
			if err != nil {
				return nil, err
			}
			return tree.Basis(t.K)
		}
	}
	return rpi.Manifold(t.K, &o)
}

// draw shows the values over the box, and a test's path over the policy.
func (c control) draw(f *picture.Figure, t Trial, policy *rpi.Policy[[]float64]) {
	const side = 60
	field := picture.Field{
		X: floats.Span(make([]float64, side), c.box[0][0], c.box[0][1]),
		Y: floats.Span(make([]float64, side), c.box[1][0], c.box[1][1]),
	}
	var actions []float64
	for _, y := range field.Y {
		for _, x := range field.X {
			q := policy.Q([]float64{x, y})
			field.Values = append(field.Values, slices.Max(q))
			actions = append(actions, float64(floats.MaxIdx(q)))
		}
	}
	var path picture.Series
	rpi.Play(
		c.World,
		c.starts[0],
		min(c.limit, 300),
		policy.Act,
		job.Rand(t.Seed, 0),
		func(state []float64, _ int, _ rpi.Outcome[[]float64]) {
			path.X = append(path.X, state[0])
			path.Y = append(path.Y, state[1])
		},
	)
	f.Field(picture.Axes{Title: t.Features + ": value", X: c.axes[0], Y: c.axes[1]}, field, path)
	field.Values = actions
	f.Field(
		picture.Axes{Title: t.Features + ": action (blue pushes left, red right)", X: c.axes[0], Y: c.axes[1]},
		field,
		path,
	)
}
