package runner

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/skewscope/skewscope/internal/text"
)

const confidence = 0.95

func sampleOf(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
}

func summarize(values []float64) (median float64, interval *Interval) {
	s := benchmath.AssumeNothing.Summary(sampleOf(values), confidence)
	if math.IsInf(s.Lo, 0) || math.IsInf(s.Hi, 0) {
		return s.Center, nil
	}
	return s.Center, &Interval{s.Lo, s.Hi}
}

// differ is the Mann-Whitney U test.
func differ(a, b []float64) (p float64, significant bool) {
	c := benchmath.AssumeNothing.Compare(sampleOf(a), sampleOf(b))
	return c.P, c.P < c.Alpha
}

// ratio is how many times longer the baseline takes in cluster time. Its interval pairs the ends of the two medians'
// intervals, which errs on the wide side.
func ratio(baseline, s *Strategy) (float64, *Interval) {
	if slices.Equal(baseline.ClusterSamples, s.ClusterSamples) || s.ClusterSeconds == 0 {
		return 1, nil
	}
	center, a, b := baseline.ClusterSeconds/s.ClusterSeconds, baseline.ClusterInterval, s.ClusterInterval
	if a == nil || b == nil {
		return center, nil
	}
	return center, &Interval{text.Ratio(a.Low, b.High), text.Ratio(a.High, b.Low)}
}

// measure fills in a strategy's figures from its timed runs.
func (s *Strategy) measure(runs []*Execution, slots int) {
	for _, run := range runs {
		s.WallSamples, s.ClusterSamples = append(s.WallSamples, run.WallSeconds), append(s.ClusterSamples, Schedule(run.Stages, slots))
	}
	s.WallSeconds, s.WallInterval = summarize(s.WallSamples)
	s.ClusterSeconds, s.ClusterInterval = summarize(s.ClusterSamples)
	s.Stages = runs[0].Stages
	seconds := make([]float64, len(runs))
	for i := range s.Stages {
		stage, rows := &s.Stages[i], int64(0)
		for j := range stage.Tasks {
			for r, run := range runs {
				seconds[r] = run.Stages[i].Tasks[j].Seconds
			}
			slices.Sort(seconds)
			t := &stage.Tasks[j]
			t.Seconds = (seconds[(len(runs)-1)/2] + seconds[len(runs)/2]) / 2
			rows, stage.WorstRows, s.PeakBytes = rows+t.RowsIn, max(stage.WorstRows, t.RowsIn), max(s.PeakBytes, t.PeakBytes)
			if stage.Shuffle {
				s.ShuffledRows, s.ShuffledBytes = s.ShuffledRows+t.RowsOut, s.ShuffledBytes+t.BytesOut
			}
		}
		if stage.Imbalance = text.Ratio(stage.WorstRows, rows) * float64(len(stage.Tasks)); stage.Kind == Reduce {
			s.WorstReducer = max(s.WorstReducer, stage.WorstRows)
		}
	}
	Schedule(s.Stages, slots)
}
