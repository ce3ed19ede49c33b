package scalar

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// MaxFragment is the most bytes that a Fragment may have.
const MaxFragment = 64 << 10

// A Fragment is an expression that stands alone, in a flag or in a scenario file.
type Fragment struct {
	Source *syntax.Source
	Target target.Target
	Expr   syntax.Expr
	Alias  string
}

// ParseFragment reads an expression.
func ParseFragment(text string, on target.Target) (*Fragment, error) {
	f, err := newFragment(text, on)
	if err != nil {
		return nil, err
	}
	f.Expr, err = syntax.ParseExpr(f.Source, syntax.Options{Target: on})
	return f, err
}

// ParseNamed reads an expression that may end in AS and a name.
func ParseNamed(text string, on target.Target) (*Fragment, error) {
	f, err := newFragment(text, on)
	if err != nil {
		return nil, err
	}
	item, err := syntax.ParseItem(f.Source, syntax.Options{Target: on})
	if err != nil {
		return nil, err
	}
	f.Expr = item.Expr
	if len(item.Names) > 1 {
		return nil, f.Source.Errorf(item, "a value can have only one name")
	}
	if len(item.Names) == 1 {
		f.Alias = item.Names[0].Text
	}
	return f, nil
}

func newFragment(text string, on target.Target) (*Fragment, error) {
	if len(text) > MaxFragment {
		return nil, fmt.Errorf("an expression is longer than the limit of %d bytes", MaxFragment)
	}
	return &Fragment{Source: &syntax.Source{Text: text}, Target: on}, nil
}

// Written is the text of one of the fragment's nodes.
func (f *Fragment) Written(n syntax.Node) string { return f.Source.Text[n.Pos().Start:n.Pos().End] }

// Conjuncts splits the fragment at its outermost ANDs.
func (f *Fragment) Conjuncts() []syntax.Expr { return conjuncts(f.Expr) }

func conjuncts(cond syntax.Expr) (parts []syntax.Expr) {
	all, ok := cond.(*syntax.Logic)
	if !ok || all.Op != "AND" {
		return []syntax.Expr{cond}
	}
	for _, arg := range all.Args {
		parts = append(parts, conjuncts(arg)...)
	}
	return parts
}

// Scope is a scope for the fragment, given how to find a column. A column's name may have dots, so find is asked about
// the whole of a dotted name, and then about less and less of it.
func (f *Fragment) Scope(find func(name string) (expr.Expr, error)) *Scope {
	scope := &Scope{Session: expr.Session{Target: f.Target, Now: time.Now()}, Source: f.Source, InFragment: true}
	scope.Column = func(n *syntax.Column) (expr.Expr, []string, error) {
		var first error
		for parts := len(n.Parts); parts > 0; parts-- {
			e, err := find(strings.Join(n.Parts[:parts], "."))
			if err == nil {
				return e, n.Parts[parts:], nil
			}
			if first == nil {
				first = err
			}
		}
		return nil, nil, NoColumn(first)
	}
	return scope
}

var bareDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)

// dateText is the text of a subtraction that a fragment takes for a date.
func (s *Scope) dateText(n *syntax.Binary) (string, bool) {
	if !s.InFragment || n.End-n.Start != len("2026-01-01") {
		return "", false
	}
	written := strings.ReplaceAll(syntax.Format(n), " ", "")
	return written, bareDate.MatchString(written)
}

// DefineMacro reads a macro whose head is a name, or a name with parameters such as net(price, tax).
func DefineMacro(head, body string, on target.Target) (*syntax.CreateMacro, error) {
	badHead := fmt.Errorf("%q cannot name a macro: write it like net or net(price, tax)", head)
	f, err := ParseFragment(head, on)
	if err != nil {
		return nil, badHead
	}
	names := []syntax.Expr{f.Expr}
	if call, ok := f.Expr.(*syntax.Call); ok {
		names = append([]syntax.Expr{&syntax.Column{Name: syntax.Name{Parts: []string{call.Name}}}}, call.Args...)
	}
	m := &syntax.CreateMacro{}
	for i, name := range names {
		column, ok := name.(*syntax.Column)
		if !ok || !plainName.MatchString(strings.Join(column.Parts, ".")) {
			return nil, badHead
		}
		if i == 0 {
			m.Name.Text = column.Parts[0]
		} else {
			m.Params = append(m.Params, syntax.ColumnDef{Name: syntax.Ident{Text: column.Parts[0]}})
		}
	}
	if f, err = ParseFragment(body, on); err != nil {
		return nil, err
	}
	m.Body = f.Expr
	return m, nil
}

var plainName = regexp.MustCompile(`^\w+$`)
