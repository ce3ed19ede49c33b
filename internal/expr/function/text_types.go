package function

import (
	"errors"
	"fmt"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

// binder is the type of a Function's Bind.
type binder = func(expr.Session, []expr.Expr) ([]expr.Expr, batch.Type, error)

var stringArrayType = batch.ArrayOf(stringType)

// collated reports whether a string with a collation is anywhere in t.
func collated(t batch.Type) bool {
	return typeHas(t, func(part batch.Type) bool { return part.Collation != 0 })
}

var errCollated = errors.New("it is not modelled for a string with a collation; cast the argument to string")

// plainText is takes for a function that compares characters, and so would have to follow a collation.
func plainText(result batch.Type, params ...batch.Type) binder {
	return func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		for _, arg := range args {
			if collated(arg.Type()) {
				return nil, result, errCollated
			}
		}
		return takes(result, params...)(s, args)
	}
}

// takesStrings is plainText for a function that casts nothing else to a string.
func takesStrings(result batch.Type) binder {
	return func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		for i, arg := range args {
			if t := arg.Type(); t.Kind != batch.Null && (!t.Text() || t == binaryType) {
				return nil, t, fmt.Errorf("argument %d is %s, and must be a string", i+1, t)
			}
		}
		return plainText(result, stringType)(s, args)
	}
}

// anyText is takes for a function that a collation does not affect. A string result has the arguments' collation.
func anyText(result batch.Type, params ...batch.Type) binder {
	return func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		shared, err := sharedStringType(args)
		if err != nil {
			return nil, result, err
		}
		withCollation := func(t batch.Type) batch.Type {
			if t == stringType {
				return shared
			}
			return t
		}
		wanted := make([]batch.Type, len(params))
		for i, param := range params {
			wanted[i] = withCollation(param)
		}
		return takes(withCollation(result), wanted...)(s, args)
	}
}

// sharedStringType is the one type of the string arguments. A literal takes the collation of the others.
func sharedStringType(args []expr.Expr) (batch.Type, error) {
	shared, found := stringType, false
	for _, arg := range args {
		t := arg.Type()
		if _, isLiteral := arg.(expr.Literal); t.Kind != batch.String || isLiteral && t == stringType {
			continue
		}
		if found && t != shared {
			return shared, fmt.Errorf("%s and %s have different collations", shared, t)
		}
		shared, found = t, true
	}
	return shared, nil
}

// orBinary uses the second binding if the listed arguments, where they are given, are all binary.
func orBinary(forText, forBinary binder, positions ...int) binder {
	return func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		for _, i := range positions {
			if i < len(args) && args[i].Type() != binaryType {
				return forText(s, args)
			}
		}
		return forBinary(s, args)
	}
}

// hiveTakes refuses, on Hive, a call with a number of arguments that only Spark accepts.
func hiveTakes(count int, bind binder) binder {
	return func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		if !s.Target.IsSpark() && len(args) != count {
			return nil, batch.Type{}, fmt.Errorf("in Hive 2.3 it takes %d arguments, not %d", count, len(args))
		}
		return bind(s, args)
	}
}

// strictOnHive is for a function to which Hive passes only strings as strings, and only binary values as binary.
func strictOnHive(bind binder) binder {
	return func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		given := expr.Types(args)
		args, result, err := bind(s, args)
		for i := 0; err == nil && !s.Target.IsSpark() && i < len(args); i++ {
			from, to := given[i], args[i].Type()
			if from.Kind != batch.Null && (from.Text() != to.Text() || (from == binaryType) != (to == binaryType)) {
				err = fmt.Errorf("in Hive, argument %d must be %s, not %s; cast it first", i+1, to, from)
			}
		}
		return args, result, err
	}
}

// typedOnHive is for a function that Hive cannot type if an argument is a bare NULL.
func typedOnHive(bind binder) binder {
	return func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		if !s.Target.IsSpark() && slices.Contains(expr.Types(args), batch.Null.Type()) {
			return nil, batch.Type{}, errors.New("a NULL with no type is not modelled here for Hive; cast it")
		}
		return bind(s, args)
	}
}

// constantArgument replaces an argument by its value, which must be known before any row is read.
func constantArgument(s expr.Session, args []expr.Expr, i int, t batch.Type) (x batch.Value, err error) {
	arg, err := s.Implicit(args[i], t)
	if err != nil {
		return x, fmt.Errorf("argument %d: %w", i+1, err)
	}
	x, constant, err := s.Constant(arg)
	if err == nil && !constant {
		err = fmt.Errorf("argument %d must be a constant", i+1)
	}
	args[i] = expr.Literal{Value: x}
	return x, err
}
