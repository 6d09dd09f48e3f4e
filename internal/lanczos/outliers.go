package lanczos

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

const (
	// mostSteps of a run hold about as much memory as a search by blocks.
	mostSteps = 96
	// trialSteps pass before the Ritz values say how fast a run will be.
	trialSteps = 10
	// ghostly is the length, beside the locked vectors, of a Ritz vector that is rounding's copy of one.
	ghostly = 0.5
	// unlikely, over n, is a weight on one eigenvector that a random start is below once in ten million times.
	unlikely = 1e-14
)

// outliers finds a few eigenpairs that stand apart from the rest.
type outliers struct {
	*spectral.Problem
	basis   [][]float64 // of the current run; later runs use the storage again
	vectors [][]float64
	values  []float64
	squares float64 // of the residuals
}

// Outliers finds the k smallest pairs of a matrix, by a short run on one vector. A
// second run then shows that nothing else lies at or below them. It gives up, as too slow, as soon as
// the values prove close to each other or to the rest: that is work for a block.
func Outliers(p *spectral.Problem, k int) (spectral.Solution, error) {
	o := &outliers{Problem: p}
	defer func() {
		for _, x := range slices.Concat(o.basis, o.vectors) {
			mem.Release(p.Arena(), x)
		}
	}()
	slow := spectral.Solution{Status: spectral.TooSlow}
	if p.Fits("", 8*float64(p.N)*float64(mostSteps+1+2*k)) != nil {
		return slow, nil
	}
	if !o.find(k) {
		return slow, p.Err()
	}
	next, apart := o.nextValue()
	if !apart {
		return slow, p.Err()
	}
	s := spectral.Solution{Next: next}
	s.Values, s.Vectors = o.values, dense.New(p.N, k)
	p.Ranges(p.N, entryGrain, func(lo, hi int) {
		for c, x := range o.vectors {
			for i := lo; i < hi; i++ {
				s.Vectors.Set(i, c, x[i])
			}
		}
	})
	return s, nil
}

// vector returns the storage of a Lanczos vector.
func (o *outliers) vector(j int) []float64 {
	if j == len(o.basis) {
		o.basis = append(o.basis, mem.Floats[float64](o.Arena(), o.N))
	}
	return o.basis[j]
}

func (o *outliers) start() *Scalar {
	mul := func(y, x []float64) { o.Matrix.MulVec(o.Pool, y, x) }
	return NewScalar(o.Problem, mul, o.vectors, o.vector(0), uint64(len(o.vectors)))
}

// find locks the k smallest Ritz pairs as they converge, and reports whether all did. A run loses
// orthogonality only along converged vectors, so it goes on beside those (Parlett and Scott 1979).
func (o *outliers) find(k int) bool {
	run := o.start()
	for m := 1; m <= mostSteps && o.Report("eigenvectors", float64(len(o.values))/float64(k+1)) == nil; m++ {
		run.Step(o.vector(m))
		if run.Exhausted() {
			return false
		}
		if m <= k {
			continue
		}
		theta, weights, err := run.Ritz()
		if err != nil {
			return false
		}
		residual := func(i int) float64 { return math.Abs(run.betas[m-1] * weights.At(i, m-1)) }
		largest := spectral.Pairs{Values: theta[:k]}.Largest()
		shortfall := func(i int) float64 { return math.Log(residual(i) / o.Target(largest, theta[k]-theta[i])) }
		for i := len(o.values); i < k && shortfall(i) <= 0; i++ {
			if !o.lock(theta[i], weights.Row(i), residual(i)) {
				return false
			}
			run.locked = o.vectors
		}
		if len(o.values) == k {
			return slices.IsSorted(o.values)
		}
		rate := ChebyshevRate(theta[k-1], theta[k], theta[m-1])
		if m >= trialSteps && !(shortfall(k-1) <= rate*float64(mostSteps-m)) {
			return false
		}
	}
	return false
}

// lock forms a Ritz vector, and reports whether it is a new one.
func (o *outliers) lock(value float64, weights []float64, residual float64) bool {
	x := mem.Floats[float64](o.Arena(), o.N)
	o.Ranges(o.N, entryGrain, func(lo, hi int) {
		for j, weight := range weights {
			kernel.Axpy(x[lo:hi], weight, o.basis[j][lo:hi])
		}
	})
	s := Scalar{Problem: o.Problem, locked: o.vectors}
	length := s.normalise(x, s.subtract(x, 0, x, x))
	o.vectors = append(o.vectors, x)
	o.values = append(o.values, value)
	o.squares += residual * residual
	return length > ghostly
}

// nextValue returns an upper estimate of the next eigenvalue. It reports whether that is so far above
// the locked ones that they are right: each is within the squared residuals over the gap.
func (o *outliers) nextValue() (next float64, apart bool) {
	accuracy := o.ValueBound(spectral.Pairs{Values: o.values}.Largest())
	point := slices.Max(o.values) + accuracy + o.squares/accuracy
	run := o.start()
	for m := 1; m <= mostSteps && o.Err() == nil; m++ {
		run.Step(o.vector(m % 3))
		weight, above := run.weightUpTo(point)
		if above && weight <= unlikely/float64(o.N) {
			theta, _, err := run.Ritz()
			if err != nil {
				break
			}
			return theta[0], true
		}
		if !above || run.Exhausted() {
			break
		}
	}
	return 0, false
}

// ChebyshevRate returns the logarithm of the growth at λ, for each degree, of the polynomials that
// stay within ±1 from cut to top.
func ChebyshevRate(lambda, cut, top float64) float64 {
	return math.Acosh(1 + 2*max(0, cut-lambda)/(top-cut))
}
