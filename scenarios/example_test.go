package scenarios_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/scenarios/plan"
)

func Example() {
	s, err := scenarios.Load("map-join", map[string]string{"rows": "10k"})
	if err != nil {
		log.Panic(err)
	}
	p, err := s.Prepare(context.Background(), scenarios.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer p.Close()
	fmt.Println(p.Default)
	fmt.Println(plan.Describe(p.Arms[1].Plan))
	// Output:
	// broadcast
	// inner join on (store_id) = (id), holding the right side
}
