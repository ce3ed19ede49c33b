package scalar

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

func (s *Scope) literal(n *syntax.Literal) (expr.Expr, error) {
	switch n.Kind {
	case syntax.BoolLiteral:
		return expr.Bool(strings.EqualFold(n.Text, "true")), nil
	case syntax.NumberLiteral:
		x, err := s.number(strings.ToUpper(n.Text))
		return expr.Literal{Value: x}, err
	case syntax.StringLiteral:
		return expr.Literal{Value: batch.Str(n.Text)}, nil
	case syntax.BinaryLiteral:
		return expr.Literal{Value: batch.Value{Type: batch.Binary.Type(), Bytes: n.Text}}, nil
	default:
		return expr.Null(batch.Type{}), nil
	}
}

var suffixes = map[string]batch.Kind{"Y": batch.Int8, "S": batch.Int16, "L": batch.Int64, "F": batch.Float32, "D": batch.Float64}

// number types a constant by its suffix. Without one it is an int, a bigint, a decimal, or a double if it has an exponent.
func (s *Scope) number(written string) (batch.Value, error) {
	digits := strings.TrimRight(written, "YSLFBD")
	suffix := written[len(digits):]
	if kind, ok := suffixes[suffix]; ok {
		return batch.ParseValue(kind.Type(), digits)
	}
	if suffix == "" && strings.Contains(digits, "E") {
		return batch.ParseValue(batch.Float64.Type(), digits)
	}
	for _, kind := range []batch.Kind{batch.Int32, batch.Int64} {
		// Hive reads the sign apart from the digits, so the least int is a bigint.
		x, err := batch.ParseValue(kind.Type(), digits)
		least := !s.Session.Target.IsSpark() && x.Word == math.MinInt64>>(64-kind.Type().Bits())
		if err == nil && suffix == "" && !least {
			return x, nil
		}
	}
	return s.decimal(digits)
}

func (s *Scope) decimal(digits string) (batch.Value, error) {
	if !s.Session.Target.IsSpark() && strings.Contains(digits, ".") && !strings.Contains(digits, "E") {
		digits = strings.TrimRight(digits, "0") // Hive drops the zeros that end a fraction.
		if strings.Trim(digits, "-.") == "" {
			digits = "0"
		}
	}
	d, err := decimal.NewFromString(digits)
	scale := max(-int(d.Exponent()), 0)
	precision := max(d.NumDigits()+max(int(d.Exponent()), 0), scale)
	if err != nil || precision > batch.MaxPrecision {
		return batch.Value{}, fmt.Errorf("the number %s has more than a decimal's %d digits", digits, batch.MaxPrecision)
	}
	return batch.ParseValue(batch.DecimalType(precision, scale), digits)
}

func (s *Scope) typed(n *syntax.Typed) (expr.Expr, error) {
	session := s.Session
	if strings.HasSuffix(n.Text, "Z") { // This is how plans print an instant, whatever their target.
		session.Target = target.Spark
	}
	e, err := session.Cast(expr.Literal{Value: batch.Str(n.Text)}, n.Type.Type(), false)
	if err != nil {
		return nil, err
	}
	if constant, ok := e.(expr.Literal); !ok || constant.Value.Null {
		return nil, fmt.Errorf("%q is not a valid %s", n.Text, n.Type.Type())
	}
	return e, nil
}

func (s *Scope) interval(n *syntax.Interval) (expr.Expr, error) {
	var words []string
	for _, part := range n.Parts {
		if part.To != "" && len(n.Parts) > 1 {
			return nil, errors.New("an interval with TO can have only one part")
		}
		words = append(words, part.Value, part.From)
	}
	x, err := target.ParseIntervalUnits(strings.Join(words, " "))
	if first := n.Parts[0]; first.To != "" {
		x, err = target.ParseIntervalRange(first.Value, first.From, first.To)
	}
	if err == nil && !s.Session.Target.IsSpark() { // Hive has only the two widest types.
		x.Type = x.Type.WidestInterval()
	}
	return expr.Literal{Value: x}, err
}
