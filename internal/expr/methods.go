package expr

import "github.com/skewscope/skewscope/internal/batch"

var (
	boolean   = batch.Bool.Type()
	integer   = batch.Int32.Type()
	long      = batch.Int64.Type()
	double    = batch.Float64.Type()
	str       = batch.String.Type()
	date      = batch.Date.Type()
	timestamp = batch.Timestamp.Type()
)

func (e Arith) Type() batch.Type {
	if e.Result.Kind == batch.Null {
		return e.Left.Type()
	}
	return e.Result
}

func (e ColumnRef) Type() batch.Type { return e.Field.Type }
func (e Literal) Type() batch.Type   { return e.Value.Type }
func (e Cast) Type() batch.Type      { return e.To }
func (e Compare) Type() batch.Type   { return boolean }
func (e Logic) Type() batch.Type     { return boolean }
func (e Not) Type() batch.Type       { return boolean }
func (e IsNull) Type() batch.Type    { return boolean }
func (e In) Type() batch.Type        { return boolean }
func (e Like) Type() batch.Type      { return boolean }
func (e If) Type() batch.Type        { return e.Then.Type() }
func (e Bucket) Type() batch.Type    { return batch.Int32.Type() }
func (e Random) Type() batch.Type    { return batch.Int32.Type() }
func (e Band) Type() batch.Type      { return batch.Int32.Type() }
func (e Call) Type() batch.Type      { return e.Result }
func (e Unknown) Type() batch.Type   { return batch.Opaque.Type() }
func (e Macro) Type() batch.Type     { return e.Body.Type() }

func (e ColumnRef) operands() []Expr { return nil }
func (e Literal) operands() []Expr   { return nil }
func (e Cast) operands() []Expr      { return []Expr{e.Arg} }
func (e Compare) operands() []Expr   { return []Expr{e.Left, e.Right} }
func (e Arith) operands() []Expr     { return []Expr{e.Left, e.Right} }
func (e Logic) operands() []Expr     { return e.Args }
func (e Not) operands() []Expr       { return []Expr{e.Arg} }
func (e IsNull) operands() []Expr    { return []Expr{e.Arg} }
func (e In) operands() []Expr        { return e.Args }
func (e Like) operands() []Expr      { return []Expr{e.Arg, e.Pattern} }
func (e If) operands() []Expr        { return []Expr{e.Cond, e.Then, e.Else} }
func (e Bucket) operands() []Expr    { return e.Args }
func (e Random) operands() []Expr    { return e.Args }
func (e Band) operands() []Expr      { return []Expr{e.Arg} }
func (e Macro) operands() []Expr     { return e.Args }
func (e Call) operands() []Expr      { return e.Args }
func (e Unknown) operands() []Expr   { return e.Args }
