package substructure

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

const (
	// nearPole is the least of |μ − λ|/|μ − σ| that counts. An eigenvector has length 1, however near to a part's
	// own eigenvalue μ its λ is.
	nearPole = 0.05
	// filling is the share of the tolerance down to which a direction is worth a place in a block that is not full.
	filling = 0.03
)

// krylov grows a part's space until it holds every eigenvector of the window, as far as that lies in the part.
//
// There, (A − λ)x = B·g, where B is the coupling to the boundary and g is at most a unit vector. With
// F = (A − σ)⁻¹ that is x = F·B·g + (λ − σ)·F·x. So the space starts as F·B, and F is applied to those directions in it
// that x needs most. If x = Q·c is solved for with F known on only some directions, and c has the part e outside
// them, its residual is just |λ − σ|·‖e‖.
type krylov struct {
	*part
	*space
	scratch
	window
	shift    float64
	block    dense.Matrix
	estimate float64 // the largest residual that the recurrence last showed

	// In the coordinates of the space, a row each: F·B, the orthonormal directions C, and their images F·C.
	sources, directions, images rows
}

// rows is a list of coordinates, of which the later may be longer.
type rows [][]float64

func (r *rows) add(m dense.Matrix) {
	for i := range m.Rows {
		*r = append(*r, m.Row(i))
	}
}

// padded returns the rows, each with so many coordinates.
func (s scratch) padded(r rows, cols int) dense.Matrix {
	m := s.zeros(len(r), cols)
	for i, row := range r {
		copy(m.Row(i), row)
	}
	return m
}

// start takes in F·B, where B has the low-rank term's columns too.
func (k *krylov) start() {
	count := len(k.boundary) + k.part.lowRank.Rows
	for first := 0; first < count && k.Err() == nil; first += width {
		k.block.Clear()
		for q, column := range k.coupling.Col {
			if c := int(column) - first; c >= 0 && c < width {
				k.block.Set(int(k.coupling.Row[q]), c, k.coupling.Val[q])
			}
		}
		for r := range k.part.lowRank.Rows {
			row := k.part.lowRank.Row(r)
			size := length(row)
			if c := len(k.boundary) + r - first; c >= 0 && c < width && size > 0 {
				for i, entry := range row {
					k.block.Set(i, c, entry/size*k.window.lowRank)
				}
			}
		}
		k.solve(k.block)
		k.sources.add(k.append(k.block).Band(0, min(width, count-first)))
	}
}

// grow works until the residuals are small and the space has all the part's own modes in the window, of which there
// are so many. It reports false if that would take more than a rank.
func (k *krylov) grow(modes, mostRank int) (bool, error) {
	for stream := uint64(0); k.q.Rows <= mostRank; {
		needs, found, err := k.needs()
		if err != nil {
			return false, err
		}
		next := k.unknown(needs, k.tolerance)
		switch {
		case next.Rows > 0:
			k.apply(next)
		case found >= modes:
			return true, nil
		case stream > uint64(modes):
			return false, nil
		default: // a mode is hidden from the boundary
			stream++
			spectral.Randomise(k.Job, k.block, stream)
			k.solve(k.block)
			k.apply(k.unknown(k.append(k.block), 0))
		}
	}
	return false, nil
}

// needs returns the solutions at the window's ends, and the modes within it, each times the factor that makes its
// unknown part its residual. It counts those modes.
func (k *krylov) needs() (needs dense.Matrix, modes int, err error) {
	rank := k.q.Rows
	sources, directions, images := k.padded(k.sources, rank), k.padded(k.directions, rank), k.padded(k.images, rank)
	var theta []float64
	if directions.Rows > 0 {
		var ritz dense.Matrix
		theta, ritz, err = dense.Eigen(k.Job, k.product(directions.N(), images.T()), directions.Rows)
		if err != nil {
			return needs, 0, err
		}
		directions, images = k.product(ritz.N(), directions.N()), k.product(ritz.N(), images.N())
	}
	var all rows
	for _, lambda := range []float64{k.low, k.high} {
		offset := lambda - k.shift
		if offset == 0 {
			continue
		}
		weights := k.product(sources.N(), directions.T())
		for i, value := range theta {
			gap := 1 - offset*value
			weights.Columns(i, i+1).Scale(offset / math.Copysign(max(math.Abs(gap), nearPole), gap))
		}
		solutions := k.clone(sources.N())
		dense.MulAdd(nil, solutions, 1, weights.N(), images.N())
		solutions.Scale(offset)
		all.add(solutions)
	}
	for i, value := range theta {
		if k.shift+1/value <= k.high {
			modes++
			mode := k.clone(images.Band(i, i+1).N())
			mode.Scale(1 / value / value)
			all.add(mode)
		}
	}
	return k.padded(all, rank), modes, k.Err()
}

// unknown returns orthonormal directions for the longest parts of some rows on which F is not known, if any is longer
// than a tolerance. It destroys the rows.
func (k *krylov) unknown(needs dense.Matrix, tolerance float64) dense.Matrix {
	known := k.padded(k.directions, needs.Cols)
	k.removeSpan(needs, known)
	_, k.estimate = longestRow(needs)
	// Finding the needs is cubic in the rank, so a large space takes several blocks at a time.
	const growth = 3
	most := min(width*max(1, needs.Cols/growth/width), needs.Cols-known.Rows)
	chosen := k.zeros(most, needs.Cols)
	count := 0
	for ; count < most; count++ {
		longest, length := longestRow(needs)
		if fills := count%width > 0 && length > filling*tolerance; !(length > tolerance) && !fills {
			break
		}
		next := chosen.Band(count, count+1)
		kernel.Scale(next.Row(0), 1/length, needs.Row(longest))
		k.removeSpan(next, known)
		k.removeSpan(next, chosen.Band(0, count))
		_, length = longestRow(next)
		if rounding := !(length > 0.5); rounding {
			break
		}
		next.Scale(1 / length)
		for i := range needs.Rows {
			kernel.Axpy(needs.Row(i), -kernel.Dot(needs.Row(i), next.Row(0)), next.Row(0))
		}
	}
	return chosen.Band(0, count)
}

// removeSpan takes from some rows their parts along orthonormal ones.
func (s scratch) removeSpan(m, basis dense.Matrix) {
	for range 2 { // the second pass removes what rounding left in the first
		overlaps := s.product(m.N(), basis.T())
		overlaps.Scale(-1)
		dense.MulAdd(nil, m, 1, overlaps.N(), basis.N())
	}
}

func longestRow(m dense.Matrix) (longest int, length float64) {
	for i := range m.Rows {
		if square := kernel.Dot(m.Row(i), m.Row(i)); square > length {
			longest, length = i, square
		}
	}
	return longest, math.Sqrt(length)
}

// apply extends the space by the images of some directions.
func (k *krylov) apply(directions dense.Matrix) {
	for lo := 0; lo < directions.Rows; lo += width {
		k.applyBlock(directions.Band(lo, min(lo+width, directions.Rows)))
	}
}

func (k *krylov) applyBlock(directions dense.Matrix) {
	full := k.zeros(directions.Cols, width)
	full.Columns(0, directions.Rows).Copy(directions.T())
	dense.Mul(nil, k.block, k.q.Band(0, full.Rows).T(), full.N())
	k.solve(k.block)
	k.directions.add(directions)
	k.images.add(k.append(k.block).Band(0, directions.Rows))
}
