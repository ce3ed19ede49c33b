package synth

import (
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/keys"
	"github.com/skewscope/skewscope/internal/mem"
)

// floatWords reports whether the column's numbers are already the words of floats.
func (c *column) floatWords() bool {
	return c.typ.Float() && (c.continuous != nil || c.parent != nil && c.parent.floatWords())
}

// render gives the n drawn rows from first their type.
func (c *column) render(v *batch.Vector, d *drawn, first int64, n int) {
	if c.typ.Variable() {
		c.renderBytes(v, d, first, n)
		return
	}
	words := v.SetWords(n)
	copy(words, d.numbers)
	if c.typ.Float() && !c.floatWords() {
		for i, number := range words {
			words[i] = batch.FloatWord(float64(number))
		}
	}
	for i, constant := range d.constants[:n] {
		if constant == 0 {
			continue
		}
		x := &c.constants[constant-1]
		if words[i] = x.Word; x.Null {
			v.Valid = mem.Extend(nil, v.Valid, n, 1)
			v.Valid[i] = 0
		}
	}
}

func (c *column) renderBytes(v *batch.Vector, d *drawn, first int64, n int) {
	v.Reset()
	var buf []byte
	for i, number := range d.numbers[:n] {
		switch {
		case d.constants[i] != 0:
			v.AppendValue(c.constants[d.constants[i]-1])
		case c.typ.Kind == batch.Decimal:
			v.AppendUnscaled(decimal128.FromI64(number))
		default:
			buf = c.appendText(buf[:0], number, first+int64(i))
			v.AppendBytes(buf)
		}
	}
}

func (c *column) appendText(buf []byte, number, row int64) []byte {
	buf = append(buf, c.prefix...)
	if dirt := c.Dirty; dirt != nil {
		switch draw := c.random.fork(forDirt).at(row); {
		case draw < threshold(dirt.Padded):
			buf = append(buf, "00"...)
		case draw < threshold(dirt.Padded+dirt.NonNumeric):
			buf = append(buf, 'u')
		case draw < threshold(dirt.Padded+dirt.NonNumeric+dirt.Huge):
			number += 1 << 53
		}
	}
	buf = strconv.AppendInt(buf, number, 10)
	// The letters depend on the number alone, so that equal keys stay equal.
	for word := uint64(number); len(buf) < c.width; {
		word = keys.Mix(word + 1)
		for shift := 0; shift < 64 && len(buf) < c.width; shift += 4 {
			buf = append(buf, 'a'+byte(word>>shift&15))
		}
	}
	return buf
}
