package graphfile

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/matio"
)

// Survey reads the file through: it finds any fault, numbers the vertices, and settles which way the edges go.
func (g *Graph) Survey(ctx context.Context) error {
	if err := g.Stream.Survey(ctx); err != nil {
		return err
	}
	if g.Names != nil {
		g.Labels = matio.Labels{*g.Names}
	}
	if g.Grid != nil && !g.Transposed && !g.options.BothWays {
		return g.surveyRows(ctx)
	}
	j := job.New(ctx, g.options.Settings)
	defer j.End()
	j.Hold(g.Bytes())
	undecided := g.options.Transpose == nil && !g.options.BothWays && MayGoByColumns(g.Format)
	t, err := newTotals(j, g.Vertices, undecided, g.options.BothWays)
	if err != nil {
		return err
	}
	if _, err := g.Entries(ctx, t.add); err != nil {
		return err
	}
	sums := t.Rows
	switch {
	case undecided:
		if g.Transposed, err = t.ByColumns(); g.Transposed {
			sums = t.Columns
		}
	case g.options.BothWays:
		g.Doubled, err = t.asymmetric()
		for i := 0; i < len(sums) && g.Doubled; i++ {
			sums[i] += t.Columns[i] - t.diagonal[i]
		}
	}
	g.Rescaled = slices.ContainsFunc(sums, Rescales)
	return err
}

// surveyRows is Survey for a map, whose rows come in order, and whose chain needs no rescaling.
func (g *Graph) surveyRows(ctx context.Context) error {
	if g.options.Chain {
		return nil
	}
	found := errors.New("a row is rescaled")
	row, sum := int32(0), 0.0
	_, err := g.Entries(ctx, func(rows, _ []int32, weights []float64) error {
		for at, weight := range weights {
			if rows[at] != row {
				if Rescales(sum) {
					return found
				}
				row, sum = rows[at], 0
			}
			sum += weight
		}
		return nil
	})
	g.Rescaled = Rescales(sum)
	if errors.Is(err, found) {
		return nil
	}
	return err
}

// totals gathers sums from entries in any order. Those that no decision needs are nil.
type totals struct {
	Sums
	diagonal []float64

	// skew is Σⱼ r(i, j)·(wᵢⱼ − wⱼᵢ) for each row i, where r is symmetric and as good as random. It is 0
	// for a symmetric matrix, and in any other nothing makes its terms cancel.
	skew []float64
}

func newTotals(j *job.Job, n int, columns, skew bool) (*totals, error) {
	t := new(totals)
	t.Diagonal = func(i int) float64 { return t.diagonal[i] }
	arrays := []*[]float64{&t.Rows}
	if columns || skew {
		arrays = append(arrays, &t.Columns, &t.diagonal)
	}
	if skew {
		arrays = append(arrays, &t.skew)
	}
	if err := j.Fits("the sums of the rows", 8*float64(len(arrays))*float64(n)); err != nil {
		return nil, err
	}
	for _, array := range arrays {
		*array = mem.Make[float64](j.Arena(), n)
	}
	return t, nil
}

func (t *totals) add(rows, cols []int32, weights []float64) error {
	for at, weight := range weights {
		i, j := rows[at], cols[at]
		t.Rows[i] += weight
		if t.Columns == nil {
			continue
		}
		t.Columns[j] += weight
		t.Fractional = t.Fractional || IsFraction(weight)
		if i == j {
			t.diagonal[i] += weight
		} else if t.skew != nil {
			t.skew[i] += probe(i, j) * weight
			t.skew[j] -= probe(i, j) * weight
		}
	}
	return nil
}

// probe is r(i, j), from 1 to 2.
func probe(i, j int32) float64 {
	mixer := rand.NewPCG(uint64(min(i, j)), uint64(max(i, j)))
	return 1 + float64(mixer.Uint64()>>11)*0x1p-53
}

// asymmetric reports whether the matrix differs from its transpose by more than rounding.
func (t *totals) asymmetric() (bool, error) {
	const plainly = 1e-4 // far above float32's rounding
	worst := 0.0
	for i, skew := range t.skew {
		if skew != 0 {
			worst = max(worst, math.Abs(skew/(t.Rows[i]+t.Columns[i]-2*t.diagonal[i])))
		}
	}
	// Only a loop's share of its row depends on whether the other edges are doubled.
	loops := slices.ContainsFunc(t.diagonal, func(weight float64) bool { return weight > 0 })
	if loops && sparse.Asymmetry < worst && worst < plainly {
		return false, fmt.Errorf("only the whole matrix shows whether it is symmetric but for rounding; %w",
			matio.ErrNoStream)
	}
	return worst > sparse.Asymmetry, nil
}
