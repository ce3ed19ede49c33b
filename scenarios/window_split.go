package scenarios

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/plan"
)

func bigint(n int64) expr.Expr          { return expr.Literal{Value: batch.Int(batch.Int64, n)} }
func add(a, b expr.Expr) expr.Expr      { return expr.Arith{Op: "+", Left: a, Right: b} }
func subtract(a, b expr.Expr) expr.Expr { return expr.Arith{Op: "-", Left: a, Right: b} }
func times(a, b expr.Expr) expr.Expr    { return expr.Arith{Op: "*", Left: a, Right: b} }
func div(a, b expr.Expr) expr.Expr      { return expr.Arith{Op: "DIV", Left: a, Right: b} }

func is(a expr.Expr, op string, b expr.Expr) expr.Expr {
	return expr.Compare{Op: op, Left: a, Right: b}
}

func atLeastOne(n expr.Expr) expr.Expr {
	return expr.If{Cond: is(n, "<", bigint(1)), Then: bigint(1), Else: n}
}

func fraction(part, whole expr.Expr) expr.Expr {
	return expr.Arith{Op: "/", Left: expr.As(part, batch.Float64.Type()), Right: expr.As(whole, batch.Float64.Type())}
}

// A splitWindow computes a window over pieces of each hot partition, and then mends the results.
//
// Pieces are cut on the first order key, so peers stay together. A second, small window runs over the rows at the
// pieces' edges. It gives each piece the number of rows before it, and each edge row its neighbours in other pieces.
type splitWindow struct {
	*planner
	group, piece batch.Field  // the hot partition's number, from 1, and the piece's; both are 0 for other partitions
	local        *plan.Window // over each piece
	edges        *plan.Window
	row, size    expr.Expr // within the piece

	perPiece, perEdge []plan.Column // what is carried back to the rows
	ends              []plan.Column // what the edge rows sum
	reach             int64         // the furthest that lag or lead looks
}

func rangeSplit(p *planner) (plan.Node, error) {
	o, hot := &p.order, p.hotKeysOf(p.Key)
	if len(o.partition) == 0 {
		hot.keys, hot.factor = []batch.Tuple{{}}, float64(p.Reducers)
	} else if hot.nulls = hot.nulls && len(o.partition) == 1; p.Key == nil {
		return nil, skip("the partition is computed, so the profile cannot find its hot values")
	} else if p.noteHot(hot); hot.empty() {
		return p.windowed(p.rows()), nil
	}
	bounds, err := p.cuts(p.salts(hot.factor))
	if err != nil {
		return nil, err
	}
	w := &splitWindow{planner: p}
	w.cut(hot, bounds)
	answer := plan.Keep(plan.FieldsOf(p.selected))
	for _, call := range o.calls {
		answer = append(answer, plan.Column{Name: call.Result.Name, Expr: w.mend(call)})
	}
	return plan.Select(w.assemble(), answer...), nil
}

// cuts samples up to n-1 values of the first order key. Any cuts give the right answer; even ones give a fast one.
func (p *planner) cuts(n int) ([]batch.Value, error) {
	in, key := p.inputs[0], p.selectedAs(plan.OrderFields(p.order.by[:1]))[0].Expr
	sample, err := p.head(in, expr.Columns(key))
	if err != nil {
		return nil, err
	}
	column, err := expr.Env{Session: expr.Session{Target: p.Target}, Input: sample.fields}.Compile(key)(sample.Batch)
	if err != nil {
		return nil, err
	}
	var values, bounds []batch.Value
	for i := range sample.Len {
		if !column.IsNull(i) {
			values = append(values, column.Value(i))
		}
	}
	if len(values) == 0 {
		return nil, skip("the first order key has no values to cut at")
	}
	slices.SortFunc(values, batch.Value.Compare)
	for i := range max(n-1, 1) {
		bounds = append(bounds, values[(i+1)*len(values)/max(n, 2)])
	}
	return slices.Compact(bounds), nil
}

func (w *splitWindow) cut(hot hotSet, bounds []batch.Value) {
	o, first := &w.order, w.order.by[0]
	number, groups := bigint(0), int64(0)
	numberAs := func(cond expr.Expr) {
		if groups++; cond == nil {
			number = bigint(groups)
		} else {
			number = expr.If{Cond: cond, Then: bigint(groups), Else: number}
		}
	}
	for _, key := range hot.keys {
		var equal expr.Expr
		for i, x := range key {
			equal = expr.And(equal, is(expr.Ref(o.partition[i]), "=", expr.Literal{Value: x}))
		}
		numberAs(equal)
	}
	if hot.nulls {
		numberAs(expr.AnyNull(expr.Refs(o.partition)))
	}
	// Bands rise with the order. NULLs join the band at their end.
	last, band := bigint(int64(len(bounds))), expr.As(expr.Band{Arg: expr.Ref(first.Field), Bounds: bounds}, batch.Int64.Type())
	if first.Desc {
		band = subtract(last, band)
	}
	if first.Desc != first.NullsLast {
		band = expr.If{Cond: expr.IsNull{Arg: expr.Ref(first.Field)}, Then: bigint(int64(len(bounds) * batch.Bit(first.NullsLast))), Else: band}
	}
	group := plan.Column{Name: w.spare("hot_partition"), Expr: number}
	w.group = group.Field()
	piece := plan.Column{Name: w.spare("piece"), Expr: expr.If{
		Cond: is(expr.Ref(w.group), ">", bigint(0)), Then: add(times(expr.Ref(w.group), bigint(int64(len(bounds)+1))), band), Else: bigint(0),
	}}
	w.piece = piece.Field()
	pieces := append(slices.Clip(o.partition), w.piece)
	w.local = &plan.Window{Input: plan.ShuffleBy(plan.With(plan.With(w.rows(), group), piece), pieces...), Partition: pieces, By: o.by, Ties: o.ties}
	w.row, w.size = w.within(running("row_number"), "row"), w.within(overAll("count"), "rows")
	w.edges = &plan.Window{Partition: []batch.Field{w.group}, By: plan.Ascending([]batch.Field{w.piece, w.local.Calls[0].Result})}
}

