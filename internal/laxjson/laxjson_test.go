package laxjson_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/laxjson"
)

func TestDepthIsBounded(t *testing.T) {
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	var parser laxjson.Parser
	assert.NotNil(t, parser.Parse(nested(laxjson.MaxDepth)))
	assert.Nil(t, parser.Parse(nested(laxjson.MaxDepth+1)))
	assert.Nil(t, parser.Parse(nested(1e6)))
}

// FuzzParse holds standard JSON to Go's own reader. The laxer forms are held to the engines in package function.
func FuzzParse(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, true, null], "b\u00e9\n": {"c": "\ud83d\ude00\"["}}`)
	f.Add(`{'a': [01, "\`)
	f.Fuzz(func(t *testing.T, text string) {
		var parser laxjson.Parser
		value := parser.Parse([]byte(text))
		if value != nil {
			require.True(t, json.Valid(laxjson.Printer{}.Append(nil, value)))
		}
		var decoded any
		if len(text) > laxjson.MaxDepth || !utf8.ValidString(text) || json.Unmarshal([]byte(text), &decoded) != nil {
			return
		}
		require.NotNil(t, value)
		require.JSONEq(t, text, string(laxjson.Printer{EscapePairs: true}.Append(nil, value)))
	})
}
