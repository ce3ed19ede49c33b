package runner

import (
	"context"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/source"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// An Engine runs plans.
type Engine interface {
	// Run runs the plan once, from its files. It returns ErrOutOfMemory if a task does not fit.
	Run(ctx context.Context, job Job) (*Execution, error)
}

// ErrOutOfMemory is a result for one strategy, not a failure of the run.
var ErrOutOfMemory = mem.ErrLimit

// A Job is a plan and what it runs against.
type Job struct {
	Plan     plan.Node
	Tables   map[string]*source.Source
	Target   target.Target
	Reducers int
	Mappers  int
	// Output, if set, is asked for a destination for each task that puts out rows of the answer.
	// Tasks are numbered in the answer's order, and run side by side.
	Output func(task int) (Output, error)
}

// An Output takes one task's rows.
type Output interface {
	Write(*batch.Batch) error
	Close() error
}

// An Execution is what one run of a plan counted and timed.
type Execution struct {
	Rows        int64
	Digest      string
	WallSeconds float64
	Stages      []Stage
}

// The kinds of stage.
const (
	Map    = "map"
	Reduce = "reduce"
)

// A Stage is tasks that can run side by side. It follows the stages that it reads.
type Stage struct {
	Name      string   `json:"name"`
	Kind      string   `json:"kind"`
	Inputs    []int    `json:"inputs"`         // positions of earlier stages
	Keys      []string `json:"keys,omitempty"` // what a reduce stage's rows were hashed by
	Shuffle   bool     `json:"shuffle"`        // its output goes to another stage
	WorstRows int64    `json:"worst_rows"`
	Imbalance float64  `json:"imbalance"` // WorstRows over the mean task's
	Tasks     []Task   `json:"tasks"`
}

// A Task is one unit of work. Seconds is timed, Start and Slot are modelled, and the rest is counted.
type Task struct {
	Index     int      `json:"index"` // of the map task or reducer; a split partition's tasks share one
	RowsIn    int64    `json:"rows_in"`
	BytesIn   int64    `json:"bytes_in"`
	RowsOut   int64    `json:"rows_out"`
	BytesOut  int64    `json:"bytes_out"`
	PeakBytes int64    `json:"peak_bytes"`
	Seconds   float64  `json:"seconds"`
	Start     float64  `json:"start_seconds"`
	Slot      int      `json:"slot"`
	HotKeys   []string `json:"hot_keys,omitempty"`
}
