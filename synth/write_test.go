package synth_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/synth"
)

const related = `seed: 9
tables:
  users: {rows: 5k, files: 2, columns: [{name: id, sequence: {}}, {name: name, type: string, keys: 90, nulls: 5%}]}
  orders:
    rows: 40k
    files: 7
    partition_by: [country]
    columns:
      - {name: user, references: users.id, zipf: 1.2}
      - {name: at, type: timestamp, sentinel: {value: 9999-12-31, share: 1%}}
      - {name: country, type: string, keys: 3}
`

func TestBytesDoNotDependOnWorkersOrShards(t *testing.T) {
	want := testkit.Files(t, generate(t, related))
	spec, err := load(t, related)
	require.NoError(t, err)
	dir := t.TempDir()
	for shard := 1; shard <= 3; shard++ {
		assert.NoFileExists(t, filepath.Join(dir, "_SUCCESS"))
		_, err := synth.Write(t.Context(), spec, dir, synth.Options{Shard: shard, Shards: 3, Workers: 2*shard - 1})
		require.NoError(t, err)
	}
	assert.True(t, assert.ObjectsAreEqual(want, testkit.Files(t, dir)))
}

func TestFilesCarryTheSpecThatRemakesThem(t *testing.T) {
	dir := generate(t, related)
	r, err := file.OpenParquetFile(dir+"/users/part-00000.parquet", false)
	require.NoError(t, err)
	defer r.Close()
	stored := r.MetaData().KeyValueMetadata()
	assert.Equal(t, "9", *stored.FindValue("skewscope.seed"))
	assert.Equal(t, testkit.Read(t, dir+"/orders"), testkit.Read(t, generate(t, *stored.FindValue("skewscope.spec"))+"/orders"))
}

func TestAStoppedRunLeavesTheFolderAsItWas(t *testing.T) {
	dir := generate(t, related)
	before := testkit.Files(t, dir)
	ctx, stop := context.WithCancel(t.Context())
	bigger := &synth.Spec{Tables: map[string]*synth.Table{"users": synth.Simple(1e6, synth.Column{Keys: 10})}}
	_, err := synth.Write(ctx, bigger, dir, synth.Options{Progress: func(int64, int64) { stop() }})
	require.ErrorIs(t, err, context.Canceled)
	assert.True(t, assert.ObjectsAreEqual(before, testkit.Files(t, dir)))
}

func TestOnlyItsOwnFilesAreReplaced(t *testing.T) {
	small := &synth.Spec{Tables: map[string]*synth.Table{"t": synth.Simple(10, synth.Column{Keys: 10})}}
	for _, theirs := range []string{"notes.txt", "users/part-00000.parquet"} {
		dir := generate(t, related)
		testkit.WriteFile(t, filepath.Join(dir, theirs), []byte("mine"))
		_, err := synth.Write(t.Context(), small, dir, synth.Options{})
		require.ErrorContains(t, err, "was not written by skewscope")
		assert.Equal(t, "mine", testkit.Files(t, dir)[theirs])
	}
	dir := generate(t, related)
	_, err := synth.Write(t.Context(), small, dir, synth.Options{})
	require.NoError(t, err)
	assert.Len(t, testkit.Files(t, dir), 2) // One part, and _SUCCESS.
}

func TestMistakesAreRefusedWithTheirLine(t *testing.T) {
	for column, want := range map[string]string{
		"keys: 5, nulls: 60%, hot: [{value: 1, share: 50%}]": "add up to 110%",
		"references: nowhere.id":                             `no generated table "nowhere"`,
		"references: t.nothing":                              `no column "nothing"`,
		"references: t.b":                                    "cycle",
		"kyes: 5":                                            `no field "kyes"; use one of: keys`,
		"keys: 1e18":                                         "keys is 1,000,000,000,000,000,000",
		"type: tinyint, keys: 500":                           "do not fit",
		"nulls: 130%":                                        "not a share",
	} {
		_, err := load(t, "tables:\n  t:\n    rows: 5\n    columns:\n      - {name: a, "+column+"}\n      - {name: b, references: t.a}\n")
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "spec.yaml: line 5: ")
	}
}

func TestWhatAKilledRunStagedIsCleared(t *testing.T) {
	dir := t.TempDir()
	left := testkit.WriteFile(t, filepath.Join(dir, ".skewscope-synth-0123-1-of-1.tmp", "1"), []byte("half a file"))
	_, err := synth.Write(t.Context(), &synth.Spec{Tables: map[string]*synth.Table{"t": synth.Simple(10, synth.Column{Keys: 3})}}, dir, synth.Options{})
	require.NoError(t, err)
	assert.NoDirExists(t, filepath.Dir(left))
}
