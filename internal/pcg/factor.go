package pcg

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

const (
	// fill is a generous count of a factor's entries for each of the matrix's, which has both triangles.
	fill = 2.5
	// Iterations is about how many a solve to ten digits takes, whatever the graph.
	Iterations = 30
	// ProductsPerIteration is the cost of each, in products with the matrix.
	ProductsPerIteration = 5
)

// Factor is a positive definite M = L·D·Lᵀ near a sparse matrix, by approximate Gaussian elimination
// (Kyng and Sachdeva 2016; Gao, Kyng and Spielman 2023). Eliminating a vertex joins its neighbours
// by a random tree, whose expectation is the clique of exact elimination. Vertices of least degree
// go first, and with one or two neighbours the tree is the clique: so paths and trees are exact.
type Factor struct {
	columns []kernel.Strip // of width 1, in the order of elimination; rows keep the matrix's order
	rows    []int32
	values  []float64
}

// Bytes returns about the most memory that the factor of a takes, while it is made.
func Bytes(a *sparse.Matrix) float64 {
	const perVertex, perEntry = 64, edgeBytes/2 + 12*fill
	return perVertex*float64(a.Rows) + perEntry*float64(len(a.Idx))
}

// NewFactor factors the sparse part of s − shift·I. It is meant for a [operator.Symmetric.Dominant]
// matrix. Any other is scaled to a unit diagonal, which is then raised until it dominates.
func NewFactor(j *job.Job, s *operator.Symmetric, shift float64) (*Factor, error) {
	a, scales := s.Sparse, s.Null // scaling a Laplacian by its null vector makes its rows sum to 0
	if scales == nil {
		dominant := s.Dominant(j.Pool)
		scales = par.Fill(j.Pool, a.Rows, func(i int) float64 {
			if dominant || !(a.At(i, i) > 0) {
				return 1
			}
			return 1 / math.Sqrt(a.At(i, i))
		})
	}
	g := newGraph(j, a, shift, scales)
	defer g.release()
	if err := j.Err(); err != nil {
		return nil, err
	}
	f := &Factor{
		columns: make([]kernel.Strip, 0, a.Rows),
		rows:    make([]int32, 0, len(a.Idx)),
		values:  make([]float64, 0, len(a.Idx)+a.Rows),
	}
	watch := j.Watch()
	for range a.Rows {
		v, pivot, star := g.eliminateNext()
		if watch.Cancelled(1 + stepsPerEdge*len(star)) {
			break
		}
		if len(f.rows) > math.MaxInt32-len(star) {
			return nil, &eigenwalk.ArgumentError{Name: "the matrix", Problem: "needs a factor of over 2³¹ entries"}
		}
		f.columns = append(f.columns, kernel.Strip{v, 1, int32(len(f.rows)), int32(len(star))})
		f.values = append(f.values, scales[v]/pivot*scales[v])
		for _, e := range star {
			f.rows = append(f.rows, e.to)
			f.values = append(f.values, e.weight/pivot*(scales[v]/scales[e.to]))
		}
	}
	return f, j.Err()
}

// Entries returns the number of entries in L, with its diagonal.
func (f *Factor) Entries() int { return len(f.values) }

// Solve sets y = M⁻¹·x, for contiguous blocks of one column or kernel.Panel. It stops if p is cancelled.
func (f *Factor) Solve(p *par.Pool, y, x dense.Matrix) {
	const stretch = 1 << 14 // columns, between looks at the pool
	forward, backward := kernel.Forward, kernel.Backward
	if x.Cols == 1 {
		forward, backward = forwardVector, backwardVector
	}
	copy(y.Data, x.Data[:x.Rows*x.Cols])
	n := len(f.columns)
	for lo := 0; lo < n && !p.Cancelled(); lo += stretch {
		forward(f.columns[lo:min(lo+stretch, n)], f.rows, f.values[f.start(lo):], y.Data)
	}
	for hi := n; hi > 0 && !p.Cancelled(); hi -= stretch {
		backward(f.columns[max(0, hi-stretch):hi], f.rows, f.values[:f.start(hi)], y.Data)
	}
}

// start returns where the values of column k begin. Each column has 1/D, and then one for each row.
func (f *Factor) start(k int) int {
	if k == len(f.columns) {
		return len(f.values)
	}
	return int(f.columns[k][2]) + k
}

// forwardVector is kernel.Forward for one vector.
func forwardVector(columns []kernel.Strip, rows []int32, values, y []float64) {
	for _, c := range columns {
		v, below := c[0], rows[c[2]:][:c[3]]
		own := y[v]
		y[v] = values[0] * own
		for q, u := range below {
			y[u] += values[q+1] * own
		}
		values = values[len(below)+1:]
	}
}

// backwardVector is kernel.Backward for one vector.
func backwardVector(columns []kernel.Strip, rows []int32, values, y []float64) {
	for _, c := range slices.Backward(columns) {
		v, below := c[0], rows[c[2]:][:c[3]]
		first := len(values) - len(below)
		sum := y[v]
		for q, u := range below {
			sum += values[first+q] * y[u]
		}
		y[v] = sum
		values = values[:first-1]
	}
}
