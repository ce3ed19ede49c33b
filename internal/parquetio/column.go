package parquetio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// columnReader decodes one chunk a page at a time and hands it out in batches.
type columnReader struct {
	mem     *mem.Arena
	pages   pageStream
	decoder valueDecoder
	want    batch.Type
	leaf    *Leaf

	header pageHeader
	seen   int64 // rows in the pages passed so far; inside a list, each element counts as a row
	listed int64 // the footer's account of them all

	dict      *batch.Vector // ends with a NULL entry
	dictStore batch.Vector
	converted batch.Vector

	// The current page. Its values are dense: NULL rows take no place in them.
	levels, repeats []byte // its definition and repetition levels, still encoded
	valid           []uint8
	index           []int32
	values          *batch.Vector // nil when index holds them
	row, rows, pos  int

	spread, out batch.Vector
}

func newColumnReader(want batch.Type, a *mem.Arena) *columnReader {
	own := batch.Vector{Type: want, Mem: a}
	return &columnReader{
		mem: a, want: want, pages: pageStream{mem: a}, decoder: newValueDecoder(a),
		dictStore: own, converted: own, spread: own,
	}
}

func (c *columnReader) open(r io.ReaderAt, file *File, group int, source Source) error {
	chunk := &file.Groups[group].Chunks[source.Leaf]
	c.leaf, c.dict, c.row, c.rows = &file.Leaves[source.Leaf], nil, 0, 0
	c.seen, c.listed = 0, chunk.Meta.Values
	p := &c.pages
	p.file, p.codec, p.window, p.at, p.end = r, chunk.Meta.Codec, nil, chunk.start(), chunk.start()+chunk.Size()
	switch {
	case chunk.Crypto.Value != nil:
		return errEncrypted
	case chunk.External != "":
		return errors.New("its data is in another file")
	case chunk.Meta.Values == 0 && file.Groups[group].Rows == 0:
		p.end = p.at
	case p.at < 0 || p.end < p.at || p.end > file.Size:
		return errors.New("it lies outside the file")
	}
	return nil
}

func (c *columnReader) total() int64 { return c.seen }

func (c *columnReader) fill(skip int64) (n int, err error) {
	defer recoverDamage(&err)
	for c.row == c.rows && c.pages.at < c.pages.end {
		h := &c.header
		if err := c.pages.header(h); err != nil {
			return 0, err
		}
		c.seen += int64(h.rows())
		switch {
		case h.Type == format.DictionaryPage && skip < AllRows:
			err = c.readDictionary(h)
		case int64(h.rows()) <= skip:
			skip -= int64(h.rows())
			c.pages.skip(int(h.Stored))
		default:
			err = c.readPage(h)
			c.row, c.pos = int(skip), int(skip)
			if len(c.valid) > 0 {
				c.pos = bytes.Count(c.valid[:skip], []byte{1})
			}
		}
		if err != nil {
			return 0, err
		}
	}
	return c.rows - c.row, nil
}

func (c *columnReader) readDictionary(h *pageHeader) error {
	if c.dict != nil || int(h.Dict.Entries) > 8*int(h.Size) {
		return errors.New("bad dictionary page")
	}
	data, err := c.pages.stored(h)
	if err != nil {
		return err
	}
	if data, err = c.pages.expand(data, int(h.Size)); err != nil {
		return err
	}
	entries, err := c.decode(format.Plain, data, int(h.Dict.Entries))
	if err != nil {
		return err
	}
	c.dictStore.Reset()
	c.dictStore.Append(entries)
	c.dictStore.AppendNull()
	dict := c.dictStore.Slice(0, c.dictStore.Len()) // A new pointer tells caches that the entries changed.
	c.dict = &dict
	return nil
}

// decode gives n values in the type that the table as a whole has.
func (c *columnReader) decode(enc format.Encoding, data []byte, n int) (*batch.Vector, error) {
	values, err := c.decoder.decode(c.leaf, enc, data, n)
	if err != nil || c.leaf.Type == c.want {
		return values, err
	}
	if row := c.converted.Convert(values); row >= 0 {
		return nil, &LossError{values.Value(row), c.want}
	}
	return &c.converted, nil
}

// A LossError is a value that cannot be read unchanged in the type that its table has.
type LossError struct {
	Value batch.Value
	Want  batch.Type
}

func (e *LossError) Error() string {
	return fmt.Sprintf("the %s %s does not fit %s, the column's type in the table as a whole", e.Value.Type, e.Value, e.Want)
}

