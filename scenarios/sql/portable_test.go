package sql

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/testkit/exprtest"
	"github.com/skewscope/skewscope/scenarios/plan"
)

func TestScriptsKeepAnExpressionsValues(t *testing.T) {
	cases := exprtest.Random(t, 3, 200, target.SparkLegacy)
	data, w := cases[0].Table.Load(t, ""), &writer{Dialect: Spark}
	session := data.Session(target.SparkLegacy)
	for _, c := range cases {
		e, err := exprtest.Bind(session, data.Fields, c.SQL)
		if err != nil || e.Type().Kind == batch.Null {
			continue
		}
		written := w.style(func(f batch.Field) string { return Quote(f.Name) }).Format(e)
		again, err := exprtest.Bind(session, data.Fields, written)
		require.NoError(t, err, "%s as %s", c.SQL, written)
		want, _ := data.Evaluate(t, session.Target, e) // A failure gives no values.
		got, _ := data.Evaluate(t, session.Target, again)
		assert.Equal(t, want, got, "%s as %s", c.SQL, written)
	}
}

func TestHiveScriptsRefuseWhatHiveLacks(t *testing.T) {
	fields := []batch.Field{{Name: "n", Type: batch.Int32.Type()}, {Name: "s", Type: batch.String.Type()}, {Name: "d", Type: batch.Date.Type()}}
	for text, portable := range map[string]bool{
		"n * 2 > 1 AND upper(s) LIKE 'A%'": true, "coalesce(s, 'x') = 'y'": true, "s ILIKE 'a'": false,
		"try_add(n, 1) > 0": false, "d + 1 > d": false, "split_part(s, ',', 1) = ''": false,
	} {
		cond, err := exprtest.Bind(expr.Session{Target: target.Spark}, fields, text)
		require.NoError(t, err)
		root := plan.Where(&plan.Scan{Table: "t", Columns: fields}, cond)
		w := &writer{Script: Script{Root: root, Target: target.Spark}, Dialect: Hive}
		assert.Equal(t, portable, w.checkExpressions() == nil, text)
	}
}
