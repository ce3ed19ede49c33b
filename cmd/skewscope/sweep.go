package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/runner"
)

// points lists the combinations that --vary asks for. Without it there is one, which sets nothing.
func (f *flags) points(scenarios int) [][]runner.Setting {
	points := [][]runner.Setting{nil}
	for _, flag := range f.StringSlice("vary") {
		name, list, ok := strings.Cut(flag, "=")
		name, values := strings.TrimSpace(name), f.names("vary", list)
		switch _, set := f.pairs("set")[name]; {
		case !ok || len(points[0]) == 2:
			f.mistake = usageError(errors.New("write --vary NAME=V1,V2,... for one or two params"))
		case set || slices.Contains(f.LocalFlagNames(), name) || len(points[0]) == 1 && points[0][0].Name == name:
			f.fail("%s is varied, so it cannot also be set", name)
		case len(points)*len(values)*scenarios > runner.MaxPoints:
			f.fail("the sweep comes to %d runs or more, past the limit of %d", len(points)*len(values)*scenarios, runner.MaxPoints)
		}
		if f.mistake != nil {
			return nil
		}
		var grown [][]runner.Setting
		for _, value := range values {
			for _, point := range points {
				grown = append(grown, append(slices.Clip(point), runner.Setting{Name: name, Value: value}))
			}
		}
		points = grown
	}
	return points
}

// sweep loads every scenario at every point, so that a bad value is refused before anything runs.
func (x *experiment) sweep(names []string) (trials []trial, err error) {
	points := x.points(len(names))
	trials = make([]trial, len(names)*len(points))
	for p, point := range points {
		all, err := x.load(names, x.prepare.Only, point...)
		if err != nil {
			return nil, err
		}
		for i, s := range all {
			var at *runner.Point
			if point != nil {
				at, s.Name = &runner.Point{Of: s.Name, At: point}, fmt.Sprintf("%s-%d", s.Name, p+1)
			}
			trials[i*len(points)+p] = x.trial(s, at)
		}
	}
	return trials, x.mistake
}
