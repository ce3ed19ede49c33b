package parquetio

import (
	"github.com/parquet-go/parquet-go/format"

	"github.com/skewscope/skewscope/internal/batch"
)

// Bounds is the footer's claim of a chunk's least and greatest values, NULL aside.
//
// It makes none for types whose statistics writers are known to get wrong: floats (NaN is left out),
// INT96 and decimals stored as bytes (ordered as the wrong type).
func (file *File) Bounds(group, leaf int) (lo, hi batch.Value, ok bool) {
	l, stats := &file.Leaves[leaf], file.Groups[group].Chunks[leaf].Meta.Stats
	switch {
	case stats.Min == nil || stats.Max == nil:
		return lo, hi, false
	case l.Type.Text():
		return batch.Value{Type: l.Type, Bytes: string(stats.Min)}, batch.Value{Type: l.Type, Bytes: string(stats.Max)}, true
	case l.physical != format.Int32 && l.physical != format.Int64, len(stats.Min) != l.width, len(stats.Max) != l.width:
		return lo, hi, false
	}
	decoder := newValueDecoder(nil)
	both, err := decoder.decode(l, format.Plain, append(stats.Min[:l.width:l.width], stats.Max...), 2)
	if err != nil || l.calendar != nil && both.Value(0).Time().Year() <= lastRebasedYear { // Rebasing can change their order.
		return lo, hi, false
	}
	return both.Value(0), both.Value(1), true
}
