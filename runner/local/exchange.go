package local

import (
	"slices"
	"sort"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/shuffle"
	"github.com/skewscope/skewscope/internal/sorting"
	"github.com/skewscope/skewscope/internal/table"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// An exchange holds rows between the stages that write it and those that read it.
type exchange struct {
	*plan.Exchange
	fields  []batch.Field
	parts   int
	store   *shuffle.Store
	writers []int // stages
	readers int   // stages that have yet to run
	sample  *boundaries
}

func (e *exchange) partitioned() bool { return e.Spread != plan.Broadcast }

func (c *compiler) exchange(n *plan.Exchange) ([]*fragment, error) {
	if e, ok := c.shared[n]; ok {
		return []*fragment{e.reader()}, nil
	}
	fragments, err := c.node(n.Input)
	if err != nil {
		return nil, err
	}
	var sample *boundaries
	if n.Spread == plan.Range {
		sample = c.sample(n, fragments)
	}
	e := c.write(n, fragments)
	e.sample, c.shared[n] = sample, e
	return []*fragment{e.reader()}, nil
}

func (c *compiler) write(n *plan.Exchange, fragments []*fragment) *exchange {
	e := &exchange{Exchange: n, fields: fragments[0].fields, parts: 1}
	if n.Spread == plan.Hash || n.Spread == plan.Range {
		e.parts = c.Reducers
	}
	e.store = c.space.Store(batch.Types(e.fields), e.parts, 0)
	for _, f := range fragments {
		if f.name == "" {
			f.name = "shuffle"
		}
		e.writers = append(e.writers, c.addStage(f, e))
	}
	c.exchanges = append(c.exchanges, e)
	return e
}

func (e *exchange) reserve(n int) int { return e.store.AddWriters(n) }

func (e *exchange) open(t *task, number int) (batch.Sink, func() error) {
	w := e.store.Writer(number, t.mem)
	var assign func(parts []int32, b *batch.Batch)
	if e.sample != nil {
		assign = e.sample.assigner(t)
	} else {
		partitioner, positions, keys := t.target.Partitioner(e.parts, t.mem), batch.Positions(e.fields, e.Keys), &batch.Batch{}
		assign = func(parts []int32, b *batch.Batch) { partitioner.Assign(parts, keys.Pick(b, positions)) }
	}
	return func(b *batch.Batch) error { return w.Write(b, func(parts []int32) { assign(parts, b) }) }, func() error {
		if e.partitioned() {
			t.Work[runner.WrittenRows], t.Work[runner.WrittenBytes], t.Work[runner.WrittenBlocks] = t.RowsOut, t.BytesOut, int64(e.parts)
		}
		return w.Flush()
	}
}

func (e *exchange) reader() *fragment {
	return &fragment{
		fields: e.fields, reads: []*exchange{e},
		tasks: func() []task {
			tasks := make([]task, e.parts)
			for i := range tasks {
				tasks[i].Index = i
			}
			return tasks
		},
		run: e.read,
	}
}

func (e *exchange) block(t *task) shuffle.Block {
	if block, ok := t.blocks[e]; ok {
		return block
	}
	if !e.partitioned() {
		return e.store.Whole(0)
	}
	return e.store.Whole(t.Index)
}

func (e *exchange) read(t *task, out batch.Sink) error {
	block := e.block(t)
	e.count(t, block)
	return e.store.Reader(t.mem).Read(t.ctx, block, out)
}

func (e *exchange) count(t *task, block shuffle.Block) {
	size := e.store.Size(block)
	t.RowsIn, t.BytesIn = t.RowsIn+size.Rows, t.BytesIn+size.Bytes
	if e.partitioned() {
		t.Work[runner.ReadRows] += size.Rows
		t.Work[runner.ReadBytes] += size.Bytes
	}
}

// boundaries is the rows at which a Range exchange moves on to the next reducer.
type boundaries struct {
	keys     sorting.Keys
	parts    int
	stage    int
	rows     *batch.Batch
	prefixes []uint64
}

// sample adds the stages that find the boundaries. As in Spark, that costs a further pass over the input.
func (c *compiler) sample(n *plan.Exchange, fragments []*fragment) *boundaries {
	const perReducer = 100
	var rows int64
	for node := range plan.All(n) {
		if scan, ok := node.(*plan.Scan); ok {
			rows += table.Rows(c.Tables[scan.Table].Pieces)
		}
	}
	fields, stride := fragments[0].fields, int(rows/int64(perReducer*c.Reducers))|1
	thinned := slices.Clone(fragments)
	for i, f := range thinned {
		thinned[i] = f.then(fields, everyNth(stride, fields)).named("sample")
	}
	b := &boundaries{keys: plan.SortKeys(n.Order, fields), parts: c.Reducers, rows: batch.New(batch.Types(fields), nil)}
	sorted := c.write(plan.ShuffleBy(nil), thinned).reader().then(fields, sortRows(&plan.Sort{By: n.Order}, fields))
	b.stage = c.addStage(sorted.named("find ranges"), b)
	return b
}

func everyNth(stride int, fields []batch.Field) operator {
	return func(t *task, out batch.Sink) (batch.Sink, func() error) {
		kept, rows, next := batch.New(batch.Types(fields), t.mem), t.rowList(), t.Index%stride
		return func(b *batch.Batch) error {
			for rows = rows[:0]; next < b.Len; next += stride {
				rows = append(rows, int32(next))
			}
			next -= b.Len
			kept.Take(b, rows)
			return out(kept)
		}, nil
	}
}

func (b *boundaries) reserve(int) int { return 0 }

func (b *boundaries) open(t *task, _ int) (batch.Sink, func() error) {
	all := batch.New(b.rows.Types(), t.mem)
	return collect(all), func() error {
		for part := 1; part < b.parts && all.Len > 0; part++ {
			b.rows.AppendRows(all, []int32{int32(part * all.Len / b.parts)})
		}
		b.prefixes = make([]uint64, b.rows.Len)
		b.keys.Prefixes(b.prefixes, b.rows)
		return nil
	}
}

func (b *boundaries) assigner(t *task) func([]int32, *batch.Batch) {
	flatten, prefixes := batch.Flattener(b.rows.Types(), t.mem), mem.Make[uint64](t.mem, batch.Rows)
	return func(parts []int32, rows *batch.Batch) {
		rows = flatten(rows)
		b.keys.Prefixes(prefixes[:rows.Len], rows)
		for i, prefix := range prefixes[:rows.Len] {
			parts[i] = int32(sort.Search(len(b.prefixes), func(j int) bool {
				return prefix < b.prefixes[j] || prefix == b.prefixes[j] && b.keys.Compare(rows, i, b.rows, j) < 0
			}))
		}
	}
}
