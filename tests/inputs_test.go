package tests

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/profile"
	"github.com/skewscope/skewscope/runner/local"
	"github.com/skewscope/skewscope/scenarios"
)

type counts = map[string]int64

// An input is a table as people have them, and the rows of each value of its key, or else the error.
type input struct {
	make               func(t *testing.T, dir string)
	key, where, target string
	want               counts
	finding, fails     string
}

func column(name, schema string, values ...string) func(*testing.T, string) {
	return func(t *testing.T, dir string) { testkit.Column(t, schema, values...).Save(t, dir, name) }
}

func other(name, contents string) func(*testing.T, string) {
	return func(t *testing.T, dir string) { testkit.WriteFile(t, filepath.Join(dir, name), []byte(contents)) }
}

func all(makers ...func(*testing.T, string)) func(*testing.T, string) {
	return func(t *testing.T, dir string) {
		for _, each := range makers {
			each(t, dir)
		}
	}
}

func stored[T parquet.ColumnTypes](name string, logical schema.LogicalType, width int, values ...T) func(*testing.T, string) {
	return func(t *testing.T, dir string) { raw(t, filepath.Join(dir, name), logical, width, values) }
}

func footer(change func(*format.FileMetaData)) func(*testing.T, string) {
	return all(plain, func(t *testing.T, dir string) { misstate(t, filepath.Join(dir, "a.parquet"), change) })
}

type nestedRow struct {
	User *struct {
		ID int64 `parquet:"id"`
	} `parquet:"user,optional"`
	Tags  []string         `parquet:"tags,list"`
	Pairs map[string]int32 `parquet:"pairs"`
}

func nested(t *testing.T, dir string) {
	rows := make([]nestedRow, 3)
	rows[0].User = &struct {
		ID int64 `parquet:"id"`
	}{7}
	rows[1] = nestedRow{rows[0].User, []string{"a", "b"}, map[string]int32{"x": 1}}
	require.NoError(t, parquetgo.WriteFile(filepath.Join(dir, "a.parquet"), rows))
}

var (
	plain       = column("a.parquet", "k bigint", "1", "1", "2")
	plainCounts = counts{"1": 2, "2": 1}
	partitioned = all(column("dt=2026-01-01/n=07/a", "k int", "1", "2"), column("dt=2026-01-02/n=7/a", "k int", "3"))
	untyped     = schema.NoLogicalType{}
	cents       = schema.NewDecimalLogicalType(9, 2)
	lastDay     = parquet.NewInt96([3]uint32{0, 0, 5373484})
)

