package markov

import (
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/wide"
)

// newBlock returns a zero block of rates, whose first width vertices are to be eliminated.
func newBlock[T any](in *mem.Arena, size, width int) *frontal.Block[T] {
	// An odd number of cache lines keeps the rows from competing for the same cache sets.
	stride := (par.Pieces(size, kernel.Panel) | 1) * kernel.Panel
	return &frontal.Block[T]{
		Front:  &frontal.Front{Width: int32(width)},
		Size:   size,
		Stride: stride,
		Data:   mem.Make[T](in, size*stride),
	}
}

// solveBlock returns a dense chain's ψ, of which the last component is 1, and the pivots' exit rates.
func solveBlock[T any](a arithmetic[T], b *frontal.Block[T]) (psi, exits []T) {
	b = &frontal.Block[T]{Front: &frontal.Front{Width: int32(b.Size - 1)}, Size: b.Size, Stride: b.Stride, Data: b.Data}
	a.eliminate(b)
	psi, exits = make([]T, b.Size), make([]T, b.Size)
	psi[b.Size-1] = a.product(1, 1)
	a.substitute(psi, b.Data, b.Size-1, b.Stride)
	for k := range b.Size - 1 {
		exits[k] = b.Data[k*b.Stride+k]
	}
	return psi, exits
}

func denseBytes(n int) float64 { return 8 * float64(n) * float64(n+2*kernel.Panel) }

// solveDense is GTH on the whole matrix as one block.
func (w *Walk) solveDense() (Vector, error) {
	return w.eliminateSafely(denseBytes(w.N+1), par.Fill(nil, w.N, func(v int) int32 { return int32(v) }),
		func() ([]float64, []float64, error) { return solveWhole(w, floats{w.Job}) },
		func() ([]wide.Float, []wide.Float, error) { return solveWhole(w, wides{w.Job}) })
}

// rowArithmetic can also load a row at once.
type rowArithmetic[T any] interface {
	arithmetic[T]
	putRow(row []T, idx []int32, weights []float64, step float64)
}

func solveWhole[T any](w *Walk, a rowArithmetic[T]) (psi, exits []T, err error) {
	b := newBlock[T](w.Arena(), w.N+w.hubs(), 0)
	defer mem.Release(w.Arena(), b.Data)
	w.W.EachRange(w.Pool, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			idx, val := w.W.Row(i)
			row := b.Data[i*b.Stride:]
			a.putRow(row, idx, val, w.Step(i))
			if w.Teleports() {
				row[w.N], b.Data[w.N*b.Stride+i] = a.product(w.Jump(i), 1), a.product(w.landsOn(i), 1)
			}
		}
	})
	_ = w.Report("Perron vector", 0)
	psi, exits = solveBlock(a, b)
	return psi[:w.N], exits[:w.N], w.Err()
}
