package main

import (
	"cmp"

	"github.com/skewscope/skewscope/internal/outdir"
	"github.com/skewscope/skewscope/reports"
)

// inputs lists the files and tables that the command line names.
func (f *flags) inputs() []string {
	return append(f.Args().Slice(), f.String("join"), f.String("like"), f.String("cluster"))
}

// openOut checks the main files' names at once, so that a long run does not end in a refusal.
func openOut(path, kind string, inputs outdir.Inputs, names ...string) (*outdir.Dir, error) {
	out, err := outdir.Open(path, kind, inputs)
	if err != nil {
		return nil, err
	}
	if err := out.Check(names...); err != nil {
		return nil, cmp.Or(err, out.Close())
	}
	return out, nil
}

// publish writes files, and removes what is left of the last output of the same kind, which no longer agrees with them.
func publish(out *outdir.Dir, kind string, files reports.Files) error {
	for name, data := range files {
		if err := out.Write(name, data); err != nil {
			return err
		}
	}
	if err := out.Commit(); err != nil {
		return err
	}
	return out.Prune(func(other, _ string) bool { return other == kind })
}
