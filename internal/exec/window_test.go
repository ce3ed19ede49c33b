package exec_test

import (
	"cmp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/scenarios/plan"
)

func (r *rig) bound() plan.Bound {
	b := plan.Bound{Kind: oneOf(r, plan.Unbounded, plan.CurrentRow, plan.Preceding, plan.Following)}
	if b.Kind == plan.Preceding || b.Kind == plan.Following {
		b.Offset = batch.Int(batch.Int32, oneOf[int64](r, 0, 1, 2, 7, 30))
	}
	return b
}

// A plainPartition is sorted rows. It decides on each row of a frame by itself.
type plainPartition struct {
	rows []batch.Tuple
	by   plan.Order
}

// place is a number that grows along the order, with NULL far to one end.
func (p plainPartition) place(row batch.Tuple) int64 {
	switch x := row[orderColumn]; {
	case x.Null && p.by.NullsLast:
		return 1e6
	case x.Null:
		return -1e6
	case p.by.Desc:
		return -x.Word
	default:
		return x.Word
	}
}

// past is how far row j lies past a bound of row i's frame.
func (p plainPartition) past(f plan.Frame, b plan.Bound, i, j int) int64 {
	distance := p.place(p.rows[j]) - p.place(p.rows[i])
	switch {
	case b.Kind == plan.Unbounded:
		return 0
	case f.Rows:
		distance = int64(j - i)
	case p.rows[i][orderColumn].Null:
		return distance
	}
	if b.Kind == plan.Preceding {
		return distance + b.Offset.Word
	}
	return distance - b.Offset.Word
}

func (p plainPartition) frame(f plan.Frame, i int) (rows []batch.Tuple) {
	for j, row := range p.rows {
		if p.past(f, f.From, i, j) >= 0 && p.past(f, f.To, i, j) <= 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// A plainCall is a call and its result for row i.
type plainCall struct {
	plan.WindowCall
	compute func(p plainPartition, i int) batch.Value
}

// nthText is the n-th row's text, counting from 1.
func nthText(rows []batch.Tuple, n int, ignoreNulls bool, otherwise batch.Value) batch.Value {
	for _, row := range rows {
		n -= batch.Bit(!ignoreNulls || !row[textColumn].Null)
		if n == 0 {
			return row[textColumn]
		}
	}
	return otherwise
}

func (r *rig) plainCalls(fields []batch.Field) (calls []plainCall) {
	add := func(call plan.Call, compute func(p plainPartition, f plan.Frame, i int) batch.Value) {
		f := plan.Frame{Rows: r.IntN(2) == 0, From: r.bound(), To: r.bound()}
		calls = append(calls, plainCall{plan.WindowCall{Call: call, Frame: f}, func(p plainPartition, i int) batch.Value {
			return compute(p, f, i)
		}})
	}
	for _, a := range plainAggregates {
		call := r.callOf(a, fields)
		add(call, func(p plainPartition, f plan.Frame, i int) batch.Value { return a.over(call, p.frame(f, i)) })
	}
	n, ignoreNulls, null := oneOf(r, 1, 2, 5), r.IntN(2) == 0, batch.NullOf(batch.String.Type())
	offset := func(name string, more ...string) plan.Call {
		call := r.call(name, fields, append([]string{"s", strconv.Itoa(n)}, more...)...)
		call.IgnoreNulls = ignoreNulls
		return call
	}
	add(offset("nth_value"), func(p plainPartition, f plan.Frame, i int) batch.Value {
		return nthText(p.frame(f, i), n, ignoreNulls, null)
	})
	add(offset("lead", "cast(id AS string)"), func(p plainPartition, _ plan.Frame, i int) batch.Value {
		return nthText(p.rows[i+1:], n, ignoreNulls, batch.Str(p.rows[i][idColumn].String()))
	})
	add(offset("lag"), func(p plainPartition, _ plan.Frame, i int) batch.Value {
		earlier := slices.Clone(p.rows[:i])
		slices.Reverse(earlier)
		return nthText(earlier, n, ignoreNulls, null)
	})
	add(r.call("row_number", fields), func(_ plainPartition, _ plan.Frame, i int) batch.Value {
		return batch.Int(batch.Int32, int64(i+1))
	})
	add(r.call("cume_dist", fields), func(p plainPartition, _ plan.Frame, i int) batch.Value {
		soFar := p.frame(plan.Frame{To: plan.Bound{Kind: plan.CurrentRow}}, i)
		return batch.Double(float64(len(soFar)) / float64(len(p.rows)))
	})
	return calls
}

func TestWindowsAgreeWithPlainOnes(t *testing.T) {
	for seed := range 60 {
		r := newRig(t, seed)
		table := r.measuredTable(oneOf(r, 0, 1, 20, 90, 90), oneOf(r, 1, 4))
		by := plan.Order{Field: table.Fields[orderColumn], Desc: r.IntN(2) == 0, NullsLast: r.IntN(2) == 0}
		keys, calls := table.Fields[keyColumn:keyColumn+1], r.plainCalls(table.Fields)
		root := &plan.Window{Input: plan.ShuffleBy(r.scan(table), keys...), Partition: keys, By: []plan.Order{by}}
		for _, call := range calls {
			root.Calls = append(root.Calls, call.WindowCall)
		}
		var want []batch.Tuple
		for _, rows := range byKey(table.Rows) {
			p := plainPartition{rows, by}
			slices.SortStableFunc(rows, func(a, b batch.Tuple) int { return cmp.Compare(p.place(a), p.place(b)) })
			for i, row := range rows {
				row = slices.Clone(row)
				for _, call := range calls {
					row = append(row, call.compute(p, i))
				}
				want = append(want, row)
			}
		}
		r.requireRows(sorted(want), sorted(r.run(root)), "seed %d", seed)
	}
}

// Going through each frame would take minutes.
func TestWideFramesOfAHotPartitionAreQuick(t *testing.T) {
	const rows, reach = 100_000, 30_000
	r, id := newRig(t, 0), []batch.Field{bigint("id")}
	offset := batch.Int(batch.Int32, reach)
	frame := plan.Frame{
		From: plan.Bound{Kind: plan.Preceding, Offset: offset}, To: plan.Bound{Kind: plan.Following, Offset: offset},
	}
	window := &plan.Window{Input: plan.ShuffleBy(numbers("id", rows)), By: plan.Ascending(id)}
	for _, name := range []string{"avg", "median", "max_by"} {
		call := r.call(name, id, []string{"id", "id"}[:1+batch.Bit(name == "max_by")]...)
		call.Result.Name = name
		window.Calls = append(window.Calls, plan.WindowCall{Call: call, Frame: frame})
	}
	right := "max_by = CASE WHEN id < 70000 THEN id + 30000 ELSE 99999 END AND avg = median AND " +
		"2 * median = max_by + CASE WHEN id > 30000 THEN id - 30000 ELSE 0 END"
	got := r.run(total(plan.Where(window, r.expr(right, window.Fields()...)), countAll))
	assert.Equal(t, []string{"100000"}, labels(got))
}

func TestLargeResultsOfAWindowComeInShortBatches(t *testing.T) {
	r, id := newRig(t, 0), []batch.Field{bigint("id")}
	r.job.Memory = 32 << 20 // All the arrays together have 144 MB.
	list := plan.WindowCall{Call: r.call("collect_list", id, "id")}
	window := &plan.Window{Input: plan.ShuffleBy(numbers("id", 4000)), Calls: []plan.WindowCall{list}}
	assert.Equal(t, []string{"4000"}, labels(r.run(total(window, countAll))))
}
