package exprtest

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/testkit/oracle"
)

// A hiveCase is a case that skewscope takes for Hive, and its answer.
type hiveCase struct {
	Case
	result batch.Type
	ours   oracle.Answer
}

// RunOnHive holds cases to a live Hive 2.3, whose time zone is UTC. Cases in another zone are left out.
func RunOnHive(t *testing.T, cases []Case) {
	t.Helper()
	var script strings.Builder
	var asked []hiveCase
	load, tables := loader(t), map[*Table]string{}
	for _, c := range cases {
		if c.Mark == "spark" || c.Mark == "refused" || c.Zone != "" && c.Zone != "UTC" {
			continue
		}
		data := load(c).forHive()
		e, err := Bind(data.Session(target.Hive), data.Fields, c.SQL)
		if err != nil {
			require.NotEqual(t, "hive", c.Mark, "%s: %v", c.Place, err)
			continue
		}
		ours := data.answer(t, target.Hive, e, data.hiveText)
		if isRefusal(ours.Error) {
			continue
		}
		c.Place += c.describe(e)
		if tables[c.Table] == "" {
			tables[c.Table] = fmt.Sprintf("cases%d", len(tables))
			script.WriteString(data.hiveTable(t, tables[c.Table]))
		}
		script.WriteString(hiveQueries(len(asked), c.SQL, e.Type(), tables[c.Table]))
		asked = append(asked, hiveCase{c, e.Type(), ours})
	}
	outputs := caseMark.Split(RunHive(t, script.String()), -1)[1:]
	require.Len(t, outputs, 2*len(asked))
	for i, c := range asked {
		want := c.readAnswer(outputs[2*i], outputs[2*i+1])
		if difference := oracle.Differ(want, c.ours, oracle.Strictness{Order: true}); difference != "" {
			t.Errorf("%s: hive: %s\n\t%s", c.Place, c.SQL, difference)
		}
	}
	t.Logf("compared %d answers with Hive's, and left out or refused %d cases", len(asked), len(cases)-len(asked))
}

// RunHive gives what a script prints on a live Hive 2.3. A statement that fails does not stop it.
func RunHive(t *testing.T, script string) string {
	root, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}").Output()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "cases.sql")
	require.NoError(t, os.WriteFile(path, []byte(script+"SET cases.done=true;\n"), 0o666))
	var log bytes.Buffer
	program := filepath.Join(strings.TrimSpace(string(root)), "scripts", "hive")
	cmd := exec.CommandContext(t.Context(), program, path, "hive.cli.errors.ignore=true", "hive.variable.substitute=false")
	cmd.Stderr = &log
	out, err := cmd.Output()
	require.NoError(t, err, log.String())
	return string(out)
}

// Hive answers SET with a name alone by saying that it is undefined, which marks a place in the output.
var (
	caseMark     = regexp.MustCompile(`(?m)^cases\.\d+ is undefined\n`)
	explainedAs  = regexp.MustCompile(`(?s)expressions: .*\(type: ([^\n]*)\)\n +outputColumnNames`)
	stringLength = regexp.MustCompile(`char\(\d+\)`)
	hiveTypes    = strings.NewReplacer("interval_day_time", "interval day to second", "interval_year_month", "interval year to month")
)

// hiveQueries asks for a case's type and then its values. Text comes as hex, so that each row is one line.
func hiveQueries(number int, sql string, result batch.Type, table string) string {
	sql = strings.ReplaceAll(sql, ";", `\073`)
	value := "hex(CAST(" + sql + " AS string))"
	if result.Nested() || result.Kind == batch.Null {
		value = sql
	} else if result.Kind == batch.Binary {
		value = "hex(" + sql + ")"
	}
	return fmt.Sprintf("SET cases.%d;\nEXPLAIN SELECT %s FROM %s;\nSET cases.%[1]d;\nSELECT %[4]s FROM %[3]s;\n", number, sql, table, value)
}

