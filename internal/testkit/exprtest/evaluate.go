package exprtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/calendar"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/testkit/oracle"
	"github.com/skewscope/skewscope/scenarios/sql/scalar"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// Bind reads an expression over some columns.
func Bind(session expr.Session, fields []batch.Field, sql string) (expr.Expr, error) {
	source := &syntax.Source{Name: "case", Text: sql}
	tree, err := syntax.ParseExpr(source, syntax.Options{Target: session.Target})
	if err != nil {
		return nil, err
	}
	scope := scalar.Scope{Session: session, Source: source}
	scope.Column = func(n *syntax.Column) (expr.Expr, []string, error) {
		for _, f := range fields {
			if strings.EqualFold(f.Name, n.Parts[0]) {
				return expr.Ref(f), n.Parts[1:], nil
			}
		}
		return nil, nil, fmt.Errorf("%w: %s", scalar.ErrNoColumn, n.Parts[0])
	}
	return scope.Bind(tree)
}

// Data is a Table's values, in a time zone.
type Data struct {
	Fields []batch.Field
	Rows   *batch.Batch
	Zone   *time.Location
}

// Load computes a table's values.
func (table *Table) Load(t testing.TB, zoneName string) *Data {
	t.Helper()
	zone, err := calendar.ParseZone(cmp.Or(zoneName, "UTC"))
	require.NoError(t, err)
	data := &Data{Rows: &batch.Batch{Len: len(table.Rows)}, Zone: zone}
	session := data.Session(target.Spark)
	for c, name := range table.Names {
		column := &batch.Vector{}
		for r := range table.Rows {
			e, err := Bind(session, nil, table.cell(r, c))
			require.NoError(t, err, table.cell(r, c))
			x, _, err := session.Constant(e)
			require.NoError(t, err, table.cell(r, c))
			column.Type = x.Type
			column.AppendValue(x)
		}
		data.Fields = append(data.Fields, batch.Field{Name: name, Type: column.Type})
		data.Rows.Cols = append(data.Rows.Cols, column)
	}
	return data
}

// Session is the data's session on a target.
func (d *Data) Session(on target.Target) expr.Session {
	return expr.Session{Target: on, Zone: d.Zone, Now: time.Now()}
}

// loader loads each table once for each zone.
func loader(t testing.TB) func(Case) *Data {
	loaded := map[Case]*Data{}
	return func(c Case) *Data {
		key := Case{Table: c.Table, Zone: c.Zone}
		if loaded[key] == nil {
			loaded[key] = c.Table.Load(t, c.Zone)
		}
		return loaded[key]
	}
}

// Evaluate gives an expression's value in each row. It also checks that dictionaries change nothing.
func (d *Data) Evaluate(t testing.TB, on target.Target, e expr.Expr) ([]batch.Value, error) {
	t.Helper()
	env := expr.Env{Session: d.Session(on), Input: d.Fields}
	if expr.Volatile(e) {
		return values(env.Compile(e), d.Rows)
	}
	flat, coded := env.Compile(e), env.Compile(e)
	for _, n := range []int{d.Rows.Len, (d.Rows.Len + 1) / 2} { // The second leaves some entries unused.
		some, indexed := &batch.Batch{}, batch.New(d.Rows.Types(), nil)
		some.View(d.Rows, 0, n)
		indexed.Len = n
		for c, column := range d.Rows.Cols {
			indexed.Cols[c].Point(column, batch.Sequence(make([]int32, n), 0))
		}
		want, wantErr := values(flat, some)
		got, gotErr := values(coded, indexed)
		assert.Equal(t, want, got, "%s on dictionaries: %v, %v", expr.String(e), wantErr, gotErr)
	}
	return values(flat, d.Rows)
}

func values(eval expr.Eval, rows *batch.Batch) (all []batch.Value, _ error) {
	v, err := eval(rows)
	if err != nil {
		return nil, err
	}
	for i := range v.Len() {
		all = append(all, v.Value(i))
	}
	return all, nil
}

// answer is skewscope's answer, with each value written by format.
func (d *Data) answer(t testing.TB, on target.Target, e expr.Expr, format func(batch.Value) string) oracle.Answer {
	all, err := d.Evaluate(t, on, e)
	if err != nil {
		return oracle.Answer{Error: err.Error()}
	}
	answer := oracle.Answer{Types: []string{e.Type().String()}}
	for _, x := range all {
		var cell *string
		if !x.Null {
			cell = new(format(x))
		}
		answer.Rows = append(answer.Rows, []*string{cell})
	}
	return answer
}

// text casts a value to a string. Bytes that are not UTF-8 become U+FFFD, as they do on the way out of Java.
func (d *Data) text(on target.Target, x batch.Value) string {
	session := d.Session(on)
	written, _, _ := session.Constant(expr.As(expr.Literal{Value: x}, batch.String.Type())) // Any value has a text.
	return string([]rune(written.Bytes))
}

// isRefusal reports whether an error says that skewscope cannot tell what the engine does.
func isRefusal(message string) bool {
	return strings.Contains(message, "not modelled") || strings.Contains(message, "skewscope's limit")
}

// describe shows what a random case reads, which is in no file.
func (c Case) describe(e expr.Expr) (text string) {
	if c.Mark != "random" {
		return ""
	}
	for _, f := range expr.Columns(e) {
		var cells []string
		for _, row := range c.Table.Rows {
			cells = append(cells, row[slices.Index(c.Table.Names, f.Name)])
		}
		text += fmt.Sprintf("; %s = %s", f.Name, strings.Join(cells, " | "))
	}
	return strings.TrimSuffix(text+"; "+c.Zone, "; ")
}
