package reports

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Each line has a shape as well as a colour.
var (
	lineColours = []color.Color{
		vermilion, blue, color.RGBA{0x00, 0x9e, 0x73, 0xff}, color.RGBA{0xcc, 0x79, 0xa7, 0xff}, color.RGBA{0xe6, 0x9f, 0x00, 0xff}, sky, ink,
	}
	lineShapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{}, draw.RingGlyph{}, draw.PlusGlyph{}}
)

const legendRoom = 105

// A line is one strategy's values. Its number picks its look.
type line struct {
	name   string
	number int
	points []linePoint
}

// A linePoint has an interval from low to high, unless those are 0.
type linePoint struct{ x, y, low, high float64 }

// A level is a dashed line across a panel.
type level struct {
	y     float64
	label string
}

// linesPanel has a log scale up its side, and leaves room for its legend to the right of the figure's panels.
func linesPanel(p pen, x, y string, lines []line, mark level, format func(float64) string) *plot.Plot {
	panel, lo, hi := newPanel(x, y), math.Inf(1), 0.0
	for _, l := range append(lines, line{points: []linePoint{{y: mark.y}}}) {
		for _, point := range l.points {
			for _, value := range []float64{point.y, point.low, point.high} {
				if value > 0 {
					lo, hi = min(lo, value), max(hi, value)
				}
			}
		}
	}
	if hi == 0 {
		lo, hi = 1, 1
	}
	panel.Add(gridLines(false), drawer(func(c draw.Canvas, x, y func(float64) vg.Length) {
		if mark.y > 0 {
			c.StrokeLine2(draw.LineStyle{Color: quietInk, Width: 0.8, Dashes: []vg.Length{4, 3}}, c.Min.X, y(mark.y), c.Max.X, y(mark.y))
			new(labeller).put(c, vg.Point{X: c.Max.X, Y: y(mark.y) + 9}, 0, quietInk, mark.label)
		}
		for i, l := range lines {
			l.draw(c, x, y, vg.Point{X: c.Max.X + 14, Y: c.Max.Y - 6 - 13*vg.Length(i)}, p.label(l.name, 20))
		}
	}))
	panel.Y.Scale, panel.Y.Tick.Marker, panel.Y.Min, panel.Y.Max = plot.LogScale{}, logTicks(format), lo/1.5, hi*1.5
	return panel
}

func (l line) draw(c draw.Canvas, x, y func(float64) vg.Length, legend vg.Point, label string) {
	colour := lineColours[l.number%len(lineColours)]
	glyph := draw.GlyphStyle{Color: colour, Radius: 2.6, Shape: lineShapes[l.number%len(lineShapes)]}
	var path []vg.Point
	for _, point := range l.points {
		if point.y > 0 {
			path = append(path, vg.Point{X: x(point.x), Y: y(point.y)})
			c.DrawGlyphNoClip(glyph, path[len(path)-1])
		}
		if point.low > 0 && point.high > 0 {
			c.StrokeLine2(draw.LineStyle{Color: colour, Width: 0.7}, x(point.x), y(point.low), x(point.x), y(point.high))
		}
	}
	if len(path) > 1 {
		c.StrokeLines(draw.LineStyle{Color: colour, Width: 1.4}, path)
	}
	c.DrawGlyphNoClip(glyph, legend)
	c.FillText(textStyle(9.5, ink), vg.Point{X: legend.X + 8, Y: legend.Y - 3}, label)
}

// logTicks labels the powers of ten and, over a short range, twice and five times each.
func logTicks(format func(float64) string) plot.Ticker {
	return plot.TickerFunc(func(lo, hi float64) (ticks []plot.Tick) {
		multiples := []float64{1}
		if hi < 200*lo {
			multiples = []float64{1, 2, 5}
		}
		for power := int(math.Floor(math.Log10(lo))); math.Pow10(power) <= hi; power++ {
			for _, multiple := range multiples {
				if value := multiple * math.Pow10(power); value >= lo && value <= hi {
					ticks = append(ticks, plot.Tick{Value: value, Label: format(value)})
				}
			}
		}
		return ticks
	})
}
