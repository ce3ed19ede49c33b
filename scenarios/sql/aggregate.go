package sql

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// argument is the column that a scenario's call reads, or no column.
func argument(call plan.Call) batch.Field {
	if columns := expr.Columns(call.Args...); len(columns) > 0 {
		return columns[0]
	}
	return batch.Field{}
}

// countField carries an average's count beside its sum.
func countField(call plan.Call) batch.Field {
	return batch.Field{Name: call.Result.Name + "_count", Type: batch.Int64.Type()}
}

// stateFields is a node's columns in SQL, where a partial average takes two.
func stateFields(n plan.Node) []batch.Field {
	switch n := n.(type) {
	case *plan.Union:
		return stateFields(n.Inputs[0])
	case *plan.Aggregate:
		fields := n.Fields()
		for _, call := range n.Calls {
			if call.Func == "avg" && n.Phase == plan.Partial {
				fields = append(fields, countField(call))
			}
		}
		return fields
	default:
		return n.Fields()
	}
}

// beneath is the rows that an aggregate groups, and the calls that read them. A combiner is the engine's business.
func beneath(n *plan.Aggregate) (input plan.Node, calls []plan.Call, combined bool) {
	exchange, shuffled := n.Input.(*plan.Exchange)
	if !shuffled {
		return n.Input, n.Calls, true
	}
	if combiner, ok := exchange.Input.(*plan.Aggregate); ok && combiner.Phase == plan.Combine {
		return combiner.Input, combiner.Calls, true
	}
	return exchange.Input, n.Calls, false
}

func (w *writer) aggregate(n *plan.Aggregate) *query {
	input, calls, combined := beneath(n)
	if !combined {
		w.set(Hive, "hive.map.aggr=false")
		w.lacks(Spark, "Spark has no way to turn partial aggregation off, so it shuffles fewer rows than this plan does.")
	}
	// Grouping twice with no shuffle between is how one reducer counts distinct values.
	unique, countsDistinct := n.Input.(*plan.Aggregate)
	if countsDistinct {
		input, calls = beneathDistinct(unique, calls)
		w.lacks(Spark, "Spark always groups by the distinct value first, so it runs this as it runs the rewrite.")
	} else if _, twice := input.(*plan.Aggregate); twice {
		w.set(Hive, "hive.optimize.reducededuplication=false") // It would fold the two shuffles into the skewed one.
	}
	copies, copied := input.(*plan.Expand)
	var q *query
	if copied && n.Phase == plan.Partial {
		q = w.step(w.distinctCopies(copies))
	} else {
		q = w.open(w.query(input), input.Fields()...)
	}
	keys, sets := n.Keys, ""
	if copied && n.Phase != plan.Partial {
		// Hive refuses to aggregate a column that is also a key, so the copy of one gets a step and a name of its own.
		if slices.ContainsFunc(calls, func(c plan.Call) bool {
			return slices.ContainsFunc(copies.Keys, func(key batch.Field) bool { return q.values[key] == q.values[argument(c)] })
		}) {
			q = w.step(q)
		}
		keys, sets = copies.Keys, groupingSets(q, copies)
	}
	before := reading("", nil)
	maps.Copy(before.values, q.values)
	for _, call := range calls {
		w.call(q, before, call, n.Phase == plan.Partial, countsDistinct && call.Distinct)
	}
	if len(keys) > 0 {
		q.clauses = []string{"GROUP BY " + before.list(keys) + sets}
	}
	q.name, q.fields, q.closed, q.bare = []string{"totals", "partial_totals"}[batch.Bit(n.Phase == plan.Partial)], stateFields(n), true, false
	return q
}

// beneathDistinct is beneath for distinct counts, which the engine copies rows and removes duplicates for by itself.
func beneathDistinct(unique *plan.Aggregate, final []plan.Call) (plan.Node, []plan.Call) {
	input, others, _ := beneath(unique)
	if copies, ok := input.(*plan.Expand); ok {
		input = copies.Input
	}
	calls := slices.Clone(final)
	for i, call := range calls {
		if !call.Distinct {
			calls[i], others = others[0], others[1:]
		}
	}
	return input, calls
}

// distinctCopies spells out the copies of each row that let one GROUP BY deduplicate several columns.
func (w *writer) distinctCopies(n *plan.Expand) *query {
	q := w.query(&plan.Replicate{Input: n.Input, Times: expr.Int(len(n.Sets)), Number: n.Number})
	for i, set := range n.Sets {
		for _, f := range set {
			q.set(f, fmt.Sprintf("CASE WHEN %s = %d THEN %s END", q.values[n.Number], i, q.values[f]), true)
		}
	}
	return q
}

func groupingSets(q *query, copies *plan.Expand) string {
	sets := make([]string, len(copies.Sets))
	for i, set := range copies.Sets {
		sets[i] = "(" + q.list(set) + ")"
	}
	q.set(copies.Number, "0", true) // The engine keeps the sets apart by itself.
	return " GROUPING SETS (" + strings.Join(sets, ", ") + ")"
}

func (w *writer) call(q, input *query, call plan.Call, partial, distinct bool) {
	result := call.Result
	function, arg, count := call.Func, input.values[argument(call)], ""
	switch {
	case call.Merge:
		arg, count = input.values[result], "sum("+input.values[countField(call)]+")"
		if function == "count" || function == "avg" {
			function = "sum"
		}
	case arg == "":
		arg = "*"
	case distinct:
		arg = "DISTINCT " + arg
	case function == "avg":
		if count = "count(" + arg + ")"; argument(call).Type.Kind == batch.Decimal || partial {
			arg = w.cast(arg, result.Type, false)
		}
		if partial {
			function = "sum"
		}
	}
	value := fmt.Sprintf("%s(%s)", function, arg)
	switch {
	case call.Func == "avg" && partial:
		q.set(countField(call), count, true)
	case call.Func == "avg" && call.Merge:
		value = fmt.Sprintf("%s / nullif(%s, 0L)", value, count)
	case call.Func == "count" && call.Merge:
		value = "coalesce(" + value + ", 0L)"
	case call.Func == "sum" && call.Merge && result.Type.Kind == batch.Decimal:
		value = w.cast(value, result.Type, false)
	}
	q.set(result, value, true)
}
