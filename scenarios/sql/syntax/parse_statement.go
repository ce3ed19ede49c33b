package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var (
	// housekeepingWords start statements that change no table's rows.
	housekeepingWords = wordSet("ADD ANALYZE CLEAR COMMENT DESC DESCRIBE EXPLAIN LIST MSCK REFRESH RELOAD REPAIR SHOW UNCACHE")
	// secondWords tell one kind of housekeeping from another.
	secondWords = wordSet("ARCHIVE ARCHIVES CACHE DATABASE FILE FILES FUNCTION JAR JARS NAMESPACE ON REPAIR SCHEMA TABLE VIEW")

	foreignStatements = map[string]string{
		"UPDATE": "UPDATE", "DELETE": "DELETE", "TRUNCATE": "TRUNCATE", "LOAD": "LOAD DATA", "DECLARE": "DECLARE",
		"BEGIN": "SQL scripting (BEGIN ... END)", "EXECUTE": "EXECUTE IMMEDIATE", "CALL": "CALL", "IMPORT": "IMPORT",
		"EXPORT": "EXPORT", "GRANT": "GRANT", "REVOKE": "REVOKE", "LOCK": "LOCK", "UNLOCK": "UNLOCK", "DFS": "the dfs command",
		"SOURCE": "the source command", "!": "a shell command (!)", "START": "a transaction", "COMMIT": "a transaction",
		"ROLLBACK": "a transaction", "OPTIMIZE": "OPTIMIZE", "VACUUM": "VACUUM",
	}
)

// statement returns nil if variables left nothing to read.
func (p *parser) statement() Statement {
	first := p.peek()
	switch key := first.Key; {
	case first.Kind == EndToken:
		return nil
	case key == "SET":
		return p.set()
	case key == "RESET":
		return p.reset()
	case key == "USE":
		return p.use()
	case key == "CREATE" || key == "REPLACE":
		return p.create()
	case key == "CACHE":
		return p.cache()
	case key == "DROP":
		return p.drop()
	case key == "ALTER":
		return p.alter()
	case housekeepingWords[key] || key == "DELETE" && secondWords[p.ahead(1).Key]:
		return p.housekeeping()
	case !queryWords[key] && key != "(" && key != "INSERT" && key != "MERGE" && foreignStatements[key] == "":
		p.expected("a statement, such as SELECT, INSERT, CREATE or SET")
	}
	return p.queryOrWrite()
}

func (p *parser) queryOrWrite() Statement {
	start := p.start()
	with := p.with()
	bodyStart := p.start()
	switch {
	case foreignStatements[p.peek().Key] != "":
		p.unsupported(foreignStatements[p.peek().Key])
	case p.sees("INSERT"):
		insert := p.insertTarget()
		insert.Query = p.query()
		insert.Query.With = slices.Concat(with, insert.Query.With)
		insert.Span = p.since(start)
		return insert
	case p.sees("MERGE"):
		return p.merge(start, with)
	case p.accept("FROM"):
		from := p.from()
		if p.sees("INSERT") {
			return p.multiInsert(start, with, from)
		}
		return p.finishQuery(start, with, p.setOperations(bodyStart, p.fromFirst(bodyStart, from)))
	}
	return p.queryAfter(start, with)
}

// takeRest passes over the rest of the statement, and returns the span of all of it.
func (p *parser) takeRest() Span {
	for p.peek().Kind != EndToken {
		p.take()
	}
	return p.since(p.tokens[0].Start)
}

// housekeeping takes the whole statement, however much of it has been read.
func (p *parser) housekeeping() Statement {
	keywords := p.tokens[0].Key
	if secondWords[p.token(1).Key] {
		keywords += " " + p.token(1).Key
	}
	// Without this check, a missing semicolon would hide the statement that follows.
	for i := max(p.at, 1); i < len(p.tokens)-1 && p.tokens[0].Key != "EXPLAIN"; i++ {
		token := p.tokens[i]
		if swallowedWords[token.Key] && strings.ContainsAny(p.src.Text[min(p.tokens[i-1].End, token.Start):token.Start], "\r\n") {
			p.at = i
			p.expected(p.endName())
		}
	}
	return &Housekeeping{p.takeRest(), keywords, Uncommented(p.text.text, p.filledTokens())}
}

// filledTokens has the statement's comments too, and spans in the text that has its variables filled in.
func (p *parser) filledTokens() []Token { return slices.Collect(Tokens(p.text.text, p.engine)) }

var swallowedWords = wordSet("SELECT INSERT CREATE MERGE USE")

func (p *parser) set() Statement {
	if p.accept("SET", "TIME", "ZONE") {
		zone := p.timeZone()
		return &Set{Span: p.since(p.tokens[0].Start), Key: "spark.sql.session.timeZone", Value: zone}
	}
	if word := p.ahead(1).Key; slices.Contains([]string{"VAR", "VARIABLE", "CATALOG", "ROLE"}, word) && p.startsOperand(p.at+2) {
		p.unsupported("SET " + word)
	}
	key, value, assigns := Assignment(p.text.text, p.filledTokens(), p.engine)
	if len(strings.Fields(key)) > 1 && p.ahead(1).Kind != QuotedToken || assigns && key == "" {
		p.failAt(p.ahead(1), "expected SET key=value")
	}
	if !assigns {
		return p.housekeeping()
	}
	if p.hive {
		key = strings.TrimPrefix(key, "hiveconf:")
	}
	if err := CheckSetting(key, value); err != nil {
		p.failAt(p.ahead(1), "%w", err)
	}
	return &Set{Span: p.takeRest(), Key: key, Value: lineBreaks.Replace(value)}
}

