package main

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skewscope/skewscope/internal/outdir"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/reports"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/capacity"
	"github.com/skewscope/skewscope/scenarios"
)

func clusterFlag() cli.Flag {
	return option("cluster", "give times for the cluster that calibrate measured into this `FILE`")
}

func capacityCommand() *cli.Command {
	return &cli.Command{
		Name: "capacity", Usage: "say how many slots a job needs, now and as its data grows", ArgsUsage: "results.json",
		Description: "Example:\n  skewscope capacity skewscope-out/results.json --cluster cluster.yaml --growth 1,10 --deadline 10m --price 0.05",
		Flags: []cli.Flag{
			option("slots", "give the time on each of these numbers of slots: `N,N,...` (default: 1, 2, 4 and so on)"),
			option("growth", "multiply the data by each of `X,X,...` (default: 1,2,10,100)"),
			option("deadline", "find the fewest slots that finish within this `TIME`, such as 90s, 10m or 1h30m"),
			option("price", "give costs, at this `PRICE` for one slot for an hour"),
			option("task-memory", "give each task this `SIZE` (default: 2GiB)"),
			clusterFlag(), option("out", "write capacity.html and its plots to `DIR` (default: beside the results)"), jsonFlag(),
		},
		Action: action(runCapacity),
	}
}

func (f *flags) capacityOptions() (opts capacity.Options, err error) {
	positive := func(value float64, err error) (float64, error) {
		if err == nil && value <= 0 {
			err = errors.New("it must be above 0")
		}
		return value, err
	}
	opts = capacity.Options{
		Deadline: parse(f, "deadline", func(s string) (float64, error) {
			d, err := time.ParseDuration(s)
			return positive(d.Seconds(), err)
		}),
		Price: parse(f, "price", func(s string) (float64, error) { return positive(text.ParseNumber(s)) }), TaskMemory: parse(f, "task-memory", text.ParseSize),
		Growth: list(f, "growth", func(s string) (float64, error) { return text.ParseNumber(strings.TrimSuffix(s, "x")) }),
		Slots: list(f, "slots", func(s string) (int, error) {
			n, err := text.ParseCount(s)
			return int(n), err
		}),
	}
	if err := opts.Check(); err != nil {
		f.fail("%w", err)
	}
	opts.Cluster, err = f.calibration()
	return opts, cmp.Or(f.mistake, err)
}

func (f *flags) calibration() (*capacity.Cluster, error) {
	if !f.IsSet("cluster") {
		return nil, nil
	}
	return capacity.ReadCluster(f.String("cluster"))
}

// results reads the command's only argument.
func (f *flags) results() (*runner.Results, error) {
	if f.NArg() != 1 {
		f.fail("%s takes one results.json", f.Command.Name)
	}
	if f.mistake != nil {
		return nil, f.mistake
	}
	return runner.Read(f.Args().First())
}

// writeBeside puts a page and its plots in --out, or else in the results' folder.
func (f *flags) writeBeside(results *runner.Results, page string, files reports.Files) (err error) {
	inputs := f.inputs()
	for _, s := range results.Scenarios { // The tables are not read again, but a page would spoil them all the same.
		if stored, err := scenarios.Parse([]byte(s.Definition), f.Args().First(), nil); err == nil {
			inputs = append(inputs, stored.Paths()...)
		}
	}
	dir := cmp.Or(f.String("out"), filepath.Dir(f.Args().First()))
	out, err := openOut(dir, page, outdir.FindInputs(inputs...), page)
	if err != nil {
		return err
	}
	if err := cmp.Or(publish(out, page, files), out.Close()); err != nil {
		return err
	}
	f.print("Report: " + text.Safe(out.Locate(page)) + "\n")
	return nil
}

func runCapacity(f *flags) error {
	opts, err := f.capacityOptions()
	if err != nil {
		return err
	}
	results, err := f.results()
	if err != nil {
		return err
	}
	plan, err := capacity.New(f.ctx(), results, opts)
	if err != nil {
		return err
	}
	f.print(reports.Capacity(plan, f.IsSet("slots")))
	files, err := reports.CapacityReport(f.ctx(), plan)
	if err == nil {
		files["capacity.json"], err = toJSON(plan)
	}
	if err == nil {
		err = f.writeBeside(results, "capacity.html", files)
	}
	if err != nil {
		return err
	}
	return printJSON(f, plan)
}
