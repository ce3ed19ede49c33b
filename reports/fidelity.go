package reports

import (
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/synth"
)

// Fidelity sets a source beside its twin, for the terminal.
func Fidelity(measures []synth.Measure) string {
	g := Grid{Header: []string{"", "source", "twin"}, Numbers: []int{1, 2}}
	for _, m := range measures {
		format := func(f float64) string { return strings.TrimSuffix(humanize.FormatFloat("#,###.##", f), ".00") }
		if m.Share {
			format = func(f float64) string { return text.Percent(math.Round(1e9*f) / 1e9) }
		}
		g.Rows = append(g.Rows, []string{m.Name, format(m.Source), format(m.Twin)})
	}
	return g.String()
}
