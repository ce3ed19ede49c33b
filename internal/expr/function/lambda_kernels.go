package function

import (
	"fmt"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/text"
)

// An applier computes a lambda for many sets of parameters, a batch at a time.
type applier struct {
	eval     expr.Eval
	input    *batch.Batch
	params   int
	captured []*batch.Vector // the outer columns, with a value for each of the call's rows
	rows     []int32         // the call's row for each row of input
	size     int64           // of the outer values that input will repeat
	results  *batch.Vector   // one for each call of add since start, once flush has been called
}

func newApplier(env expr.Env, l expr.Lambda) *applier {
	env.Input = l.Input
	return &applier{
		eval: env.Compile(l.Body), input: batch.New(batch.Types(l.Input), env.Mem), params: len(l.Names),
		results: batch.NewVector(l.Body.Type(), env.Mem),
	}
}

// start forgets the results so far. args is the call's operands.
func (a *applier) start(args []*batch.Vector) {
	a.captured = args[len(args)-(len(a.input.Cols)-a.params):]
	a.results.Reset()
	a.clearInput()
}

func (a *applier) clearInput() {
	a.input.Reset()
	a.rows, a.size = a.rows[:0], 0
}

// add applies the lambda in one of the call's rows. A parameter past those given is the index.
func (a *applier) add(row, index int, params ...element) error {
	for i, param := range params {
		a.input.Cols[i].TakeElement(param)
	}
	if a.params > len(params) {
		a.input.Cols[len(params)].AppendWord(int64(index))
	}
	a.rows = append(a.rows, int32(row))
	for _, column := range a.captured {
		a.size += column.Size(row, row+1)
	}
	if len(a.rows) < batch.Rows && a.size < MaxValueBytes {
		return nil
	}
	return a.flush()
}

func (a *applier) flush() error {
	if len(a.rows) == 0 {
		return nil
	}
	for i, column := range a.captured {
		a.input.Cols[a.params+i].AppendRows(column, a.rows)
	}
	a.input.Len = len(a.rows)
	v, err := a.eval(a.input)
	if err != nil {
		return err
	}
	if a.results.Size(0, a.results.Len())+v.Size(0, v.Len()) > maxBatchBytes {
		return fmt.Errorf("a lambda gives more than %s for one batch of rows, which is skewscope's limit", text.Size(maxBatchBytes))
	}
	a.results.Append(v)
	a.clearInput()
	return nil
}

// A feeder applies the lambda to the parts of one row's collections.
type feeder func(r *nestedRow, a *applier) error

// A builder makes a row's result from the lambda's results, which are rows lo to hi-1.
type builder func(r *nestedRow, results *batch.Vector, lo, hi int) error

// overAll is the kernel of a function that applies its lambda to every element. It does so for a whole batch at once.
func overAll(feed feeder, build builder) kernelMaker {
	return func(env expr.Env, call expr.Call, out *batch.Vector) expr.Kernel {
		a, r := newApplier(env, call.Lambdas[0]), newNestedRow(env, call, out)
		flatten := batch.Flattener(expr.Types(call.Args), env.Mem)
		var starts []int
		return func(args *batch.Batch) (*batch.Vector, error) {
			r.Args, starts = flatten(args).Cols, append(starts[:0], 0)
			collections := batch.Of(r.Args[:len(r.Args)-call.Lambdas[0].Captured()]...)
			a.start(r.Args)
			for r.I = 0; r.I < args.Len; r.I++ {
				if !collections.AnyNull(r.I) {
					if err := feed(r, a); err != nil {
						return nil, err
					}
				}
				starts = append(starts, a.results.Len()+len(a.rows))
			}
			if err := a.flush(); err != nil {
				return nil, err
			}
			return r.forEach(args.Len, func() error {
				if collections.AnyNull(r.I) {
					return r.putNull()
				}
				return build(r, a.results, starts[r.I], starts[r.I+1])
			})
		}
	}
}

