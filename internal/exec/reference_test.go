package exec_test

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// The columns of a measured table. The id is the row's number.
const (
	idColumn = iota
	keyColumn
	orderColumn
	numberColumn
	textColumn
)

func (r *rig) measuredTable(rows, keys int) *testkit.Table {
	orders := oneOf(r, 5, 100)
	return testkit.New(r, "id int, k int, o int, n bigint, s string", rows, func(i int) []string {
		return []string{strconv.Itoa(i), r.cell("%d", keys), r.cell("%d", orders), r.cell("%d", 20), r.cell("v%d", 12)}
	})
}

// A plainAggregate looks at all its rows at once. The zero Value stands for NULL.
type plainAggregate struct {
	name    string
	args    []string
	compute func(rows []batch.Tuple) batch.Value
}

// over gives a call's result for some rows. A call that has a filter leaves out every third row.
func (p plainAggregate) over(call plan.Call, rows []batch.Tuple) batch.Value {
	if call.Filter != nil {
		rows = slices.DeleteFunc(slices.Clone(rows), func(row batch.Tuple) bool { return row[idColumn].Word%3 == 0 })
	}
	if x := p.compute(rows); x != (batch.Value{}) {
		return x
	}
	return batch.NullOf(call.Result.Type)
}

func (r *rig) callOf(p plainAggregate, fields []batch.Field) plan.Call {
	call := r.call(p.name, fields, p.args...)
	if r.IntN(4) == 0 {
		call.Filter = r.expr("id % 3 <> 0", fields...)
	}
	return call
}

func present(rows []batch.Tuple, column int) (values []batch.Value) {
	for _, row := range rows {
		if !row[column].Null {
			values = append(values, row[column])
		}
	}
	return values
}

func ascending(values []batch.Value) []batch.Value {
	return slices.SortedFunc(slices.Values(values), batch.Value.Compare)
}

// ofValues is NULL unless the column has a value.
func ofValues(column int, compute func(values []batch.Value) batch.Value) func([]batch.Tuple) batch.Value {
	return func(rows []batch.Tuple) (x batch.Value) {
		if values := present(rows, column); len(values) > 0 {
			x = compute(values)
		}
		return x
	}
}

func folding(op func(a, b int64) int64) func([]batch.Tuple) batch.Value {
	return ofValues(numberColumn, func(values []batch.Value) batch.Value {
		x := values[0]
		for _, next := range values[1:] {
			x.Word = op(x.Word, next.Word)
		}
		return x
	})
}

func meanOf(values []batch.Value, of func(x float64) float64) (mean float64) {
	for _, x := range values {
		mean += of(float64(x.Word)) / float64(len(values))
	}
	return mean
}

func itself(x float64) float64 { return x }

func counting(test func(row batch.Tuple) bool) func([]batch.Tuple) batch.Value {
	return func(rows []batch.Tuple) batch.Value {
		count := batch.Int(batch.Int64, 0)
		for _, row := range rows {
			count.Word += int64(batch.Bit(test(row)))
		}
		return count
	}
}

// plainBy takes the last of the rows that tie.
func plainBy(sign int) func([]batch.Tuple) batch.Value {
	return func(rows []batch.Tuple) (x batch.Value) {
		var best batch.Tuple
		for _, row := range rows {
			if !row[numberColumn].Null && (best == nil || sign*row[numberColumn].Compare(best[numberColumn]) >= 0) {
				best, x = row, row[textColumn]
			}
		}
		return x
	}
}

func plainMode(values []batch.Value) (mode batch.Value) {
	counts := map[batch.Value]int{}
	for _, x := range ascending(values) {
		counts[x]++
		if counts[x] > counts[mode] {
			mode = x
		}
	}
	return mode
}

func plainCovariance(rows []batch.Tuple) batch.Value {
	var n, x, y, xy float64
	for _, row := range rows {
		if a, b := row[numberColumn], row[orderColumn]; !a.Null && !b.Null {
			n, x, y, xy = n+1, x+float64(a.Word), y+float64(b.Word), xy+float64(a.Word*b.Word)
		}
	}
	if n == 0 {
		return batch.Value{}
	}
	return batch.Double((xy - x*y/n) / n)
}

