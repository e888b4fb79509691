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
	p := player{w: w, run: run, sent: sent, variables: map[string]string{}}
	for line := range strings.Lines(story) {
		line = strings.TrimSuffix(line, "\n")
		shown := strings.ReplaceAll(line, "{db}", printable.Escape(printable.Command([]string{path})))
		if _, err := fmt.Fprintln(w, fold(shown)); err != nil {
			return err
		}
		if err := p.perform(line); err != nil {
			return err
		}
	}
	return nil
}

// player does what the lines of the story say.
type player struct {
	w         io.Writer
	run       Runner
	sent      string // the folder for receipts
	variables map[string]string
}

func (p *player) perform(line string) error {
	if args, isCommand := strings.CutPrefix(line, "$ asof "); isCommand {
		return p.asof(strings.Fields(args))
	}
	if assignment, isAssignment := strings.CutPrefix(line, "$ "); isAssignment {
		name, value, _ := strings.Cut(assignment, "=")
		p.variables[name] = strings.ReplaceAll(value, "$(mktemp -d)", p.sent)
	}
	return nil
}

func (p *player) asof(args []string) error {
	for i := range args {
		args[i] = os.Expand(args[i], func(name string) string { return p.variables[name] })
	}
	var answer strings.Builder
	if err := p.run(args, &answer); err != nil && fault.KindOf(err) != fault.Differs { // a stale receipt is part of the story
		return err
	}
	_, err := io.WriteString(p.w, strings.ReplaceAll(answer.String(), p.sent, "$sent"))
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
