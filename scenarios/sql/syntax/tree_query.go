package syntax

import "github.com/skewscope/skewscope/internal/target"

// A Query is a body with the clauses that may come before and after it.
type Query struct {
	Span
	With         []CTE
	Body         Body
	OrderBy      []SortItem
	SortBy       []SortItem
	DistributeBy []Expr
	ClusterBy    []Expr
	Limit        Expr // nil for LIMIT ALL too
	Offset       Expr
}

// A CTE is one item of WITH.
type CTE struct {
	Span
	Name    Ident
	Columns []Ident
	Query   *Query
}

// A Body is a *Select, a *SetOp, a *Values, or a *Query in brackets. TABLE t is given as SELECT * FROM t.
//
//sumtype:decl
type Body interface {
	Node
	isBody()
}

// A Select is SELECT and its clauses, up to WINDOW.
type Select struct {
	Span
	Hints    []Hint
	Distinct bool
	Items    []Item
	From     Table // nil if there is none
	Where    Expr
	GroupBy  *GroupBy
	Having   Expr
	Windows  []NamedWindow
}

// A Hint is one item of a /*+ comment.
type Hint struct {
	Span
	Name string // in capitals
	Args []Expr
}

// An Item is one item of a SELECT list. Only a generator has several names.
type Item struct {
	Span
	Expr  Expr
	Names []Ident
}

// A NamedWindow is one item of WINDOW.
type NamedWindow struct {
	Name   Ident
	Window *Window
}

// GroupBy is GROUP BY. "a, b WITH ROLLUP" is given as ROLLUP(a, b).
type GroupBy struct {
	Span
	All    bool
	Listed []Expr // what Hive's form lists before GROUPING SETS, with no comma between them
	Items  []Group
}

// GroupKind tells the items of GROUP BY apart.
type GroupKind int

// The kinds of Group.
const (
	Plain GroupKind = iota
	Rollup
	Cube
	GroupingSets
)

// A Group is Plain with its Exprs, which are several or none only in brackets, or else has Plain or further Groups.
type Group struct {
	Span
	Kind   GroupKind
	Exprs  []Expr
	Groups []Group
}

// A SetOp is UNION, INTERSECT or EXCEPT. MINUS is given as EXCEPT.
type SetOp struct {
	Span
	OpSpan      Span
	Op          string
	All         bool
	Left, Right Body
}

// Values is VALUES. In FROM, or with an alias, it is the Body of a Derived table.
type Values struct {
	Span
	Rows [][]Expr
}

// A Table is anything that FROM can hold.
//
//sumtype:decl
type Table interface {
	Node
	isTable()
}

type (
	// TableName names a table, a view or a CTE, or a format and a path such as parquet.`/data/t`.
	TableName struct{ Name }
	// Derived is a query in brackets.
	Derived struct {
		Span
		Query   *Query
		Lateral bool
	}
	// TableCall is a function that gives rows, such as range(10) or explode(a).
	TableCall struct {
		Span
		Call    *Call
		Lateral bool
	}
	// Aliased gives a table, and perhaps its columns, new names.
	Aliased struct {
		Span
		Table   Table
		Name    Ident
		Columns []Ident
	}
	// Sampled is TABLESAMPLE, with one of Percent, Rows and Buckets.
	Sampled struct {
		Span
		Table           Table
		Percent, Rows   Expr
		Bucket, Buckets int
		On              []Expr
		Seed            Expr
	}
	// Join is also a comma or CROSS JOIN, which are inner joins that may lack a condition.
	Join struct {
		Span
		OpSpan       Span // the keywords, or the comma
		How          target.How
		Comma, Cross bool
		Natural      bool
		Left, Right  Table
		On           Expr
		Using        []Ident
	}
	// LateralView is LATERAL VIEW, after all that FROM has before it.
	LateralView struct {
		Span
		Table   Table
		Outer   bool
		Call    *Call
		Name    Ident
		Columns []Ident
	}
)

func (*Select) isBody() {}
func (*SetOp) isBody()  {}
func (*Values) isBody() {}
func (*Query) isBody()  {}

func (*TableName) isTable()   {}
func (*Derived) isTable()     {}
func (*TableCall) isTable()   {}
func (*Aliased) isTable()     {}
func (*Sampled) isTable()     {}
func (*Join) isTable()        {}
func (*LateralView) isTable() {}
