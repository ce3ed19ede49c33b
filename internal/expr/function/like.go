package function

import (
	"errors"

	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	like := func(name string, ignoreCase bool) Entry {
		rewrite := func(s expr.Session, args []expr.Expr) (_ expr.Expr, err error) {
			opts := expr.LikeOptions{IgnoreCase: ignoreCase}
			if len(args) == 3 {
				if opts.Escape, err = foldName(s, args, 2); err != nil {
					return nil, err
				}
				if opts.Escape == "" {
					return nil, errors.New("the escape must be one character")
				}
			}
			return s.Like(args[0], args[1:2], opts)
		}
		return Entry{Function: expr.Function{Name: name}, Usage: "text, pattern[, escape]", Min: 2, Max: 3, Rewrite: rewrite}
	}
	register(stringsGroup, like("like", false), like("ilike", true))
}