func newNestedRow(env expr.Env, call expr.Call, out *batch.Vector) *nestedRow {
	c := &invocation{Row: &expr.Row{Out: out}, env: env, name: call.Func.Name}
	return &nestedRow{invocation: c, lists: make([][]element, len(call.Args))}
}

// forEach fills the result with a value for each row.
func (r *nestedRow) forEach(rows int, compute func() error) (*batch.Vector, error) {
	r.Out.Reset()
	for r.I = 0; r.I < rows; r.I++ {
		r.buf = r.buf[:0]
		if err := compute(); err != nil {
			return nil, err
		}
	}
	return r.Out, nil
}

func feedElements(r *nestedRow, a *applier) error {
	for i, e := range r.elements(0) {
		if err := a.add(r.I, i, e); err != nil {
			return err
		}
	}
	return nil
}

func feedEntries(r *nestedRow, a *applier) error {
	for entry := range slices.Chunk(r.elements(0), 2) {
		if err := a.add(r.I, 0, entry...); err != nil {
			return err
		}
	}
	return nil
}

func feedZipped(r *nestedRow, a *applier) error {
	left, right := r.elements(0), r.elements(1)
	for i := range max(len(left), len(right)) {
		if err := a.add(r.I, i, elementOrNull(left, i), elementOrNull(right, i)); err != nil {
			return err
		}
	}
	return nil
}

func collectResults(r *nestedRow, results *batch.Vector, lo, hi int) error {
	for i := lo; i < hi; i++ {
		r.buf = results.AppendElement(r.buf, i)
	}
	return r.finish()
}

// keepPassing keeps the elements of an array, or the entries of a map, for which the lambda is true.
func keepPassing(r *nestedRow, results *batch.Vector, lo, hi int) error {
	parts, width := r.elements(0), len(r.Out.Type.Parts())
	for i, passes := range results.Words[lo:hi] {
		if passes == 1 {
			r.add(parts[i*width : (i+1)*width]...)
		}
	}
	return r.finish()
}

// replaceParts replaces a map's keys (0) or its values (1).
func replaceParts(part int) builder {
	return func(r *nestedRow, results *batch.Vector, lo, _ int) error {
		for i, e := range r.elements(0) {
			if i%2 == part {
				r.buf = results.AppendElement(r.buf, lo+i/2)
			} else {
				r.add(e)
			}
		}
		return r.finishMap()
	}
}

// A walker takes the first element of every row's array, then the second, and so on. It serves the functions in which
// an element's turn depends on those before it.
type walker struct {
	*applier
	rest   [][]byte // what is left of each row's array
	active []int
}

// walk calls feed with each row's next element, and then take with the position of the lambda's result.
// A row goes on while take returns true.
func (w *walker) walk(args *batch.Batch, feed func(row int, e element) error, take func(row, result int) bool) error {
	arrays := args.Cols[0]
	w.rest, w.active = w.rest[:0], w.active[:0]
	for row := range args.Len {
		w.rest, w.active = append(w.rest, arrays.Bytes(row)), append(w.active, row)
	}
	for len(w.active) > 0 {
		w.active = slices.DeleteFunc(w.active, func(row int) bool { return len(w.rest[row]) == 0 })
		w.start(args.Cols)
		for _, row := range w.active {
			size := batch.ElementSize(arrays.Type.Part(0), w.rest[row])
			if err := feed(row, w.rest[row][:size]); err != nil {
				return err
			}
			w.rest[row] = w.rest[row][size:]
		}
		if err := w.flush(); err != nil {
			return err
		}
		for result, row := range w.active {
			if !take(row, result) {
				w.rest[row] = nil
			}
		}
	}
	return nil
}

