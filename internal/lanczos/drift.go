package lanczos

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/internal/dense"
)

// drift estimates how far from orthogonal the three-term recurrence has left the basis, so that most
// steps need not read all of it (Simon 1984). With Wⱼ = VᵀVⱼ over the earlier blocks,
//
//	Wⱼ₊₁·Bⱼ₊₁ = T·Wⱼ − Wⱼ·Aⱼ − Wⱼ₋₁·Bⱼᵀ + rounding.
//
// A restart breaks that recurrence, and every step after one is orthogonalised in full.
type drift struct {
	slack             float64      // the most that ‖W‖ may be; 0 asks for full steps
	previous, current dense.Matrix // Wⱼ₋₁ and Wⱼ
	owed              bool         // the last step passed the slack, and Vⱼ₋₁ would bring that back
}

func newDrift(slack float64, size int) drift {
	return drift{slack: slack, previous: dense.New(size, Width), current: dense.New(size, Width)}
}

// needsFull reports whether the next step must be orthogonalised against the whole basis.
func (d *drift) needsFull() bool { return d.slack == 0 || d.owed }

// noteFull records such a step.
func (d *drift) noteFull() {
	d.previous, d.current = d.current, d.previous
	d.current.Clear()
	d.owed = false
}

// noteLocal records a step that was orthogonalised against two blocks, and gave T and B. It reports
// whether that will do. If not, the step must be done again in full, and so must the next.
func (d *drift) noteLocal(t, b dense.Matrix) bool {
	block := func(i, j int) dense.Matrix { return t.Slice(i*Width, (i+1)*Width, j*Width, (j+1)*Width) }
	rows := func(w dense.Matrix, i int) dense.Matrix { return w.Band(i*Width, (i+1)*Width) }
	last := t.Rows/Width - 1
	sum := dense.New(t.Rows, Width)
	for i := range last - 1 {
		w := rows(sum, i)
		if i > 0 {
			dense.MulAdd(nil, w, 1, block(i-1, i).T(), rows(d.current, i-1).N())
		}
		dense.MulAdd(nil, w, 1, block(i, i).N(), rows(d.current, i).N())
		dense.MulAdd(nil, w, 1, block(i, i+1).N(), rows(d.current, i+1).N())
		dense.MulAdd(nil, w, -1, rows(d.current, i).N(), block(last, last).N())
		dense.MulAdd(nil, w, -1, rows(d.previous, i).N(), block(last-1, last).N())
	}
	norm := 0.0
	for i := range t.Rows {
		norm = max(norm, floats.Norm(t.Row(i), 2))
	}
	for at, v := range sum.Data {
		sum.Data[at] += math.Copysign(dense.Eps*norm, v)
	}

	d.noteFull()
	var inverse mat.TriDense
	if inverse.InverseTri(mat.NewTriDense(Width, mat.Upper, b.Data)) == nil {
		raw := inverse.RawTriangular()
		next := dense.Product(nil, sum.N(), dense.Over(Width, Width, raw.Data).N())
		if floats.Norm(next.Data, 2) <= d.slack {
			d.current.Band(0, t.Rows).Copy(next.N())
			return true
		}
	}
	d.owed = true
	return false
}
