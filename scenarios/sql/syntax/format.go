package syntax

import (
	"fmt"
	"strings"
)

// Format prints a node on one line, so that it parses back to the same tree. Where Spark and Hive rank two operators
// differently, it adds the brackets that either of them needs.
func Format(n Node) string {
	var f formatter
	f.node(n)
	return f.String()
}

type formatter struct{ strings.Builder }

func (f *formatter) node(n Node) {
	switch n := n.(type) {
	case Expr:
		f.expr(n)
	case Statement:
		f.statement(n)
	case Body:
		f.body(n)
	case Table:
		f.table(n)
	case *Window:
		f.window(n)
	case *Frame:
		f.frame(n)
	case *GroupBy:
		f.groupBy(n)
	case *Type:
		f.dataType(*n)
	case *Name:
		f.name(*n)
	default:
		f.part(n)
	}
}

// part prints the nodes that the tree holds by value.
func (f *formatter) part(n Node) {
	switch n := n.(type) {
	case Ident:
		f.ident(n)
	case Name:
		f.name(n)
	case Type:
		f.dataType(n)
	case Item:
		f.item(n)
	case SortItem:
		f.sortItem(n)
	case Hint:
		f.hint(n)
	case CTE:
		f.cte(n)
	case Group:
		f.group(n)
	case MergeClause:
		f.mergeClause(n)
	default:
		panic(fmt.Sprintf("syntax: %T is not a node of the tree", n))
	}
}

func (f *formatter) write(parts ...string) {
	for _, part := range parts {
		f.WriteString(part)
	}
}

func (f *formatter) writeIf(condition bool, parts ...string) {
	if condition {
		f.write(parts...)
	}
}

// clause prints keywords and an expression, unless there is none.
func (f *formatter) clause(keywords string, e Expr) {
	if e != nil {
		f.write(keywords)
		f.expr(e)
	}
}

// list prints items with commas between them, and text before and after. It prints nothing at all if there are no items.
func list[T any](f *formatter, before string, items []T, item func(T), after string) {
	for i, x := range items {
		if i == 0 {
			f.write(before)
		} else {
			f.write(", ")
		}
		item(x)
	}
	f.writeIf(len(items) > 0, after)
}

// inBrackets prints a list in brackets, even an empty one.
func inBrackets[T any](f *formatter, items []T, item func(T)) {
	f.write("(")
	list(f, "", items, item, "")
	f.write(")")
}

func (f *formatter) ident(name Ident) { f.write(Quote(name.Text)) }

func (f *formatter) idents(names []Ident) { list(f, " (", names, f.ident, ")") }

func (f *formatter) name(name Name) {
	for i, part := range name.Parts {
		f.writeIf(i > 0, ".")
		f.write(Quote(part))
	}
}
