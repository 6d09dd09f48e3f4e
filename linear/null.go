package linear

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// nullSpace has a unit vector for each connected component on which the matrix is a Laplacian.
type nullSpace struct {
	members [][]int32 // of those components
	entries []float64 // of all the vectors; 0 on other components
}

// findNullSpace takes a Laplacian's own null vector, or else looks for rows that sum to 0.
func findNullSpace(p *par.Pool, a *operator.Symmetric) nullSpace {
	n := a.Sparse.Rows
	components := graph.Components{Label: make([]int32, n), Count: 1} // a low-rank term connects all
	if a.UV.Rows == 0 {
		components = graph.Connected(p, a.Sparse.Links(p))
	}
	null := nullSpace{entries: slices.Clone(a.Null)}
	if a.Null == nil {
		null.entries = par.Fill(p, n, func(i int) float64 {
			if _, row := a.Sparse.Row(i); math.Abs(floats.Sum(row)) > operator.SumRounding(row) {
				return 0
			}
			return 1
		})
	}
	for _, members := range components.Members() {
		singular := a.Null != nil || !slices.ContainsFunc(members, func(v int32) bool { return null.entries[v] == 0 })
		length := 0.0
		for _, v := range members {
			length += null.entries[v] * null.entries[v]
		}
		scale := 0.0
		if singular {
			scale = 1 / math.Sqrt(length)
			null.members = append(null.members, members)
		}
		for _, v := range members {
			null.entries[v] *= scale
		}
	}
	return null
}

// ground finds the null space, and the definite matrix. Where b is orthogonal to a null vector z,
// (A + d·eᵥeᵥᵀ)·x = b gives d·zᵥxᵥ = 0, and so A·x = b.
func (s *Solver) ground(j *job.Job) error {
	m := s.a.Sparse
	const perVertex = 32
	if err := j.Reserve("the null space", perVertex*float64(m.Rows)+8*float64(len(m.Idx))); err != nil {
		return err
	}
	s.null = findNullSpace(j.Pool, s.a)
	definite := *s.a
	s.definite = &definite
	if len(s.null.members) > 0 {
		definite.Sparse = m.WithValues()
		copy(definite.Sparse.Val, m.Val)
	}
	weight := func(v int32) float64 { return m.At(int(v), int(v)) * s.null.entries[v] * s.null.entries[v] }
	for _, members := range s.null.members {
		v := slices.MaxFunc(members, func(u, v int32) int { return cmp.Compare(weight(u), weight(v)) })
		idx, val := definite.Sparse.Row(int(v))
		at, _ := slices.BinarySearch(idx, v)
		val[at] = cmp.Or(2*val[at], 1)
	}
	s.diagonal = par.Fill(j.Pool, m.Rows, func(i int) float64 { return definite.Sparse.At(i, i) })
	if err := j.Err(); err != nil {
		return err
	}
	if i := slices.IndexFunc(s.diagonal, func(entry float64) bool { return entry <= 0 }); i >= 0 {
		const problem = "the diagonal of a positive definite matrix or a Laplacian must be positive"
		return &eigenwalk.EntryError{Row: i, Col: i, Value: m.At(i, i), Problem: problem}
	}
	s.leastDiagonal = slices.Min(s.diagonal)
	return nil
}

// overlaps returns zᵀ·x for each column, where z is the null vector of a component.
func (z nullSpace) overlaps(members []int32, x dense.Matrix) []float64 {
	sums := make([]float64, x.Cols)
	for _, v := range members {
		for c, entry := range x.Row(int(v)) {
			sums[c] += z.entries[v] * entry
		}
	}
	return sums
}

// project makes the columns of x orthogonal to the null space.
func (z nullSpace) project(x dense.Matrix) {
	for _, members := range z.members {
		overlaps := z.overlaps(members, x)
		for _, v := range members {
			kernel.Axpy(x.Row(int(v)), -z.entries[v], overlaps)
		}
	}
}

// checkRange returns an error if the null space holds more than a share of any column of b, whose
// first is the caller's column first. No x could then bring the residual within that share.
func (z nullSpace) checkRange(b dense.Matrix, first int, share float64) error {
	left := b.ColumnSquares()
	floats.Scale(share*share, left)
	for _, members := range z.members {
		for c, overlap := range z.overlaps(members, b) {
			left[c] -= overlap * overlap
			if left[c] < 0 {
				return &eigenwalk.VertexError{Vertex: int(members[0]), Problem: fmt.Sprintf(
					"is in a component on which right-hand side %d is not orthogonal to the Laplacian's null vector "+
						"(where rows sum to 0, it must too), so there is no solution", first+c)}
			}
		}
	}
	return nil
}
