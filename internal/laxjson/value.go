// Package laxjson reads JSON as Spark and Hive do, which no Go library does: it can allow single quotes and control
// characters, it ignores whatever follows the first value, and it keeps the order and the repeats of an object's keys.
package laxjson

import (
	"iter"
	"slices"
)

// Kind is the type of a value.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Integer
	Float
	String
	Array
	Object
)

type node struct {
	kind      Kind
	size      int // this node and all below it
	key, text []byte
}

// A Value is a node followed by the nodes below it. It is nil where there is no value.
type Value []node

// Kind is Null for a nil value too.
func (v Value) Kind() Kind {
	if v == nil {
		return Null
	}
	return v[0].kind
}

// Key is the name of a member of an object.
func (v Value) Key() []byte { return v[0].key }

// Text is a number or a word as it was written, or a string with its escapes resolved. Half of a surrogate pair stays
// as its three bytes, which are not valid UTF-8.
func (v Value) Text() []byte { return v[0].text }

// Children is an array's elements or an object's members.
func (v Value) Children() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for at := 1; at < len(v) && yield(v[at:at+v[at].size]); {
			at += v[at].size
		}
	}
}

// Element is nil if v is not an array, or is too short.
func (v Value) Element(index int) Value {
	if v.Kind() != Array {
		return nil
	}
	for element := range v.Children() {
		if index == 0 {
			return element
		}
		index--
	}
	return nil
}

// Members is the values that an object has for a key.
func (v Value) Members(key []byte) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for member := range v.Children() {
			if v.Kind() == Object && slices.Equal(member.Key(), key) && !yield(member) {
				return
			}
		}
	}
}

// ArrayOf builds an array.
func ArrayOf(elements []Value) Value {
	array := append(Value{{kind: Array}}, slices.Concat(elements...)...)
	array[0].size = len(array)
	return array
}
