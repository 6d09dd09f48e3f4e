package sparse

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// grouped returns a matrix whose rows mostly link within groups of a size. Some have loops, and some are empty.
func grouped(rng *rand.Rand, n, size int) *Matrix {
	var t Triplets
	for i := range n {
		first := i - i%size
		for range rng.IntN(8) {
			t.Add(i, first+rng.IntN(min(size, n-first)), rng.Float64())
		}
		if rng.IntN(4) == 0 {
			t.Add(i, rng.IntN(n), rng.Float64())
		}
	}
	return t.Compress(nil, n, n)
}

func TestBandedIsTheMatrix(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 50, 40_000, 70_001} {
		m := grouped(rng, n, 30)
		x, scale := make([]float64, n), make([]float64, n)
		for i := range x {
			x[i] = rng.Float64()
			scale[i] = rng.Float64()
		}
		for _, o := range []BandOptions{{}, {ByLength: true}, {Scale: scale, Transposed: true, ByLength: true}} {
			want, plain, from := make([]float64, n), m, x
			if o.Transposed {
				plain, from = m.Transpose(nil), floats.MulTo(make([]float64, n), scale, x)
			}
			plain.MulVec(nil, want, from)
			b := m.Banded(nil, o)
			product := func() []float64 {
				y := make([]float64, n)
				for band := range b.Count() {
					b.AddFar(y, x, band)
					b.MulNear(y, 1, x, y, band)
				}
				return y
			}
			if !floats.EqualApprox(product(), want, 1e-13) {
				t.Errorf("n = %d, transposed %v: wrong product", n, o.Transposed)
			}
			longest := 0
			for i := range n {
				longest = max(longest, plain.Ptr[i+1]-plain.Ptr[i])
				if loop := plain.At(i, i); loop != 0 {
					want[i] = (want[i] - loop*from[i]) / 2
				}
			}
			for band := range b.Count() {
				b.SolveDiagonal(band, func(int) float64 { return 2 })
			}
			if b.Longest != longest || !floats.EqualApprox(product(), want, 1e-13) {
				t.Errorf("n = %d, transposed %v: wrong without the diagonal, or longest %d", n, o.Transposed, b.Longest)
			}
		}
	}
}

func TestBandsKeepGroupsWhole(t *testing.T) {
	const n, size = 140_000, 1300
	m := grouped(rand.New(rand.NewPCG(2, 1)), n, size)
	bands := m.bands(nil)
	splitsGroup := func(row int) bool { return min(row%size, size-row%size) > size/100 }
	if !m.Local() || bands.Count() != 8 || slices.ContainsFunc(bands[:bands.Count()], splitsGroup) {
		t.Errorf("local %v, with bands %v", m.Local(), bands)
	}
	if grouped(rand.New(rand.NewPCG(2, 1)), n, n).Local() {
		t.Error("a random matrix is local")
	}
}
