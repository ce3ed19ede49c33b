package reports

import (
	"cmp"
	"fmt"

	"gonum.org/v1/plot"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/runner"
)

func sweepFigure(s *runner.Sweep) Figure {
	return Figure{
		Name: s.Name + "-sweep", Title: fmt.Sprintf("%s: speedup over the naive plan, by %s", s.Name, s.Param), panelHeight: 210, legend: true,
		Subtitle: "Modelled cluster time, on a log scale, with 95% intervals. A fix wins above the dashed line and loses below it.",
		panels: func(p pen) (panels []*plot.Plot) {
			for _, series := range s.Series {
				var ticks []plot.Tick
				for i, run := range series.Runs {
					if ticks = append(ticks, plot.Tick{Value: float64(i)}); i%(len(series.Runs)/13+1) == 0 {
						ticks[i].Label = p.label(run.Sweep.At[0].Value, 10)
					}
				}
				panel := linesPanel(p, p.label(s.Param, 40), "times as fast as naive", sweepLines(s, series), level{y: 1}, text.Factor)
				panel.X.Min, panel.X.Max, panel.X.Tick.Marker = -0.3, float64(len(ticks))-0.7, plot.ConstantTicks(ticks)
				heading(panel, p.label(series.Fixed, 80))
				panels = append(panels, panel)
			}
			return panels
		},
	}
}

func sweepLines(s *runner.Sweep, series *runner.Series) (lines []line) {
	fixes := s.Fixes()
	for n, fix := range fixes {
		l := line{name: fix, number: n + 1}
		for i, run := range series.Runs {
			if st := run.Strategy(fix); st != nil && st.Speedup != nil {
				interval, aside := cmp.Or(st.SpeedupInterval, &runner.Interval{}), 0.03*(float64(n)-float64(len(fixes)-1)/2)
				l.points = append(l.points, linePoint{float64(i) + aside, *st.Speedup, interval.Low, interval.High})
			}
		}
		lines = append(lines, l)
	}
	return lines
}

func sweepGrid(s *runner.Sweep) Grid {
	g := Grid{Header: []string{"", "naive, modelled"}, Numbers: []int{1}}
	for _, fix := range s.Fixes() {
		g.Numbers, g.Header = append(g.Numbers, len(g.Header)), append(g.Header, fix)
	}
	g.Header = append(g.Header, "recommended")
	for _, series := range s.Series {
		for _, run := range series.Runs {
			row := []string{run.Sweep.String(), text.Seconds(run.Strategies[0].ClusterSeconds)}
			if run.Strategies[0].OutOfMemory {
				row[1] = "out of memory"
			}
			for _, fix := range s.Fixes() {
				if row = append(row, ""); run.Strategy(fix) != nil && run.Strategy(fix).Speedup != nil {
					row[len(row)-1] = text.Times(*run.Strategy(fix).Speedup)
				}
			}
			g.Rows = append(g.Rows, append(row, run.Recommended))
		}
	}
	return g
}

// Sweep is a sweep's speedups and its verdict, for the terminal.
func Sweep(s *runner.Sweep) string {
	return text.Safe(s.Name) + ": speedup over the naive plan\n" + sweepGrid(s).String() + "\n" + Paragraphs(s.Verdict())
}
