// Package cmd is the command line. It has a file for each command, which parses
// its arguments, calls a package under internal, and prints.
package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/jq"
	"asof/internal/printable"
	"asof/internal/receipt"
	"asof/internal/render"
	"asof/internal/store"
)

// Main runs asof as a process, and returns its exit status.
func Main(clock instant.Clock) int {
	jq.ServeIfChild()
	tuneCollector()
	// A closed pipe would otherwise kill us before we could say what was committed.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		received := <-signals
		signal.Stop(signals) // so that a second one kills
		stop(interrupted{received.(syscall.Signal)})
	}()
	return Run(ctx, os.Args[1:], World{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Clock: clock})
}

// World is all that a command is given, apart from its settings and files.
type World struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Clock          instant.Clock
}

// Run runs one command line, and returns its exit status.
func Run(ctx context.Context, args []string, world World) int {
	a := newApp(ctx, world)
	err := a.execute(ctx, args)
	if err == nil {
		return 0
	}
	return a.report(err, a.format == render.JSON || a.format == "" && asksForJSON(args))
}

func (a *app) execute(ctx context.Context, args []string) (err error) {
	root := a.rootForArgs(args)
	// Cobra keeps completions in a global, which would hold on to every run of a process.
	if slices.Contains(args, cobra.ShellCompRequestCmd) || slices.Contains(args, cobra.ShellCompNoDescRequestCmd) {
		a.addCompletions(root)
	} else if err := checkArgs(root, args); err != nil {
		return err
	}
	root.SetArgs(protectKeys(root, args))
	a.command, err = root.ExecuteContextC(ctx)
	_, isOurs := errors.AsType[*fault.Error](err)
	switch {
	case err == nil || errors.Is(err, a.stdout.err):
		return cmp.Or(err, a.stdout.err) // cobra does not report that it could not print help
	case !isOurs && !a.started:
		return misuse(a.command, err).Hint("usage: %s; see %s --help", a.command.UseLine(), a.command.CommandPath())
	case ctx.Err() != nil && store.IsCancellation(err):
		return context.Cause(ctx)
	}
	return err
}

// asksForJSON is for command lines that could not be parsed.
func asksForJSON(args []string) bool {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags, flags.Usage = true, func() {}
	format := flags.StringP("output", "o", os.Getenv("ASOF_OUTPUT"), "")
	_ = flags.Parse(args) // as far as it gets
	return *format == string(render.JSON)
}

// interrupted is the error of a command that a signal stopped.
type interrupted struct{ signal syscall.Signal }

func (i interrupted) Error() string { return "stopped by a signal: " + i.signal.String() }

// signalStatus is added to the number of a signal, as shells do.
const signalStatus = 128

// report prints an error, and is the one place where errors become exit statuses.
func (a *app) report(err error, asJSON bool) int {
	kind, hints := fault.KindOf(err), append(fault.Hints(err), a.hints(err)...)
	if kind == fault.Damaged && a.command.Name() != "verify" && !errors.Is(err, receipt.ErrNotIntact) && !errors.Is(err, receipt.ErrCannotTell) {
		kind, hints = fault.Failure, append(hints, "asof verify says more")
	}
	status, message := int(kind), err.Error()
	if stop, ok := errors.AsType[interrupted](err); ok {
		status = signalStatus + int(stop.signal)
	}
	switch {
	case a.stored != "":
		message = a.stored + ", and only printing the result failed: " + message
	case errors.Is(err, syscall.EPIPE):
		return signalStatus + int(syscall.SIGPIPE) // the reader has all that it wants
	case errors.Is(err, errSilent):
		return status
	}
	for _, hint := range hints {
		message += "\nhint: " + hint
	}
	if asJSON {
		details := render.Object(member("code", doc.Text(kind.String())), member("status", doc.Int(status)),
			member("message", doc.Text(printable.EscapeLines(message))))
		fmt.Fprintln(a.Stderr, render.Object(member("error", details)))
	} else {
		fmt.Fprintln(a.Stderr, "asof:", printable.EscapeLines(message))
	}
	return status
}

// errSilent is the cause of an exit status that says it all.
var errSilent = errors.New("silent")

func member(name string, value doc.Value) doc.Member { return doc.Member{Name: name, Value: value} }

func usage(format string, args ...any) *fault.Error { return fault.New(fault.Invalid, format, args...) }

// NewRoot returns the tree of commands, for making manuals and completions.
func NewRoot() *cobra.Command {
	return newApp(context.Background(), World{Stdout: io.Discard, Stderr: io.Discard}).wholeRoot()
}
