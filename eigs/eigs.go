// Package eigs finds the smallest or largest eigenpairs of a symmetric matrix or operator, with
// nothing to tune and no eigenvalue skipped.
//
// With Λ the largest magnitude among the wanted eigenvalues and ‖A‖ a bound on the norm, a call
// that returns no error has checked each pair's residual,
//
//	‖Ax − λx‖ ≤ min(10⁻⁸‖A‖, 10⁻⁴Λ) + 10⁻¹³‖A‖.
//
// The vectors are orthonormal to 10⁻¹⁰, and the values are within 10⁻⁶Λ + 10⁻¹⁴‖A‖. Each vector's
// sign makes positive its first entry that is at least half as large as its largest.
// [Options].Tolerance asks for more or less, and [Options].Mass for the pairs of Ax = λMx.
//
// The terms in ‖A‖ allow for rounding. Where they would swamp the values of a graded matrix, such
// as one that holds a boundary by huge diagonal entries, the size of the rows on which the vectors
// lie takes the place of ‖A‖. Values that would still have no right digit are an error, unless they
// are 0 beside those rows, as a singular matrix's are.
//
// The random-walk and Beltrami Laplacians are not symmetric. Their vectors are orthonormal in the
// inner product Σᵢ dᵢxᵢyᵢ/d̄, where d holds the degrees and d̄ is their mean. Each also meets the
// bound on the residual as it is returned, in proportion to its Euclidean length.
//
// Large problems use thick-restart block Lanczos (Wu and Simon 2000), on (A − σI)⁻¹ where A is
// cheap to factor and on a Chebyshev polynomial of A where it is not. A random block finds as
// many copies of an eigenvalue as it has vectors, so while any cluster is as large as the block,
// the search goes on from a fresh one. Where A is both costly to factor and ill-conditioned, the
// inverse is applied by preconditioned conjugate gradients. A matrix that falls into parts with short
// boundaries is first projected on a small space for each.
package eigs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// Operator is a symmetric matrix that can multiply a block of vectors. A *csr.Matrix and a
// *laplacian.Laplacian are operators that every method can use. Any other, even a type that embeds
// one of those, is only multiplied, from the caller's goroutine.
type Operator interface {
	Dims() (rows, cols int)
	// MulBlock sets dst = A·x. It is given a zero dst of the right shape, and must not keep or
	// change x. A result that is not finite ends the call with an error.
	MulBlock(dst, x *mat.Dense)
}

// Preconditioner is what an [Operator] may also implement, if it is positive semidefinite. [Smallest]
// then runs on the operator's inverse, by conjugate gradients, which is far faster where the operator
// is ill-conditioned. It changes only the time, and [Largest] does not use it.
type Preconditioner interface {
	// Precondition sets dst = M⁻¹·x, for a fixed, symmetric, positive definite M that is near a
	// multiple of the operator. The rules of MulBlock apply.
	Precondition(dst, x *mat.Dense)
}

// Method is a route to the eigenpairs.
type Method = spectrum.EigsMethod

// The methods. The iterative ones give way to Dense when their basis would fill the space.
const (
	Auto           Method = "auto"           // whichever should be fastest
	Dense          Method = "dense"          // tridiagonalisation, then divide and conquer
	ShiftInvert    Method = "shift-invert"   // Lanczos on a sparse factorisation, with a moving shift
	Substructuring Method = "substructuring" // projection on small spaces for the parts of the graph
	Preconditioned Method = "preconditioned" // Lanczos on the inverse, by conjugate gradients
	Filtered       Method = "filtered"       // Lanczos on a Chebyshev polynomial of the matrix
	Lanczos        Method = "lanczos"        // Lanczos on the matrix itself
	Outliers       Method = "outliers"       // Lanczos on one vector, for values that stand apart
)

