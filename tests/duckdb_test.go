//go:build engines

package tests

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/scenarios/sql"
)

func duckdb(t *testing.T, script string) []string {
	out, err := exec.Command("duckdb", "-list", "-noheader", "-separator", "\t", "-nullvalue", "NULL", "-c", "SET TimeZone = 'UTC';"+script).CombinedOutput()
	require.NoError(t, err, string(out))
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(out), "+00", ""), "\n"), "\n")
}

// These say what each built-in scenario means, apart from any plan or generated SQL.
var meanings = map[string]string{
	"group-by":            "SELECT product_id, count(*), sum(amount), min(amount), max(amount), avg(amount) FROM sales GROUP BY 1",
	"count-distinct":      "SELECT site_id, count(*), count(DISTINCT visitor_id) FROM visits GROUP BY 1",
	"map-join":            "FROM sales JOIN stores ON store_id = id",
	"oversized-broadcast": "FROM sales JOIN products ON product_id = id",
	"null-key-join":       "FROM clicks LEFT JOIN users ON user_id = id",
	"skew-join":           "FROM orders JOIN sellers ON seller_id = id",
	"type-mismatch":       "FROM events LEFT JOIN accounts ON try_cast(account AS DOUBLE) = id",
	"cross-join":          "SELECT day, count(*), sum(balance) FROM accounts, calendar WHERE opened <= day GROUP BY 1",
	"join-models": "SELECT order_id, address, age, category, discount FROM orders LEFT JOIN buyers b ON buyer_id = b.id " +
		"LEFT JOIN items i ON item_id = i.id LEFT JOIN coupons c ON coupon_id = c.id",
	"same-key-joins": "SELECT user_id, device, age, balance FROM logins JOIN profiles USING (user_id) JOIN wallets USING (user_id)",
	"join-order":     "FROM views JOIN pages ON page_id = id",
	"prune": "SELECT segment, count(*), sum(price * quantity) FROM orders JOIN customers ON customer_id = id " +
		"WHERE day >= '2026-04-17' AND price * quantity > 100 GROUP BY 1",
	"order-by":   "FROM trades ORDER BY value DESC, trade_id LIMIT 50",
	"cluster-by": "FROM readings",
	"top-n":      "SELECT *, rank() OVER (PARTITION BY game_id ORDER BY score DESC) r FROM scores QUALIFY r <= 10",
	"window": "SELECT *, cume_dist() OVER peers, percent_rank() OVER peers, ntile(10) OVER w, lag(amount) OVER w, lead(amount, 2) OVER w, " +
		"first_value(amount) OVER w, max(amount) OVER (PARTITION BY merchant_id, paid_at) FROM payments " +
		"WINDOW peers AS (PARTITION BY merchant_id ORDER BY paid_at), w AS (PARTITION BY merchant_id ORDER BY paid_at, amount)",
	"union-all":     "SELECT customer_id, count(*), sum(amount), max(amount) FROM (FROM web UNION ALL FROM app UNION ALL FROM shop) GROUP BY 1",
	"grouping-sets": "SELECT country, channel, count(*), sum(amount) FROM sales GROUP BY CUBE (country, channel)",
	"sampling":      "FROM events LIMIT 150",
}

func TestEnginesAgreeOnWhatBuiltinsMean(t *testing.T) {
	for _, name := range scenarios.Builtin() {
		p, views := smallBuiltin(t, name, t.TempDir()), ""
		for table, src := range p.Sources {
			views += fmt.Sprintf("CREATE VIEW %s AS FROM '%s/**/*.parquet';", table, src.Path)
		}
		output := duckdb(t, views+meanings[name])
		for _, tr := range trialsOf(t, name, p) {
			tr.check(t, "duckdb", output)
		}
	}
}

