package keys

import (
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
)

// colliding gives strings that all have one hash, since their first word cancels the seed.
func colliding(n int) batch.Value {
	return batch.Str(string(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, hashSeed), uint64(n))))
}

func TestTableNumbersKeysAsAMapDoes(t *testing.T) {
	for name, key := range map[string]func(n int) batch.Tuple{
		"words":     func(n int) batch.Tuple { return batch.Tuple{batch.Int(batch.Int64, int64(n))} },
		"null word": func(n int) batch.Tuple { return batch.Tuple{batch.Int(batch.Int64, nullWord+int64(n%5))} },
		"strings":   func(n int) batch.Tuple { return batch.Tuple{batch.Str(strings.Repeat("\x00", n%40) + "ab"[:n%3])} },
		"colliding": func(n int) batch.Tuple { return batch.Tuple{colliding(n % 30)} },
		"packed": func(n int) batch.Tuple { // Late keys no longer fit in half a word.
			return batch.Tuple{batch.Int(batch.Int64, int64(n%7-3)<<(n/1000*31)), batch.Int(batch.Int64, int64(n/7-20)<<(n/1500*32))}
		},
		"pairs": func(n int) batch.Tuple { return batch.Tuple{colliding(n % 3), batch.Int(batch.Int32, int64(n/3))} },
	} {
		var types []batch.Type
		for _, x := range key(0) {
			types = append(types, x.Type)
		}
		r, table, known := rand.New(rand.NewPCG(1, 2)), NewTable(types, nil), map[string]int32{}
		for round := range 40 {
			b := batch.New(types, nil)
			for range r.IntN(300) {
				row := key(r.IntN(1 + 50*round))
				if r.IntN(9) == 0 && round%8 == 7 {
					row[0] = batch.NullOf(types[0])
				}
				b.AppendRow(row)
			}
			for i, id := range table.Find(b) {
				require.Equal(t, known[b.Row(i).Label()]-1, id, name)
			}
			for i, id := range table.Insert(b) {
				require.Equal(t, b.Row(i), table.Keys.Row(int(id)), name)
				known[b.Row(i).Label()] = id + 1
			}
			require.Len(t, known, table.Len(), name)
		}
	}
}
