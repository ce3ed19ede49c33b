package function

import (
	"cmp"
	"fmt"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/calendar"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	register(nestedGroup, onNested("sequence", "start, stop[, step]", 2, 3, bindSequence, makeSequence))
}

func bindSequence(s expr.Session, args []expr.Expr) (_ []expr.Expr, result batch.Type, err error) {
	alike := args
	if len(args) == 3 && args[2].Type().Interval() {
		alike = args[:2]
	}
	t, err := unifyEvery(s, alike, 0, 1)
	if err != nil {
		return nil, result, err
	}
	ofNumbers := t.Integer() && len(alike) == len(args)
	ofTimes := (t == dateType || t.Instant()) && len(alike) == 2
	if !ofNumbers && !ofTimes {
		return nil, result, fmt.Errorf("it takes integers, or dates or timestamps with an interval, not %v", expr.Types(args))
	}
	return args, batch.ArrayOf(t), nil
}

func makeSequence(r *nestedRow) error {
	t, start, stop := r.Args[0].Type, r.Int(0), r.Int(1)
	step := int64(1)
	if len(r.Args) == 3 {
		step = r.Int(2)
	} else if !t.Integer() {
		step = calendar.Day
	}
	if len(r.Args) < 3 && start > stop {
		step = -step
	}
	switch {
	case t.Integer():
		return evenSequence(r, step)
	case len(r.Args) == 3 && r.Args[2].Type.Kind == batch.YearMonth && step != 0:
		return calendarSequence(r, timeStep{months: step})
	case t == dateType && step/calendar.Day == 0:
		return r.fails("INVALID_PARAMETER_VALUE", "the step between dates must be at least a day")
	case t == dateType && step%calendar.Day == 0:
		return evenSequence(r, step/calendar.Day)
	case step/calendar.Day == 0:
		return evenSequence(r, step)
	}
	return calendarSequence(r, timeStep{days: step / calendar.Day, micros: step % calendar.Day})
}

func (r *nestedRow) checkDirection(step int64) error {
	start, stop := r.Int(0), r.Int(1)
	if start < stop && step <= 0 || start > stop && step >= 0 {
		return r.fails("ILLEGAL_SEQUENCE_BOUNDARIES", fmt.Sprintf("the step does not lead from %s to %s", r.Value(0), r.Value(1)))
	}
	return nil
}

func (r *nestedRow) addWord(word int64) {
	r.buf = batch.AppendElement(r.buf, batch.Int(batch.Int64, word)) // Every kind of word but a float has the same form.
}

func evenSequence(r *nestedRow, step int64) error {
	if err := r.checkDirection(step); err != nil {
		return err
	}
	start, stop := r.Int(0), r.Int(1)
	distance, stride := uint64(stop-start), uint64(step)
	if step < 0 {
		distance, stride = -distance, -stride
	}
	steps := distance / max(stride, 1)
	if steps >= maxMadeElements {
		return r.tooManyElements()
	}
	for i := range int64(steps) + 1 {
		r.addWord(start + i*step)
	}
	return r.finish()
}

// calendarSequence takes each element from the start, so that a short month does not shift those after it.
func calendarSequence(r *nestedRow, step timeStep) error {
	direction := step.months + step.days
	if err := r.checkDirection(direction); err != nil {
		return err
	}
	t, start, stop := r.Args[0].Type, r.Int(0), r.Int(1)
	zone := r.zoneOf(t)
	if t == dateType {
		var startErr, stopErr error
		start, startErr = r.instantAt(midnight(start), zone)
		stop, stopErr = r.instantAt(midnight(stop), zone)
		if err := cmp.Or(startErr, stopErr); err != nil {
			return err
		}
	}
	for i := range int64(maxMadeElements + 1) {
		at, ok := step.from(start, i, zone)
		if !ok {
			return r.timestampOverflow()
		}
		// Going down, Spark overshoots by up to a microsecond.
		if direction > 0 && at > stop || direction < 0 && at < stop-1 {
			return r.finish()
		}
		if t == dateType {
			at, _ = calendar.Split(calendar.ToLocal(at, zone))
		}
		r.addWord(at)
	}
	return r.tooManyElements()
}
