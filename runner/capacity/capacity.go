// Package capacity works out, from stored results, how a job's time depends on the cluster and on the data's size.
package capacity

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/skewscope/skewscope/internal/parallel"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/runner"
)

// Format is the version of a Plan's JSON and of cluster.yaml.
const Format = 1

// Defaults and limits.
const (
	DefaultTaskMemory = 2 << 30
	MaxGrowth         = 1e6
	MaxValues         = 100 // in a list of slots or of growths

	// Times within this factor count as equal, so that the cheaper choice is taken.
	nearly = 1.05
)

// Options are a planner's questions. The zero value asks about a range of sizes, with no deadline and no price.
type Options struct {
	Slots      []int
	Growth     []float64
	Deadline   float64 // in seconds
	Price      float64 // of a slot for an hour
	TaskMemory int64
	Cluster    *Cluster
}

// What a scenario's times are in terms of.
const (
	Relative   = "relative"   // the executor's own speed, which is no cluster's
	Measured   = "measured"   // task times from Spark
	Calibrated = "calibrated" // a Cluster's costs
)

// A Plan is the answers. Every figure in it is modelled.
type Plan struct {
	Format     int         `json:"format"`
	Deadline   float64     `json:"deadline_seconds,omitempty"`
	Price      float64     `json:"price,omitempty"`
	TaskMemory int64       `json:"task_memory"`
	Cluster    *Cluster    `json:"cluster,omitempty"`
	Scenarios  []*Scenario `json:"scenarios"`
}

// A Scenario has the strategies that finished.
type Scenario struct {
	Name        string      `json:"name"`
	Basis       string      `json:"basis"`
	Recommended string      `json:"recommended"`
	Verdict     []string    `json:"verdict"`
	Strategies  []*Strategy `json:"strategies"`
}

// A Strategy is one strategy's outlook.
type Strategy struct {
	Name     string `json:"name"`
	SameAs   string `json:"same_as,omitempty"`
	Unusable bool   `json:"unusable,omitempty"` // its answer is wrong or unsafe, or the target cannot run it
	MinSlots *int   `json:"min_slots"`          // at the first growth
	// The growths at which the fullest task, and the largest broadcast, fill a task's memory. Null if none does.
	TaskLimit      *float64  `json:"task_memory_growth"`
	BroadcastLimit *float64  `json:"broadcast_memory_growth"`
	Outlooks       []Outlook `json:"growths"`
	Points         []Point   `json:"points"`
}

// An Outlook is a strategy at one growth.
type Outlook struct {
	Growth float64 `json:"growth"`
	// Floor is the time on any number of slots. UsefulSlots come within 5% of it.
	Floor       float64  `json:"floor_seconds"`
	FloorTask   string   `json:"floor_task"`
	FloorKeys   []string `json:"floor_keys,omitempty"`
	UsefulSlots int      `json:"useful_slots"`
	MinSlots    *int     `json:"min_slots"`
	// Sized is the job on MinSlots or, if there is no such cluster, on UsefulSlots. BestReducers is for that size.
	Sized        Point `json:"sized"`
	BestReducers *int  `json:"best_reducers"`
	Fits         bool  `json:"fits_memory"`
}

// A Point is the job on one cluster.
type Point struct {
	Slots       int      `json:"slots"`
	Growth      float64  `json:"growth"`
	Seconds     float64  `json:"seconds"`
	Utilisation float64  `json:"utilisation"`
	Cost        *float64 `json:"cost,omitempty"`
}

// Check fills in the defaults, and refuses values past the limits.
func (o *Options) Check() error {
	if len(o.Growth) == 0 {
		o.Growth = []float64{1, 2, 10, 100}
	}
	o.TaskMemory = cmp.Or(o.TaskMemory, DefaultTaskMemory)
	err := text.Within("the length of a list", max(len(o.Slots), len(o.Growth)), 1, MaxValues)
	for _, slots := range o.Slots {
		err = cmp.Or(err, text.Within("a number of slots", slots, 1, runner.MaxSlots))
	}
	if slices.ContainsFunc(o.Growth, func(g float64) bool { return !(g > 0 && g <= MaxGrowth) }) {
		return fmt.Errorf("a growth must be above 0 and at most %s", text.Comma(int(MaxGrowth)))
	}
	return err
}

// New answers the questions for every strategy of the results.
func New(ctx context.Context, results *runner.Results, opts Options) (*Plan, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	plan := &Plan{Format: Format, Deadline: opts.Deadline, Price: opts.Price, TaskMemory: opts.TaskMemory, Cluster: opts.Cluster}
	for _, s := range results.Scenarios {
		if s.LoadsMissing != "" {
			return nil, fmt.Errorf("%s has no task times, as Spark's UI could not be read; run it again with --spark-ui", s.Name)
		}
		out := &Scenario{Name: s.Name, Basis: basis(s, opts.Cluster), Recommended: s.Recommended, Strategies: []*Strategy{}}
		for _, st := range s.Strategies {
			if len(st.Stages) == 0 {
				continue
			}
			strategy, err := opts.strategy(ctx, s, st)
			if err != nil {
				return nil, err
			}
			out.Strategies = append(out.Strategies, strategy)
		}
		out.Verdict, plan.Scenarios = plan.verdict(out, s), append(plan.Scenarios, out)
	}
	return plan, nil
}

