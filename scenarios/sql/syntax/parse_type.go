package syntax

import (
	"maps"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/text"
)

var typeKinds = map[string]batch.Kind{
	"void": batch.Null, "boolean": batch.Bool, "tinyint": batch.Int8, "byte": batch.Int8, "smallint": batch.Int16,
	"short": batch.Int16, "int": batch.Int32, "integer": batch.Int32, "bigint": batch.Int64, "long": batch.Int64,
	"float": batch.Float32, "real": batch.Float32, "double": batch.Float64,
	"decimal": batch.Decimal, "dec": batch.Decimal, "numeric": batch.Decimal,
	"date": batch.Date, "time": batch.Time, "timestamp": batch.Timestamp, "timestamp_ltz": batch.Timestamp,
	"timestamp_ntz": batch.TimestampNTZ, "interval": batch.DayTime,
	"string": batch.String, "varchar": batch.Varchar, "char": batch.Char, "character": batch.Char, "binary": batch.Binary,
	"array": batch.Array, "map": batch.Map, "struct": batch.Struct, "variant": batch.Opaque,
}

var foreignTypes = wordSet("UNIONTYPE GEOMETRY GEOGRAPHY")

func (p *parser) dataType() Type {
	word := p.peek()
	if word.Kind != WordToken {
		p.expected("a type")
	}
	if foreignTypes[word.Key] {
		p.unsupported("the type " + word.Key)
	}
	kind, known := typeKinds[strings.ToLower(word.Text)]
	if !known {
		p.fail("%w", text.Unknown("type", word.Text, slices.Sorted(maps.Keys(typeKinds))))
	}
	p.take()
	t := Type{Type: kind.Type()}
	switch {
	case kind == batch.Decimal:
		t.Type = p.decimalType(word)
	case kind == batch.Char || kind == batch.Varchar:
		if !p.sees("(") {
			p.failAt(word, "%s needs a length, as in %[1]s(10); or use STRING", word.Key)
		}
		t.Length = bracketed(p, p.integer)
	case kind == batch.String && p.accept("COLLATE"):
		t.Collation = p.collation()
	case kind == batch.Float64 && p.hive:
		p.accept("PRECISION")
	case word.Key == "TIMESTAMP" && p.accept("WITHOUT", "TIME", "ZONE"):
		t.Kind = batch.TimestampNTZ
	case kind == batch.DayTime:
		t.Type = p.intervalType(word)
	case kind == batch.Array || kind == batch.Map || kind == batch.Struct:
		t.Type = p.nestedType(kind)
	}
	t.Span = p.since(word.Start)
	return t
}

func (p *parser) collation() batch.Collation {
	name := p.ident()
	collation, known := batch.ParseCollation(name.Text)
	if !known {
		p.unsupportedAt(name, "the collation "+text.Short(name.Text, 40))
	}
	return collation
}

func (p *parser) decimalType(word Token) batch.Type {
	if !p.sees("(") {
		return batch.DecimalType(10, 0)
	}
	sizes := append(bracketedList(p, p.integer), 0)
	if len(sizes) > 3 || sizes[0] < 1 || sizes[0] > batch.MaxPrecision || sizes[1] > sizes[0] {
		p.failAt(p.since(word.Start), "write DECIMAL(P,S), with P from 1 to %d and S at most P", batch.MaxPrecision)
	}
	return batch.DecimalType(sizes[0], sizes[1])
}

func (p *parser) intervalType(word Token) batch.Type {
	if !slices.Contains(rangeUnits, p.peek().Key) {
		p.unsupportedAt(word, "the type INTERVAL without a unit such as DAY")
	}
	from := batch.Unit(slices.Index(rangeUnits, p.take().Key))
	if !p.accept("TO") {
		return batch.IntervalType(from, from)
	}
	to := batch.Unit(slices.Index(rangeUnits, p.expectOne(rangeUnits...)))
	if to <= from || from <= batch.Month && to > batch.Month {
		p.failAt(p.since(word.Start), "there is no interval from %s to %s", from, to)
	}
	return batch.IntervalType(from, to)
}

func (p *parser) nestedType(kind batch.Kind) batch.Type {
	if kind == batch.Struct && (p.accept("<>") || p.accept("<", ">")) {
		return batch.StructOf()
	}
	p.expect("<")
	p.nest()
	defer p.unnest()
	var t batch.Type
	switch kind {
	case batch.Array:
		t = batch.ArrayOf(p.partType())
	case batch.Map:
		key := p.partType()
		p.expect(",")
		t = batch.MapOf(key, p.partType())
	default:
		t = batch.StructOf(commaList(p, p.structField)...)
	}
	p.closeAngle()
	return t
}

// partType reads a type inside another, which has no place for a length.
func (p *parser) partType() batch.Type {
	t := p.dataType()
	if t.Kind == batch.Char || t.Kind == batch.Varchar {
		return batch.String.Type()
	}
	return t.Type
}

func (p *parser) structField() batch.Field {
	name := p.ident()
	p.accept(":")
	field := batch.Field{Name: name.Text, Type: p.partType()}
	p.accept("NOT", "NULL")
	p.comment()
	return field
}

// comment passes over COMMENT and its string, and reports whether they were there.
func (p *parser) comment() bool {
	if !p.accept("COMMENT") {
		return false
	}
	p.stringValue()
	return true
}

// closeAngle takes one >, which may be the start of a longer symbol such as >>.
func (p *parser) closeAngle() {
	token := &p.tokens[p.at]
	if len(token.Key) < 2 || token.Key[0] != '>' {
		p.expect(">")
		return
	}
	p.end = token.End
	if token.End-token.Start == len(token.Text) { // Otherwise it came from a variable.
		token.Start++
		p.end = token.Start
	}
	token.Key, token.Text = token.Key[1:], token.Text[1:]
}
