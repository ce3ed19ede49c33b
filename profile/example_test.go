package profile_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/skewscope/skewscope/profile"
	"github.com/skewscope/skewscope/synth"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	key := synth.Column{Keys: 5000, Exact: true, Hot: []synth.Hot{{Value: new("42"), Share: 0.3}}}
	if _, err := synth.Write(ctx, &synth.Spec{Tables: map[string]*synth.Table{"orders": synth.Simple(100_000, key)}}, dir, synth.Options{}); err != nil {
		log.Panic(err)
	}

	p, err := profile.Table(ctx, dir+"/orders", profile.Options{Keys: [][]string{{"key"}}})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(p.Findings[0].Kind, p.Keys[0].Top[0].Value, p.Keys[0].Top[0].Count)
	// Output: hot-key 42 30000
}
