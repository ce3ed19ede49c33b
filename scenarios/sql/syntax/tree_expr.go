package syntax

import "github.com/skewscope/skewscope/internal/batch"

// A Node is any part of the tree.
type Node interface{ Pos() Span }

// An Ident is one name, without its quotes and in the case that it was written in.
type Ident struct {
	Span
	Text string
}

// A Name is one or more names with dots between them.
type Name struct {
	Span
	Parts []string
}

// A Type is a type as it is written.
type Type struct {
	Span
	batch.Type
	Length int // of a char or a varchar
}

// An Expr is one of the types below. Brackets that only group leave no node.
//
//sumtype:decl
type Expr interface {
	Node
	isExpr()
}

// LiteralKind tells how a Literal's text is read.
type LiteralKind int

// The kinds of literal.
const (
	NullLiteral   LiteralKind = iota
	BoolLiteral               // true or false
	NumberLiteral             // with its minus sign and any suffix, such as -1.5e3 or 10L or 2BD
	StringLiteral             // with its escapes resolved, and adjacent strings joined
	BinaryLiteral             // the bytes of X'..'
)

type (
	// Literal is a constant.
	Literal struct {
		Span
		Kind LiteralKind
		Text string
	}
	// Typed is a constant such as DATE '2026-01-01'.
	Typed struct {
		Span
		Type batch.Kind
		Text string
	}
	// Interval is INTERVAL with its parts. INTERVAL '1 day 2 hours' has one part, with no unit.
	Interval struct {
		Span
		Parts []IntervalPart
	}
	// Column names a column, and perhaps its table before it or a struct's fields after it.
	// CURRENT_DATE and CURRENT_TIMESTAMP without brackets are Columns too, since a table may have such a column.
	Column struct{ Name }
	// Star is * or t.*, in a SELECT list or as an argument.
	Star struct {
		Span
		Qualifier []string
		Except    []Name
	}
	// Call is a function, an aggregate or a window function. Forms with keywords, such as TRIM(LEADING a FROM b) and
	// EXTRACT(year FROM d), are given as the plain call that means the same.
	Call struct {
		Span
		Name        string // in lower case, with dots if it has a database
		Args        []Expr
		Distinct    bool
		IgnoreNulls bool
		WithinGroup []SortItem
		Filter      Expr
		Over        *Window
	}
	// Unary is one of - + ~ NOT.
	Unary struct {
		Span
		Op  string
		Arg Expr
	}
	// Binary is one of + - * / % DIV || & | ^ << >> >>> = <> < <= > >= <=>. IS [NOT] DISTINCT FROM is given with <=>.
	Binary struct {
		Span
		Op          string
		Left, Right Expr
	}
	// Logic is two or more conditions joined by AND, or by OR.
	Logic struct {
		Span
		Op   string
		Args []Expr
	}
	// Is tests for one of NULL, TRUE, FALSE and UNKNOWN.
	Is struct {
		Span
		Arg  Expr
		Not  bool
		What string
	}
	// In has a List or a Query.
	In struct {
		Span
		Arg   Expr
		Not   bool
		List  []Expr
		Query *Query
	}
	// Between includes both ends.
	Between struct {
		Span
		Arg, Low, High Expr
		Not            bool
	}
	// Like is one of LIKE, ILIKE and RLIKE. With a Quantifier, ANY or ALL, it may have several patterns.
	Like struct {
		Span
		Op         string
		Arg        Expr
		Not        bool
		Quantifier string
		Patterns   []Expr
		Escape     string
	}
	// Case compares Operand with each When, or tests each When if it has no Operand.
	Case struct {
		Span
		Operand Expr
		Whens   []When
		Else    Expr
	}
	// Cast is CAST, TRY_CAST or ::.
	Cast struct {
		Span
		Arg Expr
		To  Type
		Try bool
	}
	// Collate is COLLATE.
	Collate struct {
		Span
		Arg       Expr
		Collation string
	}
	// Subquery is a query in the place of a value.
	Subquery struct {
		Span
		Query *Query
	}
	// Exists tests whether a query has rows.
	Exists struct {
		Span
		Query *Query
	}
	// Index is a[i].
	Index struct {
		Span
		Arg, Index Expr
	}
	// Member is a struct's field, after anything but a name: a[0].b.
	Member struct {
		Span
		Arg  Expr
		Name string
	}
	// Row is two or more values in brackets.
	Row struct {
		Span
		Items []Expr
	}
	// Named is a value with AS and a name, in a Row or in struct().
	Named struct {
		Span
		Arg  Expr
		Name string
	}
	// Lambda is x -> body, or (x, i) -> body.
	Lambda struct {
		Span
		Params []Ident
		Body   Expr
	}
)

// An IntervalPart is a value and its unit, such as 3 DAYS or '1-2' YEAR TO MONTH. Units are singular and in lower case.
type IntervalPart struct {
	Value    string // with its sign
	From, To string // To is empty without TO
}

// A When is one branch of a Case.
type When struct{ Cond, Then Expr }

// A SortItem is one item of ORDER BY or SORT BY.
type SortItem struct {
	Span
	Expr  Expr
	Desc  bool
	Nulls string // FIRST, LAST, or empty
}

// A Window is what follows OVER. It may start from, or just be, a named one.
type Window struct {
	Span
	Base        string
	PartitionBy []Expr
	OrderBy     []SortItem
	Frame       *Frame
}

// A Frame is ROWS or RANGE. One without BETWEEN ends at the current row.
type Frame struct {
	Span
	Rows     bool
	From, To Bound
}

// A Bound is one end of a Frame. With no Offset it is UNBOUNDED, unless it is the current row.
type Bound struct {
	Current, Following bool
	Offset             Expr
}

func (*Literal) isExpr()  {}
func (*Typed) isExpr()    {}
func (*Interval) isExpr() {}
func (*Column) isExpr()   {}
func (*Star) isExpr()     {}
func (*Call) isExpr()     {}
func (*Unary) isExpr()    {}
func (*Binary) isExpr()   {}
func (*Logic) isExpr()    {}
func (*Is) isExpr()       {}
func (*In) isExpr()       {}
func (*Between) isExpr()  {}
func (*Like) isExpr()     {}
func (*Case) isExpr()     {}
func (*Cast) isExpr()     {}
func (*Collate) isExpr()  {}
func (*Subquery) isExpr() {}
func (*Exists) isExpr()   {}
func (*Index) isExpr()    {}
func (*Member) isExpr()   {}
func (*Row) isExpr()      {}
func (*Named) isExpr()    {}
func (*Lambda) isExpr()   {}
