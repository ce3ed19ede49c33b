// Package plan describes how a query is computed, as plain data that any engine can run or print.
//
// Exchanges are explicit, and every other node works on the rows of one task. A node may have several parents:
// an exchange is then written once, and anything else is computed again.
package plan

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
)

// A Node is one of the types in this file.
//
//sumtype:decl
type Node interface {
	// Fields lists the output columns, whose names are distinct.
	Fields() []batch.Field
	inputs() []Node
}

// Scan reads a table, a run of whole row groups to each map task.
type Scan struct {
	Table   string
	Columns []batch.Field
	Prune   expr.Expr // partitions and row groups that cannot satisfy it are skipped; rows are not tested
	Blocks  float64   // if above 0, only this share of the row groups is read
}

// Filter keeps the rows where Cond is true.
type Filter struct {
	Input   Node
	Cond    expr.Expr
	Implied bool // the engine adds it by itself
}

// Project computes columns.
type Project struct {
	Input   Node
	Columns []Column
}

// A Column is a named expression.
type Column struct {
	Name string
	Expr expr.Expr
}

// Spread is how an exchange places rows.
type Spread int

// The spreads.
const (
	Hash      Spread = iota // by the target's hash of Keys
	Single                  // all on one reducer
	Broadcast               // all to every task of the join that reads it
	Range                   // by Order, between boundaries that a first pass samples
)

// Exchange ends a stage.
type Exchange struct {
	Input  Node
	Spread Spread
	Keys   []batch.Field
	Order  []Order
}

// Phase is the part of an aggregation that a node does.
type Phase int

// The phases. Combine and Partial put out states, which only an Exchange, a Union or a merging Call may read.
const (
	Final   Phase = iota
	Partial       // one of two rounds of grouping
	Combine       // on the map side: leaving it out changes no answer, and a target may abandon it
)

// Aggregate groups rows. With no keys it gives one row, even from none.
type Aggregate struct {
	Input Node
	Keys  []batch.Field
	Calls []Call
	Phase Phase
}

// A Call is count, sum, min, max or avg of a column. A count with no column counts rows.
type Call struct {
	Name  string
	Func  string
	Arg   batch.Field
	Merge bool // the input holds this call's states, not its argument
	// Distinct marks a count over rows that have each value once. It shares no state with a plain count of the column.
	Distinct bool
}

// Expand repeats each row once for each grouping set, with the keys outside the set NULL and the set's number in ID.
type Expand struct {
	Input Node
	Keys  []batch.Field
	Sets  [][]batch.Field
	ID    string
}

// Join pairs rows with equal keys, or all rows if there are none. NULL keys match nothing.
type Join struct {
	Inputs [2]Node
	Keys   [2][]batch.Field
	How    target.How
	Build  target.Side // held in memory while the other side streams past
	Pinned bool        // Build is the point of the plan, not just the better choice
	Flat   bool        // written in the same FROM clause as the join on its left
	Split  *Split
}

// Split has a join cut oversized partitions between map tasks' blocks, as Spark's adaptive execution does.
// Both inputs must be exchanges.
type Split struct {
	Factor             float64 // times the median partition
	Threshold, Advised int64   // bytes
}

// Replicate repeats each row Times times, and numbers the copies from 0.
type Replicate struct {
	Input Node
	Times expr.Expr
	Name  string
}

// An Order is one column to sort by.
type Order struct {
	Field     batch.Field
	Desc      bool
	NullsLast bool
}

// Sort orders each task's rows and keeps the first Limit, or all if that is 0.
type Sort struct {
	Input Node
	By    []Order
	Limit int64
	Merge bool // the input is a Single exchange of rows that each task has already sorted
}

// Top drops the rows that rank below N within their partition and task. It only saves work for a later Window or Sort.
type Top struct {
	Input     Node
	Partition []batch.Field
	By        []Order
	Rank      string // row_number, rank or dense_rank
	N         int64
}

// Window adds columns computed over each partition. Rows that tie under By are peers, and follow Ties among themselves.
type Window struct {
	Input     Node
	Partition []batch.Field
	By, Ties  []Order
	Calls     []WindowCall
}

