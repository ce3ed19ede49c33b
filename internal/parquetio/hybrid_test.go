package parquetio

import (
	"encoding/binary"
	"math/rand"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// appendRepeated and appendPacked follow the format's description, a byte and a bit at a time.
func appendRepeated(dst []byte, value int32, count int, width uint) []byte {
	dst = binary.AppendUvarint(dst, uint64(count)<<1)
	for shift := uint(0); shift < width; shift += 8 {
		dst = append(dst, byte(value>>shift))
	}
	return dst
}

func appendPacked(dst []byte, values []int32, width uint) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(values)/8)<<1|1)
	packed := make([]byte, len(values)/8*int(width))
	at := 0
	for _, value := range values {
		for bit := range width {
			packed[at/8] |= byte(value>>bit&1) << (at % 8)
			at++
		}
	}
	return append(dst, packed...)
}

// randomRuns has runs long enough to need a header of two bytes.
func randomRuns(r *rand.Rand, width uint) (encoded []byte, values []int32) {
	draw := func() int32 { return int32(r.Uint64() & (1<<width - 1)) }
	for range 1 + r.Intn(6) {
		length := 1 + r.Intn(1<<r.Intn(8))
		if r.Intn(2) == 0 {
			value := draw()
			encoded = appendRepeated(encoded, value, length, width)
			values = append(values, slices.Repeat([]int32{value}, length)...)
			continue
		}
		run := make([]int32, 8*length)
		for i := range run {
			run[i] = draw()
		}
		encoded = appendPacked(encoded, run, width)
		values = append(values, run...)
	}
	return encoded, values
}

// dirtyHybrid sets every bit of the slack, so that any which gets into a value shows.
func dirtyHybrid(encoded []byte, width uint) *hybrid {
	padded := slices.Concat(encoded, slices.Repeat([]byte{0xff}, slack))
	return &hybrid{padded[:len(encoded)], width}
}

func TestHybridAtEveryWidth(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	for width := range uint(33) {
		for range 20 {
			encoded, values := randomRuns(r, width)
			for _, wanted := range []int{len(values), 1 + r.Intn(len(values))} {
				got := slices.Repeat([]int32{-7}, wanted)
				require.NoError(t, dirtyHybrid(encoded, width).ints(got))
				require.Equal(t, values[:wanted], got, "width %d", width)
			}
		}
	}
}

func TestHybridFlags(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	for range 100 {
		encoded, values := randomRuns(r, 1)
		want := make([]uint8, 1+r.Intn(len(values)))
		for i := range want {
			want[i] = uint8(values[i])
		}
		got := make([]uint8, len(want), len(want)+8)
		require.NoError(t, dirtyHybrid(encoded, 1).flags(got))
		require.Equal(t, want, got)
	}
}

// The bytes are the example in Parquet's description of the encoding.
func TestHybridReadsTheFormatsExample(t *testing.T) {
	got := make([]int32, 8)
	require.NoError(t, dirtyHybrid([]byte{3, 0b10001000, 0b11000110, 0b11111010}, 3).ints(got))
	assert.Equal(t, []int32{0, 1, 2, 3, 4, 5, 6, 7}, got)
}

func TestHybridRefusesTooFewValues(t *testing.T) {
	packed := appendPacked(nil, make([]int32, 16), 5)
	for name, h := range map[string]*hybrid{
		"no runs":          dirtyHybrid(nil, 5),
		"a short run":      dirtyHybrid(appendRepeated(nil, 1, 15, 5), 5),
		"a packed run cut": dirtyHybrid(packed[:len(packed)-1], 5),
		"too wide":         dirtyHybrid(appendRepeated(nil, 1, 16, 33), 33),
	} {
		assert.ErrorIs(t, h.ints(make([]int32, 16)), errRuns, name)
	}
}
