package parquetio

import (
	"encoding/json"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/skewscope/skewscope/internal/batch"
)

// sparkNotes are what Spark records in a footer because Parquet's own schema cannot say it.
// The maps go by dotted path, in which a list's part is "element" and a map's are "key" and "value".
type sparkNotes struct {
	legacy, legacyInt96 *legacyCalendar
	collations          map[string]string
	types               map[string]string // variants and intervals
}

// readSparkNotes decides on the calendar as Spark 4 does, which takes a file with no version for a modern one.
func readSparkNotes(pairs []keyValue) (notes sparkNotes) {
	values := map[string]string{}
	for _, pair := range pairs {
		if name, ok := strings.CutPrefix(pair.Key, "org.apache.spark."); ok {
			values[name] = pair.Value
		}
	}
	calendar := func(modernSince, flag string) *legacyCalendar {
		version, versioned := values["version"]
		if _, flagged := values[flag]; versioned && (version < modernSince || flagged) {
			return &legacyCalendar{zone: values["timeZone"]}
		}
		return nil
	}
	notes.legacy, notes.legacyInt96 = calendar("3.0.0", "legacyDateTime"), calendar("3.1.0", "legacyINT96")

	// Nearly every schema has none of these, and a table may have very many files.
	schema := values["sql.parquet.row.metadata"]
	if strings.Contains(schema, "__COLLATIONS") || strings.Contains(schema, `"variant"`) || strings.Contains(schema, `"interval `) {
		notes.collations, notes.types = map[string]string{}, map[string]string{}
		notes.addType("", json.RawMessage(schema))
	}
	return notes
}

// addType passes over what it cannot read, as Spark then falls back on the Parquet schema too.
func (notes *sparkNotes) addType(prefix string, raw json.RawMessage) {
	var name string
	if json.Unmarshal(raw, &name) == nil && (name == variant || strings.HasPrefix(name, "interval ")) {
		notes.types[strings.TrimSuffix(prefix, ".")] = name
	}
	var nested struct {
		ElementType, KeyType, ValueType json.RawMessage
		Fields                          []struct {
			Name     string
			Type     json.RawMessage
			Metadata struct {
				Collations map[string]string `json:"__COLLATIONS"`
			}
		}
	}
	if json.Unmarshal(raw, &nested) != nil {
		return
	}
	notes.addType(prefix+"element.", nested.ElementType)
	notes.addType(prefix+"key.", nested.KeyType)
	notes.addType(prefix+"value.", nested.ValueType)
	for _, field := range nested.Fields {
		notes.addType(prefix+field.Name+".", field.Type)
		if collation, ok := field.Metadata.Collations[field.Name]; ok {
			_, notes.collations[prefix+field.Name], _ = strings.Cut(collation, ".") // after its provider, spark or icu
		}
	}
}

// calendarOf is nil for a leaf that is read as it is stored. Spark never rebases a timestamp that has no time zone.
func (notes *sparkNotes) calendarOf(l *Leaf) *legacyCalendar {
	switch {
	case l.physical == format.Int96:
		return notes.legacyInt96
	case l.Type.Kind == batch.Date || l.Type.Kind == batch.Timestamp:
		return notes.legacy
	}
	return nil
}
