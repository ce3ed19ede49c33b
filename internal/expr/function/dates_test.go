package function_test

import (
	"testing"

	"github.com/skewscope/skewscope/internal/testkit/exprtest"
)

var dateAndNestedCases = []string{
	"testdata/dates.txt", "testdata/date_patterns.txt", "testdata/time_zones.txt", "testdata/nested.txt", "testdata/lambdas.txt",
}

func TestDatesAndNestedValuesAgreeWithSpark(t *testing.T) {
	for _, file := range dateAndNestedCases {
		t.Run(file, func(t *testing.T) { exprtest.Run(t, file) })
	}
}
