package parquetio_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
)

func TestEveryCodec(t *testing.T) {
	for _, codec := range arrowCodecs {
		for v, version := range pageVersions {
			t.Run(fmt.Sprintf("%s/v%d", codec, v+1), func(t *testing.T) {
				r := rand.New(rand.NewSource(1))
				text := storedType{physical: parquet.Types.ByteArray, draw: drawBytes}
				columns := []column{text.column(r, "plain", 900, 0.3), text.column(r, "coded", 900, 0.3)}
				data := arrowFile(t, columns, 500, append(smallPages(version, 150),
					parquet.WithCompression(codec), parquet.WithDictionaryFor("plain", false))...)

				require.EqualValues(t, codec, openBytes(t, data).Groups[0].Chunks[0].Meta.Codec)
				checkRanges(t, r, data, columns, 500)
			})
		}
	}
}

// A pageCodec has parquet-go store whatever a test makes of each page, with a checksum that fits the result.
type pageCodec struct {
	name   string
	code   format.CompressionCodec
	encode func(page []byte) []byte
}

func (c pageCodec) String() string                            { return c.name }
func (c pageCodec) CompressionCodec() format.CompressionCodec { return c.code }
func (c pageCodec) Encode(_, page []byte) ([]byte, error)     { return c.encode(page), nil }
func (c pageCodec) Decode(_, _ []byte) ([]byte, error)        { panic("a pageCodec only writes") }

func arrowEncoder(code compress.Compression) func([]byte) []byte {
	return func(page []byte) []byte {
		codec, err := compress.GetCodec(code)
		if err != nil {
			panic(err)
		}
		return codec.Encode(make([]byte, codec.CompressBound(int64(len(page)))), page)
	}
}

var lz4Block = arrowEncoder(compress.Codecs.Lz4Raw)

// hadoopFrames starts each frame with its size before compression, and each block in it with its size after.
func hadoopFrames(frameSize, blockSize int) func([]byte) []byte {
	return func(page []byte) (out []byte) {
		for frame := range slices.Chunk(page, frameSize) {
			out = binary.BigEndian.AppendUint32(out, uint32(len(frame)))
			for block := range slices.Chunk(frame, blockSize) {
				compressed := lz4Block(block)
				out = binary.BigEndian.AppendUint32(out, uint32(len(compressed)))
				out = append(out, compressed...)
			}
		}
		return out
	}
}

var (
	gzipCodec  = pageCodec{"gzip", format.Gzip, arrowEncoder(compress.Codecs.Gzip)}
	pageCodecs = []pageCodec{
		gzipCodec,
		{"snappy", format.Snappy, arrowEncoder(compress.Codecs.Snappy)},
		{"brotli", format.Brotli, arrowEncoder(compress.Codecs.Brotli)},
		{"zstd", format.Zstd, arrowEncoder(compress.Codecs.Zstd)},
		{"raw LZ4", format.Lz4Raw, lz4Block},
		{"unframed LZ4", format.Lz4, lz4Block},
		{"LZ4 in one frame", format.Lz4, hadoopFrames(1<<20, 1<<20)},
		{"LZ4 in several frames", format.Lz4, hadoopFrames(300, 300)},
		{"LZ4 in frames of several blocks", format.Lz4, hadoopFrames(700, 200)},
	}
)

type textRow struct{ K string }

// textFile has parquet-go write a column of plain text in several pages, and returns the values too.
func textFile(t *testing.T, options ...parquetgo.WriterOption) (data []byte, values []batch.Value) {
	t.Helper()
	var out bytes.Buffer
	w := parquetgo.NewGenericWriter[textRow](&out, append([]parquetgo.WriterOption{
		parquetgo.DataPageVersion(1), parquetgo.PageBufferSize(2000), parquetgo.DefaultEncoding(&parquetgo.Plain),
	}, options...)...)
	for i := range 400 {
		text := fmt.Sprintf("row number %d.", i)
		values = append(values, batch.Str(text))
		_, err := w.Write([]textRow{{text}})
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return out.Bytes(), values
}

func TestCodecsAndFramingsUnderAnotherWriter(t *testing.T) {
	for _, codec := range pageCodecs {
		for _, version := range []int{1, 2} {
			data, want := textFile(t, parquetgo.Compression(codec), parquetgo.DataPageVersion(version))
			got, err := firstColumn(t, data)
			require.NoError(t, err, codec.name)
			requireValues(t, want, got, codec.name)
		}
	}
}

func TestEveryCodecRefusesABadPage(t *testing.T) {
	for _, codec := range pageCodecs {
		for fault, encode := range map[string]func([]byte) []byte{
			"shorter than stated": func(page []byte) []byte { return codec.encode(page[:len(page)-1]) },
			"longer than stated":  func(page []byte) []byte { return codec.encode(append(slices.Clip(page), 0)) },
			"cut short": func(page []byte) []byte {
				stored := codec.encode(page)
				return stored[:len(stored)-3]
			},
			"overwritten": func(page []byte) []byte {
				stored := codec.encode(page)
				half := len(stored) / 2
				return append(stored[:half], bytes.Repeat([]byte{0xff}, len(stored)-half)...)
			},
		} {
			t.Run(codec.name+"/"+fault, func(t *testing.T) {
				data, _ := textFile(t, parquetgo.Compression(pageCodec{codec.name, codec.code, encode}))
				got, err := firstColumn(t, data)
				require.ErrorContains(t, err, `cannot read column "K"`)
				assert.Empty(t, got)
			})
		}
	}
}

func TestGzipsOwnChecksumIsChecked(t *testing.T) {
	codec := gzipCodec
	codec.encode = func(page []byte) []byte {
		stored := gzipCodec.encode(page)
		stored[len(stored)-8] ^= 1 // The stream ends with a checksum and a length, of four bytes each.
		return stored
	}
	data, _ := textFile(t, parquetgo.Compression(codec))
	_, err := firstColumn(t, data)
	assert.ErrorContains(t, err, `cannot read column "K"`)
}

func TestAPageThatFailsItsChecksumIsRefused(t *testing.T) {
	for _, version := range []int{1, 2} {
		data, _ := textFile(t, parquetgo.DataPageVersion(version))
		_, err := firstColumn(t, data)
		require.NoError(t, err)

		_, err = firstColumn(t, bytes.Replace(data, []byte("number 234."), []byte("number 432."), 1))
		assert.ErrorContains(t, err, "a page fails its checksum")
	}
}

func TestLZOIsRefusedByName(t *testing.T) {
	data, _ := textFile(t, parquetgo.Compression(pageCodec{"LZO", format.LZO, bytes.Clone}))
	_, err := firstColumn(t, data)
	assert.ErrorContains(t, err, "the LZO codec is not supported")
}
