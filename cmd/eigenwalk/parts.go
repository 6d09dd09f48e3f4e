package main

import (
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/cmd/eigenwalk/internal/lab"
	"github.com/eigenwalk/eigenwalk/cmd/eigenwalk/internal/picture"
	"github.com/eigenwalk/eigenwalk/matio"
)

// partFlags ask for a basis in parts.
type partFlags struct {
	Parts      int  `group:"Parts" placeholder:"G" help:"Cut the graph into G parts, and give each k/G vectors of its own."`
	Overlap    *int `group:"Parts" placeholder:"STEPS" help:"Extend each part by what it reaches in so many steps (default: 1)."`
	Flow       bool `group:"Parts" help:"Cut the least stationary flow, not the fewest edges."`
	SplitState bool `group:"Parts" help:"Let the pairs of one state fall in different parts."`
}

func (f partFlags) parting() lab.Parting { return lab.Parting(f) }

func (c *basisCommand) runInParts(s *session, in *input, o basis.Options) error {
	weights, err := in.balanceWeights(s)
	if err != nil {
		return err
	}
	start := time.Now()
	options := c.parting().Options(o, in.pairs)
	options.Undirected = c.Undirected
	options.VertexWeights = weights
	b, err := basis.InParts(s.ctx, in.matrix, c.K, c.Parts, options)
	if err != nil {
		return err
	}
	rows, width := b.Vectors.Dims()
	c.reportParts(s, b.Recipe, rows, width)
	s.finished(start)
	saved, labels := b, in.labels
	if in.repeats() {
		saved = in.cloud.PartsByPoint(b)
		labels = in.pointLabels
	}
	err = s.write(c.Output, func() error { return matio.SavePartBasis(s.ctx, c.Output, saved, labels) })
	if err != nil {
		return err
	}
	return s.write(c.Plot, func() error { return drawPartBasis(in, b).Save(s.ctx, c.Plot) })
}

func (c *basisCommand) reportParts(s *session, r basis.Recipe, rows, width int) {
	c.reportRecipe(s, r)
	s.report(fields{"k": c.K, "parts": c.Parts, "stored": rows * width, "residual": r.Residual},
		"%d features in %d parts, stored as %d×%d; largest residual %.2g", c.K, c.Parts, rows, width, r.Residual)
	if s.input.FirstVertex != 0 && c.Output != "" {
		s.report(nil, "the saved vertex column is an index, from 0")
	}
}

func drawPartBasis(in *input, b *basis.Parts) *picture.Figure {
	figure := &picture.Figure{}
	if in.grid == nil {
		figure.Scatter(picture.Axes{Title: "the parts' spectra", X: "feature", Y: "eigenvalue"},
			picture.Series{Y: b.Values})
		return figure
	}
	in.drawParts(figure, b.Vertex, b.Part)
	_, width := b.Vectors.Dims()
	for _, c := range slices.Compact([]int{min(1, width-1), min(4, width-1), width - 1}) {
		figure.Signed(fmt.Sprintf("vector %d of each part", c), in.grid,
			in.byState(b.Vertex, mat.Col(nil, c, b.Vectors)))
	}
	return figure
}
