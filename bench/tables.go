//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// skewed draws from 1 to n, with a chance in proportion to 1/rank, and scatters the ranks.
func skewed(n int64, salt int) string {
	return fmt.Sprintf("(exp(hash(i, %d) %% 1000000007 / 1000000007 * ln(%d))::BIGINT * 2654435761 %% %d)", salt, n, n)
}

// cached makes a table once. It is renamed into place, so that an interrupted run leaves no part of one.
func cached(name string, write func(path string)) string {
	path := filepath.Join(*dir, name)
	if _, err := os.Stat(path); err != nil {
		check(os.RemoveAll(path + ".tmp"))
		write(path + ".tmp")
		check(os.Rename(path+".tmp", path))
	}
	return path
}

func fromDuckDB(name string, n int64, codec, columns string, options ...string) string {
	return cached(fmt.Sprintf("%s-%d-%s.parquet", name, n, codec), func(path string) {
		duckdb(fmt.Sprintf("COPY (SELECT %s FROM range(%d) t(i)) TO '%s' (FORMAT parquet, COMPRESSION %s)", columns, n, path, strings.Join(append([]string{codec}, options...), ", ")))
	})
}

var manyStrings = "'user_' || " + skewed(200_000, 3) + " AS high"

// keyTable has the key. DuckDB has to be asked to keep so many strings in a dictionary; Spark gives up at 1 MiB.
func keyTable(n int64, key, writer, codec string) string {
	if key == "high" && writer == "DuckDB" {
		return fromDuckDB("dictionary", n, codec, manyStrings, "DICTIONARY_SIZE_LIMIT 200000")
	}
	return keysTable(n, writer, codec)
}

// keysTable has a column for each shape of key.
func keysTable(n int64, writer, codec string) string {
	path := fromDuckDB("keys", n, codec, strings.Join([]string{
		"CASE WHEN hash(i, 0) % 10 > 0 THEN " + skewed(2_000_000, 1) + " END AS skewed",
		"(hash(i) >> 1)::BIGINT AS uniq",
		"'country_' || " + skewed(200, 2) + " AS low",
		manyStrings,
		"'https://example.com/' || md5((hash(i, 4) % 4000000)::VARCHAR) || '/index.html' AS long",
		"(hash(i, 5) % 30)::INT AS day",
	}, ", "))
	if writer == "DuckDB" {
		return path
	}
	return cached(fmt.Sprintf("keys-%d-%s-spark", n, codec), func(folder string) {
		spark := python("spark")
		defer spark.close()
		spark.ask(fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s' USING parquet OPTIONS (compression '%s') SELECT * FROM parquet.`%s`", folder, codec, path))
	})
}

// files is a table's path as DuckDB and Polars take it.
func files(path string) string {
	if strings.HasSuffix(path, ".parquet") {
		return path
	}
	return path + "/*.parquet"
}

// queryTables have the same key three ways: as an integer, a string and a pair.
func queryTables(n int64) map[string]string {
	key := func(k string) string {
		return fmt.Sprintf("%[1]s AS k, 'user_' || %[1]s AS s, (%[1]s %% 1000)::INT AS a, (%[1]s // 1000)::INT AS b", k)
	}
	fact := fromDuckDB("fact", n, "snappy", "i AS id, "+key(skewed(n/20, 1))+", (hash(i, 2) % 20)::INT AS g, (hash(i, 3) % 100000)::BIGINT AS v")
	dim := fromDuckDB("dim", n/20, "snappy", key("i")+", (hash(i, 4) % 1000)::BIGINT AS w, 'name_' || i % 5000 AS name")
	return map[string]string{"fact": fact, "more": fact, "dim": dim, "other": dim, "steps": fromDuckDB("steps", 5, "snappy", "i * 20000 AS step")}
}
