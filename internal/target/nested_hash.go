package target

import (
	"bytes"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
)

// eachElement passes on the elements of a nested value, each as the only row of a vector.
func eachElement(t batch.Type, data []byte, visit func(one *batch.Vector)) {
	var one batch.Vector
	for i := 0; len(data) > 0; i++ {
		one.Reset()
		one.Type = t.Part(i)
		data = one.TakeElement(data)
		visit(&one)
	}
}

// inKeyOrder sorts a map's entries, as Spark does to a map before it shuffles by it. It leaves other values alone.
func inKeyOrder(t batch.Type, data []byte) []byte {
	if t.Kind != batch.Map {
		return data
	}
	var entries [][]byte
	for len(data) > 0 {
		size := batch.ElementSize(t.Part(0), data)
		size += batch.ElementSize(t.Part(1), data[size:])
		entries, data = append(entries, data[:size]), data[size:]
	}
	slices.SortFunc(entries, bytes.Compare)
	return slices.Concat(entries...)
}

// sparkHashNested folds in the elements as if each were a column.
func sparkHashNested(hashes []uint32, v *batch.Vector) {
	for i := range hashes {
		eachElement(v.Type, inKeyOrder(v.Type, v.Bytes(i)), func(one *batch.Vector) { sparkHash(hashes[i:i+1], one) })
	}
}

// hiveNestedV1 hashes an array or a struct like a key of several columns. A map's hash does not depend on its order.
func hiveNestedV1(v *batch.Vector, i int) uint32 {
	if v.Type.Kind != batch.Map {
		var hash [1]uint32
		eachElement(v.Type, v.Bytes(i), func(one *batch.Vector) { hiveHashV1(hash[:], one) })
		return hash[0]
	}
	var sum, entry uint32
	isValue := false
	eachElement(v.Type, v.Bytes(i), func(one *batch.Vector) {
		var hash [1]uint32
		hiveHashV1(hash[:], one)
		entry ^= hash[0]
		if isValue {
			sum, entry = sum+entry, 0
		}
		isValue = !isValue
	})
	return sum
}

// hiveDayTimeV1 combines the seconds and the nanoseconds, as a HashCodeBuilder of Apache Commons does.
func hiveDayTimeV1(micros int64) uint32 {
	const start, multiplier = 17, 37
	seconds, nanos := micros/1e6, micros%1e6*1000
	return (start*multiplier+foldLong(seconds))*multiplier + uint32(nanos)
}
