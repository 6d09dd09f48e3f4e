// Package markov finds stationary vectors. Package perron is its public face, and package
// laplacian goes on from what it learns about a graph.
package markov

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/wide"
)

// Walk steps from i to j with probability Eta·W(i, j)/Degree[i], and otherwise jumps to a random
// vertex. From a dead end it always jumps.
type Walk struct {
	*job.Job
	N      int
	W      *sparse.Matrix // without zeros; rows may have been rescaled
	Degree []float64      // with Exit
	Eta    float64
	// Exit weighs the edges from each vertex to the outside, which count as jumps; nil if there are none.
	Exit []float64
	// Landing is where a jump lands, with sum 1; nil for anywhere. Every vertex can be reached from it.
	Landing []float64
	Advisor frontal.Advisor
	PairIn  *mem.Arena  // where the paired matrix goes; nil if it must outlive the job
	Shape   graph.Shape // of W, if it has been measured

	rescaled []float64 // the factor of each row; nil if all are 1
	paired   *sparse.Paired
	lumping  *Lumping
	lumped   *Walk // on its groups of twins
	whole    bool  // it cannot be lumped
	tooLarge bool  // to eliminate, in the memory that there is
}

// VertexBytes is the memory, for each vertex, of a walk's vectors and its searches for classes.
const VertexBytes = 64

// Edges checks a weight matrix. It drops the stored zeros, and diagonal entries that are negative
// only by rounding.
func Edges(j *job.Job, w *sparse.Matrix) (*sparse.Matrix, error) {
	if err := j.Fits("the walk", VertexBytes*float64(w.Rows)); err != nil {
		return nil, err
	}
	if sparse.CheckSquare(w.Rows, w.Cols) == nil && w.Positive(j.Pool) {
		return w, j.Err()
	}
	err := w.CheckWeights(j.Pool)
	if entry, bad := errors.AsType[*eigenwalk.EntryError](err); bad && entry.Row == entry.Col {
		w = w.Filter(j.Pool, func(i int, col int32, v float64) bool {
			_, row := w.Row(i)
			return int(col) != i || !roundedZero(v, row)
		})
		err = w.CheckWeights(j.Pool)
	}
	if err != nil {
		return nil, err
	}
	return w.WithoutZeros(j.Pool), j.Err()
}

// EdgesOrRates is Edges; but for the rates of a continuous-time chain, it first drops the diagonal.
func EdgesOrRates(j *job.Job, w *sparse.Matrix, rates bool) (*sparse.Matrix, error) {
	if rates {
		if err := j.Reserve("the rates", 2*w.Bytes()); err != nil {
			return nil, err
		}
		w = w.Filter(j.Pool, func(row int, col int32, _ float64) bool { return int(col) != row })
	}
	return Edges(j, w)
}

// roundedZero reports whether a diagonal entry is negative by no more than rounding leaves of
// (the row's total) − (the sum of the rest). Probabilities may have been summed in float32.
func roundedZero(diagonal float64, row []float64) bool {
	const (
		singleRoundoff = 0x1p-24
		entryErrors    = 4 // roundoffs that the entries bring with them
	)
	if !(diagonal < 0) {
		return false
	}
	total, terms := kernel.Sum(row), float64(len(row))
	if math.IsInf(total, 0) {
		return false
	}
	// In float32 the worst case would hide real entries of a long row, so take the usual one.
	singleError := singleRoundoff * (entryErrors + math.Sqrt(terms))
	double := slices.ContainsFunc(row, func(v float64) bool { return float64(float32(v)) != v })
	if !double && math.Abs(total-1) <= singleError {
		return -diagonal <= singleError
	}
	return -diagonal <= roundoff*(entryErrors+terms)*total
}

// CheckEta returns an error unless eta is a probability of following an edge, or 0 for a default.
func CheckEta(eta float64) error {
	if !(eta >= 0 && eta <= 1) {
		return &eigenwalk.ArgumentError{
			Name:    "eta",
			Problem: fmt.Sprintf("is %v, but must be above 0 and at most 1", eta),
		}
	}
	return nil
}

// CheckWeighting returns an error unless x is nil, or weighs n vertices.
func CheckWeighting(name string, x []float64, n int) error {
	total := kernel.Sum(x)
	if x != nil && (len(x) != n || !(slices.Min(x) >= 0) || total == 0 || math.IsInf(total, 1)) {
		return &eigenwalk.ArgumentError{
			Name:    name,
			Problem: fmt.Sprintf("must have %d finite weights, none negative and not all 0", n),
		}
	}
	return nil
}

// NewWalk returns the walk on what Edges returned.
func NewWalk(j *job.Job, edges *sparse.Matrix, eta float64) *Walk {
	w := &Walk{Job: j, PairIn: j.Arena(), N: edges.Rows, W: edges, Degree: degrees(j.Pool, edges), Eta: eta}
	if slices.ContainsFunc(w.Degree, extreme) {
		w.rescale()
	}
	return w
}

// Leaving returns the walk on some edges, and on exits with the given weights. No degree may be extreme.
func Leaving(j *job.Job, edges *sparse.Matrix, exit []float64, eta float64) *Walk {
	w := &Walk{Job: j, PairIn: j.Arena(), N: edges.Rows, W: edges, Degree: degrees(j.Pool, edges), Eta: eta, Exit: exit}
	kernel.Axpy(w.Degree, 1, exit)
	return w
}