const everyType = `
tables:
  all:
    rows: 50
    columns:
      - {name: a, type: tinyint, nulls: 20%}
      - {name: b, type: smallint}
      - {name: c, type: int}
      - {name: d, type: bigint, sequence: {}}
      - {name: e, type: double, normal: {mean: 0, stddev: 5}}
      - {name: f, type: "decimal(7,2)", uniform: {min: -5, max: 5}}
      - {name: g, type: "decimal(18,4)"}
      - {name: h, type: "decimal(30,3)"}
      - {name: i, type: string, width: 12, nulls: 20%}
      - {name: j, type: date}
      - {name: k, type: timestamp}
      - {name: l, type: boolean}
query: {from: all, cluster_by: [d]}
strategies: [naive]
`

// typesTrial has each engine read every type that synth writes. Spark and DuckDB work the types out from the files.
func typesTrial(t *testing.T, dir string) trial {
	s, err := scenarios.Parse([]byte(everyType), "types", nil)
	require.NoError(t, err)
	p, err := s.Prepare(t.Context(), scenarios.Options{DataDir: dir})
	require.NoError(t, err)
	tr, path := trialsOf(t, "types", p)[0], filepath.Join(dir, "all")
	var sameTypes []string
	for _, f := range tr.fields {
		sameTypes = append(sameTypes, fmt.Sprintf("typeof(%s) = '%s'", f.Name, f.Type))
	}
	tr.scripts[sql.Spark] = fmt.Sprintf("SELECT * FROM parquet.`%s` WHERE %s;\n", path, strings.Join(sameTypes, " AND "))
	tr.check(t, "duckdb", duckdb(t, fmt.Sprintf("FROM '%s/*.parquet'", path)))
	assert.Equal(t,
		[]string{"TINYINT", "SMALLINT", "INTEGER", "BIGINT", "DOUBLE", "DECIMAL(7,2)", "DECIMAL(18,4)", "DECIMAL(30,3)", "VARCHAR", "DATE", "TIMESTAMP", "BOOLEAN"},
		duckdb(t, fmt.Sprintf("SELECT column_type FROM (DESCRIBE FROM '%s/*.parquet')", path)))
	return tr
}

func TestEnginesAgreeOnComputedKeysAndSeveralDistincts(t *testing.T) {
	dir, d := t.TempDir(), seeded(1)
	d.keyed(t, dir, "a", "", "bigint", shape{5000, 300, 0.3, 0.1})
	d.keyed(t, dir, "b", "r", "bigint", shape{40, 30, 0, 0.1})
	left, right := scenarios.Table{Path: filepath.Join(dir, "a"), Where: "length(s) > 2"}, scenarios.Table{Path: filepath.Join(dir, "b")}
	const calls = "count(*), sum(v * 2), count(DISTINCT id % 50), count(DISTINCT lower(s))"
	sum, distinct := []string{"v * 2"}, []string{"id % 50", "lower(s)"}
	views := fmt.Sprintf("CREATE VIEW a AS FROM '%s/*.parquet' WHERE %s; CREATE VIEW b AS FROM '%s/*.parquet';", left.Path, left.Where, right.Path)
	for meaning, question := range map[string]scenarios.Question{
		"SELECT upper(trim(s)), k % 10, " + calls + " FROM a GROUP BY 1, 2": {
			Table: left, GroupBy: []string{"upper(trim(s))", "k % 10"}, Sum: sum, Distinct: distinct,
		},
		"SELECT rv % 2, " + calls + " FROM a LEFT JOIN b ON k % 40 = rk % 40 GROUP BY 1": {
			Table: left, Join: right, On: []string{"k % 40 = rk % 40"}, How: "left", GroupBy: []string{"rv % 2"}, Sum: sum, Distinct: distinct,
		},
	} {
		p, err := question.Scenario().Prepare(t.Context(), scenarios.Options{})
		require.NoError(t, err)
		output := duckdb(t, views+meaning)
		for _, tr := range trialsOf(t, meaning, p) {
			tr.check(t, "duckdb", output)
		}
	}
}
