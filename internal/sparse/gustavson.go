package sparse

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// accumulator gathers one row of a product. Its bits mark the columns in use, so that they come out
// in order after sorting only the words that have any. Between rows, sum and marks are zero.
type accumulator struct {
	sum   []float64
	marks []uint64
	words []int32

	idx []int32 // a small product, until its size is known
	val []float64
}

var accumulators = sync.Pool{New: func() any { return new(accumulator) }}

func takeAccumulator(cols int) *accumulator {
	w := accumulators.Get().(*accumulator)
	if len(w.sum) < cols {
		w.sum, w.marks, w.words = mem.Make[float64](cols), make([]uint64, cols/64+1), make([]int32, cols/64+2)
	}
	return w
}

// length returns the number of entries in row i of a·b.
func (w *accumulator) length(a, b *Matrix, i int) (length int) {
	marks, words, used := w.marks, w.words, 0
	for _, k := range a.Idx[a.Ptr[i]:a.Ptr[i+1]] {
		for _, j := range b.Idx[b.Ptr[k]:b.Ptr[k+1]] {
			used = mark(marks, words, used, j)
		}
	}
	for _, word := range words[:used] {
		length, marks[word] = length+bits.OnesCount64(marks[word]), 0
	}
	return length
}

// mark records column j, and returns the new count of words in use.
func mark(marks []uint64, words []int32, used int, j int32) int {
	old := marks[j>>6]
	if marks[j>>6] = old | 1<<(j&63); old == 0 {
		words[used] = j >> 6
		used++
	}
	return used
}

// appendRow appends row i of a·b.
func (w *accumulator) appendRow(outIdx []int32, outVal []float64, a, b *Matrix, i int) ([]int32, []float64) {
	sum, marks, words, used := w.sum, w.marks, w.words, 0
	idx, val := a.Row(i)
	bPtr, bIdx, bVal := b.Ptr, b.Idx, b.Val[:len(b.Idx)]
	for q, k := range idx {
		for at, end, factor := bPtr[k], bPtr[k+1], val[q]; at < end; at++ {
			j := bIdx[at]
			sum[j] += factor * bVal[at]
			used = mark(marks, words, used, j)
		}
	}
	if words = words[:used]; used > 1 {
		slices.Sort(words)
	}
	for _, word := range words {
		for set := marks[word]; set != 0; set &= set - 1 {
			j := word<<6 | int32(bits.TrailingZeros64(set))
			outIdx, outVal, sum[j] = append(outIdx, j), append(outVal, sum[j]), 0
		}
		marks[word] = 0
	}
	return outIdx, outVal
}

// Mul returns the sparse product m·b, row by row (Gustavson 1978).
func (m *Matrix) Mul(p *par.Pool, b *Matrix) *Matrix {
	grain := max(1, m.Grain()/8)
	if m.Rows <= 2*grain && len(b.Idx) <= 1<<13 {
		return m.mulOnce(b)
	}
	c := counted(p, m.Rows, b.Cols, grain, func(first int, lengths []int) {
		w := takeAccumulator(b.Cols)
		for i := range lengths {
			lengths[i] = w.length(m, b, first+i)
		}
		accumulators.Put(w)
	})
	p.Ranges(m.Rows, grain, func(lo, hi int) {
		w, idx, val := takeAccumulator(b.Cols), c.Idx[:c.Ptr[lo]], c.Val[:c.Ptr[lo]]
		for i := lo; i < hi; i++ {
			idx, val = w.appendRow(idx, val, m, b, i)
		}
		accumulators.Put(w)
	})
	return c
}

// mulOnce is Mul for a product so small that copying it is cheaper than counting it first.
func (m *Matrix) mulOnce(b *Matrix) *Matrix {
	w, ptr := takeAccumulator(b.Cols), make([]int, m.Rows+1)
	idx, val := w.idx[:0], w.val[:0]
	for i := range m.Rows {
		idx, val = w.appendRow(idx, val, m, b, i)
		ptr[i+1] = len(idx)
	}
	c := &Matrix{Rows: m.Rows, Cols: b.Cols, Ptr: ptr}
	c.allocate(len(idx))
	copy(c.Idx, idx)
	copy(c.Val, val)
	w.idx, w.val = idx, val
	accumulators.Put(w)
	return c
}
