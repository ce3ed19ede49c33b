package function

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/laxjson"
)

type stepKind int

const (
	memberStep   stepKind = iota // .name or ['name']
	elementStep                  // [3]
	everyElement                 // [*]
	everyMember                  // .* or ['*'], which Spark reads and never matches
)

type pathStep struct {
	kind  stepKind
	name  []byte
	index int
}

var (
	stepPattern = regexp.MustCompile(`^(?:\s*(\.\*|\['\*'\])|\.\s*([^.\[]+)|\s*\['\s*([^']+)'\]|\[(?:(\*)|\s*(\d{1,18}))\])`)
	// hivePath is the paths that Hive reads in the same way.
	hivePath = regexp.MustCompile(`^\$(?:\.[\w:-][\w: -]*|\[(?:\*|\d{1,9})\])*$`)
)

// parseJSONPath reports whether the text is a path.
func parseJSONPath(text string) (steps []pathStep, ok bool) {
	text, ok = strings.CutPrefix(text, "$")
	for ok && strings.TrimSpace(text) != "" {
		m := stepPattern.FindStringSubmatch(text)
		switch {
		case m == nil:
			return nil, false
		case m[1] != "":
			steps = append(steps, pathStep{kind: everyMember})
		case m[4] != "":
			steps = append(steps, pathStep{kind: everyElement})
		case m[5] != "":
			index, _ := strconv.Atoi(m[5]) // It is digits.
			steps = append(steps, pathStep{kind: elementStep, index: index})
		default:
			steps = append(steps, pathStep{kind: memberStep, name: []byte(m[2] + m[3])})
		}
		text = text[len(m[0]):]
	}
	return steps, ok
}

func jsonPathKernel(env expr.Env, call expr.Call, out *batch.Vector) expr.Kernel {
	var path string
	var steps []pathStep
	var isPath, sameOnHive bool
	return withJSON(func(c *invocation, document laxjson.Value) error {
		if path != string(c.Bytes(1)) {
			path = string(c.Bytes(1))
			steps, isPath = parseJSONPath(path)
			sameOnHive = hivePath.MatchString(path)
		}
		switch {
		case document == nil || !strings.HasPrefix(path, "$"):
			return c.putNull()
		case c.onHive() && !sameOnHive:
			return c.refuses("the path " + c.Value(1).Label())
		case c.onHive():
			return c.putJSON(followOnHive(document, steps))
		}
		w := pathWriter{laxjson.Printer{EscapePairs: true}, c.buf}
		if !isPath || !w.follow(document, steps, alone) {
			return c.putNull()
		}
		return c.putBuilt(w.out)
	})(env, call, out)
}

// A placing is where Spark writes what a path finds.
type placing int

const (
	alone     placing = iota // as the whole result, so a string has no quotes
	inArray                  // among the results of a [*]
	flattened                // among those of [*][*], where an array gives its elements
)

// A pathWriter follows a path as Spark does, and writes what it finds.
type pathWriter struct {
	laxjson.Printer
	out []byte
}

func startsWithEvery(steps []pathStep) bool { return len(steps) > 0 && steps[0].kind == everyElement }

func (w *pathWriter) follow(v laxjson.Value, steps []pathStep, place placing) (found bool) {
	if len(steps) == 0 {
		return w.write(v, place)
	}
	switch step, rest := steps[0], steps[1:]; {
	case step.kind == memberStep:
		for member := range v.Members(step.name) {
			found = found || member.Kind() != laxjson.Null && w.follow(member, rest, place)
		}
		return found
	case step.kind == elementStep:
		if startsWithEvery(rest) {
			place = inArray
		}
		element := v.Element(step.index)
		return element != nil && w.follow(element, rest, place)
	case step.kind == everyMember || v.Kind() != laxjson.Array:
		return false
	case startsWithEvery(rest):
		return w.followInBrackets(v, rest[1:], flattened)
	case place == inArray:
		return w.followInBrackets(v, rest, inArray)
	default:
		return w.followOutermost(v, rest, max(place, inArray))
	}
}

func (w *pathWriter) write(v laxjson.Value, place placing) (found bool) {
	switch {
	case v.Kind() == laxjson.String && place == alone:
		w.out = append(w.out, v.Text()...)
		return utf8.Valid(v.Text())
	case v.Kind() == laxjson.Array && place == flattened:
		return w.followEach(v, nil, place) > 0
	}
	w.out = w.Append(laxjson.AppendComma(w.out), v)
	return true
}

// followEach counts the elements in which something is found.
func (w *pathWriter) followEach(array laxjson.Value, steps []pathStep, place placing) (count int) {
	for element := range array.Children() {
		count += batch.Bit(w.follow(element, steps, place))
	}
	return count
}

func (w *pathWriter) followInBrackets(array laxjson.Value, steps []pathStep, place placing) (found bool) {
	w.out = append(laxjson.AppendComma(w.out), '[')
	found = w.followEach(array, steps, place) > 0
	w.out = append(w.out, ']')
	return found
}

// followOutermost writes brackets only around several results.
func (w *pathWriter) followOutermost(array laxjson.Value, steps []pathStep, place placing) (found bool) {
	var inner pathWriter
	switch inner.followEach(array, steps, place) {
	case 0:
		return false
	case 1:
		w.out = append(laxjson.AppendComma(w.out), inner.out...)
	default:
		w.out = slices.Concat(laxjson.AppendComma(w.out), []byte("["), inner.out, []byte("]"))
	}
	return true
}

// followOnHive takes a run of subscripts at once, and makes an array of the results if there are several.
func followOnHive(v laxjson.Value, steps []pathStep) laxjson.Value {
	wanted := laxjson.Object
	if len(steps) > 0 && steps[0].kind != memberStep {
		wanted = laxjson.Array
	}
	if v.Kind() != wanted {
		return nil
	}
	for len(steps) > 0 {
		if steps[0].kind == memberStep {
			v, steps = memberOnHive(v, steps[0].name), steps[1:]
			continue
		}
		found := []laxjson.Value{v}
		for ; len(steps) > 0 && steps[0].kind != memberStep; steps = steps[1:] {
			found = elementsOnHive(found, steps[0])
		}
		switch len(found) {
		case 0:
			return nil
		case 1:
			v = found[0]
		default:
			v = laxjson.ArrayOf(found)
		}
	}
	return v
}

func elementsOnHive(values []laxjson.Value, step pathStep) (found []laxjson.Value) {
	for _, v := range values {
		switch {
		case v.Kind() != laxjson.Array:
		case step.kind == everyElement:
			found = slices.AppendSeq(found, v.Children())
		case v.Element(step.index) != nil:
			found = append(found, v.Element(step.index))
		}
	}
	return found
}

// memberOnHive also looks into each object of an array.
func memberOnHive(v laxjson.Value, name []byte) (found laxjson.Value) {
	if v.Kind() != laxjson.Array {
		for member := range v.Members(name) {
			found = member
		}
		return found
	}
	var all []laxjson.Value
	for element := range v.Children() {
		if element.Kind() != laxjson.Object {
			continue
		}
		switch member := memberOnHive(element, name); member.Kind() {
		case laxjson.Null:
		case laxjson.Array:
			all = slices.AppendSeq(all, member.Children())
		default:
			all = append(all, member)
		}
	}
	if len(all) == 0 {
		return nil
	}
	return laxjson.ArrayOf(all)
}