// A WindowCall is a function of SQL's, with its default frame: from the partition's start to the row's last peer.
type WindowCall struct {
	Name  string
	Func  string      // row_number, rank, dense_rank, percent_rank, cume_dist, ntile, lag, lead, first_value, last_value, count, or sum of a bigint
	Arg   batch.Field // of lag, lead, first_value, last_value and sum
	N     int64       // of ntile, lag and lead
	Whole bool        // count and sum cover the whole partition
}

// Union is the rows of all its inputs, which have the same fields.
type Union struct{ Inputs []Node }

// Type is the type of the call's result.
func (c Call) Type() batch.Type {
	switch t := c.Arg.Type; {
	case c.Func == "min" || c.Func == "max":
		return t
	case c.Func == "avg" || c.Func == "sum" && t.Float():
		return batch.Float64.Type()
	case c.Func == "sum" && t.Kind == batch.Decimal:
		return batch.DecimalType(min(t.Precision+10, batch.MaxPrecision), t.Scale)
	}
	return batch.Int64.Type()
}

// Field is the call's output column.
func (c WindowCall) Field() batch.Field {
	switch c.Func {
	case "percent_rank", "cume_dist":
		return batch.Field{Name: c.Name, Type: batch.Float64.Type()}
	case "lag", "lead", "first_value", "last_value":
		return batch.Field{Name: c.Name, Type: c.Arg.Type}
	}
	return batch.Field{Name: c.Name, Type: batch.Int64.Type()}
}

// Field is the column as the next node sees it.
func (c Column) Field() batch.Field { return batch.Field{Name: c.Name, Type: c.Expr.Type()} }

func counter(name string) batch.Field { return batch.Field{Name: name, Type: batch.Int32.Type()} }

// Field is the column that numbers the copies.
func (n *Replicate) Field() batch.Field { return counter(n.Name) }

// Field is the column that numbers the sets.
func (n *Expand) Field() batch.Field { return counter(n.ID) }

func (n *Scan) Fields() []batch.Field      { return n.Columns }
func (n *Project) Fields() []batch.Field   { return FieldsOf(n.Columns) }
func (n *Filter) Fields() []batch.Field    { return n.Input.Fields() }
func (n *Exchange) Fields() []batch.Field  { return n.Input.Fields() }
func (n *Sort) Fields() []batch.Field      { return n.Input.Fields() }
func (n *Top) Fields() []batch.Field       { return n.Input.Fields() }
func (n *Union) Fields() []batch.Field     { return n.Inputs[0].Fields() }
func (n *Replicate) Fields() []batch.Field { return append(slices.Clip(n.Input.Fields()), n.Field()) }
func (n *Expand) Fields() []batch.Field    { return append(slices.Clip(n.Input.Fields()), n.Field()) }

// FieldsOf lists the columns' fields.
func FieldsOf(columns []Column) []batch.Field {
	fields := make([]batch.Field, len(columns))
	for i, c := range columns {
		fields[i] = c.Field()
	}
	return fields
}

func (n *Aggregate) Fields() []batch.Field {
	fields := slices.Clone(n.Keys)
	for _, c := range n.Calls {
		fields = append(fields, batch.Field{Name: c.Name, Type: c.Type()})
	}
	return fields
}

func (n *Join) Fields() []batch.Field {
	if !n.How.Pairs() {
		return n.Inputs[0].Fields()
	}
	return slices.Concat(n.Inputs[0].Fields(), n.Inputs[1].Fields())
}

func (n *Window) Fields() []batch.Field {
	fields := slices.Clone(n.Input.Fields())
	for _, c := range n.Calls {
		fields = append(fields, c.Field())
	}
	return fields
}

func (n *Scan) inputs() []Node      { return nil }
func (n *Filter) inputs() []Node    { return []Node{n.Input} }
func (n *Project) inputs() []Node   { return []Node{n.Input} }
func (n *Exchange) inputs() []Node  { return []Node{n.Input} }
func (n *Aggregate) inputs() []Node { return []Node{n.Input} }
func (n *Expand) inputs() []Node    { return []Node{n.Input} }
func (n *Join) inputs() []Node      { return n.Inputs[:] }
func (n *Replicate) inputs() []Node { return []Node{n.Input} }
func (n *Sort) inputs() []Node      { return []Node{n.Input} }
func (n *Top) inputs() []Node       { return []Node{n.Input} }
func (n *Window) inputs() []Node    { return []Node{n.Input} }
func (n *Union) inputs() []Node     { return n.Inputs }
