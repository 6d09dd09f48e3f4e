package markov

import (
	"fmt"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/graph"
)

// What a caller can do about a reducible graph.
const (
	StationaryRemedy = "teleport with a damping factor eta below 1, " +
		"or ask for each class's own vector, with dead ends as absorbing states"
	BasisRemedy = "teleport with an eta below 1, or keep the largest component"
)

// Reducible describes a graph that is not irreducible.
func Reducible(c *graph.Classes, remedy string) *eigenwalk.ReducibleError {
	e := &eigenwalk.ReducibleError{Transient: len(c.Label) - len(c.DeadEnds), Remedy: remedy}
	for _, v := range c.DeadEnds {
		e.DeadEnds = append(e.DeadEnds, int(v))
	}
	for _, class := range c.Closed {
		e.Classes = append(e.Classes, int(class[0]))
		e.Transient -= len(class)
	}
	return e
}

// DefaultEta is that of a Laplacian on n vertices that are not strongly connected. More teleporting would confine
// the smoothest vectors of a large graph to patches.
func DefaultEta(n int) float64 { return 1 - min(0.01, 1/float64(n)) }

// CheckSplit refuses a graph, so described, whose closed classes would take more than half of k vectors.
func CheckSplit(e *eigenwalk.ReducibleError, k int) error {
	if closed := len(e.Classes); closed <= 1 || 2*closed <= k {
		return nil
	}
	e.Split = true
	e.Remedy = fmt.Sprintf(
		"each closed class would take one of the %d vectors, so set Component to keep the largest, or all", k)
	return e
}

// CheckKept returns an error if the largest component has fewer vertices than k.
func CheckKept(k, vertices int) error {
	if k <= vertices {
		return nil
	}
	problem := fmt.Sprintf("is %d, but the largest component has only %d vertices", k, vertices)
	return &eigenwalk.ArgumentError{Name: "k", Problem: problem}
}
