package transform

import "github.com/eigenwalk/eigenwalk/internal/lanczos"

// The filter multiplies an eigenvalue's vector by cosh(degree·rate); these bound degree·rate.
const (
	// aimedGain is for a typical wanted eigenvalue. With less, orthogonalisation takes over; with
	// more, the polynomial does work that Lanczos would do better.
	aimedGain = 3.5
	// lowestGain is for the lowest eigenvalue, whose rounding errors must not swamp the others.
	lowestGain = 12.0
	// nullGain is for a null vector, which is exact and is projected out.
	nullGain = 24.0
)

const (
	// maxDegree keeps tests, and so the chance to change course, from being too far apart.
	maxDegree = 2001
	// The cut is placed above countMargin·k + countSlack eigenvalues, since counts are sampled.
	countMargin, countSlack = 1.3, 2 * width
	// typicalShare of the wanted values lie below the typical one.
	typicalShare = 1.0 / 3
	// topMargin is the share of the spectrum added above its estimated top, which is a lower bound.
	topMargin = 0.01
	// leastDamped is the share of the spectrum that a polynomial must damp to be of any use.
	leastDamped = 0.1
	// nullNode is the share of the cut below which the probe's lowest node is a null vector's.
	nullNode = 1e-3
	// escaped is how far below −1 a Ritz value shows an eigenvalue above the top, and harms.
	escaped = 10
	// nearlyAmplified is a Ritz value that may well pass 1 in another cycle.
	nearlyAmplified = 0.9
	// barelyAmplified is a Ritz value at the cut, whose residual says too little of A's ever to converge.
	barelyAmplified = 1.001
	// sharpening is the least gain in degree that is worth starting again for.
	sharpening = 3
)

// interval is where a filter takes A's spectrum to be.
type interval struct {
	lowest  float64 // the lowest eigenvalue, a null vector's aside
	typical float64 // among the wanted ones
	cut     float64 // above them
	top     float64 // above all
}

// placeInterval estimates the spectrum from a probe's rule, for k pairs.
func (t *Filter) placeInterval(d density, k int) {
	enough := t.enough(k)
	lowest, highest := d.node[0], d.node[len(d.node)-1]
	t.interval = interval{lowest, lowest, d.quantile(enough), highest + topMargin*(highest-lowest)}
	for i, node := range d.node {
		if node < t.cut && d.count[i] <= typicalShare*float64(k) {
			t.typical = node
		}
	}
	if t.Matrix != nil {
		t.top = min(t.top, t.Norm)
	} else {
		t.Norm = max(t.Norm, -lowest, highest) // an operator's norm is only an estimate
	}
}

// enough returns how many eigenvalues should lie below the cut.
func (t *Filter) enough(k int) float64 {
	return countMargin*float64(k+len(t.Deflated.Values)) + countSlack
}

// noteLocked lowers the lowest eigenvalue to those that are found.
func (t *Filter) noteLocked(locked []float64) {
	if t.Null() != nil {
		locked = locked[1:]
		if t.lowest < nullNode*t.cut {
			t.lowest = t.typical
		}
	}
	if len(locked) > 0 {
		t.lowest = min(t.lowest, locked[0])
	}
}

// degreeFor returns the odd degree that suits a cut, and a typical one of want eigenvalues.
func (t *Filter) degreeFor(cut, typical float64, want int) int {
	if t.plain || !(cut < t.top-leastDamped*(t.top-t.lowest)) {
		return 1
	}
	rate := func(lambda float64) float64 { return lanczos.ChebyshevRate(lambda, cut, t.top) }
	degree := min(maxDegree, aimedGain/rate(typical), lowestGain/rate(t.lowest))
	if t.Null() != nil {
		degree = min(degree, nullGain/rate(0))
	}
	// Under a limit on products, the least basis must still be built.
	affordable := t.Tally.Left()/(width*lanczos.LeastBlocks(want)) - 1
	return max(0, min(int(degree), affordable)) | 1
}

// moveInterval widens an interval that proves too narrow, or sharpens a polynomial that proves far
// too blunt. It reports whether it did.
func (t *Filter) moveInterval(r *lanczos.Ritz) bool {
	t.lowest = min(t.lowest, r.Lambda[0])
	lastWanted, bottom := r.Theta[r.Want-1], r.Theta[len(r.Theta)-1]
	if t.degree > 1 && bottom < -max(escaped, r.Theta[0]) {
		t.top = t.eigenvalue(bottom) + topMargin*(t.top-t.lowest)
		return true
	}
	if t.degree > 1 && lastWanted <= barelyAmplified {
		if r.Restarts == 0 && lastWanted > nearlyAmplified {
			return false
		}
		t.cut += max(t.cut-t.typical, (t.top-t.cut)/float64(t.degree*t.degree))
		return true
	}
	// Ritz values are upper bounds, so this cut is safe.
	typical := r.Lambda[(2*r.Converged+r.Want)/3]
	beyond := r.Lambda[min(r.Want+width, len(r.Lambda)-1)]
	cut := min(t.cut, 2*beyond-typical)
	if r.Restarts == 0 || cut <= typical || t.degreeFor(cut, typical, r.Want) < sharpening*t.degree {
		return false
	}
	t.cut, t.typical = cut, typical
	return true
}
