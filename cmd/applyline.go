package cmd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/job"
	"asof/internal/query"
	"asof/internal/render"
	"asof/internal/sqlview"
	"asof/internal/store"
)

// jobCommands are the words with which a line of a job may start.
var jobCommands = []string{"amend", "constraint", "import", "index", "projection", "recreate", "register", "revert", "schema", job.Assert}

// checkJobCommand refuses a word with which no line may start.
func checkJobCommand(word string) error {
	if slices.Contains(jobCommands, word) {
		return nil
	}
	err := usage("%s is no command of a job", fault.Quote(word))
	if word == "asof" {
		return err.Hint("leave it out")
	}
	return err.Hint("a line starts with one of %s", strings.Join(jobCommands, ", "))
}

func (r *jobRun) runLine(ctx context.Context, line job.Line) error {
	if line.Words[0] == job.Assert {
		return r.assert(ctx, line.Words[1:])
	}
	child, err := r.parseLine(ctx, line)
	if err != nil {
		return err
	}
	var printed bytes.Buffer
	child.stdout = newStdout(ctx, &printed)
	c := child.command
	if err := c.RunE(c, c.Flags().Args()); err != nil {
		return err
	}
	if result := strings.ReplaceAll(printed.String(), "\n", ""); result != "" && r.printsJSON() {
		r.results = append(r.results, string(render.Object(member("line", doc.Int(line.Number)), member("result", doc.Value(result)))))
	}
	return nil
}

// parseLine returns the run of one line, with its command.
func (r *jobRun) parseLine(ctx context.Context, line job.Line) (*app, error) {
	child := &app{World: World{Stdin: r.Stdin, Stderr: &r.said, Clock: r.Clock}, job: r.job, stdout: newStdout(ctx, io.Discard)}
	root := child.rootWithCommands(line.Words[0])
	c, words, err := root.Find(protectKeys(root, line.Words))
	if err != nil {
		return nil, usage("%w", err)
	}
	if c.Flag("dry-run") == nil { // only the commands that make a commit have this flag
		return nil, usage("%s is no command that writes", fault.Quote(strings.Join(line.Words[:min(2, len(line.Words))], " ")))
	}
	if err := checkSlips(c, words); err != nil {
		return nil, err
	}
	child.command = c
	c.SetContext(ctx)
	if err := c.ParseFlags(words); errors.Is(err, pflag.ErrHelp) {
		return nil, usage("a job cannot show help").Hint("see %s --help", c.CommandPath())
	} else if err != nil {
		return nil, misuse(c, err).Hint("see %s --help", c.CommandPath())
	}
	if err := r.inherit(child); err != nil {
		return nil, err
	}
	if err := cmp.Or(c.ValidateArgs(c.Flags().Args()), c.ValidateRequiredFlags(), c.ValidateFlagGroups()); err != nil {
		return nil, misuse(c, err).Hint("usage: %s", c.UseLine())
	}
	return child, nil
}

// inherit gives the run of a line the settings and flags of the job, but for those that it has itself.
func (r *jobRun) inherit(child *app) (err error) {
	flags := child.command.Flags()
	for _, name := range []string{"db", "config", "wait", "dry-run"} {
		if flags.Changed(name) {
			return usage("--%s is about the whole job", name).Hint("give it to apply")
		}
	}
	err = r.passOn(flags, "reason", "event-type", "recorded-at", "late")
	isQuiet := child.quiet
	child.settings = r.settings
	child.quiet, child.format = r.quiet || isQuiet, render.Table
	if r.printsJSON() {
		child.format = render.JSON
	}
	child.typeName, child.by = cmp.Or(flags.Lookup("type").Value.String(), r.typeName), cmp.Or(flags.Lookup("by").Value.String(), r.by)
	if err == nil && flags.Changed("tz") {
		child.zone, err = instant.LoadZone(flags.Lookup("tz").Value.String())
		child.hasZone = true
	}
	return err
}

// passOn gives a line those of the named flags that the job has, and the line lacks.
func (r *jobRun) passOn(line *pflag.FlagSet, names ...string) (err error) {
	for _, name := range names {
		if own := r.command.Flag(name); err == nil && own.Changed && line.Lookup(name) != nil && !line.Changed(name) {
			err = line.Set(name, own.Value.String())
		}
	}
	return err
}

// noStdin is the stdin of lines that may not read it, and says why.
type noStdin struct{ refusal error }

func (n noStdin) Read([]byte) (int, error) { return 0, n.refusal }

// assert fails if a query gives rows, and shows the first few.
func (r *jobRun) assert(ctx context.Context, args []string) error {
	if len(args) != 1 {
		return usage("assert takes one query").Hint("put all of it in quotes, or none of it")
	}
	text, err := r.textArgument(r.command, args[0])
	if err != nil {
		return err
	}
	now, found := r.job.Clock(), new(firstRows)
	scopeOf := func(view *store.View) *query.Scope {
		return query.Pending(view, r.zone, query.Pin{Valid: now, Recorded: now})
	}
	view, err := r.job.Settled(ctx, func(view *store.View) []string { return sqlview.Streams(scopeOf(view), text) })
	if err != nil {
		return err
	}
	_, err = sqlview.Run(ctx, scopeOf(view), text, render.New(found, render.Options{Format: render.JSONL}))
	if len(found.rows) == 0 || err != nil && !errors.Is(err, errEnoughRows) {
		return err
	}
	return fault.New(fault.Conflict, "the assertion fails, as its query gives rows:\n  %s", strings.Join(found.rows, "\n  "))
}

// firstRows keeps a few lines of an answer, and then stops its listing.
type firstRows struct{ rows []string }

var errEnoughRows = errors.New("enough rows")

func (f *firstRows) Write(rows []byte) (int, error) {
	const most = 5
	for row := range bytes.Lines(rows) {
		if len(f.rows) == most {
			f.rows = append(f.rows, "and more")
			return 0, errEnoughRows
		}
		f.rows = append(f.rows, strings.TrimSpace(string(row)))
	}
	return len(rows), nil
}
