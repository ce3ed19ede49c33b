package syntax

import "strings"

var (
	// unitFunctions take a bare unit before two further arguments. Each is given by the name that always means this.
	unitFunctions = map[string]string{
		"timestampadd": "timestampadd", "dateadd": "timestampadd", "date_add": "timestampadd",
		"timestampdiff": "timestampdiff", "datediff": "timestampdiff", "date_diff": "timestampdiff", "timediff": "timestampdiff",
	}
	timestampUnits = wordSet("YEAR QUARTER MONTH WEEK DAY DAYOFYEAR HOUR MINUTE SECOND MILLISECOND MICROSECOND")
	trimFunctions  = map[string]string{"": "trim", "BOTH": "trim", "LEADING": "ltrim", "TRAILING": "rtrim"}
)

func functionName(name Name) string { return strings.ToLower(strings.Join(name.Parts, ".")) }

// call reads what follows a function's name.
func (p *parser) call(name Name) *Call {
	call := &Call{Name: functionName(name)}
	if (call.Name == "any" || call.Name == "all" || call.Name == "some") && p.seesSubquery() {
		p.unsupportedAt(name, "a comparison with ANY, SOME or ALL of a subquery")
	}
	call.Args = bracketed(p, func() []Expr { return p.arguments(call) })
	if p.accept("WITHIN", "GROUP") {
		call.WithinGroup = bracketed(p, func() []SortItem {
			p.expect("ORDER", "BY")
			return commaList(p, p.sortItem)
		})
	}
	if p.sees("FILTER", "(") {
		p.take()
		call.Filter = bracketed(p, func() Expr {
			p.expect("WHERE")
			return p.expr()
		})
	}
	p.nullTreatment(call)
	if p.sees("OVER") && p.startsOperand(p.at+1) {
		p.take()
		call.Over = p.window()
	}
	call.Span = p.since(name.Start)
	return call
}

func (p *parser) nullTreatment(call *Call) {
	if !p.accept("RESPECT", "NULLS") && p.accept("IGNORE", "NULLS") {
		call.IgnoreNulls = true
	}
}

// arguments may change the call's name, where keywords among them decide the function.
func (p *parser) arguments(call *Call) []Expr {
	switch {
	case p.sees(")"):
		return nil
	case (p.sees("DISTINCT") || p.sees("ALL")) && p.prefixes():
		call.Distinct = p.take().Key == "DISTINCT"
		return p.exprs()
	case call.Name == "struct":
		return commaList(p, p.namedExpr)
	case call.Name == "trim":
		return p.trimArguments(call)
	case call.Name == "extract" && isIdent(p.peek()) && p.ahead(1).Key == "FROM":
		field := p.ident()
		p.take()
		return []Expr{&Literal{field.Span, StringLiteral, field.Text}, p.value()}
	case call.Name == "position":
		return p.positionArguments(call)
	}
	first := p.peek()
	args := p.exprs()
	if unitName := unitFunctions[call.Name]; unitName != "" && len(args) == 3 {
		if !timestampUnits[first.Key] || args[0].Pos() != first.Span {
			p.failAt(args[0], "%s with three arguments starts with a unit without quotes, such as DAY", call.Name)
		}
		call.Name, args[0] = unitName, &Literal{first.Span, StringLiteral, first.Text}
	}
	return p.keywordArguments(call, args)
}

// keywordArguments reads on after the first argument of a function that has keywords in place of commas.
func (p *parser) keywordArguments(call *Call, args []Expr) []Expr {
	switch {
	case len(args) != 1:
		return args
	case (call.Name == "substring" || call.Name == "substr") && p.accept("FROM"):
		call.Name = "substring"
		args = append(args, p.value())
	case call.Name == "overlay" && p.accept("PLACING"):
		args = append(args, p.value())
		p.expect("FROM")
		args = append(args, p.value())
	case call.Name == "floor" && p.sees("TO"):
		p.unsupported("FLOOR(... TO unit)")
	default:
		p.nullTreatment(call)
		return args
	}
	if p.accept("FOR") {
		args = append(args, p.value())
	}
	return args
}

