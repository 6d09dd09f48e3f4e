package markov

import (
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Censor shows the rates of the chain that is left on a plan's kept vertices and any hub, as a square matrix.
func (w *Walk) Censor(plan *frontal.Plan, show func(rates []float64)) error {
	if err := w.Fits("GTH", 8*plan.WorkingEntries()); err != nil {
		return err
	}
	g := newGTH(w, plan, nil, floats{w.Job})
	g.links.Complement = show
	return g.factor("Perron vector", func(int) func(*frontal.Block[float64]) { return g.eliminate })
}

// SolveLinked returns ψ by position, for a piece of a chain: one that has other pieces' censored rates as
// elements, or whose kept vertices have a given ψ. The whole chain's hub, or else its last pivot, has ψ = 1.
// The result lies in the job's arena.
func (w *Walk) SolveLinked(
	plan *frontal.Plan, elements []frontal.Element[float64], kept []float64,
) ([]float64, Range, error) {
	if err := w.Fits("GTH", GTHBytes(plan)); err != nil {
		return nil, Range{}, err
	}
	g := newGTH(w, plan, nil, floats{w.Job})
	g.links.Elements = elements
	g.kept = kept
	psi, exits, err := g.solve()
	if err != nil {
		return nil, Range{}, err
	}
	ends := plan.Kept == 0 && !w.Teleports()
	return psi, rangeOf(w.Pool, psi[:w.N-plan.Kept], exits, ends), nil
}

// Piece returns the walk on some of a graph's edges, given the degrees in the whole graph and where its jumps land.
// It serves only for elimination.
func Piece(j *job.Job, edges *sparse.Paired, degrees []float64, eta float64, landing []float64) *Walk {
	return &Walk{Job: j, N: edges.Rows, paired: edges, Degree: degrees, Eta: eta, Landing: landing}
}
