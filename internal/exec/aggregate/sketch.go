package aggregate

import (
	"math"
	"math/bits"
	"sort"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/target"
)

const (
	registerBits     = 6
	registerMask     = 1<<registerBits - 1
	registersPerWord = 64 / registerBits
)

// A sketch is HyperLogLog (Flajolet, Fusy, Gandouet and Meunier, 2007), with the hash and the size that Spark gives it.
// A hash's first bits choose a register, which keeps the latest position at which the rest had its first 1.
type sketch struct{ bits int }

// sketchFor is the smallest sketch with the given relative standard deviation.
func sketchFor(deviation float64) sketch {
	return sketch{int(math.Ceil(2 * math.Log(1.106/deviation) / math.Ln2))}
}

func (k sketch) registers() int { return 1 << k.bits }

func (k sketch) words() int { return k.registers()/registersPerWord + 1 }

func raise(word *int64, shift int, to int64) {
	if old := *word >> shift & registerMask; to > old {
		*word += (to - old) << shift
	}
}

func (k sketch) add(s states, ids []int32, args []*batch.Vector) {
	var hasher target.XXHasher
	values := []*batch.Vector{args[0].Folded()}
	for i, id := range ids {
		if values[0].IsNull(i) {
			continue
		}
		hash := uint64(hasher.Row(values, i))
		register, position := int(hash>>(64-k.bits)), bits.LeadingZeros64(hash<<k.bits|1<<(k.bits-1))+1
		raise(&s.of(id)[register/registersPerWord], register%registersPerWord*registerBits, int64(position))
	}
}

func (k sketch) combine(state, later []int64) {
	for w, word := range later[:k.words()] {
		for shift := 0; word>>shift != 0; shift += registerBits {
			raise(&state[w], shift, word>>shift&registerMask)
		}
	}
}

func (k sketch) estimate(out *batch.Vector, state []int64, _ int64) error {
	var inverse, empty float64
	for register := range k.registers() {
		position := state[register/registersPerWord] >> (register % registersPerWord * registerBits) & registerMask
		inverse += 1 / float64(uint64(1)<<position)
		empty += float64(batch.Bit(position == 0))
	}
	m := float64(k.registers())
	count := k.alpha() * m * m / inverse
	switch {
	case empty > 0 && count <= 2.5*m:
		count = m * math.Log(m/empty)
	case count < 5*m:
		count = k.unbiased(count)
	}
	out.AppendWord(int64(math.Round(count)))
	return nil
}

// limitAlpha is the paper's correction for a sketch with very many registers.
const limitAlpha = 0.7213

func (k sketch) alpha() float64 {
	switch k.registers() {
	case 16:
		return 0.673
	case 32:
		return 0.697
	case 64:
		return 0.709
	}
	return limitAlpha / (1 + 1.079/float64(k.registers()))
}

// unbiased is the count at which the raw estimate is expected to be the given one. Spark looks that up in tables that
// were measured, so its figure is close to this and not always equal.
func (k sketch) unbiased(raw float64) float64 {
	m := float64(k.registers())
	return float64(sort.Search(int(raw)+1, func(count int) bool {
		// A register is at most p with the chance exp(-count/m/2^p). Summing by parts gives its mean inverse.
		var inverse float64
		for scale := 1.0; scale > 0x1p-40; scale /= 2 {
			inverse += math.Exp(-(float64(count)+0.5)/m*scale) * scale / 2
		}
		return limitAlpha*m/inverse >= raw
	}))
}
