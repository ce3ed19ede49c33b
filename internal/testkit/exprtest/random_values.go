package exprtest

import (
	"math/rand/v2"
	"strings"
)

// A domain is a column of the random tables, with its ordinary values and its nasty ones. Values have | between them.
type domain struct{ name, typeName, tame, nasty string }

var domains = []domain{
	{"b", "boolean", "true|false", "true|false"},
	{"y", "tinyint", "1|2|3|-4|7", "0|127|-128|-1|100"},
	{"h", "smallint", "1|5|12|-3|40", "0|32767|-32768|-1|300"},
	{"n", "int", "1|2|3|7|-5|10|31", "0|2147483647|-2147483648|-1|65536|3000000"},
	{"l", "bigint", "1|4|9|-2|1000|86400", "0|9223372036854775807|-9223372036854775808|-1|4294967296|9007199254740993"},
	{"f", "float", "1.5|-2.25|0.1|3|100.75", "0|'NaN'|'Infinity'|'3.4e38'|16777216|'1e-10'|-2147483648"},
	{
		"d", "double", "0.5|2.5|-1.75|0.1|12|1234.5678",
		"0|'NaN'|'-Infinity'|'1e308'|'4.9e-324'|9223372036854775808|2147483647.5|1e7",
	},
	{"m", "decimal(7,2)", "1.50|-2.25|0.05|19.99|3", "0|99999.99|-99999.99|0.01|127.5"},
	{"k", "decimal(18,0)", "1|7|-20|365", "0|999999999999999999|-999999999999999999|2147483648"},
	{
		"w", "decimal(38,10)", "1.5|-0.125|33.3333333333|8",
		"0|0.0000000001|9999999999999999999999999999.9999999999|-922337203.6854775808",
	},
	{
		"s", "string", "'1'|'7'|'007'|'-3'|'12'|'0'",
		"''|' 7 '|'1.5'|'1e3'|'abc'|'true'|'NaN'|'2147483648'|'.'|'7d'|'+5'|'-0.5'",
	},
	{
		"t", "string", "'abc'|'Hello World'|'a,b,c'|'x_1%'|'ab'|'{\"a\":[1,2],\"b\":\"x\"}'",
		`''|' '|'é'|'日本語'|'a\\b'|'A\nb'|'%'|'ßİ'|'😀x'`,
	},
	{
		"u", "string", "'2024-02-29'|'2026-03-08 02:30:00'|'2025-11-02 01:30:00.5'|'1999-12-31 23:59:59'",
		"'2026-02-30'|'2026'|'2026-1-2T3:4:5Z'|'2026-01-01 10:00:00 +0100'|'2026-07-01 00:00:00 Asia/Tokyo'|'2026-01-01 x'|' 1970-01-01 '",
	},
	{"x", "binary", "'ab'|'12'|'Spark'", "''|unhex('0001')|'é'"},
	{
		"dt", "date", "'2024-02-29'|'2026-01-31'|'2026-03-08'|'2025-11-02'",
		"'1970-01-01'|'1969-12-31'|'0001-01-01'|'9999-12-31'|'1582-10-10'",
	},
	{
		"ts", "timestamp", "'2024-02-29 12:34:56'|'2026-03-07 02:30:00'|'2025-11-01 01:30:00.25'|'2026-01-31 00:00:00'",
		"'1970-01-01 00:00:00'|'1969-12-31 23:59:59.999999'|'9999-12-31 23:59:59'|'1800-06-01 12:00:00'|'2025-11-02 09:30:00Z'",
	},
	{"nt", "timestamp_ntz", "'2024-02-29 12:34:56'|'2026-03-08 02:30:00'", "'1969-12-31 23:59:59.5'|'0001-01-01 00:00:00'"},
	{"ym", "interval year to month", "'1-2'|'0-1'|'-0-11'", "'0-0'|'178956970-7'|'-100-0'"},
	{
		"ds", "interval day to second", "'1 00:00:00'|'0 01:30:00'|'-2 03:04:05.5'",
		"'0 00:00:00'|'106751991 04:00:54'|'0 00:00:00.000001'",
	},
	{"a", "array<int>", "array(1, 2, 3)|array(3, 1)|array(7)", "array()|array(NULL, 0)|array(2147483647, 2, 2)"},
	{"as_", "array<string>", "array('1', '2')|array('b', 'a', 'b')", "array()|array('', NULL)"},
	{"mp", "map<string,int>", "map('a', 1, 'b', 2)|map('abc', 7)", "map()|map('', NULL)"},
	{"st", "struct<p:int,q:string>", "struct(1, 'a')|struct(2, '7')", "struct(NULL, NULL)|struct(0, '')"},
}

// constants are written straight into expressions.
var constants = strings.Split(`NULL|TRUE|FALSE|0|1|2|3|-1|7|10|1000|2147483647|-2147483648|3000000000|2Y|5S|7L|`+
	`0.1|0.30|1.5|-2.50|100.|12345678901234567890.123|0.0000001|2BD|1e2|0.5D|1.5F|`+
	`''|'1'|'7'|'007'|'1.5'|'abc'|'a'|','|' '|'true'|'a%'|'%b_'|'\u00e9'|'a\.b'|'[a-c]+'|'(\\d)(.)'|'$.a[0]'|`+
	`'2026-01-31'|'2026-03-08 02:30:00'|'2026-01-01 00:00:00 UTC'|'yyyy-MM-dd'|'HH:mm:ss'|'month'|'year'|'UTC'|'Asia/Tokyo'|'UTF-8'|`+
	`X'3132'|DATE '2026-01-31'|TIMESTAMP '2026-03-08 01:30:00'|TIMESTAMP_NTZ '2026-01-01 00:00:00'|`+
	`INTERVAL 1 DAY|INTERVAL '90' DAY|INTERVAL 3 MONTHS|INTERVAL 1 YEAR|INTERVAL 2 HOURS|INTERVAL '1 02:03' DAY TO MINUTE|`+
	`INTERVAL 1.5 SECONDS|INTERVAL '1 week 1 hour'`, "|")

var castTypes = strings.Split("boolean|tinyint|smallint|int|bigint|float|double|decimal(5,2)|decimal(10,0)|decimal(20,4)|"+
	"decimal(38,18)|decimal(38,0)|string|string|varchar(3)|char(4)|binary|date|timestamp|timestamp_ntz|"+
	"interval year to month|interval year|interval day|interval hour to second|interval second|"+
	"array<string>|array<tinyint>|array<double>|map<string,string>|struct<u:double,v:int>", "|")

func pick[T any](rng *rand.Rand, options []T) T { return options[rng.IntN(len(options))] }

// randomTable has one NULL in each column. Each other value is nasty with the given chance.
func randomTable(rng *rand.Rand, nasty float64) *Table {
	const rows = 5
	table := &Table{Rows: make([][]string, rows)}
	for _, d := range domains {
		table.Names, table.Types = append(table.Names, d.name), append(table.Types, d.typeName)
		null := rng.IntN(rows)
		for r := range rows {
			values := d.tame
			if r == null {
				values = "NULL"
			} else if rng.Float64() < nasty {
				values = d.nasty
			}
			table.Rows[r] = append(table.Rows[r], pick(rng, strings.Split(values, "|")))
		}
	}
	return table
}