var inputs = map[string]input{
	"job leftovers": {want: plainCounts, make: all(plain, other("_SUCCESS", ""), other(".a.parquet.crc", "x"), other("empty.parquet", ""),
		column("_temporary/0/b.parquet", "k bigint", "9"), column(".hive-staging_1/b", "k bigint", "9"))},
	"no extension":    {make: column("000000_0", "k bigint", "1", "1", "2"), want: plainCounts},
	"no Parquet file": {make: other("_SUCCESS", ""), fails: "no Parquet files"},
	"a CSV":           {make: all(plain, other("b.parquet", "id,name,amount\n1,a,2\n")), fails: "b.parquet: not a Parquet file"},
	"truncated": {fails: "b.parquet: the Parquet footer is missing", make: all(plain, func(t *testing.T, dir string) {
		data, err := os.ReadFile(filepath.Join(dir, "a.parquet"))
		require.NoError(t, err)
		other("b.parquet", string(data[:len(data)-20]))(t, dir)
	})},
	"encrypted": {fails: "b.parquet: the file is encrypted", make: func(t *testing.T, dir string) {
		secret := parquet.NewFileEncryptionProperties("0123456789012345")
		raw(t, filepath.Join(dir, "b.parquet"), untyped, -1, []int64{1}, parquet.WithEncryptionProperties(secret))
	}},
	"partition key":       {make: partitioned, key: "dt", want: counts{"2026-01-01": 2, "2026-01-02": 1}},
	"partition filter":    {make: all(partitioned, other("dt=2026-01-03/n=1/a", "never opened")), where: "dt = '2026-01-02'", want: counts{"3": 1}},
	"partitions on Spark": {make: partitioned, key: "n", want: counts{"7": 3}},
	"partitions on Hive":  {make: partitioned, key: "n", target: "hive", want: counts{"'07'": 2, "'7'": 1}},
	"escaped partitions": {
		make: all(column("p=__HIVE_DEFAULT_PARTITION__/a", "k int", "1"), column("p=a%2Fb+c/a", "k int", "1")),
		key:  "p", want: counts{"NULL": 1, "'a/b+c'": 1},
	},
	"Delta":   {make: all(plain, other("_delta_log/0.json", "{}")), fails: "is a Delta table"},
	"Iceberg": {make: all(column("data/a.parquet", "k int", "1"), other("metadata/v1.metadata.json", "{}")), fails: "is an Iceberg table"},
	"Hudi":    {make: all(plain, other(".hoodie/hoodie.properties", "x")), fails: "is a Hudi table"},
	"Hive ACID": {fails: "base_0000002 belongs to a Hive ACID table", make: all(
		column("p=1/base_0000002/000000_0", "k int", "1"), column("p=1/delta_0000001_0000001_0000/000000_0", "k int", "1"))},
	"truncated Hive ACID":       {make: all(plain, other("base_0000009_v0000012/_empty", "")), fails: "Hive ACID"},
	"folders named like ACID's": {make: all(column("base_2026/a", "k int", "1"), column("delta_2026_01/a", "k int", "1")), want: counts{"1": 2}},

	"int and bigint":     {make: all(plain, column("b.parquet", "k int", "2")), want: counts{"1": 2, "2": 2}, finding: "int in 1 file (such as"},
	"number and string":  {make: all(plain, column("b.parquet", "k string", "2", "x")), want: counts{"'1'": 2, "'2'": 2, "'x'": 1}, finding: "string in 1 file"},
	"missing column":     {make: all(plain, column("b.parquet", "old int", "5")), want: counts{"1": 2, "2": 1, "NULL": 1}, finding: "missing in 1 file"},
	"typed Null":         {make: all(plain, stored[int32]("b.parquet", schema.NullLogicalType{}, -1)), want: counts{"1": 2, "2": 1, "NULL": 1}},
	"names in two cases": {make: all(column("a", "User_ID int", "1"), column("b", "user_id int", "1")), key: "USER_id", want: counts{"1": 2}},
	"both cases in a file": {fails: `has both "k" and "K"`, make: func(t *testing.T, dir string) {
		testkit.New(t, "k int, K int", 1, func(int) []string { return []string{"1", "2"} }).Save(t, dir, "a")
	}},
	"dictionary, then plain pages": {where: "k < 2 or k > 4997", want: counts{"0": 2, "1": 2, "4998": 2, "4999": 2}, make: func(t *testing.T, dir string) {
		values := make([]int64, 10_000)
		for i := range values {
			values[i] = int64(i % 5000)
		}
		raw(t, filepath.Join(dir, "a"), untyped, -1, values, parquet.WithDictionaryPageSizeLimit(10_000), parquet.WithDataPageSize(500), parquet.WithBatchSize(100))
	}},
	"too few rows in the footer":  {want: plainCounts, make: footer(func(m *format.FileMetaData) { m.NumRows, m.RowGroups[0].NumRows = 1, 1 })},
	"too many rows in the footer": {want: plainCounts, make: footer(func(m *format.FileMetaData) { m.NumRows, m.RowGroups[0].NumRows = 9, 9 })},
	"a wrong total":               {want: plainCounts, make: footer(func(m *format.FileMetaData) { m.NumRows = 900 })},
	"lost row groups":             {fails: "a.parquet: damaged footer", make: footer(func(m *format.FileMetaData) { m.RowGroups = m.RowGroups[:0] })},
	"wrong statistics": {where: "k = 2", want: counts{"2": 1}, make: footer(func(m *format.FileMetaData) {
		stats := &m.RowGroups[0].Columns[0].MetaData.Statistics
		stats.MinValue, stats.MaxValue = binary.LittleEndian.AppendUint64(nil, 50), binary.LittleEndian.AppendUint64(nil, 60)
	})},

	"INT96 in 9999": {make: stored("a", untyped, -1, lastDay), want: counts{"9999-12-31 00:00:00": 1}},
	"millis and micros": {want: counts{"1970-01-01 00:00:01.5": 2}, make: all(
		stored[int64]("a", schema.NewTimestampLogicalType(true, schema.TimeUnitMillis), -1, 1500),
		stored[int64]("b", schema.NewTimestampLogicalType(true, schema.TimeUnitMicros), -1, 1_500_000))},
	"decimals": {want: counts{"-2.56": 4}, make: all(stored[int32]("a", cents, -1, -256), stored[int64]("b", cents, -1, -256),
		stored("c", cents, -1, parquet.ByteArray{0xff, 0}), stored("d", cents, 4, parquet.FixedLenByteArray{0xff, 0xff, 0xff, 0}))},
	"unsigned int":    {make: stored[int32]("a", schema.NewIntLogicalType(32, false), -1, -1), want: counts{"4294967295": 1}},
	"unsigned bigint": {make: stored[int64]("a", schema.NewIntLogicalType(64, false), -1, -1), want: counts{"18446744073709551615": 1}},
	"FLOAT16":         {make: stored("a", schema.Float16LogicalType{}, 2, parquet.FixedLenByteArray{0, 0x3e}), want: counts{"1.5": 1}},
	"text as bytes":   {make: all(stored("a", untyped, -1, parquet.ByteArray("é")), column("b", "k string", "é")), want: counts{"'é'": 2}},
	"zeros and NaNs": {
		make: stored("a", untyped, -1, 0, math.Copysign(0, -1), math.NaN(), math.Float64frombits(0xfff8000000000123)), want: counts{"0": 2, "NaN": 2},
	},
	"a field of a struct": {make: nested, key: "user.id", want: counts{"7": 2, "NULL": 1}},
	"a list as the key":   {make: nested, key: "tags", fails: "its type is "},

	"no rows":  {make: column("a", "k int"), want: counts{}},
	"one row":  {make: column("a", "k string", ""), want: counts{"''": 1}},
	"all NULL": {make: column("a", "k string", testkit.Null, testkit.Null), want: counts{"NULL": 2}},
	"one giant row group": {want: counts{"0": 1_500_000, "1": 1_500_000}, make: func(t *testing.T, dir string) {
		raw(t, filepath.Join(dir, "a"), untyped, -1, slices.Repeat([]int32{0, 1}, 1_500_000))
	}},
	"10,000 files": {want: counts{"1": 20_000, "2": 10_000}, make: all(plain, func(t *testing.T, dir string) {
		for i := range 9999 {
			require.NoError(t, os.Link(filepath.Join(dir, "a.parquet"), filepath.Join(dir, strconv.Itoa(i))))
		}
	})},
	"1,000 columns": {key: "c999", want: counts{"5": 2}, make: func(t *testing.T, dir string) {
		var columns []string
		for i := range 1000 {
			columns = append(columns, fmt.Sprintf("c%d int", i))
		}
		testkit.New(t, strings.Join(columns, ","), 2, func(int) []string { return slices.Repeat([]string{"5"}, 1000) }).Save(t, dir, "a")
	}},
}

