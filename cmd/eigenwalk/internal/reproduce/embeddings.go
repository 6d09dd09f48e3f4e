package reproduce

import (
	"fmt"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/cmd/eigenwalk/internal/lab"
	"github.com/eigenwalk/eigenwalk/cmd/eigenwalk/internal/picture"
	"github.com/eigenwalk/eigenwalk/laplacian"
)

var bothLaplacians = []laplacian.Kind{laplacian.Combinatorial, laplacian.Normalized}

// vertex is a state, or a pair, at its second and third eigenvectors.
type vertex struct {
	row, col, action int // a state has action −1
	x, y             float64
}

// embed returns the vertices of a graph of four rooms, from the exact model.
func (s *sheet) embed(kind string, form laplacian.Kind) (vertices []vertex) {
	g := lab.Presets["four-rooms"].Grid()
	study := must(lab.NewStudy(s.ctx, s.Settings, g, g.HallwayOptions(), 0))
	recipe := lab.Recipe{Kind: kind, Laplacian: form, Eta: lab.PaperEta}
	copies := study.Copies(recipe)
	recipe.K = 3 * copies
	b := must(study.Basis(recipe))
	for i := range b.Psi {
		state := i
		action := -1
		if kind == lab.Pairs {
			state, action = study.Model.At(i)
		}
		row, col := g.Cell(state)
		vertices = append(vertices, vertex{row, col, action, b.Vectors.At(i, 1), b.Vectors.At(i, 2)})
	}
	return vertices
}

func (v vertex) room() int {
	switch {
	case v.col == 6 || v.row == 6 && v.col < 6 || v.row == 7 && v.col > 6:
		return 4
	case v.col < 6:
		return 2 * min(1, v.row/6)
	default:
		return 1 + 2*min(1, v.row/7)
	}
}

// embeddings is Figure 6.
func embeddings(s *sheet) {
	s.row("graph", "laplacian", "row", "col", "action", "vector_1", "vector_2")
	for _, kind := range []string{lab.States, lab.Pairs} {
		for _, form := range bothLaplacians {
			rooms := []picture.Series{
				{Name: "north-west"},
				{Name: "north-east"},
				{Name: "south-west"},
				{Name: "south-east"},
				{Name: "hallways"},
			}
			for _, v := range s.embed(kind, form) {
				s.row(kind, form, v.row, v.col, v.action, v.x, v.y)
				room := &rooms[v.room()]
				room.X = append(room.X, v.x)
				room.Y = append(room.Y, v.y)
			}
			s.figure.Scatter(
				picture.Axes{Title: fmt.Sprintf("%s, %s", kind, form), X: "vector 1", Y: "vector 2"},
				rooms...)
		}
	}
}

// corner is Figure 7: the north-east corner's cell and its two neighbours, close up.
func corner(s *sheet) {
	s.row("graph", "row", "col", "action", "vector_1", "vector_2")
	for _, kind := range []string{lab.States, lab.Pairs} {
		var points picture.Series
		for _, v := range s.embed(kind, laplacian.Combinatorial) {
			if v.row-1+11-v.col > 1 || v.action >= 4 {
				continue
			}
			s.row(kind, v.row, v.col, v.action, v.x, v.y)
			label := fmt.Sprintf("%d,%d%s", v.row, v.col, []string{"", " N", " E", " S", " W"}[v.action+1])
			// Points that coincide share a label.
			const rounding = 1e-9 // of a unit eigenvector
			samePlace := func(x float64) bool { return math.Abs(x/v.x-1) < rounding }
			if at := slices.IndexFunc(points.X, samePlace); at >= 0 {
				points.Labels[at] += " = " + label
			} else {
				points.X = append(points.X, v.x)
				points.Y = append(points.Y, v.y)
				points.Labels = append(points.Labels, label)
			}
		}
		s.figure.Scatter(picture.Axes{Title: kind + ", combinatorial", X: "vector 1", Y: "vector 2"}, points)
	}
}
