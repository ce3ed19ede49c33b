package capacity

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/runner"
)

// A job is a model at one size, ready to schedule.
type job struct {
	phases []runner.Phase // with one of each task
	counts []int          // how many tasks each has come to
	work   float64
}

// job also shuffles to another number of reducers, if that is not the model's own.
func (m *model) job(growth float64, reducers int) *job {
	j := &job{}
	for _, g := range m.grow(growth) {
		phase, blocks := runner.Phase{Inputs: g.Inputs, Delay: g.delay + g.broadcastDelay*growth}, float64(reducers)/float64(m.reducers)
		for _, t := range g.tasks {
			seconds := t.fixed + t.blocks*blocks + t.broadcast*growth + g.input*(t.linear+t.quadratic*growth)
			if t.sorting > 0 {
				seconds += g.input * t.sorting * sortDepth(t.rows*g.input) / sortDepth(t.rows)
			}
			phase.Seconds = append(phase.Seconds, seconds)
		}
		if reducers != m.reducers && m.hashed(g.stage) {
			phase.Seconds = g.rehash(phase.Seconds, reducers)
		}
		count := int(math.Ceil(float64(len(phase.Seconds))*g.copies - 1e-9))
		j.phases, j.counts, j.work = append(j.phases, phase), append(j.counts, count), j.work+sumOf(phase.Seconds, count)
	}
	return j
}

func (m *model) hashed(s *stage) bool {
	return s.Kind == runner.Reduce && len(s.tasks) == m.reducers && m.reducers > 1
}

// rehash spreads the work evenly, but for what the overfull tasks have beyond the median, which belongs to hot keys.
func (s *stage) rehash(seconds []float64, reducers int) []float64 {
	rows := make([]float64, len(s.tasks))
	for i, t := range s.tasks {
		rows[i] = t.rows
	}
	usual, fixed := slices.Sorted(slices.Values(rows))[len(rows)/2], s.tasks[0].fixed
	var even float64
	out := make([]float64, reducers)
	for i, own := range seconds {
		hot := 0.0
		if own = max(own-fixed, 0); rows[i] > 2*usual {
			hot = own * (1 - usual/rows[i])
		}
		out[i*reducers/len(seconds)] += hot
		even += own - hot
	}
	for i := range out {
		out[i] += fixed + even/float64(reducers)
	}
	return out
}

// sumOf adds up the first count of an endless repetition of the tasks.
func sumOf(seconds []float64, count int) float64 {
	if len(seconds) == 0 {
		return 0
	}
	return float64(count/len(seconds))*floats.Sum(seconds) + floats.Sum(seconds[:count%len(seconds)])
}

// seconds schedules the job. Where map tasks have multiplied, their early waves are taken as one even task on each slot.
func (j *job) seconds(slots int) float64 {
	phases := slices.Clone(j.phases)
	for i, p := range phases {
		count := j.counts[i]
		if count == len(p.Seconds) {
			continue
		}
		waves := max((count-len(p.Seconds))/slots-1, 0)
		tasks := slices.Repeat([]float64{sumOf(p.Seconds, waves*slots) / float64(slots)}, min(waves, 1)*slots)
		tasks = slices.Grow(tasks, count-waves*slots)
		for n := waves * slots; n < count; {
			from := n % len(p.Seconds)
			lap := p.Seconds[from:min(from+count-n, len(p.Seconds))]
			tasks, n = append(tasks, lap...), n+len(lap)
		}
		phases[i].Seconds = tasks
	}
	return runner.Makespan(phases, slots)
}

// floor is the time with a slot for every task, and the longest task of all.
func (j *job) floor() (seconds float64, stage, task int) {
	phases, longest := slices.Clone(j.phases), -1.0
	for i, p := range phases {
		if len(p.Seconds) > 0 {
			at := floats.MaxIdx(p.Seconds[:min(len(p.Seconds), j.counts[i])])
			if phases[i].Seconds = p.Seconds[at : at+1]; p.Seconds[at] > longest {
				longest, stage, task = p.Seconds[at], i, at
			}
		}
	}
	return runner.Makespan(phases, len(phases)), stage, task
}

// fewestSlots is the smallest cluster that takes at most so long, or 0 if none within the limit does.
// It may be too large by the share that is given as slack.
func (j *job) fewestSlots(seconds, slack float64) int {
	if floor, _, _ := j.floor(); floor > seconds {
		return 0
	}
	// No cluster does better than share the work out evenly. The search gallops up from there.
	lo := int(min(text.Ratio(j.work, seconds)*(1-1e-9), runner.MaxSlots))
	for step := lo/16 + 1; lo < runner.MaxSlots; step *= 4 {
		hi := min(lo+step, runner.MaxSlots)
		if j.seconds(hi) <= seconds {
			grain := int(slack*float64(lo)) + 1
			return hi - grain*sort.Search((hi-lo-1)/grain, func(i int) bool { return j.seconds(hi-grain*(i+1)) > seconds })
		}
		lo = hi
	}
	return 0
}
