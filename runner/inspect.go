package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/parquetio"
	"github.com/skewscope/skewscope/scenarios"
)

// inspect runs a plan with its rows going to the files and the checks that want them.
func (x *experiment) inspect(ctx context.Context, arm scenarios.Arm, answer *Answer) error {
	fields, job := arm.Plan.Fields(), x.job(arm)
	var destinations []func(task int) (Output, error)
	save := func(task int) (Output, error) { return x.answerFile(arm.Name, task, fields) }
	order, sample := newOrderCheck(x.Promise, fields), newSampleCheck(fields)
	if x.SaveAnswer != nil {
		destinations = append(destinations, save)
	}
	if x.Promise.Order != nil {
		destinations = append(destinations, order.output)
	}
	if x.Promise.Population != nil {
		destinations = append(destinations, sample.output)
	}
	job.Output = func(_, task int) (Output, error) {
		var all outputs
		for _, open := range destinations {
			out, err := open(task)
			if err != nil {
				return nil, cmp.Or(err, all.Close())
			}
			all = append(all, out)
		}
		return all, nil
	}
	run, err := x.engine.Run(ctx, job)
	if err != nil {
		return err
	}
	if run.Rows == 0 && x.SaveAnswer != nil { // An empty answer still has a schema.
		out, err := save(0)
		if err != nil {
			return err
		}
		if err := out.Close(); err != nil {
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

type answerFile struct {
	*parquetio.Writer
	file io.Closer
}

func (f answerFile) Close() error { return cmp.Or(f.Writer.Close(), f.file.Close()) }

func (x *experiment) answerFile(strategy string, task int, fields []batch.Field) (Output, error) {
	file, err := x.SaveAnswer(strategy, fmt.Sprintf("part-%06d.parquet", task))
	if err != nil {
		return nil, err
	}
	w, err := parquetio.NewWriter(file, fields, parquetio.WriteOptions{GroupRows: 1 << 20})
	if err != nil {
		return nil, cmp.Or(err, file.Close())
	}
	return answerFile{w, file}, nil
}
