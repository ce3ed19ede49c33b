package function

import (
	"fmt"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	bind := takesStrings(batch.MapOf(stringType, stringType))
	register(stringsGroup,
		computed("str_to_map", "text[, pair pattern[, key pattern]]", 1, 3, bind, invokePrepared(prepareStrToMap)).
			takingNull().alsoOnHive(),
	)
}

func prepareStrToMap(expr.Env, expr.Call) func(*invocation) error {
	compiled := patterns{}
	return func(c *invocation) error {
		for i := range c.Args {
			switch {
			case !c.IsNull(i):
			case !c.onHive():
				return c.putNull()
			case i == 0:
				return c.putPart(nil)
			default:
				return c.refuses("a NULL pattern")
			}
		}
		return strToMap(c, compiled)
	}
}

func (c *invocation) pieces(compiled patterns, s, pattern []byte, limit int) (pieces [][]byte, err error) {
	re, err := compiled.get(pattern)
	if err != nil {
		return nil, err
	}
	err = c.split(s, pattern, re, limit, func(piece []byte) { pieces = append(pieces, piece) })
	return pieces, err
}

func strToMap(c *invocation, compiled patterns) error {
	pairs, err := c.pieces(compiled, validText(c.Bytes(0)), c.bytesOr(1, []byte(",")), -1)
	if err != nil {
		return err
	}
	for c.onHive() && len(c.Bytes(0)) > 0 && len(pairs) > 0 && len(pairs[len(pairs)-1]) == 0 {
		pairs = pairs[:len(pairs)-1]
	}
	var encoded [][]byte
	positions := map[string]int{}
	for _, pair := range pairs {
		sides, err := c.pieces(compiled, pair, c.bytesOr(2, []byte(":")), 2)
		if err != nil {
			return err
		}
		entry := append(appendText(nil, sides[0]), nullElement...)
		if len(sides) == 2 {
			entry = appendText(appendText(nil, sides[0]), sides[1])
		}
		position, repeated := positions[string(sides[0])]
		switch {
		case !repeated:
			positions[string(sides[0])] = len(encoded)
			encoded = append(encoded, entry)
		case c.onHive():
			encoded[position] = entry
		default:
			return c.fails("DUPLICATED_MAP_KEY", fmt.Sprintf("the key %q is there twice", sides[0]))
		}
	}
	return c.putBuilt(slices.Concat(encoded...))
}
