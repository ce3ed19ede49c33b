package main

import (
	"cmp"
	"maps"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/reports"
	"github.com/skewscope/skewscope/runner"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name: "report", Usage: "show stored results again, as HTML, Markdown, CSV or Go benchmarks", ArgsUsage: "results.json",
		Description: "Examples:\n  skewscope report results.json --out site\n  skewscope report results.json --format markdown > comment.md",
		Flags: []cli.Flag{
			option("format", "use this `FORMAT`: html, markdown, csv or bench (default: html)"),
			option("out", "write to `DIR` (default: HTML beside the results, and the others to stdout)"),
		},
		Action: action(report),
	}
}

var textFormats = map[string]struct {
	file   string
	render func(*runner.Results) (string, error)
}{"markdown": {"report.md", reports.Markdown}, "csv": {"report.csv", reports.CSV}, "bench": {"report.bench", reports.Benchmarks}}

func report(f *flags) error {
	name := cmp.Or(f.String("format"), "html")
	format, known := textFormats[name]
	if !known && name != "html" {
		f.fail("%w", text.Unknown("format", name, append(slices.Sorted(maps.Keys(textFormats)), "html")))
	}
	results, err := f.results()
	if err != nil {
		return err
	}
	if !known {
		files, err := reports.Report(f.ctx(), results)
		if err != nil {
			return err
		}
		return f.writeBeside(results, "report.html", files)
	}
	page, err := format.render(results)
	if err != nil || !f.IsSet("out") {
		f.print(page)
		return err
	}
	return f.writeBeside(results, format.file, reports.Files{format.file: []byte(page)})
}
