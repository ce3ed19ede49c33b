package syntax

// insertTarget reads INSERT up to its query.
func (p *parser) insertTarget() *Insert {
	p.expect("INSERT")
	insert := &Insert{Overwrite: p.expectOne("INTO", "OVERWRITE") == "OVERWRITE"}
	if insert.Overwrite && (p.accept("LOCAL", "DIRECTORY") || p.accept("DIRECTORY")) {
		insert.Directory = p.directory()
		return insert
	}
	p.accept("TABLE")
	insert.Table = p.name()
	if p.accept("PARTITION") {
		insert.Partition = bracketedList(p, p.partitionValue)
	}
	switch {
	case p.sees("IF", "NOT", "EXISTS"):
		p.unsupported("INSERT ... IF NOT EXISTS")
	case p.sees("REPLACE"):
		p.unsupported("INSERT ... REPLACE")
	case p.accept("BY", "NAME"):
		insert.ByName = true
	case p.sees("(") && !p.holdsQuery(p.at):
		insert.Columns = p.idents()
	}
	return insert
}

func (p *parser) directory() string {
	var storage CreateTable
	if p.peek().Kind == StringToken {
		storage.Location = p.stringValue()
	}
	for more := true; more; {
		more = p.storageClause(&storage)
	}
	if storage.Location == "" {
		p.expected("the directory's path")
	}
	return storage.Location
}

func (p *parser) partitionValue() PartitionValue {
	value := PartitionValue{Name: p.ident()}
	if p.acceptOne("=", "==") != "" {
		value.Value = p.constant()
		if value.Value == nil {
			p.expected("a constant")
		}
	}
	return value
}

func (p *parser) multiInsert(start int, with []CTE, from Table) Statement {
	multi := &MultiInsert{}
	for p.sees("INSERT") {
		insertStart := p.start()
		insert := p.insertTarget()
		selectStart := p.start()
		insert.Query = p.finishQuery(selectStart, with, p.selectBody(selectStart, from))
		insert.Span = p.since(insertStart)
		multi.Inserts = append(multi.Inserts, insert)
	}
	multi.Span = p.since(start)
	return multi
}

func (p *parser) merge(start int, with []CTE) Statement {
	p.expect("MERGE")
	p.accept("WITH", "SCHEMA", "EVOLUTION")
	p.expect("INTO")
	name := p.name()
	merge := &Merge{With: with, Target: p.aliased(name.Start, &TableName{name})}
	p.expect("USING")
	merge.Source = p.tablePrimary()
	p.expect("ON")
	merge.On = p.expr()
	for p.sees("WHEN") || len(merge.Clauses) == 0 {
		merge.Clauses = append(merge.Clauses, p.mergeClause())
	}
	merge.Span = p.since(start)
	return merge
}

func (p *parser) mergeClause() MergeClause {
	start := p.start()
	p.expect("WHEN")
	var c MergeClause
	not := p.accept("NOT")
	p.expect("MATCHED")
	if not {
		c.Match = NotMatched
		if p.accept("BY") && p.expectOne("TARGET", "SOURCE") == "SOURCE" {
			c.Match = NotMatchedBySource
		}
	}
	if p.accept("AND") {
		c.Cond = p.expr()
	}
	p.expect("THEN")
	if c.Match == NotMatched {
		c.Action = p.expectOne("INSERT")
		p.mergeInsert(&c)
	} else {
		c.Action = p.expectOne("UPDATE", "DELETE")
	}
	if c.Action == "UPDATE" {
		p.mergeUpdate(&c)
	}
	c.Span = p.since(start)
	return c
}

// mergeInsert leaves Columns empty, and Values not, for Hive's INSERT VALUES.
func (p *parser) mergeInsert(c *MergeClause) {
	if p.accept("*") {
		return
	}
	if !p.hive || p.sees("(") {
		c.Columns = bracketedList(p, p.name)
	}
	at := p.peek()
	p.expect("VALUES")
	c.Values = bracketedList(p, p.expr)
	if c.Columns != nil && len(c.Columns) != len(c.Values) {
		p.failAt(at, "the numbers of columns and of values differ: %d and %d", len(c.Columns), len(c.Values))
	}
}

func (p *parser) mergeUpdate(c *MergeClause) {
	p.expect("SET")
	if c.Match == Matched && p.accept("*") {
		return
	}
	c.Values = commaList(p, func() Expr {
		c.Columns = append(c.Columns, p.name())
		p.expect("=")
		return p.expr()
	})
}
