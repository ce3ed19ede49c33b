package batch

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFoldedViewsOfASCIIAndOtherText(t *testing.T) {
	for last, folded := range map[string]string{"@ Z[": "@ z[", "İΣ": "i\u0307σ"} {
		v := NewVector(Type{Kind: String, Collation: IgnoreCase}, nil)
		v.AppendBytes([]byte("skipped"))
		v.AppendBytes([]byte("Ab"))
		v.AppendNull()
		v.AppendBytes([]byte(last))
		view := v.Slice(1, 4)
		got := view.Folded()
		assert.Equal(t, []string{"ab", "NULL", folded}, []string{got.Value(0).String(), got.Value(1).String(), got.Value(2).String()})
		assert.Equal(t, "Ab", view.Value(0).String())
	}
}
