package radius

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

const (
	// Below leastRelaxed vertices the matrix stays in cache, and Arnoldi's products cost no more than passes.
	leastRelaxed = 1 << 17
	// The first sweeps know the root only roughly, so the limit on a band's passes grows by morePasses with each.
	mostPasses, morePasses = 48, 3
	// With localPasses to a band on average, the slow modes are everywhere, and Arnoldi suits them better.
	localPasses = 8
	// idleSweeps may fail to halve the change, as they do while small components fall to their true sizes.
	idleSweeps = 20
	// After a sweep, Rayleigh's quotient has gone from a half to all of the way to the root. overshoot makes up for it.
	overshoot = 1.4
)

// relaxation is block Gauss–Seidel on x = A·x/ρ, with ρ from Rayleigh's quotient. In a graph of groups, such as a
// web's hosts, the modes that are nearly as large as the root lie in a few bands. Only those get many passes.
type relaxation struct {
	*class
	banded     *sparse.Banded
	root, peak float64      // the estimate, and the greatest of x
	x, y       []float64    // before and after a sweep
	scratch    dense.Matrix // its rows are for a bandSolver
}

// bandSweep is what a sweep did to a band.
type bandSweep struct {
	change      float64 // in the first pass
	passes      int
	least, peak float64
}

// relax improves a positive x of moderate size, for as long as that is fast. It uses y as scratch.
func (c *class) relax(x, y []float64) {
	if len(x) < leastRelaxed || !c.a.Local() || c.Fits("", c.a.BandedBytes()) != nil {
		return
	}
	r := &relaxation{class: c, x: x, y: y, peak: slices.Max(x)}
	r.banded = c.a.Banded(c.Pool, sparse.BandOptions{ByLength: true})
	defer r.banded.Release(c.Pool)
	r.scratch = dense.NewIn(c.Arena(), 3, len(x))
	defer mem.Release(c.Arena(), r.scratch.Data)

	best, idle, passes := math.Inf(1), 0, 0
	for sweeps := 1; best > classTolerance/2 && idle < idleSweeps && !c.Cancelled(); sweeps++ {
		r.estimate()
		all := r.sweep(min(mostPasses, morePasses*sweeps-1))
		passes += all.passes
		if !(all.least > safeComponent*all.peak && all.peak < safeRatio && all.peak > 1/safeRatio) || c.Cancelled() {
			break
		}
		r.x, r.y = r.y, r.x
		r.peak = all.peak
		idle++
		if all.change < best/2 {
			best, idle = all.change, 0
		}
		err := c.Report("Perron root", math.Log(all.change)/math.Log(classTolerance))
		if err != nil || passes >= localPasses*sweeps {
			break
		}
	}
	c.products += passes
	c.Ranges(len(x), grain, func(lo, hi int) { kernel.Scale(x[lo:hi], 1/r.peak, r.x[lo:hi]) })
}

// sweep sets y from x. It returns the extremes of the bands, and their mean number of passes.
func (r *relaxation) sweep(limit int) bandSweep {
	bands := make([]bandSweep, r.banded.Count())
	r.banded.Each(r.Pool, func(band, lo, hi int) { bands[band] = r.solverOf(band, lo, hi).solve(limit) })
	all := bandSweep{least: math.Inf(1)}
	for _, b := range bands {
		all.change = max(all.change, b.change)
		all.passes += b.passes
		all.least = min(all.least, b.least)
		all.peak = max(all.peak, b.peak)
	}
	all.passes /= len(bands)
	return all
}

// estimate renews the root.
func (r *relaxation) estimate() {
	quotient := r.rayleigh()
	if r.root == 0 {
		r.root = quotient
	}
	r.root *= math.Pow(quotient/r.root, overshoot)
}

// rayleigh returns xᵀAx/xᵀx over the rows that weigh in it. It tends to the root for any choice of rows.
// It spoils y.
func (r *relaxation) rayleigh() float64 {
	const weighty = 1e-3 // of the peak
	products, squares := make([]float64, r.banded.Count()), make([]float64, r.banded.Count())
	r.banded.Each(r.Pool, func(band, lo, hi int) {
		var product, square float64
		for i := lo; i < hi; i++ {
			if r.x[i] > weighty*r.peak {
				kernel.SparseVector(r.a.Ptr[i:i+2], r.a.Idx, r.a.Val, r.x, r.y[i:], nil, 1, nil)
				product += r.x[i] * r.y[i]
				square += r.x[i] * r.x[i]
			}
		}
		products[band], squares[band] = product, square
	})
	return kernel.Sum(products) / kernel.Sum(squares)
}