// Options adjust a call. The zero value is the default.
type Options struct {
	eigenwalk.Settings

	// Method is Auto if empty.
	Method Method

	// Mass, a symmetric positive definite M, makes the problem Ax = λMx. The vectors are then
	// orthonormal in the inner product xᵀMy, and a residual r = Ax − λMx has the norm √(rᵀM⁻¹r).
	// A must be a *csr.Matrix, or a symmetric Laplacian that does not teleport. Unless M is
	// diagonal, it is factored, and the method must be Auto, Dense or ShiftInvert.
	Mass *csr.Matrix

	// Tolerance τ, from 1e-10 to 0.1, replaces the default accuracy: residuals are then within τΛ, and
	// values within τΛ/100, beside the same terms for rounding. The vectors stay orthonormal.
	Tolerance float64

	// MaxProducts limits the products or solves with a vector; a block counts for each of its
	// vectors, and checks count too. By default there is a limit only on stagnation.
	MaxProducts int

	// Start has columns near the wanted eigenvectors, such as those of a slightly different matrix.
	// It changes only the time: a start that lacks an eigenvector does not hide it.
	Start *mat.Dense

	// Deflate has columns that span known eigenvectors. The answer leaves those pairs out.
	Deflate *mat.Dense
}

// Result holds k eigenpairs, and how they were found.
type Result struct {
	Values  []float64  // ascending from Smallest, descending from Largest
	Vectors *mat.Dense // n×k; column i belongs to Values[i]

	// Gap estimates the distance from the last value to the next; it is +Inf if there is none.
	// CutsCluster says that the two agree to the accuracy of the values, so that the last
	// vectors are one choice among many.
	Gap         float64
	CutsCluster bool

	Residual, Tolerance float64 // the largest ‖Ax − λx‖, recomputed, and the bound that it was held to

	Cost
}

// Eigenpairs returns the values and the vectors, for matio.SaveEigenpairs.
func (r *Result) Eigenpairs() (values []float64, vectors *mat.Dense) { return r.Values, r.Vectors }

// Cost says what a call did: its Method, and its counts of Products and Factorisations.
// Its fields and methods are listed under [spectrum.Cost]:
//
//	go doc github.com/eigenwalk/eigenwalk/spectrum.Cost
type Cost = spectrum.Cost

// Smallest returns the k algebraically smallest eigenpairs of a.
//
// At an iteration limit it returns its best pairs, possibly fewer than k, with a
// [*eigenwalk.ConvergenceError]. On cancellation it returns the context's error, with any pairs
// that it can form at once.
func Smallest(ctx context.Context, a Operator, k int, o *Options) (*Result, error) {
	return extreme(ctx, a, k, job.Options(o), 1)
}

// Largest is [Smallest] for the algebraically largest eigenpairs.
func Largest(ctx context.Context, a Operator, k int, o *Options) (*Result, error) {
	return extreme(ctx, a, k, job.Options(o), -1)
}

// extreme finds the smallest eigenpairs of sign·a.
func extreme(ctx context.Context, a Operator, k int, o Options, sign float64) (*Result, error) {
	o.Method = cmp.Or(o.Method, Auto)
	methods := []Method{Auto, Dense, ShiftInvert, Substructuring, Preconditioned, Filtered, Lanczos, Outliers}
	if !slices.Contains(methods, o.Method) {
		return nil, invalid("the method", fmt.Sprintf("is %q, but must be one of %v", o.Method, methods))
	}
	if o.MaxProducts < 0 {
		return nil, invalid("the limit on products", fmt.Sprintf("is %d, but cannot be negative", o.MaxProducts))
	}
	if err := spectral.CheckTolerance(o.Tolerance); err != nil {
		return nil, err
	}
	if a == nil {
		return nil, sparse.CheckSquare(0, 0)
	}
	j := job.New(ctx, o.Settings)
	defer j.End()
	p, err := newProblem(j, a, k, o, sign)
	if err != nil {
		return nil, err
	}
	return p.result(p.solveAndCheck(k, attempts()))
}
