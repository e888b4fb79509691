// Package demo plays a short story on a new register, showing each command with its answer.
package demo

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"asof/internal/fault"
	"asof/internal/printable"
)

//go:embed story.txt
var story string

const width = 80

// Runner runs asof with some arguments.
type Runner func(args []string, stdout io.Writer) error

// Play makes a register that must not exist yet.
func Play(path string, w io.Writer, run Runner) (err error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.Conflict, "%s already exists, and the demo never overwrites a file", path).
			Hint("remove it, or name another with --db")
	}
	defer func() {
		if err != nil {
			_ = os.Remove(path) // half a story would be in the way of the next try
		}
	}()
	sent, err := os.MkdirTemp("", "asof-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(sent) //nolint:errcheck // what stays behind is small, and in a temporary folder
	variables := map[string]string{}
	for line := range strings.Lines(story) {
		line = strings.TrimSuffix(line, "\n")
		shown := strings.ReplaceAll(line, "{db}", printable.Escape(printable.Command([]string{path})))
		if _, err := fmt.Fprintln(w, fold(shown)); err != nil {
			return err
		}
		if args, isCommand := strings.CutPrefix(line, "$ asof "); isCommand {
			if err := perform(run, strings.Fields(args), variables, sent, w); err != nil {
				return err
			}
		} else if assignment, isAssignment := strings.CutPrefix(line, "$ "); isAssignment {
			name, value, _ := strings.Cut(assignment, "=")
			variables[name] = strings.ReplaceAll(value, "$(mktemp -d)", sent)
		}
	}
	return nil
}

// perform runs a command of the story, and shows its answer with $sent for the folder of receipts.
func perform(run Runner, args []string, variables map[string]string, sent string, w io.Writer) error {
	for i := range args {
		args[i] = os.Expand(args[i], func(name string) string { return variables[name] })
	}
	var answer strings.Builder
	if err := run(args, &answer); err != nil && fault.KindOf(err) != fault.Differs { // a stale receipt is part of the story
		return err
	}
	_, err := io.WriteString(w, strings.ReplaceAll(answer.String(), sent, "$sent"))
	return err
}

// fold continues a long command on a second line, before a flag.
func fold(line string) string {
	if len(line) <= width || !strings.HasPrefix(line, "$ asof") {
		return line
	}
	at := strings.LastIndex(line[:width], " --")
	return line[:at] + " \\\n   " + line[at:]
}
