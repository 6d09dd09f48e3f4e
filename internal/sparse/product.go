package sparse

import (
	"math/bits"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// MulVec sets y = m·x.
func (m *Matrix) MulVec(p *par.Pool, y, x []float64) {
	if p == nil { // spares tiny products an allocation
		kernel.SparseVector(m.Ptr, m.Idx, m.Val, x[:m.Cols], y, nil, false)
		return
	}
	m.EachRange(p, func(lo, hi int) { kernel.SparseVector(m.Ptr[lo:hi+1], m.Idx, m.Val, x[:m.Cols], y[lo:hi], nil, false) })
}

// MulRows sets y to the y.Rows rows of m·x that start at row first; with minus, to those less y.
func (m *Matrix) MulRows(y, x dense.Matrix, first int, minus bool) {
	for c := 0; c < x.Cols && x.Rows > 0; c += kernel.Panel {
		kernel.SparsePanel(m.Ptr[first:first+y.Rows+1], m.Idx, m.Val, x.Data[c:], x.Stride, y.Data[c:], y.Stride, min(kernel.Panel, x.Cols-c), minus)
	}
}

// BlockGrain is Grain for a product with a block. Wide blocks take fewer rows at a time, so that
// all their panels find the rows in cache.
func (m *Matrix) BlockGrain(width int) int { return max(1, m.Grain()/(1+width/kernel.Panel)) }

// MulBlock sets y = m·x.
func (m *Matrix) MulBlock(p *par.Pool, y, x dense.Matrix) {
	p.Ranges(m.Rows, m.BlockGrain(x.Cols), func(lo, hi int) { m.MulRows(y.Band(lo, hi), x, lo, false) })
}

// Dense returns m with its zeros.
func (m *Matrix) Dense(p *par.Pool) dense.Matrix {
	a := dense.New(m.Rows, m.Cols)
	m.EachRange(p, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			idx, val := m.Row(i)
			for q, j := range idx {
				a.Set(i, int(j), val[q])
			}
		}
	})
	return a
}

// accumulator gathers one row of a product. Its bits mark the columns in use, so that they come out
// in order after sorting only the words that have any.
type accumulator struct {
	sum   []float64
	marks []uint64
	words []int32
}

// mark records the columns that row i of a·b has, and returns their words.
func (w *accumulator) mark(a, b *Matrix, i int) []int32 {
	marks, words, count := w.marks, w.words, 0
	for _, k := range a.Idx[a.Ptr[i]:a.Ptr[i+1]] {
		for _, j := range b.Idx[b.Ptr[k]:b.Ptr[k+1]] {
			old := marks[j>>6]
			if marks[j>>6], words[count] = old|1<<(j&63), j>>6; old == 0 {
				count++
			}
		}
	}
	return words[:count]
}

// Mul returns the sparse product m·b, row by row (Gustavson 1978).
func (m *Matrix) Mul(p *par.Pool, b *Matrix) *Matrix {
	shelf := par.Shelf[accumulator]{New: func() accumulator {
		return accumulator{mem.Make[float64](b.Cols), make([]uint64, b.Cols/64+1), make([]int32, b.Cols/64+2)}
	}}
	c, grain := &Matrix{Rows: m.Rows, Cols: b.Cols, Ptr: mem.Make[int](m.Rows + 1)}, max(1, m.Grain()/8)
	p.Ranges(m.Rows, grain, func(lo, hi int) {
		w := shelf.Take()
		defer shelf.Return(w)
		for i := lo; i < hi; i++ {
			count := 0
			for _, word := range w.mark(m, b, i) {
				count, w.marks[word] = count+bits.OnesCount64(w.marks[word]), 0
			}
			c.Ptr[i+1] = count
		}
	})
	for i := range m.Rows {
		c.Ptr[i+1] += c.Ptr[i]
	}
	c.allocate(c.Ptr[m.Rows])
	p.Ranges(m.Rows, grain, func(lo, hi int) {
		w := shelf.Take()
		defer shelf.Return(w)
		sum, outIdx, outVal := w.sum, c.Idx, c.Val
		for i := lo; i < hi; i++ {
			idx, val := m.Row(i)
			for q, k := range idx {
				bIdx, bVal := b.Row(int(k))
				for r, j := range bIdx {
					sum[j] += val[q] * bVal[r]
				}
			}
			words, at := w.mark(m, b, i), c.Ptr[i]
			slices.Sort(words)
			for _, word := range words {
				for set := w.marks[word]; set != 0; set, at = set&(set-1), at+1 {
					j := word<<6 | int32(bits.TrailingZeros64(set))
					outIdx[at], outVal[at], sum[j] = j, sum[j], 0
				}
				w.marks[word] = 0
			}
		}
	})
	return c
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
	m.allocate(m.Ptr[m.Rows])
	p.For(len(bands), func(k int) {
		copy(m.Idx[starts[k]:], bands[k].Idx)
		copy(m.Val[starts[k]:], bands[k].Val)
	})
	return m
}
