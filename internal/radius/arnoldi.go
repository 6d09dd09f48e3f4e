package radius

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/wide"
)

const (
	// A Krylov step applies the matrix power times, which leaves few eigenvalues that matter and makes
	// orthogonalising cheap beside the products. An odd power keeps −ρ apart from ρ.
	power, krylovSteps = 3, 12
	// plainRounds of the power method come first, since a cycle needs the components' rough sizes.
	plainRounds = 4
	// So many cycles may fail to halve the spread, at least and at most.
	leastPatience, mostPatience = 2, 12

	// Within these ranges, of the ratios and of the vector, no product loses anything that matters to underflow.
	safeRatio, safeComponent = 1e30, 1e-150
	// leastFactor is the least by which a cycle can multiply a component, and leave it some right digits.
	leastFactor = 1e-10
)

// krylov is Arnoldi's method on a power of X⁻¹AX, for the diagonal X of the present vector. Its unknowns are the
// factors by which that changes, so small components come out as accurate as large ones.
type krylov struct {
	*class
	rows  *sparse.Sorted
	x, y  []float64    // the vector, and scratch
	basis dense.Matrix // rows
}

// arnoldi restarts Arnoldi's method while that is fast, and reports whether it has settled the class.
func (c *class) arnoldi() bool {
	n := c.a.Rows
	k := &krylov{class: c}
	k.x, k.y = mem.Make[float64](c.Arena(), n), mem.Make[float64](c.Arena(), n)
	floats.AddConst(1, k.x)
	c.relax(k.x, k.y)
	k.rows = c.a.SortedByLength(c.Pool)
	defer k.finish()
	patience := sync.OnceValue(k.patience)
	best, idle := math.Inf(1), 0
	for round := 0; k.measure(); round++ {
		spread := c.spread()
		if c.settled() {
			return true
		}
		idle++
		if spread < best/2 || round <= plainRounds {
			best, idle = spread, 0
		}
		err := c.Report("Perron root", math.Log(spread)/math.Log(classTolerance))
		if err != nil || idle > leastPatience && idle > patience() {
			break
		}
		k.x, k.y = k.y, k.x
		if round >= plainRounds {
			k.normalise()
			k.improve()
		}
		for range power {
			if c.Cancelled() {
				return false
			}
			k.multiply(k.y, k.x)
			k.x, k.y = k.y, k.x
		}
		k.normalise()
	}
	return false
}

// patience returns about how many cycles cost half as much as a factorisation.
func (k *krylov) patience() int {
	cycle := power * krylovSteps * float64(len(k.a.Idx)+k.a.Rows)
	factoring := frontal.Guess(2*len(k.a.Idx), graph.Measure(k.Pool, k.a))
	return int(min(mostPatience, factoring/cycle/2))
}

// finish gives the class its vector. One that has left the safe range is raised into it.
func (k *krylov) finish() {
	const least = 1e-300
	k.class.x = par.Fill(k.Pool, len(k.x), func(i int) wide.Float {
		if k.x[i] > least && k.x[i] <= 1 {
			return wide.From(k.x[i])
		}
		return wide.From(least)
	})
	for _, x := range [][]float64{k.x, k.y, k.basis.Data} {
		mem.Release(k.Arena(), x)
	}
	k.rows.Release(k.Pool)
}

func (k *krylov) multiply(y, x []float64) {
	k.products++
	k.rows.MulVec(k.Pool, y, x)
}

// measure sets y = A·x and the bounds. It reports whether they and x are in the safe ranges.
func (k *krylov) measure() bool {
	k.multiply(k.y, k.x)
	lower, upper, least := math.Inf(1), 0.0, 1.0
	for _, part := range par.Map(k.Pool, len(k.x), grain, func(lo, hi int) [3]float64 {
		lower, upper := math.Inf(1), 0.0
		for i := lo; i < hi; i++ {
			ratio := k.y[i] / k.x[i]
			lower, upper = min(lower, ratio), max(upper, ratio)
		}
		return [3]float64{lower, upper, slices.Min(k.x[lo:hi])}
	}) {
		lower, upper, least = min(lower, part[0]), max(upper, part[1]), min(least, part[2])
	}
	k.lower, k.upper = wide.From(lower), wide.From(upper)
	return lower > 1/safeRatio && upper < safeRatio && least > safeComponent
}

