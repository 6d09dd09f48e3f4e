// Package workload makes seeded graphs of the standard kinds, for tests and benchmarks.
package workload

import (
	"math"

	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Graph returns the n×n matrix of the entries that fill adds. Duplicates add.
func Graph(n int, fill func(add func(i, j int, v float64))) *csr.Matrix {
	var t sparse.Triplets
	fill(t.Add)
	return sparse.Seal[csr.Matrix](t.Compress(par.New(0), n, n))
}

// Rows returns the matrix with the given dense rows.
func Rows(rows ...[]float64) *csr.Matrix {
	return Graph(len(rows), func(add func(i, j int, v float64)) {
		for i, row := range rows {
			for j, v := range row {
				if v != 0 {
					add(i, j, v)
				}
			}
		}
	})
}

// largestComponent returns the largest strong component.
func largestComponent(w *csr.Matrix) *csr.Matrix {
	m := sparse.Open(w)
	return sparse.Seal[csr.Matrix](m.Sub(par.New(0), graph.Strong(nil, m).Largest()))
}

// Lattice returns an undirected grid with unit weights.
func Lattice(sides ...int) *csr.Matrix { return lattice(sides, false) }

// Torus is Lattice with the ends of each axis joined.
func Torus(sides ...int) *csr.Matrix { return lattice(sides, true) }

func lattice(sides []int, wrap bool) *csr.Matrix {
	n := 1
	for _, side := range sides {
		n *= side
	}
	return Graph(n, func(add func(i, j int, v float64)) {
		for v := range n {
			stride := 1
			for _, side := range sides {
				if at := v / stride % side; at+1 < side || wrap {
					u := v + ((at+1)%side-at)*stride
					add(v, u, 1)
					add(u, v, 1)
				}
				stride *= side
			}
		}
	})
}

// LatticeSpectrum returns the eigenvalues of D − W for a Lattice, or a Torus, unsorted.
func LatticeSpectrum(torus bool, sides ...int) []float64 {
	values, turn := []float64{0}, math.Pi/2
	if torus {
		turn = math.Pi
	}
	for _, side := range sides {
		var sums []float64
		for j := range side {
			for _, v := range values {
				sums = append(sums, v+4*math.Pow(math.Sin(turn*float64(j)/float64(side)), 2))
			}
		}
		values = sums
	}
	return values
}

// Combinatorial returns D − W as an explicit matrix.
func Combinatorial(w *csr.Matrix) *csr.Matrix {
	n, _ := w.Dims()
	return Graph(n, func(add func(i, j int, v float64)) {
		w.DoNonZero(func(i, j int, v float64) {
			add(i, i, v)
			add(i, j, -v)
		})
	})
}

// Union returns the graphs side by side, not joined.
func Union(parts ...*csr.Matrix) *csr.Matrix {
	first := make([]int, len(parts)+1)
	for p, part := range parts {
		n, _ := part.Dims()
		first[p+1] = first[p] + n
	}
	return Graph(first[len(parts)], func(add func(i, j int, v float64)) {
		for p, part := range parts {
			part.DoNonZero(func(i, j int, v float64) { add(first[p]+i, first[p]+j, v) })
		}
	})
}

// Star returns a hub, vertex 0, with n−1 leaves.
func Star(n int) *csr.Matrix {
	return Graph(n, func(add func(i, j int, v float64)) {
		for leaf := 1; leaf < n; leaf++ {
			add(0, leaf, 1)
			add(leaf, 0, 1)
		}
	})
}
