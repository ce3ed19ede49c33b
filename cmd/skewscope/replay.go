package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/scenarios"
)

// replay runs stored results' scenarios as they were run before. Flags may change how they are measured, and no more.
func (x *experiment) replay(path string) (trials []trial, onSpark bool, err error) {
	if x.NArg() > 1 || slices.ContainsFunc([]string{"rows", "seed", "set", "vary", "target", "reducers", "mappers"}, x.IsSet) {
		x.fail("a replay takes one results.json, and nothing that changes its scenarios")
	}
	stored, err := runner.Read(path)
	if err := cmp.Or(x.mistake, err); err != nil {
		return nil, false, err
	}
	// The stored results are what a later comparison needs, so they must not be replaced.
	source, _ := os.Stat(path)
	if destination, err := os.Stat(filepath.Join(x.outPath(), "results.json")); err == nil && os.SameFile(source, destination) {
		if x.IsSet("out") {
			return nil, false, usageError(fmt.Errorf("the replay would replace %s; choose a different --out", path))
		}
		x.defaultOut += "-replay"
	}
	x.prepare.Memory, x.prepare.MaxJoinRows = cmp.Or(x.prepare.Memory, stored.Memory), cmp.Or(x.prepare.MaxJoinRows, stored.MaxJoinRows)
	for _, was := range stored.Scenarios {
		if was.Kind == scenarios.RewriteKind {
			return nil, false, fmt.Errorf("%s is from verify; run verify again on the two scripts beside it, under sql/verify", path)
		}
		s, err := scenarios.Parse([]byte(was.Definition), path, nil)
		if err != nil {
			return nil, false, err
		}
		t := x.trial(s, was.Sweep)
		t.stored = was
		trials = append(trials, t)
	}
	return trials, x.onSpark() || !x.IsSet("engine") && stored.Scenarios[0].Engine != runner.Local, nil
}

// asStored takes from a stored result whatever the flags leave open.
func (x *experiment) asStored(was *runner.Scenario, prepare *scenarios.Options, measure *runner.Options) {
	measure.Repeat, measure.Slots = cmp.Or(measure.Repeat, was.Repeat), cmp.Or(measure.Slots, was.Slots)
	if !x.IsSet("warmup") {
		measure.Warmup = was.Warmup
	}
	if prepare.Only == nil {
		for _, st := range was.Strategies {
			prepare.Only = append(prepare.Only, st.Name)
		}
	}
}
