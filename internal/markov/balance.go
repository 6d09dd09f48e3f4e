package markov

import (
	"math"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/wide"
)

// Balance describes a reversible walk.
type Balance struct {
	// Psi is in proportion to the stationary vector of each connected component, and is 1 at its first vertex.
	Psi []wide.Float
	// Components counts those that have an edge, and Bipartite those of them that have period 2.
	Components, Bipartite int
}

// DetailedBalance fixes ψ along a spanning forest, and checks that every other edge agrees to a relative tolerance
// (Kolmogorov's criterion). If one does not, the error is an EntryError.
func (w *Walk) DetailedBalance(tolerance float64) (Balance, error) {
	const unseen = 0 // the sides are 1 and −1
	// The flow over an edge is its weight times the potential of the vertex that it leaves.
	potential := make([]wide.Float, w.N)
	side := make([]int8, w.N)
	queue := make([]int32, 0, w.N)
	var b Balance
	for start := range int32(w.N) {
		if side[start] != unseen || w.Degree[start] == 0 {
			continue
		}
		potential[start] = wide.From(1).Div(wide.From(w.Degree[start]))
		side[start] = 1
		bipartite := true
		for queue = append(queue, start); len(queue) > 0 && !w.Cancelled(); queue = queue[1:] {
			i := queue[0]
			idx, val := w.W.Row(int(i))
			for q, j := range idx {
				back := w.W.At(int(j), int(i))
				if back == 0 {
					return Balance{}, unbalanced(i, j, val[q])
				}
				balanced := potential[i].Mul(wide.From(val[q])).Div(wide.From(back))
				if side[j] == unseen {
					potential[j] = balanced
					side[j] = -side[i]
					queue = append(queue, j)
				} else if j < i && math.Abs(balanced.Div(potential[j]).Float64()-1) > tolerance {
					return Balance{}, unbalanced(i, j, val[q])
				}
				bipartite = bipartite && side[j] != side[i]
			}
		}
		b.Components++
		if bipartite {
			b.Bipartite++
		}
	}
	b.Psi = par.Fill(w.Pool, w.N, func(i int) wide.Float {
		if w.Degree[i] == 0 {
			return wide.From(1)
		}
		return potential[i].Mul(wide.From(w.Degree[i]))
	})
	return b, w.Err()
}

func unbalanced(from, to int32, weight float64) error {
	const problem = "the flow along this edge does not match the flow back"
	return &eigenwalk.EntryError{Row: int(from), Col: int(to), Value: weight, Problem: problem}
}
