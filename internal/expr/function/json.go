package function

import (
	"unicode/utf8"

	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/laxjson"
)

const jsonGroup = "JSON"

func init() {
	field := computed("json_field", "json, key", 2, 2, takesStrings(stringType), withJSON(jsonField)).alsoOnHive()
	field.Hidden = true // It is one column of json_tuple.
	register(jsonGroup,
		field,
		computed("get_json_object", "json, path", 2, 2, takesStrings(stringType), jsonPathKernel).alsoOnHive(),
		computed("json_array_length", "json", 1, 1, takesStrings(intType), withJSON(jsonArrayLength)),
		computed("json_object_keys", "json", 1, 1, takesStrings(stringArrayType), withJSON(jsonObjectKeys)),
	)
}

// withJSON makes the kernel of a function whose first argument is JSON. The document is nil if the text is faulty.
func withJSON(compute func(c *invocation, document laxjson.Value) error) kernelMaker {
	return invokePrepared(func(env expr.Env, _ expr.Call) func(*invocation) error {
		onSpark := env.Target.IsSpark()
		parser := laxjson.Parser{SingleQuotes: onSpark, ControlCharacters: true, AnyEscape: !onSpark}
		return func(c *invocation) error { return compute(c, parser.Parse(validText(c.Bytes(0)))) }
	})
}

// putJSON gives a string without its quotes, and anything else as JSON.
func (c *invocation) putJSON(v laxjson.Value) error {
	switch {
	case v.Kind() == laxjson.Null, v.Kind() == laxjson.String && !c.onHive() && !utf8.Valid(v.Text()):
		return c.putNull()
	case v.Kind() == laxjson.String:
		return c.putBuilt(laxjson.AppendText(c.buf, v.Text()))
	case c.onHive() && repeatsKey(v):
		return c.refuses("an object that has a key twice")
	}
	return c.putBuilt(laxjson.Printer{EscapePairs: !c.onHive()}.Append(c.buf, v))
}

func repeatsKey(v laxjson.Value) bool {
	seen := map[string]bool{}
	for child := range v.Children() {
		if v.Kind() == laxjson.Object && seen[string(child.Key())] || repeatsKey(child) {
			return true
		}
		seen[string(child.Key())] = true
	}
	return false
}

// jsonField takes the last member with the key. Spark passes over one that is null.
func jsonField(c *invocation, document laxjson.Value) error {
	var found laxjson.Value
	for member := range document.Members(c.Bytes(1)) {
		if member.Kind() != laxjson.Null || c.onHive() {
			found = member
		}
	}
	return c.putJSON(found)
}

func jsonArrayLength(c *invocation, document laxjson.Value) error {
	if document.Kind() != laxjson.Array {
		return c.putNull()
	}
	length := 0
	for range document.Children() {
		length++
	}
	return c.putInt(length)
}

func jsonObjectKeys(c *invocation, document laxjson.Value) error {
	if document.Kind() != laxjson.Object {
		return c.putNull()
	}
	out := c.buf
	for member := range document.Children() {
		out = appendText(out, laxjson.AppendText(nil, member.Key()))
	}
	return c.putBuilt(out)
}
