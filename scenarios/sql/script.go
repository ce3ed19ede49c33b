package sql

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/source"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// A Script is a plan with all that an engine needs to run it.
type Script struct {
	Comments []string
	Root     plan.Node
	Native   *Native
	Tables   map[string]*source.Source
	Target   target.Target
	Reducers int // on Spark, 0 leaves this and Mappers to the cluster
	Mappers  int
	Unaided  bool // leave Spark to plan the query: no hints, and only the settings that the answer depends on

	folds bool // give strings that have a collation as they are compared
}

// Native is an engine's own way to get a plan: a plainer query, and settings.
type Native struct {
	Root     plan.Node
	Settings map[string]string
	Comment  string
}

// Write prints comments, settings, table declarations and one SELECT.
// If no script can give the plan's rows on that engine, the error says why.
func (s Script) Write(d Dialect) (string, error) {
	w := &writer{
		Script: s, Dialect: d, settings: d.baseSettings(s), tables: map[string]declaration{}, named: map[plan.Node]string{},
		uses: map[plan.Node]int{}, stepNames: map[string]bool{},
	}
	if s.Native != nil {
		w.Root = s.Native.Root
		w.remark(s.Native.Comment)
	}
	for n := range plan.All(w.Root) {
		for _, input := range plan.Inputs(n) {
			w.uses[input]++
		}
	}
	if err := w.checkExpressions(); err != nil {
		return "", err
	}
	if err := w.declareTables(); err != nil {
		return "", err
	}
	for _, table := range w.tables { // A step of a table's name would hide it.
		w.stepNames[strings.ToLower(strings.Trim(table.name, "`"))] = true
	}
	query := w.query(w.Root).String()
	if w.err != nil {
		return "", w.err
	}
	if s.Native != nil {
		maps.Copy(w.settings, s.Native.Settings)
	}
	var out strings.Builder
	for _, line := range w.Comments {
		out.WriteString(comment(line))
	}
	out.WriteString("\n")
	for _, name := range slices.Sorted(maps.Keys(w.settings)) {
		fmt.Fprintf(&out, "SET %s=%s;\n", name, w.settings[name])
	}
	for _, name := range slices.Sorted(maps.Keys(w.tables)) {
		out.WriteString("\n" + w.tables[name].statements)
	}
	for _, m := range w.macros {
		fmt.Fprintf(&out, "\nCREATE TEMPORARY MACRO %s%s;\n", m.name, m.definition)
	}
	if out.WriteString("\n"); len(w.steps) > 0 {
		out.WriteString("WITH " + strings.Join(w.steps, ",\n") + "\n")
	}
	return out.String() + query + ";\n", nil
}

// baseSettings turn off every fix that the engine would apply by itself. The plan's nodes turn on those that it uses.
func (d Dialect) baseSettings(s Script) map[string]string {
	if d == Spark {
		settings := map[string]string{
			"spark.sql.ansi.enabled": strconv.FormatBool(s.Target.ANSI()), "spark.sql.adaptive.enabled": strconv.FormatBool(s.Unaided),
			"spark.sql.session.timeZone": "UTC", "spark.sql.variable.substitute": "false",
		}
		if s.Reducers > 0 {
			settings["spark.sql.shuffle.partitions"], settings["spark.sql.files.minPartitionNum"] = strconv.Itoa(s.Reducers), strconv.Itoa(s.Mappers)
		}
		if !s.Unaided {
			settings["spark.sql.autoBroadcastJoinThreshold"] = "-1"
		}
		return settings
	}
	return map[string]string{
		"mapreduce.job.reduces": strconv.Itoa(s.Reducers), "hive.map.aggr": "true", "hive.groupby.skewindata": "false",
		"hive.auto.convert.join": "false", "hive.optimize.skewjoin": "false", "hive.variable.substitute": "false",
		"hive.limit.pushdown.memory.usage": "0", "hive.optimize.sampling.orderby": "false", "hive.optimize.reducededuplication": "true",
		"hive.strict.checks.cartesian.product": "false", "hive.strict.checks.type.safety": "false",
	}
}

// A writer turns one plan into text.
type writer struct {
	Script
	Dialect
	settings map[string]string
	tables   map[string]declaration
	macros   []macro

	steps     []string // of the WITH clause
	stepNames map[string]bool
	named     map[plan.Node]string
	uses      map[plan.Node]int
	aliases   int
	mapJoined int64 // bytes of the tables that Hive is to broadcast
	err       error // why the dialect cannot say the plan
}

type macro struct{ base, name, definition string }

func (w *writer) remark(s string) {
	if !slices.Contains(w.Comments, s) {
		w.Comments = append(slices.Clip(w.Comments), s)
	}
}

// set changes a setting, given as name=value, in the dialect that it is for.
func (w *writer) set(d Dialect, settings ...string) {
	for _, setting := range settings {
		if name, value, _ := strings.Cut(setting, "="); d == w.Dialect && !w.Unaided {
			w.settings[name] = value
		}
	}
}

// lacks notes that a dialect cannot say something, and what the script does instead.
func (w *writer) lacks(d Dialect, s string) {
	if d == w.Dialect && !w.Unaided {
		w.remark(s)
	}
}

func (w *writer) style(column func(batch.Field) string) expr.Style {
	style := expr.Style{Column: column, Literal: w.literal, Cast: w.castOf, Random: w.random}
	if w.Dialect == Hive {
		style.Macro = w.callMacro
	}
	return style
}

// callMacro declares a macro at its first use, and again for each different set of argument types.
func (w *writer) callMacro(m expr.Macro, args []string) string {
	param := func(f batch.Field) string { return fmt.Sprintf("p%d", slices.Index(m.Params, f)+1) }
	params := make([]string, len(m.Params))
	for i, f := range m.Params {
		params[i] = param(f) + " " + w.typeName(f.Type)
	}
	wanted := macro{base: m.Name, name: "skewscope_" + m.Name, definition: "(" + strings.Join(params, ", ") + ") " + w.style(param).Format(m.Body)}
	i := slices.IndexFunc(w.macros, func(other macro) bool { return other.base == wanted.base && other.definition == wanted.definition })
	if i < 0 {
		if i = len(w.macros); slices.ContainsFunc(w.macros, func(other macro) bool { return other.name == wanted.name }) {
			wanted.name += fmt.Sprintf("_%d", i+1)
		}
		w.macros = append(w.macros, wanted)
	}
	return w.macros[i].name + "(" + strings.Join(args, ", ") + ")"
}

// Numbered is a Spark script that reads an input, with its columns named c0, c1 and so on.
// Strings come as they are compared, so that hash() of them is what a shuffle computes.
func Numbered(name string, in source.Input) (string, error) {
	scan := &plan.Project{Input: &plan.Scan{Table: name, Columns: in.Stored(in.Fields)}}
	for i, f := range in.Fields {
		scan.Columns = append(scan.Columns, plan.Column{Name: fmt.Sprint("c", i), Expr: in.Definition(f)})
	}
	return Script{Root: scan, Tables: map[string]*source.Source{name: in.Source}, Target: in.Target, Unaided: true, folds: true}.Write(Spark)
}
