package syntax

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/skewscope/skewscope/internal/text"
)

// The limits on variables, which may refer to each other.
const (
	maxVariableDepth = 40 // as in Hive
	maxVariableBytes = 8 << 20
)

// A Reference is a variable as it is written, such as ${hivevar:run_date}.
type Reference struct{ Text, Prefix, Name string }

// Outside reports whether the value comes from the environment or from Java's properties where the engine runs.
func (r Reference) Outside() bool { return r.Prefix == "env" || r.Prefix == "system" }

// Setting reports whether the value comes from SET or from the engine's command line.
func (r Reference) Setting() bool {
	return slices.Contains([]string{"", "hivevar", "hiveconf", "spark", "sparkconf"}, r.Prefix)
}

// References finds each ${name} in s, with its offset. A name may itself hold references, which are not listed.
func References(s string) iter.Seq2[int, Reference] {
	return func(yield func(int, Reference) bool) {
		start, depth := 0, 0
		for i := range len(s) {
			switch {
			case strings.HasPrefix(s[i:], "${"):
				if depth == 0 {
					start = i
				}
				depth++
			case s[i] <= ' ':
				depth = 0
			case s[i] == '}' && depth > 0:
				depth--
				if depth == 0 && i > start+len("${") && !yield(start, newReference(s[start:i+1])) {
					return
				}
			}
		}
	}
}

func newReference(written string) Reference {
	inside := written[len("${") : len(written)-1]
	if prefix, name, ok := strings.Cut(inside, ":"); ok && name != "" && isPlainName(prefix) {
		return Reference{written, prefix, name}
	}
	return Reference{Text: written, Name: inside}
}

// variables is what a script knows of them so far.
type variables struct {
	given  map[string]string
	set    map[string]string // by SET; Hive keeps hivevar:name apart from name, and Spark does not
	hive   bool
	filled int // bytes, over the whole script
}

func (v *variables) key(written string) string {
	if v.hive {
		return written
	}
	return strings.TrimPrefix(written, "hivevar:")
}

func (v *variables) apply(s *Set) {
	switch {
	case !s.Reset:
		v.set[v.key(s.Key)] = s.Value
	case s.Key == "":
		for key := range v.set {
			if !strings.HasPrefix(key, "hivevar:") {
				delete(v.set, key)
			}
		}
	default:
		delete(v.set, v.key(s.Key))
	}
}

func (v *variables) enabled() bool {
	key := "spark.sql.variable.substitute"
	if v.hive {
		key = "hive.variable.substitute"
	}
	return !strings.EqualFold(cmp.Or(v.set[key], v.given[key]), "false")
}

func (v *variables) lookup(r Reference) (string, error) {
	if r.Outside() {
		const message = "%s is never read from this machine; write it as ${%s} and give --var %[2]s=VALUE"
		return "", fmt.Errorf(message, text.Short(r.Text, 80), text.Short(r.Name, 80))
	}
	key := r.Name
	if v.hive && (r.Prefix == "" || r.Prefix == "hivevar") {
		key = "hivevar:" + r.Name
	}
	if value, ok := v.set[key]; ok {
		return value, nil
	}
	if value, ok := v.given[r.Name]; ok {
		return value, nil
	}
	const message = "the variable %s is not set; give it with --var %s=VALUE"
	err := fmt.Errorf(message, text.Short(r.Text, 80), text.Short(r.Name, 80))
	if _, isSetting := v.set[r.Name]; isSetting {
		return "", fmt.Errorf("%w, or write ${hiveconf:%s}, as Hive needs for what a plain SET gave", err, text.Short(r.Name, 80))
	}
	return "", err
}

// resolve gives a reference's value, with the references in that filled in.
func (v *variables) resolve(r Reference, depth int) (string, error) {
	if !r.Setting() && !r.Outside() {
		return r.Text, nil
	}
	if depth > maxVariableDepth {
		return "", fmt.Errorf("variables refer to each other in a circle, or more than %d deep", maxVariableDepth)
	}
	name, err := v.fill(r.Name, depth+1)
	if err != nil {
		return "", err
	}
	value, err := v.lookup(Reference{r.Text, r.Prefix, name})
	if err != nil {
		return "", err
	}
	v.filled += len(value)
	if v.filled > maxVariableBytes {
		return "", fmt.Errorf("variables add more than %s to the script, which is the limit", text.Size(maxVariableBytes))
	}
	return v.fill(value, depth+1)
}

func (v *variables) fill(s string, depth int) (string, error) {
	var out strings.Builder
	done := 0
	for at, r := range References(s) {
		value, err := v.resolve(r, depth)
		if err != nil {
			return "", err
		}
		out.WriteString(s[done:at])
		out.WriteString(value)
		done = at + len(r.Text)
	}
	if done == 0 {
		return s, nil
	}
	return out.String() + s[done:], nil
}

// An expansion is a statement with its variables filled in.
type expansion struct {
	text   string
	start  int // of the statement in the Source
	values []filledValue
}

// A filledValue says where a value is in an expansion, and where its reference is in the Source.
type filledValue struct{ value, reference Span }

// expand fills in the variables of one statement, except in its comments.
func (v *variables) expand(src *Source, tokens []Token) (expansion, error) {
	if len(tokens) == 0 {
		return expansion{}, nil
	}
	e := expansion{start: tokens[0].Start}
	written := src.Text[e.start:tokens[len(tokens)-1].End]
	var out strings.Builder
	done := 0
	for at, r := range References(written) {
		reference := Span{e.start + at, e.start + at + len(r.Text)}
		for tokens[0].End <= reference.Start {
			tokens = tokens[1:]
		}
		if tokens[0].Kind == CommentToken || !v.enabled() {
			continue
		}
		value, err := v.resolve(r, 0)
		if err != nil {
			return e, &Error{src, reference, err}
		}
		out.WriteString(written[done:at])
		e.values = append(e.values, filledValue{Span{out.Len(), out.Len() + len(value)}, reference})
		out.WriteString(value)
		done = at + len(r.Text)
	}
	e.text = out.String() + written[done:]
	return e, nil
}

// original gives the place in the Source of a part of the expansion, which must not be empty.
func (e *expansion) original(s Span) Span {
	return Span{e.originalByte(s.Start).Start, e.originalByte(s.End - 1).End}
}

func (e *expansion) originalByte(at int) Span {
	after := sort.Search(len(e.values), func(i int) bool { return e.values[i].value.Start > at })
	shift := e.start
	if after > 0 {
		last := e.values[after-1]
		if at < last.value.End {
			return last.reference
		}
		shift = last.reference.End - last.value.End
	}
	return Span{at + shift, at + shift + 1}
}
