package main

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/synth"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "run scenarios' naive and optimized strategies, and plot them", ArgsUsage: "[SCENARIO | FILE.yaml]...",
		Description: "With no argument, every built-in scenario runs. It exits 3 if a strategy changes the answer.\n\nExamples:\n" +
			"  skewscope run skew-join --rows 5M --set hot=20%\n  skewscope run my-job.yaml --save-answers",
		Flags:  append(dataFlags(), experimentFlags()...),
		Action: action(runScenarios),
	}
}

func dataFlags() []cli.Flag {
	return []cli.Flag{option("rows", "generate `N` rows in the largest table"), option("seed", "generate data from this `SEED`")}
}

// settings is --set, with --rows as the param of that name.
func (f *flags) settings() (set map[string]string, rows int64) {
	set, rows = f.pairs("set"), f.count("rows", 0, synth.MaxRows)
	if f.IsSet("rows") {
		set["rows"] = strconv.FormatInt(rows, 10)
	}
	return set, rows
}

// resize applies --rows to a spec that has no param of that name, and --seed.
func (f *flags) resize(spec *synth.Spec, params map[string]string, rows int64) {
	if _, isParam := params["rows"]; f.IsSet("rows") && !isParam {
		var largest synth.Count
		for _, t := range spec.Tables {
			largest = max(largest, t.Rows)
		}
		spec.Scale(text.Ratio(rows, int64(largest)))
	}
	f.reseed(spec)
}

func (f *flags) reseed(spec *synth.Spec) {
	if f.IsSet("seed") {
		spec.Seed = synth.Count(f.count("seed", 0, math.MaxInt64))
	}
}

func (f *flags) load(names []string, strategies []string) ([]*scenarios.Scenario, error) {
	set, rows := f.settings()
	if f.mistake != nil {
		return nil, f.mistake
	}
	var all []*scenarios.Scenario
	for _, name := range names {
		s, err := scenarios.Load(name, set)
		if err != nil {
			return nil, err
		}
		spec := s.Spec()
		if f.resize(spec, s.Params, rows); len(spec.Tables) == 0 && (f.IsSet("rows") || f.IsSet("seed")) && len(names) == 1 {
			f.fail("%s generates no table, so --rows and --seed have nothing to change", name)
		}
		// In the whole catalogue, a scenario about one engine's weakness keeps that engine.
		if s.Seed = spec.Seed; f.Args().Present() || s.Target == "" {
			s.Target = cmp.Or(f.target(), s.Target)
		}
		if slices.ContainsFunc(all, func(other *scenarios.Scenario) bool { return other.Name == s.Name }) {
			f.fail("two scenarios are named %s", s.Name)
		}
		all = append(all, s)
	}
	f.override(all, f.pairs("set"), strategies)
	return all, f.mistake
}

func runScenarios(f *flags) error {
	names, x := f.Args().Slice(), f.experiment()
	if len(names) == 0 {
		names = scenarios.Builtin()
	}
	all, err := f.load(names, x.prepare.Only)
	if err != nil {
		return err
	}
	var trials []trial
	for _, s := range all {
		trials = append(trials, x.trial(s))
	}
	if err := f.connect(f.onSpark()); err != nil {
		return err
	}
	if err := x.run(trials, nil); err != nil {
		return err
	}
	return x.checkAnswers()
}
