package kernel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func random(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.Float64() - 0.5
	}
	return x
}

// agree runs one seeded trial on each assembly set and on the Go twin, and compares all that
// the trial returns. Trials return whole buffers, so a write out of bounds shows too.
func agree(t *testing.T, trial func(s set, rng *rand.Rand) []float64) {
	t.Helper()
	if len(accelerated()) == 0 {
		t.Skip("no assembly in this build")
	}
	for _, s := range accelerated() {
		for seed := range uint64(400) {
			got, want := trial(s, rand.New(rand.NewPCG(seed, 1))), trial(plain, rand.New(rand.NewPCG(seed, 1)))
			if !floats.EqualApprox(got, want, 1e-12) {
				t.Fatalf("%s, seed %d: got %v, want %v", s.name, seed, got, want)
			}
		}
	}
}

func TestGemmMatchesTwin(t *testing.T) {
	agree(t, func(s set, rng *rand.Rand) []float64 {
		m, n, k := 1+rng.IntN(30), 1+rng.IntN(60), 1+rng.IntN(20)
		aRow := k + rng.IntN(3)
		aCol := 1
		if rng.IntN(2) == 0 {
			aRow = 1
			aCol = m + rng.IntN(3)
		}
		ldb, ldc := n+rng.IntN(3), n+rng.IntN(9)
		c := random(rng, m*ldc+Panel)
		s.gemm(m, n, k, random(rng, m*aRow+k*aCol), aRow, aCol, random(rng, k*ldb), ldb, c, ldc, rng.IntN(2))
		return c
	})
}

func TestMulInPlaceMatchesGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for n := 1; n <= Panel; n++ {
		a, b := random(rng, 29*n), random(rng, n*n)
		var want mat.Dense
		want.Mul(mat.NewDense(29, n, a), mat.NewDense(n, n, b))
		Mul(29, n, n, a, n, 1, b, n, a, n)
		if !floats.EqualApprox(a, want.RawMatrix().Data, 1e-14) {
			t.Errorf("width %d: wrong product", n)
		}
	}
}

func pattern(rng *rand.Rand, rows, cols int) (ptr []int, idx []int32) {
	ptr, idx = []int{1}, []int32{0}
	for range rows {
		for range rng.IntN(6) {
			idx = append(idx, rng.Int32N(int32(cols)))
		}
		ptr = append(ptr, len(idx))
	}
	return ptr, idx
}

// wholeSingles returns small whole numbers, on which float32 is exact.
func wholeSingles(rng *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.IntN(41) - 20)
	}
	return x
}

func TestSparseProductsMatchTwin(t *testing.T) {
	agree(t, func(s set, rng *rand.Rand) []float64 {
		rows, cols, width := 1+rng.IntN(20), 1+rng.IntN(20), 1+rng.IntN(Panel)
		ptr, idx := pattern(rng, rows, cols)
		ldx, ldy := width+rng.IntN(3), width+rng.IntN(3)
		y := random(rng, rows*ldy+Panel)
		s.sparsePanel(ptr, idx, random(rng, len(idx)), random(rng, cols*ldx), ldx, y, ldy, width, rng.IntN(2))
		shared := random(rng, rows+cols+1)
		var order []int32
		for _, r := range rng.Perm(rows)[:rows*rng.IntN(2)] {
			order = append(order, int32(r))
		}
		out := shared[cols/2:][:rows]
		b := [][]float64{nil, out, random(rng, rows)}[rng.IntN(3)]
		s.sparseVector(ptr, idx, random(rng, len(idx)), shared, out, order, 0.75, b)
		return append(y, shared...)
	})
}

