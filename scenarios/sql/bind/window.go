package bind

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/expr/function"
	"github.com/skewscope/skewscope/scenarios/plan"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// A windowStep is one call over a window.
type windowStep struct {
	syntax.Span
	call      plan.WindowCall
	key       string // the call's callKey
	partition []expr.Expr
	order     []sortKey
}

// A sortKey is a plan.Order whose value is not yet a column.
type sortKey struct {
	expr            expr.Expr
	desc, nullsLast bool
}

func newSortKey(item syntax.SortItem, e expr.Expr) sortKey {
	return sortKey{e, item.Desc, item.Nulls == "LAST" || item.Nulls == "" && item.Desc}
}

func sortExprs(keys []sortKey) []expr.Expr {
	exprs := make([]expr.Expr, len(keys))
	for i, key := range keys {
		exprs[i] = key.expr
	}
	return exprs
}

func orderOf(keys []sortKey, fields []batch.Field) (order []plan.Order) {
	for i, key := range keys {
		order = append(order, plan.Order{Field: fields[i], Desc: key.desc, NullsLast: key.nullsLast})
	}
	return order
}

func (w *windowStep) sameWindow(other *windowStep) bool {
	return slices.EqualFunc(w.partition, other.partition, expr.Equal) && slices.EqualFunc(w.order, other.order, func(a, b sortKey) bool {
		return a.desc == b.desc && a.nullsLast == b.nullsLast && expr.Equal(a.expr, b.expr)
	})
}

func (c *clause) window(s *syntax.Call) (_ expr.Expr, err error) {
	entry := c.entry(s.Name)
	switch {
	case !c.takesWindows:
		return nil, c.errorf(s, "a window function cannot stand in %s; put it in a subquery", c.name)
	case entry != nil && entry.Class != function.Window && entry.Class != function.Aggregate:
		return nil, c.errorf(s, "%s is not an aggregate or a window function, so it takes no OVER", s.Name)
	case s.Distinct && c.Target.IsSpark() || s.Filter != nil:
		return nil, c.unsupported(s, "DISTINCT or FILTER in a window function")
	}
	over, err := c.namedWindow(s.Over, len(c.windows))
	if err != nil {
		return nil, err
	}
	w := &windowStep{Span: s.Span}
	if w.call.Call, err = c.typedCall(s); err != nil {
		return nil, err
	}
	if err := c.bindWindow(w, over); err != nil {
		return nil, err
	}
	if entry != nil && entry.Class == function.Window && w.order == nil && c.Target.IsSpark() {
		return nil, c.errorf(s, "%s needs ORDER BY in its window", s.Name)
	}
	w.key = callKey(w.call.Call)
	for _, other := range c.steps {
		if o := other.window; o != nil && o.key == w.key && o.call.Frame == w.call.Frame && o.sameWindow(w) {
			return expr.Ref(o.call.Result), nil
		}
	}
	w.call.Result = c.newField(s.Name, w.call.Result.Type)
	c.add(&step{gives: []batch.Field{w.call.Result}, reads: slices.Concat(w.partition, sortExprs(w.order), w.call.Args), window: w})
	return expr.Ref(w.call.Result), nil
}

// namedWindow fills in what a window takes from the one that it names. left bounds a chain of names that has a loop.
func (k *block) namedWindow(w *syntax.Window, left int) (*syntax.Window, error) {
	if w.Base == "" {
		return w, nil
	}
	i := slices.IndexFunc(k.windows, func(n syntax.NamedWindow) bool { return sameName(n.Name.Text, w.Base) })
	if i < 0 || left == 0 {
		return nil, k.errorf(w, "no WINDOW clause defines %s", w.Base)
	}
	base, err := k.namedWindow(k.windows[i].Window, left-1)
	if err != nil {
		return nil, err
	}
	whole := *base
	if w.PartitionBy != nil {
		whole.PartitionBy = w.PartitionBy
	}
	if w.OrderBy != nil {
		whole.OrderBy = w.OrderBy
	}
	if w.Frame != nil {
		whole.Frame = w.Frame
	}
	return &whole, nil
}

