package picture

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// barRoom is the width that a colour bar takes from its panel, with its labels.
const barRoom = 84 * pixel

// leastLimit gives a function that is 0 everywhere a scale.
const leastLimit = 1e-300

// scale turns the numbers from lo to hi into colours, and draws itself as a bar.
type scale struct {
	lo, hi       float64
	shades       []color.Color
	ticks        []plot.Tick
	under, above bool // whether some values lie beyond that end, and take its colour
}

func blueToRed() []color.Color { return moreland.SmoothBlueRed().Palette(255).Colors() }

// linearScale spreads the shades evenly from lo to hi.
func linearScale(lo, hi float64, shades []color.Color) scale {
	const mostTicks = 5
	return scale{lo: lo, hi: hi, shades: shades, ticks: atMostTicks(mostTicks, lo, hi)}
}

// signedScale is blue at −limit, white at 0 and red at limit. It has only the halves that the values need.
func signedScale(values []float64, limit float64) scale {
	has := func(test func(v float64) bool) bool { return slices.ContainsFunc(values, test) }
	shades := blueToRed()
	white := len(shades) / 2
	s := linearScale(-limit, limit, shades)
	switch {
	case !has(func(v float64) bool { return v < 0 }):
		s = linearScale(0, limit, shades[white:])
	case !has(func(v float64) bool { return v > 0 }):
		s = linearScale(-limit, 0, shades[:white+1])
	}
	s.under = has(func(v float64) bool { return v < -limit })
	s.above = has(func(v float64) bool { return v > limit })
	return s
}

// spanningScale runs from blue at the least value to red at the greatest. Whole numbers get whole ticks.
func spanningScale(values []float64) scale {
	lo, hi := slices.Min(values), slices.Max(values)
	if lo == hi {
		margin := max(1, math.Abs(lo))
		lo -= margin
		hi += margin
	}
	s := linearScale(lo, hi, blueToRed())
	fractional := func(v float64) bool { return v != math.Round(v) }
	if !slices.ContainsFunc(values, fractional) {
		s.ticks = slices.DeleteFunc(s.ticks, func(t plot.Tick) bool { return fractional(t.Value) })
	}
	return s
}

// rankScale is for places in a sorted list, from dark to light. Its ticks show the quartiles' values.
func rankScale(sorted []float64) scale {
	last := len(sorted) - 1
	s := scale{hi: float64(max(last, 1)), shades: make([]color.Color, 128)}
	for i := range s.shades {
		s.shades[i] = color.RGBA{uint8(110 + i), uint8(150 + i*3/4), uint8(205 - i/4), 255}
	}
	for quartile := range 5 {
		rank := quartile * last / 4
		s.ticks = append(s.ticks, plot.Tick{Value: float64(rank), Label: fmt.Sprintf("%.3g", sorted[rank])})
	}
	return s
}

// share returns how far along the scale v is, from 0 to 1.
func (s scale) share(v float64) float64 { return max(0, min(1, (v-s.lo)/(s.hi-s.lo))) }

// colour returns grey for NaN.
func (s scale) colour(v float64) color.Color {
	share := s.share(v)
	if math.IsNaN(share) {
		return missing
	}
	return s.shades[int(math.Round(share*float64(len(s.shades)-1)))]
}

// Colors makes a scale a palette.Palette.
func (s scale) Colors() []color.Color { return s.shades }

// drawBar draws the scale upwards in a strip that is barRoom wide. An end is pointed if values pass it.
func (s scale) drawBar(c draw.Canvas) {
	const gap, width, tip, tickLength = 8 * pixel, 12 * pixel, 8 * pixel, 3 * pixel
	left, right := c.Min.X+gap, c.Min.X+gap+width
	bottom, top := c.Min.Y+tip, c.Max.Y-tip
	// One pixel for each, since a viewer would blur a smaller image's edges in stretching it.
	img := image.NewRGBA(image.Rect(0, 0, int(width/pixel), int((top-bottom)/pixel)))
	for y := range img.Rect.Dy() {
		shade := s.shades[len(s.shades)-1-y*len(s.shades)/img.Rect.Dy()]
		for x := range img.Rect.Dx() {
			img.Set(x, y, shade)
		}
	}
	c.DrawImage(vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: right, Y: top}}, img)
	point := func(shade color.Color, from, to vg.Length) {
		c.FillPolygon(shade, []vg.Point{{X: left, Y: from}, {X: right, Y: from}, {X: left + width/2, Y: to}})
	}
	if s.under {
		point(s.colour(s.lo), bottom, c.Min.Y)
	}
	if s.above {
		point(s.colour(s.hi), top, c.Max.Y)
	}
	axis := newPlot("").Y.Tick
	axis.Label.XAlign = draw.XLeft
	for _, tick := range s.ticks {
		y := bottom + vg.Length(s.share(tick.Value))*(top-bottom)
		c.StrokeLine2(axis.LineStyle, right, y, right+tickLength, y)
		c.FillText(axis.Label, vg.Point{X: right + 2*tickLength, Y: y}, tick.Label)
	}
}

// beside returns a painter that draws a chart, and this scale to its right.
func (s scale) beside(p *plot.Plot) func(draw.Canvas) {
	return func(c draw.Canvas) {
		chart := draw.Crop(c, 0, -barRoom, 0, 0)
		p.Draw(chart)
		bar := p.DataCanvas(chart)
		bar.Min.X, bar.Max.X = chart.Max.X, c.Max.X
		s.drawBar(bar)
	}
}
