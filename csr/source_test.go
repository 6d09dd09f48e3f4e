package csr_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
)

func ring(n int) csr.Source {
	return csr.Rows(n, func(i int, add func(j int, weight float64)) {
		add((i+1)%n, 1)
		add((i+n-1)%n, float64(i))
	})
}

func ExampleRows() {
	cycle := csr.Rows(3, func(i int, add func(j int, weight float64)) { add((i+1)%3, 0.5) })
	n, err := cycle.Entries(context.Background(), func(rows, cols []int32, weights []float64) error {
		fmt.Println(rows, cols, weights)
		return nil
	})
	fmt.Println(n, err)
	// Output:
	// [0 1 2] [1 2 0] [0.5 0.5 0.5]
	// 3 <nil>
}

func gather(t *testing.T, n int, s csr.Source) *csr.Matrix {
	t.Helper()
	b := csr.NewBuilder(n, n)
	order, err := s.Entries(t.Context(), func(rows, cols []int32, weights []float64) error {
		for at, w := range weights {
			b.Add(int(rows[at]), int(cols[at]), w)
		}
		return nil
	})
	m, built := b.Build()
	if order != n || err != nil || built != nil {
		t.Fatal(order, err, built)
	}
	return m
}

func TestSourcesPassEveryEntryOnce(t *testing.T) {
	const n = 100_001 // several batches
	m := gather(t, n, gather(t, n, ring(n)))
	for i := range n {
		if m.At(i, (i+1)%n) != 1 || m.At(i, (i+n-1)%n) != float64(i) || m.NNZ() != 2*n {
			t.Fatalf("row %d is wrong", i)
		}
	}
}

func TestSourcesStopAtAnError(t *testing.T) {
	calls, full := 0, errors.New("full")
	refuse := func(_, _ []int32, _ []float64) error {
		calls++
		return full
	}
	if _, err := ring(200_000).Entries(t.Context(), refuse); !errors.Is(err, full) || calls != 1 {
		t.Errorf("after %d batches: %v", calls, err)
	}
	var entry *eigenwalk.EntryError
	beyond := csr.Rows(2, func(i int, add func(int, float64)) { add(i+1, 1) })
	if _, err := beyond.Entries(t.Context(), refuse); !errors.As(err, &entry) || entry.Row != 1 || entry.Col != 2 {
		t.Errorf("a column outside the matrix: %v", err)
	}
	var argument *eigenwalk.ArgumentError
	wide, _ := csr.From(mat.NewDense(1, 2, nil))
	if _, err := wide.Entries(t.Context(), refuse); !errors.As(err, &argument) {
		t.Errorf("a matrix that is not square: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := ring(9).Entries(ctx, refuse); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}
