package eigs

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/job"
)

// Refined returns the values that refining a start gives, or nil if it gives way to Lanczos.
func Refined(t *testing.T, a Operator, k int, start *mat.Dense) []float64 {
	t.Helper()
	p, err := newProblem(job.New(t.Context(), eigenwalk.Settings{}), a, k, Options{Method: Filtered, Start: start}, 1)
	if err == nil {
		err = p.takeKnown(k)
	}
	if err != nil {
		t.Fatal(err)
	}
	if s, _ := p.refine(k); s != nil {
		return s.values
	}
	return nil
}
