package parquetio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

var errPageSize = errors.New("a page does not decompress to its stated size")

// decompress fills dst exactly. It never allocates what damaged data asks for.
func decompress(codec format.CompressionCodec, dst, src []byte) error {
	switch codec {
	case format.Snappy:
		if n, err := s2.DecodedLen(src); err != nil || n != len(dst) {
			return errPageSize
		}
		_, err := s2.Decode(dst, src)
		return err
	case format.Zstd:
		decoder, err := zstdDecoder()
		if err != nil {
			return err
		}
		out, err := decoder.DecodeAll(src, dst[:0])
		if err == nil && len(out) != len(dst) {
			return errPageSize
		}
		return err
	case format.Gzip:
		r, err := gzip.NewReader(bytes.NewReader(src))
		if err != nil {
			return err
		}
		return readExactly(dst, r)
	case format.Brotli:
		return readExactly(dst, brotli.NewReader(bytes.NewReader(src)))
	case format.Lz4:
		// Hadoop frames its blocks under this codec, and old Arrow writers did not.
		if hadoopLZ4(dst, src) {
			return nil
		}
		return rawLZ4(dst, src)
	case format.Lz4Raw:
		return rawLZ4(dst, src)
	default:
		return fmt.Errorf("the %s codec is not supported", codec)
	}
}

// readExactly reads on to the end of the stream, which is where gzip checks its checksum.
func readExactly(dst []byte, r io.Reader) error {
	if _, err := io.ReadFull(r, dst); err != nil {
		return err
	}
	if _, err := io.ReadFull(r, make([]byte, 1)); !errors.Is(err, io.EOF) {
		return errPageSize
	}
	return nil
}

func rawLZ4(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	if err == nil && n != len(dst) {
		return errPageSize
	}
	return err
}

// hadoopLZ4 reads frames, each a decompressed size and then one or more blocks with their own sizes.
func hadoopLZ4(dst, src []byte) bool {
	for len(src) >= 4 {
		frame := int(binary.BigEndian.Uint32(src))
		for src = src[4:]; frame > 0; {
			if len(src) < 4 || frame > len(dst) {
				return false
			}
			stored := int(binary.BigEndian.Uint32(src))
			if stored > len(src)-4 {
				return false
			}
			n, err := lz4.UncompressBlock(src[4:4+stored], dst[:frame])
			if err != nil {
				return false
			}
			dst, src, frame = dst[n:], src[4+stored:], frame-n
		}
	}
	return len(src) == 0 && len(dst) == 0
}
