package parquetio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// valueDecoder turns a page's encoded values into the logical ones. Its result may point into the page.
type valueDecoder struct {
	mem             *mem.Arena
	words, raw, out batch.Vector
	view            batch.Vector

	// The library's decoders grow these themselves.
	int32s  []int32
	int64s  []int64
	bytes   []byte
	offsets []uint32
}

func newValueDecoder(a *mem.Arena) valueDecoder {
	return valueDecoder{mem: a, words: batch.Vector{Mem: a}, raw: batch.Vector{Mem: a}, out: batch.Vector{Mem: a}}
}

func (d *valueDecoder) decode(leaf *Leaf, enc format.Encoding, src []byte, n int) (*batch.Vector, error) {
	d.view = batch.Vector{Type: leaf.Type}
	var err error
	switch {
	case n == 0:
	case leaf.Type.Kind == batch.Null:
		err = errors.New("a column of type Null holds values")
	case leaf.physical == format.Boolean:
		err = d.booleans(enc, src, n)
	case leaf.physical == format.ByteArray:
		err = d.byteArrays(enc, src, n)
	default:
		if src, err = d.plainBytes(leaf, enc, src, n); err == nil {
			d.fixed(leaf, src, n)
			err = leaf.calendar.rebase(&d.view)
		}
	}
	if err == nil && n > 0 && leaf.Type.Kind == batch.Decimal {
		return d.decimals(leaf, n)
	}
	return &d.view, err
}

func unsupported(enc format.Encoding) error {
	return fmt.Errorf("the %s encoding is not supported for this type", enc)
}

func (d *valueDecoder) booleans(enc format.Encoding, src []byte, n int) error {
	d.view.Words = d.words.SetWords(n)
	switch enc {
	case format.Plain:
		for i := range n {
			d.view.Words[i] = int64(src[i/8] >> (i % 8) & 1)
		}
		return nil
	case format.RLE:
		d.bytes = slices.Grow(d.bytes[:0], n+8)[:n]
		err := (&hybrid{src[4:], 1}).flags(d.bytes)
		widen(d.view.Words, d.bytes)
		return err
	default:
		return unsupported(enc)
	}
}

// checkDelta reads the value count from a delta header, before the library allocates that many.
func checkDelta(src []byte, n int) error {
	var count uint64
	for range 3 {
		var size int
		if count, size = binary.Uvarint(src); size <= 0 {
			return errRuns
		}
		src = src[size:]
	}
	if count != uint64(n) {
		return errRuns
	}
	return nil
}

// plainBytes brings fixed-width values in any encoding to the plain one.
func (d *valueDecoder) plainBytes(leaf *Leaf, enc format.Encoding, src []byte, n int) (plain []byte, err error) {
	if enc == format.DeltaBinaryPacked || enc == format.DeltaByteArray {
		if err := checkDelta(src, n); err != nil {
			return nil, err
		}
	}
	switch {
	case enc == format.Plain:
		plain = src
	case enc == format.DeltaBinaryPacked && leaf.width == 4:
		d.int32s, err = new(delta.BinaryPackedEncoding).DecodeInt32(d.int32s, src)
		plain = mem.Cast[byte](d.int32s)
	case enc == format.DeltaBinaryPacked && leaf.width == 8:
		d.int64s, err = new(delta.BinaryPackedEncoding).DecodeInt64(d.int64s, src)
		plain = mem.Cast[byte](d.int64s)
	case enc == format.DeltaByteArray:
		d.bytes, err = new(delta.ByteArrayEncoding).DecodeFixedLenByteArray(d.bytes, src, leaf.width)
		plain = d.bytes
	case enc == format.ByteStreamSplit:
		d.bytes, err = new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(d.bytes, src, leaf.width)
		plain = d.bytes
	default:
		return nil, unsupported(enc)
	}
	if err == nil && len(plain) < n*leaf.width {
		err = errRuns
	}
	return plain[:min(len(plain), n*leaf.width)], err
}

func widen[T uint8 | int32 | uint32](dst []int64, src []T) {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i] = int64(x)
	}
}