func TestInputsInTheProfilerAndTheExecutor(t *testing.T) {
	for name, in := range inputs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, key := t.TempDir(), []string{cmp.Or(in.key, "k")}
			in.make(t, dir)
			p, profileErr := profile.Table(t.Context(), dir, profile.Options{Keys: [][]string{key}, Where: in.where, Target: in.target, Workers: 3})
			s := scenarios.Question{Table: scenarios.Table{Path: dir, Where: in.where}, GroupBy: key}.Scenario()
			s.Target = in.target
			prepared, err := s.Prepare(t.Context(), scenarios.Options{})
			if in.fails != "" {
				require.ErrorContains(t, profileErr, in.fails)
				require.ErrorContains(t, err, in.fails)
				return
			}
			require.NoError(t, cmp.Or(profileErr, err))

			profiled, executed := counts{}, counts{}
			for _, c := range p.Keys[0].Top {
				profiled[c.Label] = c.Count
			}
			if nulls := p.Keys[0].Nulls; nulls > 0 {
				profiled["NULL"] = nulls
			}
			groups, _ := execute(t, &local.Engine{}, prepared, prepared.Arms[1].Plan)
			for _, row := range groups {
				executed[row[0].Label()] = row[1].Word
			}
			assert.Equal(t, in.want, profiled)
			assert.Equal(t, in.want, executed)
			if in.finding != "" {
				i := slices.IndexFunc(p.Findings, func(f profile.Finding) bool { return f.Kind == profile.SchemaDrift })
				require.GreaterOrEqual(t, i, 0)
				assert.Contains(t, p.Findings[i].Message, in.finding)
			}
		})
	}
}

func TestListsAndMapsAreListedAsNotProfiled(t *testing.T) {
	dir := t.TempDir()
	nested(t, dir)
	p, err := profile.Table(t.Context(), dir, profile.Options{})
	require.NoError(t, err)
	assert.Equal(t, []profile.NotProfiled{{Name: "tags", Reason: "list"}, {Name: "pairs", Reason: "map"}}, p.NotProfiled)
	assert.Equal(t, "user.id", p.Columns[0].Name)
}
