package expr

import (
	"errors"

	"github.com/skewscope/skewscope/internal/batch"
)

var errPending = errors.New("this operator is not supported")

type LikeOptions struct {
	Escape          string
	IgnoreCase, All bool
}

func Bool(b bool) Expr                                             { return Literal{batch.Int(batch.Bool, int64(batch.Bit(b)))} }
func Null(t batch.Type) Expr                                       { return Literal{batch.NullOf(t)} }
func (s Session) Fold(e Expr) Expr                                 { return e }
func (s Session) ConstantFailure(Expr) error                       { return nil }
func (s Session) Condition(e Expr) (Expr, error)                   { return condition(e) }
func (s Session) Not(e Expr) (Expr, error)                         { return connect("NOT", []Expr{e}) }
func (s Session) IsNull(e Expr) Expr                               { return IsNull{e} }
func (s Session) Logic(op string, args ...Expr) (Expr, error)      { return connect(op, args) }
func (s Session) Unary(string, Expr) (Expr, error)                 { return nil, errPending }
func (s Session) CastToLength(Expr, batch.Type, int) (Expr, error) { return nil, errPending }
func (s Session) In(Expr, []Expr) (Expr, error)                    { return nil, errPending }
func (s Session) Between(_, _, _ Expr) (Expr, error)               { return nil, errPending }
func (s Session) Like(Expr, []Expr, LikeOptions) (Expr, error)     { return nil, errPending }
func (s Session) Switch(_ Expr, _, _ []Expr) (Expr, error)         { return nil, errPending }
func (s Session) Case(_, _ []Expr) (Expr, error)                   { return nil, errPending }
