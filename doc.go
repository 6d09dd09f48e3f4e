// Package eigenwalk holds what all of the module's solvers share: their [Settings], their
// [Progress] reports and their errors.
//
// The module computes the spectra of random walks on large weighted graphs. Data flows down this
// list of packages, and most programs need only matio, csr and basis:
//
//   - matio reads and writes files.
//   - csr is the sparse matrix. Entry (i, j) weighs the edge from i to j.
//   - perron finds a walk's stationary (Perron) vector.
//   - laplacian builds directed and undirected Laplacians.
//   - eigs finds extreme eigenpairs of a symmetric matrix or operator.
//   - linear solves positive definite and Laplacian systems.
//   - basis goes from weights to the smoothest eigenvectors in one call.
//   - smdp and smdp/rpi learn to act on such a basis.
//
// Beside them, partition cuts a graph, and value evaluates a policy.
//
// A long call has the form F(ctx, inputs..., *Options) (*Result, error), where nil options and
// zero fields mean the default. A nil error means that the answer's recomputed residual met its
// tolerance. Calls are safe to run concurrently.
package eigenwalk