// trimArguments gives the characters to trim, if any, before the string, as Spark's ltrim, rtrim and trim take them.
func (p *parser) trimArguments(call *Call) (args []Expr) {
	side := ""
	if p.prefixes() || p.ahead(1).Key == "FROM" {
		side = p.acceptOne("BOTH", "LEADING", "TRAILING")
	}
	if !p.sees("FROM") || !p.prefixes() {
		args = p.exprs()
	}
	if side == "" && (len(args) > 1 || !p.sees("FROM")) {
		return args
	}
	p.expect("FROM")
	call.Name = trimFunctions[side]
	return append(args, p.value())
}

func (p *parser) positionArguments(call *Call) []Expr {
	args := []Expr{p.value()}
	if p.accept("IN") {
		call.Name = "locate"
		return append(args, p.value())
	}
	if p.accept(",") {
		args = append(args, p.exprs()...)
	}
	return args
}

func (p *parser) sortItem() SortItem {
	start := p.start()
	item := SortItem{Expr: p.expr()}
	item.Desc = p.acceptOne("ASC", "DESC") == "DESC"
	if p.accept("NULLS") {
		item.Nulls = p.expectOne("FIRST", "LAST")
	}
	item.Span = p.since(start)
	return item
}

// keys reads what rows are partitioned by. To Hive, brackets around the whole list make no struct.
func (p *parser) keys() []Expr {
	keys := p.exprs()
	if row, ok := keys[0].(*Row); ok && p.hive && len(keys) == 1 {
		return p.plainItems(row)
	}
	return keys
}

func (p *parser) window() *Window {
	if !p.sees("(") {
		base := p.ident()
		return &Window{Span: base.Span, Base: base.Text}
	}
	start := p.start()
	window := bracketed(p, p.windowClauses)
	window.Span = p.since(start)
	return window
}

func (p *parser) windowClauses() *Window {
	w := &Window{}
	startsFrame := (p.sees("ROWS") || p.sees("RANGE")) && p.ahead(1).Key != ")"
	if isIdent(p.peek()) && p.ahead(1).Key != "BY" && !startsFrame && !p.sees("PARTITION") && !p.sees("ORDER") {
		w.Base = p.ident().Text
		if !p.hive {
			return w // Only Hive lets a window add to a named one.
		}
	}
	if word := p.acceptOne("PARTITION", "DISTRIBUTE", "CLUSTER"); word != "" {
		p.expect("BY")
		w.PartitionBy = p.keys()
		if word == "CLUSTER" && p.hive { // Hive also sorts by these keys, and Spark does not.
			for _, key := range w.PartitionBy {
				w.OrderBy = append(w.OrderBy, SortItem{Span: key.Pos(), Expr: key})
			}
		}
	}
	if p.acceptOne("ORDER", "SORT") != "" {
		p.expect("BY")
		w.OrderBy = commaList(p, p.sortItem)
	}
	if p.sees("ROWS") || p.sees("RANGE") {
		w.Frame = p.frame()
	}
	return w
}

func (p *parser) frame() *Frame {
	word := p.take()
	frame := &Frame{Rows: word.Key == "ROWS", To: Bound{Current: true}}
	between := p.accept("BETWEEN")
	frame.From = p.bound()
	if between {
		p.expect("AND")
		frame.To = p.bound()
	}
	frame.Span = p.since(word.Start)
	return frame
}

func (p *parser) bound() (b Bound) {
	if p.accept("CURRENT", "ROW") {
		return Bound{Current: true}
	}
	if !p.accept("UNBOUNDED") {
		b.Offset = p.value()
	}
	b.Following = p.expectOne("PRECEDING", "FOLLOWING") == "FOLLOWING"
	return b
}
