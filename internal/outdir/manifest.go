package outdir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// prefix starts with a dot so that Spark, Hive and skewscope pass over these files when they read a table.
const prefix = ".skewscope-"

// A manifest gives, for each file, the hashes that show it to be skewscope's own.
type manifest map[string][]string

func manifestPath(dir, kind string) string { return filepath.Join(dir, prefix+kind+".json") }

func readManifests(dir string) (map[string]manifest, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	all := map[string]manifest{}
	for _, entry := range entries {
		kind := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), prefix), ".json")
		if prefix+kind+".json" != entry.Name() {
			continue
		}
		var m manifest
		data, err := os.ReadFile(manifestPath(dir, kind))
		if err == nil {
			err = json.Unmarshal(data, &m)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // Another shard may have just removed it.
			return nil, fmt.Errorf("%s: %w", manifestPath(dir, kind), err)
		}
		all[kind] = m
	}
	return all, nil
}

func union(manifests ...manifest) manifest {
	all := manifest{}
	for _, m := range manifests {
		for name, hashes := range m {
			all[name] = slices.Compact(append(all[name], hashes...))
		}
	}
	return all
}

func (d *Dir) save(m manifest) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	temp := filepath.Join(d.staging, "manifest")
	if err := os.WriteFile(temp, data, 0o666); err != nil {
		return err
	}
	return os.Rename(temp, manifestPath(d.Path, d.kind))
}

func hexHash(h *xxh3.Hasher) string { return fmt.Sprintf("%016x", h.Sum64()) }

func hashFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, f)
	return hexHash(hash), err
}

// IsOutput reports whether dir holds results or a profile that skewscope wrote. Tables that it wrote are not that.
func IsOutput(dir string) bool {
	return slices.ContainsFunc([]string{"results", "profile"}, func(kind string) bool {
		_, err := os.Stat(manifestPath(dir, kind))
		return err == nil
	})
}
