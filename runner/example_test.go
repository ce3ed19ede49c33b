package runner_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/local"
	"github.com/skewscope/skewscope/scenarios"
)

func Example() {
	ctx := context.Background()
	s, err := scenarios.Load("map-join", map[string]string{"rows": "10k"})
	if err != nil {
		log.Panic(err)
	}
	p, err := s.Prepare(ctx, scenarios.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer p.Close()

	result, err := runner.Run(ctx, &local.Engine{}, p, runner.Options{Warmup: 1})
	if err != nil {
		log.Panic(err)
	}
	for _, strategy := range result.Strategies {
		fmt.Println(strategy.Name, strategy.Answer.Rows, strategy.Answer.Matches)
	}
	// Output:
	// naive 10000 true
	// broadcast 10000 true
}
