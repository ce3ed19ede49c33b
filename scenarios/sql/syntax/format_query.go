package syntax

import (
	"fmt"

	"github.com/skewscope/skewscope/internal/target"
)

func (f *formatter) subquery(q *Query) {
	f.write("(")
	f.query(q)
	f.write(")")
}

func (f *formatter) query(q *Query) {
	f.with(q.With)
	f.body(q.Body)
	f.organization(q)
}

func (f *formatter) with(ctes []CTE) { list(f, "WITH ", ctes, f.cte, " ") }

func (f *formatter) cte(cte CTE) {
	f.ident(cte.Name)
	f.idents(cte.Columns)
	f.write(" AS ")
	f.subquery(cte.Query)
}

// organization prints the clauses after a query's body.
func (f *formatter) organization(q *Query) {
	list(f, " ORDER BY ", q.OrderBy, f.sortItem, "")
	list(f, " CLUSTER BY ", q.ClusterBy, f.expr, "")
	list(f, " DISTRIBUTE BY ", q.DistributeBy, f.expr, "")
	list(f, " SORT BY ", q.SortBy, f.sortItem, "")
	f.clause(" LIMIT ", q.Limit)
	f.clause(" OFFSET ", q.Offset)
}

func (f *formatter) body(b Body) {
	switch b := b.(type) {
	case *Query:
		f.subquery(b)
	case *Values:
		list(f, "VALUES ", b.Rows, func(row []Expr) { inBrackets(f, row, f.expr) }, "")
	case *SetOp:
		left, leftIsOp := b.Left.(*SetOp)
		f.setOperand(leftIsOp && b.Op == "INTERSECT" && left.Op != "INTERSECT", b.Left)
		f.write(" ", b.Op, " ")
		f.writeIf(b.All, "ALL ")
		_, rightIsOp := b.Right.(*SetOp)
		f.setOperand(rightIsOp, b.Right)
	case *Select:
		f.selectList(b)
		if b.From != nil {
			f.write(" FROM ")
			f.table(b.From)
		}
		f.selectClauses(b)
	}
}

func (f *formatter) setOperand(brackets bool, b Body) {
	f.writeIf(brackets, "(")
	f.body(b)
	f.writeIf(brackets, ")")
}

func (f *formatter) selectList(s *Select) {
	f.write("SELECT ")
	list(f, "/*+ ", s.Hints, f.hint, " */ ")
	f.writeIf(s.Distinct, "DISTINCT ")
	list(f, "", s.Items, f.item, "")
}

// selectClauses prints the clauses after FROM.
func (f *formatter) selectClauses(s *Select) {
	f.clause(" WHERE ", s.Where)
	if s.GroupBy != nil {
		f.write(" ")
		f.groupBy(s.GroupBy)
	}
	f.clause(" HAVING ", s.Having)
	list(f, " WINDOW ", s.Windows, func(w NamedWindow) {
		f.write(Quote(w.Name.Text), " AS ")
		f.window(w.Window)
	}, "")
}

func (f *formatter) hint(h Hint) {
	f.write(Quote(h.Name))
	list(f, "(", h.Args, f.expr, ")")
}

func (f *formatter) item(item Item) {
	f.expr(item.Expr)
	if len(item.Names) == 1 {
		f.write(" AS ", Quote(item.Names[0].Text))
	} else {
		list(f, " AS (", item.Names, f.ident, ")")
	}
}

func (f *formatter) groupBy(g *GroupBy) {
	f.write("GROUP BY ")
	f.writeIf(g.All, "ALL")
	list(f, "", g.Listed, f.expr, " ")
	list(f, "", g.Items, func(item Group) {
		if item.Kind == Plain && len(item.Exprs) == 1 {
			f.expr(item.Exprs[0])
		} else {
			f.group(item)
		}
	}, "")
}

var groupKeywords = map[GroupKind]string{Rollup: "ROLLUP", Cube: "CUBE", GroupingSets: "GROUPING SETS "}

func (f *formatter) group(g Group) {
	switch {
	case g.Kind != Plain:
		f.write(groupKeywords[g.Kind])
		inBrackets(f, g.Groups, f.group)
	case len(g.Exprs) == 1:
		_, isRow := g.Exprs[0].(*Row)
		f.bracketedIf(isRow, g.Exprs[0])
	default:
		inBrackets(f, g.Exprs, f.expr)
	}
}

func (f *formatter) table(t Table) {
	switch t := t.(type) {
	case *TableName:
		f.name(t.Name)
	case *Derived:
		f.writeIf(t.Lateral, "LATERAL ")
		f.subquery(t.Query)
	case *TableCall:
		f.writeIf(t.Lateral, "LATERAL ")
		f.call(t.Call)
	case *Aliased:
		_, isSampled := t.Table.(*Sampled)
		f.tableInBracketsIf(!isSampled && !isPrimary(t.Table), t.Table)
		f.write(" AS ", Quote(t.Name.Text))
		f.idents(t.Columns)
	case *Sampled:
		f.sampled(t)
	case *Join:
		f.join(t)
	case *LateralView:
		f.table(t.Table)
		f.lateralView(t)
	}
}

func isPrimary(t Table) bool {
	switch t.(type) {
	case *TableName, *Derived, *TableCall:
		return true
	default:
		return false
	}
}

func (f *formatter) tableInBracketsIf(needed bool, t Table) {
	f.writeIf(needed, "(")
	f.table(t)
	f.writeIf(needed, ")")
}

func (f *formatter) sampled(s *Sampled) {
	f.tableInBracketsIf(!isPrimary(s.Table), s.Table)
	f.write(" TABLESAMPLE (")
	switch {
	case s.Percent != nil:
		f.expr(s.Percent)
		f.write(" PERCENT")
	case s.Rows != nil:
		f.expr(s.Rows)
		f.write(" ROWS")
	default:
		fmt.Fprintf(f, "BUCKET %d OUT OF %d", s.Bucket, s.Buckets)
		list(f, " ON ", s.On, f.expr, "")
	}
	f.clause(") REPEATABLE (", s.Seed)
	f.write(")")
}

var joinKeywords = map[target.How]string{
	target.Left: " LEFT", target.Right: " RIGHT", target.Full: " FULL", target.Semi: " LEFT SEMI", target.Anti: " LEFT ANTI",
}

func (f *formatter) join(j *Join) {
	f.table(j.Left)
	if j.Comma {
		f.write(", ")
	} else {
		f.writeIf(j.Natural, " NATURAL")
		f.writeIf(j.Cross, " CROSS")
		f.write(joinKeywords[j.How], " JOIN ")
	}
	_, isJoin := j.Right.(*Join)
	view, isView := j.Right.(*LateralView)
	f.tableInBracketsIf(isJoin || isView && (j.Comma || startsWithJoin(view)), j.Right)
	f.clause(" ON ", j.On)
	list(f, " USING (", j.Using, f.ident, ")")
}

func startsWithJoin(view *LateralView) bool {
	if inner, ok := view.Table.(*LateralView); ok {
		return startsWithJoin(inner)
	}
	_, isJoin := view.Table.(*Join)
	return isJoin
}

// lateralView prints a view without the table before it.
func (f *formatter) lateralView(v *LateralView) {
	f.write(" LATERAL VIEW ")
	f.writeIf(v.Outer, "OUTER ")
	f.call(v.Call)
	f.write(" ", Quote(v.Name.Text))
	list(f, " AS ", v.Columns, f.ident, "")
}
