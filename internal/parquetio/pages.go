package parquetio

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"runtime"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skewscope/skewscope/internal/mem"
)

type (
	pageHeader struct {
		Type     format.PageType `thrift:"1,required"`
		Size     int32           `thrift:"2,required"`
		Stored   int32           `thrift:"3,required"`
		Checksum int32           `thrift:"4,optional"`
		V1       valuesHeader    `thrift:"5,optional"`
		Dict     dictHeader      `thrift:"7,optional"`
		V2       valuesHeaderV2  `thrift:"8,optional"`
	}
	valuesHeader struct {
		Rows     int32           `thrift:"1,required"`
		Encoding format.Encoding `thrift:"2,required"`
		Levels   format.Encoding `thrift:"3,required"`
		Repeats  format.Encoding `thrift:"4,optional"`
	}
	dictHeader struct {
		Entries int32 `thrift:"1,required"`
	}
	valuesHeaderV2 struct {
		Rows       int32             `thrift:"1,required"`
		Encoding   format.Encoding   `thrift:"4,required"`
		LevelsSize int32             `thrift:"5,required"`
		RepeatSize int32             `thrift:"6,required"`
		Compressed thrift.Null[bool] `thrift:"7,optional"`
	}
)

func (h *pageHeader) rows() int {
	switch h.Type {
	case format.DataPage:
		return int(h.V1.Rows)
	case format.DataPageV2:
		return int(h.V2.Rows)
	default:
		return 0
	}
}

// slack follows every buffer that pages are decoded from, because the unpacking kernels read a little past the end.
const slack = 64

// pageStream reads one chunk's pages in order, holding one at a time however large the chunk is.
type pageStream struct {
	mem      *mem.Arena
	file     io.ReaderAt
	codec    format.CompressionCodec
	at, end  int64  // the file offsets of the next unread byte and of the chunk's end
	window   []byte // the bytes from at that are already in buf
	buf, out []byte
}

// peek returns at least the next n bytes.
func (s *pageStream) peek(n int) ([]byte, error) {
	if len(s.window) >= n {
		return s.window, nil
	}
	if int64(n) > s.end-s.at {
		return nil, errors.New("a page runs past the end of its column")
	}
	// Reading ahead brings in the next header, and many small pages at once.
	size := int(min(int64(max(n+1<<10, 32<<10)), s.end-s.at))
	kept := copy(s.buf[:cap(s.buf)], s.window)
	s.buf = mem.Resize(s.mem, s.buf[:kept], size+slack)
	s.window = s.buf[:size]
	_, err := s.file.ReadAt(s.window[kept:], s.at+int64(kept))
	return s.window, err
}

func (s *pageStream) skip(n int) {
	s.at += int64(n)
	s.window = s.window[min(n, len(s.window)):]
}

func (s *pageStream) header(h *pageHeader) error {
	const maxHeader = 16 << 20
	for want := 256; ; want *= 16 {
		data, err := s.peek(int(min(int64(want), s.end-s.at)))
		if err != nil {
			return err
		}
		*h = pageHeader{}
		n, err := decodeThrift(data, h)
		if err == nil {
			s.skip(n)
			return h.check(s.end - s.at)
		}
		if int64(len(data)) == s.end-s.at || want >= maxHeader {
			return fmt.Errorf("bad page header: %w", err)
		}
	}
}

func (h *pageHeader) check(left int64) error {
	switch {
	case h.Size < 0 || h.Stored < 0 || int64(h.Stored) > left || h.rows() < 0 || h.Dict.Entries < 0:
		return errors.New("bad page header")
	case h.Size > MaxPageSize || h.rows() > maxPageRows:
		return fmt.Errorf("a page is past the limit of %d bytes or %d rows", MaxPageSize, maxPageRows)
	}
	return nil
}

// stored returns the page's bytes as they are in the file.
func (s *pageStream) stored(h *pageHeader) ([]byte, error) {
	data, err := s.peek(int(h.Stored))
	if err != nil {
		return nil, err
	}
	data = data[:h.Stored]
	s.skip(len(data))
	if h.Checksum != 0 && crc32.ChecksumIEEE(data) != uint32(h.Checksum) {
		return nil, errors.New("a page fails its checksum")
	}
	return data, nil
}

// expand decompresses data, which must come to size bytes.
func (s *pageStream) expand(data []byte, size int) ([]byte, error) {
	if s.codec == format.Uncompressed {
		return data, nil
	}
	if size == 0 {
		return data[:0], nil
	}
	s.out = mem.Resize(s.mem, s.out[:0], size+slack)
	return s.out[:size], decompress(s.codec, s.out[:size], data)
}

// recoverDamage reports an index out of range as damage. Decoders leave to Go's bounds checks what they would
// otherwise test for every value.
func recoverDamage(err *error) {
	switch r := recover().(type) {
	case nil:
	case runtime.Error:
		*err = errors.New("the data is inconsistent")
	default:
		panic(r)
	}
}
