package main

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/profile"
	"github.com/skewscope/skewscope/reports"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/compare"
)

func compareCommand() *cli.Command {
	return &cli.Command{
		Name: "compare", Usage: "show what changed between two results, or two profiles", ArgsUsage: "OLD.json NEW.json",
		Description: "Example:\n  skewscope compare main/results.json branch/results.json --fail-over 10%",
		Flags: []cli.Flag{
			option("fail-over", "exit 3 if an answer changed, or if a counted load got worse by more than this `SHARE`"), jsonFlag(),
		},
		Action: action(runCompare),
	}
}

// comparison takes the first file's kind for both.
func comparison(old, current string) (*compare.Comparison, error) {
	if before, err := profile.Read(old); err == nil {
		after, err := profile.Read(current)
		if err != nil {
			return nil, err
		}
		return compare.Profiles(before, after), nil
	}
	before, oldErr := runner.Read(old)
	after, err := runner.Read(current)
	if err := cmp.Or(oldErr, err); err != nil {
		return nil, err
	}
	return compare.Results(before, after), nil
}

func runCompare(f *flags) error {
	limit := parse(f, "fail-over", text.ParseNumber)
	if limit < 0 || limit > 1 && !strings.HasSuffix(f.String("fail-over"), "%") {
		f.fail("--fail-over takes a share, such as 10%% or 0.1")
	}
	if f.NArg() != 2 {
		f.fail("compare takes two files")
	}
	if f.mistake != nil {
		return f.mistake
	}
	c, err := comparison(f.Args().Get(0), f.Args().Get(1))
	if err != nil {
		return err
	}
	f.print(reports.Comparison(c))
	if err := printJSON(f, c); err != nil || !f.IsSet("fail-over") {
		return err
	}
	if over := c.Over(limit); len(over) > 0 {
		return checkFailed("%s past the limit, starting with %s: %s went from %s to %s", text.Plural(len(over), "figure"), over[0].Subject, over[0].Figure, over[0].Old, over[0].New)
	}
	return nil
}
