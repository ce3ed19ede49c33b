package reports

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/profile"
)

func keysFigure(name, prefix string, k *profile.Key) Figure {
	return Figure{
		Name: name, Title: prefix + "rows per key of " + strings.Join(k.Columns, ", "), panelHeight: 250,
		Subtitle: fmt.Sprintf("Counted, on log scales. %s in %s; Zipf exponent %.2f, Gini %.2f.",
			text.Plural(k.Distinct, "distinct key"), text.Plural(k.Rows, "row"), k.Zipf, k.Gini),
		panels: func(p pen) []*plot.Plot {
			panel := newPanel("key, by rank", "rows")
			panel.Add(gridLines(false), keyCurve(p, k))
			panel.X.Scale, panel.Y.Scale, panel.X.Tick.Marker, panel.Y.Tick.Marker = plot.LogScale{}, plot.LogScale{}, logTicks(shortCount), logTicks(shortCount)
			most, least := max(k.Nulls, 10), int64(1)
			if len(k.Curve) > 0 {
				most, least = max(most, k.Curve[0].Count), min(k.Curve[len(k.Curve)-1].Count, cmp.Or(k.Nulls, math.MaxInt64))
			}
			panel.X.Min, panel.X.Max = 0.85, 1.2*float64(max(k.Distinct, 10))
			panel.Y.Min, panel.Y.Max = 0.7*math.Pow10(int(math.Log10(float64(least)))), 3*float64(most)
			return []*plot.Plot{panel}
		},
	}
}

func keyCurve(p pen, k *profile.Key) drawer {
	return func(c draw.Canvas, x, y func(float64) vg.Length) {
		var labels labeller
		var points []vg.Point
		for _, point := range k.Curve {
			points = append(points, vg.Point{X: x(float64(point.Rank)), Y: y(float64(point.Count))})
		}
		if k.Nulls > 0 {
			level := y(float64(k.Nulls))
			c.StrokeLine2(draw.LineStyle{Color: quietInk, Width: 0.8, Dashes: []vg.Length{4, 3}}, c.Min.X, level, c.Max.X, level)
			labels.put(c, vg.Point{X: c.Max.X, Y: level + 7}, 0, quietInk, "NULL: "+text.Plural(k.Nulls, "row"))
		}
		if len(points) > 1 {
			c.StrokeLines(draw.LineStyle{Color: blue, Width: 1.8}, points)
		}
		for i, top := range k.Top[:min(len(k.Top), len(points), 3)] {
			c.DrawGlyph(draw.GlyphStyle{Color: vermilion, Radius: 3, Shape: draw.CircleGlyph{}}, points[i])
			labels.put(c, vg.Point{X: points[i].X, Y: points[i].Y + 8}, 0, vermilion, p.label(top.Label, 30)+": "+text.Comma(top.Count))
		}
	}
}
