package table

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
)

func FuzzPartitionFolder(f *testing.F) {
	for _, value := range []string{"a/b+c", "100%", "%41", "=", "2026-01-01", "-0099999999999999999999", "1e999", "2026-02-30 25:00:00"} {
		f.Add("k", value)
	}
	f.Fuzz(func(t *testing.T, name, value string) {
		if name == "" || value == "" || !utf8.ValidString(value) {
			return
		}
		settings := parsePartition(strings.Split(Folder(name, batch.Str(value)), "/"))
		require.Len(t, settings, 1)
		raw := settings[0].raw
		require.Equal(t, [2]string{name, value}, [2]string{settings[0].name, unescape(raw)})
		_, err := partitionValue(inferType(raw), raw)
		require.NoError(t, err)
	})
}
