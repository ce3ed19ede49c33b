// Package outdir writes output folders safely.
//
// Files are staged in a hidden folder and renamed into place. A manifest records each one's hash, and a file is
// replaced or removed only while it still has the hash that skewscope gave it, and never if the command reads it.
package outdir

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"
)

// A Dir is an output folder that is open for one kind of output. It is safe for concurrent use.
type Dir struct {
	Path string

	kind    string
	inputs  Inputs
	staging string
	lock    *flock.Flock
	created bool

	mu      sync.Mutex
	earlier map[string]manifest // by kind
	staged  manifest
	written manifest
	serial  int
	temps   map[string]string
}

// Open prepares the folder, making it if need be. Output of the same kind that is already there will be replaced.
func Open(path, kind string, inputs Inputs) (*Dir, error) {
	if err := inputs.Check(path); err != nil {
		return nil, err
	}
	_, missing := os.Stat(path)
	d := &Dir{
		Path: path, kind: kind, inputs: inputs, staging: filepath.Join(path, prefix+kind+".tmp"), created: missing != nil,
		staged: manifest{}, written: manifest{}, temps: map[string]string{},
	}
	if err := os.MkdirAll(d.staging, 0o777); err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", path, errors.Unwrap(err))
	}
	d.lock = flock.New(filepath.Join(d.staging, "lock"))
	if locked, err := d.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", path, err)
	} else if !locked {
		return nil, fmt.Errorf("another skewscope is writing to %s; choose a different --out", path)
	}
	if err := d.refresh(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close drops whatever was not committed, including what a killed process left.
func (d *Dir) Close() error {
	err := errors.Join(d.lock.Unlock(), os.RemoveAll(d.staging))
	if d.created {
		_ = os.Remove(d.Path) // Fails, as it should, if anything was written.
	}
	return err
}

// ClearAbandoned removes what killed processes had staged for the chosen kinds of output.
func (d *Dir) ClearAbandoned(chosen func(kind string) bool) error {
	folders, err := fs.Glob(os.DirFS(d.Path), prefix+"*.tmp")
	for _, name := range folders {
		if !chosen(strings.TrimSuffix(strings.TrimPrefix(name, prefix), ".tmp")) {
			continue
		}
		lock := flock.New(filepath.Join(d.Path, name, "lock"))
		if free, _ := lock.TryLock(); free { // One that cannot be locked is not known to be abandoned.
			err = errors.Join(err, lock.Unlock(), os.RemoveAll(filepath.Join(d.Path, name)))
		}
	}
	return err
}

// Locate is the path of a file in the folder. Names use forward slashes.
func (d *Dir) Locate(name string) string { return filepath.Join(d.Path, filepath.FromSlash(name)) }

// Check refuses names that belong to an input, or are taken by files that skewscope did not write.
func (d *Dir) Check(names ...string) error {
	for _, name := range names {
		if err := d.inputs.Check(d.Locate(name)); err != nil {
			return err
		}
		if ours, err := d.replaceable(name); err != nil {
			return err
		} else if !ours {
			return fmt.Errorf("%s was not written by skewscope, or was changed since; move it or choose a different --out", d.Locate(name))
		}
	}
	return nil
}

func (d *Dir) replaceable(name string) (bool, error) {
	info, err := os.Lstat(d.Locate(name))
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	} else if err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	known := d.written[name]
	for _, m := range d.earlier {
		known = slices.Concat(known, m[name])
	}
	if len(known) == 0 {
		return false, nil
	}
	hash, err := hashFile(d.Locate(name))
	return slices.Contains(known, hash), err
}

// CheckAll refuses a folder that holds anything but output of the given kind, since a reader would take it for part
// of the table.
func (d *Dir) CheckAll(kindPrefix string) error {
	var names []string
	err := fs.WalkDir(os.DirFS(d.Path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case strings.HasPrefix(entry.Name(), prefix) && entry.IsDir():
			return fs.SkipDir
		case !entry.IsDir() && !strings.HasPrefix(entry.Name(), prefix):
			names = append(names, name)
		}
		return nil
	})
	if err := cmp.Or(err, d.refresh()); err != nil {
		return err
	}
	for kind, m := range d.earlier {
		if !strings.HasPrefix(kind, kindPrefix) && slices.ContainsFunc(names, func(name string) bool { return m[name] != nil }) {
			return fmt.Errorf("%s holds the output of another command; choose a different --out", d.Path)
		}
	}
	return d.Check(names...)
}

