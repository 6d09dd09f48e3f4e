package sparse

import (
	"sync/atomic"

	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// Twins groups consecutive vertices whose columns are equal, but for the matrix's diagonal. The pairs of one
// state in a state-action graph are such: what leads to one leads to all.
type Twins struct {
	Group []int32 // by vertex
	First []int32 // by group, and then the number of vertices
}

const (
	// mostTwins keeps a sum over a group short, and so accurate.
	mostTwins = 128
	// worthGrouping is the largest number of groups for each vertex that repays the grouping.
	worthGrouping = 0.6
)

// Count returns the number of groups.
func (t *Twins) Count() int { return len(t.First) - 1 }

// Members returns the range of a group's vertices.
func (t *Twins) Members(group int) (lo, hi int) { return int(t.First[group]), int(t.First[group+1]) }

// Size returns the number of a group's vertices.
func (t *Twins) Size(group int32) int32 { return t.First[group+1] - t.First[group] }

// Twins returns the twins of a square matrix with no negative entry; or nil, if there are few or p is cancelled.
// A stored zero differs from no entry.
func (m *Matrix) Twins(p *par.Pool) *Twins {
	if !m.RepeatsEntries() {
		return nil
	}
	starts := mem.Make[atomic.Bool](p.Arena(), m.Rows+1) // whether a column differs from the one before
	defer mem.Release(p.Arena(), starts)
	uneven := make([]bool, m.Rows)
	m.EachRange(p, func(lo, hi int) {
		if p.Cancelled() {
			return
		}
		for i := lo; i < hi; i++ {
			uneven[i] = m.markSteps(i, starts)
		}
	})
	t := &Twins{Group: make([]int32, m.Rows), First: make([]int32, 1, m.Rows/2+2)}
	for v := 1; v < m.Rows; v++ {
		full := v-int(t.First[t.Count()]) == mostTwins
		if starts[v].Load() || uneven[v] && !starts[v+1].Load() || full {
			t.First = append(t.First, int32(v))
		}
		t.Group[v] = int32(t.Count())
	}
	t.First = append(t.First, int32(m.Rows))
	if float64(t.Count()) > worthGrouping*float64(m.Rows) || p.Cancelled() {
		return nil
	}
	return t
}

// RepeatsEntries reports whether, in a sample of rows, enough entries equal the one to their left, for there
// to be twins.
func (m *Matrix) RepeatsEntries() bool {
	const every, leastShare = 61, 0.25 // a prime, so that the sample does not follow a lattice
	entries, repeats := 0, 0
	for i := 0; i < m.Rows; i += every {
		idx, val := m.Row(i)
		entries += len(idx)
		for q := 1; q < len(idx); q++ {
			if idx[q] == idx[q-1]+1 && val[q] == val[q-1] {
				repeats++
			}
		}
	}
	return float64(repeats) > leastShare*float64(entries)
}

// markSteps marks the columns at which row i changes, away from the diagonal. It reports whether the row differs
// on the two sides of the diagonal, so that a group must start at i or at i + 1.
func (m *Matrix) markSteps(i int, starts []atomic.Bool) (uneven bool) {
	mark := func(j int32) {
		if int(j) != i && int(j) != i+1 && !starts[j].Load() {
			starts[j].Store(true)
		}
	}
	const absent = -1.0
	left, right := absent, absent
	idx, val := m.Row(i)
	for q, j := range idx {
		if q == 0 || idx[q-1] != j-1 || val[q-1] != val[q] {
			mark(j)
		}
		if q == len(idx)-1 || idx[q+1] != j+1 {
			mark(j + 1)
		}
		switch int(j) {
		case i - 1:
			left = val[q]
		case i + 1:
			right = val[q]
		}
	}
	return left != right
}
