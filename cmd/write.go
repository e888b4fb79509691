package cmd

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/receipt"
	"asof/internal/render"
	"asof/internal/scratch"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/write"
)

// commitFlags are the flags that the writing commands share.
type commitFlags struct {
	reason, eventID, eventType string
	dryRun, late               bool
}

func (f *commitFlags) add(c *cobra.Command) {
	c.Flags().SortFlags = false
	c.Flags().StringVar(&f.reason, "reason", "", "`TEXT` that says why, for the log")
	c.Flags().BoolVar(&f.dryRun, "dry-run", false, "show what would be written, and write nothing")
}

func (f *commitFlags) addEvent(c *cobra.Command) {
	c.Flags().String("recorded-at", "", "the `TIME` at which the register was told, to back-fill (default: now)")
	c.Flags().BoolVar(&f.late, "late", false, "accept a recorded time before what the register knows, and apply what came after it again")
	c.Flags().StringVar(&f.eventType, "event-type", "", "the `NAME` for this kind of event (default: the command's name)")
	c.Flags().StringVar(&f.eventID, "event-id", "", "an `ID` that makes a retry write nothing")
	f.add(c)
}

func (a *app) request(c *cobra.Command, f *commitFlags) write.Request {
	name := commandName(c)
	return write.Request{
		Zone: a.zone, Type: a.typeName, Command: name, By: a.author(), Reason: f.reason,
		EventID: f.eventID, EventType: cmp.Or(f.eventType, name), DryRun: f.dryRun, Late: f.late,
	}
}

// commit runs a command that writes.
func (a *app) commit(c *cobra.Command, f *commitFlags, build func(*write.Writer) error) (write.Outcome, error) {
	return a.writable().Commit(c.Context(), a.request(c, f), build)
}

// writable returns what a write goes to.
func (a *app) writable() write.Register {
	if a.job != nil {
		return a.job
	}
	return write.File{DB: a.register()}
}

// headline notes what a write stored, and returns the words for that.
func (a *app) headline(o write.Outcome) string {
	switch {
	case a.job != nil && o.RetryOf == 0:
		return fmt.Sprintf("line %d", a.job.Line)
	case o.Stored:
		a.stored = fmt.Sprintf("commit %d is stored", o.Commit.No)
		return fmt.Sprintf("commit %d", o.Commit.No)
	case o.RetryOf != 0:
		return fmt.Sprintf("nothing written, as commit %d already has this", o.RetryOf)
	case o.Commit.No != 0:
		return "dry run, nothing written"
	}
	return "nothing written, as nothing is new"
}

func (a *app) outcomeJSON(o write.Outcome) []doc.Member {
	commit := doc.Null
	if o.Stored {
		commit = doc.Int(o.Commit.No)
	}
	return []doc.Member{member("commit", commit), member("projected_at", a.timeJSON(o.Commit.ProjectedAt))}
}

func (a *app) printsJSON() bool { return a.format == render.JSON || a.format == render.JSONL }

// result prints the result of a command that has no rows, if JSON was asked for.
func (a *app) result(members ...doc.Member) error {
	if !a.printsJSON() {
		return nil
	}
	_, err := fmt.Fprintln(a.stdout, render.Object(members...))
	return err
}

// summarize reports a write that has no rows to print.
func (a *app) summarize(o write.Outcome, what string, details ...doc.Member) error {
	a.say("%s: %s", a.headline(o), what)
	return a.result(append(a.outcomeJSON(o), details...)...)
}

// textArgument returns an argument, or the text of the file that it names as @FILE or, for stdin, -.
func (a *app) textArgument(c *cobra.Command, argument string) (string, error) {
	path, isFile := strings.CutPrefix(argument, "@")
	if !isFile && argument != "-" {
		return argument, nil
	}
	if a.replay != nil { // which opens no file
		text, ok := a.replay.Texts[argument]
		if !ok {
			return "", fmt.Errorf("%w: it lacks the text of %s", receipt.ErrRefused, fault.Quote(argument))
		}
		return text, nil
	}
	text, err := source.ReadText(c.Context(), path, a.Stdin)
	if err == nil && a.recorder != nil {
		err = a.recorder.AddText(argument, text)
	}
	return text, err
}

// checkOutputPath keeps a command from writing over the register.
func (a *app) checkOutputPath(path string) error {
	if a.replay != nil { // which writes no file
		return nil
	}
	if a.register().Owns(path) {
		return usage("%s is the register itself, or one of its side files", path).Hint("name another file")
	}
	if store.IsRegister(path) {
		return usage("%s is a register, which no output overwrites", path).Hint("name another file")
	}
	return nil
}

// writeFile gives write a file that appears whole or not at all, or stdout for "-".
func (a *app) writeFile(path string, write func(io.Writer) error) error {
	switch {
	case path == "-":
		return write(a.stdout)
	case a.replay != nil:
		return fmt.Errorf("%w: it names the output file %s", receipt.ErrRefused, path)
	case a.recorder != nil:
		return scratch.Replace(path, a.db, func(w io.Writer) error { return write(a.recorder.Answer(w)) })
	}
	return scratch.Replace(path, a.db, write)
}
