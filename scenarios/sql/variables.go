package sql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// reference matches ${name}, with or without one of the prefixes that Spark knows.
	reference    = regexp.MustCompile(`\$\{(?:(\w+?):)?(\S+?)\}`)
	confPrefixes = []string{"", "hivevar", "hiveconf", "spark", "sparkconf"}
	assignment   = regexp.MustCompile("(?is)^SET\\s+`?(?:hivevar:)?([^\\s=`]+)`?\\s*=\\s*(.*)")
	variableName = regexp.MustCompile(`^[\w.-]+$`)
)

// SetVariable is the statement that gives ${name} a value.
func SetVariable(name, value string) (string, error) {
	if !variableName.MatchString(name) {
		return "", fmt.Errorf("%q is not a variable's name, which has only letters, digits, dots, dashes and underscores", name)
	}
	return fmt.Sprintf("SET %s=%s;\n", name, quoteName(value)), nil
}

// A Variable is a reference as it is written, such as ${hivevar:run_date}.
type Variable struct{ Text, Prefix, Name string }

func (v Variable) outside() bool { return v.Prefix == "env" || v.Prefix == "system" }

// Remedy says how to set the variable.
func (v Variable) Remedy() string {
	if v.outside() {
		return fmt.Sprintf("it has to be set where Spark runs, or be written as ${%s} and given with --var", v.Name)
	}
	return fmt.Sprintf("give it with --var %s=VALUE", v.Name)
}

// Unassigned lists the variables that a script uses before it sets them. Spark fills those in from the cluster's
// settings or environment, and otherwise silently with nothing.
func Unassigned(script string) (variables []Variable, err error) {
	all, err := statements(script)
	assigned := map[string]string{}
	for _, s := range all {
		if strings.EqualFold(assigned["spark.sql.variable.substitute"], "false") {
			break
		}
		for _, m := range reference.FindAllStringSubmatch(s.text, -1) {
			v := Variable{m[0], m[1], m[2]}
			_, isAssigned := assigned[v.Name]
			open := v.outside() || slices.Contains(confPrefixes, v.Prefix) && !isAssigned
			if open && !slices.Contains(variables, v) {
				variables = append(variables, v)
			}
		}
		if m := assignment.FindStringSubmatch(s.text); m != nil {
			assigned[m[1]] = m[2]
		}
	}
	return variables, err
}

// Substitute fills in the variables that have values, and leaves the others.
func Substitute(script string, values map[string]string) string {
	return reference.ReplaceAllStringFunc(script, func(text string) string {
		if value, known := values[reference.FindStringSubmatch(text)[2]]; known {
			return value
		}
		return text
	})
}

// IsSetQuery gives "true" on a cluster that has a value for a reference, without fetching that value.
func IsSetQuery(reference string) string {
	if strings.Contains(reference, "'") {
		return "SELECT 'false'"
	}
	return fmt.Sprintf("SELECT string(r'%s' NOT IN ('', %s))", reference, quoteString(reference))
}
