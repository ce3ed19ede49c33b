package parquetio

import (
	"cmp"
	"encoding/binary"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/rle"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/keys"
	"github.com/skewscope/skewscope/internal/mem"
)

// A page ends at whichever comes first. It is then compressed while it is still in the cache.
const (
	pageRows  = 32 << 10
	pageBytes = 512 << 10
)

// A columnWriter holds one chunk's compressed pages, since its dictionary has to go before them.
type columnWriter struct {
	mem            *mem.Arena
	dictionary     *keys.Table // nil for a plain column
	level, repeats uint8       // the highest definition and repetition levels

	// The page in hand. Its values are dense.
	levels, repeated []uint8
	values           []byte
	ids, present     []int32
	dense, flat      batch.Vector
	body, encoded    []byte

	compressed  []byte
	pages       []page
	nulls       int64
	least, most batch.Value
}

type page struct{ rows, size, end int }

func newColumnWriter(t batch.Type, a *mem.Arena) *columnWriter {
	own := batch.Vector{Type: t, Mem: a}
	return &columnWriter{mem: a, dense: own, flat: own, least: batch.NullOf(t), most: batch.NullOf(t)}
}

// addEntry notes one entry of a nested column. Its value, if it has one, comes later through addDense.
func (c *columnWriter) addEntry(level, repeats uint8) {
	n := len(c.levels) + 1
	c.levels, c.repeated = mem.Extend(c.mem, c.levels, n, level), mem.Extend(c.mem, c.repeated, n, repeats)
	c.nulls += int64(batch.Bit(level < c.level))
}

// add takes in rows of a plain column.
func (c *columnWriter) add(v *batch.Vector) error {
	old := len(c.levels)
	c.levels = mem.Extend(c.mem, c.levels, old+v.Len(), 1)
	if v = v.Flat(&c.flat); v.HasNulls() {
		copy(c.levels[old:], v.Valid)
		c.present = mem.Resize(c.mem, c.present[:0], v.Len())
		n := 0
		for i, valid := range v.Valid {
			c.present[n] = int32(i)
			n += int(valid)
		}
		c.nulls += int64(v.Len() - n)
		c.dense.Take(v, c.present[:n])
		v, c.dense.Valid = &c.dense, c.dense.Valid[:0]
	}
	return c.addDense(v)
}

func (c *columnWriter) addDense(v *batch.Vector) error {
	if c.dictionary != nil {
		c.ids = append(c.ids, c.dictionary.Insert(batch.Of(v))...)
	} else {
		c.values = appendPlain(c.values, v)
		c.cover(v)
	}
	if len(c.levels) < pageRows && len(c.values) < pageBytes {
		return nil
	}
	return c.endPage()
}

func (c *columnWriter) cover(v *batch.Vector) {
	least, most := v.Extremes()
	c.least, c.most = batch.Cover(c.least, c.most, least, most)
}

func (c *columnWriter) endPage() error {
	if len(c.levels) == 0 {
		return nil
	}
	c.body = c.body[:0]
	levelsErr := cmp.Or(c.encodeLevels(c.repeated, c.repeats), c.encodeLevels(c.levels, c.level))
	var err error
	switch {
	case c.dictionary != nil:
		c.values, err = new(rle.DictionaryEncoding).EncodeInt32(c.values, c.ids)
	case c.dense.Type.Kind == batch.Bool:
		c.values = packBits(c.values)
	}
	c.body = append(c.body, c.values...)
	start := len(c.compressed)
	c.compressed = mem.Resize(c.mem, c.compressed, start+s2.MaxEncodedLen(len(c.body)))
	c.compressed = c.compressed[:start+len(s2.EncodeSnappy(c.compressed[start:], c.body))]
	c.pages = append(c.pages, page{len(c.levels), len(c.body), len(c.compressed)})
	c.levels, c.repeated, c.values, c.ids = c.levels[:0], c.repeated[:0], c.values[:0], c.ids[:0]
	return cmp.Or(levelsErr, err)
}

func (c *columnWriter) encodeLevels(levels []uint8, highest uint8) (err error) {
	if highest == 0 {
		return nil
	}
	c.encoded, err = (&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(c.encoded, levels)
	c.body = append(binary.LittleEndian.AppendUint32(c.body, uint32(len(c.encoded))), c.encoded...)
	return err
}

func (c *columnWriter) endChunk(out *counter, chunk *metadata.ColumnChunkMetaDataBuilder) error {
	pages, err := file.NewPageWriter(out, compress.Codecs.Snappy, compress.DefaultCompressionLevel, chunk, 0, 0, memory.DefaultAllocator, false, nil, nil)
	if err := cmp.Or(err, c.endPage()); err != nil {
		return err
	}
	encoding, start := parquet.Encodings.Plain, 0
	if c.dictionary != nil {
		entries := c.dictionary.Keys.Cols[0]
		c.cover(entries)
		encoding, c.body = parquet.Encodings.RLEDict, appendPlain(c.body[:0], entries)
		_, err = pages.WriteDictionaryPage(file.NewDictionaryPage(memory.NewBufferBytes(c.body), int32(entries.Len()), parquet.Encodings.Plain))
		c.dictionary.Reset(entries.Len())
	}
	for _, p := range c.pages {
		_, pageErr := pages.WriteDataPage(file.NewDataPageV1(memory.NewBufferBytes(c.compressed[start:p.end]), int32(p.rows),
			encoding, parquet.Encodings.RLE, parquet.Encodings.RLE, int32(p.size)))
		start, err = p.end, cmp.Or(err, pageErr)
	}
	chunk.SetStats(c.statistics())
	c.compressed, c.pages, c.nulls, c.least.Null, c.most.Null = c.compressed[:0], c.pages[:0], 0, true, true
	return cmp.Or(err, pages.Close(c.dictionary != nil, false))
}

// statistics gives no bounds for floats and INT96, which readers order differently, or for long strings.
func (c *columnWriter) statistics() (stats metadata.EncodedStatistics) {
	const longest = 256
	stats.SetNullCount(c.nulls)
	t := c.dense.Type
	if c.least.Null || t.Float() || t.Kind == batch.Timestamp || max(len(c.least.Bytes), len(c.most.Bytes)) > longest {
		return stats
	}
	plain := func(x batch.Value) []byte { return appendPlain(nil, x.Vector())[4*batch.Bit(t.Kind >= batch.String):] }
	stats.SetMin(plain(c.least)).SetMax(plain(c.most))
	return stats
}
