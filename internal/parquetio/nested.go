package parquetio

import (
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

const (
	// MaxNestedSize is the most bytes that one array, map or struct may take once it is read.
	MaxNestedSize = 256 << 20
	// nestedBatchSize ends a batch of large values early.
	nestedBatchSize = 4 << 20
)

var (
	errLevels     = errors.New("its nested values do not fit together")
	errNestedSize = fmt.Errorf("a value is past the limit of %d bytes", MaxNestedSize)
)

// A leafCursor steps through one leaf's entries. An entry is a value, or a NULL or an empty list at any depth above it.
type leafCursor struct {
	column *columnReader

	// The current page. At the chunk's end, at is 0 and there are no levels.
	levels, repeats []int32
	values          *batch.Vector
	at              int
}

func (c *leafCursor) ended() bool { return len(c.levels) == 0 }

func (c *leafCursor) advance() error {
	c.at++
	if c.at < len(c.levels) {
		return nil
	}
	return c.nextPage()
}

func (c *leafCursor) nextPage() error {
	c.at, c.levels = 0, c.levels[:0]
	n, err := c.column.fill(0)
	if n == 0 || err != nil {
		return err
	}
	c.values = c.column.next(n)
	if c.levels, err = c.decode(c.levels, c.column.levels, c.column.leaf.level, n); err != nil {
		return err
	}
	c.repeats, err = c.decode(c.repeats, c.column.repeats, c.column.leaf.repeats, n)
	return err
}

func (c *leafCursor) decode(dst []int32, src []byte, highest int32, n int) ([]int32, error) {
	if highest == 0 {
		return mem.Extend(c.column.mem, dst[:0], n, 0), nil
	}
	dst = mem.Resize(c.column.mem, dst[:0], n)
	if err := (&hybrid{src, uint(bits.Len32(uint32(highest)))}).ints(dst); err != nil {
		return dst, err
	}
	if !allBelow(dst, int(highest)+1) {
		return dst, errLevels
	}
	return dst, nil
}

// skipRows returns how many rows it passed, which is fewer than n only at the chunk's end.
func (c *leafCursor) skipRows(n int64) (rows int64, err error) {
	for ; err == nil && !c.ended(); err = c.advance() {
		if c.repeats[c.at] > 0 {
			continue
		}
		if rows == n {
			break
		}
		rows++
	}
	return rows, err
}

// An assembler puts one part of a nested type together from its leaves, as in Melnik and others, "Dremel" (2010).
type assembler struct {
	want  batch.Type
	parts []*assembler
	own   *leafCursor // of a single value

	// These depend on the file.
	layout
	leaves []*leafCursor // all that lie under it; none if the file lacks this field
}

func newAssembler(want batch.Type, a *mem.Arena) *assembler {
	p := &assembler{want: want}
	if !want.Nested() {
		p.own = &leafCursor{column: newColumnReader(want, a)}
	}
	for _, part := range want.Parts() {
		p.parts = append(p.parts, newAssembler(part.Type, a))
	}
	return p
}

func (p *assembler) open(r io.ReaderAt, file *File, group int, s *Shape) error {
	p.layout, p.leaves = s.layout, p.leaves[:0]
	if p.own != nil {
		p.leaves = append(p.leaves, p.own)
		if err := p.own.column.open(r, file, group, Source{Leaf: s.first}); err != nil {
			return err
		}
		return p.own.nextPage()
	}
	for i, part := range p.parts {
		if s.Kind == Struct {
			i = s.field(p.want.Parts()[i].Name)
		}
		if i < 0 || s.Parts[i].first == s.Parts[i].end {
			part.leaves = part.leaves[:0]
			continue
		}
		if err := part.open(r, file, group, s.Parts[i]); err != nil {
			return err
		}
		p.leaves = append(p.leaves, part.leaves...)
	}
	return nil
}

// appendNext adds the next value to dst as an element. Its first entry in every leaf must have the given repetition
// level, and at least the given definition level.
func (p *assembler) appendNext(dst []byte, repeats, floor int32) (_ []byte, err error) {
	if len(p.leaves) == 0 {
		return batch.AppendElement(dst, batch.NullOf(p.want)), nil
	}
	lead := p.leaves[0]
	if lead.ended() || lead.repeats[lead.at] != repeats || lead.levels[lead.at] < floor {
		return dst, errLevels
	}
	level := lead.levels[lead.at]
	switch {
	case p.own != nil:
		return lead.values.AppendElement(dst, lead.at), lead.advance()
	case level < p.level:
		return batch.AppendElement(dst, batch.NullOf(p.want)), p.pass(repeats, level)
	}
	dst = batch.OpenElement(dst)
	switch {
	case p.want.Kind == batch.Struct:
		dst, err = p.appendParts(dst, repeats, p.level)
	case level == p.level:
		err = p.pass(repeats, level)
	default:
		dst, err = p.appendEntries(dst, repeats)
	}
	return batch.CloseElement(dst), err
}

// appendEntries adds the contents of a list or a map that is not empty.
func (p *assembler) appendEntries(dst []byte, repeats int32) (_ []byte, err error) {
	lead := p.leaves[0]
	for {
		if dst, err = p.appendParts(dst, repeats, p.level+1); err != nil {
			return dst, err
		}
		if len(dst) > MaxNestedSize {
			return dst, errNestedSize
		}
		repeats = p.repeats + 1
		if lead.ended() || lead.repeats[lead.at] < repeats {
			return dst, nil
		}
	}
}

func (p *assembler) appendParts(dst []byte, repeats, floor int32) (_ []byte, err error) {
	for _, part := range p.parts {
		if dst, err = part.appendNext(dst, repeats, floor); err != nil {
			break
		}
	}
	return dst, err
}

// pass steps over the one entry that a NULL or an empty value has in each leaf.
func (p *assembler) pass(repeats, level int32) error {
	for _, leaf := range p.leaves {
		if leaf.ended() || leaf.repeats[leaf.at] != repeats || leaf.levels[leaf.at] != level {
			return errLevels
		}
		if err := leaf.advance(); err != nil {
			return err
		}
	}
	return nil
}

// A nestedReader reads an array, a map or a struct into byte form.
type nestedReader struct {
	root      *assembler
	element   []byte
	rows, out batch.Vector
	taken     int   // of rows
	seen      int64 // rows passed so far
}

func newNestedReader(want batch.Type, a *mem.Arena) *nestedReader {
	return &nestedReader{root: newAssembler(want, a), rows: batch.Vector{Type: want, Mem: a}}
}

func (c *nestedReader) open(r io.ReaderAt, file *File, group int, source Source) (err error) {
	defer recoverDamage(&err)
	c.rows.Reset()
	c.taken, c.seen = 0, 0
	return c.root.open(r, file, group, source.shape)
}

func (c *nestedReader) total() int64 { return c.seen }

func (c *nestedReader) fill(skip int64) (n int, err error) {
	defer recoverDamage(&err)
	if c.taken < c.rows.Len() {
		return c.rows.Len() - c.taken, nil
	}
	if skip > 0 {
		if err := c.skipRows(skip); err != nil {
			return 0, err
		}
	}
	c.rows.Reset()
	c.taken = 0
	lead := c.root.leaves[0]
	for ; n < batch.Rows && len(c.rows.Data) < nestedBatchSize && !lead.ended(); n++ {
		if c.element, err = c.root.appendNext(c.element[:0], 0, 0); err != nil {
			return 0, err
		}
		c.rows.AppendWhole(c.element)
	}
	c.seen += int64(n)
	for _, leaf := range c.root.leaves {
		if leaf.ended() != lead.ended() {
			return 0, errLevels
		}
	}
	return n, nil
}

func (c *nestedReader) skipRows(n int64) error {
	for i, leaf := range c.root.leaves {
		rows, err := leaf.skipRows(n)
		if err != nil {
			return err
		}
		if i > 0 && rows != c.seen {
			return errLevels
		}
		c.seen = rows
	}
	return nil
}

func (c *nestedReader) next(n int) *batch.Vector {
	c.out = c.rows.Slice(c.taken, c.taken+n)
	c.taken += n
	return &c.out
}
