package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/skewscope/skewscope/internal/text"
)

// progress shows a bar on stderr, if that is a terminal. finish wipes it.
func progress(label string) (update func(done, total int64), finish func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, func() {}
	}
	const steps = 1000
	bar := progressbar.NewOptions(steps, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(text.Short(label, 30)),
		progressbar.OptionSetWidth(30), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetRenderBlankState(true))
	// A bar that cannot be drawn is no reason to stop the work.
	return func(done, total int64) { _ = bar.Set(int((steps - 1) * text.Ratio(done, total))) }, func() { _ = bar.Clear() }
}
