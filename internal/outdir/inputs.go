package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skewscope/skewscope/internal/table"
)

// The ways in which output can harm what the command reads.
var (
	ErrReplacesInput = errors.New("is an input, and the output would replace it")
	ErrInsideTable   = errors.New("is inside the input table")
)

// Inputs are what a command reads. Its output may neither replace them nor add files to them.
type Inputs []input

// An input is a file, a folder, or the part of a folder that a pattern matches. It is known by its identity and not by
// its name, since links and file systems that ignore case give one file many names.
type input struct {
	name      string
	info      fs.FileInfo
	pattern   string
	partition string // if the command reads only this part of it
}

// FindInputs looks up files, folders and globs. It passes over those that are not on this machine.
func FindInputs(paths ...string) Inputs {
	f := inputFinder{seen: map[string]bool{}}
	for _, name := range paths {
		path := strings.TrimPrefix(strings.TrimPrefix(name, "file:"), "//")
		if table.IsGlob(path) {
			f.addGlob(name, path)
		} else {
			f.add(name, path)
		}
	}
	return f.found
}

type inputFinder struct {
	found Inputs
	seen  map[string]bool // by real path
}

func (f *inputFinder) addGlob(name, glob string) {
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(glob)))
	if info, err := os.Stat(base); err == nil {
		f.found = append(f.found, input{name: name, info: info, pattern: pattern})
	}
	matches, _ := doublestar.FilepathGlob(glob) // Opening the table reports a bad pattern.
	for _, match := range matches {
		if info, err := os.Lstat(match); err == nil && !info.Mode().IsRegular() {
			f.add(name, match)
		}
	}
}

func (f *inputFinder) add(name, path string) {
	info, err := os.Stat(path)
	if err != nil {
		return
	}
	path = realPath(path)
	if f.seen[path] {
		return
	}
	f.seen[path] = true
	f.found = append(f.found, input{name: name, info: info})
	if info.IsDir() {
		f.addLinked(name, path)
		f.addWholeTable(name, path)
	}
}

// addLinked adds what the links in a folder lead to, since a reader follows them.
func (f *inputFinder) addLinked(name, dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink != 0 && !table.Hidden(entry.Name()) {
			f.add(name, path)
		}
		return nil // Opening the table reports a folder that cannot be read.
	})
}

// addWholeTable adds the table that a partition's folder belongs to.
func (f *inputFinder) addWholeTable(name, dir string) {
	for strings.Contains(filepath.Base(dir), "=") {
		dir = filepath.Dir(dir)
	}
	if info, err := os.Stat(dir); err == nil && !f.seen[dir] {
		f.seen[dir] = true
		f.found = append(f.found, input{name: dir, info: info, partition: name})
	}
}

// Check refuses a path, which need not exist, that is an input or lies inside one.
func (all Inputs) Check(path string) error {
	if len(all) == 0 {
		return nil
	}
	below := "" // the way down from dir to path
	for dir := realPath(path); ; dir = filepath.Dir(dir) {
		if in := all.holding(dir, below); in != nil && in.info.IsDir() {
			return fmt.Errorf("%s %w %s, and output there would spoil it; choose a different --out", path, ErrInsideTable, in)
		} else if in != nil {
			return fmt.Errorf("%s %w; choose a different --out", path, ErrReplacesInput)
		}
		if dir == filepath.Dir(dir) {
			return nil
		}
		below = filepath.Join(filepath.Base(dir), below)
	}
}

// holding finds the input that is at dir and covers the path below it.
func (all Inputs) holding(dir, below string) *input {
	info, err := os.Stat(dir)
	if err != nil {
		return nil
	}
	for _, in := range all {
		if os.SameFile(in.info, info) && in.covers(filepath.ToSlash(below)) {
			return &in
		}
	}
	return nil
}

func (in input) String() string {
	if in.partition != "" {
		return fmt.Sprintf("%q (to go by its name, %q is a partition of it)", in.name, in.partition)
	}
	return strconv.Quote(in.name)
}

// covers allows for a pattern that matches a folder, all of which is then read.
func (in input) covers(name string) bool {
	return in.pattern == "" || name != "" && doublestar.MatchUnvalidated(in.pattern+"/**", name)
}

// realPath is absolute, with the links resolved in the part that exists.
func realPath(path string) string {
	if !filepath.IsAbs(path) {
		here, _ := os.Getwd() // If there is no working folder, nothing can be written in it either.
		if resolved, err := filepath.EvalSymlinks(here); err == nil {
			path = filepath.Join(resolved, path)
		}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}