// normalise scales x to sum 1.
func (k *krylov) normalise() {
	sum := kernel.Sum(par.Map(k.Pool, len(k.x), grain, func(lo, hi int) float64 { return kernel.Sum(k.x[lo:hi]) }))
	k.Ranges(len(k.x), grain, func(lo, hi int) { kernel.Scale(k.x[lo:hi], 1/sum, k.x[lo:hi]) })
}

// improve multiplies x by the Ritz vector of one cycle, if it has one.
func (k *krylov) improve() {
	const breakdown = 1e-14 // the share of a new vector below which what is left of it is rounding
	n := len(k.x)
	most := min(krylovSteps, n)
	if k.basis.Data == nil {
		k.basis = dense.NewIn(k.Arena(), most+1, n)
	}
	first := k.basis.Row(0)
	for i := range first {
		first[i] = 1 / math.Sqrt(float64(n))
	}
	hessenberg, steps := dense.New(most+1, most), 0
	for invariant := false; steps < most && !invariant && !k.Cancelled(); steps++ {
		column := k.extend(steps)
		hessenberg.Slice(0, steps+2, steps, steps+1).Copy(dense.Over(steps+2, 1, column).N())
		invariant = !(column[steps+1] > breakdown*math.Sqrt(kernel.Dot(column, column)))
	}
	weights := rightmost(hessenberg.Slice(0, steps, 0, steps))
	if weights == nil {
		return
	}
	k.Ranges(n, grain, func(lo, hi int) {
		factors := k.y[lo:hi]
		clear(factors)
		for r, weight := range weights {
			kernel.Axpy(factors, weight, k.basis.Row(r)[lo:hi])
		}
		for i, factor := range factors {
			k.x[lo+i] *= max(math.Abs(factor), leastFactor/math.Sqrt(float64(n)))
		}
	})
}

// extend appends the orthonormalised image of a basis vector, and returns the column of the Hessenberg matrix.
func (k *krylov) extend(step int) []float64 {
	n, v, w := len(k.x), k.basis.Row(step), k.basis.Row(step+1)
	k.Ranges(n, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			k.y[i] = k.x[i] * v[i]
		}
	})
	for from, to, left := k.y, w, power; left > 0; from, to, left = to, from, left-1 {
		k.multiply(to, from) // the last lands in w, since the power is odd
	}
	k.Ranges(n, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			w[i] /= k.x[i]
		}
	})
	column := make([]float64, step+2)
	for range 2 { // w is nearly in the span, so once is not enough
		overlaps := dense.SumOver(k.Pool, n, 1, step+1, func(sum dense.Matrix, lo, hi int) {
			for r := range step + 1 {
				sum.Data[r] += kernel.Dot(w[lo:hi], k.basis.Row(r)[lo:hi])
			}
		}).Row(0)
		kernel.Axpy(column, 1, overlaps)
		column[step+1] = math.Sqrt(kernel.Sum(par.Map(k.Pool, n, grain, func(lo, hi int) float64 {
			for r, overlap := range overlaps {
				kernel.Axpy(w[lo:hi], -overlap, k.basis.Row(r)[lo:hi])
			}
			return kernel.Dot(w[lo:hi], w[lo:hi])
		})))
	}
	k.Ranges(n, grain, func(lo, hi int) { kernel.Scale(w[lo:hi], 1/column[step+1], w[lo:hi]) })
	return column
}

// rightmost returns the eigenvector of a matrix's greatest real eigenvalue, or nil if it has none.
func rightmost(h dense.Matrix) []float64 {
	var eigen mat.Eigen
	if h.Rows == 0 || !h.Finite() || !eigen.Factorize(h.Gonum(), mat.EigenRight) {
		return nil
	}
	best, greatest := -1, 0.0
	for i, value := range eigen.Values(nil) {
		if imag(value) == 0 && real(value) > greatest {
			best, greatest = i, real(value)
		}
	}
	if best < 0 {
		return nil
	}
	var vectors mat.CDense
	eigen.VectorsTo(&vectors)
	return par.Fill(nil, h.Rows, func(r int) float64 { return real(vectors.At(r, best)) })
}
