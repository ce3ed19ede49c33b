//go:build engines

package function_test

import (
	"testing"

	"github.com/skewscope/skewscope/internal/testkit/exprtest"
)

func TestEnginesTextFunctionsAgreeWithHive(t *testing.T) {
	exprtest.RunOnHive(t, exprtest.Read(t, textCaseFiles(t)...))
}