func (d *valueDecoder) fixed(leaf *Leaf, src []byte, n int) {
	if leaf.physical == format.FixedLenByteArray && !leaf.Type.Float() {
		d.raw.Offsets = mem.Resize(d.mem, d.raw.Offsets[:0], n+1)
		for i := range d.raw.Offsets {
			d.raw.Offsets[i] = uint32(i * leaf.width)
		}
		d.view.Offsets, d.view.Data = d.raw.Offsets, src
		return
	}
	words := mem.Cast[int64](src)
	if leaf.width != 8 {
		words = d.words.SetWords(n)
	}
	switch {
	case leaf.physical == format.Int32 && leaf.unsigned:
		widen(words, mem.Cast[uint32](src))
	case leaf.physical == format.Int32:
		widen(words, mem.Cast[int32](src))
	case leaf.physical == format.Int96:
		int96Micros(words, src)
	case leaf.physical == format.Float:
		floatWords(words, mem.Cast[float32](src))
	case leaf.physical == format.Double:
		floatWords(words, mem.Cast[float64](src))
	case leaf.physical == format.FixedLenByteArray:
		for i, half := range mem.Cast[uint16](src) {
			words[i] = batch.FloatWord(float64(float16.Frombits(half).Float32()))
		}
	}
	if leaf.factor != 1 {
		for i := range words {
			words[i] *= leaf.factor
		}
	}
	d.view.Words = words
}

func floatWords[T float32 | float64](dst []int64, src []T) {
	for i, f := range src {
		dst[i] = batch.FloatWord(float64(f))
	}
}

const julian1970, microsPerDay = 2440588, 86400e6

// int96Micros works in microseconds throughout: nanoseconds overflow after year 2262.
func int96Micros(dst []int64, src []byte) {
	for i := range dst {
		nanos, day := int64(binary.LittleEndian.Uint64(src[12*i:])), int32(binary.LittleEndian.Uint32(src[12*i+8:]))
		dst[i] = (int64(day)-julian1970)*microsPerDay + nanos/1000
	}
}

func (d *valueDecoder) byteArrays(enc format.Encoding, src []byte, n int) (err error) {
	decode := new(delta.ByteArrayEncoding).DecodeByteArray
	switch enc {
	case format.Plain:
		return d.plainByteArrays(src, n)
	case format.DeltaLengthByteArray:
		decode = new(delta.LengthByteArrayEncoding).DecodeByteArray
	case format.DeltaByteArray:
	default:
		return unsupported(enc)
	}
	if err := checkDelta(src, n); err != nil {
		return err
	}
	d.bytes, d.offsets, err = decode(d.bytes, src, d.offsets[:0])
	d.view.Offsets, d.view.Data = d.offsets, d.bytes
	if err == nil && (len(d.offsets) != n+1 || !slices.IsSorted(d.offsets)) {
		err = errRuns
	}
	return err
}

func (d *valueDecoder) plainByteArrays(src []byte, n int) error {
	if len(src) < 4*n {
		return errRuns
	}
	d.raw.Offsets = mem.Resize(d.mem, d.raw.Offsets[:0], n+1)
	d.raw.Data = mem.Resize(d.mem, d.raw.Data[:0], len(src)-4*n+slack)
	ends, data := d.raw.Offsets[1:], d.raw.Data
	from, at := 0, 0
	for i := range ends {
		size := int(binary.LittleEndian.Uint32(src[from : from+4]))
		batch.CopyShort(data, at, src, from+4, size)
		from, at = from+4+size, at+size
		ends[i] = uint32(at)
	}
	if from > len(src) {
		return errRuns
	}
	d.raw.Offsets[0] = 0
	d.view.Offsets, d.view.Data = d.raw.Offsets, data[:at]
	return nil
}

// decimals brings stored integers or big-endian bytes to the form that the precision calls for.
func (d *valueDecoder) decimals(leaf *Leaf, n int) (*batch.Vector, error) {
	inWords := d.view.Words != nil
	if inWords && !leaf.Type.Variable() {
		return &d.view, nil
	}
	d.out.Reset()
	d.out.Type = leaf.Type
	for i := range n {
		switch {
		case inWords && leaf.unsigned:
			d.out.AppendUnscaled(decimal128.FromU64(uint64(d.view.Words[i])))
		case inWords:
			d.out.AppendUnscaled(decimal128.FromI64(d.view.Words[i]))
		default:
			d.out.AppendUnscaled(bigEndian(d.view.Bytes(i)))
		}
	}
	return &d.out, nil
}

// bigEndian reads two's complement. Bytes before the last 16 can only repeat the sign.
func bigEndian(b []byte) decimal128.Num {
	var full [16]byte
	if len(b) > 0 && b[0] >= 0x80 {
		mem.Fill(full[:], 0xff)
	}
	b = b[max(len(b)-16, 0):]
	copy(full[16-len(b):], b)
	return decimal128.New(int64(binary.BigEndian.Uint64(full[:])), binary.BigEndian.Uint64(full[8:]))
}
