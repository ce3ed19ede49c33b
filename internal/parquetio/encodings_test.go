package parquetio_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand"
	"slices"
	"strings"
	"testing"
	"testing/quick"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/parquetio"
)

const fixedWidth = 5

var (
	plain       = parquet.Encodings.Plain
	dictionary  = parquet.Encodings.RLEDict
	deltas      = parquet.Encodings.DeltaBinaryPacked
	deltaLength = parquet.Encodings.DeltaLengthByteArray
	deltaBytes  = parquet.Encodings.DeltaByteArray
	streamSplit = parquet.Encodings.ByteStreamSplit
)

// A storedType is a physical type, the encodings that the format allows for it, and a source of its values.
type storedType struct {
	physical  parquet.Type
	encodings []parquet.Encoding
	draw      func(*rand.Rand) batch.Value
}

// Shifts give integers of every width, and so deltas of every width.
var storedTypes = []storedType{
	{parquet.Types.Boolean, []parquet.Encoding{plain, parquet.Encodings.RLE}, func(r *rand.Rand) batch.Value {
		return batch.Int(batch.Bool, r.Int63n(2))
	}},
	{parquet.Types.Int32, []parquet.Encoding{plain, dictionary, deltas, streamSplit}, func(r *rand.Rand) batch.Value {
		return batch.Int(batch.Int32, int64(int32(r.Uint32())>>r.Intn(32)))
	}},
	{parquet.Types.Int64, []parquet.Encoding{plain, dictionary, deltas, streamSplit}, func(r *rand.Rand) batch.Value {
		return batch.Int(batch.Int64, int64(r.Uint64())>>r.Intn(64))
	}},
	{parquet.Types.Float, []parquet.Encoding{plain, dictionary, streamSplit}, func(r *rand.Rand) batch.Value {
		return batch.Int(batch.Float32, int64(math.Float64bits(float64(float32(r.NormFloat64())))))
	}},
	{parquet.Types.Double, []parquet.Encoding{plain, dictionary, streamSplit}, func(r *rand.Rand) batch.Value {
		return batch.Int(batch.Float64, int64(math.Float64bits(r.NormFloat64())))
	}},
	{parquet.Types.ByteArray, []parquet.Encoding{plain, dictionary, deltaLength, deltaBytes}, drawBytes},
	{parquet.Types.FixedLenByteArray, []parquet.Encoding{plain, dictionary, streamSplit}, drawFixed},
}

// drawBytes gives values that share prefixes, from empty to longer than the reader's short copy.
func drawBytes(r *rand.Rand) batch.Value {
	text := strings.Repeat("ab\x00\xff", r.Intn(20)) + fmt.Sprint(r.Int63())
	return batch.Value{Type: batch.Binary.Type(), Bytes: text[:r.Intn(len(text))]}
}

func drawFixed(r *rand.Rand) batch.Value {
	return batch.Value{Type: batch.Binary.Type(), Bytes: fmt.Sprintf("%0*d", fixedWidth, r.Intn(3000))}
}

// column has stretches of repeats and of NULLs, so that pages have both kinds of run.
// A share of NULLs below 0 makes it a required column, which has no definition levels.
func (s storedType) column(r *rand.Rand, name string, rows int, nullShare float64) column {
	var values []batch.Value
	for len(values) < rows {
		x, copies := s.draw(r), 1
		if r.Float64() < nullShare {
			x = batch.NullOf(x.Type)
		}
		if r.Intn(30) == 0 {
			copies = r.Intn(70)
		}
		values = append(values, slices.Repeat([]batch.Value{x}, copies)...)
	}
	repetition := parquet.Repetitions.Optional
	if nullShare < 0 {
		repetition = parquet.Repetitions.Required
	}
	node := schema.MustPrimitive(schema.NewPrimitiveNode(name, repetition, s.physical, -1, fixedWidth))
	return column{node, values[:rows]}
}

// everyEncoding makes a column for each type in each of its encodings, and the options that ask for those.
func everyEncoding(r *rand.Rand, rows int, nullShare float64) (columns []column, options []parquet.WriterProperty) {
	for _, s := range storedTypes {
		for _, encoding := range s.encodings {
			name := fmt.Sprint(s.physical, " as ", encoding)
			columns = append(columns, s.column(r, name, rows, nullShare))
			options = append(options, parquet.WithDictionaryFor(name, encoding == dictionary))
			if encoding == dictionary {
				options = append(options, parquet.WithDictionaryCostFallbackFor(name, false))
			} else {
				options = append(options, parquet.WithEncodingFor(name, encoding))
			}
		}
	}
	return columns, options
}

func smallPages(version parquet.DataPageVersion, rows int) []parquet.WriterProperty {
	return []parquet.WriterProperty{
		parquet.WithDataPageVersion(version), parquet.WithDataPageSize(1), parquet.WithBatchSize(int64(rows)),
	}
}

// pageEncodings lists the encoding of each data page in a column's first chunk.
func pageEncodings(t *testing.T, data []byte, leaf int) (encodings []parquet.Encoding) {
	t.Helper()
	r, err := file.NewParquetReader(bytes.NewReader(data))
	require.NoError(t, err)
	pages, err := r.RowGroup(0).GetColumnPageReader(leaf)
	require.NoError(t, err)
	for pages.Next() {
		if page, ok := pages.Page().(file.DataPage); ok {
			encodings = append(encodings, parquet.Encoding(page.Encoding()))
		}
	}
	require.NoError(t, pages.Err())
	return encodings
}

