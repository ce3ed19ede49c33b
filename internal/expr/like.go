package expr

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skewscope/skewscope/internal/batch"
)

// LikeOptions are the ways in which LIKE can be written.
type LikeOptions struct {
	Escape     string // empty for a backslash
	IgnoreCase bool
	All        bool // of several patterns all must match, and not just any
}

func likeOperator(ignoreCase bool) string {
	if ignoreCase {
		return " ILIKE "
	}
	return " LIKE "
}

// likeSeveral has a function for each way of matching several patterns.
var likeSeveral = map[LikeOptions]*Function{}

func init() {
	for _, opts := range []LikeOptions{{}, {All: true}, {IgnoreCase: true}, {IgnoreCase: true, All: true}} {
		operator, connective := likeOperator(opts.IgnoreCase)+"ANY", "OR"
		if opts.All {
			operator, connective = likeOperator(opts.IgnoreCase)+"ALL", "AND"
		}
		likeSeveral[opts] = &Function{
			Name: strings.ToLower(operator[1:]), TakesNull: true,
			Form: func(args int) string { return "%s" + operator + " (" + repeatForm(", ", args-1) + ")" },
			Expand: func(s Session, x Expr, patterns []Expr) (_ Expr, err error) {
				tests := make([]Expr, len(patterns))
				for i := range patterns {
					if tests[i], err = s.Like(x, patterns[i:i+1], opts); err != nil {
						return nil, err
					}
				}
				return s.Logic(connective, tests...)
			},
		}
	}
}

// Like is LIKE or ILIKE, with one pattern or several.
func (s Session) Like(x Expr, patterns []Expr, opts LikeOptions) (_ Expr, err error) {
	args := append([]Expr{x}, patterns...)
	escape := []rune(cmp.Or(opts.Escape, `\`))
	switch {
	case len(escape) != 1 || len(patterns) > 1 && opts.Escape != "":
		return nil, errors.New("ESCAPE takes one character, and LIKE then takes one pattern")
	case !s.Target.IsSpark() && (opts.IgnoreCase || opts.Escape != "" || len(patterns) > 1):
		return nil, errors.New("Hive 2.3 has LIKE with one pattern, and without ESCAPE") //nolint:staticcheck // It is a name.
	case len(patterns) > 1:
		return s.Expand(likeSeveral[opts], args...)
	case slices.ContainsFunc(args, isOpaque):
		return Unknown{Form: Like{Escape: escape[0], IgnoreCase: opts.IgnoreCase}.form(), Args: args}, nil
	}
	t := batch.Type{Kind: batch.String, Collation: x.Type().Collation | patterns[0].Type().Collation}
	if t.Collation&batch.TrimRight != 0 {
		return nil, fmt.Errorf("LIKE does not take a %s", t)
	}
	for i, arg := range args {
		if args[i], err = s.Implicit(arg, t); err != nil {
			return nil, err
		}
	}
	return s.Fold(Like{args[0], args[1], escape[0], opts.IgnoreCase}), nil
}

func (e Like) form() string {
	form := "%s" + likeOperator(e.IgnoreCase) + "%s"
	if e.Escape != '\\' {
		form += " ESCAPE " + quoteForm(QuoteString(string(e.Escape)))
	}
	return form
}

// A likePattern is the runs of text between a pattern's % signs.
type likePattern struct {
	runs [][]byte
	// wild stands in for runs if the pattern has a _.
	wild *regexp.Regexp
}

// parseLike follows Spark, which lets only _, % and itself follow the escape character. Hive reads any other as it is.
func (s Session) parseLike(pattern string, escape rune) (likePattern, error) {
	runs, regex, wild := [][]byte{nil}, []byte("(?s)^"), false
	for rest := []rune(pattern); len(rest) > 0; rest = rest[1:] {
		special := rest[0] == '%' || rest[0] == '_'
		if rest[0] == escape {
			escaped := len(rest) > 1 && (rest[1] == '%' || rest[1] == '_' || rest[1] == escape && s.Target.IsSpark())
			if !escaped && s.Target.IsSpark() {
				const message = "in the pattern %q, only _, %% or itself may follow %c"
				return likePattern{}, s.Fail("INVALID_FORMAT", message, pattern, escape)
			}
			rest, special = rest[batch.Bit(escaped):], false
		}
		switch {
		case !special:
			runs[len(runs)-1] = utf8.AppendRune(runs[len(runs)-1], rest[0])
			regex = append(regex, regexp.QuoteMeta(string(rest[0]))...)
		case rest[0] == '%':
			runs, regex = append(runs, nil), append(regex, ".*"...)
		default:
			wild, regex = true, append(regex, '.')
		}
	}
	if !wild {
		return likePattern{runs: runs}, nil
	}
	compiled, err := regexp.Compile(string(regex) + "$")
	return likePattern{wild: compiled}, err
}

func (p likePattern) match(s []byte) bool {
	if p.wild != nil {
		return p.wild.Match(s)
	}
	s, ok := bytes.CutPrefix(s, p.runs[0])
	if !ok || len(p.runs) == 1 {
		return ok && len(s) == 0
	}
	for _, run := range p.runs[1 : len(p.runs)-1] {
		if _, s, ok = bytes.Cut(s, run); !ok {
			return false
		}
	}
	return bytes.HasSuffix(s, p.runs[len(p.runs)-1])
}

func (env Env) like(e Like, out *batch.Vector) Kernel {
	fold := batch.Collation(0).Fold
	if e.IgnoreCase {
		fold = batch.IgnoreCase.Fold
	} else if e.Arg.Type().Collation != 0 { // Each character is matched alone, so none may become two.
		fold = func(s []byte) []byte { return bytes.ToLower(bytes.ToUpper(s)) }
	}
	var current []byte
	pattern := likePattern{runs: [][]byte{nil}} // that of the empty string
	return env.flattened(e, func(args *batch.Batch) (*batch.Vector, error) {
		words := out.SetWords(args.Len)
		for i := range words {
			if args.AnyNull(i) {
				continue
			}
			if written := args.Cols[1].Bytes(i); !bytes.Equal(written, current) {
				parsed, err := env.parseLike(string(fold(written)), e.Escape)
				if err != nil {
					return nil, err
				}
				pattern, current = parsed, append(current[:0], written...)
			}
			words[i] = int64(batch.Bit(pattern.match(fold(args.Cols[0].Bytes(i)))))
		}
		return inheritNulls(out, args), nil
	})
}
