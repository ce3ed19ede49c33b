package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/profile"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/capacity"
	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/synth"
)

const (
	format1Dir = "testdata/format1"
	writtenIn  = "/tmp/example" // the folder that the stored files name
)

// A rewriter reads a file as the commands do, and marshals what it read.
type rewriter func(t *testing.T, path string) []byte

func rewriteWith[T any](read func(path string) (T, error), marshal func(any) ([]byte, error)) rewriter {
	return func(t *testing.T, path string) []byte {
		value, err := read(path)
		require.NoError(t, err)
		data, err := marshal(value)
		require.NoError(t, err)
		return data
	}
}

func readScenario(path string) (*scenarios.Scenario, error) { return scenarios.Load(path, nil) }

func readSpec(path string) (*synth.Spec, error) { return synth.Load(path, nil) }

var format1Rewriters = map[string]rewriter{
	"results.json":          rewriteWith(runner.Read, json.Marshal),
	"results-sweep.json":    rewriteWith(runner.Read, json.Marshal),
	"profile.json":          rewriteWith(profile.Read, json.Marshal),
	"profile-redacted.json": rewriteWith(profile.Read, json.Marshal),
	"cluster.yaml":          rewriteWith(capacity.ReadCluster, yaml.Marshal),
	"scenario.yaml":         rewriteWith(readScenario, yaml.Marshal),
	"shown.yaml":            rewriteWith(readScenario, yaml.Marshal),
	"spec.yaml":             rewriteWith(readSpec, yaml.Marshal),
}

// A later release may add fields to what it reads, but it may not lose or change one.
func TestFormat1FilesOpenWhole(t *testing.T) {
	files := testkit.Files(t, format1Dir)
	delete(files, "README.md")
	require.Equal(t, slices.Sorted(maps.Keys(format1Rewriters)), slices.Sorted(maps.Keys(files)))
	for name, rewrite := range format1Rewriters {
		t.Run(name, func(t *testing.T) {
			flatten := flattenYAML
			if filepath.Ext(name) == ".json" {
				flatten = flattenJSON
			}
			stored := flatten(t, []byte(files[name]))
			read := flatten(t, rewrite(t, filepath.Join(format1Dir, name)))
			require.Contains(t, stored, ".format")
			for _, path := range slices.Sorted(maps.Keys(stored)) {
				value, kept := read[path]
				if assert.True(t, kept, "%s is lost", path) {
					assert.Equal(t, stored[path], value, path)
				}
			}
		})
	}
}

func TestFormat1FilesWorkInCommands(t *testing.T) {
	files := testkit.Files(t, format1Dir)
	params := scripts("testdata/format1-commands")
	params.Setup = func(env *testscript.Env) error {
		for name, contents := range files {
			// advise writes whole paths, and this script's tables are in its own folder.
			if name == "scenario.yaml" {
				contents = strings.ReplaceAll(contents, writtenIn, filepath.ToSlash(env.WorkDir))
			}
			if err := os.WriteFile(filepath.Join(env.WorkDir, name), []byte(contents), 0o666); err != nil {
				return err
			}
		}
		return nil
	}
	testscript.Run(t, params)
}
