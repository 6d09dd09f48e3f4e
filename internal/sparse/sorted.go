package sparse

import (
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// sortedWindow is how many rows are sorted together. Their part of a product stays in cache.
const sortedWindow = 2048

// Sorted is a copy of a matrix for many products with vectors. Its rows are sorted by length within windows,
// so that a product seldom mispredicts where one ends.
type Sorted struct {
	rows  Matrix
	order []int32
}

// SortedByLength returns a copy in the pool's arena.
func (m *Matrix) SortedByLength(p *par.Pool) *Sorted {
	s := &Sorted{Matrix{Rows: m.Rows, Cols: m.Cols, Ptr: mem.Make[int](p.Arena(), m.Rows+1)}, make([]int32, m.Rows)}
	s.rows.allocate(p.Arena(), len(m.Idx))
	lengths := [][]int{par.Fill(p, m.Rows, func(i int) int { return m.Ptr[i+1] - m.Ptr[i] })}
	p.Ranges(m.Rows, sortedWindow, func(lo, hi int) {
		sortByLength(s.order[lo:hi], lo, lengths)
		at := m.Ptr[lo]
		for r := lo; r < hi; r++ {
			idx, val := m.Row(int(s.order[r]))
			copy(s.rows.Idx[at:], idx)
			at += copy(s.rows.Val[at:], val)
			s.rows.Ptr[r+1] = at
		}
	})
	return s
}

// MulVec sets y = m·x.
func (s *Sorted) MulVec(p *par.Pool, y, x []float64) {
	m := &s.rows
	p.Ranges(m.Rows, sortedWindow, func(lo, hi int) {
		kernel.SparseVector(m.Ptr[lo:hi+1], m.Idx, m.Val, x[:m.Cols], y, s.order[lo:hi], 1, nil)
	})
}

// Release gives back the memory.
func (s *Sorted) Release(p *par.Pool) { s.rows.Release(p.Arena()) }
