package reports

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/profile"
)

// ranked lists the columns that would shuffle worst.
func (v view) ranked(most int) []profile.Column {
	columns := slices.SortedFunc(slices.Values(v.Columns), func(a, b profile.Column) int { return a.ShuffleRank - b.ShuffleRank })
	return columns[:min(len(columns), most)]
}

func (v view) columnsFigure() Figure {
	columns := v.ranked(25)
	n := len(columns)
	return Figure{
		Name: "profile-columns", Title: "How badly each column would shuffle", panelHeight: vg.Length(45 + 18*n),
		Subtitle: v.caption(fmt.Sprintf("Counted, under the %s hash with %s. An even shuffle is 1x.", v.Target, text.Plural(v.Reducers, "reducer"))),
		panels: func(p pen) []*plot.Plot {
			names := make([]string, n)
			for i, c := range columns {
				names[i] = p.label(c.Name, 28)
			}
			return []*plot.Plot{barPanel("the worst reducer's rows over the mean", names, 1.15*max(columns[0].Imbalance, 1),
				func(c draw.Canvas, x func(float64) vg.Length, i int, middle vg.Length) {
					fillBox(c, blue, x(0), middle-6, x(columns[i].Imbalance), middle+6)
					new(labeller).put(c, vg.Point{X: x(columns[i].Imbalance), Y: middle}, 0, ink, text.Times(columns[i].Imbalance))
				})}
		},
	}
}
