package parquetio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/parquet-go/bitpack"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

var errRuns = errors.New("a page has fewer values than its header says")

// hybrid walks Parquet's mix of repeated and bit-packed runs. Unlike parquet-go's decoder it stops at the number
// of values wanted, so a damaged run length allocates nothing.
type hybrid struct {
	src   []byte // followed by slack
	width uint
}

// run returns the length of the next run, up to most, and either its packed bits or the value that it repeats.
func (h *hybrid) run(most int) (n int, packed []byte, value int32, err error) {
	header, size := binary.Uvarint(h.src)
	if size <= 0 || h.width > 32 {
		return 0, nil, 0, errRuns
	}
	body, count := h.src[size:], min(header>>1, maxPageRows)
	if header&1 == 1 {
		n = min(int(count)*8, most)
		if bitpack.ByteCount(uint(n)*h.width) > len(body) {
			return 0, nil, 0, errRuns
		}
		h.src = body[min(int(count)*int(h.width), len(body)):]
		if h.width == 0 {
			return n, nil, 0, nil
		}
		return n, body[:cap(body)], 0, nil
	}
	size = bitpack.ByteCount(h.width)
	h.src = body[size:len(body):cap(body)]
	return min(int(count), most), nil, int32(uint64(binary.LittleEndian.Uint32(body[:4])) & (1<<(8*size) - 1)), nil
}

func (h *hybrid) ints(dst []int32) error {
	for len(dst) > 0 {
		n, packed, value, err := h.run(len(dst))
		if err != nil {
			return err
		}
		if packed != nil {
			bitpack.Unpack(dst[:n], packed, h.width)
		} else {
			for i := range dst[:n] {
				dst[i] = value
			}
		}
		dst = dst[n:]
	}
	return nil
}

// spreadBits[b] has a byte for each bit of b.
var spreadBits = func() (table [256]uint64) {
	for b := range table {
		for bit := range 8 {
			table[b] |= uint64(b>>bit&1) << (8 * bit)
		}
	}
	return table
}()

// flags decodes values of one bit, a byte each. dst needs 8 bytes of spare capacity.
func (h *hybrid) flags(dst []uint8) error {
	for len(dst) > 0 {
		n, packed, value, err := h.run(len(dst))
		if err != nil {
			return err
		}
		for i := 0; i < n; i += 8 {
			eight := uint64(value&1) * 0x0101010101010101
			if packed != nil {
				eight = spreadBits[packed[i/8]]
			}
			binary.LittleEndian.PutUint64(dst[i:i+8], eight)
		}
		dst = dst[n:]
	}
	return nil
}

// readLevels sets c.valid from a page's definition levels, and returns how many of its rows have a value.
func (c *columnReader) readLevels(src []byte, rows int) (int, error) {
	c.valid = c.valid[:0]
	if c.leaf.level == 0 || rows == 0 {
		return rows, nil
	}
	h := hybrid{src, uint(bits.Len32(uint32(c.leaf.level)))}
	first := h
	if n, packed, level, err := first.run(rows); err == nil && n == rows && packed == nil && level == c.leaf.level {
		return rows, nil
	}
	c.valid = mem.Resize(c.mem, c.valid, rows+8)[:rows]
	var err error
	if h.width == 1 {
		err = h.flags(c.valid)
	} else {
		c.index = mem.Resize(c.mem, c.index[:0], rows)
		err = h.ints(c.index)
		for i, level := range c.index {
			c.valid[i] = uint8(batch.Bit(level == c.leaf.level))
		}
	}
	return bytes.Count(c.valid, []byte{1}), err
}
