package csr

import (
	"context"

	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Source yields a square matrix without holding it.
type Source interface {
	// Entries passes every entry once, in batches and in any order, and returns the matrix's order.
	// Duplicates add. A batch is valid only during the call, and add must not change it. An error
	// from add ends Entries, which returns it.
	Entries(ctx context.Context, add func(rows, cols []int32, weights []float64) error) (n int, err error)
}

var _ Source = (*Matrix)(nil)

// batchEntries is the size of a batch: a megabyte, which stays in a core's cache.
const batchEntries = 1 << 16

// Rows returns the n×n matrix whose row i has the entries that row passes to add. The rows are asked
// for in rising order, on one goroutine, so a model's graph need never be built whole.
func Rows(n int, row func(i int, add func(j int, weight float64))) Source { return byRows{n, row} }

type byRows struct {
	n   int
	row func(i int, add func(j int, weight float64))
}

func (s byRows) Entries(ctx context.Context, add func(rows, cols []int32, weights []float64) error) (int, error) {
	err := sparse.CheckDims(s.n, s.n)
	var batch sparse.Triplets
	flush := func() {
		if err == nil {
			err = ctx.Err()
		}
		if err == nil && len(batch.Val) > 0 {
			err = add(batch.Row, batch.Col, batch.Val)
		}
		batch = batch.Slice(0, 0)
	}
	i := 0
	entry := func(j int, weight float64) {
		if uint(j) >= uint(s.n) && err == nil {
			err = outside(i, j, weight, s.n, s.n)
		}
		batch.Add(i, j, weight)
		if len(batch.Val) == batchEntries {
			flush()
		}
	}
	for ; i < s.n && err == nil; i++ {
		s.row(i, entry)
		if (i+1)%batchEntries == 0 { // empty rows must not keep the context waiting
			flush()
		}
	}
	flush()
	return s.n, err
}

// Entries makes a square matrix a [Source].
func (m *Matrix) Entries(ctx context.Context, add func(rows, cols []int32, weights []float64) error) (int, error) {
	rows, cols := m.Dims()
	if err := sparse.CheckSquare(rows, cols); err != nil {
		return 0, err
	}
	return Rows(rows, func(i int, add func(j int, weight float64)) {
		idx, val := m.Row(i)
		for at, j := range idx {
			add(int(j), val[at])
		}
	}).Entries(ctx, add)
}
