package parquetio_test

import (
	"bytes"
	"fmt"
	"math/rand"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/parquetio"
)

// A part is a random piece of a schema. Drawing one of its values adds that value's entries to its leaves.
type part struct {
	node   schema.Node
	typ    batch.Type
	leaves []*leafData
	draw   func(repeats int16) batch.Value
}

func (p part) addEntries(level, repeats int16) {
	for _, leaf := range p.leaves {
		leaf.levels, leaf.repeats = append(leaf.levels, level), append(leaf.repeats, repeats)
	}
}

// A nest makes parts inside parents that have the given levels.
type nest struct {
	r              *rand.Rand
	stored         storedType
	level, repeats int16
	depth          int // how much deeper they may go
}

var required, optional, repeated = parquet.Repetitions.Required, parquet.Repetitions.Optional, parquet.Repetitions.Repeated

// field is required or optional.
func (n nest) field(name string) part {
	if n.r.Intn(3) == 0 {
		return n.value(name, required)
	}
	outer := n.level
	n.level++
	p := n.value(name, optional)
	present := p.draw
	p.draw = func(repeats int16) batch.Value {
		if n.r.Intn(5) > 0 {
			return present(repeats)
		}
		p.addEntries(outer, repeats)
		return batch.NullOf(p.typ)
	}
	return p
}

func (n nest) value(name string, repetition parquet.Repetition) part {
	if n.depth == 0 {
		return n.single(name, repetition)
	}
	n.depth = n.r.Intn(n.depth)
	inner := n
	inner.level, inner.repeats = n.level+1, n.repeats+1
	group := func(logical schema.LogicalType, entries part) part {
		entries.node = schema.MustGroup(schema.NewGroupNodeLogical(name, repetition, schema.FieldList{entries.node}, logical, -1))
		return entries
	}
	switch n.r.Intn(5) {
	case 0:
		return structOf(name, repetition, n.field("a"), n.field("b"))
	case 1: // A repeated field with no annotation is a list.
		return structOf(name, repetition, n.entries(batch.Array, inner.single("a", repeated)), n.field("b"))
	case 2: // So older writers made lists, with no group around each element.
		return group(schema.NewListLogicalType(), n.entries(batch.Array, inner.value("array", repeated)))
	case 3:
		element := inner.field("element")
		element.node = structOf("list", repeated, element).node
		return group(schema.NewListLogicalType(), n.entries(batch.Array, element))
	}
	pair := structOf("key_value", repeated, inner.single("key", required), inner.field("value"))
	return group(schema.MapLogicalType{}, n.entries(batch.Map, pair))
}

func (n nest) single(name string, repetition parquet.Repetition) part {
	leaf := &leafData{}
	node := schema.MustPrimitive(schema.NewPrimitiveNode(name, repetition, n.stored.physical, -1, fixedWidth))
	p := part{node: node, typ: n.stored.draw(n.r).Type, leaves: []*leafData{leaf}}
	p.draw = func(repeats int16) batch.Value {
		x := n.stored.draw(n.r)
		leaf.dense = append(leaf.dense, x)
		p.addEntries(n.level, repeats)
		return x
	}
	return p
}

func structOf(name string, repetition parquet.Repetition, parts ...part) (p part) {
	var nodes schema.FieldList
	var fields []batch.Field
	for _, field := range parts {
		nodes, p.leaves = append(nodes, field.node), append(p.leaves, field.leaves...)
		fields = append(fields, batch.Field{Name: field.node.Name(), Type: field.typ})
	}
	p.node, p.typ = schema.MustGroup(schema.NewGroupNode(name, repetition, nodes, -1)), batch.StructOf(fields...)
	p.draw = func(repeats int16) batch.Value {
		var values []batch.Value
		for _, field := range parts {
			values = append(values, field.draw(repeats))
		}
		return batch.NestedValue(p.typ, values...)
	}
	return p
}

// entries makes an array or a map of a repeated part.
func (n nest) entries(kind batch.Kind, entry part) part {
	p := part{node: entry.node, typ: batch.ArrayOf(entry.typ), leaves: entry.leaves}
	if kind == batch.Map {
		p.typ = batch.MapOf(entry.typ.Part(0), entry.typ.Part(1))
	}
	p.draw = func(repeats int16) batch.Value {
		var values []batch.Value
		for range n.r.Intn(4) {
			if x := entry.draw(repeats); kind == batch.Map {
				values = append(values, x.Elements()...)
			} else {
				values = append(values, x)
			}
			repeats = n.repeats + 1
		}
		if values == nil {
			p.addEntries(n.level, repeats)
		}
		return batch.NestedValue(p.typ, values...)
	}
	return p
}

