// Package lanczos is thick-restart block Lanczos (Wu and Simon 2000), with locking.
//
// It finds the largest eigenvalues θ of a [Transform] F, which are the smallest eigenvalues λ of A.
// It knows nothing of how F is applied.
package lanczos

import (
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Width is the number of vectors in a block.
const Width = kernel.Panel

// Block is Width vectors, row by row. Its Data may have spare rows for the transform.
type Block = dense.Matrix

// Transform is a function F of A. It works on vectors whose rows are in an order of its own.
type Transform interface {
	Traits() Traits
	// Prepare readies F for a search of want pairs, beside those whose values are locked. It
	// advises Proceed or Abandon.
	Prepare(locked []float64, want int) (Advice, error)
	// Apply sets y = F·x, and reports whether it could.
	Apply(y, x Block) bool
	// Estimate turns a Ritz value of F and its residual into those of A. noise is the residual
	// that rounding may add, where top is the largest Ritz value.
	Estimate(theta, residual, top float64) (lambda, converted, noise float64)
	// Review says whether F still suits the search. If it advises Retune, the next Prepare changes F.
	Review(r *Ritz) (Advice, error)
	Release()
}

// Traits describe a transform as it is now prepared.
type Traits struct {
	Order []int32 // the vertex in each row, or nil for the given order
	Rows  int     // that a block's storage needs
	Bytes float64 // held by F

	// Mass, if set, is the M of the inner product xᵀMy in which F is symmetric, in F's order.
	Mass *sparse.Matrix

	Products int     // counted for one Apply
	Cost     float64 // of one Apply

	// Slack is how far from orthogonal the basis may drift. With 0 it is kept so to rounding.
	Slack float64

	// Purifies says that the eigenvectors are F applied to the Ritz vectors.
	Purifies bool
	// Inexact says that each Apply has errors of its own. They leave rough errors in the eigenvectors,
	// which one more Apply removes.
	Inexact bool
}

// Advice is what a transform thinks that the search should do.
type Advice int

// The advice.
const (
	Proceed Advice = iota
	Retune         // lock what has converged, and start again with a better F
	Abandon        // another route should be faster
)
