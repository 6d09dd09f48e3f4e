package passes

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/store"
)

// The stationary vector is GTH's, with its tree cut at the parts. So it is exact, and nothing is subtracted.

// censor stores the chain that the part leaves on its boundary.
func (p *part) censor() error { return p.walk().Censor(p.plan, p.keepComplement) }

// borderPsi is ψ on the interface.
type borderPsi struct {
	Psi   []float64
	Range markov.Range
}

func borderPsiName(pass int) string { return stationary.name(pass, -1) }

// afterCensoring solves the chain on the interface, and tells each part its share.
func (c *coordinator) afterCensoring() error {
	plan, err := c.between.Plan(c.Job)
	if err != nil {
		return err
	}
	landing := slices.Repeat([]float64{1 / float64(c.N)}, len(plan.Order))
	walk := markov.Piece(c.Job, c.noEntries().Pair(c.Pool, nil), c.between.Degrees, c.Damping, landing)
	var b borderPsi
	b.Psi, b.Range, err = walk.SolveLinked(plan, c.elements(c.Pass.Number-1), nil)
	if err != nil {
		return err
	}
	if !b.Range.Safe() {
		return tooWide()
	}
	c.PsiIn = c.Pass.Number
	if err := c.Save(borderPsiName(c.PsiIn), b); err != nil {
		return err
	}
	err = c.eachPart(func(p int) error {
		return c.Save(tasks.name(c.PsiIn, p), task{Psi: sparse.Gather(b.Psi, c.between.Boundaries[p])})
	})
	if err != nil {
		return err
	}
	c.discard(complements, c.Pass.Number-1)
	return c.ask(substituting, c.passesAfterOrdering()-1)
}

func tooWide() error {
	return invalid("the chain",
		"has stationary probabilities that span more than the range of float64, which only a solve in memory can hold")
}

// substitute finds ψ inside the part from that on its boundary, stores it, and checks its balance.
func (p *part) substitute() (o outcome, err error) {
	walk := p.walk()
	psi, extent, err := walk.SolveLinked(p.plan, nil, p.task.Psi)
	if err != nil {
		return o, err
	}
	o.Psi = localPsi{Range: extent}
	steps := walk.Steps()
	stored := dense.New(p.size(), 1)
	var sum, jumps, weighted markov.Compensated
	for v := range p.size() {
		var inflow markov.Compensated
		idx, _, back := p.pattern.Both(v)
		for q, u := range idx {
			inflow.Add(psi[u] * (steps[u] * back[q]))
		}
		if v < p.Inside {
			o.Psi.Residual = max(o.Psi.Residual, p.imbalance(inflow.Value(), psi[v]))
		} else {
			o.Psi.Inflow = append(o.Psi.Inflow, inflow.Value())
		}
		if !p.owns(v) {
			continue
		}
		stored.Data[v] = psi[v]
		if p.Rates && p.degrees[v] > 0 { // a stay lasts 1/degree
			stored.Data[v] /= p.degrees[v]
		}
		sum.Add(psi[v])
		jumps.Add(psi[v] * walk.Jump(v))
		weighted.Add(stored.Data[v])
	}
	o.Psi.Sum = sum.Value()
	o.Psi.Jumps = jumps.Value()
	o.Psi.Weighted = weighted.Value()
	return o, p.Put(p.name(stationary, p.PsiIn), func(w *store.Writer) {
		p.writeRows(w, stored)
		store.Write(w, p.task.Psi)
	})
}

// imbalance returns |(ψP)ᵢ/ψᵢ − 1|, given the flow into a vertex along edges. The hub's ψ is 1.
func (s *state) imbalance(inflow, psi float64) float64 {
	if s.teleports() {
		inflow += 1 / float64(s.N)
	}
	return math.Abs(inflow/psi - 1)
}

// readPsi returns the part's stationary vector, of the whole's sum 1.
func (p *part) readPsi() ([]float64, error) {
	psi := dense.New(p.size(), 1)
	r := p.Open(p.name(stationary, p.PsiIn))
	p.eachRow(r, 1, func(v int, row []float64) bool {
		psi.Data[v] = row[0]
		return true
	})
	copy(psi.Data[p.Inside:], store.Read[float64](r, nil, nil))
	for v := range psi.Data {
		psi.Data[v] /= p.Total
	}
	return psi.Data, r.Close()
}

// afterSubstituting sums ψ, and checks its balance on the interface and at the hub.
func (c *coordinator) afterSubstituting() error {
	var b borderPsi
	if err := c.Load(borderPsiName(c.PsiIn), &b); err != nil {
		return err
	}
	inflow := make([]float64, len(b.Psi))
	residual := 0.0
	var sum, jumps, weighted markov.Compensated
	for p, o := range c.last {
		b.Range = b.Range.With(o.Psi.Range)
		residual = max(residual, o.Psi.Residual)
		sum.Add(o.Psi.Sum)
		jumps.Add(o.Psi.Jumps)
		weighted.Add(o.Psi.Weighted)
		for at, position := range c.between.Boundaries[p] {
			inflow[position] += o.Psi.Inflow[at]
		}
	}
	for position, psi := range b.Psi {
		residual = max(residual, c.imbalance(inflow[position], psi))
	}
	if c.teleports() {
		residual = max(residual, math.Abs(jumps.Value()-1))
	}
	c.Total = weighted.Value()
	c.Jumps = jumps.Value() / sum.Value()
	switch {
	case !b.Range.Safe() || !(c.Total <= math.MaxFloat64):
		return tooWide()
	case !(residual <= markov.Tolerance) && c.N > 1:
		return &eigenwalk.ConvergenceError{Method: markov.GTH, Reached: residual, Tolerance: markov.Tolerance}
	case c.K == 0:
		c.Search.Residual = residual
		return c.finish()
	case c.Laplacian == combinatorial:
		c.Unit = dense.PowerOfTwo(b.Range.Largest / c.Total)
	}
	return c.beginSearch()
}
