package table

import (
	"fmt"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/parquetio"
	"github.com/skewscope/skewscope/internal/target"
)

// An Obstacle is what stops an engine from reading a column that skewscope reads.
type Obstacle struct {
	Reason string // as a sentence's clause; empty if there is no obstacle
	// Declarable means that the engine does read the column once its type is declared, though it cannot work that out.
	Declarable bool
	// WholeTable means that Spark fails on it while it works out the schema, even if the query does not use the column.
	WholeTable bool
}

// Blocks reports whether no query can read the column.
func (o Obstacle) Blocks() bool { return o.Reason != "" && !o.Declarable }

// Obstacle is the worst one that Spark 4.1 or Hive 2.3 meets in a column.
func (c *Column) Obstacle(engine target.Target) Obstacle {
	var o Obstacle
	switch {
	case !engine.IsSpark() && (c.Type.Collation != 0 || c.ICUCollation != ""):
		o.Reason = "has a collation"
	case !engine.IsSpark() && c.Type.Kind == batch.Time:
		o.Reason = "has the type TIME"
	case c.Nested == "":
		o = shapeObstacle(&c.Shape, c.Type, engine)
	default:
		o = shapeObstacle(&c.Shape, c.Shape.Type(), engine)
	}
	switch {
	case o.Declarable:
		o.Reason = fmt.Sprintf("column %s %s, which %s reads only if the schema is declared", c.Name, o.Reason, engine.Engine())
	case o.Reason != "":
		o.Reason = fmt.Sprintf("column %s %s, which %s cannot read", c.Name, o.Reason, engine.Engine())
	}
	return o
}

func shapeObstacle(s *parquetio.Shape, as batch.Type, engine target.Target) (worst Obstacle) {
	if s.Mixed {
		return Obstacle{Reason: "is nested differently in different files"}
	}
	consider := func(o Obstacle) {
		if worst.Reason == "" || o.Blocks() && !worst.Blocks() {
			worst = o
		}
	}
	for _, part := range s.Parts {
		consider(shapeObstacle(part, part.Type(), engine))
	}
	for _, leaf := range s.Stored {
		switch {
		case leaf.Unusual != "":
			consider(Obstacle{Reason: "is stored as " + leaf.Unusual, WholeTable: engine.IsSpark()})
		case engine.IsSpark():
			consider(sparkObstacle(leaf, as))
		default:
			consider(hiveObstacle(leaf, as))
		}
	}
	return worst
}

func sparkObstacle(leaf *parquetio.Leaf, as batch.Type) Obstacle {
	stored := leaf.Type
	switch {
	case stored.Kind == batch.Null && as.Kind != batch.Null && as.Kind != batch.Int32:
		// Spark takes the Null type for int, and can read an int as one of these.
		declarable := as.Integer() || as.Kind == batch.Float64 || as.Kind == batch.Date
		return Obstacle{Reason: fmt.Sprintf("has the Null type in some files and is %s in others", as), Declarable: declarable}
	case stored.Kind != batch.Null && !widens(stored, as) && !sparkWidens(stored, as):
		return Obstacle{Reason: drift(stored, as)}
	case stored.Kind == batch.UUID:
		return Obstacle{Reason: "is stored as UUID", Declarable: true, WholeTable: true}
	case stored.Kind == batch.Time:
		return Obstacle{Reason: "has the type TIME", Declarable: true, WholeTable: true}
	}
	return Obstacle{}
}

func hiveObstacle(leaf *parquetio.Leaf, as batch.Type) Obstacle {
	stored := leaf.Type
	switch {
	case leaf.SparkType != "":
		return Obstacle{Reason: "has Spark's type " + leaf.SparkType}
	case stored.Kind == batch.Time:
		return Obstacle{Reason: "has the type TIME"}
	case leaf.IntegerCoded():
		return Obstacle{Reason: fmt.Sprintf("is a %s stored as an integer", stored)}
	case leaf.Unsigned() && stored.Kind == batch.Int64:
		return Obstacle{Reason: "is an unsigned 32-bit integer"}
	case stored.Kind != batch.Null && !widens(stored, as):
		return Obstacle{Reason: drift(stored, as)}
	}
	return Obstacle{}
}

func drift(stored, as batch.Type) string {
	return fmt.Sprintf("is %s in the table as a whole but is stored as %s in some files", as, stored)
}

// widens reports whether both engines read one type as the other.
func widens(stored, as batch.Type) bool {
	return stored == as || stored.Text() && as.Text() ||
		stored.Integer() && as.Integer() && stored.Kind < as.Kind ||
		stored.Kind == batch.Float32 && as.Kind == batch.Float64
}

func sparkWidens(stored, as batch.Type) bool {
	switch as.Kind {
	case batch.Float64:
		return stored.Integer() && stored.Kind != batch.Int64
	case batch.Decimal:
		return (stored.Integer() || stored.Kind == batch.Decimal) && target.Spark.CommonNumber(stored, as) == as && stored.Scale <= as.Scale
	case batch.TimestampNTZ:
		return stored.Kind == batch.Date || stored.Instant()
	default:
		return stored.Instant() && as.Instant()
	}
}

// CollationCaveat says what an ICU collation means for the figures.
func (c *Column) CollationCaveat() string {
	return fmt.Sprintf("Spark compares column %s by the collation %s, which skewscope cannot model. It is compared here "+
		"by its bytes, so Spark may merge some of its keys, and puts them on other reducers.", c.Name, c.ICUCollation)
}
