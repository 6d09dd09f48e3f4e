package substructure

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

// partsPerPair is how many parts there must be for each wanted pair, for a smooth vector to be about flat on each.
const partsPerPair = 4

// coarseBound returns an upper bound on the k-th value, or +Inf. Where parts far outnumber the pairs, their own modes
// lie far above the wanted values. A Laplacian's projection on the pieces of its null vector then bounds those better.
func (r *route) coarseBound(solve Solver) (float64, error) {
	if r.Null() == nil || len(r.pieces) < partsPerPair*r.k {
		return math.Inf(1), nil
	}
	r.parts = make([]*reduced, len(r.pieces))
	err := r.eachPart(func(number int, work *workspace) error {
		r.parts[number] = r.onNull(scratch{work.step.Arena()}, r.pieces[number])
		return nil
	})
	if err != nil || slices.Contains(r.parts, nil) {
		return math.Inf(1), err
	}
	s, err := solve(r.assemble(), r.k)
	if err != nil || s.Status != spectral.Converged {
		return math.Inf(1), err
	}
	return s.Values[r.k-1], nil
}

// onNull projects a part on its piece of the null vector. It returns nil if that is lost to underflow.
func (r *route) onNull(s scratch, p piece) *reduced {
	const leastLength = 1e-100 // whose square keeps its digits
	z := s.gather(dense.Over(1, r.N, r.Null()), p.vertices)
	size := length(z.Data)
	if !(size > leastLength) {
		return nil
	}
	kernel.Scale(z.Data, 1/size, z.Data)
	part := &reduced{values: []float64{0}, coupling: dense.New(1, len(p.boundary)), null: []float64{size}}
	part.lowRank = dense.Product(nil, s.gather(r.Matrix.UV, p.vertices).N(), z.T())
	times := func(v int32) (sum float64) { // row v of the sparse matrix, times z
		idx, val := r.Matrix.Sparse.Row(int(v))
		for q, u := range idx {
			if sparse.Listed(p.vertices, r.place, u) {
				sum += val[q] * z.Data[r.place[u]]
			}
		}
		return sum
	}
	for at, v := range p.vertices {
		part.values[0] += z.Data[at] * times(v)
	}
	for column, v := range p.boundary {
		part.coupling.Set(0, column, times(v))
	}
	return part
}
