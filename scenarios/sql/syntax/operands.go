package syntax

import "slices"

// Operands lists an expression's direct sub-expressions in the order of the text. Those of a call include its FILTER and its
// window's keys. Those inside a subquery are left out.
func Operands(e Expr) []Expr {
	var all []Expr
	switch e := e.(type) {
	case *Literal, *Typed, *Interval, *Column, *Star, *Subquery, *Exists:
	case *Call:
		all = slices.Concat(e.Args, sortKeys(e.WithinGroup), []Expr{e.Filter}, windowOperands(e.Over))
	case *Unary:
		all = []Expr{e.Arg}
	case *Binary:
		all = []Expr{e.Left, e.Right}
	case *Logic:
		all = slices.Clone(e.Args)
	case *Is:
		all = []Expr{e.Arg}
	case *In:
		all = append([]Expr{e.Arg}, e.List...)
	case *Between:
		all = []Expr{e.Arg, e.Low, e.High}
	case *Like:
		all = append([]Expr{e.Arg}, e.Patterns...)
	case *Case:
		all = []Expr{e.Operand}
		for _, when := range e.Whens {
			all = append(all, when.Cond, when.Then)
		}
		all = append(all, e.Else)
	case *Cast:
		all = []Expr{e.Arg}
	case *Collate:
		all = []Expr{e.Arg}
	case *Index:
		all = []Expr{e.Arg, e.Index}
	case *Member:
		all = []Expr{e.Arg}
	case *Row:
		all = slices.Clone(e.Items)
	case *Named:
		all = []Expr{e.Arg}
	case *Lambda:
		all = []Expr{e.Body}
	}
	return slices.DeleteFunc(all, func(operand Expr) bool { return operand == nil })
}

func windowOperands(w *Window) []Expr {
	if w == nil {
		return nil
	}
	all := slices.Concat(w.PartitionBy, sortKeys(w.OrderBy))
	if w.Frame != nil {
		all = append(all, w.Frame.From.Offset, w.Frame.To.Offset)
	}
	return all
}

func sortKeys(items []SortItem) []Expr {
	keys := make([]Expr, len(items))
	for i, item := range items {
		keys[i] = item.Expr
	}
	return keys
}
