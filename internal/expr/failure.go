package expr

import (
	"fmt"
)

// A Failure is a value on which the target's engine fails the query.
type Failure struct {
	Engine string
	Class  string // Spark's name for the error, such as DIVIDE_BY_ZERO
	Detail string
}

func (f *Failure) Error() string {
	return fmt.Sprintf("%s fails this query (%s): %s", f.Engine, f.Class, f.Detail)
}

// Fail returns a Failure.
func (s Session) Fail(class, format string, args ...any) error {
	return &Failure{s.Target.Engine(), class, fmt.Sprintf(format, args...)}
}

// FailANSI is Fail for a query that would not fail with ANSI mode off.
func (s Session) FailANSI(class, format string, args ...any) error {
	return s.Fail(class, format+"; with ANSI mode off it does not, which --target spark-legacy models", args...)
}
