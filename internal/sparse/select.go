package sparse

import (
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// Places returns where each of n indices stands in list, or −1 for those not in it.
func Places(list []int32, n int) []int32 {
	place := make([]int32, n)
	if len(list) < n {
		for i := range place {
			place[i] = -1
		}
	}
	for at, i := range list {
		place[i] = int32(at)
	}
	return place
}

// Sub returns the square submatrix on the listed rows and columns, in the list's order.
func (m *Matrix) Sub(p *par.Pool, list []int32) *Matrix {
	return m.SubAt(p, list, Places(list, m.Cols))
}

// Listed reports whether a list has j at place[j]. Several lists may share one place array.
func Listed(list, place []int32, j int32) bool {
	return uint(place[j]) < uint(len(list)) && list[place[j]] == j
}

// SubAt is Sub where column j becomes place[j]. Several lists may share one place array: a
// column counts only if the list has it there.
func (m *Matrix) SubAt(p *par.Pool, list, place []int32) *Matrix { return m.SubIn(p, nil, list, place) }

// SubIn is SubAt in an arena.
func (m *Matrix) SubIn(p *par.Pool, in *mem.Arena, list, place []int32) *Matrix {
	all := len(list) == m.Cols
	kept := func(j int32) bool { return all || Listed(list, place, j) }
	sub := BuildIn(p, in, len(list), len(list), m.Grain(), func(i int) (count int) {
		idx, _ := m.Row(int(list[i]))
		if all {
			return len(idx)
		}
		for _, j := range idx {
			if kept(j) {
				count++
			}
		}
		return count
	}, func(i int, outIdx []int32, outVal []float64) {
		idx, val := m.Row(int(list[i]))
		at := 0
		for q, j := range idx {
			if kept(j) {
				outIdx[at], outVal[at] = place[j], val[q]
				at++
			}
		}
	})
	if !slices.IsSorted(list) {
		sub.Tidy(p)
	}
	return sub
}

// Filter returns the matrix of the entries that keep accepts.
func (m *Matrix) Filter(p *par.Pool, keep func(i int, j int32, v float64) bool) *Matrix {
	return Build(p, m.Rows, m.Cols, m.Grain(), func(i int) (count int) {
		idx, val := m.Row(i)
		for q, j := range idx {
			if keep(i, j, val[q]) {
				count++
			}
		}
		return count
	}, func(i int, outIdx []int32, outVal []float64) {
		idx, val := m.Row(i)
		at := 0
		for q, j := range idx {
			if keep(i, j, val[q]) {
				outIdx[at], outVal[at] = j, val[q]
				at++
			}
		}
	})
}

// WithoutZeros returns m less its stored zeros: m itself if it has none.
func (m *Matrix) WithoutZeros(p *par.Pool) *Matrix {
	zeros := par.Map(p, len(m.Val), 1<<17, func(lo, hi int) bool { return slices.Contains(m.Val[lo:hi], 0) })
	if !slices.Contains(zeros, true) {
		return m
	}
	return m.Filter(p, func(_ int, _ int32, v float64) bool { return v != 0 })
}

// Links returns a matrix whose pattern off the diagonal is that of the nonzero entries. Unlike
// WithoutZeros, it makes no copy for zeros on the diagonal.
func (m *Matrix) Links(p *par.Pool) *Matrix {
	zeros := par.Map(p, m.Rows, m.Grain(), func(lo, hi int) bool {
		for i := lo; i < hi; i++ {
			for q := m.Ptr[i]; q < m.Ptr[i+1]; q++ {
				if m.Val[q] == 0 && int(m.Idx[q]) != i {
					return true
				}
			}
		}
		return false
	})
	if !slices.Contains(zeros, true) {
		return m
	}
	return m.WithoutZeros(p)
}

// Gather returns the listed elements of x.
func Gather[T any](x []T, list []int32) []T {
	picked := make([]T, len(list))
	for at, i := range list {
		picked[at] = x[i]
	}
	return picked
}

// Stack returns the matrix whose rows are those of the bands, in order.
func Stack(p *par.Pool, cols int, bands []*Matrix) *Matrix {
	m := &Matrix{Cols: cols, Ptr: []int{0}}
	starts := make([]int, len(bands))
	for k, band := range bands {
		starts[k] = m.Ptr[m.Rows]
		for _, end := range band.Ptr[1:] {
			m.Ptr = append(m.Ptr, starts[k]+end)
		}
		m.Rows += band.Rows
	}
	m.allocate(nil, m.Ptr[m.Rows])
	p.For(len(bands), func(k int) {
		copy(m.Idx[starts[k]:], bands[k].Idx)
		copy(m.Val[starts[k]:], bands[k].Val)
	})
	return m
}
