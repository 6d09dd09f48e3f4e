package picture

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/eigenwalk/eigenwalk/mdp"
)

var (
	wall    = color.Gray{45}
	missing = color.Gray{150}
)

// Signed adds a map from blue through white to red, with 0 at white. NaN is grey.
func (f *Figure) Signed(title string, m *mdp.Grid, values []float64) {
	var sizes []float64
	for _, v := range values {
		if !math.IsNaN(v) {
			sizes = append(sizes, math.Abs(v))
		}
	}
	slices.Sort(sizes)
	// A few peaks must not bleach the rest, unless they are all there is. A constant takes a middle shade.
	limit := leastLimit
	if last := len(sizes) - 1; last >= 0 {
		limit = max(limit, sizes[last*995/1000], sizes[last]/8, 2*sizes[0])
	}
	colours := signedScale(values, limit)
	f.cells(title, m, &colours, func(state int) color.Color { return colours.colour(values[state]) }, nil)
}

// board is a map in its place on a canvas.
type board struct {
	*mdp.Grid
	canvas draw.Canvas // the map's own rectangle
	zoom   float64     // pixels to a cell
}

// square returns a square of so many cells about one.
func (b board) square(row, col, cells int) draw.Canvas {
	side := vg.Length(b.zoom) * pixel
	centre := vg.Point{X: b.canvas.Min.X + (vg.Length(col)+0.5)*side, Y: b.canvas.Max.Y - (vg.Length(row)+0.5)*side}
	size := vg.Point{X: side, Y: side}.Scale(vg.Length(cells))
	return draw.Canvas{Canvas: b.canvas.Canvas, Rectangle: around(centre, size)}
}

// cells adds a map with a colour for each state. bar and mark may be nil; mark draws over the map.
func (f *Figure) cells(title string, m *mdp.Grid, bar *scale, paint func(state int) color.Color, mark func(board)) {
	const least, most = 320.0, 512.0 // pixels along the longer side
	const heading, leastWidth, leastBar = 22 * pixel, 200 * pixel, 100 * pixel
	rows, cols := m.Size()
	longest := float64(max(rows, cols))
	zoom := min(math.Ceil(least/longest), most/longest)
	if zoom > 1 {
		zoom = math.Floor(zoom)
	}
	img := raster(m, zoom, paint)
	size := vg.Point{X: vg.Length(img.Rect.Dx()) * pixel, Y: vg.Length(img.Rect.Dy()) * pixel}
	var room vg.Point // for the bar
	if bar != nil {
		room = vg.Point{X: barRoom, Y: max(size.Y, leastBar)}
	}
	f.add(max(size.X, leastWidth)+room.X, max(size.Y, room.Y)+heading, func(c draw.Canvas) {
		middle, top := c.Center().X-room.X/2, c.Max.Y-heading
		c.FillText(newPlot("").Title.TextStyle, vg.Point{X: middle, Y: c.Max.Y}, title)
		c.Rectangle = around(vg.Point{X: middle, Y: top - size.Y/2}, size)
		c.DrawImage(c.Rectangle, img)
		b := board{m, c, zoom}
		b.drawBarriers()
		if mark != nil {
			mark(b)
		}
		if bar != nil {
			c.Min = vg.Point{X: c.Max.X, Y: top - room.Y}
			c.Max.X += room.X
			bar.drawBar(c)
		}
	})
}

func raster(m *mdp.Grid, zoom float64, paint func(state int) color.Color) *image.RGBA {
	rows, cols := m.Size()
	img := image.NewRGBA(image.Rect(0, 0, int(math.Ceil(zoom*float64(cols))), int(math.Ceil(zoom*float64(rows)))))
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			if state := m.State(int(float64(y)/zoom), int(float64(x)/zoom)); state != mdp.Wall {
				img.Set(x, y, paint(state))
			} else {
				img.Set(x, y, wall)
			}
		}
	}
	return img
}

