package function

import (
	"errors"
	"fmt"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	all := []Entry{
		executed("row_number", "", 0, 0, gives(intType)).alsoOnHive(),
		executed("rank", "", 0, 0, gives(intType)).alsoOnHive(),
		executed("dense_rank", "", 0, 0, gives(intType)).alsoOnHive(),
		executed("percent_rank", "", 0, 0, gives(doubleType)).alsoOnHive(),
		executed("cume_dist", "", 0, 0, gives(doubleType)).alsoOnHive(),
		executed("ntile", "tiles", 0, 1, bindNtile).alsoOnHive(),
		executed("lag", "value[, offset[, default]]", 1, 3, bindNeighbour).alsoOnHive(),
		executed("lead", "value[, offset[, default]]", 1, 3, bindNeighbour).alsoOnHive(),
		executed("nth_value", "value, position", 2, 2, bindNthValue),
	}
	for i := range all {
		all[i].Class = Window
	}
	register("Window functions", all...)
}

// fixPositive is fixArgument for an int above 0.
func fixPositive(s expr.Session, args []expr.Expr, i int) error {
	n, err := fixArgument(s, args, i, intType)
	if err == nil && !n.Null && n.Word < 1 {
		return fmt.Errorf("argument %d must be above 0", i+1)
	}
	return err
}

func bindNtile(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	if len(args) == 1 && args[0].Type() != intType {
		return nil, intType, fmt.Errorf("it needs an int, not %s", args[0].Type())
	}
	return args, intType, fixPositive(s, args, 0)
}

func bindNthValue(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	return args, args[0].Type(), fixPositive(s, args, 1)
}

func bindNeighbour(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	t := args[0].Type()
	offset, err := fixArgument(s, args, 1, intType)
	if err == nil && offset.Word < 0 && !s.Target.IsSpark() {
		err = errors.New("the offset may not be below 0 in Hive")
	}
	if err == nil && len(args) == 3 {
		args[2], err = s.Implicit(args[2], t)
	}
	return args, t, err
}
