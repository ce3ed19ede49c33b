package syntax

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
)

var typedKinds = map[string]batch.Kind{
	"DATE": batch.Date, "TIME": batch.Time,
	"TIMESTAMP": batch.Timestamp, "TIMESTAMP_LTZ": batch.Timestamp, "TIMESTAMP_NTZ": batch.TimestampNTZ,
}

// constant returns nil if no constant is next.
func (p *parser) constant() Expr {
	token, next := p.peek(), p.ahead(1)
	kind, isTyped := typedKinds[token.Key]
	switch {
	case token.Key == "INTERVAL":
		return p.interval()
	case p.hive && (token.Kind == NumberToken || token.Kind == StringToken) && isRangeUnit(next):
		part := p.intervalPart() // Hive lets INTERVAL be left out.
		return &Interval{p.since(token.Start), []IntervalPart{part}}
	case token.Kind == NumberToken:
		return &Literal{p.take().Span, NumberLiteral, token.Text}
	case token.Key == "-" && next.Kind == NumberToken:
		p.take()
		p.take()
		return &Literal{p.since(token.Start), NumberLiteral, "-" + next.Text}
	case token.Kind == StringToken:
		value := p.stringValue()
		return &Literal{p.since(token.Start), StringLiteral, value}
	case token.Key == "NULL":
		return &Literal{p.take().Span, NullLiteral, ""}
	case token.Key == "TRUE" || token.Key == "FALSE":
		return &Literal{p.take().Span, BoolLiteral, strings.ToLower(token.Key)}
	case isTyped && next.Kind == StringToken:
		p.take()
		value := p.take().Value(p.engine)
		return &Typed{p.since(token.Start), kind, value}
	case token.Key == "X" && next.Kind == StringToken:
		return p.binaryLiteral()
	}
	return nil
}

// stringValue reads a string, and any that follow it directly.
func (p *parser) stringValue() string {
	if p.peek().Kind != StringToken {
		p.expected("a string in quotes")
	}
	var joined strings.Builder
	for p.peek().Kind == StringToken {
		joined.WriteString(p.take().Value(p.engine))
	}
	return joined.String()
}

func (p *parser) integer() int {
	n, err := strconv.ParseInt(p.peek().Text, 10, 32)
	if err != nil {
		p.expected("a whole number")
	}
	p.take()
	return int(n)
}

func (p *parser) binaryLiteral() Expr {
	start := p.take().Start
	digits := p.take().Value(p.engine)
	if len(digits)%2 == 1 {
		digits = "0" + digits
	}
	data, err := hex.DecodeString(digits)
	if err != nil {
		p.failAt(p.since(start), "X'...' takes only hexadecimal digits")
	}
	return &Literal{p.since(start), BinaryLiteral, string(data)}
}

var (
	// rangeUnits may come before and after TO. They are in the order of batch.Unit.
	rangeUnits = []string{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"}
	otherUnits = []string{"WEEK", "MILLISECOND", "MICROSECOND", "NANOSECOND"}
)

// intervalUnit gives a unit in the singular and in lower case, or "" for any other token.
func intervalUnit(t Token) string {
	singular := strings.TrimSuffix(t.Key, "S")
	if !slices.Contains(rangeUnits, singular) && !slices.Contains(otherUnits, singular) {
		return ""
	}
	return strings.ToLower(singular)
}

func isRangeUnit(t Token) bool { return slices.Contains(rangeUnits, strings.TrimSuffix(t.Key, "S")) }

// seesIntervalPart reports whether a value and its unit are n tokens ahead.
func (p *parser) seesIntervalPart(n int) bool {
	if p.ahead(n).Key == "-" || p.ahead(n).Key == "+" {
		n++
	}
	kind := p.ahead(n).Kind
	return (kind == NumberToken || kind == StringToken) && intervalUnit(p.ahead(n+1)) != ""
}

// interval returns nil for a column that is named interval.
func (p *parser) interval() Expr {
	start, next := p.start(), p.ahead(1)
	var parts []IntervalPart
	switch {
	case p.seesIntervalPart(1):
		p.take()
		parts = append(parts, p.intervalPart())
		for !p.hive && p.seesIntervalPart(0) {
			parts = append(parts, p.intervalPart())
		}
	case next.Kind == StringToken:
		p.take()
		parts = append(parts, IntervalPart{Value: p.take().Value(p.engine)})
	case next.Kind == NumberToken:
		p.at += 2
		p.expected("a unit such as DAY")
	case next.Key == "(" && intervalUnit(p.token(p.closers[p.at+1]+1)) != "",
		p.startsOperand(p.at+1) && intervalUnit(p.ahead(2)) != "":
		p.computedInterval()
	default:
		return nil
	}
	if len(parts) > 1 && slices.ContainsFunc(parts, func(part IntervalPart) bool { return part.To != "" }) {
		p.failAt(p.since(start), "an interval with TO can have only one value")
	}
	return &Interval{p.since(start), parts}
}

func (p *parser) computedInterval() {
	p.fail("an interval whose length is an expression is %w; write n * INTERVAL '1' DAY", ErrUnsupported)
}

func (p *parser) intervalPart() IntervalPart {
	negative := p.acceptOne("-", "+") == "-"
	value := p.take()
	part := IntervalPart{Value: value.Value(p.engine), From: intervalUnit(p.take())}
	if value.Kind == NumberToken && strings.Trim(value.Text, "0123456789.") != "" {
		p.failAt(value, "the length of an interval is a plain number")
	}
	if unsigned, wasNegative := strings.CutPrefix(part.Value, "-"); negative && wasNegative {
		part.Value = unsigned
	} else if negative {
		part.Value = "-" + strings.TrimPrefix(part.Value, "+")
	}
	if p.accept("TO") {
		part.To = strings.ToLower(p.expectOne(rangeUnits...))
		if value.Kind != StringToken {
			p.failAt(value, "the value of an interval with TO is a string, such as '1-6'")
		}
	}
	return part
}
