package source

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/table"
)

// A Cluster reads tables where they are, so that only counts come back.
type Cluster interface {
	List(ctx context.Context, path string) (*table.Listing, error)
	// Select runs Spark SQL that gives one string a row. In it t0, t1 and so on are the inputs, with columns c0, c1...
	Select(ctx context.Context, query string, inputs ...Input) ([]string, error)
	// HasVariable reports whether the cluster's own settings give a value to a reference such as ${name}.
	HasVariable(ctx context.Context, reference string) (bool, error)
}

// An Input is some columns of a source's wanted rows.
type Input struct {
	*Source
	Fields []batch.Field
}

// Select decodes each row of a query on the inputs' cluster from JSON.
func Select[T any](ctx context.Context, query string, inputs ...Input) ([]T, error) {
	lines, err := inputs[0].Cluster.Select(ctx, query, inputs...)
	rows := make([]T, len(lines))
	for i, line := range lines {
		if err := json.Unmarshal([]byte(line), &rows[i]); err != nil {
			return nil, err
		}
	}
	return rows, err
}

// Encoded is a row of values as a cluster sends them: text in hex, so that any bytes survive, and the rest as text.
type Encoded []*string

// Encode is the SQL for an Encoded. The i-th value is the pattern with each # replaced by i.
func Encode(pattern string, types []batch.Type) string {
	values := make([]string, len(types))
	for i, t := range types {
		if values[i] = "string(" + Numbered(pattern, i) + ")"; t.Text() {
			values[i] = "hex(" + Numbered(pattern, i) + ")"
		}
	}
	return "array(" + strings.Join(values, ", ") + ")"
}

// Numbered replaces each # by i.
func Numbered(pattern string, i int) string { return strings.ReplaceAll(pattern, "#", fmt.Sprint(i)) }

// Decode gives the values their types. Those that are missing are NULL.
func (e Encoded) Decode(types []batch.Type) (row batch.Tuple, err error) {
	for i, t := range types {
		x := batch.NullOf(t)
		switch {
		case i >= len(e) || e[i] == nil:
		case t.Text():
			var raw []byte
			raw, err = hex.DecodeString(*e[i])
			x = batch.Value{Type: t, Bytes: string(raw)}
		default:
			x, err = batch.ParseValue(t, *e[i])
		}
		if row = append(row, x); err != nil {
			return nil, err
		}
	}
	return row, nil
}
