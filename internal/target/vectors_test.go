package target

import (
	"encoding/hex"
	"encoding/json"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
)

func records[T hashRecord | castRecord](t *testing.T, name string) (all []T) {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		var r T
		require.NoError(t, json.Unmarshal([]byte(line), &r))
		all = append(all, r)
	}
	require.Greater(t, len(all), 300)
	return all
}

func typeOf(t *testing.T, name string) batch.Type {
	typ, err := batch.ParseType(name)
	require.NoError(t, err)
	return typ
}

// valueOf keeps -0.0 for Hive, whose casts can produce it.
func valueOf(t *testing.T, target Target, typ batch.Type, raw json.RawMessage) batch.Value {
	s := string(raw)
	if s == "null" {
		return batch.NullOf(typ)
	}
	if s[0] == '"' {
		require.NoError(t, json.Unmarshal(raw, &s))
	}
	x, err := batch.ParseValue(typ, s)
	switch {
	case typ.Float():
		var bits uint64
		bits, err = strconv.ParseUint(s, 0, 64)
		f := math.Float64frombits(bits)
		if typ.Kind == batch.Float32 {
			f = float64(math.Float32frombits(uint32(bits)))
		}
		if x = batch.Int(typ.Kind, batch.FloatWord(f)); f == 0 && !target.IsSpark() {
			x.Word = int64(math.Float64bits(f))
		}
	case typ.Kind == batch.Binary:
		var b []byte
		b, err = hex.DecodeString(s)
		x.Bytes = string(b)
	case typ.Kind == batch.Date || typ.Instant():
		x.Type = typ
		x.Word, err = strconv.ParseInt(s, 10, 64)
	}
	require.NoError(t, err)
	return x
}

type placement struct {
	Hash      int32
	Partition map[int]int
}

type hashRecord struct {
	placement
	Types      []string
	Values     []json.RawMessage
	NullsFirst placement `json:"nulls_first"`
}

func TestHashesMatchTheEngines(t *testing.T) {
	for target, file := range map[Target]string{
		Spark: "spark-hash.jsonl", SparkLegacy: "spark-hash.jsonl", Hive: "hive-hash.jsonl",
		HiveV2: "hive-hash-v2-derived.jsonl", HiveTez: "hive-hash-uniform-derived.jsonl",
	} {
		for _, r := range records[hashRecord](t, file) {
			want := r.placement
			if target == HiveTez {
				want = r.NullsFirst
			}
			var key batch.Tuple
			var cols []*batch.Vector
			for i, name := range r.Types {
				key = append(key, valueOf(t, target, typeOf(t, name), r.Values[i]))
				cols = append(cols, key[i].Vector())
			}
			assert.Equal(t, want.Hash, int32(target.Partitioner(1, nil).hash(1, cols)[0]), "%s %v %s", target, r.Types, key)
			require.Len(t, want.Partition, 2)
			for n, part := range want.Partition {
				assert.Equal(t, part, target.Partitioner(n, nil).Of(key), "%s %v %s of %d", target, r.Types, key, n)
			}
		}
	}
}

type castRecord struct {
	Kind, Left, Right, To string
	Input                 json.RawMessage
	ANSI                  json.RawMessage `json:"spark_ansi"`
	Legacy                json.RawMessage `json:"spark_legacy"`
	Hive                  json.RawMessage
}

type castResult struct {
	Value     json.RawMessage
	Error     string
	Matches7  bool
	Partition map[int]int
}

func TestCastsMatchTheEngines(t *testing.T) {
	for _, r := range records[castRecord](t, "key-casts.jsonl") {
		for target, raw := range map[Target]json.RawMessage{Spark: r.ANSI, SparkLegacy: r.Legacy, Hive: r.Hive} {
			if r.Kind == "common_type" {
				checkCommonType(t, target, r, raw)
				continue
			}
			var want castResult
			require.NoError(t, json.Unmarshal(raw, &want))
			checkCast(t, target, r, want)
		}
	}
}

func checkCommonType(t *testing.T, target Target, r castRecord, want json.RawMessage) {
	for _, pair := range [][2]string{{r.Left, r.Right}, {r.Right, r.Left}} {
		got := "null"
		if common, err := target.CommonType(typeOf(t, pair[0]), typeOf(t, pair[1])); err == nil {
			got = strconv.Quote(common.String())
		}
		assert.Equal(t, string(want), got, "%s %v", target, pair)
	}
}

func checkCast(t *testing.T, target Target, r castRecord, want castResult) {
	from, to := batch.String.Type(), batch.Type{}
	if r.Kind == "cast" {
		to = typeOf(t, r.To)
	} else {
		var err error
		from = typeOf(t, r.Left)
		to, err = target.CommonType(from, typeOf(t, r.Right))
		require.NoError(t, err)
	}
	input := valueOf(t, target, from, r.Input)
	got := target.CastValue(input, to)
	name := string(target) + " " + string(r.Input) + " to " + to.String()
	assert.Equal(t, want.Error != "", target.ANSI() && got.Null && !input.Null, name)
	switch {
	case want.Error != "":
	case r.Kind == "cast":
		assert.Equal(t, valueOf(t, target, to, want.Value), got, name)
	default:
		assert.Equal(t, want.Matches7, got == target.CastValue(batch.Int(batch.Int32, 7), to), name)
		for n, part := range want.Partition {
			assert.Equal(t, part, target.Partitioner(n, nil).Of(batch.Tuple{got}), name)
		}
	}
}

func TestNumbersBecomeStringsAsInJava(t *testing.T) {
	for f, want := range map[float64]string{7: "7.0", 1e7: "1.0E7", 1234567.5: "1234567.5", -0.00025: "-2.5E-4", math.Inf(-1): "-Infinity"} {
		assert.Equal(t, want, Spark.CastValue(batch.Double(f), batch.String.Type()).Bytes)
	}
	seven := batch.Value{Type: batch.DecimalType(5, 2), Word: 700}
	assert.Equal(t, "7.00", Spark.CastValue(seven, batch.String.Type()).Bytes)
	assert.Equal(t, "7", Hive.CastValue(seven, batch.String.Type()).Bytes)
}
