package smdp_test

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/smdp"
)

// dial is a lock with 40 positions that opens at 0. Action 0 turns it down, and action 1 up.
type dial struct{}

func (dial) States() int              { return 40 }
func (dial) Actions(int) []int        { return []int{0, 1} }
func (dial) Start(rng *rand.Rand) int { return 1 + rng.IntN(39) }

func (dial) Step(state, action int, _ *rand.Rand) smdp.Step {
	if next := (state + 39 + 2*action) % 40; next != 0 {
		return smdp.Step{Next: next}
	}
	return smdp.Step{Next: 0, Reward: 1, Done: true}
}

// Explore an environment of your own, build features from its state-action graph, and learn.
// Here must returns a call's result, and panics on its error.
func Example() {
	ctx := context.Background()
	process := must(smdp.NewProcess(dial{}))
	samples := must(process.Explore(ctx, nil))
	graph := must(smdp.Estimate(process.Pairs, samples)).PairGraph(nil)
	features := must(process.PairFeatures(must(basis.Directed(ctx, graph, 60, nil))))

	learnt := must(process.Learn(ctx, features, &smdp.LearnOptions{Alpha: 0.2, Episodes: 1000, Epsilon: new(0.3)}))
	fmt.Println("at 5, action", learnt.Policy.Act(5))
	fmt.Println("at 35, action", learnt.Policy.Act(35))
	// Output:
	// at 5, action 0
	// at 35, action 1
}
