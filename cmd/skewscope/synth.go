package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/synth"
)

var keyFlags = []string{"keys", "zipf", "nulls", "hot", "key-type"}

func synthCommand() *cli.Command {
	return &cli.Command{
		Name: "synth", Usage: "write skewed Parquet tables, from flags, a spec or a real table", ArgsUsage: "[SPEC.yaml]",
		Description: "With no spec and no --like, it writes the columns id, key and amount.\n\nExamples:\n" +
			"  skewscope synth --out events --rows 1M --keys 50k --zipf 1.2 --nulls 10%\n" +
			"  skewscope synth --like orders/ --key user_id --scale 0.1 --out twin",
		Flags: slices.Concat([]cli.Flag{option("out", "write to `DIR`")}, dataFlags(), []cli.Flag{
			option("keys", "draw from `N` keys (default: 100k)"),
			option("zipf", "Zipf `EXPONENT`, from 0 for uniform (default: 1)"),
			option("nulls", "make this `SHARE` of all keys NULL"),
			repeated("hot", "give one value a share of all rows: `VALUE=SHARE`"),
			option("key-type", "the key's `TYPE`, such as int64 or string (default: int64)"),
			repeated("set", "change a spec's param: `NAME=VALUE`"),
			option("scale", "multiply the rows by `X`"),
			option("shard", "write only part `I/N` of the files, from 1/N to N/N"),
			option("like", "make a twin of this `TABLE` or profile.json, with none of its values"),
			repeated("key", "the twin keeps the skew of the key made of these `COLUMNS` or expressions"),
			option("join", "also make a twin of this `TABLE`, which joins as the real one does"),
			option("on", "join on these columns or expressions: `L=R[,L=R]`"),
			option("target", "cast the join's keys as this `ENGINE` does (default: spark)"),
			workersFlag(), jsonFlag(),
		}),
		Action: action(runSynth),
	}
}

func (f *flags) simpleSpec() *synth.Spec {
	key := synth.Column{Type: f.String("key-type"), Keys: synth.Count(cmp.Or(f.count("keys", 1, synth.MaxKeys), 100_000)), Zipf: 1}
	if key.Nulls = synth.Share(parse(f, "nulls", text.ParseShare)); f.IsSet("zipf") {
		key.Zipf = synth.Number(parse(f, "zipf", text.ParseNumber))
	}
	for _, pair := range f.StringSlice("hot") {
		at := strings.LastIndex(pair, "=")
		share, err := text.ParseShare(pair[at+1:])
		if at < 0 || err != nil {
			f.fail("--hot %s: write it as VALUE=SHARE, such as 0=30%%", pair)
			break
		}
		key.Hot = append(key.Hot, synth.Hot{Value: new(pair[:at]), Share: synth.Share(share)})
	}
	spec := &synth.Spec{Seed: 1, Tables: map[string]*synth.Table{"data": synth.Simple(1_000_000, key)}}
	if f.IsSet("rows") {
		spec.Tables["data"].Rows, spec.Params = synth.Count(f.count("rows", 0, synth.MaxRows)), map[string]string{"rows": ""}
	}
	if err := spec.Check(); err != nil {
		f.fail("%s", strings.TrimPrefix(err.Error(), "data.key: "))
	}
	return spec
}

func (f *flags) synthOptions() synth.Options {
	opts := synth.Options{Flat: !f.Args().Present(), Inputs: f.inputs(), Workers: f.workers()}
	if f.IsSet("shard") {
		shard, shards, _ := strings.Cut(f.String("shard"), "/")
		opts.Shard, _ = strconv.Atoi(shard) // Anything else is 0, which is refused next.
		if opts.Shards, _ = strconv.Atoi(shards); opts.Shard < 1 || opts.Shard > opts.Shards || opts.Shards > synth.MaxFiles {
			f.fail("--shard %s: write it as I/N, with I from 1 to N", f.String("shard"))
		}
	}
	if f.String("out") == "" || f.NArg() > 1 {
		f.fail("synth needs --out DIR, and takes at most one spec")
	}
	if f.IsSet("like") && f.Args().Present() || (f.IsSet("like") || f.Args().Present()) && slices.ContainsFunc(keyFlags, f.IsSet) {
		f.fail("use only one of a spec, --like and the flags --%s", strings.Join(keyFlags, ", --"))
	}
	f.needs("like", "key", "join", "on", "target")
	return opts
}

func (f *flags) scale() float64 {
	scale := parse(f, "scale", text.ParseNumber)
	if f.IsSet("scale") && (scale <= 0 || f.IsSet("rows")) {
		f.fail("--scale must be above 0, and does not go with --rows")
	}
	return cmp.Or(scale, 1)
}

func runSynth(f *flags) (err error) {
	opts, scale := f.synthOptions(), f.scale()
	set := f.settings()
	var spec *synth.Spec
	switch {
	case f.mistake != nil:
		return f.mistake
	case f.IsSet("like"):
		return twin(f, opts, scale)
	case !f.Args().Present():
		spec = f.simpleSpec()
	default:
		if spec, err = synth.Load(f.Args().First(), set); err != nil {
			return err
		}
	}
	for name := range f.pairs("set") {
		if _, known := spec.Params[name]; !known {
			f.fail("%w", text.Unknown("param", name, slices.Sorted(maps.Keys(spec.Params))))
		}
	}
	f.resize(spec, spec.Params, set)
	spec.Scale(scale)
	written, err := f.write(spec, opts)
	if err != nil {
		return err
	}
	return printJSON(f, synthesized{synth.Format, written, nil})
}

type synthesized struct {
	Format   int             `json:"format"`
	Tables   []synth.Written `json:"tables"`
	Fidelity []synth.Measure `json:"fidelity,omitempty"`
}

func (f *flags) write(spec *synth.Spec, opts synth.Options) ([]synth.Written, error) {
	if f.mistake != nil {
		return nil, f.mistake
	}
	update, finish := progress("writing")
	opts.Progress = update
	written, err := synth.Write(f.ctx(), spec, f.String("out"), opts)
	if finish(); err != nil {
		return nil, err
	}
	for _, w := range written {
		f.print(fmt.Sprintf("%s: %s in %s, %s\n", text.Safe(w.Path), text.Plural(w.Rows, "row"), text.Plural(w.Files, "file"), text.Size(w.Bytes)))
	}
	return written, nil
}
