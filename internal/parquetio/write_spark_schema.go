package parquetio

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
)

// needsSparkSchema reports whether Spark would take some part of a type for an integer, given only Parquet's schema.
func needsSparkSchema(t batch.Type) bool {
	return t.Interval() || t.Kind == batch.Null || slices.ContainsFunc(batch.Types(t.Parts()), needsSparkSchema)
}

// sparkSchema is a type in the JSON that Spark keeps in a footer.
func sparkSchema(t batch.Type) string {
	switch t.Kind {
	case batch.Array:
		return fmt.Sprintf(`{"type":"array","elementType":%s,"containsNull":true}`, sparkSchema(t.Part(0)))
	case batch.Map:
		return fmt.Sprintf(`{"type":"map","keyType":%s,"valueType":%s,"valueContainsNull":true}`,
			sparkSchema(t.Part(0)), sparkSchema(t.Part(1)))
	case batch.Struct:
		fields := make([]string, len(t.Parts()))
		for i, f := range t.Parts() {
			name, _ := json.Marshal(f.Name) // Any string can be written.
			fields[i] = fmt.Sprintf(`{"name":%s,"type":%s,"nullable":true,"metadata":{}}`, name, sparkSchema(f.Type))
		}
		return `{"type":"struct","fields":[` + strings.Join(fields, ",") + "]}"
	}
	if name, ok := sparkJSONNames[t.Kind]; ok {
		return `"` + name + `"`
	}
	return `"` + t.String() + `"`
}

// sparkJSONNames has the kinds whose name there is not their name in SQL, or which are stored as another kind.
var sparkJSONNames = map[batch.Kind]string{
	batch.Int8: "byte", batch.Int16: "short", batch.Int32: "integer", batch.Int64: "long", batch.UUID: "binary",
	batch.String: "string", batch.Varchar: "string", batch.Char: "string", batch.Opaque: "string",
}
