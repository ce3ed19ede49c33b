package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/scenarios"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Usage: "check on Spark that your rewrite gives the same answer, and measure it", ArgsUsage: "BEFORE.sql AFTER.sql",
		Description: "Each file is SET lines and temporary views, if any, and then one query. It exits 3 if the answers differ,\n" +
			"in their rows or in an order that the first query asks for, or if both are empty.\n\nExample:\n" +
			"  skewscope verify before.sql after.sql --table orders=s3a://lake/orders --table users=sales.users",
		Flags: slices.Concat([]cli.Flag{
			repeated("table", "let the scripts read a path or a catalog table by a name: `NAME=TABLE`"),
			varFlag(),
			toggle("allow-empty", "count two empty answers as equal"),
			toggle("ignore-order", "compare only the rows, even if the first query orders them"),
			option("tolerance", "count doubles as equal within this `SHARE` of their size (default: 1e-9)"),
			option("reducers", "shuffle to `N` reducers (default: the cluster's setting)"), jsonFlag(),
		}, measureFlags(), sparkFlags()),
		Action: action(verify),
	}
}

func verify(f *flags) error {
	rewrite := scenarios.Rewrite{
		Before: f.Args().Get(0), After: f.Args().Get(1), Tables: f.pairs("table"), Variables: f.pairs("var"),
		AllowEmpty: f.Bool("allow-empty"), IgnoreOrder: f.Bool("ignore-order"), Reducers: f.reducers(),
	}
	x, tolerance := f.experiment(), parse(f, "tolerance", text.ParseShare)
	if f.NArg() != 2 || !f.onSpark() && f.IsSet("engine") {
		f.fail("verify takes two SQL files, and runs only on Spark")
	}
	if err := f.connect(true); err != nil {
		return err
	} else if f.IsSet("tolerance") {
		f.spark.Tolerance = tolerance
	}
	both := trial{
		name: "verify", tables: rewrite.Paths(), strategies: []string{scenarios.Before, scenarios.After},
		prepare: func(scenarios.Options) (*scenarios.Prepared, error) { return rewrite.Prepare(f.ctx(), f.spark) },
	}
	if err := x.run([]trial{both}, nil); err != nil {
		return err
	}
	if answer := x.results.Scenarios[0].Strategy(scenarios.After).Answer; answer.Empty() {
		return checkFailed("%s; pass --allow-empty if that is expected", answer.Problem)
	}
	return x.checkAnswers()
}
