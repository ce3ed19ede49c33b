package scenarios_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/local"
	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// ReadSQL gives the Source of a file, and Folders or Tables give a job its tables.
func ExampleJob() {
	ctx := context.Background()
	job := scenarios.Job{
		Source:    &syntax.Source{Name: "days.sql", Text: "SELECT id % 7 AS day, count(*) FROM range(${rows}) GROUP BY day"},
		Variables: map[string]string{"rows": "1000"},
	}
	p, err := job.Prepare(ctx, scenarios.Options{})
	if err != nil {
		log.Panic(err)
	}
	result, err := runner.Run(ctx, &local.Engine{}, p, runner.Options{Repeat: 1})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(p.Logical.Outputs[0].Names, result.Strategy(scenarios.AsWritten).Answer.Rows)
	// Output: [day count(1)] 7
}
