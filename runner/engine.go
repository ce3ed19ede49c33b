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
	Name() string
	// Run runs the plan once, from its files. It returns ErrOutOfMemory if a task does not fit.
	Run(ctx context.Context, job Job) (*Execution, error)
}

// Local is the name of the in-process engine.
const Local = "local"

// A Remote engine runs a job's SQL, and its rows stay where they are computed. Run gives no digest.
type Remote interface {
	Engine
	// Answer counts and digests a job's rows.
	Answer(ctx context.Context, job Job) (Answer, error)
	// Compare finds the rows that only one job gives, with a tolerance for doubles.
	Compare(ctx context.Context, first, second Job) (Difference, error)
	// CompareOrder says how the second job fails to give the order that the first asks for, if it does.
	// The two must have the same rows.
	CompareOrder(ctx context.Context, first, second Job) (problem string, err error)
}

// A Difference is the rows that two answers do not share.
type Difference struct {
	Only     [2]int64
	Examples []Example
}

// An Example is a row that one answer has more copies of.
type Example struct {
	Side   int    `json:"side"` // 0 for the first strategy's answer
	Copies int64  `json:"copies"`
	Row    string `json:"row"`
}

// ErrOutOfMemory is a result for one strategy, not a failure of the run.
var ErrOutOfMemory = mem.ErrLimit

// A Job is a plan and what it runs against.
type Job struct {
	Plan     plan.Node
	SQL      string // for a Remote engine: the plan as a script, or a script that has no plan
	Tables   map[string]*source.Source
	Target   target.Target
	Reducers int
	Mappers  int
	// Output, if set, is asked for a destination for each task that puts out rows of an answer.
	// Statements count the plan's outputs from 0. Tasks are numbered in their answer's order, and run side by side.
	Output func(statement, task int) (Output, error)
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

	Deviation    string // how the engine departed from the plan
	LoadsMissing string // why there are no stages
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
	// BroadcastRows and BroadcastBytes are what every task gets a copy of. Spark's figures have only the bytes.
	BroadcastRows  int64 `json:"broadcast_rows,omitempty"`
	BroadcastBytes int64 `json:"broadcast_bytes,omitempty"`
	// BroadcastSeconds is what Spark's driver took over the copy before any task could start. Here, tasks build their own.
	BroadcastSeconds float64 `json:"broadcast_seconds,omitempty"`
	Tasks            []Task  `json:"tasks"`
}

// Seconds adds up the tasks' times.
func (s *Stage) Seconds() (sum float64) {
	for i := range s.Tasks {
		sum += s.Tasks[i].Seconds
	}
	return sum
}

// Work counts what a task's operators did. Growth and a cluster's costs are worked out from it.
type Work map[Unit]int64

// A Unit is one kind of work.
type Unit string

// The units.
const (
	ScannedValues Unit = "scanned_values"
	ScannedBytes  Unit = "scanned_bytes"
	WrittenRows   Unit = "written_rows" // to a shuffle
	WrittenBytes  Unit = "written_bytes"
	WrittenBlocks Unit = "written_blocks" // one for each reducer
	ReadRows      Unit = "read_rows"      // from a shuffle
	ReadBytes     Unit = "read_bytes"
	GroupedRows   Unit = "grouped_rows"
	Groups        Unit = "groups"
	MergedRows    Unit = "merged_rows" // into a shuffled join
	ProbedRows    Unit = "probed_rows" // against a broadcast
	JoinedRows    Unit = "joined_rows" // out of any join
	SortedRows    Unit = "sorted_rows"
	WindowedRows  Unit = "windowed_rows"
)

// A Task is one unit of work. Seconds is timed, Start and Slot are modelled, and the rest is counted.
type Task struct {
	Index        int      `json:"index"` // of the map task or reducer; a split partition's tasks share one
	RowsIn       int64    `json:"rows_in"`
	BytesIn      int64    `json:"bytes_in"`
	RowsOut      int64    `json:"rows_out"`
	BytesOut     int64    `json:"bytes_out"`
	PeakBytes    int64    `json:"peak_bytes"`
	HeldBytes    int64    `json:"held_bytes"`              // of rows kept for a join, a sort or groups, without buffers
	SpilledBytes int64    `json:"spilled_bytes,omitempty"` // on Spark
	Work         Work     `json:"work,omitempty"`
	Seconds      float64  `json:"seconds"`
	Start        float64  `json:"start_seconds"`
	Slot         int      `json:"slot"`
	HotKeys      []string `json:"hot_keys,omitempty"`
}
