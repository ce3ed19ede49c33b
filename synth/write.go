package synth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/outdir"
	"github.com/skewscope/skewscope/internal/parallel"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/internal/yamlfile"
)

// Options say how a spec is written. Workers and Progress never change the bytes.
type Options struct {
	// Flat puts the files of a spec's only table in the folder itself, rather than in one named after the table.
	Flat bool
	// Shard, from 1 to Shards, writes only that part of the files.
	Shard, Shards int
	// Inputs are files, folders and globs that the caller reads. Write refuses to replace them or add to them.
	Inputs   []string
	Workers  int
	Progress func(done, total int64) // in rows; called from any goroutine
}

// Written describes one table's new files.
type Written struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Rows  int64  `json:"rows"`
	Files int64  `json:"files"`
	Bytes int64  `json:"bytes"`
}

const success = "_SUCCESS"

// Write generates the spec's tables in dir, which may hold nothing but synth's own earlier output.
// That is replaced once every new file is complete. _SUCCESS is written last, by the last shard to finish.
func Write(ctx context.Context, spec *Spec, dir string, opts Options) (_ []Written, err error) {
	if opts.Shards == 0 {
		opts.Shard, opts.Shards = 1, 1
	}
	if err := cmp.Or(text.Within("the number of shards", opts.Shards, 1, MaxFiles), text.Within("the shard", opts.Shard, 1, opts.Shards)); err != nil {
		return nil, err
	}
	g, err := newGenerator(spec, opts)
	if err != nil {
		return nil, err
	}
	kind := func(shard int) string { return fmt.Sprintf("synth-%s-%d-of-%d", g.fingerprint(), shard, opts.Shards) }
	siblings := map[string]bool{}
	for shard := 1; shard <= opts.Shards; shard++ {
		siblings[kind(shard)] = true
	}
	out, err := outdir.Open(dir, kind(opts.Shard), outdir.FindInputs(opts.Inputs...))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	if err := out.CheckAll("synth"); err != nil {
		return nil, err
	}
	if err := out.ClearAbandoned(func(kind string) bool { return !siblings[kind] }); err != nil {
		return nil, err
	}
	written, err := g.write(ctx, out)
	if err != nil {
		return nil, err
	}
	// The old marker goes first, so that the folder does not look complete while it changes.
	if err := out.Prune(func(_, name string) bool { return name == success }); err != nil {
		return nil, err
	}
	if err := out.Commit(); err != nil {
		return nil, err
	}
	if err := out.Prune(func(kind, _ string) bool { return !siblings[kind] }); err != nil {
		return nil, err
	}
	for kind := range siblings {
		if !out.Has(kind) {
			return written, nil
		}
	}
	return written, cmp.Or(out.Write(success, nil), out.Commit())
}

type generator struct {
	Options
	models   []*model
	metadata map[string]string
}

func newGenerator(spec *Spec, opts Options) (*generator, error) {
	models, err := spec.compile()
	if err != nil {
		return nil, err
	}
	if opts.Flat && len(models) > 1 {
		return nil, errors.New("several tables cannot share one folder")
	}
	stored, err := yamlfile.Marshal(Spec{Format: Format, Seed: spec.Seed, Tables: spec.Tables})
	return &generator{opts, models, map[string]string{"skewscope.spec": stored, "skewscope.seed": strconv.FormatInt(int64(spec.Seed), 10)}}, err
}

// write makes a job of each file. Shards take turns, so that each gets some of every table.
func (g *generator) write(ctx context.Context, out *outdir.Dir) ([]Written, error) {
	var jobs []*fileJob
	var total int64
	written := make([]Written, len(g.models))
	turn, pool := 0, &mem.Pool{}
	for t, m := range g.models {
		folder := m.name
		if g.Flat {
			folder = ""
		}
		written[t] = Written{Name: m.name, Path: out.Locate(folder)}
		for i := range int64(m.files) {
			if turn++; (turn-1)%g.Shards == g.Shard-1 {
				job := &fileJob{
					model: m, out: out, mem: pool.Arena(nil), folder: folder, name: fmt.Sprintf("part-%05d.parquet", i), metadata: g.metadata,
					lo: m.rows * i / int64(m.files), hi: m.rows * (i + 1) / int64(m.files),
				}
				jobs, total = append(jobs, job), total+job.hi-job.lo
			}
		}
	}
	var done atomic.Int64
	err := parallel.Each(ctx, g.Workers, len(jobs), func(ctx context.Context, _, i int) error {
		return jobs[i].run(ctx, func(rows int) {
			if g.Progress != nil {
				g.Progress(done.Add(int64(rows)), total)
			}
		})
	})
	for _, job := range jobs {
		w := &written[slices.Index(g.models, job.model)]
		w.Rows, w.Files, w.Bytes = w.Rows+job.hi-job.lo, w.Files+job.files, w.Bytes+job.bytes
	}
	return written, err
}

// fingerprint tells the shards of one spec from those of another.
func (g *generator) fingerprint() string {
	return fmt.Sprintf("%016x", xxh3.HashString(g.metadata["skewscope.spec"]+strconv.FormatBool(g.Flat)))
}
