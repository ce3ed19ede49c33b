package fakespark

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Run is what the UI's REST API says of one query. Delete an entry from a map to have the UI drop it.
type Run struct {
	Script []string // the statements that it was recorded from
	Jobs   []Job
	Stages map[string]json.RawMessage   // the attempts, by stage id
	Tasks  map[string][]json.RawMessage // by stage id and attempt, as in "3/0"
	SQL    map[string]json.RawMessage   // the executed plan, by execution id
}

// A Job is one of a run's jobs. The server adds the tag that names its operation.
type Job struct {
	StageIDs            []int    `json:"stageIds"`
	NumCompletedIndices int      `json:"numCompletedIndices"`
	JobTags             []string `json:"jobTags"`
}

// LoadRun reads a recording.
func LoadRun(t testing.TB, path string) *Run {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	run := &Run{}
	require.NoError(t, json.Unmarshal(data, run))
	return run
}

type operation struct {
	tag string
	run *Run
}

// finish puts a query on the UI. One with no recording has a job with no stages.
func (s *Server) finish(r request, run *Run) {
	const tagFormat = "SparkConnect_OperationTag_User_%s_Session_%s_Operation_%s"
	tag := fmt.Sprintf(tagFormat, r.UserContext.UserID, r.SessionID, r.OperationID)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = append(s.finished, operation{tag, cmp.Or(run, &Run{Jobs: []Job{{}}})})
}

func (s *Server) newestFirst() []operation {
	s.mu.Lock()
	defer s.mu.Unlock()
	operations := slices.Clone(s.finished)
	slices.Reverse(operations)
	return operations
}

func (s *Server) restAPI() http.Handler {
	const root = "GET /api/v1/applications/" + App
	mux := http.NewServeMux()
	mux.HandleFunc(root+"/jobs", s.listJobs)
	mux.HandleFunc(root+"/stages/{id}", s.byID(func(run *Run) map[string]json.RawMessage { return run.Stages }))
	mux.HandleFunc(root+"/stages/{id}/{attempt}/taskList", s.listTasks)
	mux.HandleFunc(root+"/sql/{id}", s.byID(func(run *Run) map[string]json.RawMessage { return run.SQL }))
	return mux
}

func (s *Server) listJobs(w http.ResponseWriter, _ *http.Request) {
	jobs := []Job{}
	for _, op := range s.newestFirst() {
		for _, job := range op.run.Jobs {
			job.JobTags = append([]string{op.tag}, job.JobTags...)
			jobs = append(jobs, job)
		}
	}
	writeList(w, jobs)
}

func (s *Server) byID(entries func(*Run) map[string]json.RawMessage) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for _, op := range s.newestFirst() {
			if entry, ok := entries(op.run)[r.PathValue("id")]; ok {
				_, _ = w.Write(entry)
				return
			}
		}
		http.NotFound(w, r)
	}
}

func (s *Server) listTasks(w http.ResponseWriter, r *http.Request) {
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	length, _ := strconv.Atoi(cmp.Or(r.FormValue("length"), "20")) // Spark's default
	for _, op := range s.newestFirst() {
		if tasks, ok := op.run.Tasks[r.PathValue("id")+"/"+r.PathValue("attempt")]; ok {
			writeList(w, tasks[min(offset, len(tasks)):min(offset+length, len(tasks))])
			return
		}
	}
	writeList(w, []json.RawMessage{})
}

func writeList[T Job | json.RawMessage](w http.ResponseWriter, list []T) {
	if err := json.NewEncoder(w).Encode(list); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}
