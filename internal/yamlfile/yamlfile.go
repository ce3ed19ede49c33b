// Package yamlfile reads the YAML files that users write, with parameters, and with errors that give the line.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skewscope/skewscope/internal/text"
)

// MaxSize is the largest file that is read.
const MaxSize = 4 << 20

// Read returns a file's bytes, within MaxSize.
func Read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxSize+1))
	if err == nil && len(data) > MaxSize {
		err = fmt.Errorf("%s: larger than the limit of %s for such a file", path, text.Size(MaxSize))
	}
	return data, err
}

// At is an error on a line of the file, or of no line if the value was built in Go.
func At(line int, err error) error {
	if line == 0 || err == nil || strings.HasPrefix(err.Error(), "line ") {
		return err
	}
	return fmt.Errorf("line %d: %w", line, err)
}

// Decode fills a struct. A bare $name stands for an entry of the top-level params, and so does $name / 10 or
// $name * 2; set overrides entries that the file has, and is otherwise ignored. A file past the given format is refused.
func Decode[T any](data []byte, set map[string]string, format int, into *T) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var doc, second yaml.Node
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return errors.New("the file is empty")
	} else if err != nil {
		return explain(tidy(err), data)
	}
	if decoder.Decode(&second) == nil && second.Content[0].Tag != "!!null" {
		return At(second.Line, errors.New("a second YAML document; put each in its own file"))
	}
	root := doc.Content[0]
	params := map[string]string{}
	for key, value := range entries(root) {
		if found, _ := strconv.Atoi(value.Value); key.Value == "format" && found > format {
			return text.Newer(found, format)
		} else if key.Value != "params" {
			continue
		}
		for name, param := range entries(value) {
			if override, ok := set[name.Value]; ok {
				*param = yaml.Node{Kind: yaml.ScalarNode, Value: override, Line: param.Line}
			}
			params[name.Value] = param.Value
		}
	}
	if err := substitute(root, params); err != nil {
		return err
	}
	if err := checkFields(root, reflect.TypeFor[T]()); err != nil {
		return err
	}
	return tidy(root.Decode(into))
}

// explain names the slips that cannot be seen, or that the library's message does not point to.
func explain(err error, data []byte) error {
	for _, slip := range [][2]string{
		{"\n\t", "indent with spaces, not tabs"}, {"\u00a0", "the file has a no-break space where a plain one may be meant"}, {"```", "remove the ``` lines"},
	} {
		if bytes.Contains(data, []byte(slip[0])) {
			return fmt.Errorf("%w; %s", err, slip[1])
		}
	}
	return err
}

// tidy cuts the library's list of errors down to one line.
func tidy(err error) error {
	if list, ok := errors.AsType[*yaml.TypeError](err); ok {
		return errors.New(list.Errors[0])
	}
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return nil
}

func entries(n *yaml.Node) func(func(key, value *yaml.Node) bool) {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content) && yield(n.Content[i], n.Content[i+1]); i += 2 {
		}
	}
}

var reference = regexp.MustCompile(`^\$(\w+)(?:\s*([*/])\s*(\S+))?$`)

func substitute(n *yaml.Node, params map[string]string) error {
	for _, child := range n.Content {
		if err := substitute(child, params); err != nil {
			return err
		}
	}
	m := reference.FindStringSubmatch(n.Value)
	if m == nil || n.Style != 0 {
		return nil
	}
	value, ok := params[m[1]]
	if !ok {
		return At(n.Line, text.Unknown("parameter", m[1], slices.Sorted(maps.Keys(params))))
	}
	if n.Value, n.Tag = value, ""; m[2] == "" {
		return nil
	}
	base, baseErr := text.ParseNumber(value)
	factor, factorErr := text.ParseNumber(m[3])
	if err := errors.Join(baseErr, factorErr); err != nil {
		return At(n.Line, err)
	}
	result := base * factor
	if m[2] == "/" {
		result = base / factor
	}
	if base > 1 && base == math.Trunc(base) {
		result = math.Ceil(result) // A part of a count is still a count.
	}
	n.Value = strconv.FormatFloat(result, 'f', -1, 64)
	return nil
}

// checkFields does what the library's strict mode does, which a Node cannot ask for, and suggests near names.
func checkFields(n *yaml.Node, t reflect.Type) error {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	custom := reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]())
	switch kind := t.Kind(); {
	case n.Kind == yaml.AliasNode || n.Tag == "!!null":
	case kind == reflect.Slice && n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			if err := checkFields(item, t.Elem()); err != nil {
				return err
			}
		}
	case (kind == reflect.Map || kind == reflect.Struct) && n.Kind == yaml.MappingNode:
		return checkEntries(n, t)
	case kind == reflect.Slice && !custom:
		return At(n.Line, errors.New("expected a list here"))
	case kind == reflect.Map || kind == reflect.Struct:
		return At(n.Line, errors.New("expected fields here, written as name: value"))
	case kind != reflect.Slice && n.Kind != yaml.ScalarNode:
		return At(n.Line, errors.New("expected a single value here"))
	}
	return nil
}

func fieldTypes(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	if t.Kind() == reflect.Struct {
		for _, f := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(f.Tag.Get("yaml"), ","); name != "" {
				fields[name] = f.Type
			}
		}
	}
	return fields
}

// FieldNames lists a struct's fields as they are written in YAML.
func FieldNames[T any]() []string { return slices.Sorted(maps.Keys(fieldTypes(reflect.TypeFor[T]()))) }

// Set fills one field of a struct as if the file had said name: value.
func Set[T any](into *T, name, value string) error {
	pair := []*yaml.Node{{Kind: yaml.ScalarNode, Value: name}, {Kind: yaml.ScalarNode, Tag: "!!str", Value: value}}
	return tidy((&yaml.Node{Kind: yaml.MappingNode, Content: pair}).Decode(into))
}

func checkEntries(n *yaml.Node, t reflect.Type) error {
	fields := fieldTypes(t)
	for key, value := range entries(n) {
		fieldType, known := fields[key.Value]
		switch {
		case key.Tag == "!!merge":
			continue
		case t.Kind() == reflect.Map:
			fieldType = t.Elem()
		case !known:
			return At(key.Line, text.Unknown("field", key.Value, slices.Sorted(maps.Keys(fields))))
		}
		if err := checkFields(value, fieldType); err != nil {
			return err
		}
	}
	return nil
}
