package reports

import (
	"cmp"
	"fmt"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/runner"
)

func timelineFigure(s *runner.Scenario) Figure {
	return Figure{
		Name: s.Name + "-timeline", Title: s.Name + ": task timeline", panelHeight: 135,
		Subtitle: "Modelled: each task's median time, scheduled on slots. Map tasks are light, reduce tasks dark, and the longest task orange.",
		panels: func(p pen) (panels []*plot.Plot) {
			end, slots := 1e-6, 1
			for _, st := range s.Strategies {
				for _, stage := range st.Stages {
					for _, t := range stage.Tasks {
						end, slots = max(end, t.Start+t.Seconds), max(slots, t.Slot+1)
					}
				}
			}
			unit, scale := "seconds", 1.0
			if end < 1 {
				unit, scale = "milliseconds", 1000
			}
			for _, st := range s.Strategies {
				if st.SameAs != "" {
					continue
				}
				panel := newPanel(unit, "slot")
				panel.Add(gridLines(true), taskBars(p, st, slots))
				if st.OutOfMemory {
					heading(panel, st.Name+": out of memory")
				} else {
					heading(panel, fmt.Sprintf("%s: %s", st.Name, text.Plural(len(st.Stages), "stage")))
				}
				panel.X.Min, panel.X.Max, panel.Y.Min, panel.Y.Max = 0, 1.02*end, -0.5, float64(slots)-0.5
				panel.X.Tick.Marker = roundTicks(8, 0, func(f float64) string { return fmt.Sprintf("%.4g", f*scale) })
				panel.Y.Tick.Marker = roundTicks(4, 1, func(f float64) string { return text.Comma(int64(f)) })
				panels = append(panels, panel)
			}
			return panels
		},
	}
}

// taskBars draws each stage as one bar in each lane, so that the drawing's size does not grow with the tasks.
func taskBars(p pen, st *runner.Strategy, slots int) drawer {
	const mostLanes = 100
	return func(c draw.Canvas, x, y func(float64) vg.Length) {
		perLane := (slots + mostLanes - 1) / mostLanes
		bar := func(fill color.Color, lane int, from, to float64, grow vg.Length) {
			bottom, top := y(float64(lane*perLane)-0.5), y(float64(min((lane+1)*perLane, slots))-0.5)
			gap := max(top-bottom-3, -0.6) / 6
			fillBox(c, fill, x(from), bottom+gap-grow, max(x(to), x(from)+0.5), top-gap+grow)
		}
		var longest runner.Task
		var kind string
		for _, stage := range st.Stages {
			spans := make([]*[2]float64, mostLanes)
			for _, t := range stage.Tasks {
				span := cmp.Or(spans[t.Slot/perLane], &[2]float64{t.Start, t.Start})
				span[0], span[1], spans[t.Slot/perLane] = min(span[0], t.Start), max(span[1], t.Start+t.Seconds), span
				if t.Seconds > longest.Seconds {
					longest, kind = t, stage.Kind
				}
			}
			for lane, span := range spans {
				if span != nil {
					bar(map[string]color.Color{runner.Map: sky, runner.Reduce: blue}[stage.Kind], lane, span[0], span[1], 0)
				}
			}
		}
		if kind == "" {
			return
		}
		bar(vermilion, longest.Slot/perLane, longest.Start, longest.Start+longest.Seconds, 0.7)
		label := fmt.Sprintf("longest: %s task %d, %s", kind, longest.Index, text.Seconds(longest.Seconds))
		if longest.HotKeys != nil {
			label += ", key " + p.label(strings.Join(longest.HotKeys, ", "), 30)
		}
		style := textStyle(9.5, vermilion)
		c.FillText(style, vg.Point{X: c.Max.X - style.Width(label), Y: c.Max.Y + 5}, label)
	}
}