// grammarSettings make Spark read the same text as another tree.
var grammarSettings = wordSet(`spark.sql.parser.escapedStringLiterals spark.sql.ansi.doubleQuotedIdentifiers
	spark.sql.ansi.relationPrecedence spark.sql.legacy.setopsPrecedence.enabled
	spark.sql.legacy.consecutiveStringLiterals.enabled spark.sql.legacy.exponentLiteralAsDecimal.enabled`)

// CheckSetting refuses a setting under which this parser would misread SQL. Parse does so itself for each SET.
func CheckSetting(key, value string) error {
	if grammarSettings[key] && strings.EqualFold(value, "true") {
		return fmt.Errorf("%s changes how SQL is read, and turning it on is %w", key, ErrUnsupported)
	}
	return nil
}

func (p *parser) timeZone() string {
	if p.sees("LOCAL") {
		p.unsupported("SET TIME ZONE LOCAL, which depends on the cluster,")
	}
	if !p.sees("INTERVAL") {
		return p.stringValue()
	}
	at := p.peek()
	if interval, ok := p.interval().(*Interval); ok && len(interval.Parts) == 1 && interval.Parts[0].From == "hour" {
		part := interval.Parts[0]
		hoursText, minutes, hasMinutes := strings.Cut(part.Value, ":")
		if !hasMinutes {
			minutes = "00"
		}
		hours, err := strconv.Atoi(strings.TrimLeft(hoursText, "+-"))
		if err == nil && strings.HasPrefix(hoursText, "-") {
			return fmt.Sprintf("-%02d:%s", hours, minutes)
		} else if err == nil {
			return fmt.Sprintf("+%02d:%s", hours, minutes)
		}
	}
	p.unsupportedAt(at, "this interval as a time zone, as opposed to a string such as '+08:00',")
	return ""
}

// reset has no key if it resets every setting.
func (p *parser) reset() Statement {
	p.take()
	var key strings.Builder
	for p.peek().Kind != EndToken && (key.Len() == 0 || p.start() <= p.end) {
		key.WriteString(p.take().Value(p.engine))
	}
	return &Set{Span: p.since(p.tokens[0].Start), Key: key.String(), Reset: true}
}

func (p *parser) use() Statement {
	start := p.take().Start
	if isIdent(p.ahead(1)) {
		if p.sees("CATALOG") {
			p.unsupported("USE CATALOG")
		}
		p.acceptOne("DATABASE", "SCHEMA", "NAMESPACE")
	}
	name := p.name()
	return &Use{p.since(start), name}
}

func (p *parser) drop() Statement {
	start := p.take().Start
	p.accept("TEMPORARY")
	if !p.sees("TABLE") && !p.sees("VIEW") && !p.sees("MACRO") && !p.sees("FUNCTION") && p.peek().Kind == WordToken {
		p.unsupportedAt(p.tokens[0], "DROP "+p.peek().Key)
	}
	what := p.expectOne("TABLE", "VIEW", "MACRO", "FUNCTION")
	ifExists := p.accept("IF", "EXISTS")
	name := p.name()
	p.accept("PURGE")
	return &Drop{p.since(start), what, name, ifExists}
}

// alter takes only the forms that change no rows, columns, locations or names.
func (p *parser) alter() Statement {
	p.take()
	what := p.expectOne("TABLE", "VIEW", "DATABASE", "SCHEMA", "NAMESPACE")
	p.name()
	if p.accept("PARTITION") {
		p.skipBrackets()
	}
	changesProperties := (p.sees("SET") || p.sees("UNSET")) && slices.Contains(propertyWords, p.ahead(1).Key)
	addsPartition := p.sees("ADD", "PARTITION") || p.sees("ADD", "IF", "NOT", "EXISTS", "PARTITION")
	hasLocation := slices.ContainsFunc(p.tokens[p.at:], func(t Token) bool { return t.Key == "LOCATION" })
	switch {
	case addsPartition && hasLocation:
		p.unsupported("ALTER TABLE ... ADD PARTITION with a LOCATION")
	case changesProperties || addsPartition || p.sees("RECOVER", "PARTITIONS") || p.sees("CONCATENATE") || p.sees("TOUCH"):
	case (p.sees("ADD") || p.sees("SET")) && p.ahead(1).Kind == WordToken:
		p.unsupported("ALTER " + what + " ... " + p.peek().Key + " " + p.ahead(1).Key)
	case p.peek().Kind == WordToken:
		p.unsupported("ALTER " + what + " ... " + p.peek().Key)
	default:
		p.expected("what to alter")
	}
	return p.housekeeping()
}

var propertyWords = []string{"TBLPROPERTIES", "DBPROPERTIES", "PROPERTIES"}
