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
	// mostSteps of one run hold less memory than the least search by blocks.
	mostSteps = 64
	// trialSteps pass before the Ritz values say how fast a run will be.
	trialSteps = 10
	// unlikely, over n, is a weight on one eigenvector that a random start is below once in 10,000 times.
	unlikely = 1e-8
)

// outliers finds a few eigenpairs that stand apart from the rest.
type outliers struct {
	*spectral.Problem
	basis   [][]float64 // of the current run; later runs use the storage again
	vectors [][]float64
	values  []float64
	squares float64 // of the residuals
}

// Outliers finds the k smallest pairs of a matrix, by a short run on one vector for each. A
// last run then shows that nothing else lies at or below them. It gives up, as too slow, as soon as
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
	for found := range k {
		if !o.lockNext(k) || p.Report("eigenvectors", float64(found+1)/float64(k+1)) != nil {
			return slow, p.Err()
		}
	}
	next, apart := o.nextValue()
	if !apart || !slices.IsSorted(o.values) {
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

// lockNext finds the smallest pair beside the locked ones, and reports whether it could.
func (o *outliers) lockNext(k int) bool {
	run := o.start()
	for m := 1; m <= mostSteps && o.Err() == nil; m++ {
		run.Step(o.vector(m))
		theta, weights, err := run.Ritz()
		if err != nil {
			return false
		}
		gap := theta[min(1, m-1)] - theta[0]
		residual := math.Abs(run.betas[m-1] * weights.At(0, m-1))
		// Each locked vector adds up to its own residual to a later one's.
		target := o.Target(math.Abs(theta[0]), gap) / math.Sqrt(float64(k))
		if residual <= target {
			o.lock(theta[0], weights.Row(0), residual)
			return true
		}
		rate := ChebyshevRate(theta[0], theta[0]+gap, theta[m-1])
		if run.Exhausted() || m >= trialSteps && !(math.Log(residual/target) <= rate*float64(mostSteps-m)) {
			return false
		}
	}
	return false
}

func (o *outliers) lock(value float64, weights []float64, residual float64) {
	x := mem.Floats[float64](o.Arena(), o.N)
	o.Ranges(o.N, entryGrain, func(lo, hi int) {
		for j, weight := range weights {
			kernel.Axpy(x[lo:hi], weight, o.basis[j][lo:hi])
		}
	})
	// The basis has lost some of its orthogonality.
	s := Scalar{Problem: o.Problem, locked: o.vectors}
	s.normalise(x, s.subtract(x, 0, x, x))
	o.vectors = append(o.vectors, x)
	o.values = append(o.values, value)
	o.squares += residual * residual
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
