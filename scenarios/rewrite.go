package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/source"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/yamlfile"
	"github.com/skewscope/skewscope/scenarios/sql"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// RewriteKind is two scripts that a user wrote.
const RewriteKind Kind = "rewrite"

// The names of a rewrite's two strategies.
const (
	Before = "before"
	After  = "after"
)

// A Rewrite is a Spark script, and another that is meant to give the same answer.
type Rewrite struct {
	Before, After string            // the files
	Tables        map[string]string // a path or catalog name for each name that the scripts use
	Variables     map[string]string // for ${NAME}, ${hivevar:NAME} and ${hiveconf:NAME}
	AllowEmpty    bool              // two empty answers count as equal
	IgnoreOrder   bool              // only the rows must be the same
	Reducers      int               // the cluster's own setting, if 0
}

// Paths lists the tables that are given, and those that the scripts name by their paths.
func (r Rewrite) Paths() []string {
	paths := slices.Collect(maps.Values(r.Tables))
	for _, file := range []string{r.Before, r.After} {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			continue // A pipe can be read only once.
		}
		script, _ := readScript(file) // Prepare reports a script that cannot be read.
		paths = append(paths, sql.Locations(sql.Substitute(script, r.Variables))...)
	}
	return paths
}

// Prepare checks both scripts, and only then looks up the tables.
func (r Rewrite) Prepare(ctx context.Context, cluster source.Cluster) (_ *Prepared, err error) {
	p := &Prepared{
		Scenario: &Scenario{Name: "verify", About: About{Title: r.Before + " against " + r.After}}, Kind: RewriteKind, Target: target.Spark,
		Reducers: cmp.Or(r.Reducers, target.DefaultReducers), Sources: map[string]*source.Source{},
		Arms: []Arm{{Name: Before, About: r.Before}, {Name: After, About: r.After}}, Default: Before,
		Promise: Promise{NotEmpty: !r.AllowEmpty, FirstOrder: !r.IgnoreOrder},
	}
	var preamble string
	if r.Reducers > 0 {
		preamble = fmt.Sprintf("SET spark.sql.shuffle.partitions=%d;\n", r.Reducers)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Variables)) {
		statement, err := sql.SetVariable(name, r.Variables[name])
		if err != nil {
			return nil, err
		}
		preamble += statement
	}
	for _, name := range slices.Sorted(maps.Keys(r.Tables)) {
		preamble += sql.View(name, r.Tables[name])
	}
	for i, arm := range p.Arms {
		if p.Arms[i].script, err = readScript(arm.About); err != nil {
			return nil, err
		}
		p.Arms[i].script = preamble + p.Arms[i].script
	}
	for _, arm := range p.Arms {
		if err := checkVariables(ctx, cluster, arm.script); err != nil {
			return nil, fmt.Errorf("%s: %w", arm.About, err)
		}
	}
	for name, path := range r.Tables {
		if p.Sources[name], err = source.Open(ctx, path, source.Options{Target: p.Target, Cluster: cluster}); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// checkVariables refuses a variable that Spark would replace with nothing.
func checkVariables(ctx context.Context, cluster source.Cluster, script string) error {
	variables, err := sql.Unassigned(script)
	for _, v := range variables {
		if isSet, err := cluster.HasVariable(ctx, v.Text); err != nil {
			return err
		} else if !isSet {
			return fmt.Errorf("the variable %s is not set; %s", v.Text, v.Remedy())
		}
	}
	return err
}

func readScript(path string) (string, error) {
	data, err := yamlfile.Read(path)
	if err != nil {
		return "", err
	}
	src, err := syntax.Decode(path, data)
	if err != nil {
		return "", err
	}
	script := strings.ReplaceAll(strings.TrimPrefix(src.Text, "\uFEFF"), "\r\n", "\n")
	if _, _, err := sql.Split(script); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return script, nil
}
