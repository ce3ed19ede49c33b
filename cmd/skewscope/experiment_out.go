package main

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/skewscope/skewscope/internal/outdir"
	"github.com/skewscope/skewscope/reports"
	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/scenarios/sql"
)

const defaultOut = "skewscope-out"

func dataName(scenario string) string { return path.Join("data", scenario) }

func answerName(scenario, strategy, file string) string {
	return path.Join("answers", scenario, strategy, file)
}

func scriptName(scenario, strategy string, d sql.Dialect) string {
	return path.Join("sql", scenario, fmt.Sprintf("%s.%s.sql", strategy, d))
}

// open takes the output folder, once it is clear that nothing in the run will touch an input.
func (x *experiment) open(all []trial, extra reports.Files) (err error) {
	x.prepare.Inputs = slices.DeleteFunc(x.inputs(), func(arg string) bool { return slices.Contains(scenarios.Builtin(), arg) })
	for _, t := range all {
		x.prepare.Inputs = append(x.prepare.Inputs, t.tables...)
	}
	inputs := outdir.FindInputs(x.prepare.Inputs...)
	main := append(slices.Collect(maps.Keys(extra)), "results.json", "report.html")
	dir, err := x.chooseOut(inputs, slices.Concat(main, x.outputNames(all)))
	if err == nil {
		x.out, err = openOut(dir, "results", inputs, main...)
	}
	return err
}

// outputNames has a file of each kind from each folder that the trials may write to.
func (x *experiment) outputNames(all []trial) (names []string) {
	for _, t := range all {
		names = append(names, path.Join("plots", t.name+".png"))
		for _, strategy := range t.strategies {
			for _, d := range sql.Dialects {
				names = append(names, scriptName(t.name, strategy, d))
			}
			if x.Bool("save-answers") {
				names = append(names, answerName(t.name, strategy, "part-000000.parquet"))
				for _, folder := range t.answers {
					names = append(names, answerName(t.name, strategy, path.Join(folder, "part-000000.parquet")))
				}
			}
		}
	}
	return names
}

// chooseOut moves the default folder aside for a run that repeats what is stored there.
func (x *experiment) chooseOut(inputs outdir.Inputs, names []string) (string, error) {
	check := func(dir string) error {
		err := inputs.Check(dir)
		for _, name := range names {
			if err == nil {
				err = inputs.Check(filepath.Join(dir, filepath.FromSlash(name)))
			}
		}
		return err
	}
	if dir := x.String("out"); dir != "" {
		return dir, check(dir)
	}
	err := check(defaultOut)
	if errors.Is(err, outdir.ErrReplacesInput) {
		return defaultOut + "-replay", check(defaultOut + "-replay")
	}
	return defaultOut, err
}