// quantifierKernel stops at the first element for which the lambda gives the deciding value, as a later one might fail.
func quantifierKernel(deciding bool) kernelMaker {
	return func(env expr.Env, call expr.Call, out *batch.Vector) expr.Kernel {
		w, r := &walker{applier: newApplier(env, call.Lambdas[0])}, newNestedRow(env, call, out)
		flatten := batch.Flattener(expr.Types(call.Args), env.Mem)
		return func(args *batch.Batch) (*batch.Vector, error) {
			args = flatten(args)
			decided, unknown := make([]bool, args.Len), make([]bool, args.Len)
			feed := func(row int, e element) error { return w.add(row, 0, e) }
			err := w.walk(args, feed, func(row, result int) bool {
				if w.results.IsNull(result) {
					unknown[row] = true
				} else {
					decided[row] = w.results.Words[result] == int64(batch.Bit(deciding))
				}
				return !decided[row]
			})
			if err != nil {
				return nil, err
			}
			return r.forEach(args.Len, func() error {
				if args.Cols[0].IsNull(r.I) || unknown[r.I] && !decided[r.I] {
					return r.putNull()
				}
				return r.putBool(decided[r.I] == deciding)
			})
		}
	}
}

func foldKernel(env expr.Env, call expr.Call, out *batch.Vector) expr.Kernel {
	w, r := &walker{applier: newApplier(env, call.Lambdas[0])}, newNestedRow(env, call, out)
	flatten := batch.Flattener(expr.Types(call.Args), env.Mem)
	var finish *applier
	if len(call.Lambdas) > 1 {
		finish = newApplier(env, call.Lambdas[1])
	}
	var totals []element
	return func(args *batch.Batch) (*batch.Vector, error) {
		args = flatten(args)
		totals = slices.Grow(totals[:0], args.Len)[:args.Len]
		for row := range totals {
			totals[row] = args.Cols[1].AppendElement(totals[row][:0], row)
		}
		feed := func(row int, e element) error { return w.add(row, 0, totals[row], e) }
		err := w.walk(args, feed, func(row, result int) bool {
			totals[row] = w.results.AppendElement(totals[row][:0], result)
			return true
		})
		if err == nil && finish != nil {
			err = finishTotals(finish, args, totals)
		}
		if err != nil {
			return nil, err
		}
		return r.forEach(args.Len, func() error {
			if args.Cols[0].IsNull(r.I) {
				return r.putNull()
			}
			return r.give(totals[r.I])
		})
	}
}

// finishTotals replaces the total of each row that has an array by what the lambda makes of it.
func finishTotals(finish *applier, args *batch.Batch, totals []element) error {
	finish.start(args.Cols)
	var rows []int
	for row, total := range totals {
		if args.Cols[0].IsNull(row) {
			continue
		}
		if err := finish.add(row, 0, total); err != nil {
			return err
		}
		rows = append(rows, row)
	}
	if err := finish.flush(); err != nil {
		return err
	}
	for result, row := range rows {
		totals[row] = finish.results.AppendElement(totals[row][:0], result)
	}
	return nil
}

// prepareSortBy computes the lambda for one pair at a time, since each answer decides which pair is next.
func prepareSortBy(env expr.Env, call expr.Call) func(*nestedRow) error {
	a := newApplier(env, call.Lambdas[0])
	return func(r *nestedRow) (err error) {
		if r.IsNull(0) {
			return r.putNull()
		}
		list := r.elements(0)
		slices.SortStableFunc(list, func(left, right element) (order int) {
			if err == nil {
				order, err = compareBy(r, a, left, right)
			}
			return order
		})
		if err != nil {
			return err
		}
		return r.finish(list...)
	}
}

func compareBy(r *nestedRow, a *applier, left, right element) (int, error) {
	a.start(r.Args)
	if err := a.add(r.I, 0, left, right); err != nil {
		return 0, err
	}
	if err := a.flush(); err != nil {
		return 0, err
	}
	if a.results.IsNull(0) {
		return 0, r.fails("COMPARATOR_RETURNS_NULL", "the lambda gives NULL")
	}
	return int(a.results.Words[0]), nil
}
