package runner

import (
	"cmp"
	"slices"

	"github.com/skewscope/skewscope/internal/sorting"
)

// Schedule models a cluster: it gives each task a Slot and a Start, and returns when the last one ends.
// A stage is ready when its inputs are done. Tasks go, in order, to the slot that is free first.
func Schedule(stages []Stage, slots int) (end float64) {
	tasks := 0
	for _, s := range stages {
		tasks += len(s.Tasks)
	}
	free := make([]slot, min(slots, tasks))
	for i := range free {
		free[i].id = i
	}
	done, placed := make([]float64, len(stages)), make([]bool, len(stages))
	for range stages {
		next, ready := nextStage(stages, done, placed)
		ready += stages[next].delay
		done[next], placed[next] = ready, true
		for i := range stages[next].Tasks {
			t := &stages[next].Tasks[i]
			t.Slot, t.Start = free[0].id, max(free[0].at, ready)
			free[0].at = t.Start + t.Seconds
			done[next] = max(done[next], free[0].at)
			sorting.Sink(free, sooner)
		}
		end = max(end, done[next])
	}
	return end
}

// nextStage picks the stage that is ready first, among those whose inputs are placed.
func nextStage(stages []Stage, done []float64, placed []bool) (next int, ready float64) {
	next = -1
	for i, s := range stages {
		if placed[i] || slices.ContainsFunc(s.Inputs, func(input int) bool { return !placed[input] }) {
			continue
		}
		at := 0.0
		for _, input := range s.Inputs {
			at = max(at, done[input])
		}
		if next < 0 || at < ready {
			next, ready = i, at
		}
	}
	return next, ready
}

type slot struct {
	at float64
	id int
}

func sooner(a, b slot) int { return cmp.Or(cmp.Compare(a.at, b.at), a.id-b.id) }
