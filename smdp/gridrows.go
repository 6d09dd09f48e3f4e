package smdp

import (
	"context"
	"slices"

	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/mdp"
)

// GridMoves is the number of a grid's actions. In its graph on pairs, vertex x is the move x%GridMoves
// of the state x/GridMoves.
const GridMoves = 4

// RowOptions choose among a grid's graphs. The zero value is that of [Model.PairGraph].
type RowOptions struct {
	// OnStates makes the vertices states, as in [Model.StateGraph].
	OnStates bool
	// Pooled is that of [GraphOptions].
	Pooled bool
	// Chain gives the continuing chain of [Model.Chain] in place of a graph for bases.
	Chain bool
}

// GridRows returns a graph of the exact model of a grid with no options, row by row. Neither the model
// nor the graph is built, so it takes no memory beside the grid's.
func GridRows(g *mdp.Grid, options *RowOptions) csr.Source { return gridRows{g, job.Options(options)} }

type gridRows struct {
	grid *mdp.Grid
	RowOptions
}

func (g gridRows) Entries(ctx context.Context, add func(rows, cols []int32, weights []float64) error) (int, error) {
	r := &gridRow{gridRows: g}
	r.arrive = func(step Step, probability float64) { r.pair.add(step.Next, probability) }
	if g.OnStates {
		return csr.Rows(g.grid.States(), r.ofState).Entries(ctx, add)
	}
	return csr.Rows(GridMoves*g.grid.States(), r.ofPair).Entries(ctx, add)
}

// gridRow makes one row after another. Every step lasts 1, so a weight is a probability.
type gridRow struct {
	gridRows
	pair, pooled leads
	arrive       func(Step, float64)
}

// leads are the states that follow a pair or a state, in rising order.
type leads []share

func (l *leads) add(state int, mass float64) {
	at := 0
	for at < len(*l) && (*l)[at].state < state {
		at++
	}
	if at < len(*l) && (*l)[at].state == state {
		(*l)[at].mass += mass
	} else if mass > 0 {
		*l = slices.Insert(*l, at, share{state, mass})
	}
}

func (l leads) total() (sum float64) {
	for _, next := range l {
		sum += next.mass
	}
	return sum
}

func (r *gridRow) follow(state, move int) {
	r.pair = r.pair[:0]
	r.grid.Outcomes(state, move, r.arrive)
}

func (r *gridRow) pool(state int) {
	r.pooled = r.pooled[:0]
	for move := range GridMoves {
		r.follow(state, move)
		for _, next := range r.pair {
			r.pooled.add(next.state, next.mass)
		}
	}
}

func (r *gridRow) ofState(state int, add func(j int, weight float64)) {
	r.pool(state)
	for _, next := range r.pooled {
		if r.Chain {
			add(next.state, next.mass/GridMoves)
		} else if next.state != state {
			add(next.state, 1)
		}
	}
}

func (r *gridRow) ofPair(x int, add func(y int, weight float64)) {
	state, move := x/GridMoves, x%GridMoves
	if r.Pooled && move == 0 {
		r.pool(state)
	}
	r.follow(state, move)
	total := r.pair.total()
	for _, next := range r.pair {
		weight := next.mass / total
		if r.Chain {
			weight /= GridMoves
		} else if r.Pooled {
			at := slices.IndexFunc(r.pooled, func(s share) bool { return s.state == next.state })
			weight = r.pooled[at].mass / r.pooled.total()
		}
		for y := GridMoves * next.state; y < GridMoves*(next.state+1); y++ {
			if y != x || r.Chain {
				add(y, weight)
			}
		}
	}
}
