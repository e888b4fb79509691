// Package demo plays a short story on a new register, showing each command with its answer.
package demo

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/printable"
	"asof/internal/store"
)

//go:embed story.txt
var story string

const (
	width = 80
	// buggyCommit is the one that the story looks back at.
	buggyCommit, buggyTime = 6, "{commit 6}"
)

// Play makes a register that must not exist yet. run runs asof with some arguments.
func Play(ctx context.Context, register *store.DB, w io.Writer, run func(args []string) error) (err error) {
	if _, err := os.Lstat(register.Path); !errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.Conflict, "%s already exists, and the demo never overwrites a file", register.Path).
			Hint("remove it, or name another with --db")
	}
	defer func() {
		if err != nil {
			_ = os.Remove(register.Path) // half a story would be in the way of the next try
		}
	}()
	variables := map[string]string{}
	for line := range strings.Lines(story) {
		line = strings.TrimSuffix(line, "\n")
		if strings.Contains(line, buggyTime) {
			at, err := projectedTime(ctx, register, buggyCommit)
			if err != nil {
				return err
			}
			line = strings.ReplaceAll(line, buggyTime, at.String())
		}
		shown := strings.ReplaceAll(line, "{db}", printable.Escape(printable.Command([]string{register.Path})))
		if _, err := fmt.Fprintln(w, fold(shown)); err != nil {
			return err
		}
		if args, isCommand := strings.CutPrefix(line, "$ asof "); isCommand {
			if err := run(strings.Fields(os.Expand(args, func(name string) string { return variables[name] }))); err != nil {
				return err
			}
		} else if assignment, isAssignment := strings.CutPrefix(line, "$ "); isAssignment {
			name, value, _ := strings.Cut(assignment, "=")
			variables[name] = value
		}
	}
	return nil
}

// fold continues a long command on a second line, before a flag.
func fold(line string) string {
	if len(line) <= width || !strings.HasPrefix(line, "$ asof") {
		return line
	}
	at := strings.LastIndex(line[:width], " --")
	return line[:at] + " \\\n   " + line[at:]
}

func projectedTime(ctx context.Context, register *store.DB, commit int64) (at instant.Time, err error) {
	err = register.View(ctx, func(view *store.View) error {
		c, err := view.Commit(commit)
		if err == nil {
			at = c.ProjectedAt
		}
		return err
	})
	return at, err
}