// sections finds a data page's levels, and returns its values.
func (c *columnReader) sections(h *pageHeader) (values []byte, enc format.Encoding, err error) {
	data, err := c.pages.stored(h)
	if err != nil {
		return nil, 0, err
	}
	if h.Type == format.DataPageV2 {
		end := h.V2.RepeatSize + h.V2.LevelsSize
		c.repeats, c.levels, values = data[:h.V2.RepeatSize], data[h.V2.RepeatSize:end], data[end:]
		if h.V2.Compressed.V || !h.V2.Compressed.Valid {
			values, err = c.pages.expand(values, int(h.Size-end))
		}
		return values, h.V2.Encoding, err
	}
	values, err = c.pages.expand(data, int(h.Size))
	if err == nil && c.leaf.repeats > 0 {
		c.repeats, values, err = cutLevels(values, h.V1.Repeats)
	}
	if err == nil && c.leaf.level > 0 {
		c.levels, values, err = cutLevels(values, h.V1.Levels)
	}
	return values, h.V1.Encoding, err
}

func cutLevels(data []byte, enc format.Encoding) (levels, rest []byte, err error) {
	if enc != format.RLE {
		return nil, nil, unsupported(enc)
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}

func (c *columnReader) readPage(h *pageHeader) error {
	c.rows = h.rows()
	if c.leaf.repeats > 0 && c.seen > c.listed {
		return errors.New("its pages hold more values than the footer says")
	}
	data, enc, err := c.sections(h)
	if err != nil {
		return err
	}
	n, err := c.readLevels(c.levels, c.rows)
	if err != nil {
		return err
	}
	if n == 0 || enc != format.RLEDictionary && enc != format.PlainDictionary { //nolint:staticcheck // Spark and DuckDB still write it.
		c.values, err = c.decode(enc, data, n)
		return err
	}
	c.values, c.index = nil, mem.Resize(c.mem, c.index[:0], n)
	if err := (&hybrid{data[1:], uint(data[0])}).ints(c.index); err != nil {
		return err
	}
	if c.dict == nil || !allBelow(c.index, c.dict.Len()-1) {
		return errors.New("a page points outside its dictionary")
	}
	return nil
}

// allBelow tests two indexes at a time: adding the distance to 2^31 sets the top bit of any that is too large.
func allBelow(index []int32, limit int) bool {
	const tops = 1<<63 | 1<<31
	lift := uint64(1<<31-limit) * (1<<32 + 1)
	var over uint64
	for _, pair := range mem.Cast[uint64](index) {
		over |= pair | (pair + lift)
	}
	return over&tops == 0 && uint32(index[len(index)-1]) < uint32(limit)
}

func (c *columnReader) next(n int) *batch.Vector {
	var valid []uint8
	present := n
	if len(c.valid) > 0 {
		valid = c.valid[c.row : c.row+n]
		present = bytes.Count(valid, []byte{1})
	}
	if c.values == nil {
		c.out = batch.Vector{Type: c.want, Dict: c.dict, Index: c.index[c.pos : c.pos+present]}
	} else {
		c.out = c.values.Slice(c.pos, c.pos+present)
	}
	c.row, c.pos = c.row+n, c.pos+present
	if present < n {
		c.spreadOut(valid)
	}
	return &c.out
}

// spreadOut gives the NULL rows their places in c.out.
func (c *columnReader) spreadOut(valid []uint8) {
	s, out, n := &c.spread, &c.out, len(valid)
	out.Valid = valid
	switch {
	case out.Dict != nil:
		s.Index = mem.Resize(c.mem, s.Index, n)
		out.Index = spread(s.Index, out.Index, valid, int32(out.Dict.Len()-1))
	case c.want.Variable():
		s.Offsets = mem.Extend(c.mem, s.Offsets[:0], n+1, 0)
		if dense := out.Offsets; len(dense) > 0 {
			at := 0
			s.Offsets[0] = dense[0]
			for i, present := range valid {
				at += int(present)
				s.Offsets[i+1] = dense[at]
			}
		}
		out.Offsets = s.Offsets
	default:
		out.Words = spread(s.SetWords(n), out.Words, valid, 0)
	}
}

// spread has no branch on valid, which no predictor could learn.
func spread[T int32 | int64](dst, dense []T, valid []uint8, null T) []T {
	i := 0
	for at := 0; at < len(dense); i++ {
		present := valid[i]
		dst[i] = null ^ (dense[at]^null)&-T(present)
		at += int(present)
	}
	mem.Fill(dst[i:], null)
	return dst
}
