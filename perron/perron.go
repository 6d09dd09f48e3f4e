// Package perron finds the stationary (Perron) vector ψ of a random walk on a weighted graph.
//
// The walk is P = D⁻¹W, where W(i, j) weighs the edge from i to j and D holds its row sums. With
// Eta < 1 it teleports: it follows an edge with probability Eta and otherwise jumps to a random
// vertex, as it always does from a dead end.
//
// An answer is right to 10⁻⁹ in every component, relatively. A call that returns no error has checked
// that max |(ψP)ᵢ/ψᵢ − 1| ≤ 10⁻⁹. A small residual alone proves nothing on a nearly decomposable chain,
// so the direct methods never subtract, and an iterative answer counts only if teleporting limits
// its error, or a second solve has measured that error.
package perron

import (
	"context"
	"math"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/wide"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// Method is a way to find the vector.
type Method = spectrum.PerronMethod

const (
	// Auto takes GTH where that should cost no more than iterating, Krylov where the chain mixes fast,
	// and else Aggregation. It turns back to GTH if iterating proves slow or fails.
	Auto Method = markov.Auto

	// GTH is sparse elimination without subtraction (Grassmann, Taksar and Heyman 1985).
	GTH Method = markov.GTH
	// DenseGTH is the same on the whole matrix as one block.
	DenseGTH Method = markov.DenseGTH
	// Complementation solves the Perron complements of the parts of a partition, and couples their
	// vectors (Meyer 1989). It is as accurate as GTH.
	Complementation Method = markov.Complementation

	// Power steps the walk, with damping so that periodic chains converge.
	Power Method = markov.Power
	// GaussSeidel sweeps the balance equations.
	GaussSeidel Method = markov.GaussSeidel
	// Krylov is restarted GMRES, preconditioned by Gauss–Seidel and scaled by the iterate.
	Krylov Method = markov.Krylov
	// Aggregation is multilevel: it balances the flows between ever larger aggregates of vertices, which
	// it finds from the strength of those flows (Horton and Leutenegger 1994). Its time hardly depends
	// on how slowly the chain mixes.
	Aggregation Method = markov.Aggregation
)

// Methods lists every method.
func Methods() (methods []Method) {
	for _, m := range markov.Methods() {
		methods = append(methods, Method(m))
	}
	return methods
}

// Options adjust a call. The zero value is the default.
type Options struct {
	eigenwalk.Settings

	// Method is Auto if empty.
	Method Method

	// Eta is the damping factor: the probability of following an edge. By default it is 1, which
	// never teleports.
	Eta float64
	// Teleport weighs the vertices that a jump lands on; by default, all alike.
	Teleport []float64

	// Rates reads W as the rates of a continuous-time chain, and ignores its diagonal. The answer
	// then solves πQ = 0.
	Rates bool

	// Start is a guess for the iterative methods. Unless teleporting limits the error, a second
	// solve must still measure it.
	Start []float64
	// MaxIterations limits their sweeps over the matrix; 200,000 by default.
	MaxIterations int
	// Tolerance is the relative error that they leave in any component: 10⁻⁹ by default, and from
	// 10⁻¹³ to 10⁻². The direct methods ignore it.
	Tolerance float64
	// Groups gives each vertex its part, for Complementation. By default the method finds its own.
	Groups []int
}

// Step is one measurement during an iteration.
type Step struct {
	Iterations int     // so far
	Seconds    float64 // since the iteration began
	Residual   float64 // the largest relative change that a sweep, or a cycle of Aggregation, would make
}

// Result is a stationary vector, and how it was found.
type Result struct {
	// Psi sums to 1. It is 0 at transient vertices, and where it is below float64's range.
	Psi []float64

	Method        Method  // the one that ran
	Tolerance     float64 // that bounds the relative error of each component
	Residual      float64 // max |(ψP)ᵢ/ψᵢ − 1|, recomputed
	Iterations    int     // sweeps over the matrix
	FactorEntries int64   // in one triangle of a direct method's factor
	History       []Step

	exact []wide.Float // nil if Psi loses nothing
}

// Log returns the natural logarithm of each component, which is right even below float64's range.
func (r *Result) Log() []float64 {
	return par.Fill(nil, len(r.Psi), func(i int) float64 {
		if r.exact != nil {
			return r.exact[i].Log()
		}
		return wide.From(r.Psi[i]).Log() // math.Log is wrong for subnormal numbers on amd64
	})
}

// Stationary returns the stationary vector of the walk on w.
//
// Without teleporting, the graph must have one closed class and no dead end; otherwise the error is
// a [*eigenwalk.ReducibleError]. An iterative method that stops early returns its best vector with
// the error.
func Stationary(ctx context.Context, w *csr.Matrix, options *Options) (*Result, error) {
	o := job.Options(options)
	j := job.New(ctx, o.Settings)
	defer j.End()
	c, err := newChain(j, w, o)
	if err != nil {
		return nil, err
	}
	var recurrent []int32
	switch {
	case len(c.edges.Idx)/c.edges.Rows == c.edges.Rows: // every vertex leads to every other
	case c.Eta == 1:
		var classes *graph.Classes
		searches := []func(){func() { classes = graph.Classify(c.Pool, c.edges) }}
		const worthAWorker = 1 << 14 // vertices; both searches are serial, so they run side by side
		if c.edges.Rows > worthAWorker && c.Pool.Workers() > 1 {
			searches = append(searches, func() { c.shape = graph.Measure(c.Pool, c.edges) })
		}
		c.Do(searches...)
		if err := c.Err(); err != nil {
			return nil, err
		}
		if len(classes.DeadEnds) > 0 || len(classes.Closed) > 1 {
			return nil, markov.Reducible(classes, markov.StationaryRemedy)
		}
		recurrent = classes.Closed[0]
	case c.Teleport != nil:
		for v, weight := range c.Teleport {
			if weight > 0 {
				recurrent = append(recurrent, int32(v))
			}
		}
		recurrent = graph.Spread(c.Pool, c.edges, recurrent, math.MaxInt, math.MaxInt)
		if err := c.Err(); err != nil {
			return nil, err
		}
	}
	if recurrent == nil || len(recurrent) == c.edges.Rows {
		return c.solve(c.Job, c.edges, nil)
	}
	if err := c.Reserve("the recurrent vertices", c.edges.Bytes()); err != nil {
		return nil, err
	}
	r, err := c.solve(c.Job, c.edges.Sub(c.Pool, recurrent), recurrent)
	if r != nil {
		r.Psi, r.exact = spread(r.Psi, recurrent, c.edges.Rows), spread(r.exact, recurrent, c.edges.Rows)
	}
	return r, err
}

// spread puts the values of some vertices among zeros.
func spread[T any](values []T, vertices []int32, n int) []T {
	if values == nil {
		return nil
	}
	all := make([]T, n)
	for at, v := range vertices {
		all[v] = values[at]
	}
	return all
}

// generousCopies of a chain's matrix are a guess, on the high side, at the memory to solve it.
const generousCopies = 10

// Class is a set of vertices that the walk never leaves, with the stationary vector on them.
type Class struct {
	Vertices []int // in rising order; Psi[i] belongs to Vertices[i]
	Result
}

// EachClass returns the stationary vector of each closed class, in the order of their first
// vertices. A dead end counts as a class of one. The walk cannot teleport.
func EachClass(ctx context.Context, w *csr.Matrix, options *Options) ([]Class, error) {
	o := job.Options(options)
	j := job.New(ctx, o.Settings)
	defer j.End()
	c, err := newChain(j, w, o)
	if err != nil {
		return nil, err
	}
	if c.Eta != 1 {
		return nil, &eigenwalk.ArgumentError{
			Name:    "eta",
			Problem: "must be 1 for a vector for each class: a walk that teleports has only one",
		}
	}
	if err := c.Reserve("the classes", 2*c.edges.Bytes()); err != nil {
		return nil, err
	}
	c.edges = absorbing(c.Pool, c.edges)
	closed := graph.Classify(c.Pool, c.edges).Closed
	if err := c.Err(); err != nil {
		return nil, err
	}
	place := make([]int32, c.edges.Rows)
	classes := make([]Class, len(closed))
	needs := make([]float64, len(closed))
	for i, vertices := range closed {
		needs[i] = generousCopies * c.edges.Bytes() * float64(len(vertices)) / float64(c.edges.Rows)
		for at, v := range vertices {
			place[v], classes[i].Vertices = int32(at), append(classes[i].Vertices, int(v))
		}
	}
	return classes, c.Share(needs, func(i int, own *job.Job) error {
		r, err := c.solve(own.Quiet(), c.edges.SubAt(c.Pool, closed[i], place), closed[i])
		if r != nil {
			classes[i].Result = *r
		}
		return err
	})
}

// absorbing gives each dead end a self-loop.
func absorbing(p *par.Pool, edges *sparse.Matrix) *sparse.Matrix {
	length := func(i int) int { return max(1, edges.Ptr[i+1]-edges.Ptr[i]) }
	return sparse.Build(p, edges.Rows, edges.Cols, edges.Grain(), length, func(i int, idx []int32, val []float64) {
		from, weights := edges.Row(i)
		idx[0], val[0] = int32(i), 1
		copy(idx, from)
		copy(val, weights)
	})
}
