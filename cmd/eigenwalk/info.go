package main

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/matio"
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
	in, err := c.read(s)
	if err != nil {
		return err
	}
	m := sparse.Open(in.matrix)
	if m.Rows != m.Cols || m.Rows == 0 {
		s.report(fields{"symmetric": false}, "it is not square, or is empty, so it is not a graph")
		return nil
	}
	pool := par.New(0)
	symmetric := m.Pair(pool).CheckSymmetric(pool) == nil
	negative := slices.ContainsFunc(m.Val, func(v float64) bool { return v < 0 })
	sums := measureSums(m)
	s.report(fields{"symmetric": symmetric, "negative": negative, "rows_sum_to_one": sums.rowsOne, "columns_sum_to_one": sums.columnsOne},
		"symmetric: %s; negative entries: %s; rows sum to 1: %s; columns sum to 1: %s", yes(symmetric), yes(negative), yes(sums.rowsOne), yes(sums.columnsOne))
	if err := s.ctx.Err(); err != nil {
		return err
	}
	edges := m.WithoutZeros(pool)
	var connected graph.Components
	var classes *graph.Classes
	pool.Do(func() { connected = graph.Connected(edges) }, func() { classes = graph.Classify(edges) })
	largest := len(classes.Largest())
	s.report(fields{"components": connected.Count, "strong_components": classes.Count, "largest_strong_component": largest},
		"components: %d connected, %d strong, of which the largest has %d vertices", connected.Count, classes.Count, largest)
	s.report(fields{"closed_classes": len(classes.Closed), "dead_ends": len(classes.DeadEnds), "period": nil},
		"closed classes: %d; dead ends: %d", len(classes.Closed), len(classes.DeadEnds))
	if len(classes.Closed) > 0 {
		period := graph.Period(edges, slices.MaxFunc(classes.Closed, func(a, b []int32) int { return len(a) - len(b) })[0])
		s.report(fields{"period": period}, "period of the largest closed class: %d", period)
	}
	return s.ctx.Err()
}

func yes(holds bool) string { return map[bool]string{false: "no", true: "yes"}[holds] }

// sums says whether a matrix is stochastic, or a generator, by rows or by columns.
type sums struct {
	rowsOne, columnsOne, rowsZero, columnsZero bool
}

func measureSums(m *sparse.Matrix) sums {
	rows, columns := m.RowSums(par.New(0)), make([]float64, m.Cols)
	for at, j := range m.Idx {
		columns[j] += m.Val[at]
	}
	// Probabilities are often saved with only a few digits.
	const slack = 2e-3
	one := func(x []float64) bool {
		return !slices.ContainsFunc(x, func(v float64) bool { return math.Abs(v-1) > slack })
	}
	zero := func(x []float64) bool {
		for i, v := range x {
			if math.Abs(v) > -slack*m.At(i, i) {
				return false
			}
		}
		return true
	}
	return sums{one(rows), one(columns), zero(rows), zero(columns)}
}

// readWalk is read for a command that walks on the graph. Unless told, it transposes a matrix
// whose columns, and not its rows, are plainly probabilities or a generator's rates.
func (f *inputFlags) readWalk(s *session) (*input, error) {
	in, err := f.read(s)
	if err != nil || f.Transpose != nil || !slices.Contains([]matio.Format{matio.MatrixMarket, matio.NumPy, matio.Matrix}, in.format) {
		return in, err
	}
	if m := sparse.Open(in.matrix); m.Rows == m.Cols {
		fractional := slices.ContainsFunc(m.Val, func(v float64) bool { return v != math.Trunc(v) })
		if sum := measureSums(m); sum.columnsOne && !sum.rowsOne && fractional || sum.columnsZero && !sum.rowsZero {
			in.matrix = in.matrix.Transpose()
			s.report(fields{"transposed": true}, "its columns, not its rows, are the transitions, so it was transposed (--no-transpose prevents this)")
		}
	}
	return in, nil
}
