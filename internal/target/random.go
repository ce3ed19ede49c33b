package target

import (
	"encoding/binary"
	"math"
)

// Random gives the numbers of Spark's XORShiftRandom (Marsaglia, 2003), which rand() and TABLESAMPLE draw from.
// Spark seeds it with the query's seed plus the task's number.
type Random struct {
	state    uint64
	spare    float64 // the second number of a normal pair
	hasSpare bool
}

// NewRandom returns a generator.
func NewRandom(seed int64) *Random {
	const scalaArraySeed = 0x3c074a61
	// Eight bytes have no tail, so either engine's Murmur3 is the standard one here.
	key := binary.BigEndian.AppendUint64(nil, uint64(seed))
	low := sparkMurmur(scalaArraySeed, key)
	high := sparkMurmur(low, key)
	return &Random{state: uint64(high)<<32 | uint64(low)}
}

func (r *Random) next(width int) uint64 {
	r.state ^= r.state << 21
	r.state ^= r.state >> 35
	r.state ^= r.state << 4
	return r.state & (1<<width - 1)
}

// Float64 is uniform from 0 up to, but not including, 1.
func (r *Random) Float64() float64 {
	high := r.next(26)
	return float64(high<<27|r.next(27)) / (1 << 53)
}

// NormFloat64 is normal with mean 0 and deviation 1, by the polar method.
func (r *Random) NormFloat64() float64 {
	if r.hasSpare {
		r.hasSpare = false
		return r.spare
	}
	for {
		x, y := 2*r.Float64()-1, 2*r.Float64()-1
		square := float64(x*x) + float64(y*y) // The conversions forbid a fused multiply and add.
		if square > 0 && square < 1 {
			factor := math.Sqrt(-2 * math.Log(square) / square)
			r.spare, r.hasSpare = y*factor, true
			return x * factor
		}
	}
}
