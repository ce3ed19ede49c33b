package aggregate

import (
	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// A list keeps each group's values that are not NULL, in order. Its state travels as an array.
// Its words are the first and the last of a chain of pieces, plus one.
type list struct {
	element batch.Type
	pieces  *batch.Vector // each is one or more elements, as an array holds them
	next    []int32       // plus one
	one     []byte
	joined  []byte
}

func newList(element batch.Type, a *mem.Arena) *list {
	return &list{element: element, pieces: batch.NewVector(batch.Binary.Type(), a)}
}

func (*list) words() int { return 2 }

func (l *list) types() []batch.Type { return []batch.Type{batch.ArrayOf(l.element)} }

func (l *list) link(state []int64, piece []byte) {
	l.pieces.AppendBytes(piece)
	l.next = mem.Extend(l.pieces.Mem, l.next, len(l.next)+1, 0)
	if state[0] == 0 {
		state[0] = int64(len(l.next))
	} else {
		l.next[state[1]-1] = int32(len(l.next))
	}
	state[1] = int64(len(l.next))
}

func (l *list) add(s states, ids []int32, args []*batch.Vector) {
	for i, id := range ids {
		if !args[0].IsNull(i) {
			l.one = args[0].AppendElement(l.one[:0], i)
			l.link(s.of(id), l.one)
		}
	}
}

func (l *list) merge(s states, ids []int32, columns []*batch.Vector) {
	for i, id := range ids {
		l.link(s.of(id), columns[0].Bytes(i))
	}
}

// elements is a group's array. It is valid until the next call.
func (l *list) elements(state []int64) []byte {
	l.joined = l.joined[:0]
	for piece := int32(state[0]); piece != 0; piece = l.next[piece-1] {
		l.joined = appendBytes(l.pieces.Mem, l.joined, l.pieces.Bytes(int(piece-1)))
	}
	return l.joined
}

func (l *list) export(s states, groups int, columns []*batch.Vector) {
	columns[0].Reset()
	for id := range int32(groups) {
		columns[0].AppendBytes(l.elements(s.of(id)))
	}
}

func appendBytes(a *mem.Arena, to, more []byte) []byte {
	to = mem.Resize(a, to, len(to)+len(more))
	copy(to[len(to)-len(more):], more)
	return to
}

// joinedBy finishes listagg.
func joinedBy(delimiter string) func(out *batch.Vector, elements []byte) {
	return func(out *batch.Vector, elements []byte) {
		if len(elements) == 0 {
			out.AppendNull()
			return
		}
		text, one := make([]byte, 0, len(elements)), batch.NewVector(out.Type, nil)
		for len(elements) > 0 {
			one.Reset()
			elements = one.TakeElement(elements)
			text = append(append(text, one.Bytes(0)...), delimiter...)
		}
		out.AppendBytes(text[:len(text)-len(delimiter)])
	}
}

func (l *list) size() int64 { return l.pieces.Size(0, len(l.next)) }

func (l *list) forget() {
	l.pieces.Reset()
	l.next = l.next[:0]
}
