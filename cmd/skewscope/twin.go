package main

import (
	"github.com/skewscope/skewscope/internal/outdir"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/profile"
	"github.com/skewscope/skewscope/reports"
	"github.com/skewscope/skewscope/synth"
)

// original reads a saved profile, or makes one.
func (f *flags) original() (p *profile.Profile, key []string, err error) {
	like, opts := f.String("like"), f.profileOptions()
	saved := isJSON(like)
	switch {
	case len(opts.Keys) > 1 || len(opts.Keys) == 0 && opts.Join == nil && !saved:
		f.fail("--like needs one --key, or --join")
	case saved && opts.Join != nil:
		f.fail("--join needs real tables; a profile that was saved with --join already has it")
	case len(opts.Keys) == 1:
		key = opts.Keys[0]
	}
	if f.mistake != nil {
		return nil, nil, f.mistake
	} else if saved {
		p, err = profile.Read(like)
		return p, key, err
	}
	update, finish := progress("profiling")
	defer finish()
	opts.AllColumns, opts.Progress = true, update
	p, err = profile.Table(f.ctx(), like, opts)
	return p, key, err
}

func twin(f *flags, opts synth.Options, scale float64) error {
	rows := f.count("rows", 0, synth.MaxRows)
	// Profiling can take long, so a folder that cannot be used is refused first.
	if err := outdir.FindInputs(opts.Inputs...).Check(f.String("out")); err != nil {
		return err
	}
	p, key, err := f.original()
	if err != nil {
		return err
	}
	if f.IsSet("rows") {
		scale = text.Ratio(rows, p.Rows)
	}
	t, err := synth.NewTwin(p, key, scale)
	if err != nil {
		return err
	}
	f.reseed(t.Spec)
	opts.Flat = len(t.Tables) == 1
	result := synthesized{Format: synth.Format}
	if result.Tables, err = f.write(t.Spec, opts); err != nil {
		return err
	}
	if opts.Shards <= 1 {
		if result.Fidelity, err = t.Fidelity(f.ctx(), result.Tables, opts.Workers); err != nil {
			return err
		}
		f.print(reports.Fidelity(result.Fidelity))
	}
	return printJSON(f, result)
}
