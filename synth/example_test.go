package synth_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/skewscope/skewscope/synth"
)

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	spec := &synth.Spec{Seed: 1, Tables: map[string]*synth.Table{
		"users":  {Rows: 1000, Columns: []synth.Column{{Name: "id", Sequence: &synth.Sequence{}}}},
		"orders": {Rows: 50_000, Columns: []synth.Column{{Name: "user_id", References: "users.id", Zipf: 1.2, Nulls: 0.1}}},
	}}
	written, err := synth.Write(context.Background(), spec, dir, synth.Options{})
	if err != nil {
		log.Panic(err)
	}
	for _, table := range written {
		fmt.Println(table.Name, table.Rows)
	}
	// Output:
	// orders 50000
	// users 1000
}
