package substructure

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

// driftShare of the bounds on values and residuals goes to changes in a part that keeps its space. Neither moves by
// more than the norm of the change (Weyl).
const driftShare = 0.02

// Rebuild links a search to those for the matrices before and after it.
type Rebuild struct {
	// Old is from an earlier matrix, or nil. From gives each vertex's number there, or a negative one if it is new.
	Old  *Kept
	From []int
	// Keep asks for New.
	Keep bool
	New  *Kept
}

// RebuildOf returns that of a problem with a matrix, or an empty one.
func RebuildOf(p *spectral.Problem) *Rebuild {
	if rebuild, ok := p.Matrix.Rebuild.(*Rebuild); ok {
		return rebuild
	}
	return &Rebuild{}
}

// Kept is what a search leaves for the next. It never changes, so later ones share its spaces.
type Kept struct {
	matrix *operator.Symmetric
	cut    *Cut
	parts  []*reduced
	window window
	k      int
	top    float64 // Λ
}

// Bytes returns its memory.
func (k *Kept) Bytes() int64 {
	const perVertex, perNode = 12, 12 // of the cut
	bytes := int64(k.matrix.Bytes()) + perVertex*int64(len(k.cut.place))
	for number, part := range k.parts {
		bytes += perNode * int64(len(k.cut.pieces[number].tree.Nodes))
		bytes += 8 * int64(len(part.rest)+len(part.rotation.Data)+len(part.coupling.Data))
	}
	return bytes
}

// Serves reports whether its cut was chosen for so many pairs.
func (k *Kept) Serves(pairs int) bool { return k.k == pairs }

func (r *route) kept(w window, top float64) *Kept {
	cut := *r.Cut
	cut.inherited = nil // which would keep every earlier matrix alive
	matrix := &operator.Symmetric{Sparse: r.Matrix.Sparse, UV: r.Matrix.UV, Null: r.Matrix.Null}
	return &Kept{matrix: matrix, cut: &cut, parts: r.parts, window: w, k: r.k, top: top}
}

// mostDrift returns how far a part's entries may be from those that its space was made for, where Λ is largest.
func mostDrift(t spectral.Tolerance, largest float64) float64 {
	return driftShare * min(t.ValueBound(largest), t.Margin*t.ResidualBound(largest))
}

// drift returns the largest of the parts'.
func (r *route) drift() (largest float64) {
	for _, part := range r.parts {
		largest = max(largest, part.drift)
	}
	return largest
}

// inheritance is the spaces that a mended cut takes over, and what they were made for.
type inheritance struct {
	parts  []*reduced // nil where a part must be done again
	window window
	top    float64
}

// carried returns an old part's projection for its new vertices, or nil if too much has changed. The sparse
// entries have moved by a given norm. The null vector and the low-rank term may have a new scale, as a stationary
// vector has after any change.
func (m *mending) carried(number int, vertices []int32, moved float64) *reduced {
	old, now := m.old.matrix, m.Matrix
	part := *m.old.parts[number]
	part.drift += moved
	limit := mostDrift(m.Tolerance, m.old.top)
	if !(part.drift <= limit) || old.UV.Rows != now.UV.Rows || (old.Null == nil) != (now.Null == nil) {
		return nil
	}
	rescale := func(coordinates, before, after []float64, norm float64) {
		factor, deviation := proportion(before, after, m.old.cut.pieces[number].vertices, vertices)
		kernel.Scale(coordinates, factor, coordinates)
		part.drift += deviation * norm
	}
	if now.Null != nil {
		part.null = slices.Clone(part.null)
		rescale(part.null, old.Null, now.Null, m.Scale())
	}
	part.lowRank = part.lowRank.N().Clone()
	for row := range now.UV.Rows {
		rescale(part.lowRank.Row(row), old.UV.Row(row), now.UV.Row(row), m.lowRank)
	}
	if !(part.drift <= limit) {
		return nil
	}
	return &part
}

// proportion returns the factor that takes some entries of x nearest to some of y, and the share of those that is
// left over. That is not a number if either are all 0.
func proportion(x, y []float64, inX, inY []int32) (factor, deviation float64) {
	var xx, xy, left float64
	for at, v := range inX {
		xx += x[v] * x[v]
		xy += x[v] * y[inY[at]]
	}
	factor = xy / xx
	for at, v := range inX {
		difference := y[inY[at]] - factor*x[v]
		left += difference * difference
	}
	return factor, math.Sqrt(left / (factor * xy))
}
