package smdp

import (
	"fmt"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// maxID is the largest number of a state or an action.
const maxID = sparse.MaxDim - 1

// Pairs numbers the pairs of a state and one of its actions, by state and then by action id. These
// numbers are the vertices of a state-action graph, and the rows of its basis.
type Pairs struct {
	first         []int // by state
	state, action []int32
	actions       int
}

// NewPairs numbers the pairs (state[i], action[i]) of a world with so many states. Repeats count once.
func NewPairs(states int, state, action []int) (*Pairs, error) {
	if len(state) != len(action) || states < 1 || states > maxID {
		return nil, &eigenwalk.ArgumentError{Name: "the pairs", Problem: "need at least one state, and an action for each listed state"}
	}
	s32, a32 := make([]int32, len(state)), make([]int32, len(state))
	for i, s := range state {
		if s < 0 || s >= states || action[i] < 0 || action[i] > maxID {
			return nil, &eigenwalk.ArgumentError{Name: fmt.Sprint("pair ", i), Problem: fmt.Sprintf("is state %d and action %d, but states are from 0 to %d and actions from 0", s, action[i], states-1)}
		}
		s32[i], a32[i] = int32(s), int32(action[i])
	}
	return newPairs(states, s32, a32), nil
}

func newPairs(states int, state, action []int32) *Pairs {
	p := &Pairs{}
	if len(action) > 0 {
		p.actions = int(slices.Max(action)) + 1
	}
	pattern := tally(states, p.actions, state, action, nil, nil)
	p.first, p.action, p.state = pattern.first, pattern.to, make([]int32, len(pattern.to))
	for s := range states {
		for x := p.first[s]; x < p.first[s+1]; x++ {
			p.state[x] = int32(s)
		}
	}
	return p
}

// Len returns the number of pairs.
func (p *Pairs) Len() int { return len(p.action) }

// States returns the number of states.
func (p *Pairs) States() int { return len(p.first) - 1 }

// ActionIDs returns one more than the largest action id.
func (p *Pairs) ActionIDs() int { return p.actions }

// Of returns the range [lo, hi) of a state's pairs.
func (p *Pairs) Of(state int) (lo, hi int) { return p.first[state], p.first[state+1] }

// At returns the state and the action of a pair.
func (p *Pairs) At(pair int) (state, action int) { return int(p.state[pair]), int(p.action[pair]) }

// Index returns the number of a pair, or −1 if there is no such pair.
func (p *Pairs) Index(state, action int) int {
	if state < 0 || state >= p.States() || action < 0 || action > maxID {
		return -1
	}
	if at, found := slices.BinarySearch(p.action[p.first[state]:p.first[state+1]], int32(action)); found {
		return p.first[state] + at
	}
	return -1
}
