package function

import (
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/laxjson"
)

func init() {
	register(jsonGroup, computed("to_json", "array, map or struct", 1, 1, bindToJSON, invoke(toJSON)))
}

func bindToJSON(_ expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	// Spark writes a key of any other type in its internal form.
	unusual := func(t batch.Type) bool {
		if t.Kind == batch.Map {
			return t.Part(0).Kind > batch.Float64 && t.Part(0).Kind != batch.String
		}
		return t.Kind == batch.Time || t.Kind == batch.TimestampNS || t.Kind == batch.UUID
	}
	switch t := args[0].Type(); {
	case !t.Nested():
		return nil, t, fmt.Errorf("it takes an array, a map or a struct, not %s", t)
	case typeHas(t, unusual):
		return nil, t, fmt.Errorf("writing %s as JSON is not modelled", t)
	}
	return args, stringType, nil
}

func toJSON(c *invocation) error { return c.putBuilt(appendJSON(c.buf, c.env.Session, c.Value(0))) }

func appendJSON(dst []byte, s expr.Session, x batch.Value) []byte {
	switch t := x.Type; {
	case x.Null:
		return append(dst, "null"...)
	case t.Nested():
		return appendNestedJSON(dst, s, x)
	case t.Float():
		return laxjson.AppendFloat(dst, x)
	case t.Kind == batch.Decimal:
		return append(dst, javaDecimalString(decimalOf(x))...)
	case t.Kind == batch.Bool || t.Integer():
		return append(dst, x.String()...)
	}
	return appendJSONString(dst, jsonText(s, x))
}

func appendJSONString(dst []byte, s string) []byte {
	return laxjson.Printer{}.AppendString(dst, validText([]byte(s)))
}

// jsonText is a value that goes in quotes.
func jsonText(s expr.Session, x batch.Value) string {
	written, _, _ := s.Constant(expr.As(expr.Literal{Value: x}, stringType)) // Any value has a text.
	date, _, _ := strings.Cut(written.Bytes, " ")
	switch x.Type.Kind {
	case batch.Binary:
		return base64.StdEncoding.EncodeToString([]byte(x.Bytes))
	case batch.Timestamp:
		at := time.UnixMicro(x.Word).In(s.Location())
		if _, offset := at.Zone(); offset%60 != 0 {
			return date + at.Format("T15:04:05.000Z07:00:00")
		}
		return date + at.Format("T15:04:05.000Z07:00")
	case batch.TimestampNTZ:
		return date + x.Time().Format("T15:04:05.000")
	default:
		return written.Bytes
	}
}

// appendNestedJSON leaves out a struct's NULL fields, but not a map's NULL values.
func appendNestedJSON(dst []byte, s expr.Session, x batch.Value) []byte {
	brackets := "{}"
	if x.Type.Kind == batch.Array {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	for i, element := range x.Elements() {
		switch {
		case x.Type.Kind == batch.Array:
			dst = appendJSON(laxjson.AppendComma(dst), s, element)
		case x.Type.Kind == batch.Map && i%2 == 0:
			dst = appendJSONString(laxjson.AppendComma(dst), jsonText(s, element))
		case x.Type.Kind == batch.Map:
			dst = appendJSON(append(dst, ':'), s, element)
		case !element.Null:
			dst = appendJSONString(laxjson.AppendComma(dst), x.Type.Parts()[i].Name)
			dst = appendJSON(append(dst, ':'), s, element)
		}
	}
	return append(dst, brackets[1])
}
