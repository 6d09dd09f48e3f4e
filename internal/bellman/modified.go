package bellman

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// slowMixing is the share of a change's span that a step may leave, on average, before other methods are faster.
const slowMixing = 0.85

// discountsAlike reports whether every state has a pair, and every pair the same discount, below 1.
func (p *Process) discountsAlike() bool {
	for s := range p.states() {
		if p.First[s] == p.First[s+1] {
			return false
		}
	}
	differs := func(end float64) bool { return end != p.Ends[0] }
	return len(p.Ends) > 0 && p.Ends[0] > 0 && !slices.ContainsFunc(p.Ends, differs)
}

// interval holds the least and the greatest of some changes.
type interval struct{ least, most float64 }

func (i interval) span() float64   { return i.most - i.least }
func (i interval) middle() float64 { return (i.most + i.least) / 2 }

// changes returns the range of after − before.
func changes(after, before []float64) interval {
	i := interval{math.Inf(1), math.Inf(-1)}
	for s, value := range after {
		change := value - before[s]
		if change < i.least {
			i.least = change
		}
		if change > i.most {
			i.most = change
		}
	}
	return i
}

func hull(parts []interval) interval {
	all := parts[0]
	for _, part := range parts {
		all.least = min(all.least, part.least)
		all.most = max(all.most, part.most)
	}
	return all
}

// modification is modified policy iteration (Puterman and Shin 1978) under one discount γ. If a backup changes
// the values by between a and b, the optimal ones exceed the new by between γa/(1 − γ) and γb/(1 − γ)
// (MacQueen 1966). So only the span b − a must shrink, which it does as fast as the process mixes. Until the
// end the values are kept relative to the first, so their rounding does not grow as γ nears 1.
type modification struct {
	*job.Job
	*Process
	Result
	next   []float64 // the values after a backup
	choice []int

	// The policy's steps, with room for each state's longest row, and its rewards.
	chain   *sparse.Matrix
	rewards []float64
}

// modified returns neither a result nor an error if the process mixes slowly, unless it must persist.
func (p *Process) modified(j *job.Job, persist bool) (*Result, error) {
	n := p.states()
	m := &modification{Job: j, Process: p, next: make([]float64, n), choice: slices.Repeat([]int{none}, n)}
	m.Result = Result{Values: make([]float64, n), Q: make([]float64, len(p.Ends)), Method: Modified}
	if err := m.makeChain(); err != nil {
		return nil, err
	}
	defer m.release()
	horizon := 1 / p.Ends[0]
	const mostImprovements = 100 // a process that mixes fast needs about ten
	for {
		change, switched := m.improve()
		shift := change.middle() * (horizon - 1)
		size := max(math.Abs(floats.Min(m.Values)+shift), math.Abs(floats.Max(m.Values)+shift))
		m.Bound = horizon*(change.span()/2+rounding*(peak(m.Values)+math.Abs(change.middle()))) + rounding*size
		err := m.Report("modified policy iteration", progress(m.Bound, size))
		if m.Iterations == mostIterations {
			err = m.shortfall("modified policy iteration", size)
		}
		if m.Bound <= aim*size || err != nil {
			floats.AddConst(shift, m.Values)
			floats.AddConst(shift, m.Q)
			return &m.Result, err
		}
		// While many states switch, the policy is not worth a close evaluation.
		share := float64(switched) / float64(n)
		goal := max(change.span()*min(0.1, share*share), aim*size/horizon)
		mixes := m.evaluate(change, goal)
		if !persist && (!mixes || m.Iterations == mostImprovements) {
			return nil, nil //nolint:nilnil // the caller goes on to another method
		}
	}
}

func (m *modification) makeChain() error {
	n := m.states()
	ptr := make([]int, n+1)
	for s := range n {
		longest := 0
		for x := m.First[s]; x < m.First[s+1]; x++ {
			longest = max(longest, m.Steps.Ptr[x+1]-m.Steps.Ptr[x])
		}
		ptr[s+1] = ptr[s] + longest
	}
	if err := m.Fits("a policy's steps", sparse.Bytes(n, ptr[n])); err != nil {
		return err
	}
	m.chain = &sparse.Matrix{
		Rows: n, Cols: n, Ptr: ptr, Idx: mem.Make[int32](m.Arena(), ptr[n]), Val: mem.Make[float64](m.Arena(), ptr[n]),
	}
	m.rewards = make([]float64, n)
	return nil
}

func (m *modification) release() {
	mem.Release(m.Arena(), m.chain.Idx)
	mem.Release(m.Arena(), m.chain.Val)
}

// improve backs up every pair, and takes the best. It returns the values' change, and how many states switched.
func (m *modification) improve() (change interval, switched int) {
	counts := make([]int, par.Pieces(m.states(), grain))
	change = hull(par.Map(m.Pool, m.states(), grain, func(lo, hi int) interval {
		first, last := m.First[lo], m.First[hi]
		q, rewards := m.Q[first:last], m.Rewards[first:last]
		if m.Iterations > 0 {
			kernel.SparseVector(m.Steps.Ptr[first:last+1], m.Steps.Idx, m.Steps.Val, m.Values, q, nil, 1, rewards)
		} else { // the first values are 0
			copy(q, rewards)
		}
		for s := lo; s < hi; s++ {
			best := m.First[s]
			for x := best + 1; x < m.First[s+1]; x++ {
				if m.Q[x] > m.Q[best] {
					best = x
				}
			}
			m.next[s] = m.Q[best]
			if best != m.choice[s] {
				m.take(s, best)
				counts[lo/grain]++
			}
		}
		return changes(m.next[lo:hi], m.Values[lo:hi])
	}))
	m.Values, m.next = m.next, m.Values
	m.Iterations++
	for _, count := range counts {
		switched += count
	}
	return change, switched
}

// take makes pair x the policy's in state s.
func (m *modification) take(s, x int) {
	idx, val := m.chain.Row(s)
	from, probabilities := m.Steps.Row(x)
	copy(idx, from)
	clear(val[copy(val, probabilities):])
	m.rewards[s] = m.Rewards[x]
	m.choice[s] = x
}

// evaluate backs up the policy until the change's span is down to a goal. It stops early, and returns false, if
// the span shrinks slowly.
func (m *modification) evaluate(change interval, goal float64) (mixes bool) {
	const grace = 8 // steps, before the rate means much
	allowed := change.span() / math.Pow(slowMixing, grace/2)
	mixes = true
	for step := 1; change.span() > goal && mixes && !m.Cancelled(); step++ {
		change = hull(par.Map(m.Pool, m.states(), grain, func(lo, hi int) interval {
			kernel.SparseVector(
				m.chain.Ptr[lo:hi+1],
				m.chain.Idx,
				m.chain.Val,
				m.Values,
				m.next[lo:hi],
				nil,
				1,
				m.rewards[lo:hi],
			)
			return changes(m.next[lo:hi], m.Values[lo:hi])
		}))
		m.Values, m.next = m.next, m.Values
		allowed *= slowMixing
		mixes = step < grace || change.span() <= max(allowed, goal)
	}
	floats.AddConst(-m.Values[0], m.Values)
	return mixes
}