func (c hiveCase) readAnswer(plan, rows string) oracle.Answer {
	m := explainedAs.FindStringSubmatch(plan)
	if m == nil || strings.Count(rows, "\n") != len(c.Table.Rows) || strings.Contains(rows, "Failed with exception") {
		return oracle.Answer{Error: "Hive gave " + strconv.Quote(rows)}
	}
	answer := oracle.Answer{Types: []string{stringLength.ReplaceAllString(hiveTypes.Replace(m[1]), "char")}}
	for line := range strings.Lines(rows) {
		cell := new(strings.TrimSuffix(line, "\n"))
		if decoded, err := hex.DecodeString(*cell); err == nil {
			cell = new(string([]rune(string(decoded))))
		} else if *cell == "NULL" {
			cell = nil
		}
		answer.Rows = append(answer.Rows, []*string{cell})
	}
	return answer
}

// forHive leaves out the columns whose types Hive cannot store.
func (d *Data) forHive() *Data {
	kept := &Data{Rows: &batch.Batch{Len: d.Rows.Len}, Zone: d.Zone}
	for c, f := range d.Fields {
		if f.Type.Kind != batch.TimestampNTZ && !f.Type.Interval() && f.Type.Collation == 0 {
			kept.Fields, kept.Rows.Cols = append(kept.Fields, f), append(kept.Rows.Cols, d.Rows.Cols[c])
		}
	}
	return kept
}

// hiveTable writes the rows as a text file, and gives the statement that makes it a table.
func (d *Data) hiveTable(t *testing.T, name string) string {
	columns := "row_place int"
	for _, f := range d.Fields {
		columns += fmt.Sprintf(", `%s` %s", f.Name, f.Type)
	}
	var file strings.Builder
	for i := range d.Rows.Len {
		file.WriteString(strconv.Itoa(i))
		for _, x := range d.Rows.Row(i) {
			file.WriteString("\x01" + d.stored(x, 2))
		}
		file.WriteString("\n")
	}
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "rows"), []byte(file.String()), 0o666))
	return fmt.Sprintf(`CREATE EXTERNAL TABLE %s (%s) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
WITH SERDEPROPERTIES ('escape.delim'='\\', 'serialization.escape.crlf'='true') LOCATION '%s';
`, name, columns, dir)
}

var storedEscapes = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\x01", "\\\x01", "\x02", "\\\x02", "\x03", "\\\x03")

// stored is a value in Hive's text format, where each level of nesting has the next separator.
func (d *Data) stored(x batch.Value, separator rune) string {
	switch {
	case x.Null:
		return `\N`
	case x.Type.Kind == batch.Binary:
		return base64.StdEncoding.EncodeToString([]byte(x.Bytes))
	case !x.Type.Nested():
		return storedEscapes.Replace(d.text(target.Hive, x))
	}
	var out strings.Builder
	isMap := rune(batch.Bit(x.Type.Kind == batch.Map))
	for i, element := range x.Elements() {
		if i > 0 {
			out.WriteRune(separator + isMap*rune(i%2))
		}
		out.WriteString(d.stored(element, separator+isMap+1))
	}
	return out.String()
}

// hiveText is a value as hiveQueries gets it.
func (d *Data) hiveText(x batch.Value) string {
	if x.Type.Nested() {
		return d.json(x)
	}
	return d.text(target.Hive, x)
}

// json is how Hive's shell prints a nested value.
func (d *Data) json(x batch.Value) string {
	switch {
	case x.Null:
		return "null"
	case x.Type.Kind == batch.Bool:
		return x.String()
	case x.Type.Numeric():
		return d.text(target.Hive, x)
	case !x.Type.Nested():
		return strings.ReplaceAll(strconv.Quote(d.text(target.Hive, x)), `\x`, `\u00`)
	}
	var parts []string
	for i, element := range x.Elements() {
		switch {
		case x.Type.Kind == batch.Struct:
			parts = append(parts, strconv.Quote(x.Type.Parts()[i].Name)+":"+d.json(element))
		case x.Type.Kind == batch.Map && i%2 == 1:
			parts[i/2] += ":" + d.json(element)
		default:
			parts = append(parts, d.json(element))
		}
	}
	if x.Type.Kind == batch.Array {
		return "[" + strings.Join(parts, ",") + "]"
	}
	return "{" + strings.Join(parts, ",") + "}"
}
