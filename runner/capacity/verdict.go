package capacity

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/runner"
)

func (c *Cluster) terms() string {
	return fmt.Sprintf("Times are for the calibrated cluster (%s). On its own suite the fit is off by %s as a rule, and by %s at worst.",
		c.Engine, text.Percent(c.Error.Median), text.Percent(c.Error.Worst))
}

// Annotate adds each strategy's time on the cluster, at its calibrated size unless slots is given, to a local result.
func (c *Cluster) Annotate(s *runner.Scenario, slots int) {
	slots = cmp.Or(slots, max(c.Slots, 1))
	var times []string
	for _, st := range s.Strategies {
		if len(st.Stages) == 0 {
			continue
		}
		if st.CalibratedSeconds = c.Forecast(s, st, 1, slots); st.SameAs == "" && st.Usable() {
			times = append(times, st.Name+" "+text.Seconds(st.CalibratedSeconds))
		}
	}
	s.Verdict = append(s.Verdict, fmt.Sprintf("Forecast on %s: %s. %s", text.Plural(slots, "slot"), text.List(times), c.terms()))
}

func (p *Plan) verdict(s *Scenario, source *runner.Scenario) (sentences []string) {
	switch s.Basis {
	case Relative:
		sentences = []string{"Times are relative: they are this executor's, which is far faster than a JVM engine. They compare strategies " +
			"and sizes, and do not say whether a real cluster meets a deadline. For that, run calibrate and add --cluster."}
	case Calibrated:
		sentences = []string{p.Cluster.terms()}
	default:
		sentences = []string{fmt.Sprintf("Times come from the tasks that %s ran, scheduled again.", source.Engine)}
		if p.Cluster == nil {
			sentences[0] += " They leave out the pauses between stages, which --cluster adds."
		}
	}
	for i, st := range s.Strategies {
		if i == 0 || st.Name == s.Recommended {
			sentences = append(sentences, st.limits(p.TaskMemory))
		}
	}
	if p.Deadline > 0 && len(s.Strategies) > 0 {
		for i := range s.Strategies[0].Outlooks {
			sentences = append(sentences, p.sizing(s, i))
		}
	}
	return sentences
}

func (s *Strategy) limits(memory int64) string {
	first := s.Outlooks[0]
	cause := first.FloorTask
	if first.FloorKeys != nil {
		cause += ", which holds " + text.List(first.FloorKeys) + ","
	}
	sentence := fmt.Sprintf("At %s the data, %s gains nothing past %s: %s sets a floor of %s.",
		text.Factor(first.Growth), s.Name, text.Plural(first.UsefulSlots, "slot"), cause, text.Seconds(first.Floor))
	switch task, broadcast := s.TaskLimit, s.BroadcastLimit; {
	case broadcast != nil && (task == nil || *broadcast < *task):
		sentence += fmt.Sprintf(" Its broadcast outgrows a task's %s at %s.", text.Size(memory), text.Times(*broadcast))
	case task != nil:
		sentence += fmt.Sprintf(" Its fullest task outgrows %s at %s.", text.Size(memory), text.Times(*task))
	}
	return sentence
}

// sizing names the smallest cluster over all strategies, at the i-th growth.
func (p *Plan) sizing(s *Scenario, i int) string {
	able := slices.DeleteFunc(slices.Clone(s.Strategies), func(st *Strategy) bool {
		return st.Unusable || st.Outlooks[i].MinSlots == nil || !st.Outlooks[i].Fits
	})
	start, deadline := "At "+text.Factor(s.Strategies[0].Outlooks[i].Growth), text.Seconds(p.Deadline)
	if s.Basis == Relative {
		deadline += " of relative time"
	}
	if len(able) == 0 {
		return fmt.Sprintf("%s, no strategy that fits in memory is within %s on any number of slots.", start, deadline)
	}
	best := slices.MinFunc(able, func(a, b *Strategy) int {
		return cmp.Or(*a.Outlooks[i].MinSlots-*b.Outlooks[i].MinSlots, cmp.Compare(a.Outlooks[i].Sized.Seconds, b.Outlooks[i].Sized.Seconds))
	})
	return fmt.Sprintf("%s, the model needs %s to be within %s, with %s.", start, text.Plural(*best.Outlooks[i].MinSlots, "slot"), deadline, best.Name)
}