func basis(s *runner.Scenario, c *Cluster) string {
	switch {
	case s.Engine != runner.Local:
		return Measured
	case c != nil:
		return Calibrated
	}
	return Relative
}

func (o *Options) strategy(ctx context.Context, s *runner.Scenario, st *runner.Strategy) (*Strategy, error) {
	m := newModel(s, st, o.Cluster)
	out := &Strategy{Name: st.Name, SameAs: st.SameAs, Unusable: !st.Usable(), Outlooks: make([]Outlook, len(o.Growth))}
	out.TaskLimit, out.BroadcastLimit = m.memoryLimits(float64(o.TaskMemory))
	curves := make([][]Point, len(o.Growth))
	err := parallel.Each(ctx, 0, len(o.Growth), func(_ context.Context, _, i int) error {
		j := m.job(o.Growth[i], m.reducers)
		out.Outlooks[i] = o.outlook(m, j, o.Growth[i])
		slots := o.Slots
		if len(slots) == 0 {
			slots = ladder(max(2*out.Outlooks[i].UsefulSlots, s.Slots))
		}
		for _, n := range slots {
			curves[i] = append(curves[i], o.point(j, o.Growth[i], n))
		}
		return nil
	})
	out.MinSlots, out.Points = out.Outlooks[0].MinSlots, slices.Concat(curves...)
	return out, err
}

// ladder doubles from 1 until it reaches most.
func ladder(most int) []int {
	slots := []int{1}
	for n := 1; n < min(most, runner.MaxSlots); n *= 2 {
		slots = append(slots, min(2*n, runner.MaxSlots))
	}
	return slots
}

func (o *Options) point(j *job, growth float64, slots int) Point {
	p := Point{Slots: slots, Growth: growth, Seconds: j.seconds(slots)}
	if p.Utilisation = min(text.Ratio(j.work, p.Seconds*float64(slots)), 1); o.Price > 0 {
		p.Cost = new(o.Price * float64(slots) * p.Seconds / 3600)
	}
	return p
}

func (o *Options) outlook(m *model, j *job, growth float64) Outlook {
	floor, stage, task := j.floor()
	out := Outlook{Growth: growth, Floor: floor, UsefulSlots: cmp.Or(j.fewestSlots(nearly*floor, 0.01), runner.MaxSlots)}
	if s := m.stages[stage]; len(s.Tasks) > 0 {
		out.FloorTask, out.FloorKeys = fmt.Sprintf("%s task %d", s.Kind, s.Tasks[task].Index), s.Tasks[task].HotKeys
	}
	slots := out.UsefulSlots
	if o.Deadline > 0 {
		if fewest := j.fewestSlots(o.Deadline, 0); fewest > 0 {
			slots, out.MinSlots = fewest, &fewest
		}
	}
	out.Sized = o.point(j, growth, slots)
	out.BestReducers = m.bestReducers(growth, out.Sized)
	fullest, broadcast := held(m.grow(growth), growth)
	out.Fits = max(fullest, broadcast) <= float64(o.TaskMemory)
	return out
}

// bestReducers keeps the count as it is unless another is clearly faster, and then takes the smallest such.
func (m *model) bestReducers(growth float64, now Point) *int {
	if !slices.ContainsFunc(m.stages, func(s stage) bool { return m.hashed(&s) }) {
		return nil
	}
	best, least := m.reducers, now.Seconds
	for _, perSlot := range []float64{0.5, 1, 2, 4, 8} {
		reducers := int(min(math.Ceil(perSlot*float64(now.Slots)), target.MaxReducers))
		if seconds := m.job(growth, reducers).seconds(now.Slots); nearly*seconds < least {
			best, least = reducers, seconds
		}
	}
	return &best
}

func (m *model) memoryLimits(memory float64) (task, broadcast *float64) {
	if _, bytes := held(m.grow(1), 1); bytes > 0 {
		broadcast = new(memory / bytes)
	}
	fits := func(growth float64) bool {
		bytes, _ := held(m.grow(growth), growth)
		return bytes <= memory
	}
	if lo, hi := 1e-3, 1e12; !fits(hi) {
		for hi > 1.001*lo {
			if middle := math.Sqrt(lo * hi); fits(middle) {
				lo = middle
			} else {
				hi = middle
			}
		}
		task = &lo
	}
	return task, broadcast
}

// Forecast is a strategy's time on a calibrated cluster.
func (c *Cluster) Forecast(s *runner.Scenario, st *runner.Strategy, growth float64, slots int) float64 {
	return newModel(s, st, c).job(growth, s.Reducers).seconds(slots)
}
