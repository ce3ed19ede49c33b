package expr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
)

// A Lambda is a function that a Call applies to the parts of an array or a map.
//
// Its body is closed, like a macro's. Each outer column that it reads is a further operand of the call, after the
// written ones, so code that lists or replaces a call's columns need not know about lambdas.
type Lambda struct {
	Names []string      // of the parameters, as they were written
	Input []batch.Field // the parameters and then the outer columns, each named by its position
	Body  Expr          // reads only Input
}

// Captured is how many of the call's last operands are outer columns.
func (l Lambda) Captured() int { return len(l.Input) - len(l.Names) }

// An OpenLambda is a lambda whose body still reads its parameters and the outer columns alike.
type OpenLambda struct {
	Params []batch.Field
	Body   Expr
}

// Close turns one call's lambdas into closed ones, and gives the operands that they need.
func Close(open []OpenLambda) (closed []Lambda, captured []Expr) {
	var outer []batch.Field
	for _, l := range open {
		for _, column := range Columns(l.Body) {
			if !slices.Contains(l.Params, column) && !slices.Contains(outer, column) {
				outer = append(outer, column)
			}
		}
	}
	for _, l := range open {
		reads := slices.Concat(l.Params, outer)
		input := make([]batch.Field, len(reads))
		for i, column := range reads {
			input[i] = batch.Field{Name: strconv.Itoa(i), Type: column.Type}
		}
		body := Transform(l.Body, func(e Expr) Expr {
			if ref, ok := e.(ColumnRef); ok {
				return Ref(input[slices.Index(reads, ref.Field)])
			}
			return e
		})
		closed = append(closed, Lambda{Names: batch.Names(l.Params), Input: input, Body: body})
	}
	return closed, Refs(outer)
}

// volatile reports whether equal operands can give different results.
func (e Call) volatile() bool {
	return e.Func.Volatile || slices.ContainsFunc(e.Lambdas, func(l Lambda) bool { return Volatile(l.Body) })
}

// lambdasKey is the same for lambdas that differ only in the names of their parameters.
func lambdasKey(lambdas []Lambda) (key string) {
	for _, l := range lambdas {
		key += " " + strconv.Itoa(len(l.Names)) + " -> " + Key(l.Body)
	}
	return key
}

// lambdaCall writes a call that has lambdas.
func (p *printer) lambdaCall(call Call) {
	written := len(call.Args) - call.Lambdas[0].Captured()
	var captured []string
	for _, arg := range call.Args[written:] {
		captured = append(captured, p.Operand(arg))
	}
	p.out.WriteString(call.Func.Name + "(")
	p.list(call.Args[:written], ", ", p.write)
	for _, l := range call.Lambdas {
		names := unhidingNames(l.Names, captured)
		texts, inner := slices.Concat(names, captured), p.Style
		inner.Column = func(f batch.Field) string { return texts[slices.Index(l.Input, f)] }
		params := strings.Join(names, ", ")
		if len(names) > 1 {
			params = "(" + params + ")"
		}
		p.out.WriteString(", " + params + " -> " + inner.Format(l.Body))
	}
	p.out.WriteByte(')')
}

// unhidingNames names parameters so that they need no quotes, and hide nothing that the body reads from outside.
func unhidingNames(written, captured []string) []string {
	taken := strings.FieldsFunc(strings.ToLower(strings.Join(captured, " ")), func(r rune) bool { return !isNameRune(r) })
	names := make([]string, len(written))
	for i, name := range written {
		name = strings.ToLower(name)
		if len(name) != 1 || name[0] < 'a' || name[0] > 'z' { // No keyword is a single letter, or starts with _.
			name = "_" + strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '_' || !isNameRune(r) }), "_")
		}
		for slices.Contains(taken, name) {
			name += "_"
		}
		names[i], taken = name, append(taken, name)
	}
	return names
}

func isNameRune(r rune) bool { return r == '_' || r >= 'a' && r <= 'z' || r >= '0' && r <= '9' }
