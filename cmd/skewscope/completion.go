package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skewscope/skewscope/scenarios"
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print a script that completes commands and flags", ArgsUsage: "bash | zsh | fish",
		Description: "Example:\n  skewscope completion bash > ~/.local/share/bash-completion/completions/skewscope",
		Action: action(func(f *flags) (err error) {
			var script string
			switch strings.Join(f.Args().Slice(), " ") {
			case "bash":
				script = bashCompletion(f.App)
			case "zsh":
				script = "autoload -U +X compinit bashcompinit && compinit && bashcompinit\n" + bashCompletion(f.App)
			case "fish":
				script, err = f.App.ToFishCompletion()
			default:
				f.fail("completion takes one shell: bash, zsh or fish")
				err = f.mistake
			}
			f.print(script)
			return err
		}),
	}
}

// bashCompletion lists every word in the script, so that pressing Tab never starts the program.
func bashCompletion(app *cli.App) string {
	var commands []string
	var cases strings.Builder
	for _, command := range app.VisibleCommands() {
		commands = append(commands, command.Name)
		fmt.Fprintf(&cases, "  %s:-*) words='", command.Name)
		for _, flag := range command.VisibleFlags() {
			fmt.Fprintf(&cases, "--%s ", flag.Names()[0])
		}
		cases.WriteString("' ;;\n")
	}
	return fmt.Sprintf(`_skewscope() {
  local word=${COMP_WORDS[COMP_CWORD]} words=
  case ${COMP_WORDS[1]}:$word in
%s  run:* | show:*) words='%s' ;;
  esac
  if [ "$COMP_CWORD" = 1 ]; then words='%s'; fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _skewscope skewscope
`, &cases, strings.Join(scenarios.Builtin(), " "), strings.Join(commands, " "))
}