func TestSweepsMatchTwin(t *testing.T) {
	agree(t, func(s set, rng *rand.Rand) []float64 {
		const n = 30
		var strips []Strip
		var rows []int32
		values := 0
		for first := int32(0); first < n-MaxStripWidth; {
			width := 1 + rng.Int32N(MaxStripWidth)
			start := int32(len(rows))
			for r := first + width; r < n; r++ {
				if rng.IntN(4) == 0 {
					rows = append(rows, r)
				}
			}
			count := int32(len(rows)) - start
			strips = append(strips, Strip{first, width, start, count})
			values += int(width*(width+1)/2 + width*count)
			first += width
		}
		val, x := random(rng, values), random(rng, n*Panel)
		s.forward(strips, rows, val, x)
		half := slices.Clone(x)
		s.backward(strips, rows, val, x)
		return append(half, x...)
	})
}

func TestScatterMatchesTwin(t *testing.T) {
	agree(t, func(s set, rng *rand.Rand) []float64 {
		stride := Panel * (1 + rng.IntN(6))
		upper := rng.IntN(2)
		keep := rng.Float64()
		index := []int32{rng.Int32N(Panel)}
		for i := index[0] + 1; int(i) < stride; i++ {
			if rng.Float64() < keep {
				index = append(index, i)
			}
		}
		dst := random(rng, stride*stride)
		s.scatter(dst, stride, random(rng, len(index)*len(index)), index, upper)
		for i := range stride {
			clear(dst[i*stride:][:i*upper])
		}
		return dst
	})
}

func TestVectorKernelsMatchTwin(t *testing.T) {
	agree(t, func(s set, rng *rand.Rand) []float64 {
		n := rng.IntN(90)
		x := random(rng, n+Panel)
		y := random(rng, n+Panel)
		z := random(rng, n+Panel)
		dots := random(rng, 4)
		s.axpy(y[:n], 0.3, x[:n])
		s.scale(z[:n], -2, x[:n])
		s.divide(x[:n], 3, z[:n])
		s.rotate(x[:n], y[:n], 0.6, -0.8)
		s.dotAxpy4(random(rng, 4*(n+1)), n+1, z[:n], y[:n], random(rng, 4), dots)
		return slices.Concat(x, y, z, dots, []float64{s.dot(x[:n], y[:n]), s.sum(x[:n]), s.square(x[:n], y[:n])})
	})
}

func TestScreenMatchesTwin(t *testing.T) {
	agree(t, func(s set, rng *rand.Rand) (halves []float64) {
		d := 1 + rng.IntN(20)
		limits := [ScreenRows]float32(wholeSingles(rng, ScreenRows))
		hits := [ScreenRows]uint64{rng.Uint64(), rng.Uint64()}
		s.screen(d, wholeSingles(rng, ScreenRows*d), wholeSingles(rng, (d+1)*ScreenWidth), &limits, &hits)
		for _, h := range hits {
			halves = append(halves, float64(h>>32), float64(uint32(h)))
		}
		return halves
	})
}

func BenchmarkGemmInCache(b *testing.B) {
	for _, s := range append(accelerated(), plain) {
		for _, shape := range [][3]int{{96, 96, 128}, {8, 8, 256}, {256, 8, 8}} {
			m, n, k := shape[0], shape[1], shape[2]
			rng := rand.New(rand.NewPCG(1, 1))
			x, y, z := random(rng, m*k), random(rng, k*n), random(rng, m*n)
			b.Run(fmt.Sprintf("%s/%dx%dx%d", s.name, m, n, k), func(b *testing.B) {
				for b.Loop() {
					s.gemm(m, n, k, x, k, 1, y, n, z, n, 1)
				}
				b.ReportMetric(2*float64(m*n*k*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}

func BenchmarkVector(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	x, y := random(rng, 1000), random(rng, 1000)
	for _, s := range append(accelerated(), plain) {
		b.Run(s.name+"/dot", func(b *testing.B) {
			for b.Loop() {
				s.dot(x, y)
			}
		})
		b.Run(s.name+"/axpy", func(b *testing.B) {
			for b.Loop() {
				s.axpy(y, 1e-9, x)
			}
		})
	}
}
