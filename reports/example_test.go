package reports_test

import (
	"fmt"

	"github.com/skewscope/skewscope/reports"
	"github.com/skewscope/skewscope/runner"
)

// Results usually come from runner.Run or runner.Read. Report makes the HTML page and the plots from the same value.
func Example() {
	results := runner.NewResults()
	results.Scenarios = append(results.Scenarios, &runner.Scenario{
		Name: "orders", Engine: runner.Local, Target: "spark", Reducers: 8, Slots: 8, Verdict: []string{"Nothing needs changing."},
	})
	page, _ := reports.Markdown(results)
	fmt.Print(page)
	// Output:
	// ### orders (spark, 8 reducers, 8 slots)
	//
	// - Nothing needs changing.
}
