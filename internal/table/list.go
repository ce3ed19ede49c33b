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

// Ignored counts the files under a table's path that are no part of the table.
type Ignored struct {
	Hidden      int // such as _SUCCESS, and all that is in a folder such as _temporary
	Empty       int
	Uncommitted int // left in a streaming sink by a batch that failed
}

// A place is where a folder lies in a streaming sink. It is zero for a folder that is in none.
type place struct {
	log    *sinkLog
	folder string // within the sink; empty for the sink itself
}

func (p place) isSink() bool { return p.log != nil && p.folder == "" }

// lister finds a table's data files by Spark's rules.
type lister struct {
	root    string // partition folders are counted from here
	pattern bool
	paths   []string
	ignored Ignored
	strays  bool             // some ignored file has a name that does not hide it from Hive
	places  map[string]place // of each folder that has been examined
}

func list(path string, remote *Listing) (*lister, error) {
	if remote != nil {
		return remote.lister(path), remote.RefuseACID()
	}
	l := &lister{root: path, places: map[string]place{}}
	info, err := os.Stat(path)
	switch {
	case strings.Contains(path, "://"):
		return nil, errors.New("a table must be a local file, folder or glob, not a URL, unless Spark reads it: add --engine spark") // A URL may hold a secret.
	case err == nil && !info.IsDir():
		l.root, l.paths = filepath.Dir(path), []string{path}
		return l, nil
	case err == nil:
		l.root = filepath.Clean(path)
		err = l.visit(l.root, nil)
	case IsGlob(path):
		err = l.glob(path)
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%s: no such file or folder", path)
	}
	switch {
	case err != nil || len(l.paths) > 0:
	case l.ignored.Uncommitted > 0:
		err = fmt.Errorf("%s: the streaming sink's log, %s, has committed none of the files here", path, SinkLogFolder)
	default:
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
	// A pattern with ** matches both a folder and what is in it, and each file must be counted once.
	matched := map[string]bool{}
	for _, match := range matches {
		matched[filepath.Clean(match)] = true
	}
	for _, match := range matches {
		match = filepath.Clean(match)
		switch {
		case l.hasMatchedParent(match, matched):
		case slices.ContainsFunc(l.segments(match), Hidden):
			l.countHidden(match)
		default:
			if err := l.visit(match, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lister) hasMatchedParent(path string, matched map[string]bool) bool {
	for range l.segments(path) {
		path = filepath.Dir(path)
		if matched[path] {
			return true
		}
	}
	return false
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

// countHidden never fails, since the table does not depend on these files, and a running job may be removing them.
func (l *lister) countHidden(path string) {
	if slices.Contains(l.segments(path), SinkLogFolder) {
		return // The log is read, not skipped.
	}
	l.strays = l.strays || !strings.ContainsAny(filepath.Base(path)[:1], "._")
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			l.ignored.Hidden++
		}
		return nil
	})
}

// visit follows symbolic links. parents holds the folders above path, to catch a link back to one of them.
func (l *lister) visit(path string, parents []fs.FileInfo) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case len(l.paths) >= MaxFiles:
		return fmt.Errorf("%s: more than the limit of %d files", l.root, MaxFiles)
	case !info.IsDir():
		return l.visitFile(path, info)
	case slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
		return fmt.Errorf("%s: a link leads back to a folder that contains it", path)
	}
	return l.visitFolder(path, append(parents, info))
}

func (l *lister) visitFile(path string, info fs.FileInfo) error {
	in, err := l.examine(filepath.Dir(path))
	switch {
	case err != nil:
		return err
	case in.log != nil && !in.log.files[filepath.Join(in.folder, info.Name())]:
		l.ignored.Uncommitted++
		l.strays = true
	case in.log == nil && info.Size() == 0:
		l.ignored.Empty++
	default:
		l.paths = append(l.paths, path)
	}
	return nil
}

func (l *lister) visitFolder(dir string, parents []fs.FileInfo) error {
	in, err := l.examine(dir)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if Hidden(entry.Name()) {
			l.countHidden(path)
		} else if err := l.visit(path, parents); err != nil {
			return err
		}
	}
	if in.isSink() {
		// A committed file that has gone is still part of the table, so reading it fails, as it does in Spark.
		for name := range in.log.files {
			l.paths = append(l.paths, filepath.Join(dir, name))
		}
	}
	return nil
}

// examine refuses a folder that has dead files, unless a sink's log tells them apart.
func (l *lister) examine(dir string) (place, error) {
	if in, seen := l.places[dir]; seen {
		return in, nil
	}
	abs, err := filepath.Abs(dir)
	if err != nil {
		return place{}, err
	}
	in, err := l.locate(dir, abs)
	if resolved, linkErr := filepath.EvalSymlinks(abs); err == nil && linkErr == nil && in.log == nil && resolved != abs {
		in, err = l.examine(resolved)
	}
	l.places[dir] = in
	return in, err
}

// locate looks upwards too, since one partition of such a table has the same dead files.
func (l *lister) locate(dir, abs string) (place, error) {
	name := filepath.Base(abs)
	within, err := filepath.Rel(l.root, dir)
	belowRoot := err == nil && within != "." && filepath.IsLocal(within)
	if belowRoot && acidFolder.MatchString(name) {
		return place{}, refuseACID(dir)
	}
	for _, f := range Formats {
		if found, _ := fs.Glob(os.DirFS(abs), strings.TrimSuffix(f.Marker, "/*")); len(found) > 0 { // Glob fails only on a bad pattern.
			return place{}, f.Refuse(dir)
		}
	}
	if exists(filepath.Join(dir, SinkLogFolder)) {
		log, err := readSinkLog(dir)
		return place{log: log}, err
	}
	if !belowRoot && name != "data" && !strings.Contains(name, "=") { // Above the root, only such folders can be inside a table.
		return place{}, nil
	}
	parent, err := l.examine(filepath.Join(dir, ".."))
	return place{parent.log, filepath.Join(parent.folder, name)}, err
}
