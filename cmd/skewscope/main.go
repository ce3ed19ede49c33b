// Skewscope finds the keys that overload a Spark or Hive reducer, and measures the fixes.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/outdir"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// An exitError has an exit code other than 1.
type exitError struct {
	error
	code int
}

func usageError(err error) error { return exitError{err, 2} }

func checkFailed(format string, args ...any) error { return exitError{fmt.Errorf(format, args...), 3} }

// token finds the options of a connection string that was typed in the wrong place.
var token = regexp.MustCompile(`(sc:/+[^\s;]*;)[^\s"]*`)

func main() { os.Exit(exitCode()) }

func exitCode() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	signal.Ignore(syscall.SIGPIPE) // A reader that leaves, as head does, must not end the work.
	app := newApp()
	err := app.RunContext(ctx, flagsFirst(app, os.Args))
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	case errors.Is(err, mem.ErrLimit):
		err = fmt.Errorf("%w; raise --memory", err)
	}
	fmt.Fprintln(os.Stderr, "skewscope:", text.Safe(text.HideURLSecrets(token.ReplaceAllString(err.Error(), "$1***"))))
	if placed, ok := errors.AsType[*syntax.Error](err); ok && placed.Source.Name != "" {
		fmt.Fprintln(os.Stderr, token.ReplaceAllString(placed.Excerpt(), "$1***"))
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	if errors.Is(err, outdir.ErrReplacesInput) || errors.Is(err, outdir.ErrInsideTable) {
		return 2
	}
	return 1
}

func newApp() *cli.App {
	onUsageError := func(_ *cli.Context, err error, _ bool) error { return usageError(fmt.Errorf("%w; see --help", err)) }
	app := &cli.App{
		Name: "skewscope", Version: runner.Version(), Usage: "find the keys that overload a Spark or Hive reducer, and measure the fixes",
		Description: "Example:\n  skewscope advise orders/ --join users/ --on user_id=id",
		Commands: []*cli.Command{
			profileCommand(), adviseCommand(), verifyCommand(), capacityCommand(), calibrateCommand(),
			runCommand(), showCommand(), synthCommand(), compareCommand(), reportCommand(), completionCommand(),
		},
		OnUsageError: onUsageError, ExitErrHandler: func(*cli.Context, error) {}, DisableSliceFlagSeparator: true,
	}
	var names []string
	for _, command := range app.Commands {
		command.OnUsageError, command.HideHelpCommand, names = onUsageError, true, append(names, command.Name)
	}
	app.Action = func(c *cli.Context) error {
		if c.Args().Present() {
			return usageError(text.Unknown("command", c.Args().First(), names))
		}
		return cli.ShowAppHelp(c)
	}
	return app
}
