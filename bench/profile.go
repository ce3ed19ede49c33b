//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/skewscope/skewscope/profile"
)

var shapes = [][2]string{
	{"skewed int64", "skewed"}, {"unique int64", "uniq"}, {"200 strings", "low"}, {"200,000 strings", "high"},
	{"long strings", "long"}, {"two columns", "high,day"},
}

func profileSuite() {
	polars := sync.OnceValue(func() *server { return python("polars") })
	s := sheet{title: "Profiling one key", header: table.Row{"key", "writer", "codec", "skewscope", "DuckDB", "Polars", "ratio"}}
	for _, shape := range shapes {
		for _, writer := range []string{"DuckDB", "Spark"} {
			for _, codec := range []string{"snappy", "zstd"} {
				if wanted(fmt.Sprintf("profile/%s/%s/%s", shape[1], writer, codec)) {
					s.compare(table.Row{shape[0], writer, codec}, profileKey(keyTable(*rows, shape[1], writer, codec), shape[1], polars()))
				}
			}
		}
	}
	if s.print(); len(s.rows) > 0 {
		polars().close()
	}

	all := sheet{title: "Profiling every column", header: table.Row{"writer", "skewscope", "SUMMARIZE", "ratio"}}
	for _, writer := range []string{"DuckDB", "Spark"} {
		if wanted("profile/all/" + writer) {
			path := keysTable(*rows, writer, "snappy")
			all.compare(table.Row{writer}, race(silent(*binary, "profile", path, "--json"), silent("duckdb", "-c", "SUMMARIZE FROM '"+files(path)+"'")))
		}
	}
	all.print()
}

// silent times a process whose output is not compared.
func silent(name string, args ...string) timer {
	return func() (float64, string) {
		seconds, _ := process(name, args...)
		return seconds, ""
	}
}

// profileKey has each program give the rows, the distinct keys and the top ten.
func profileKey(path, key string, polars *server) []float64 {
	present := "FILTER (" + strings.ReplaceAll(key, ",", " IS NOT NULL AND ") + " IS NOT NULL)"
	query := fmt.Sprintf("SELECT sum(n), count(*) %[3]s, (max_by(row(n, %[1]s), n, 10) %[3]s)[1][1] FROM (SELECT %[1]s, count(*) n FROM '%[2]s' GROUP BY ALL)",
		key, files(path), present)
	return race(
		func() (float64, string) {
			seconds, out := process(*binary, "profile", path, "--key", key, "--json")
			var p profile.Profile
			check(json.Unmarshal([]byte(out), &p))
			return seconds, fmt.Sprint(p.Rows, p.Keys[0].Distinct, p.Keys[0].Top[0].Count)
		},
		func() (float64, string) { return duckdb(query) },
		func() (float64, string) { return polars.ask(files(path) + "\t" + key) },
	)
}
