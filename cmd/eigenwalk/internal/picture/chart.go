package picture

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Axes describe a chart.
type Axes struct {
	Title, X, Y string
	LogX, LogY  bool
	// Ceiling, if set, is where higher values of Y are drawn, so that a spike does not flatten the rest.
	Ceiling float64
}

// Series is a set of points. X defaults to 0, 1, 2 and so on.
type Series struct {
	Name   string
	X, Y   []float64
	Spread []float64 // for Lines: half the height of a band around Y
	Marked bool      // for Lines: a dot at each point
	Labels []string  // for Scatter: a text beside each point
}

// mostDots is the most points drawn of one series.
const mostDots = 20_000

// inks are Okabe and Ito's colours, which colour-blind readers can tell apart.
var inks = []color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255}, {140, 140, 140, 255},
}

// points returns the series moved by so many spreads, less what the axes cannot show. On a logarithmic axis
// a coordinate is the exponent: gonum's own log scale misplaces the label, and squeezes the chart to fit it.
func (s Series) points(a Axes, spreads float64) (points plotter.XYs) {
	for i, y := range s.Y {
		x := float64(i)
		if s.X != nil {
			x = s.X[i]
		}
		if spreads != 0 {
			y += spreads * s.Spread[i]
		}
		if a.Ceiling != 0 {
			y = min(y, a.Ceiling)
		}
		if a.LogX {
			x = math.Log10(x)
		}
		if a.LogY {
			y = math.Log10(y)
		}
		if plotter.CheckFloats(x, y) == nil {
			points = append(points, plotter.XY{X: x, Y: y})
		}
	}
	return points
}

// A layer adds a series to a plot, and returns its key for the legend.
type layer func(p *plot.Plot, s Series, ink color.NRGBA) (plot.Thumbnailer, error)

const chartWidth, chartHeight = 560 * pixel, 420 * pixel

func (f *Figure) chart(a Axes, series []Series, add layer) {
	f.add(chartWidth, chartHeight, f.plot(a, series, add).Draw)
}

// shadedChart adds a chart of one series, with a colour bar.
func (f *Figure) shadedChart(a Axes, s Series, colours scale, add layer) {
	f.add(chartWidth, chartHeight, colours.beside(f.plot(a, []Series{s}, add)))
}

func (f *Figure) plot(a Axes, series []Series, add layer) *plot.Plot {
	p := newPlot(a.Title)
	p.X.Label.Text, p.Y.Label.Text, p.Legend.Top = a.X, a.Y, true
	p.Legend.Padding = 2 * pixel
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{230}, color.Gray{230}
	p.Add(grid)
	for i, s := range series {
		if len(s.points(a, 0)) == 0 {
			continue
		}
		key, err := add(p, s, inks[i%len(inks)])
		f.err = errors.Join(f.err, err)
		if err == nil && s.Name != "" {
			p.Legend.Add(s.Name, key)
		}
	}
	if !a.LogY && p.Y.Max-p.Y.Min < 1e-6*math.Abs(p.Y.Max) { // a constant, whose rounding should not fill the chart
		p.Y.Min, p.Y.Max = min(0, 2*p.Y.Min), max(0, 2*p.Y.Max)
	}
	for axis, log := range map[*plot.Axis]bool{&p.X: a.LogX, &p.Y: a.LogY} {
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
		if log && axis.Min <= axis.Max {
			lack := max(0, 1-(axis.Max-axis.Min)) // of a decade, which is sure to have some ticks
			axis.Min -= lack / 2
			axis.Max += lack / 2
			axis.Tick.Marker = plot.TickerFunc(decadeTicks)
		}
	}
	if len(series) > 1 && p.Y.Min < p.Y.Max { // room for the legend
		const sharePerEntry = 0.065
		p.Y.Max += sharePerEntry * float64(len(series)) * (p.Y.Max - p.Y.Min)
	}
	return p
}

func roundTicks(lo, hi float64) []plot.Tick { return atMostTicks(8, lo, hi) }

// atMostTicks marks the multiples of 1, 2 or 5 times a power of ten, at most so many steps from lo to hi.
func atMostTicks(steps int, lo, hi float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10((hi-lo)/float64(steps))))
	for _, factor := range []float64{2, 2.5, 2} {
		if (hi-lo)/step > float64(steps) {
			step *= factor
		}
	}
	for i := math.Ceil(lo / step); i*step <= hi && len(ticks) <= steps; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: fmt.Sprintf("%.6g", i*step+0)})
	}
	return ticks
}

