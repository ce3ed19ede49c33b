package parquetio

import (
	"encoding/json"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/skewscope/skewscope/internal/batch"
)

const sparkPrefix, sparkSchemaKey = "org.apache.spark.", "sql.parquet.row.metadata"

// sparkNotes are what Spark records in a footer because Parquet's own schema cannot say it.
// The maps go by notePath, in which a list's part is "element" and a map's are "key" and "value".
type sparkNotes struct {
	legacy, legacyInt96 *legacyCalendar
	collations          map[string]string
	types               map[string]string // variants and intervals
}

// noteSeparator is not a dot, which a column's own name may hold.
const noteSeparator = "\x00"

func notePath(parent, name string) string { return parent + noteSeparator + name }

// readSparkNotes decides on the calendar as Spark 4 does, which takes a file with no version for a modern one.
func readSparkNotes(pairs []keyValue) (notes sparkNotes) {
	values := map[string]string{}
	for _, pair := range pairs {
		if name, ok := strings.CutPrefix(pair.Key, sparkPrefix); ok {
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
	schema := values[sparkSchemaKey]
	if strings.Contains(schema, "__COLLATIONS") || strings.Contains(schema, `"variant"`) || strings.Contains(schema, `"interval `) {
		notes.collations, notes.types = map[string]string{}, map[string]string{}
		notes.addType("", json.RawMessage(schema))
	}
	return notes
}

// addType passes over what it cannot read, as Spark then falls back on the Parquet schema too.
func (notes *sparkNotes) addType(path string, raw json.RawMessage) {
	var name string
	if json.Unmarshal(raw, &name) == nil && (name == variant || strings.HasPrefix(name, "interval ")) {
		notes.types[path] = name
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
	notes.addType(notePath(path, "element"), nested.ElementType)
	notes.addType(notePath(path, "key"), nested.KeyType)
	notes.addType(notePath(path, "value"), nested.ValueType)
	for _, field := range nested.Fields {
		fieldPath := notePath(path, field.Name)
		notes.addType(fieldPath, field.Type)
		for part, collation := range field.Metadata.Collations { // A part is the field's name, and then such as ".element".
			within := strings.ReplaceAll(strings.TrimPrefix(part, field.Name), ".", noteSeparator)
			_, notes.collations[fieldPath+within], _ = strings.Cut(collation, ".") // after its provider, spark or icu
		}
	}
}

// annotate gives a string its collation, and an integer its interval type.
func (notes *sparkNotes) annotate(l *Leaf, path string) {
	if l.Type.Kind == batch.String {
		l.Collation = notes.collations[path]
	}
	name := notes.types[path]
	if name == "" {
		return
	}
	interval, known := intervalTypes[name]
	fits := l.Type.Kind == batch.Int32 && interval.Kind == batch.YearMonth || l.Type.Kind == batch.Int64 && interval.Kind == batch.DayTime
	l.Type, l.Nested, l.SparkType = opaque, name, name
	if known && fits {
		l.Type = interval
	}
}

// intervalTypes goes by Spark's names.
var intervalTypes = func() map[string]batch.Type {
	types := map[string]batch.Type{}
	for from := batch.Year; from <= batch.Second; from++ {
		for to := from; to <= batch.Second && (from > batch.Month || to <= batch.Month); to++ {
			types[batch.IntervalType(from, to).String()] = batch.IntervalType(from, to)
		}
	}
	return types
}()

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
