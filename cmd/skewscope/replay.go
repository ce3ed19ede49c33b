package main

import (
	"cmp"
	"fmt"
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
	x.prepare.Memory, x.prepare.MaxJoinRows = cmp.Or(x.prepare.Memory, stored.Memory), cmp.Or(x.prepare.MaxJoinRows, stored.MaxJoinRows)
	for _, was := range stored.Scenarios {
		if was.Kind == scenarios.RewriteKind {
			return nil, false, fmt.Errorf("%s is from verify; run verify again on the two scripts beside it, under sql/verify", path)
		}
		if was.Kind == scenarios.JobKind {
			return nil, false, fmt.Errorf("%s is from a SQL job; run advise again on the script beside it, under sql/%s", path, was.Name)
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
