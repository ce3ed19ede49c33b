package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/synth"
)

// A Query has SQL's clauses. Which of them it uses decides its kind, and so its strategies.
type Query struct {
	From  string `yaml:"from,omitempty"`
	Union List   `yaml:"union,omitempty,flow"` // tables to read as one, instead of From
	Join  *Join  `yaml:"join,omitempty"`
	Joins []Join `yaml:"joins,omitempty"`
	Where string `yaml:"where,omitempty"`

	Select List `yaml:"select,omitempty,flow"` // every column, if empty

	GroupBy      List   `yaml:"group_by,omitempty,flow"`
	Aggregates   List   `yaml:"aggregates,omitempty,flow"`
	Grouping     string `yaml:"grouping,omitempty"` // cube or rollup
	GroupingSets []List `yaml:"grouping_sets,omitempty,flow"`

	OrderBy   List        `yaml:"order_by,omitempty,flow"`
	Limit     synth.Count `yaml:"limit,omitempty"`
	ClusterBy List        `yaml:"cluster_by,omitempty,flow"`
	Top       *Top        `yaml:"top,omitempty"`
	Window    *Window     `yaml:"window,omitempty"`
	Sample    *Sample     `yaml:"sample,omitempty"`

	line int
}

// A Join adds a table.
type Join struct {
	Table string `yaml:"table"`
	On    List   `yaml:"on,omitempty,flow"` // LEFT=RIGHT, or one name for both
	How   string `yaml:"how,omitempty"`     // inner, left, right, full, semi, anti or cross
}

// Top keeps the best rows of each partition.
type Top struct {
	N           synth.Count `yaml:"n"`
	Rank        string      `yaml:"rank,omitempty"` // row_number, rank or dense_rank
	PartitionBy List        `yaml:"partition_by,omitempty,flow"`
	OrderBy     List        `yaml:"order_by,flow"`
}

// Window adds window functions to every row.
type Window struct {
	Functions   List `yaml:"functions"`
	PartitionBy List `yaml:"partition_by,omitempty,flow"`
	OrderBy     List `yaml:"order_by,flow"`
}

// Sample takes some rows.
type Sample struct {
	Size     string      `yaml:"size"`                // rows, a percentage or bytes
	Key      string      `yaml:"key,omitempty"`       // the column whose hot keys' shares the sample should keep
	BucketBy string      `yaml:"bucket_by,omitempty"` // the column that the bucket strategy hashes
	Bucket   synth.Count `yaml:"bucket,omitempty"`    // which bucket it takes, from 1
}

// UnmarshalYAML notes the line, for errors that are found later.
func (q *Query) UnmarshalYAML(n *yaml.Node) error {
	type plain Query
	q.line = n.Line
	return n.Decode((*plain)(q))
}

// A Kind is a shape of query.
type Kind string

// The kinds.
const (
	GroupKind    Kind = "group by"
	DistinctKind Kind = "count distinct"
	JoinKind     Kind = "join"
	CrossKind    Kind = "cross join"
	ChainKind    Kind = "chain of joins"
	OrderKind    Kind = "order by"
	ClusterKind  Kind = "cluster by"
	TopKind      Kind = "top n"
	WindowKind   Kind = "window"
	UnionKind    Kind = "union"
	SetsKind     Kind = "grouping sets"
	SampleKind   Kind = "sample"
)

const maxJoins = 16

func (q *Query) joins() []Join {
	if q.Join != nil {
		return append([]Join{*q.Join}, q.Joins...)
	}
	return q.Joins
}

func (j Join) cross() bool { return strings.EqualFold(j.How, "cross") }

func (q *Query) tables() []string {
	names := slices.Clone(q.Union)
	if q.From != "" {
		names = append(names, q.From)
	}
	for _, j := range q.joins() {
		names = append(names, j.Table)
	}
	return names
}

func (q *Query) aggregated() bool { return len(q.GroupBy) > 0 || len(q.Aggregates) > 0 }

func isDistinctCall(item string) bool {
	_, call, err := parseCall(item, target.Spark)
	return err == nil && call.Distinct
}

func (q *Query) kind(tables []string) (Kind, error) {
	for i, name := range q.tables() {
		if !slices.Contains(tables, name) {
			return "", text.Unknown("table", name, tables)
		} else if slices.Index(q.tables(), name) < i {
			return "", fmt.Errorf("table %s is used twice; list it under a second name", name)
		}
	}
	joins, kinds := q.joins(), []Kind(nil)
	for kind, present := range map[Kind]bool{
		JoinKind: len(joins) == 1 && !joins[0].cross(), CrossKind: slices.ContainsFunc(joins, Join.cross), ChainKind: len(joins) > 1,
		DistinctKind: len(joins) == 0 && slices.ContainsFunc(q.Aggregates, isDistinctCall), SetsKind: q.Grouping != "" || len(q.GroupingSets) > 0,
		UnionKind: len(q.Union) > 0, OrderKind: len(q.OrderBy) > 0, ClusterKind: len(q.ClusterBy) > 0,
		TopKind: q.Top != nil, WindowKind: q.Window != nil, SampleKind: q.Sample != nil,
	} {
		if present {
			kinds = append(kinds, kind)
		}
	}
	slices.Sort(kinds)
	kind := append(kinds, GroupKind)[0]
	needsGroups := slices.Contains([]Kind{GroupKind, DistinctKind, SetsKind, UnionKind}, kind)
	switch {
	case (q.From == "") == (len(q.Union) == 0):
		return "", errors.New("the query needs either from or union")
	case len(kinds) > 1:
		return "", fmt.Errorf("one query cannot be both a %s and a %s; make two scenarios", kinds[0], kinds[1])
	case needsGroups && !q.aggregated():
		return "", errors.New("the query needs group_by or aggregates, or else one of join, order_by, cluster_by, top, window and sample")
	case q.aggregated() && (len(q.Select) > 0 || !needsGroups && len(joins) == 0):
		return "", errors.New("group_by and aggregates go only with joins, union, where and grouping")
	case q.Limit > 0 && kind != OrderKind:
		return "", errors.New("limit needs order_by")
	}
	return kind, text.Within("the number of joins", len(joins), 0, maxJoins)
}