// checkRanges reads each row group whole, and then in ranges that start and end anywhere.
func checkRanges(t *testing.T, r *rand.Rand, data []byte, columns []column, groupRows int) {
	t.Helper()
	s := newScanner(openBytes(t, data))
	total := len(columns[0].values)
	require.Len(t, s.file.Groups, (total+groupRows-1)/groupRows)
	for group := range s.file.Groups {
		first := group * groupRows
		rows := min(groupRows, total-first)
		start := r.Intn(rows)
		ranges := [][2]int64{
			{0, parquetio.AllRows},
			{int64(start), int64(start + r.Intn(rows-start+1))},
			{int64(rows - 1), int64(rows)},
		}
		for _, span := range ranges {
			got, err := s.read(t, group, span[0], span[1])
			require.NoError(t, err)
			for i, c := range columns {
				want := c.values[first:][span[0]:min(span[1], int64(rows))]
				requireValues(t, want, got[i], fmt.Sprintf("%s, group %d, rows %v", c.node.Name(), group, span))
			}
		}
	}
}

var (
	pageVersions = []parquet.DataPageVersion{parquet.DataPageV1, parquet.DataPageV2}
	nullShares   = []float64{-1, 0, 0.3, 0.97, 1}
	arrowCodecs  = []compress.Compression{
		compress.Codecs.Uncompressed, compress.Codecs.Snappy, compress.Codecs.Gzip,
		compress.Codecs.Brotli, compress.Codecs.Zstd, compress.Codecs.Lz4Raw,
	}
)

func TestEveryEncoding(t *testing.T) {
	for v, version := range pageVersions {
		for _, nullShare := range nullShares {
			t.Run(fmt.Sprintf("v%d/nulls %g", v+1, nullShare), func(t *testing.T) {
				r := rand.New(rand.NewSource(1))
				columns, options := everyEncoding(r, 1100, nullShare)
				data := arrowFile(t, columns, 500, append(options, smallPages(version, 150)...)...)
				checkRanges(t, r, data, columns, 500)
			})
		}
	}
}

// A writer may fall back to another encoding without a word, which would leave the one that was asked for untested.
func TestTheFilesHaveTheEncodingsThatWereAskedFor(t *testing.T) {
	for _, version := range pageVersions {
		columns, options := everyEncoding(rand.New(rand.NewSource(1)), 500, 0.3)
		data := arrowFile(t, columns, 500, append(options, smallPages(version, 150)...)...)
		for i, c := range columns {
			encodings := pageEncodings(t, data, i)
			assert.Greater(t, len(encodings), 1, c.node.Name())
			physical := c.node.(*schema.PrimitiveNode).PhysicalType()
			for _, encoding := range encodings {
				assert.Equal(t, c.node.Name(), fmt.Sprint(physical, " as ", encoding))
			}
		}
	}
}

func TestWhatIsReadIsWhatWasWritten(t *testing.T) {
	property := func(seed int64) bool {
		return t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewSource(seed))
			rows := 1 + r.Intn(1<<r.Intn(12))
			groupRows := 1 + rows/(1+r.Intn(3))
			columns, options := everyEncoding(r, rows, nullShares[r.Intn(len(nullShares))])
			r.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
			columns = columns[:4]
			// With a limit in bytes, the columns' pages end at different rows.
			options = append(options,
				parquet.WithDataPageVersion(pageVersions[r.Intn(2)]),
				parquet.WithDataPageSize(r.Int63n(2000)),
				parquet.WithBatchSize(20+r.Int63n(200)),
				parquet.WithCompression(arrowCodecs[r.Intn(len(arrowCodecs))]),
				parquet.WithCompressionLevel(1),
			)
			checkRanges(t, r, arrowFile(t, columns, groupRows, options...), columns, groupRows)
		})
	}
	require.NoError(t, quick.Check(property, &quick.Config{MaxCount: 60, Rand: rand.New(rand.NewSource(1))}))
}

func TestPagesLongerThanABatch(t *testing.T) {
	const rows = 2*batch.Rows + 100
	r := rand.New(rand.NewSource(1))
	columns, options := everyEncoding(r, rows, 0.3)
	checkRanges(t, r, arrowFile(t, columns, rows, options...), columns, rows)
}

func TestAChunkThatOutgrowsItsDictionary(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	columns := []column{storedType{physical: parquet.Types.ByteArray, draw: drawBytes}.column(r, "k", 2000, 0.3)}
	data := arrowFile(t, columns, 1000, append(smallPages(parquet.DataPageV1, 100),
		parquet.WithDictionaryPageSizeLimit(2000), parquet.WithDictionaryCostFallbackFor("k", false))...)

	require.Equal(t, []parquet.Encoding{dictionary, plain}, slices.Compact(pageEncodings(t, data, 0)))
	checkRanges(t, r, data, columns, 1000)
}

// Format 1.0 has another name for the dictionary encoding, which Spark still writes.
func TestTheOlderDictionaryEncoding(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	columns := []column{storedType{physical: parquet.Types.ByteArray, draw: drawFixed}.column(r, "k", 500, 0.3)}
	data := arrowFile(t, columns, 500,
		parquet.WithVersion(parquet.V1_0), parquet.WithDictionaryCostFallbackFor("k", false))

	require.Equal(t, []parquet.Encoding{parquet.Encodings.PlainDict}, pageEncodings(t, data, 0))
	checkRanges(t, r, data, columns, 500)
}
