//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/skewscope/skewscope/internal/text"
)

func scratch() string { return filepath.Join(*dir, "scratch") }

func sizeOf(path string) (size int64) {
	check(filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			size += must(entry.Info()).Size()
		}
		return err
	}))
	return size
}

func synthSuite() {
	s := sheet{title: "Generating id, key and amount", header: table.Row{"key", "size over DuckDB's", "skewscope", "DuckDB", "ratio"}}
	for _, c := range []struct {
		name, key string
		flags     []string
	}{
		{"Zipf int64", skewed(1_000_000, 1), []string{"--keys", "1M"}},
		{"Zipf string", skewed(1_000_000, 1) + "::VARCHAR", []string{"--keys", "1M", "--key-type", "string"}},
		{"1,000 even keys", "(hash(i, 1) % 1000)::BIGINT", []string{"--keys", "1000", "--zipf", "0"}},
	} {
		if !wanted("synth/" + c.name) {
			continue
		}
		var sizes [2]int64
		writing := func(i int, run timer) timer {
			return func() (float64, string) {
				seconds, _ := run()
				sizes[i] = sizeOf(scratch())
				check(os.RemoveAll(scratch()))
				return seconds, ""
			}
		}
		copyTo := fmt.Sprintf("COPY (SELECT i AS id, %s AS key, 1 + (hash(i, 2) %% 1000)::BIGINT AS amount FROM range(%d) t(i)) TO '%s' (FORMAT parquet)", c.key, *rows, scratch())
		seconds := race(
			writing(0, silent(*binary, append([]string{"synth", "--out", scratch(), "--rows", fmt.Sprint(*rows)}, c.flags...)...)),
			writing(1, silent("duckdb", "-c", copyTo)))
		s.compare(table.Row{c.name, text.Times(text.Ratio(sizes[0], sizes[1]))}, seconds)
	}
	s.print()
}

// whole adds a row for one run of a command. Its arguments are only worked out if it is wanted, as they make tables.
func (s *sheet) whole(suite, name string, args func() []string) {
	if wanted(suite + "/" + name) {
		seconds, peak := peakMemory(args()...)
		s.rows = append(s.rows, table.Row{name, text.Seconds(seconds), text.Size(peak)})
		check(os.RemoveAll(scratch()))
	}
}

func commandSuite() {
	short := sheet{title: "Short commands", header: table.Row{"command", "time"}}
	for _, c := range []struct {
		name string
		args []string
	}{
		{"start-up", []string{"--version"}},
		{"profile 1,000 rows", []string{"profile", keysTable(1000, "DuckDB", "snappy"), "--key", "skewed"}},
	} {
		if wanted("command/" + c.name) {
			short.rows = append(short.rows, table.Row{c.name, text.Seconds(race(silent(*binary, c.args...))[0])})
		}
	}
	short.print()

	s := sheet{title: "Whole commands, with their reports", header: table.Row{"command", "time", "peak memory"}}
	s.whole("command", "run", func() []string { return []string{"run", "--out", scratch()} })
	s.whole("command", "advise --group-by", func() []string {
		return []string{"advise", queryTables(*rows)["fact"], "--group-by", "k", "--sum", "v", "--out", scratch()}
	})
	s.whole("command", "advise --join", func() []string {
		return []string{"advise", queryTables(*rows)["fact"], "--join", queryTables(*rows)["dim"], "--on", "k", "--out", scratch()}
	})
	s.print()
}

func memorySuite() {
	s := sheet{title: "Unique keys, with --memory 512MiB", header: table.Row{"command", "time", "peak memory"}}
	for _, n := range []int64{*rows, 10 * *rows} {
		unique := func() string { return fromDuckDB("unique", n, "snappy", "(hash(i) >> 1)::BIGINT AS k") }
		size := ", " + text.Plural(n, "row")
		s.whole("memory", "profile"+size, func() []string { return []string{"profile", unique(), "--key", "k", "--memory", "512MiB"} })
		s.whole("memory", "naive group by"+size, func() []string {
			return []string{"advise", unique(), "--group-by", "k", "--strategy", "naive", "--repeat", "1", "--warmup", "0", "--memory", "512MiB", "--out", scratch()}
		})
		s.whole("memory", "synth"+size, func() []string { return []string{"synth", "--rows", fmt.Sprint(n), "--keys", "1B", "--out", scratch()} })
	}
	s.print()
}
