package expr

import (
	"fmt"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/calendar"
	"github.com/skewscope/skewscope/internal/target"
)

// Caster casts values as the session does.
func (s Session) Caster(try bool) target.Caster {
	return target.Caster{Target: s.Target, Zone: s.Location(), Now: s.Now, Try: try}
}

// Cast is CAST or TRY_CAST. It fails if the target has no such cast.
func (s Session) Cast(e Expr, to batch.Type, try bool) (Expr, error) {
	if isOpaque(e) {
		return Unknown{Form: "CAST(%s AS " + quoteForm(TypeSQL(to)) + ")", Args: []Expr{e}}, nil
	}
	if !s.Caster(try).CanCast(e.Type(), to) {
		return nil, fmt.Errorf("cannot cast %s to %s%s", e.Type(), to, s.asModelled())
	}
	if x, ok := s.namedTime(e, to); ok {
		return Literal{x}, nil
	}
	if s.roundsForText(e.Type(), to) {
		e = s.convert(e, hiveDecimal, false)
	}
	return s.convert(e, to, try), nil
}

// hiveDecimal is the type through which Hive passes a decimal that CAST makes a string.
var hiveDecimal = batch.DecimalType(batch.MaxPrecision, 18)

func (s Session) roundsForText(from, to batch.Type) bool {
	return !s.Target.IsSpark() && from.Kind == batch.Decimal && to.Text() && !target.Widens(from, hiveDecimal)
}

// castUnasked is Cast where the SQL has none.
func (s Session) castUnasked(e Expr, to batch.Type) (Expr, error) {
	if s.roundsForText(e.Type(), to) {
		return nil, fmt.Errorf("how Hive takes a %s as a string here is not modelled; cast it first", e.Type())
	}
	return s.Cast(e, to, false)
}

// asModelled ends a refusal with a word that Hive itself might not refuse.
func (s Session) asModelled() string {
	if s.Target.IsSpark() {
		return ""
	}
	return " in Hive, as skewscope models it"
}

// convert is Cast for types that are known to have one.
func (s Session) convert(e Expr, to batch.Type, try bool) Expr {
	if e.Type() == to {
		return s.foldCast(e)
	}
	return s.Fold(Cast{Arg: s.foldCast(e), To: to, Try: try})
}

// foldCast drops a cast to the same type, which only marks an integer constant as one that was not written out.
func (s Session) foldCast(e Expr) Expr {
	if cast, ok := e.(Cast); ok && cast.To == cast.Arg.Type() && cast.Length == 0 {
		return cast.Arg
	}
	return e
}

var daysFromToday = map[string]int64{"yesterday": -1, "today": 0, "tomorrow": 1}

// namedTime reads the words that Spark takes for a date or a timestamp, but only in a constant.
func (s Session) namedTime(e Expr, to batch.Type) (batch.Value, bool) {
	constant, ok := e.(Literal)
	if !ok || e.Type().Kind != batch.String || !dated(to) || !s.Target.IsSpark() {
		return batch.Value{}, false
	}
	word, now := strings.ToLower(strings.TrimSpace(constant.Value.Bytes)), s.Now.UnixMicro()
	today, _ := calendar.Split(calendar.ToLocal(now, s.Location()))
	days, isDay := daysFromToday[word]
	var x batch.Value
	switch {
	case isDay:
		x = batch.Int(batch.Date, today+days)
	case word == "now":
		x = batch.Int(batch.Timestamp, now)
	case word == "epoch":
		x = batch.Value{Type: to}
	default:
		return x, false
	}
	x, _ = s.Caster(false).CastValue(x, to) // Any date near now fits.
	return x, true
}

// CastToLength is a cast to char or varchar. Hive cuts the text to the length, and Spark makes it a plain string.
func (s Session) CastToLength(e Expr, to batch.Type, length int, try bool) (Expr, error) {
	e, err := s.Cast(e, str, try)
	if err != nil || s.Target.IsSpark() || isOpaque(e) {
		return e, err
	}
	return s.Fold(Cast{Arg: e, To: to, Length: length}), nil
}

// Implicit casts a function's argument to the type that it wants, if the target does so unasked.
func (s Session) Implicit(e Expr, to batch.Type) (Expr, error) {
	if !isOpaque(e) && !s.Target.CastsUnasked(e.Type(), to) {
		return nil, fmt.Errorf("expected %s, not %s; cast it first", to, e.Type())
	}
	return s.castUnasked(e, to)
}

// Common is the type in which values meet in CASE, coalesce, an array, UNION or VALUES. It is Opaque if any of them is.
func (s Session) Common(types ...batch.Type) (common batch.Type, err error) {
	for _, t := range types {
		if t.Kind == batch.Opaque {
			return t, nil
		}
		// With ANSI off strings go first, since types that have nothing else in common meet in them.
		if t.Kind == batch.String && common.Kind == batch.Null && !s.Target.ANSI() {
			common = t
		}
	}
	for _, t := range types {
		if common, err = s.Target.WiderType(common, t); err != nil {
			return common, err
		}
	}
	return common, nil
}

// Unify casts expressions, none of them Opaque, to their Common type.
func (s Session) Unify(args []Expr) ([]Expr, error) {
	common, err := s.Common(Types(args)...)
	if err != nil {
		return nil, err
	}
	return s.castAll(args, common)
}

func (s Session) castAll(args []Expr, to batch.Type) (_ []Expr, err error) {
	cast := make([]Expr, len(args))
	for i, arg := range args {
		if cast[i], err = s.castUnasked(arg, to); err != nil {
			return nil, err
		}
	}
	return cast, nil
}

// Condition checks that e is true or false. An Opaque expression is returned as it is.
func (s Session) Condition(e Expr) (Expr, error) {
	switch t := e.Type(); {
	case t.Kind == batch.Opaque:
		return e, nil
	case t != boolean && t.Kind != batch.Null:
		return nil, fmt.Errorf("expected a condition, not a value of type %s", t)
	}
	return s.convert(e, boolean, false), nil
}

// typeBeside is the type that an operand counts as beside one of another type. Beside a decimal, an integer constant
// has only the digits that it is written with.
func (s Session) typeBeside(e Expr, other batch.Type) batch.Type {
	t := e.Type()
	if !t.Integer() || other.Kind != batch.Decimal {
		return t
	}
	if constant, ok := e.(Literal); ok && !constant.Value.Null && (t.Kind != batch.Int8 || !s.Target.IsSpark()) {
		return batch.DecimalType(len(strings.TrimPrefix(constant.Value.String(), "-")), 0)
	}
	return s.Target.AsDecimal(t)
}

func dated(t batch.Type) bool { return t.Kind == batch.Date || t.Instant() }

func isText(t batch.Type) bool { return t.Text() && t.Kind != batch.Binary }

func isOpaque(e Expr) bool { return e.Type().Kind == batch.Opaque }