// Inside returns the edges among some vertices, in the list's order, and the weight of each vertex's other
// edges and its exit. place has their places in the list, as for [sparse.Matrix.SubAt]; exit may be nil.
func Inside(p *par.Pool, edges *sparse.Matrix, exit []float64, list, place []int32) (*sparse.Matrix, []float64) {
	inner := edges.SubAt(p, list, place)
	return inner, par.Fill(p, len(list), func(at int) float64 {
		var outer Compensated
		if exit != nil {
			outer.Add(exit[list[at]])
		}
		idx, val := edges.Row(int(list[at]))
		if len(idx) == inner.Ptr[at+1]-inner.Ptr[at] {
			return outer.Value()
		}
		for q, j := range idx {
			if !sparse.Listed(list, place, j) {
				outer.Add(val[q])
			}
		}
		return outer.Value()
	})
}

// degrees returns the row sums. An error in one would be flow made or lost at every visit.
func degrees(p *par.Pool, edges *sparse.Matrix) []float64 {
	sums := make([]float64, edges.Rows)
	edges.EachRange(p, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			_, weights := edges.Row(i)
			sums[i] = accurateSum(weights)
		}
	})
	return sums
}

// extreme reports whether a degree or its reciprocal is near the end of float64's range.
func extreme(degree float64) bool { return degree > 0x1p1000 || degree > 0 && degree < 0x1p-1000 }

// rescale multiplies the rows of extreme degree by a power of two, which leaves the walk as it is.
func (w *Walk) rescale() {
	scaled := w.W.WithValues()
	copy(scaled.Val, w.W.Val)
	w.rescaled = slices.Repeat([]float64{1}, w.N)
	for i, degree := range w.Degree {
		_, val := scaled.Row(i)
		if extreme(degree) {
			w.rescaled[i] = math.Ldexp(1, int(math.Copysign(100, 1-degree)))
			for q := range val {
				val[q] = max(val[q]*w.rescaled[i], math.SmallestNonzeroFloat64)
			}
		}
	}
	w.W, w.Degree = scaled, degrees(w.Pool, scaled)
}

// Teleports reports whether the walk ever jumps.
func (w *Walk) Teleports() bool { return w.Eta < 1 || w.Exit != nil }

// Step returns the factor that turns the weights of row i into probabilities.
func (w *Walk) Step(i int) float64 {
	if w.Degree[i] == 0 {
		return 0
	}
	return w.Eta / w.Degree[i]
}

// Steps returns Step for every vertex.
func (w *Walk) Steps() []float64 { return par.Fill(w.Pool, w.N, w.Step) }

// Jump returns the probability of jumping from i.
func (w *Walk) Jump(i int) float64 {
	if w.Degree[i] == 0 {
		return 1
	}
	if w.Exit != nil {
		return 1 - w.Eta + w.Step(i)*w.Exit[i]
	}
	return 1 - w.Eta
}

// HoldingTime reads the weights as rates, and returns the mean time of a stay at i.
func (w *Walk) HoldingTime(i int) wide.Float {
	scale := 1.0
	if w.rescaled != nil {
		scale = w.rescaled[i]
	}
	return wide.From(scale).Div(wide.From(w.Degree[i]))
}

// Probabilities returns Eta·P, with its values in an arena. Unlike the weights, its products with values cannot
// leave float64's range.
func (w *Walk) Probabilities(in *mem.Arena) *sparse.Matrix {
	steps := &sparse.Matrix{Rows: w.N, Cols: w.N, Ptr: w.W.Ptr, Idx: w.W.Idx, Val: mem.Make[float64](in, len(w.W.Val))}
	steps.EachRange(w.Pool, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			step := w.Step(i)
			for q := steps.Ptr[i]; q < steps.Ptr[i+1]; q++ {
				steps.Val[q] = step * w.W.Val[q]
			}
		}
	})
	return steps
}

// landsOn returns the probability that a jump lands on i.
func (w *Walk) landsOn(i int) float64 {
	if w.Landing != nil {
		return w.Landing[i]
	}
	return 1 / float64(w.N)
}

// Teleporting returns the rows u and v for which u·vᵀ is what the jumps add to diag(left)·P·diag(right).
func (w *Walk) Teleporting(left, right []float64) dense.Matrix {
	uv := dense.New(2, w.N)
	for i := range w.N {
		uv.Set(0, i, left[i]*w.Jump(i))
		uv.Set(1, i, right[i]*w.landsOn(i))
	}
	return uv
}

// Paired returns W beside its transpose.
func (w *Walk) Paired() *sparse.Paired {
	if w.paired == nil {
		w.paired = w.W.Pair(w.Pool, w.PairIn)
		w.Hold(w.paired.Bytes())
	}
	return w.paired
}

// Release gives back any lumping, and the paired matrix unless that must outlive the job.
func (w *Walk) Release() {
	w.unlump()
	if w.PairIn == nil || w.paired == nil {
		return
	}
	w.Hold(-w.paired.Bytes())
	w.paired.Release(w.PairIn)
	mem.Release(w.Arena(), w.paired.Back)
	w.paired = nil
}

// FitsPair returns a MemoryError if Paired would not fit.
func (w *Walk) FitsPair() error {
	if w.paired != nil {
		return nil
	}
	return w.Fits("the graph beside its transpose", w.W.PairingBytes())
}