func (w *splitWindow) addCall(to *plan.Window, call plan.WindowCall, name string) expr.Expr {
	call.Result.Name = w.spare(name)
	if !slices.ContainsFunc(to.Calls, func(other plan.WindowCall) bool { return other.Result == call.Result }) {
		to.Calls = append(to.Calls, call)
	}
	return expr.Ref(call.Result)
}

// within is a function over the row's own piece.
func (w *splitWindow) within(call plan.WindowCall, name string) expr.Expr {
	return w.addCall(w.local, call, "piece_"+name)
}

// carry brings a value from the edge rows back to the others. It is NULL for rows outside the hot partitions.
func (w *splitWindow) carry(to *[]plan.Column, name string, e expr.Expr) expr.Expr {
	c := plan.Column{Name: w.spare(name), Expr: e}
	if !slices.ContainsFunc(*to, func(other plan.Column) bool { return other.Name == c.Name }) {
		*to = append(*to, c)
	}
	return expr.Ref(c.Field())
}

func (w *splitWindow) ifHot(hot, other expr.Expr) expr.Expr {
	return expr.If{Cond: is(expr.Ref(w.group), ">", bigint(0)), Then: hot, Else: other}
}

// before is the sum, over the earlier pieces, of what a counter reaches at each one's last row.
func (w *splitWindow) before(counter expr.Expr, name string) (earlier expr.Expr, total plan.WindowCall) {
	atEnd := w.carry(&w.ends, name+"_at_end", expr.If{Cond: is(w.row, "=", w.size), Then: counter, Else: bigint(0)})
	soFar := w.addCall(w.edges, running("sum", atEnd), name+"_so_far")
	return w.ifHot(w.carry(&w.perPiece, name+"_before", subtract(soFar, atEnd)), bigint(0)), overAll("sum", atEnd)
}

// mend gives a call's value over the whole partition.
func (w *splitWindow) mend(call plan.WindowCall) expr.Expr {
	one := bigint(1)
	offset, sum := w.before(w.row, "rows")
	total := w.ifHot(w.carry(&w.perPiece, "rows_in_all", w.addCall(w.edges, sum, "rows_total")), w.size)
	switch call.Func {
	case "row_number":
		return add(offset, w.row)
	case "rank":
		return add(offset, w.within(call, call.Result.Name))
	case "dense_rank":
		dense := w.within(call, call.Result.Name)
		earlier, _ := w.before(dense, call.Result.Name)
		return add(earlier, dense)
	case "percent_rank":
		return fraction(subtract(add(offset, w.within(running("rank"), "first_peer")), one), atLeastOne(subtract(total, one)))
	case "cume_dist":
		return fraction(add(offset, w.within(running("count"), "last_peer")), total)
	case "ntile":
		index, size := subtract(add(offset, w.row), one), div(total, bigint(numberOf(call)))
		larger := expr.Arith{Op: "%", Left: total, Right: bigint(numberOf(call))}
		return add(expr.If{
			Cond: is(index, "<", times(larger, add(size, one))), Then: div(index, add(size, one)), Else: div(subtract(index, larger), atLeastOne(size)),
		}, one)
	case "first_value":
		return w.ifHot(w.carry(&w.perPiece, "hot_"+call.Result.Name, w.addCall(w.edges, call, "edge_"+call.Result.Name)), w.within(call, call.Result.Name))
	case "lag", "lead":
		w.reach = max(w.reach, numberOf(call))
		beyond := is(w.row, "<=", bigint(numberOf(call)))
		if call.Func == "lead" {
			beyond = is(add(w.row, bigint(numberOf(call))), ">", w.size)
		}
		return expr.If{Cond: beyond, Then: w.carry(&w.perEdge, "hot_"+call.Result.Name, w.addCall(w.edges, call, "edge_"+call.Result.Name)), Else: w.within(call, call.Result.Name)}
	}
	return w.within(call, call.Result.Name) // last_value is among the row's own peers.
}

// assemble joins what the edge rows found back to every row. The rows within reach of a cut have all their
// neighbours among the edge rows.
func (w *splitWindow) assemble() plan.Node {
	reach := bigint(max(w.reach, 1))
	atEdge := expr.And(is(expr.Ref(w.group), ">", bigint(0)), expr.Or(is(w.row, "<=", reach), is(add(w.row, reach), ">", w.size)))
	w.edges.Input = plan.ShuffleBy(plan.With(plan.Where(w.local, atEdge), w.ends...), w.group)
	var rows plan.Node = w.local
	attach := func(from plan.Node, columns []plan.Column, prefix string, key ...batch.Field) {
		theirs := make([]plan.Column, len(key))
		for i, f := range key {
			theirs[i] = plan.Column{Name: w.spare(prefix + f.Name), Expr: expr.Ref(f)}
		}
		small := &plan.Exchange{Input: plan.Select(from, append(theirs, columns...)...), Spread: plan.Broadcast}
		rows = &plan.Join{Inputs: [2]plan.Node{rows, small}, Keys: [2][]batch.Field{key, plan.FieldsOf(theirs)}, How: target.Left, Build: target.RightSide, Flat: true}
	}
	attach(plan.Where(w.edges, is(w.row, "=", w.size)), w.perPiece, "of_", w.piece)
	if len(w.perEdge) > 0 {
		attach(w.edges, w.perEdge, "at_", w.piece, w.local.Calls[0].Result)
	}
	return rows
}
