package runner

import (
	"cmp"
	"context"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/scenarios"
)

// inspect runs a plan with its rows going to the files and the checks that want them.
func (x *experiment) inspect(ctx context.Context, arm scenarios.Arm, answer *Answer) error {
	fields, job := arm.Plan.Fields(), x.job(arm)
	var destinations []func(task int) (Output, error)
	order, sample := newOrderCheck(x.Promise, fields), newSampleCheck(fields)
	var saved []*savedAnswer
	if x.SaveAnswer != nil {
		saved = x.savedAnswers(arm.Name, arm.Plan)
	}
	if x.Promise.Order != nil {
		destinations = append(destinations, order.output)
	}
	if x.Promise.Population != nil {
		destinations = append(destinations, sample.output)
	}
	job.Output = func(statement, task int) (Output, error) {
		var all outputs
		own := destinations
		if saved != nil {
			own = append(slices.Clip(own), saved[statement].open)
		}
		for _, open := range own {
			out, err := open(task)
			if err != nil {
				return nil, cmp.Or(err, all.Close())
			}
			all = append(all, out)
		}
		return all, nil
	}
	if _, err := x.engine.Run(ctx, job); err != nil {
		return err
	}
	for _, s := range saved {
		if err := s.finish(); err != nil {
			return err
		}
	}
	if answer.Problem = order.problem(); x.Promise.Population == nil {
		return nil
	}
	return sample.judge(ctx, x, arm, answer)
}

type outputs []Output

func (all outputs) Write(b *batch.Batch) (err error) {
	for _, out := range all {
		err = cmp.Or(err, out.Write(b))
	}
	return err
}

func (all outputs) Close() (err error) {
	for _, out := range all {
		err = cmp.Or(err, out.Close())
	}
	return err
}

// sinkOutput is an Output with nothing to close.
type sinkOutput batch.Sink

func (s sinkOutput) Write(b *batch.Batch) error { return s(b) }
func (sinkOutput) Close() error                 { return nil }
