package main

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/skewscope/skewscope/internal/outdir"
	"github.com/skewscope/skewscope/internal/source"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/profile"
	"github.com/skewscope/skewscope/reports"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

func profileCommand() *cli.Command {
	return &cli.Command{
		Name: "profile", Usage: "count a table's keys, and say how they would shuffle", ArgsUsage: "TABLE",
		Description: "TABLE is a Parquet file, a folder or a glob. With no --key or --join, every column is profiled.\n\nExamples:\n" +
			"  skewscope profile orders/ --key user_id\n  skewscope profile orders/ --join users/ --on user_id=id --how left",
		Flags: slices.Concat([]cli.Flag{repeated("key", "profile the key made of these `COLUMNS` or expressions, with commas between them")}, tableFlags(), []cli.Flag{
			option("sample", "estimate from a `SAMPLE`: 10%, '1M rows', 'block 10%' or 'bucket 1/10 on COLUMN'"),
			option("top", "list the `N` most frequent values (default: 10)"),
			toggle("redact", "profile every column and leave out every value, to make a profile that can be shared"),
			option("fail-on", "exit 3 on a finding of this `SEVERITY` or worse: info, warning or critical"),
			option("out", "write profile.json, profile.html and plots to `DIR`"),
		}, engineFlags(), sparkFlags()),
		Action: action(runProfile),
	}
}

func (f *flags) profileOptions() profile.Options {
	f.checkExpression("where")
	parse(f, "sample", source.ParseSample)
	opts := profile.Options{
		Where: f.String("where"), Sample: f.String("sample"), Types: f.pairs("type"), Target: f.target(), Reducers: f.reducers(),
		Top: int(f.count("top", 1, profile.MaxTop)), Workers: f.workers(), Memory: f.memory(), AllColumns: f.Bool("redact"),
	}
	for _, key := range f.StringSlice("key") {
		opts.Keys = append(opts.Keys, f.names("key", key))
	}
	if on := f.join(); on != nil {
		opts.Join = &profile.JoinOptions{Table: f.String("join"), How: f.String("how"), Types: f.pairs("join-type")}
		for _, pair := range on {
			opts.Join.On = append(opts.Join.On, syntax.SplitPair(pair))
		}
	}
	return opts
}

func runProfile(f *flags) (err error) {
	table, opts, failOn := f.table(), f.profileOptions(), parse(f, "fail-on", profile.ParseSeverity)
	if f.hasJob() {
		f.fail("profile takes a Parquet table; run a SQL file with advise")
	}
	if err := f.connect(f.onSpark()); err != nil {
		return err
	}
	opts.Cluster = f.cluster()
	var out *outdir.Dir
	if f.IsSet("out") {
		inputs := outdir.FindInputs(f.inputs()...)
		if out, err = openOut(f.String("out"), "profile", inputs, "profile.json", "profile.html"); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, out.Close()) }()
	}
	update, finish := progress("profiling")
	opts.Progress = update
	p, err := profile.Table(f.ctx(), table, opts)
	if finish(); err != nil {
		return err
	}
	if f.Bool("redact") {
		p.Redact()
	}
	f.print(reports.Summary(p))
	if out != nil {
		files, err := reports.ProfileReport(f.ctx(), p)
		if err == nil {
			files["profile.json"], err = toJSON(p)
		}
		if err == nil {
			err = publish(out, "profile", files)
		}
		if err != nil {
			return err
		}
		f.print("Report: " + text.Safe(out.Locate("profile.html")) + "\n")
	}
	if err := printJSON(f, p); err != nil || failOn == "" {
		return err
	}
	if len(p.Findings) > 0 && p.Findings[0].Severity.AtLeast(failOn) {
		return checkFailed("a %s finding: %s", p.Findings[0].Severity, p.Findings[0].Kind)
	}
	return nil
}
