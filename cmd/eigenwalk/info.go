package main

import (
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/graphfile"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/perron"
	"github.com/eigenwalk/eigenwalk/smdp"
)

type infoCommand struct {
	inputFlags
}

func (infoCommand) Help() string {
	return `Examples:

  eigenwalk info graph.mtx.gz
  eigenwalk info flights.csv --columns origin,destination,count`
}

func (c *infoCommand) Run(s *session) error {
	in, err := c.readAs(s, &smdp.ChainOptions{Continuing: true})
	if err != nil {
		return err
	}
	m := sparse.Open(in.walk())
	if m.Rows != m.Cols || m.Rows == 0 {
		s.report(fields{"symmetric": false}, "it is not square, or is empty, so it is not a graph")
		return nil
	}
	j := job.New(s.ctx, s.settings)
	defer j.End()
	if err := j.Fits("describing the graph", m.PairingBytes()+markov.VertexBytes*float64(m.Rows)); err != nil {
		return err
	}
	pool := j.Pool
	symmetric := m.Pair(pool, j.Arena()).CheckSymmetric(pool) == nil
	negative := slices.ContainsFunc(m.Val, func(v float64) bool { return v < 0 })
	notOne := func(sum float64) bool { return !graphfile.IsOne(sum) }
	rowsOne := !slices.ContainsFunc(m.RowSums(pool), notOne)
	columnsOne := !slices.ContainsFunc(columnSums(m), notOne)
	s.report(fields{"symmetric": symmetric, "negative": negative}, "")
	s.report(fields{"rows_sum_to_one": rowsOne, "columns_sum_to_one": columnsOne},
		"symmetric: %s; negative entries: %s; rows sum to 1: %s; columns sum to 1: %s",
		yes(symmetric), yes(negative), yes(rowsOne), yes(columnsOne))
	structure, err := perron.Classify(s.ctx, in.walk(), &s.settings)
	if err != nil {
		return err
	}
	reportStructure(s, structure)
	return s.ctx.Err()
}

func reportStructure(s *session, g *perron.Structure) {
	connected, strong := slices.Max(g.Connected)+1, slices.Max(g.Strong)+1
	sizes := make([]int, strong)
	for _, component := range g.Strong {
		sizes[component]++
	}
	largest := slices.Max(sizes)
	s.report(fields{"components": connected, "strong_components": strong, "largest_strong_component": largest},
		"components: %d connected, %d strong, of which the largest has %d vertices", connected, strong, largest)
	s.report(fields{"irreducible": g.Irreducible}, "irreducible: %s", yes(g.Irreducible))
	s.report(fields{"closed_classes": len(g.Closed), "dead_ends": len(g.DeadEnds), "period": nil},
		"closed classes (recurrent, or absorbing): %d; dead ends (dangling): %d", len(g.Closed), len(g.DeadEnds))
	if len(g.Closed) > 0 {
		s.report(fields{"period": g.Period}, "period of the largest closed class: %d", g.Period)
	}
}

func yes(holds bool) string { return map[bool]string{false: "no", true: "yes"}[holds] }
