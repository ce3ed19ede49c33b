package scenarios

import (
	"cmp"
	"strings"

	"github.com/skewscope/skewscope/synth"
)

// A Question is a group by or a join on a user's own tables.
type Question struct {
	Table Table

	GroupBy, Sum []string
	Distinct     string

	Join Table
	On   []string
	How  string
}

// Scenario builds the scenario that tries every strategy on the question.
func (q Question) Scenario() *Scenario {
	left := synth.NameFrom(q.Table.Path)
	s := &Scenario{Format: Format, Name: "advise", Tables: map[string]*Table{left: &q.Table}, Query: Query{From: left, GroupBy: q.GroupBy}}
	if q.Join.Path != "" {
		right := synth.NameFrom(q.Join.Path)
		if strings.EqualFold(right, left) {
			right += "_2"
		}
		s.Tables[right], s.Query.Join = &q.Join, &Join{Table: right, On: q.On, How: q.How}
		s.About.Title = left + " " + cmp.Or(q.How, "inner") + " join " + right + " on " + strings.Join(q.On, ", ")
	} else if s.About.Title = left; len(q.GroupBy) > 0 {
		s.About.Title += " grouped by " + strings.Join(q.GroupBy, ", ")
	}
	if len(q.GroupBy) > 0 || len(q.Sum) > 0 || q.Distinct != "" {
		s.Query.Aggregates = List{"count(*)"}
	}
	quote := func(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
	for _, name := range q.Sum {
		s.Query.Aggregates = append(s.Query.Aggregates, "sum("+quote(name)+")")
	}
	if q.Distinct != "" {
		s.Query.Aggregates = append(s.Query.Aggregates, "count(distinct "+quote(q.Distinct)+")")
	}
	return s
}
