package batch

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// nestedParts has one list for each distinct nested type, so that types can be compared with ==.
var nestedParts sync.Map

func nestedType(kind Kind, parts ...Field) Type {
	var key strings.Builder
	for _, part := range parts {
		t := part.Type
		fmt.Fprintf(&key, "%q%d,%d,%d,%d,%d,%d,%p;", part.Name, t.Kind, t.Collation, t.From, t.To, t.Precision, t.Scale, t.parts)
	}
	shared, _ := nestedParts.LoadOrStore(key.String(), &parts)
	return Type{Kind: kind, parts: shared.(*[]Field)}
}

// ArrayOf is the type of an array.
func ArrayOf(element Type) Type { return nestedType(Array, Field{Name: "element", Type: element}) }

// MapOf is the type of a map.
func MapOf(key, value Type) Type {
	return nestedType(Map, Field{Name: "key", Type: key}, Field{Name: "value", Type: value})
}

// StructOf is the type of a struct.
func StructOf(fields ...Field) Type {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].ID = 0
	}
	return nestedType(Struct, fields...)
}

// Nested reports whether t is an array, a map or a struct.
func (t Type) Nested() bool { return t.parts != nil }

// Parts is an array's element, a map's key and value, or a struct's fields. The caller must not change them.
func (t Type) Parts() []Field {
	if t.parts == nil {
		return nil
	}
	return *t.parts
}

// Part is the type of a nested value's i-th element. A map's elements are a key, its value, the next key, and so on.
func (t Type) Part(i int) Type { return (*t.parts)[i%len(*t.parts)].Type }

func (t Type) nestedName() string {
	names := make([]string, len(t.Parts()))
	for i, part := range t.Parts() {
		names[i] = part.Type.String()
		if t.Kind == Struct {
			names[i] = part.Name + ":" + names[i]
		}
	}
	return kindNames[t.Kind] + "<" + strings.Join(names, ",") + ">"
}

// A nested value is held in byte form, as its elements one after another. Equal values have equal bytes, and bytes sort
// as the values do, so shuffles, hash tables and sorts need not know about nesting.
//
// An element is a mark, and then a big-endian word, or escaped bytes and their end, or further elements and endMark.
const (
	endMark = iota
	nullMark
	valueMark
)

var (
	zeroByte    = []byte{0}
	escapedZero = []byte{0, 0xff}
	endOfBytes  = []byte{0, 1}
)

// AppendElement adds x to the bytes of a nested value.
func AppendElement(dst []byte, x Value) []byte {
	return appendElement(dst, x.Type, x.Null, x.Word, []byte(x.Bytes))
}

// AppendElement adds row i to the bytes of a nested value.
func (v *Vector) AppendElement(dst []byte, i int) []byte {
	switch {
	case v.IsNull(i):
		return append(dst, nullMark)
	case v.Dict != nil:
		return v.Dict.AppendElement(dst, int(v.Index[i]))
	case v.Type.Variable():
		return appendElement(dst, v.Type, false, 0, v.Bytes(i))
	}
	return appendElement(dst, v.Type, false, v.Words[i], nil)
}

func appendElement(dst []byte, t Type, null bool, word int64, data []byte) []byte {
	if null {
		return append(dst, nullMark)
	}
	dst = append(dst, valueMark)
	switch {
	case t.Nested():
		return append(append(dst, data...), endMark)
	case t.Variable():
		if bytes.IndexByte(data, 0) >= 0 {
			data = bytes.ReplaceAll(data, zeroByte, escapedZero)
		}
		return append(append(dst, data...), endOfBytes...)
	case t.Float():
		word = FloatOrder(word)
	}
	return binary.BigEndian.AppendUint64(dst, uint64(word)^signBit)
}

// ElementSize is the length of the element of type t that data starts with.
func ElementSize(t Type, data []byte) int {
	switch {
	case data[0] == nullMark:
		return 1
	case t.Nested():
		size := 1
		for i := 0; data[size] != endMark; i++ {
			size += ElementSize(t.Part(i), data[size:])
		}
		return size + 1
	case t.Variable():
		return bytes.Index(data, endOfBytes) + len(endOfBytes)
	}
	return 1 + 8
}

// TakeElement adds the element that data starts with to a flat vector of its type, and returns the rest of data.
func (v *Vector) TakeElement(data []byte) (rest []byte) {
	size := ElementSize(v.Type, data)
	switch {
	case data[0] == nullMark:
		v.AppendNull()
	case v.Type.Nested():
		v.AppendBytes(data[1 : size-1])
	case v.Type.Variable():
		value := data[1 : size-len(endOfBytes)]
		if bytes.IndexByte(value, 0) >= 0 {
			value = bytes.ReplaceAll(value, escapedZero, zeroByte)
		}
		v.AppendBytes(value)
	default:
		word := int64(binary.BigEndian.Uint64(data[1:]) ^ signBit)
		if v.Type.Float() {
			word = FloatOrder(word)
		}
		v.AppendWord(word)
	}
	return data[size:]
}

// NestedValue builds a value of a nested type from its elements.
func NestedValue(t Type, elements ...Value) Value {
	var data []byte
	for _, x := range elements {
		data = AppendElement(data, x)
	}
	return Value{Type: t, Bytes: string(data)}
}

// Elements is the reverse of NestedValue.
func (x Value) Elements() (elements []Value) {
	var one Vector
	for data := []byte(x.Bytes); len(data) > 0; {
		one.Reset()
		one.Type = x.Type.Part(len(elements))
		data = one.TakeElement(data)
		elements = append(elements, one.Value(0))
	}
	return elements
}

// FormatNested writes a nested value as Spark casts it to a string, given how to write each single value.
func (x Value) FormatNested(single func(Value) string) string {
	var out strings.Builder
	for i, element := range x.Elements() {
		if x.Type.Kind == Map && i%2 == 1 {
			out.WriteString(" -> ")
		} else if i > 0 {
			out.WriteString(", ")
		}
		switch {
		case element.Null:
			out.WriteString("null")
		case element.Type.Nested():
			out.WriteString(element.FormatNested(single))
		default:
			out.WriteString(single(element))
		}
	}
	if x.Type.Kind == Array {
		return "[" + out.String() + "]"
	}
	return "{" + out.String() + "}"
}