// refresh learns what other processes have written. Each saves its manifest before it moves a file into place.
func (d *Dir) refresh() error {
	all, err := readManifests(d.Path)
	if mine, known := d.earlier[d.kind]; err == nil && (known || len(d.written) > 0) {
		all[d.kind] = mine
	}
	d.earlier = all
	return err
}

// A File is being staged.
type File struct {
	Size int64

	buf  *bufio.Writer
	dir  *Dir
	name string
	file *os.File
	hash *xxh3.Hasher
}

// Create stages a file, which must be closed.
func (d *Dir) Create(name string) (*File, error) {
	if !filepath.IsLocal(name) {
		return nil, fmt.Errorf("%q is not a usable file name", name)
	}
	if err := d.inputs.Check(d.Locate(name)); err != nil {
		return nil, err
	}
	d.mu.Lock()
	d.serial++
	temp := filepath.Join(d.staging, strconv.Itoa(d.serial))
	d.mu.Unlock()
	file, err := os.Create(temp)
	if err != nil {
		return nil, err
	}
	hash := xxh3.New()
	return &File{0, bufio.NewWriterSize(io.MultiWriter(file, hash), 64<<10), d, name, file, hash}, nil
}

func (f *File) Write(data []byte) (int, error) {
	n, err := f.buf.Write(data)
	f.Size += int64(n)
	return n, err
}

// Close makes the file part of the next commit.
func (f *File) Close() error {
	if err := errors.Join(f.buf.Flush(), f.file.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", f.dir.Locate(f.name), err)
	}
	f.dir.mu.Lock()
	defer f.dir.mu.Unlock()
	if f.dir.staged[f.name] != nil {
		return fmt.Errorf("two outputs are both named %s", f.dir.Locate(f.name))
	}
	f.dir.staged[f.name], f.dir.temps[f.name] = []string{hexHash(f.hash)}, f.file.Name()
	return nil
}

// Write stages a whole file.
func (d *Dir) Write(name string, data []byte) error {
	f, err := d.Create(name)
	if err != nil {
		return err
	}
	_, _ = f.Write(data) // Close reports the error.
	return f.Close()
}

// Commit moves the staged files into place, or none of them if any would replace someone else's.
func (d *Dir) Commit() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	names := slices.Sorted(maps.Keys(d.staged))
	if err := cmp.Or(d.refresh(), d.Check(names...)); err != nil {
		return err
	}
	// Both old and new hashes are recorded first, so that a crash between two renames disowns nothing.
	if err := d.save(union(d.earlier[d.kind], d.written, d.staged)); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.MkdirAll(filepath.Dir(d.Locate(name)), 0o777); err != nil {
			return err
		}
		if err := os.Rename(d.temps[name], d.Locate(name)); err != nil {
			return err
		}
		d.written[name] = d.staged[name]
		delete(d.staged, name)
	}
	return nil
}

// Prune removes the files, left by earlier output, that stale picks and that this output has not written again.
// Those that the command reads stay.
func (d *Dir) Prune(stale func(kind, name string) bool) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for kind, m := range d.earlier {
		before := len(m)
		for name := range m {
			if d.written[name] == nil && (!stale(kind, name) || d.inputs.Check(d.Locate(name)) != nil) {
				continue
			}
			if err := d.discard(name); err != nil {
				return err
			}
			delete(m, name)
		}
		if kind != d.kind && len(m) == 0 && before > 0 {
			if err := os.Remove(manifestPath(d.Path, kind)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	if len(d.written) == 0 {
		return nil
	}
	return d.save(union(d.earlier[d.kind], d.written))
}

func (d *Dir) discard(name string) error {
	if d.written[name] != nil || !filepath.IsLocal(name) {
		return nil
	}
	if ours, err := d.replaceable(name); err != nil || !ours {
		return err
	}
	if err := os.Remove(d.Locate(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := filepath.Dir(name); dir != "." && os.Remove(d.Locate(dir)) == nil; dir = filepath.Dir(dir) {
	}
	return nil
}

// Has reports whether output of some kind has been committed to the folder, by any process.
func (d *Dir) Has(kind string) bool {
	_, err := os.Stat(manifestPath(d.Path, kind))
	return err == nil
}
