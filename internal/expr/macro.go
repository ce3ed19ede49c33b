package expr

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/text"
)

// A Definition names an expression. It may use the definitions before it, so none can call itself.
type Definition struct {
	name   string
	params []string
	body   *Syntax
}

var signature = regexp.MustCompile(`^([a-z][a-z0-9_]*)\s*(?:\(([a-z0-9_,\s]*)\))?$`)

// Define reads a macro whose head is a name, or a name with parameters such as net(price, tax).
func Define(head, body string) (Definition, error) {
	m := signature.FindStringSubmatch(strings.ToLower(head))
	if m == nil {
		return Definition{}, fmt.Errorf("%q cannot name a macro: write it like net or net(price, tax)", head)
	}
	syntax, err := Parse(body)
	return Definition{m[1], strings.Fields(strings.ReplaceAll(m[2], ",", " ")), syntax}, err
}

func (scope Scope) macro(name string) int {
	return slices.IndexFunc(scope.Macros, func(d Definition) bool { return strings.EqualFold(d.name, name) })
}

// expand types a macro's body for these arguments. The columns that it reads become further parameters.
func (scope Scope) expand(i int, args []Expr) (Expr, error) {
	d := scope.Macros[i]
	if len(args) != len(d.params) {
		return nil, fmt.Errorf("macro %s takes %s", d.name, text.Plural(len(d.params), "argument"))
	}
	m := Macro{Name: d.name, Args: slices.Clone(args)}
	for p, name := range d.params {
		m.Params = append(m.Params, batch.Field{Name: "(" + name + ")", Type: args[p].Type()}) // No column is named so.
	}
	inner := Scope{Target: scope.Target, Macros: scope.Macros[:i], Resolve: func(name string) (Expr, error) {
		if p := slices.Index(d.params, strings.ToLower(name)); p >= 0 {
			return Ref(m.Params[p]), nil
		}
		return scope.Resolve(name)
	}}
	var err error
	if m.Body, err = inner.Bind(d.body); err != nil {
		return nil, fmt.Errorf("macro %s: %w", d.name, err)
	}
	for _, column := range Columns(m.Body) {
		if !slices.Contains(m.Params, column) {
			m.Params, m.Args = append(m.Params, column), append(m.Args, Ref(column))
		}
	}
	return m, nil
}