func (c *clause) bindWindow(w *windowStep, over *syntax.Window) (err error) {
	if w.partition, err = c.bindAll(over.PartitionBy); err != nil {
		return err
	}
	for _, item := range over.OrderBy {
		e, err := c.Bind(item.Expr)
		if err != nil {
			return err
		}
		w.order = append(w.order, newSortKey(item, e))
	}
	if over.Frame != nil {
		w.call.Frame, err = c.frame(over.Frame, w.order)
	} else if w.order != nil {
		w.call.Frame.To.Kind = plan.CurrentRow
	}
	return err
}

func (b *binder) frame(f *syntax.Frame, order []sortKey) (frame plan.Frame, err error) {
	frame.Rows = f.Rows
	if frame.From, err = b.frameBound(f, f.From, order); err != nil {
		return frame, err
	}
	if frame.To, err = b.frameBound(f, f.To, order); err != nil {
		return frame, err
	}
	from, to := frame.From, frame.To
	switch {
	case from.Kind == plan.Unbounded && f.From.Following, to.Kind == plan.Unbounded && !f.To.Following, startsAfter(from, to):
		return frame, b.errorf(f, "this frame ends before it starts")
	case from.Kind == plan.Unbounded && to.Kind == plan.Unbounded:
		return plan.Frame{}, nil
	case !f.Rows && order == nil:
		return frame, b.errorf(f, "a RANGE frame needs ORDER BY in its window")
	}
	return frame, nil
}

func startsAfter(from, to plan.Bound) bool {
	switch {
	case from.Kind == plan.Following && to.Kind == plan.Following:
		return from.Offset.Type == to.Offset.Type && from.Offset.Compare(to.Offset) > 0
	case from.Kind == plan.Preceding && to.Kind == plan.Preceding:
		return from.Offset.Type == to.Offset.Type && from.Offset.Compare(to.Offset) < 0
	}
	return from.Kind == plan.Following && to.Kind == plan.Preceding
}

func (b *binder) frameBound(f *syntax.Frame, s syntax.Bound, order []sortKey) (plan.Bound, error) {
	bound := plan.Bound{Kind: plan.Preceding}
	switch {
	case s.Current:
		return plan.Bound{Kind: plan.CurrentRow}, nil
	case s.Offset == nil:
		return plan.Bound{Kind: plan.Unbounded}, nil
	case s.Following:
		bound.Kind = plan.Following
	}
	if f.Rows {
		rows, err := b.count(s.Offset, "ROWS")
		bound.Offset = batch.Int(batch.Int32, rows)
		return bound, err
	}
	if len(order) != 1 {
		return bound, b.errorf(f, "a RANGE frame with an offset needs exactly one item in ORDER BY")
	}
	x, err := b.constant(s.Offset, "RANGE")
	if err != nil {
		return bound, err
	}
	switch t := order[0].expr.Type(); {
	case x.Null:
		return bound, b.errorf(s.Offset, "a frame's offset cannot be NULL")
	case t.Numeric() && x.Type.Numeric():
		x, err = b.castValue(x, t)
	case t.Kind == batch.Date && x.Type.Kind == batch.Int32, t.Kind == batch.Opaque:
	case x.Type.Interval() && (t.Kind == batch.Date || t.Instant() || t.Kind == x.Type.Kind):
	default:
		return bound, b.errorf(s.Offset, "a RANGE frame over %s cannot have an offset of type %s", t, x.Type)
	}
	bound.Offset = x
	return bound, b.at(s.Offset, err)
}

// stackWindows stacks a call, together with the others over the same window that wait for no further one.
func (k *block) stackWindows(first *step) error {
	if _, err := k.ready(first.reads...); err != nil || first.done {
		return err
	}
	waiting := func(f batch.Field) bool { return k.isWindow(f) && !k.stepOf[f].done }
	var together []*step
	for _, s := range k.steps {
		if s.window != nil && !s.done && s.window.sameWindow(first.window) && !k.waitsFor(waiting, s.reads...) {
			together = append(together, s)
		}
	}
	w := first.window
	node := &plan.Window{Span: w.Span}
	var keys []expr.Expr
	for _, s := range together {
		s.done = true
		reads, err := k.ready(s.reads...)
		if err != nil {
			return err
		}
		call, n := s.window.call, len(w.partition)+len(w.order)
		keys, call.Args = reads[:n], reads[n:]
		node.Calls = append(node.Calls, call)
	}
	fields := k.keys(w, keys)
	node.Input, node.Partition, node.By = k.node, fields[:len(w.partition)], orderOf(w.order, fields[len(w.partition):])
	k.node = node
	return nil
}