// decadeTicks marks powers of ten, and their doubles and fivefolds on a short axis. lo and hi are exponents.
func decadeTicks(lo, hi float64) (ticks []plot.Tick) {
	const slack = 1e-9 // Log10 of a power of ten is not always whole
	first := int(math.Floor(lo))
	last := int(math.Ceil(hi))
	multiples := []float64{1}
	if last-first <= 3 {
		multiples = []float64{1, 2, 5}
	}
	step := 1 + (last-first)/10
	for power := first / step * step; power <= last; power += step {
		for _, multiple := range multiples {
			if at := float64(power) + math.Log10(multiple); lo-slack <= at && at <= hi+slack {
				ticks = append(ticks, plot.Tick{Value: at, Label: decadeLabel(multiple, power)})
			}
		}
	}
	return ticks
}

// decadeLabel writes multiple·10^power, which may be beyond float64.
func decadeLabel(multiple float64, power int) string {
	if -3 <= power && power <= 3 {
		return fmt.Sprintf("%.4g", multiple*math.Pow10(power))
	}
	return fmt.Sprintf("%ge%d", multiple, power)
}

// Lines adds a chart of curves.
func (f *Figure) Lines(a Axes, series ...Series) {
	f.chart(a, series, func(p *plot.Plot, s Series, ink color.NRGBA) (plot.Thumbnailer, error) {
		if s.Spread != nil {
			lower := s.points(a, -1)
			slices.Reverse(lower)
			band, err := plotter.NewPolygon(append(s.points(a, 1), lower...))
			if err != nil {
				return nil, err
			}
			band.Color, band.Width = color.NRGBA{ink.R, ink.G, ink.B, 60}, 0
			p.Add(band)
		}
		if s.Marked {
			dots := &plotter.Scatter{XYs: s.points(a, 0)}
			dots.GlyphStyle = draw.GlyphStyle{Color: ink, Shape: draw.CircleGlyph{}, Radius: 2.4}
			p.Add(dots)
		}
		line, err := plotter.NewLine(s.points(a, 0))
		if err == nil {
			line.Color, line.Width = ink, 1.2
			p.Add(line)
		}
		return line, err
	})
}

// Scatter adds a chart of dots. A very large series is thinned evenly.
func (f *Figure) Scatter(a Axes, series ...Series) {
	f.chart(a, series, func(p *plot.Plot, s Series, ink color.NRGBA) (plot.Thumbnailer, error) {
		all := s.points(a, 0)
		points := make(plotter.XYs, min(mostDots, len(all)))
		for i := range points {
			points[i] = all[i*len(all)/len(points)]
		}
		dots, err := plotter.NewScatter(points)
		if err == nil {
			dots.GlyphStyle = draw.GlyphStyle{
				Color:  ink,
				Shape:  draw.CircleGlyph{},
				Radius: vg.Length(max(0.8, 2.4-float64(len(points))/1000)),
			}
			p.Add(dots)
		}
		if s.Labels != nil {
			p.Add(labels{points, s.Labels})
		}
		return dots, err
	})
}

// Field is a function on a grid of points, row by row from the lowest Y.
type Field struct {
	X, Y, Values []float64
}

type fieldGrid struct{ field Field }

func (g fieldGrid) Dims() (cols, rows int) { return len(g.field.X), len(g.field.Y) }
func (g fieldGrid) Z(c, r int) float64     { return g.field.Values[r*len(g.field.X)+c] }
func (g fieldGrid) X(c int) float64        { return g.field.X[c] }
func (g fieldGrid) Y(r int) float64        { return g.field.Y[r] }

// Field adds a chart of a field from blue to red, with a path over it.
func (f *Figure) Field(a Axes, field Field, path Series) {
	colours := spanningScale(field.Values)
	f.shadedChart(a, path, colours, func(p *plot.Plot, s Series, _ color.NRGBA) (plot.Thumbnailer, error) {
		heat := plotter.NewHeatMap(fieldGrid{field}, colours)
		heat.Rasterized = true
		heat.Min, heat.Max = colours.lo, colours.hi
		line, err := plotter.NewLine(s.points(a, 0))
		if err == nil {
			p.Add(heat, line)
		}
		return line, err
	})
}

// Cloud adds a chart of points, coloured from blue through white, for 0, to red.
func (f *Figure) Cloud(title string, x, y, values []float64) {
	colours := signedScale(values, leastLimit+max(slices.Max(values), -slices.Min(values)))
	every := 1 + len(x)/mostDots
	add := func(p *plot.Plot, s Series, _ color.NRGBA) (plot.Thumbnailer, error) {
		var points plotter.XYs
		for i := 0; i < len(s.X); i += every {
			points = append(points, plotter.XY{X: s.X[i], Y: s.Y[i]})
		}
		dots, err := plotter.NewScatter(points)
		if err == nil {
			dots.GlyphStyleFunc = func(i int) draw.GlyphStyle {
				return draw.GlyphStyle{
					Color:  colours.colour(values[i*every]),
					Shape:  draw.CircleGlyph{},
					Radius: vg.Length(max(1.5, 4-float64(len(points))/1000)),
				}
			}
			p.Add(dots)
		}
		return dots, err
	}
	f.shadedChart(Axes{Title: title}, Series{X: x, Y: y}, colours, add)
}
