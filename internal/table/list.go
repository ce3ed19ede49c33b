package table

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// MaxFiles is the most data files that one table may have.
const MaxFiles = 1_000_000

// lister finds a table's data files by the rules that Spark and Hive use.
type lister struct {
	root    string // partition folders are counted from here
	pattern bool
	paths   []string
	cleared map[string]bool // folders known not to lie in a table format
}

func list(path string, remote *Listing) (*lister, error) {
	if remote != nil {
		return remote.lister(path), nil
	}
	l := &lister{root: path, cleared: map[string]bool{}}
	info, err := os.Stat(path)
	switch {
	case strings.Contains(path, "://"):
		return nil, errors.New("a table must be a local file, folder or glob, not a URL, unless Spark reads it: add --engine spark") // A URL may hold a secret.
	case err == nil && !info.IsDir():
		l.root, l.paths = filepath.Dir(path), []string{path}
		return l, nil
	case err == nil:
		err = l.visit(path, nil)
	case IsGlob(path):
		err = l.glob(path)
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%s: no such file or folder", path)
	}
	if err == nil && len(l.paths) == 0 {
		err = fmt.Errorf("%s: no Parquet files here", path)
	}
	slices.Sort(l.paths)
	l.paths = slices.Compact(l.paths)
	return l, err
}

func (l *lister) glob(pattern string) error {
	root, _ := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	l.root, l.pattern = filepath.FromSlash(root), true
	matches, err := doublestar.FilepathGlob(pattern, doublestar.WithFailOnIOErrors())
	if err != nil {
		return fmt.Errorf("%s: %w", pattern, err)
	}
	for _, match := range matches {
		if !slices.ContainsFunc(l.segments(match), Hidden) {
			if err := l.visit(match, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// segments are the names on the way from the root to path.
func (l *lister) segments(path string) []string {
	rel, _ := filepath.Rel(l.root, path) // Every path here was built from the root.
	if rel == "." {
		return nil
	}
	return strings.Split(rel, string(filepath.Separator))
}

// Hidden reports whether readers pass over a file or folder of this name.
func Hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") ||
		strings.HasSuffix(name, "._COPYING_")
}

// visit follows symbolic links. parents holds the folders above path, to catch a link back to one of them.
func (l *lister) visit(path string, parents []fs.FileInfo) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case len(l.paths) >= MaxFiles:
		return fmt.Errorf("%s: more than the limit of %d files", l.root, MaxFiles)
	case !info.IsDir() && info.Size() == 0:
		return nil
	case !info.IsDir():
		l.paths = append(l.paths, path)
		return l.refuseTableFormats(filepath.Dir(path))
	case slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
		return fmt.Errorf("%s: a link leads back to a folder that contains it", path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !Hidden(entry.Name()) {
			if err := l.visit(filepath.Join(path, entry.Name()), append(parents, info)); err != nil {
				return err
			}
		}
	}
	return l.refuseTableFormats(path)
}

// A Format is a table format, whose folder has a file that matches Marker.
type Format struct{ Name, Marker string }

// Formats cannot be read as plain Parquet.
var Formats = []Format{{"a Delta", "_delta_log/*"}, {"a Hudi", ".hoodie/*"}, {"an Iceberg", "metadata/*.metadata.json*"}}

// Refuse says why not.
func (f Format) Refuse(dir string) error {
	return fmt.Errorf("%s is %s table: its folder also holds dead files (deleted or replaced rows), so counts over it "+
		"would be wrong; give its catalog name with --engine spark, or export it as plain Parquet", dir, f.Name)
}

// refuseTableFormats looks upwards too, since one partition of such a table has the same dead files.
func (l *lister) refuseTableFormats(dir string) error {
	if l.cleared[dir] {
		return nil
	}
	l.cleared[dir] = true
	abs, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	for _, f := range Formats {
		if found, _ := fs.Glob(os.DirFS(abs), strings.TrimSuffix(f.Marker, "/*")); len(found) > 0 { // Glob fails only on a bad pattern.
			return f.Refuse(dir)
		}
	}
	// Above the root, only the folders that such tables make can still be inside one.
	if name := filepath.Base(abs); strings.HasPrefix(dir, l.root) && dir != l.root || name == "data" || strings.Contains(name, "=") {
		return l.refuseTableFormats(filepath.Join(dir, ".."))
	}
	return nil
}
