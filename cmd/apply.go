package cmd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/job"
	"asof/internal/receipt"
	"asof/internal/source"
	"asof/internal/write"
)

func (a *app) newApply() *cobra.Command {
	var f commitFlags
	c := &cobra.Command{
		Use:   "apply FILE",
		Short: "Run many writes as one commit, or not at all",
		Long: `Apply runs a job from a file, or from stdin for -. Each line is one of these:

  register h1 owner=p1      a writing command, as you would type it after asof
  ["amend", "h1", "v=$1"]   the same, as a JSON list of its arguments
  assert SELECT ...         fails the job if the query gives rows

Quotes work as in a shell, and nothing is expanded. Later lines see what earlier
ones wrote, and "now" is the same time in all. Constraints are checked at the end.
If a line fails, the error has its number and nothing is written.

A line that lacks --type, --by, --tz, --reason, --event-type, --recorded-at or
--late takes that of the job. A revert has to be the first write.`,
		Example: `  printf 'register p3 --type person name=Fransen\namend canal-12 owner=p3\n' | asof apply -`,
		Args:    cobra.ExactArgs(1),
		RunE:    func(c *cobra.Command, args []string) error { return a.runApply(c, &f, args[0]) },
	}
	f.addEvent(c)
	return c
}

// jobRun is a job in progress.
type jobRun struct {
	*app
	file  string
	lines []job.Line
	job   *write.Job

	// What the lines have to say waits until the commit is made.
	said    bytes.Buffer
	results []string // as JSON
}

func (a *app) runApply(c *cobra.Command, f *commitFlags, file string) error {
	text, err := source.ReadText(c.Context(), file, a.Stdin)
	if err != nil {
		return err
	}
	run := &jobRun{app: a, file: file}
	if file == "-" {
		a.Stdin = noStdin{usage("stdin has the job itself, so a line cannot read it")}
	} else if f.eventID != "" {
		a.Stdin = noStdin{errUnseenInput}
	}
	if run.lines, err = job.Parse(text); err != nil {
		return fmt.Errorf("%s %w", source.Name(file), err)
	}
	for _, line := range run.lines {
		if err := checkJobCommand(line.Words[0]); err != nil {
			return run.blame(c.Context(), err, line)
		}
	}
	a.creates, a.by = true, a.author()
	written, snapshots := new(write.Written), int64(0)
	outcome, changes, err := a.commitForeseeing(c, f, func(w *write.Writer) (err error) {
		if isRetry, err := run.isRetry(c.Context(), w); isRetry || err != nil {
			return err
		}
		written, err = run.runAll(c.Context(), w)
		for _, added := range w.Tx.Contents.Writes {
			snapshots += added.Snapshots
		}
		return err
	})
	if err != nil {
		return err
	}
	if _, err := io.Copy(a.Stderr, &run.said); err != nil {
		return err
	}
	a.sayUnsaid(written.Unsaid)
	a.sayNewFields(written.NewFields)
	return a.summarizeChanges(outcome, changes, fault.Count(len(run.lines), "line")+", "+fault.Count(snapshots, "snapshot"),
		member("lines", doc.Int(len(run.lines))), member("snapshots", doc.Int(snapshots)), member("results", doc.Value("["+strings.Join(run.results, ",")+"]")))
}

// isRetry tells a job again by its words, and by the content of the files that they name.
func (r *jobRun) isRetry(ctx context.Context, w *write.Writer) (bool, error) {
	if w.EventID == "" {
		return false, nil
	}
	f := write.NewFingerprint()
	f.Text(w.Type, w.EventType, w.Zone.String(), r.command.Flag("recorded-at").Value.String())
	for _, line := range r.lines {
		f.Text(line.Words...)
		for _, path := range line.Paths() {
			info, err := os.Stat(path)
			if err != nil || info.IsDir() || r.register().Owns(path) {
				continue // it is no file, or the line reports what is wrong with it
			}
			if !info.Mode().IsRegular() {
				return false, r.blame(ctx, errUnseenInput, line)
			}
			digest, _ := receipt.DigestFile(ctx, path) // likewise
			f.Text(digest.BLAKE3)
		}
		f.Text("\n")
	}
	w.SetFingerprint(f.String())
	return w.IsRetry()
}

var errUnseenInput = usage("the job's --event-id cannot cover what a line reads from stdin or a pipe").
	Hint("save that to a file first, or move the --event-id from apply to the line")

func (r *jobRun) runAll(ctx context.Context, w *write.Writer) (*write.Written, error) {
	r.job = w.NewJob(r.file)
	for _, line := range r.lines {
		r.job.Line = line.Number
		if err := cmp.Or(context.Cause(ctx), r.runLine(ctx, line)); err != nil {
			return nil, r.blame(ctx, err, line)
		}
	}
	written, err := r.job.Finish(ctx)
	if err != nil {
		return nil, r.blame(ctx, err, job.Line{})
	}
	return written, nil
}

// blame puts the number of its line before an error. An edit that waited in a batch fails later, and names its own line.
func (r *jobRun) blame(ctx context.Context, err error, line job.Line) error {
	name := source.Name(r.file)
	if part, ok := errors.AsType[*write.PartError](err); ok {
		line = r.lines[slices.IndexFunc(r.lines, func(l job.Line) bool { return l.Number == part.Line })]
		// A hint may be pasted outside the job, where it has to say all that the job did.
		child, parseErr := r.parseLine(ctx, line)
		if parseErr == nil && r.passOn(child.command.Flags(), "db", "config", "type", "tz", "by") == nil {
			err = child.advise(child.command, err)
		}
	}
	if line.Number == 0 || ctx.Err() != nil || strings.Contains(err.Error(), name+" line ") { // a schema's refusal has the line already
		return err
	}
	return fmt.Errorf("%s line %d: %w", name, line.Number, err)
}
