package table

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// SinkLogFolder is where Structured Streaming's file sink lists the files of each batch that it has committed.
const SinkLogFolder = "_spark_metadata"

// A sinkLog is the committed files of a sink.
type sinkLog struct {
	files map[string]bool // by their paths within the sink
	moved bool            // they were written somewhere else
}

func readSinkLog(dir string) (*sinkLog, error) {
	batches, err := sinkBatches(filepath.Join(dir, SinkLogFolder))
	if err != nil {
		return nil, err
	}
	written := map[string]bool{}
	for _, batch := range batches {
		if err := readSinkBatch(batch, written); err != nil {
			return nil, fmt.Errorf("%s: cannot read the streaming sink's log: %w", batch, err)
		}
	}
	log := &sinkLog{files: map[string]bool{}}
	depth := partitionDepth(dir, written)
	for path := range written {
		name := lastSegments(path, depth+1)
		if len(log.files) == 0 { // All were written to one place, so any of them tells.
			log.moved = !sameFolder(strings.TrimSuffix(strings.TrimPrefix(path, "file:"), filepath.ToSlash(name)), dir)
		}
		log.files[name] = true
	}
	return log, nil
}

var sinkBatchName = regexp.MustCompile(`^(\d{1,18})(\.compact)?$`)

// sinkBatches lists the last compacted batch, which repeats all before it, and every batch since.
func sinkBatches(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	names := map[int64]string{}
	first, last := int64(0), int64(-1)
	for _, entry := range entries {
		m := sinkBatchName.FindStringSubmatch(entry.Name())
		if m == nil {
			continue
		}
		id, _ := strconv.ParseInt(m[1], 10, 64) // The pattern allows only digits.
		names[id], last = entry.Name(), max(last, id)
		if m[2] != "" {
			first = max(first, id)
		}
	}
	var batches []string
	for id := first; id <= last; id++ {
		if names[id] == "" {
			return nil, fmt.Errorf("%s: the streaming sink's log lacks batch %d, so its committed files are not known", folder, id)
		}
		batches = append(batches, filepath.Join(folder, names[id]))
	}
	return batches, nil
}

// readSinkBatch reads a line with the version, and then a JSON object for each file.
func readSinkBatch(batch string, written map[string]bool) error {
	file, err := os.Open(batch)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewReader(file)
	version, _ := lines.ReadString('\n') // A batch with no files ends here.
	if strings.TrimSpace(version) != "v1" {
		return errors.New("it does not start with v1, the only known version")
	}
	for entries := json.NewDecoder(lines); ; {
		var entry struct{ Path, Action string }
		if err := entries.Decode(&entry); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		path, err := url.PathUnescape(entry.Path)
		switch {
		case err != nil:
			return err
		case entry.Action == "delete":
			delete(written, path)
		case len(written) >= MaxFiles:
			return fmt.Errorf("more than the limit of %d files", MaxFiles)
		default:
			written[path] = true
		}
	}
}

// partitionDepth is how many folders lie between the sink and its files. The log has the full paths at which they were
// written, and the sink may have been copied since, or may itself be named like a partition.
func partitionDepth(dir string, written map[string]bool) (most int) {
	for path := range written {
		segments := strings.Split(path, "/")
		for depth := 0; depth == 0 || depth < len(segments) && strings.Contains(segments[len(segments)-1-depth], "="); depth++ {
			if exists(filepath.Join(dir, lastSegments(path, depth+1))) {
				return depth
			}
			most = max(most, depth)
		}
	}
	return most
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func lastSegments(path string, n int) string {
	segments := strings.Split(path, "/")
	return filepath.Join(segments[max(len(segments)-n, 0):]...)
}
