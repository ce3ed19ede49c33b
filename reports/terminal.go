package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/scenarios"
)

// remark is what else a reader needs to know about a strategy's row.
func remark(s *runner.Scenario, st *runner.Strategy) string {
	var remarks []string
	for _, r := range []struct {
		applies bool
		text    string
	}{
		{st.Name == s.Default && s.Kind != scenarios.RewriteKind, "default"},
		{st.Name == s.Recommended && s.Kind != scenarios.JobKind, "recommended"},
		{st.OutOfMemory, "out of memory"},
		{slices.Contains(s.Differing(), st), "ANSWER DIFFERS"},
		{st.Answer.Empty(), "NOTHING TO COMPARE"},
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

func title(s *runner.Scenario) string {
	return strings.TrimSuffix(s.Name+": "+s.About.Title, ": ") + " (" + setup(s) + ")"
}

// Table is a scenario's figures, for the terminal.
func Table(s *runner.Scenario) string {
	out := text.Safe(title(s)) + "\n" + strategyGrid(s).String()
	for _, skipped := range s.Skipped {
		out += Paragraph("  ", fmt.Sprintf("%s was skipped: %s.", skipped.Name, skipped.Reason))
	}
	return out
}

// Verdict is a scenario's verdict, and any rows that differ, for the terminal.
func Verdict(s *runner.Scenario) string {
	if rows := differingRows(s); len(rows.Rows) > 0 {
		return Paragraphs(s.Verdict) + rows.String()
	}
	return Paragraphs(s.Verdict)
}
