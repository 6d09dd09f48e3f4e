package transform

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/lanczos"
)

const (
	// A probe of fewer steps says little, and one of more costs as much as it could save.
	leastProbeSteps, mostProbeSteps = 16, 400
	// resolvingNodes of the rule must lie among the wanted values, for it to place the cut well.
	resolvingNodes = 4
	// probeShare is the most of a limit on products that the probe takes.
	probeShare = 0.25
)

// density is a Gauss rule for the distribution of A's eigenvalues, from a short Lanczos run on
// a random vector. Between count[i] and count[i+1] eigenvalues lie below
// node[i], give or take the sampling error.
type density struct {
	node, count []float64
}

// quantile returns the first node with at least so many eigenvalues below it, or else +Inf.
func (d density) quantile(eigenvalues float64) float64 {
	for i, node := range d.node {
		if d.count[i] >= eigenvalues {
			return node
		}
	}
	return math.Inf(1)
}

func (t *Filter) mostProbeSteps() int {
	return int(min(mostProbeSteps, probeShare*float64(t.Tally.Left())))
}

// probe places the interval for k pairs. It runs Lanczos until the rule resolves enough of the lowest
// eigenvalues, or can do no better soon, or shows that filtering is too slow.
func (t *Filter) probe(k int) error {
	vector := func(j int) []float64 { return t.scratch[0].Data[j%3*t.N:][:t.N] }
	run := lanczos.NewScalar(t.Problem, t.mulVector, nil, vector(0), 0)
	most := t.mostProbeSteps()
	for nextRule := leastProbeSteps; t.Err() == nil; {
		run.Step(vector(run.Steps() + 1))
		last := run.Exhausted() || run.Steps() == most
		if !last && run.Steps() < nextRule {
			continue
		}
		nextRule += nextRule / 3
		d, err := t.gaussRule(run)
		if err != nil {
			return err
		}
		t.placeInterval(d, k)
		if last || d.count[min(resolvingNodes, len(d.node))] <= t.enough(k) {
			return nil
		}
		advice, err := t.advise(0)
		t.abandoned = advice == lanczos.Abandon
		if t.abandoned || err != nil {
			return err
		}
	}
	return t.Err()
}

// mulVector sets y = A·x, in the filter's order.
func (t *Filter) mulVector(y, x []float64) {
	if t.ordered != nil {
		t.ordered.MulVec(t.Pool, y, x)
	} else {
		t.Operator(dense.Over(t.N, 1, y), dense.Over(t.N, 1, x))
	}
}

func (t *Filter) gaussRule(run *lanczos.Scalar) (density, error) {
	nodes, vectors, err := run.Ritz()
	d := density{nodes, make([]float64, len(nodes)+1)}
	for i := range vectors.Rows {
		d.count[i+1] = d.count[i] + float64(t.N)*vectors.At(i, 0)*vectors.At(i, 0)
	}
	return d, err
}
