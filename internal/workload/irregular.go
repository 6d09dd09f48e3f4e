package workload

import (
	"math/rand/v2"

	"github.com/eigenwalk/eigenwalk/csr"
)

// Maze returns the passages of a side×side maze, dug depth first, with one wall in 200 then removed.
func Maze(side int, seed uint64) *csr.Matrix {
	rng := rand.New(rand.NewPCG(seed, 1))
	grid := Lattice(side, side)
	parent := make([]int, side*side) // parent+1, or 0 if not yet dug
	parent[0] = -1
	for v := 0; v >= 0; {
		next := parent[v] - 1
		around, _ := grid.Row(v)
		for _, i := range rng.Perm(len(around)) {
			if u := int(around[i]); parent[u] == 0 {
				next, parent[u] = u, v+1
				break
			}
		}
		v = next
	}
	return Graph(side*side, func(add func(i, j int, v float64)) {
		grid.DoNonZero(func(i, j int, _ float64) {
			if i < j && (parent[i] == j+1 || parent[j] == i+1 || rng.IntN(200) == 0) {
				add(i, j, 1)
				add(j, i, 1)
			}
		})
	})
}

// Tails hangs paths of the given lengths from random vertices of an undirected graph.
func Tails(core *csr.Matrix, seed uint64, lengths ...int) *csr.Matrix {
	rng := rand.New(rand.NewPCG(seed, 3))
	roots, _ := core.Dims()
	n := roots
	for _, length := range lengths {
		n += length
	}
	return Graph(n, func(add func(i, j int, v float64)) {
		core.DoNonZero(add)
		v := roots
		for _, length := range lengths {
			last := rng.IntN(roots)
			for range length {
				add(last, v, 1)
				add(v, last, 1)
				last = v
				v++
			}
		}
	})
}

// Hubs returns an undirected graph in which each new vertex joins two, chosen by their degrees.
func Hubs(n int, seed uint64) *csr.Matrix {
	rng := rand.New(rand.NewPCG(seed, 2))
	ends := []int{0}
	return Graph(n, func(add func(i, j int, v float64)) {
		for v := 1; v < n; v++ {
			for _, u := range []int{ends[rng.IntN(len(ends))], ends[rng.IntN(len(ends))]} {
				add(u, v, 1)
				add(v, u, 1)
				ends = append(ends, u, v)
			}
		}
	})
}
