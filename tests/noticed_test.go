package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/profile"
	"github.com/skewscope/skewscope/reports"
)

func TestSkippedFilesAreCounted(t *testing.T) {
	dir := t.TempDir()
	all(partitioned, other("_SUCCESS", ""), other("dt=2026-01-01/n=07/.a.crc", "x"), other("_temporary/0/a", "x"),
		other("_temporary/0/b", "x"), other("dt=2026-01-01/n=07/empty", ""))(t, dir)
	for _, path := range []string{dir, dir + "/**"} {
		p, err := profile.Table(t.Context(), path, profile.Options{Where: "dt = '2026-01-01'"})
		require.NoError(t, err)
		assert.Equal(t, profile.IgnoredFiles{Hidden: 4, Empty: 1}, p.Ignored)
		assert.Equal(t, 6, p.SkippedFiles)
		assert.Regexp(t, `Skipped 4 hidden files and 1 empty file.\s+Where .*: skipped 1 file and`, reports.Summary(p))
	}
}

func copyOfSink(t *testing.T, name string) string {
	dir := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(sparkWritten, "sink"))))
	return dir
}

func TestASinkIsReadByItsLogFromAnyPath(t *testing.T) {
	dir := copyOfSink(t, "source=web")
	for _, batch := range []string{"0", "1"} { // Spark deletes the batches that a compacted one repeats.
		require.NoError(t, os.Remove(filepath.Join(dir, "_spark_metadata", batch)))
	}
	link := filepath.Join(t.TempDir(), "latest")
	require.NoError(t, os.Symlink(dir+"/p=a%2Fb", link))
	for _, path := range []string{dir, dir + "/", link, filepath.Dir(dir), dir + "/p=a%2Fb", dir + "/p=*", dir + "/*/*.parquet"} {
		p, err := profile.Table(t.Context(), path, profile.Options{})
		require.NoError(t, err, path)
		assert.EqualValues(t, 4, p.Rows, path)
		assert.Equal(t, profile.IgnoredFiles{Uncommitted: 1}, p.Ignored, path)
	}
}

func TestADamagedSinkIsRefused(t *testing.T) {
	for want, damage := range map[string]func(*testing.T, string){
		"lacks batch 4":                   other("_spark_metadata/5", "v1"),
		"does not start with v1":          other("_spark_metadata/4", "v2\n"),
		"4: cannot read the streaming":    other("_spark_metadata/4", `v1`+"\n"+`{"path":"file:///a`),
		"gone is missing, but the":        other("_spark_metadata/4", `v1`+"\n"+`{"path":"s3a://lake/sink/p=a%252Fb/gone","action":"add"}`),
		"has committed none of the files": other("_spark_metadata/4.compact", "v1"),
	} {
		dir := copyOfSink(t, "sink")
		damage(t, dir)
		_, err := profile.Table(t.Context(), dir, profile.Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestCollidingKeysAreNamed(t *testing.T) {
	// Hive's hash of an int is the int. These keys are even, and the few that collide are not among the first by value.
	keys := []int{3000, 6000, 9000, 12000}
	for key := range 600 {
		keys = append(keys, 1+key)
	}
	dir := t.TempDir()
	left := testkit.New(t, "k int", 30*len(keys), func(i int) []string { return []string{strconv.Itoa(keys[i%len(keys)])} }).Save(t, dir, "left")
	right := testkit.Column(t, "k int", "1").Save(t, dir, "right")
	for _, opts := range []profile.Options{
		{Keys: [][]string{{"k"}}},
		{Join: &profile.JoinOptions{Table: right, On: [][2]string{{"k", "k"}}}},
	} {
		opts.Target, opts.Reducers = "hive", 1000
		p, err := profile.Table(t.Context(), left, opts)
		require.NoError(t, err)
		finding := findingOf(p, profile.FewKeys)
		assert.Contains(t, finding.Message, "Reducer 0 gets the keys 3000, 6000, 9000 and 12000.")
		assert.Len(t, finding.Evidence.Keys, 4)
	}
}

func TestAColumnsSpellingsAreReported(t *testing.T) {
	dir := t.TempDir()
	all(column("a", "User_ID int", "1"), column("b", "user_id int", "1"), column("c", "user_id int", "1"))(t, dir)
	p, err := profile.Table(t.Context(), dir, profile.Options{})
	require.NoError(t, err)
	assert.Regexp(t, `User_ID in 1 file .* and user_id in 2 files`, findingOf(p, profile.SchemaDrift).Message)
}

var (
	nanos    = stored[int64]("a", schema.NewTimestampLogicalType(true, schema.TimeUnitNanos), -1, 1)
	nullFile = stored[int32]("b", schema.NullLogicalType{}, -1)
)

func TestColumnsThatTheTargetCannotReadAreReported(t *testing.T) {
	for _, c := range []struct {
		make         func(*testing.T, string)
		target, want string
	}{
		{nanos, "spark", "is stored as timestamps in nanoseconds, which Spark cannot read"},
		{nanos, "hive", "is stored as timestamps in nanoseconds, which Hive cannot read"},
		{stored("a", schema.Float16LogicalType{}, 2, parquet.FixedLenByteArray{0, 0x3e}), "spark", "is stored as FLOAT16"},
		{stored[int32]("a", schema.NewTimeLogicalType(false, schema.TimeUnitMillis), -1, 1), "spark", "is stored as TIME in milliseconds"},
		{all(column("a", "k string", "x"), nullFile), "spark", "has the Null type in some files and is string in others, which Spark cannot read"},
		{all(plain, nullFile), "spark", "is bigint in others, which Spark reads only if the schema is declared"},
		{stored[int32]("a", cents, -1, 1), "hive", "is a decimal(9,2) stored as an integer"},
		{stored[int32]("a", cents, -1, 1), "spark", ""},
		{all(column("a", "k int", "1"), nullFile), "spark", ""},
		{all(plain, column("b", "k int", "1")), "spark", ""},
	} {
		dir := t.TempDir()
		c.make(t, dir)
		p, err := profile.Table(t.Context(), dir, profile.Options{Keys: [][]string{{"k"}}, Target: c.target})
		require.NoError(t, err)
		message := findingOf(p, profile.UnreadableColumn).Message
		assert.Equal(t, c.want == "", message == "", fmt.Sprint(c.target, " ", c.want, message))
		assert.Contains(t, message, c.want)
	}
}

func TestAColumnThatStopsSparkIsReportedEvenIfUnused(t *testing.T) {
	dir := t.TempDir()
	testkit.New(t, "k int, at timestamp_ns", 1, func(int) []string { return []string{"1", "2026-01-01"} }).Save(t, dir, "a")
	for target, reported := range map[string]bool{"spark": true, "hive": false} {
		p, err := profile.Table(t.Context(), dir, profile.Options{Keys: [][]string{{"k"}}, Target: target})
		require.NoError(t, err)
		assert.Equal(t, reported, findingOf(p, profile.UnreadableColumn).Kind != "", target)
	}
}
