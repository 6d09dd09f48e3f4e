package picture

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// labels writes a text by each point, clear of the points and of the other texts.
type labels struct {
	points plotter.XYs
	texts  []string
}

// nearGap is the distance from a point to its label, where there is room.
const nearGap = 5 * pixel

func (l labels) Plot(c draw.Canvas, p *plot.Plot) {
	style := p.Legend.TextStyle
	style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
	toX, toY := p.Transforms(&c)
	var points, sizes []vg.Point
	for i, at := range l.points {
		points = append(points, vg.Point{X: toX(at.X), Y: toY(at.Y)})
		sizes = append(sizes, style.Rectangle(l.texts[i]).Size())
	}
	for i, box := range placeLabels(c.Rectangle, points, sizes) {
		c.FillText(style, box.Min.Add(box.Max).Scale(0.5), l.texts[i])
		nearest := vg.Point{
			X: min(max(points[i].X, box.Min.X), box.Max.X),
			Y: min(max(points[i].Y, box.Min.Y), box.Max.Y),
		}
		if apart := nearest.Sub(points[i]); apart.Dot(apart) > 2*nearGap*nearGap {
			c.StrokeLines(p.X.Tick.LineStyle, []vg.Point{points[i], nearest})
		}
	}
}

// placeLabels gives each point in turn the nearest free box of its size, within a frame.
func placeLabels(frame vg.Rectangle, points, sizes []vg.Point) []vg.Rectangle {
	var taken []vg.Rectangle
	for _, p := range points {
		taken = append(taken, around(p, vg.Point{X: nearGap, Y: nearGap}))
	}
	for i, p := range points {
		taken = append(taken, freeBox(frame, taken, p, sizes[i]))
	}
	return taken[len(points):]
}

// freeBox tries eight directions from a point, at growing distances. If none is free, it returns the first.
func freeBox(frame vg.Rectangle, taken []vg.Rectangle, point, size vg.Point) vg.Rectangle {
	const distances, step = 8, 8 * pixel
	directions := []vg.Point{
		{X: 1},
		{X: -1},
		{Y: 1},
		{Y: -1},
		{X: 1, Y: 1},
		{X: -1, Y: 1},
		{X: 1, Y: -1},
		{X: -1, Y: -1},
	}
	box := func(to vg.Point, gap vg.Length) vg.Rectangle {
		reach := vg.Length(math.Hypot(float64(to.X), float64(to.Y)))
		return around(point.Add(vg.Point{X: to.X * (gap/reach + size.X/2), Y: to.Y * (gap/reach + size.Y/2)}), size)
	}
	for distance := range distances {
		for _, to := range directions {
			if b := box(to, nearGap+vg.Length(distance)*step); within(b, frame) && !overlapsAny(b, taken) {
				return b
			}
		}
	}
	return box(directions[0], nearGap)
}

func around(centre, size vg.Point) vg.Rectangle {
	return vg.Rectangle{Min: centre.Sub(size.Scale(0.5)), Max: centre.Add(size.Scale(0.5))}
}

func within(a, frame vg.Rectangle) bool {
	return a.Min.X >= frame.Min.X && a.Max.X <= frame.Max.X && a.Min.Y >= frame.Min.Y && a.Max.Y <= frame.Max.Y
}

func overlapsAny(a vg.Rectangle, others []vg.Rectangle) bool {
	for _, b := range others {
		if a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y {
			return true
		}
	}
	return false
}

// DataRange leaves a margin round the points, for the labels of the outermost.
func (l labels) DataRange() (xmin, xmax, ymin, ymax float64) {
	const margin = 0.1
	xmin, xmax, ymin, ymax = plotter.XYRange(l.points)
	dx, dy := margin*(xmax-xmin), margin*(ymax-ymin)
	return xmin - dx, xmax + dx, ymin - dy, ymax + dy
}