// headings are the directions of the moves on a canvas.
var headings = [4]vg.Point{mdp.North: {Y: 1}, mdp.East: {X: 1}, mdp.South: {Y: -1}, mdp.West: {X: -1}}

// drawBarriers draws the walls that lie between free cells, and an arrow in each one-way door.
func (b board) drawBarriers() {
	side := vg.Length(b.zoom) * pixel
	for state := range b.States() {
		row, col := b.Cell(state)
		for move, ahead := range headings {
			beyond := b.State(row-int(ahead.Y), col+int(ahead.X))
			if beyond == mdp.Wall || b.Next(state, move) == beyond {
				continue
			}
			edge := b.square(row, col, 1)
			edge.Rectangle = edge.Add(ahead.Scale(side / 2))
			if back := (move + 2) % len(headings); b.Next(beyond, back) == state {
				Mark{Move: back}.arrow(edge)
				continue
			}
			along := vg.Point{X: ahead.Y, Y: ahead.X}.Scale(side / 2)
			style := draw.LineStyle{Color: wall, Width: max(pixel, side/5)}
			edge.StrokeLines(style, []vg.Point{edge.Center().Sub(along), edge.Center().Add(along)})
		}
	}
}

// Mark is what a policy does in a state.
type Mark struct {
	Move         int // 0 to 3: north, east, south, west
	Option, Goal bool
}

// Policy adds a map of values, from dark to light by rank. It marks the goal, and each cell's move;
// where cells are small, those of a lattice of them.
func (f *Figure) Policy(title string, m *mdp.Grid, values []float64, marks []Mark) {
	sorted := slices.Sorted(slices.Values(values))
	colours := rankScale(sorted)
	paint := func(state int) color.Color {
		rank, _ := slices.BinarySearch(sorted, values[state])
		return colours.colour(float64(rank))
	}
	f.cells(title, m, &colours, paint, func(b board) { b.drawMarks(marks) })
}

func (b board) drawMarks(marks []Mark) {
	const legible, goalRadius = 10, 5 // pixels
	stride := int(math.Ceil(legible / b.zoom))
	for state, mark := range marks {
		if row, col := b.Cell(state); !mark.Goal && row%stride == stride/2 && col%stride == stride/2 {
			mark.arrow(b.square(row, col, stride))
		}
	}
	style := draw.GlyphStyle{
		Color:  inks[2],
		Radius: vg.Length(max(b.zoom/3, goalRadius)) * pixel,
		Shape:  draw.CircleGlyph{},
	}
	for state, mark := range marks {
		if mark.Goal {
			row, col := b.Cell(state)
			c := b.square(row, col, 1)
			c.DrawGlyphNoClip(style, c.Center())
		}
	}
}

func (m Mark) arrow(c draw.Canvas) {
	size := c.Size().X / 3
	ink := color.Color(color.Black)
	if m.Option {
		ink = color.RGBA{200, 0, 0, 255}
	}
	ahead := headings[m.Move].Scale(size)
	side := vg.Point{X: ahead.Y / 2, Y: ahead.X / 2}
	tail := c.Center().Sub(ahead.Scale(0.6))
	c.FillPolygon(ink, []vg.Point{c.Center().Add(ahead), tail.Add(side), tail.Sub(side)})
}

// Parts adds a map with a colour for each part. A negative part is grey.
func (f *Figure) Parts(title string, m *mdp.Grid, part []int) {
	f.cells(title, m, nil, func(state int) color.Color {
		if part[state] < 0 {
			return missing
		}
		// Steps of the golden angle keep the hues of any few parts far apart.
		_, hue := math.Modf(float64(part[state]) * math.Phi)
		return palette.HSVA{H: hue, S: 0.35 + 0.2*float64(part[state]%3), V: 0.95 - 0.15*float64(part[state]%2), A: 1}
	}, nil)
}
