package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	prettytext "github.com/jedib0t/go-pretty/v6/text"
	"github.com/mitchellh/go-wordwrap"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/scenarios"
)

const terminalWidth = 110

// A Grid is a table of text. The terminal and the HTML pages show the same ones.
type Grid struct {
	Groups  []string // a row above the header, if any
	Header  []string
	Rows    [][]string
	Numbers []int // the columns that are aligned right
}

// Numeric reports whether a column is aligned right.
func (g Grid) Numeric(column int) bool { return slices.Contains(g.Numbers, column) }

func (g Grid) String() string {
	t, style := table.NewWriter(), table.StyleLight
	style.Options = table.Options{}
	style.Box.PaddingLeft, style.Box.PaddingRight = "  ", ""
	t.SetStyle(style)
	t.SuppressTrailingSpaces()
	for _, cells := range append([][]string{g.Groups, g.Header}, g.Rows...) {
		row := make(table.Row, len(cells))
		for i, cell := range cells {
			row[i] = text.Safe(cell)
		}
		if len(row) > 0 {
			t.AppendRow(row)
		}
	}
	var configs []table.ColumnConfig
	for _, column := range g.Numbers {
		configs = append(configs, table.ColumnConfig{Number: column + 1, Align: prettytext.AlignRight})
	}
	t.SetColumnConfigs(configs)
	return t.Render() + "\n"
}

// Paragraph wraps text for the terminal, indented.
func Paragraph(indent, s string) string {
	lines := strings.Split(wordwrap.WrapString(text.Safe(s), uint(terminalWidth-len(indent))), "\n")
	return indent + strings.Join(lines, "\n"+strings.Repeat(" ", len(indent))) + "\n"
}

// remark is what else a reader needs to know about a strategy's row.
func remark(s *runner.Scenario, st *runner.Strategy) string {
	var remarks []string
	for _, r := range []struct {
		applies bool
		text    string
	}{
		{st.Name == s.Default && s.Kind != scenarios.RewriteKind, "default"},
		{st.Name == s.Recommended, "recommended"},
		{st.OutOfMemory, "out of memory"},
		{slices.Contains(s.Differing(), st), "ANSWER DIFFERS"},
		{st.Answer.Biased, "biased"},
		{st.Answer.Hazard != "", "UNSAFE ON RETRY"},
		{st.Deviation != "" && st.Name != scenarios.SparkDefaults, "not as planned"},
		{st.SpilledBytes > 0, "spilled " + text.Size(st.SpilledBytes)},
		{st.SameAs != "", "same plan as " + st.SameAs},
		{st.Unavailable != "" && st != s.Strategies[0] && st.SameAs == "", "not on " + s.Target.Engine()},
		{st.SpeedupInterval != nil && !st.Significant && st.SameAs == "", "not significant"},
	} {
		if r.applies {
			remarks = append(remarks, r.text)
		}
	}
	return strings.Join(remarks, ", ")
}

func strategyGrid(s *runner.Scenario) Grid {
	g := Grid{
		Groups:  []string{"", "counted", "counted", "counted", "timed", "modelled", "modelled", "", ""},
		Header:  []string{"strategy", "answer rows", "worst reducer", "shuffled", "wall", "cluster", "speedup", "95% interval", ""},
		Numbers: []int{1, 2, 3, 4, 5, 6},
	}
	for _, st := range s.Strategies {
		row := []string{st.Name, "", "", "", "", "", "", "", remark(s, st)}
		if !st.OutOfMemory {
			copy(row[1:], []string{
				text.Comma(st.Answer.Rows), text.Comma(st.WorstReducer), text.Size(st.ShuffledBytes), text.Seconds(st.WallSeconds), text.Seconds(st.ClusterSeconds),
			})
		}
		if s.LoadsMissing != "" {
			g.Groups[5], g.Groups[6], row[2], row[3], row[5] = "", "timed", "?", "?", "?"
		}
		if st.Speedup != nil {
			row[6] = text.Times(*st.Speedup)
		}
		if interval := st.SpeedupInterval; interval != nil {
			row[7] = strings.TrimSuffix(text.Times(interval.Low), "x") + "–" + text.Times(interval.High)
		}
		if gap := st.Answer.ShareError; gap != nil {
			row[8] = strings.TrimSuffix(fmt.Sprintf("share off by %.1f pt, %s", 100**gap, row[8]), ", ")
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

func setup(s *runner.Scenario) string {
	parts := []string{string(s.Target), text.Plural(s.Reducers, "reducer"), text.Plural(s.Slots, "slot")}
	if s.Kind == scenarios.RewriteKind { // The scripts choose their own mode and reducers.
		parts = parts[2:]
	}
	if s.Engine != runner.Local {
		parts = append(parts, "run on "+s.Engine)
	}
	return strings.Join(parts, ", ")
}

// differingRows shows a few rows that only one answer has.
func differingRows(s *runner.Scenario) Grid {
	g := Grid{Header: []string{"only in", "copies", "row"}, Numbers: []int{1}}
	for _, st := range s.Strategies {
		for _, e := range st.Answer.Examples {
			g.Rows = append(g.Rows, []string{[]string{s.Strategies[0].Name, st.Name}[min(max(e.Side, 0), 1)], text.Comma(e.Copies), text.Short(e.Row, 200)})
		}
	}
	return g
}

// Table is a scenario's figures for the terminal, followed by its verdict if asked.
func Table(s *runner.Scenario, verdict bool) string {
	out := text.Safe(strings.TrimSuffix(s.Name+": "+s.About.Title, ": ")) + " (" + setup(s) + ")\n" + strategyGrid(s).String()
	for _, skipped := range s.Skipped {
		out += Paragraph("  ", fmt.Sprintf("%s was skipped: %s.", skipped.Name, skipped.Reason))
	}
	if verdict {
		out += "\n"
		for _, sentence := range s.Verdict {
			out += Paragraph("", sentence)
		}
		if rows := differingRows(s); len(rows.Rows) > 0 {
			out += rows.String()
		}
	}
	return out
}
