package scenarios

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/keys"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/profile"
)

// A hotSet is the keys that a fix treats apart.
type hotSet struct {
	keys   []batch.Tuple
	nulls  bool
	labels []string
	factor float64 // the heaviest one's work over a reducer's even share
}

func (h *hotSet) empty() bool { return len(h.keys) == 0 && !h.nulls }

// consider adds a key, or NULL if key is nil, when it alone is more work than a reducer's even share.
func (p *planner) consider(h *hotSet, key batch.Tuple, label string, rows, work int64, fair float64) {
	const fewest = 10
	hot := float64(work) > fair && rows >= fewest
	if limit := int64(p.Settings.HotRows); limit > 0 {
		hot = rows > limit
	}
	if !hot {
		return
	}
	if h.nulls = h.nulls || key == nil; key != nil {
		h.keys = append(h.keys, key)
	}
	h.factor, h.labels = max(h.factor, float64(work)/fair), append(h.labels, fmt.Sprintf("%s (%s)", label, text.Plural(rows, "row")))
}

func (p *planner) hotKeysOf(k *profile.Key) (h hotSet) {
	if k == nil {
		return h
	}
	for _, c := range append([]profile.Count{k.NullPile}, k.Heaviest...) {
		p.consider(&h, c.Key, c.Label, c.Count, c.Count, k.Fair())
	}
	return h
}

func (p *planner) noteHot(h hotSet) {
	const listed = 10
	if len(h.labels) > listed {
		h.labels = append(h.labels[:listed:listed], text.Comma(len(h.labels)-listed)+" more")
	}
	if h.empty() {
		p.note("The profile shows no key that this fix would move.")
	} else {
		p.note("Measured hot keys: %s.", text.List(h.labels))
	}
}

// listed is true where the key is one of the hot values. It is nil if there are none.
func (h *hotSet) listed(key []batch.Field) expr.Expr {
	if len(h.keys) == 0 {
		return nil
	}
	return expr.In{Args: expr.Refs(key), Keys: h.keys}
}

// has is listed, or NULL if NULL is hot.
func (h *hotSet) has(key []batch.Field) expr.Expr {
	if !h.nulls {
		return h.listed(key)
	}
	return expr.Or(expr.AnyNull(expr.Refs(key)), h.listed(key))
}

// salts cuts the heaviest key into pieces of half an even share. It is prime, because Hive's hash keeps patterns.
func (p *planner) salts(factor float64) int {
	if p.Settings.Salts > 0 {
		return int(p.Settings.Salts)
	}
	n := int(min(math.Ceil(2*factor), MaxSalts))
	for !big.NewInt(int64(n)).ProbablyPrime(0) {
		n++
	}
	return n
}

// salt is a number below n that comes from a row's own values, so that a retried task sends each row where it went
// before. The table must be read with in.salt.
func (p *planner) salt(in *input, key []batch.Field, n int) (_ expr.Expr, err error) {
	if in.salt == nil {
		if in.salt, err = p.saltColumns(in, key); err != nil {
			return nil, err
		}
	}
	p.note("The salt has %d values, from a hash of %s.", n, strings.Join(batch.Names(in.storedAs(in.salt...)), ", "))
	return expr.Named("salt", expr.Bucket{Args: expr.Refs(in.salt), N: n}), nil
}

// saltColumns picks a few columns that tell apart rows with the same key, and prefers those that are read anyway.
func (p *planner) saltColumns(in *input, key []batch.Field) (chosen []batch.Field, err error) {
	for _, name := range p.Settings.SaltBy {
		if f, missing := in.find(name); missing == nil {
			chosen = append(chosen, f)
		} else if _, _, err := resolve(name, p.inputs); err != nil {
			return nil, fmt.Errorf("salt_by: %w", err)
		}
	}
	const mostCandidates, mostChosen = 64, 3
	readable := slices.DeleteFunc(slices.Clone(in.fields), func(f batch.Field) bool {
		return in.src.Columns[in.src.Position(in.storedAs(f)[0].Name)].Obstacle(p.Target).Blocks()
	})
	candidates := without(union(ofType(in.used, batch.Type.Single), readable), key)
	if candidates = candidates[:min(len(candidates), mostCandidates)]; len(candidates) == 0 {
		return nil, skip("the table has no column besides the key to take a repeatable salt from")
	} else if len(chosen) > 0 {
		return chosen, nil
	}
	head, err := p.head(in, union(key, candidates))
	if err != nil {
		return nil, err
	}
	for start := head.distinct(key); len(chosen) < mostChosen; {
		base := head.distinct(union(key, chosen))
		best, most := candidates[0], 0
		for _, f := range without(candidates, chosen) {
			if gain := (head.distinct(append(union(key, chosen), f)) - base) << batch.Bit(slices.Contains(in.used, f)); gain > most {
				best, most = f, gain
			}
		}
		if len(chosen) > 0 && (most == 0 || 4*(base-start) > head.Len-start) {
			break
		}
		chosen = append(chosen, best)
	}
	return chosen, nil
}

// A head is a few rows from across a table.
type head struct {
	*batch.Batch
	fields []batch.Field
}

func (p *planner) head(in *input, fields []batch.Field) (head, error) {
	src, stored := in.src, in.storedAs(fields...)
	if slices.ContainsFunc(stored, src.Computed) { // It may fail on rows that the filter leaves out.
		var err error
		if src, err = p.filtered(in); err != nil {
			return head{}, err
		}
	}
	rows, err := src.Head(p.ctx, stored)
	return head{rows, fields}, err
}

func (h head) distinct(fields []batch.Field) int {
	table := keys.NewTable(batch.Types(fields), nil)
	table.Insert(new(batch.Batch).Pick(h.Batch, batch.Positions(h.fields, fields)))
	return table.Len()
}
