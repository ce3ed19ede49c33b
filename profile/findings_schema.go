package profile

import (
	"fmt"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/source"
	"github.com/skewscope/skewscope/internal/table"
	"github.com/skewscope/skewscope/internal/text"
)

// findInSchema looks at the profiled columns, and at any other that stops the target from opening the table.
func (f *finder) findInSchema(src *source.Source, profiled []string) {
	for _, name := range f.Computed {
		if slices.Contains(profiled, name) {
			key, _ := src.Key(name) // It has been profiled.
			profiled = slices.Concat(profiled, batch.Names(src.Stored([]batch.Field{key})))
		}
	}
	for i := range src.Columns {
		c := &src.Columns[i]
		used := slices.Contains(profiled, c.Name)
		if obstacle := c.Obstacle(f.Target); obstacle.Reason != "" && used || obstacle.WholeTable {
			f.findUnreadable(src, c, obstacle)
		}
		if used {
			f.findDrift(c)
			f.findSpellings(c)
			f.findCollation(src, c)
		}
	}
}

func (f *finder) findUnreadable(src *source.Source, c *table.Column, obstacle table.Obstacle) {
	example := c.Forms[len(c.Forms)-1].Example
	if i := slices.IndexFunc(c.Forms, func(form table.Form) bool { return form.Name == "void" }); i >= 0 {
		example = c.Forms[i].Example
	}
	f.add(UnreadableColumn, Warning, f.command("profile", example), Evidence{Columns: []string{c.Name}, Examples: []string{example}},
		fmt.Sprintf("In %s, %s.", src.Path, obstacle.Reason), "The figures here are for the table as if it could be read.")
}

func describeForms(forms []table.Form) (description string, files []string) {
	var parts []string
	for _, form := range forms {
		parts = append(parts, fmt.Sprintf("%s in %s (such as %s)", form.Name, text.Plural(form.Files, "file"), form.Example))
		files = append(files, form.Example)
	}
	return text.List(parts), files
}

func (f *finder) findDrift(c *table.Column) {
	if len(c.Forms) < 2 {
		return
	}
	severity, effect := Info, "Rows from files without it are NULL."
	typed := slices.DeleteFunc(slices.Clone(c.Forms), func(form table.Form) bool { return form.Name == "missing" || form.Name == "void" })
	if len(typed) > 1 {
		severity = Warning
		effect = f.Target.Engine() + " may refuse to read these files together."
		if c.Nested == "" {
			effect = fmt.Sprintf("It is counted here as %s; %s", c.Type, effect)
		}
	}
	forms, files := describeForms(c.Forms)
	f.add(SchemaDrift, severity, f.command("profile", files[len(files)-1]), Evidence{Columns: []string{c.Name}, Examples: files},
		fmt.Sprintf("Column %s is %s.", c.Name, forms), effect)
}

func (f *finder) findSpellings(c *table.Column) {
	if len(c.Spellings) < 2 {
		return
	}
	spellings, files := describeForms(c.Spellings)
	f.add(SchemaDrift, Info, f.command("profile", files[len(files)-1]), Evidence{Columns: []string{c.Name}, Examples: files},
		fmt.Sprintf("One column is spelled %s.", spellings), "Names ignore case here, as they do in Spark and Hive by default.")
}

func (f *finder) findCollation(src *source.Source, c *table.Column) {
	next := f.command("profile", src.Path, "--key", c.Name, "--type", c.Name+"=string")
	evidence := Evidence{Columns: []string{c.Name}}
	switch {
	case c.ICUCollation != "":
		f.add(Collation, Warning, next, evidence, c.CollationCaveat())
	case c.Type.Collation != 0:
		f.add(Collation, Info, next, evidence,
			fmt.Sprintf("Column %s has the collation %s, so the spellings that Spark takes for equal are one key.", c.Name, c.Type.Collation),
			"Its values are shown as Spark compares them: in lower case under LCASE, and without trailing spaces under RTRIM.")
	}
}
