package function

import "github.com/skewscope/skewscope/internal/expr"

// A generator gives several rows or columns, so the query's binder types it and the executor computes it.
func init() {
	generator := func(name, usage string, least, most int, onHive bool) Entry {
		return Entry{Function: expr.Function{Name: name}, Class: Generator, Usage: usage, Min: least, Max: most, OnHive: onHive}
	}
	register("Generators",
		generator("explode", "array or map", 1, 1, true),
		generator("explode_outer", "array or map", 1, 1, false),
		generator("posexplode", "array or map", 1, 1, true),
		generator("posexplode_outer", "array or map", 1, 1, false),
		generator("inline", "array of structs", 1, 1, true),
		generator("inline_outer", "array of structs", 1, 1, false),
		generator("stack", "rows, value, ...", 2, Any, true),
		generator("json_tuple", "json, key, ...", 2, Any, true),
	)
}