var texts = batch.ArrayOf(batch.String.Type())

var plainAggregates = []plainAggregate{
	{"count", nil, counting(func(batch.Tuple) bool { return true })},
	{"count", []string{"n"}, counting(func(row batch.Tuple) bool { return !row[numberColumn].Null })},
	{"count", []string{"n", "s"}, counting(func(row batch.Tuple) bool { return !row[numberColumn:].HasNull() })},
	{"count_if", []string{"n > 7"}, counting(func(row batch.Tuple) bool { return row[numberColumn].Word > 7 })},
	{"sum", []string{"n"}, folding(func(a, b int64) int64 { return a + b })},
	{"min", []string{"n"}, folding(func(a, b int64) int64 { return min(a, b) })},
	{"bit_and", []string{"n"}, folding(func(a, b int64) int64 { return a & b })},
	{"bit_or", []string{"n"}, folding(func(a, b int64) int64 { return a | b })},
	{"bit_xor", []string{"n"}, folding(func(a, b int64) int64 { return a ^ b })},
	{"avg", []string{"n"}, ofValues(numberColumn, func(v []batch.Value) batch.Value { return batch.Double(meanOf(v, itself)) })},
	{"avg", []string{"n / 4"}, ofValues(numberColumn, func(v []batch.Value) batch.Value {
		return batch.Double(meanOf(v, itself) / 4)
	})},
	{"var_pop", []string{"n"}, ofValues(numberColumn, func(v []batch.Value) batch.Value {
		mean := meanOf(v, itself)
		return batch.Double(meanOf(v, func(x float64) float64 { return (x - mean) * (x - mean) }))
	})},
	{"covar_pop", []string{"n", "o"}, plainCovariance},
	{"min", []string{"s"}, ofValues(textColumn, func(v []batch.Value) batch.Value { return ascending(v)[0] })},
	{"max", []string{"s"}, ofValues(textColumn, func(v []batch.Value) batch.Value { return ascending(v)[len(v)-1] })},
	{"min_by", []string{"s", "n"}, plainBy(-1)},
	{"max_by", []string{"s", "n"}, plainBy(1)},
	{"first", []string{"s", "true"}, ofValues(textColumn, func(v []batch.Value) batch.Value { return v[0] })},
	{"last", []string{"n", "true"}, ofValues(numberColumn, func(v []batch.Value) batch.Value { return v[len(v)-1] })},
	{"last", []string{"s"}, func(rows []batch.Tuple) (x batch.Value) {
		for _, row := range rows {
			x = row[textColumn]
		}
		return x
	}},
	{"collect_list", []string{"s"}, func(rows []batch.Tuple) batch.Value {
		return batch.NestedValue(texts, present(rows, textColumn)...)
	}},
	{"collect_set", []string{"s"}, func(rows []batch.Tuple) batch.Value {
		return batch.NestedValue(texts, slices.Compact(ascending(present(rows, textColumn)))...)
	}},
	{"listagg", []string{"s", "'+'"}, ofValues(textColumn, func(values []batch.Value) batch.Value {
		parts := make([]string, len(values))
		for i, x := range values {
			parts[i] = x.Bytes
		}
		return batch.Str(strings.Join(parts, "+"))
	})},
	{"mode", []string{"s"}, ofValues(textColumn, plainMode)},
	{"median", []string{"n"}, ofValues(numberColumn, func(v []batch.Value) batch.Value {
		v = ascending(v)
		return batch.Double(float64(v[(len(v)-1)/2].Word+v[len(v)/2].Word) / 2)
	})},
	{"percentile_approx", []string{"n", "0.25"}, ofValues(numberColumn, func(v []batch.Value) batch.Value {
		return ascending(v)[int(math.Ceil(float64(len(v))/4))-1]
	})},
}

// byKey splits rows by their key, and keeps their order.
func byKey(rows []batch.Tuple) map[batch.Value][]batch.Tuple {
	groups := map[batch.Value][]batch.Tuple{}
	for _, row := range rows {
		groups[row[keyColumn]] = append(groups[row[keyColumn]], row)
	}
	return groups
}
