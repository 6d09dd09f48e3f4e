package main

import (
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/linear"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/mdp"
	"github.com/eigenwalk/eigenwalk/smdp"
)

// linearCase prepares a graph's combinatorial Laplacian, and solves for so many right-hand sides.
func linearCase(graph string, columns int) benchCase {
	return benchCase{fmt.Sprintf("Linear/%s/columns=%d", graph, columns), func(s *suite) {
		a := workload.Combinatorial(graphs[graph]())
		n, _ := a.Dims()
		b := workload.Uniform(n, columns, 7)
		for c := range columns {
			mean := mat.Sum(b.ColView(c)) / float64(n)
			for i := range n {
				b.Set(i, c, b.At(i, c)-mean)
			}
		}
		s.time("package", func() { must(must(linear.Prepare(ctx, a, nil)).Solve(ctx, b)) })
		s.write(a)
		check(matio.SaveColumns(ctx, s.path(".npy"), "b", b, nil))
		s.forPeers(map[string]any{})
	}}
}

// A process has the same number of actions in every state, and of equally likely outcomes for each.
type process struct {
	states, actions, outcomes int
	next                      func(state, action, outcome int, rng *rand.Rand) int
	reward                    func(state int, rng *rand.Rand) float64
}

// randomProcess mixes in a few steps.
func randomProcess(states int) process {
	return process{
		states: states, actions: 5, outcomes: 10,
		next:   func(_, _, _ int, rng *rand.Rand) int { return rng.IntN(states) },
		reward: func(_ int, rng *rand.Rand) float64 { return rng.Float64() },
	}
}

// queueProcess mixes slowly. One server chooses between two queues, and pays for those who wait.
func queueProcess(capacity int) process {
	return process{
		states: capacity * capacity, actions: 2, outcomes: 4,
		next: func(state, action, outcome int, _ *rand.Rand) int {
			lengths := [2]int{state / capacity, state % capacity}
			if outcome < len(lengths) {
				lengths[outcome] = min(lengths[outcome]+1, capacity-1)
			} else {
				lengths[action] = max(lengths[action]-1, 0)
			}
			return lengths[0]*capacity + lengths[1]
		},
		reward: func(state int, _ *rand.Rand) float64 {
			first, second := float64(state/capacity), float64(state%capacity)
			return -first*first - 2*second*second
		},
	}
}

// build returns the process as a table, and as a matrix and rewards with a row for each state and action.
func (p process) build() (table *mdp.Table, steps *csr.Matrix, rewards []float64) {
	rng := rand.New(rand.NewPCG(7, 7))
	table = &mdp.Table{States: p.states}
	builder := csr.NewBuilder(p.states*p.actions, p.states)
	for pair := range p.states * p.actions {
		state, action := pair/p.actions, pair%p.actions
		rewards = append(rewards, p.reward(state, rng))
		for outcome := range p.outcomes {
			next := p.next(state, action, outcome, rng)
			table.State = append(table.State, int32(state))
			table.Action = append(table.Action, int32(action))
			table.Next = append(table.Next, int32(next))
			table.Reward = append(table.Reward, rewards[pair])
			builder.Add(pair, next, 1/float64(p.outcomes))
		}
	}
	return table, must(builder.Build()), rewards
}

func solveCase(name string, p process, gamma float64) benchCase {
	return benchCase{"Solve/" + name, func(s *suite) {
		table, steps, rewards := p.build()
		var solution *smdp.Solution
		s.time("package", func() { solution = must(smdp.Solve(ctx, table, gamma, nil)) })
		s.write(steps)
		check(matio.SaveVector(ctx, s.path(".npy"), "reward", rewards, nil))
		s.forPeers(map[string]any{"gamma": gamma, "values": solution.Values})
	}}
}

// systemCases time linear systems and decision processes.
func systemCases() []benchCase {
	return []benchCase{
		linearCase("square", 1),
		linearCase("square", 16),
		linearCase("cube", 1),
		linearCase("cube", 16),
		linearCase("tails", 1),
		linearCase("tails", 16),
		solveCase("random", randomProcess(50_000), 0.99),
		solveCase("queues", queueProcess(150), 0.999),
	}
}
