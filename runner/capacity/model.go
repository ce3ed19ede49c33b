package capacity

import (
	"math"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/runner"
)

// A model is a strategy's stages, with each task's time parted by how it grows.
type model struct {
	stages   []stage
	reducers int
}

type stage struct {
	*runner.Stage
	tasks []task
	// Seconds before it starts: fixed ones, and those that grow with its broadcast.
	delay, broadcastDelay float64
}

type task struct {
	// Seconds that stay, or grow with: the reducer count, the task's input, that times its logarithm, the broadcast,
	// and both the input and the other side of a many-to-many join.
	fixed, blocks, linear, sorting, broadcast, quadratic float64

	rows, out, held float64 // without the broadcast
	exploded        float64 // the share of out that is quadratic
}

// sortDepth is 1 for a million rows.
func sortDepth(rows float64) float64 { return math.Log2(rows+2) / 20 }

func newModel(s *runner.Scenario, strategy *runner.Strategy, c *Cluster) *model {
	m := &model{reducers: s.Reducers}
	for i := range strategy.Stages {
		st := stage{Stage: &strategy.Stages[i], broadcastDelay: strategy.Stages[i].BroadcastSeconds}
		if c != nil {
			st.delay, st.broadcastDelay = c.Seconds[Stages], st.broadcastDelay+c.Seconds[BroadcastRows]*float64(st.BroadcastRows)
			if len(st.Inputs) == 0 {
				st.delay += c.Seconds[Queries]
			}
		}
		costs := c
		if s.Engine != runner.Local { // The tasks' times are Spark's already.
			costs = nil
		}
		for j := range st.Tasks {
			st.tasks = append(st.tasks, st.part(&st.Tasks[j], costs))
		}
		m.stages = append(m.stages, st)
	}
	return m
}

func (s *stage) part(t *runner.Task, c *Cluster) task {
	copied, joined := float64(s.BroadcastRows), float64(t.Work[runner.JoinedRows])
	p := task{rows: max(float64(t.RowsIn)-copied, 0), out: float64(t.RowsOut), held: float64(t.HeldBytes)}
	if copied > 0 {
		p.held = max(p.held-float64(s.BroadcastBytes), 0)
	}
	// A join makes more rows than it reads only from keys that repeat on both sides.
	excess := max(joined-max(float64(t.Work[runner.MergedRows]+t.Work[runner.ProbedRows]), p.rows)-copied, 0)
	if t.Work[runner.Groups] == 0 {
		p.exploded = text.Ratio(excess, joined)
	}
	if c != nil {
		p.price(amounts(s.Stage, t), c, text.Ratio(excess, joined))
		return p
	}
	if whole := p.rows + copied + excess; whole == 0 {
		p.fixed = t.Seconds
	} else {
		p.linear, p.broadcast, p.quadratic = t.Seconds*p.rows/whole, t.Seconds*copied/whole, t.Seconds*excess/whole
	}
	if t.Work[runner.SortedRows] > 0 {
		p.linear, p.sorting = 0, p.linear
	}
	return p
}

// amounts is a task's work in the units that a cluster has costs for.
func amounts(s *runner.Stage, t *runner.Task) map[runner.Unit]float64 {
	all := map[runner.Unit]float64{map[string]runner.Unit{runner.Map: MapTasks, runner.Reduce: ReduceTasks}[s.Kind]: 1}
	for unit, n := range t.Work {
		all[unit] = float64(n)
	}
	all[runner.SortedRows] *= sortDepth(all[runner.SortedRows])
	all[MissedRows] = all[runner.ProbedRows] * uncached(float64(s.BroadcastRows))
	return all
}

// uncached is roughly the share of lookups that miss the processor's cache, in a hash table of so many keys.
func uncached(keys float64) float64 { return keys / (keys + 100_000) }

func (p *task) price(work map[runner.Unit]float64, c *Cluster, excess float64) {
	for _, unit := range taskUnits {
		switch seconds := c.Seconds[unit] * work[unit]; unit {
		case MapTasks, ReduceTasks:
			p.fixed += seconds
		case runner.WrittenBlocks:
			p.blocks += seconds
		case runner.SortedRows:
			p.sorting += seconds
		case runner.JoinedRows, runner.GroupedRows:
			p.linear, p.quadratic = p.linear+seconds*(1-excess), p.quadratic+seconds*excess
		case runner.WrittenRows, runner.WrittenBytes:
			p.linear, p.quadratic = p.linear+seconds*(1-p.exploded), p.quadratic+seconds*p.exploded
		default:
			p.linear += seconds
		}
	}
}

// A grown stage has tasks that are longer by input, or more by copies.
type grown struct {
	*stage
	input, copies float64
}

// grow multiplies every table, with each key keeping its share. Map tasks multiply. Reduce tasks lengthen, by as much
// as the stages before them put out more.
func (m *model) grow(growth float64) []grown {
	stages, before, after := make([]grown, len(m.stages)), make([]float64, len(m.stages)), make([]float64, len(m.stages))
	for i := range m.stages {
		g := grown{&m.stages[i], 1, growth}
		if g.Kind == runner.Reduce {
			var was, is float64
			for _, input := range g.Inputs {
				was, is = was+before[input], is+after[input]
			}
			if g.input, g.copies = growth, 1; was > 0 {
				g.input = is / was
			}
		}
		for _, t := range g.tasks {
			before[i], after[i] = before[i]+t.out, after[i]+t.out*g.copies*g.input*(1+t.exploded*(growth-1))
		}
		stages[i] = g
	}
	return stages
}

// held is the bytes that the fullest task keeps, and that the largest broadcast takes.
func held(stages []grown, growth float64) (task, broadcast float64) {
	for _, g := range stages {
		broadcast = max(broadcast, float64(g.BroadcastBytes)*growth)
		for i := range g.tasks {
			task = max(task, g.tasks[i].held*g.input)
		}
	}
	return task, broadcast
}
