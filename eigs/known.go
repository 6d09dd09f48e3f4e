package eigs

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
)

// callerVectors checks a caller's vectors, and returns them as those of the symmetric matrix.
func (p *problem) callerVectors(name string, given *mat.Dense) (x dense.Matrix, err error) {
	if given == nil || given.IsEmpty() {
		return x, nil
	}
	x = dense.From(given)
	size := 0.0
	for i := range x.Rows {
		size += kernel.Dot(x.Row(i), x.Row(i))
	}
	if x.Rows != p.n || !(size > 0) || math.IsInf(size, 1) {
		return x, &eigenwalk.ArgumentError{Name: name, Problem: fmt.Sprintf("must have %d rows, and be finite and not all 0", p.n)}
	}
	if p.similar != nil {
		x = x.N().Clone()
		for i, scale := range p.similar {
			kernel.Scale(x.Row(i), 1/scale, x.Row(i))
		}
	}
	return x, nil
}

// takeKnown prepares the vectors to start from and to deflate.
func (p *problem) takeKnown(k int) (err error) {
	if p.start, err = p.callerVectors("the start", p.options.Start); err != nil {
		return err
	}
	x, err := p.callerVectors("the vectors to deflate", p.options.Deflate)
	if err != nil || x.Cols == 0 {
		return err
	}
	if x, err = dense.Orthonormal(p.Quiet(), x); err != nil {
		return err
	}
	image := dense.New(p.n, x.Cols)
	p.mul(image, x)
	values, rotation, err := dense.Eigen(p.Quiet(), dense.Gram(p.Pool, x, image), x.Cols)
	if err != nil {
		return err
	}
	p.deflated = solution{values: values, vectors: dense.Product(p.Pool, x.N(), rotation.T())}
	if residual := p.residual(&p.deflated); !(residual <= 10*p.residualTolerance(p.norm)) {
		return &eigenwalk.ArgumentError{Name: "the vectors to deflate", Problem: fmt.Sprintf("must span eigenvectors, but have a residual of %.2g", residual*math.Abs(p.unit))}
	}
	if k > p.n-x.Cols {
		return &eigenwalk.ArgumentError{Name: "k", Problem: fmt.Sprintf("is %d, but only %d eigenpairs are left beside the deflated ones", k, p.n-x.Cols)}
	}
	if p.matrix != nil {
		p.matrix.Null = nil // it may be among them
	}
	return nil
}

// lockDeflated keeps the search orthogonal to the deflated vectors.
func (s *searcher) lockDeflated(order []int32) {
	x := s.deflated.vectors
	for c := 0; c < x.Cols; c += panel {
		w := s.space.take()
		for i := range s.n {
			clear(w.Row(i))
			copy(w.Row(i), x.Row(vertexAt(order, i))[c:])
		}
		s.space.locked = append(s.space.locked, w)
	}
}

// warmSeed returns a block of random combinations of the start vectors, with some noise. The noise
// gives every eigenvector a share that must be found or damped before the residuals can be small,
// so that a start which lacks one cannot hide it.
func (s *searcher) warmSeed(order []int32) block {
	x := s.start
	mix, w := dense.New(x.Cols, panel), s.space.take()
	s.space.randomise(mix)
	s.space.randomise(w)
	s.rounds++
	combined, image := dense.Product(s.Pool, x.N(), mix.N()), dense.New(s.n, panel)
	s.mul(image, combined)
	xx, xy := dense.Gram(s.Pool, combined, combined), dense.Gram(s.Pool, combined, image)
	// The mean Rayleigh quotient over the number of vectors stands for the spacing of the values.
	mean := math.Abs(trace(xy) / trace(xx))
	noise := min(1, max(1e-4, 100*s.residualTolerance(mean)*float64(x.Cols)/(mean*panel)))
	scale := math.Sqrt(panel*float64(x.Cols)/3/trace(xx)) / noise
	if !(scale > 0) || math.IsInf(scale, 1) {
		return w
	}
	s.Ranges(s.n, rowGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			kernel.Axpy(w.Row(i), scale, combined.Row(vertexAt(order, i)))
		}
	})
	return w
}
