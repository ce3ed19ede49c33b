package sql

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/skewscope/skewscope/internal/text"
)

// token matches a string, a quoted name, a comment, a word or any one character. Spark's comments nest, so a block
// comment's two ends are tokens of their own.
var token = regexp.MustCompile(`(?s)^(?:[rR]'[^']*'|[rR]"[^"]*"|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|` + "`[^`]*`" + `|--[^\n]*|/\*\+?|\w+|.)`)

// A statement's outline is its words in capitals, without the contents of its strings.
type statement struct{ text, outline string }

func skipComment(rest string) (string, error) {
	for depth := 1; depth > 0; {
		at := commentEnd.FindStringIndex(rest)
		if at == nil {
			return "", errors.New("a comment is never closed")
		}
		if depth++; rest[at[0]] == '*' {
			depth -= 2
		}
		rest = rest[at[1]:]
	}
	return rest, nil
}

var commentEnd = regexp.MustCompile(`/\*|\*/`)

// statements cuts at semicolons, and at the end of a SET line that lacks one.
func statements(script string) (all []statement, err error) {
	var body, outline strings.Builder
	for rest := script + "\n;"; rest != ""; {
		word := token.FindString(rest)
		switch rest = rest[len(word):]; {
		case word == "/*":
			if rest, err = skipComment(rest); err != nil {
				return nil, err
			}
			body.WriteString(" ")
		case strings.HasPrefix(word, "--"):
		case word == "'" || word == `"` || word == "`":
			return nil, fmt.Errorf("a %s is never closed", word)
		case word == ";" || word == "\n" && strings.HasPrefix(outline.String(), "SET ") && strings.Contains(outline.String(), "="):
			if outline.Len() > 0 {
				all = append(all, statement{strings.TrimSpace(body.String()), outline.String()})
			}
			body.Reset()
			outline.Reset()
		default:
			if body.WriteString(word); strings.ContainsAny(word, `'"`) {
				word = "''"
			}
			if word = strings.TrimSpace(word); word != "" {
				outline.WriteString(strings.ToUpper(strings.Trim(word, "`")) + " ")
			}
		}
	}
	return all, nil
}

var (
	preparing = regexp.MustCompile(`^(SET|USE|CREATE (OR REPLACE )?TEMP(ORARY)? VIEW) `)
	querying  = regexp.MustCompile(`^(SELECT|WITH|FROM|VALUES|TABLE|\() `)
	acting    = regexp.MustCompile(`(^| )(INSERT (INTO|OVERWRITE)|MERGE (INTO|WITH SCHEMA)|DELETE FROM|(TRY_)?REFLECT \(|JAVA_METHOD \(|USING (''|JDBC ))`)
)

// Split reads a Spark script: statements that only shape a session, and then one query. It refuses anything else.
//
// The query must still be run as a subquery, where Spark's own grammar allows nothing that writes.
func Split(script string) (setup []string, query string, err error) {
	all, err := statements(script)
	if err != nil {
		return nil, "", err
	}
	for _, s := range all {
		switch brief := text.Short(strings.Join(strings.Fields(s.text), " "), 50); {
		case acting.MatchString(s.outline), !preparing.MatchString(s.outline) && !querying.MatchString(s.outline):
			return nil, "", fmt.Errorf("only SET, USE, CREATE TEMPORARY VIEW and one query are run, and nothing that could write: not %q", brief)
		case query != "":
			return nil, "", fmt.Errorf("the query must be the last statement, and %q follows it", brief)
		case querying.MatchString(s.outline):
			query = s.text
		default:
			setup = append(setup, s.text)
		}
	}
	if query == "" {
		err = errors.New("it has no query")
	}
	return setup, query, err
}

var location = regexp.MustCompile(`(?i)\b(?:(?:parquet|orc|avro|csv|json|text|delta)\s*\.\s*\x60|path['"]?\s*=?\s*['"])((?:file:)?/[^\x60'"]*)`)

// Locations lists the absolute paths of the tables that a script reads without a catalog.
func Locations(script string) (paths []string) {
	all, _ := statements(script) // Split reports a script that cannot be read.
	for _, s := range all {
		for _, m := range location.FindAllStringSubmatch(s.text, -1) {
			paths = append(paths, m[1])
		}
	}
	return paths
}

// secret matches what Spark's own spark.redaction.regex hides, as a setting or as an option.
var secret = regexp.MustCompile(`(?i)(\bSET\s+\S*(?:secret|password|token|(?:access|account)[._]?key)[^\s=]*\s*=\s*)[^;\n]+|((?:secret|password|token|key)['"]?\s+)'[^']*'(\s*[,)])`)

// Redact hides the values of settings that hold credentials.
func Redact(script string) string { return secret.ReplaceAllString(script, "$1$2***$3") }