// nestedFile has arrow-go write one random nested column.
func nestedFile(t *testing.T, n nest, rows int, options ...parquet.WriterProperty) (data []byte, values []batch.Value) {
	t.Helper()
	p := n.field("c")
	for range rows {
		values = append(values, p.draw(0))
	}
	var out bytes.Buffer
	root := structOf("schema", required, p).node.(*schema.GroupNode)
	w := file.NewParquetWriter(&out, root, file.WithWriterProps(parquet.NewWriterProperties(options...)))
	group, err := w.AppendRowGroupChecked()
	require.NoError(t, err)
	for _, leaf := range p.leaves {
		chunk, err := group.NextColumn()
		require.NoError(t, err)
		require.NoError(t, writeChunk(chunk, leaf))
	}
	require.NoError(t, group.Close())
	require.NoError(t, w.Close())
	return out.Bytes(), values
}

func wholeScanner(f *parquetio.File, typ batch.Type) *scanner {
	return &scanner{file: f, reader: parquetio.NewReader([]batch.Type{typ}, nil), sources: []parquetio.Source{f.Outermost(0)}}
}

func TestNestedColumnsInEveryEncoding(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	for _, stored := range storedTypes {
		for _, encoding := range stored.encodings {
			for _, version := range slices.Repeat(pageVersions, 3) {
				options := append(smallPages(version, 20+r.Intn(100)), parquet.WithDictionaryDefault(encoding == dictionary))
				if encoding != dictionary {
					options = append(options, parquet.WithEncoding(encoding))
				}
				data, want := nestedFile(t, nest{r: r, stored: stored, depth: 1 + r.Intn(12)}, 120, options...)
				s := wholeScanner(openBytes(t, data), want[0].Type)
				start := r.Int63n(120)
				for _, span := range [][2]int64{{0, parquetio.AllRows}, {start, start + 9}, {120, parquetio.AllRows}} {
					got, err := s.read(t, 0, span[0], span[1])
					what := fmt.Sprint(want[0].Type, " as ", encoding, ", rows ", span)
					require.NoError(t, err, what)
					requireValues(t, want[span[0]:min(span[1], 120)], got[0], what)
				}
			}
		}
	}
}

func writeValues(values []batch.Value, groupRows int64) ([]byte, error) {
	vector := batch.NewVector(values[0].Type, nil)
	for _, x := range values {
		vector.AppendValue(x)
	}
	var out bytes.Buffer
	w, err := parquetio.NewWriter(&out, []batch.Field{{Name: "c", Type: vector.Type}}, parquetio.WriteOptions{GroupRows: groupRows})
	if err == nil {
		err = batch.Of(vector).Chunks(w.Write)
	}
	if err == nil {
		err = w.Close()
	}
	return out.Bytes(), err
}

// The reader is held to another library's writer above, so here it can judge this one.
func TestNestedColumnsAreWritten(t *testing.T) {
	r := rand.New(rand.NewSource(2))
	for i := range 40 {
		rows := 200
		if i == 0 {
			rows = 40_000 // several batches and pages
		}
		p := nest{r: r, stored: storedTypes[i%len(storedTypes)], depth: 1 + i%10}.field("c")
		want := make([]batch.Value, rows)
		for row := range want {
			want[row] = p.draw(0)
		}
		data, err := writeValues(want, int64(rows-7))
		require.NoError(t, err)

		s := wholeScanner(openBytes(t, data), p.typ)
		var got []batch.Value
		for group := range s.file.Groups {
			columns, err := s.read(t, group, 0, parquetio.AllRows)
			require.NoError(t, err)
			got = append(got, columns[0]...)
		}
		requireValues(t, want, got, p.typ.String())
	}
}

func TestWhatParquetCannotHoldIsRefused(t *testing.T) {
	text := batch.String.Type()
	deep := text
	for range 50 {
		deep = batch.ArrayOf(deep)
	}
	for message, x := range map[string]batch.Value{
		"a map has a NULL key":          batch.NestedValue(batch.MapOf(text, text), batch.NullOf(text), batch.Str("a")),
		"it has a struct with no field": batch.NestedValue(batch.StructOf()),
		"its type is nested past":       batch.NullOf(deep),
	} {
		_, err := writeValues([]batch.Value{x}, 1)
		assert.ErrorContains(t, err, `cannot write column "c": `+message)
	}
}

// A changed value cannot be noticed, but a file that is read at all must give whole values for the right number of rows.
func TestDamagedNestedColumnsAreErrors(t *testing.T) {
	r := rand.New(rand.NewSource(3))
	failures := 0
	for i := range 12 {
		n := nest{r: r, stored: storedTypes[i%len(storedTypes)], depth: 8}
		data, want := nestedFile(t, n, 30, append(smallPages(pageVersions[i%2], 25), parquet.WithStats(false))...)
		footer := len(data) - 8 - int(data[len(data)-8]) - int(data[len(data)-7])<<8
		for range 60 {
			damaged := slices.Clone(data)
			damaged[4+r.Intn(footer-4)] ^= 1 << r.Intn(8)
			got, err := wholeScanner(openBytes(t, damaged), want[0].Type).read(t, 0, 0, parquetio.AllRows)
			if err != nil {
				failures++
				continue
			}
			require.Len(t, got[0], len(want))
			for _, x := range got[0] {
				require.Equal(t, x.Bytes, batch.NestedValue(x.Type, x.Elements()...).Bytes)
			}
		}
	}
	assert.Greater(t, failures, 200)
}
