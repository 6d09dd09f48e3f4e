package eigs

import (
	"testing"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/job"
)

func problemFor(t *testing.T, a Operator, k int, o Options) *problem {
	t.Helper()
	p, err := newProblem(job.New(t.Context(), eigenwalk.Settings{}), a, k, o, 1)
	if err != nil {
		t.Fatal(err)
	}
	p.Margin = attempts()[0].margin
	return p
}

// Following is Smallest from a given first plan, which expects to take the given cost.
func Following(t *testing.T, a Operator, k int, method Method, cost float64) (*Result, error) {
	t.Helper()
	p := problemFor(t, a, k, Options{Method: Auto})
	return p.result(p.check((&router{problem: p, k: k}).follow(plan{method: method, cost: cost})))
}

// Spoilt is Smallest, where the first so many attempts stop far short of the tolerance.
func Spoilt(t *testing.T, a Operator, k int, method Method, spoilt int) (*Result, error) {
	t.Helper()
	p := problemFor(t, a, k, Options{Method: method})
	tries := attempts()
	for i := range tries[:spoilt] {
		tries[i].margin = 1e6
	}
	return p.result(p.solveAndCheck(k, tries))
}
