package connect

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAddresses(t *testing.T) {
	a, err := parseAddress("sc://example.com/;token=abc==;X-Cluster=a%20b")
	require.NoError(t, err)
	assert.Equal(t, "sc://example.com:15002", a.String())
	assert.Equal(t, map[string]string{"authorization": "Bearer abc==", "x-cluster": "a b"}, a.headers)
	assert.True(t, a.secure)
	for _, bad := range []string{"http://h/;token=hidden", "sc://u:hidden@h", "sc://h/?token=hidden", "sc://h:x/;token=hidden", "sc://h/;hidden"} {
		_, err := parseAddress(bad)
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "hidden")
	}
}

// fakeUI lags, and has a stage of 4,500 tasks whose first ten ran again in a second attempt.
func fakeUI(t *testing.T, retained int) *UI {
	mux, asked := http.NewServeMux(), 0
	mux.HandleFunc("/api/v1/applications/app/jobs", func(w http.ResponseWriter, _ *http.Request) {
		asked++
		jobs := []Job{{JobTags: []string{"other"}}, {StageIDs: []int{1}, JobTags: []string{"op_mine"}}, {StageIDs: []int{1, 2}, JobTags: []string{"op_mine"}}, {JobTags: []string{"op_later"}}}
		assert.NoError(t, json.NewEncoder(w).Encode(jobs[:min(asked+1, 4)]))
	})
	mux.HandleFunc("/api/v1/applications/app/stages/{id}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{"1": `[{"attemptId":0,"numCompletedIndices":4500},{"attemptId":1,"numCompletedIndices":10}]`, "2": `[{"status":"SKIPPED"}]`}[r.PathValue("id")])
	})
	mux.HandleFunc("/api/v1/applications/app/stages/1/{attempt}/taskList", func(w http.ResponseWriter, r *http.Request) {
		number := func(s string) int { n, _ := strconv.Atoi(s); return n }
		attempt, offset, tasks := number(r.PathValue("attempt")), number(r.FormValue("offset")), []Task{}
		for i := offset; i < min([]int{retained, 10}[attempt], offset+number(r.FormValue("length"))); i++ {
			tasks = append(tasks, Task{PartitionID: i, Duration: int64(attempt)})
		}
		assert.NoError(t, json.NewEncoder(w).Encode(tasks))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	ui, err := NewUI(server.URL)
	require.NoError(t, err)
	ui.App = "app"
	return ui
}

func TestLagPagingRetriesAndSkippedStages(t *testing.T) {
	ui := fakeUI(t, 4500)
	jobs, err := ui.Jobs(t.Context(), "mine", "later")
	require.NoError(t, err)
	assert.Len(t, jobs, 2)

	stage, err := ui.Stage(t.Context(), 1)
	require.NoError(t, err)
	require.Len(t, stage.Tasks, 4500)
	assert.Equal(t, []int64{1, 0}, []int64{stage.Tasks[9].Duration, stage.Tasks[10].Duration})

	skipped, err := ui.Stage(t.Context(), 2)
	require.NoError(t, err)
	assert.Empty(t, skipped.Tasks)

	_, err = fakeUI(t, 3000).Stage(t.Context(), 1)
	assert.ErrorContains(t, err, "dropped some tasks")
}
