package receipt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/query"
	"asof/internal/render"
	"asof/internal/store"
)

// Run is one asking of a receipt's question.
type Run struct {
	Question // whose Flags also name the inputs
	Settings Settings
	Screen   render.Screen
	Latest   *store.View
	Occasion query.Occasion
	Stdin    io.Reader
	Stdout   io.Writer
	// IsShown is set if the answer goes to the user, who then also gets its pin and hints.
	IsShown bool
}

// ErrRefused is wrapped by the error for a question that is not one of a reading command.
var ErrRefused = errors.New("no reading command takes this")

// ErrNotIntact is wrapped by the error for an answer that cannot be had again here.
var ErrNotIntact = errors.New("the receipt is not intact")

func notIntact(format string, args ...any) *fault.Error {
	return fault.New(fault.Damaged, "%w: %s", ErrNotIntact, fmt.Sprintf(format, args...))
}

// Replayer asks the questions of receipts again, of one register.
type Replayer struct {
	Register store.Options
	Latest   *store.View
	// Ask runs a reading command, and returns the scope that it read, if it got that far.
	Ask func(context.Context, Run) (*query.Scope, error)
	// Build describes this asof.
	Build string
	// Inputs are more files to look at for an input. Stdin, if set, is for one that came through a pipe.
	Inputs []string
	Stdin  io.Reader
}

// Display is where an answer is shown.
type Display struct {
	Stdout io.Writer
	Screen render.Screen
}

// Replay prints a receipt's answer again. It makes that twice, so as to print nothing if the bytes are others.
func (p *Replayer) Replay(ctx context.Context, r *Receipt, d Display) error {
	f, err := p.findInputs(ctx, r)
	if err != nil {
		return err
	}
	then, err := p.then(r)
	if err != nil {
		return err
	}
	if _, err := p.verify(ctx, f, then); err != nil {
		return err
	}
	return p.show(ctx, f, then, d)
}

// ReplayNow prints the answer to a receipt's question with today's knowledge.
func (p *Replayer) ReplayNow(ctx context.Context, r *Receipt, d Display) error {
	f, err := p.findInputs(ctx, r)
	if err != nil {
		return err
	}
	then, thenErr := p.then(r)
	today, todayErr := p.today(r)
	if err := cmp.Or(thenErr, todayErr); err != nil {
		return err
	}
	if !r.hasCommit(then.Register) { // another register's answer would pass for a correction
		if _, err := p.verify(ctx, f, then); err != nil {
			return err
		}
	}
	return p.show(ctx, f, today, d)
}

// then returns the occasion of a receipt.
func (p *Replayer) then(r *Receipt) (query.Occasion, error) {
	view, err := p.Latest.At(instant.Time(r.Commit.ProjectedAt))
	return query.Occasion{Register: view, Asked: instant.Time(r.AskedAt), Known: instant.Time(r.AskedAt)}, err
}

// today returns the occasion on which a receipt's question keeps its valid time, and gets today's knowledge.
func (p *Replayer) today(r *Receipt) (query.Occasion, error) {
	now, err := p.Latest.Now()
	return query.Occasion{Register: p.Latest, Asked: instant.Time(r.AskedAt), Known: now, MovesProjected: r.movesProjected()}, err
}

func (p *Replayer) newRun(f *found, occasion query.Occasion, stdout io.Writer) Run {
	run := Run{Question: f.Question, Settings: f.Settings, Screen: f.Screen, Latest: p.Latest, Occasion: occasion, Stdin: f.newStdin(), Stdout: stdout}
	run.Flags = f.flags
	return run
}

func (p *Replayer) ask(ctx context.Context, f *found, run Run) (*query.Scope, error) {
	scope, err := p.Ask(ctx, run)
	if errors.Is(err, ErrRefused) {
		return nil, f.refuse(err)
	}
	return scope, err
}

func (p *Replayer) show(ctx context.Context, f *found, occasion query.Occasion, d Display) error {
	run := p.newRun(f, occasion, d.Stdout)
	run.IsShown = true
	if d.Screen.TerminalWidth > 0 {
		run.Screen = d.Screen // bytes that were made for a file could act on a terminal
	}
	_, err := p.ask(ctx, f, run)
	return err
}

// verify fails unless the register gives the bytes of a receipt. It returns the scope of any answer, also of another.
func (p *Replayer) verify(ctx context.Context, f *found, then query.Occasion) (*query.Scope, error) {
	output := newDigester()
	scope, err := p.ask(ctx, f, p.newRun(f, then, output))
	got := output.digest()
	switch {
	case isFailure(err) || errors.Is(err, ErrRefused):
		return nil, err
	case !isAnswer(err, got):
		return nil, notIntact("the register gives no answer (%v): %s", err, p.explain(f.Receipt, then.Register))
	case got != f.Output:
		return scope, notIntact("the register gives other bytes: %s", p.explain(f.Receipt, then.Register))
	}
	return scope, nil
}

// isFailure reports whether an error says nothing about a question, as a bad disk or a signal does not.
func isFailure(err error) bool {
	kind := fault.KindOf(err)
	return err != nil && (kind == fault.Failure || kind == fault.Damaged)
}

// explain gives the likeliest reason why a view does not give the answer of a receipt.
func (p *Replayer) explain(r *Receipt, then *store.View) string {
	switch {
	case !r.hasCommit(then):
		return fmt.Sprintf("it lacks the receipt's commit %d, so it is another register, or an older copy", r.Commit.No)
	case then.Head.Hash != r.Commit.Hash:
		return fmt.Sprintf("its commit %d has another hash, as in an extract that left something out", r.Commit.No)
	case r.Command == "page" && (r.hasAny("cursor") || r.Settings.Output == string(render.JSON)):
		return "it has the same commits, but cursors also need the same file and ASOF_CURSOR_KEY"
	case r.Build != p.Build:
		return fmt.Sprintf("it has the same commits, but the receipt was made by asof %s", fault.Quote(r.Build))
	case r.Settings.Zone == "Local":
		return "it has the same commits, but the receipt was made in the zone of its machine"
	}
	return "it has the same commits, so the receipt was changed, or the register is damaged"
}

// hasCommit reports whether the view of a receipt's occasion has its commit, as an extract does too.
func (r *Receipt) hasCommit(then *store.View) bool {
	return then.Head.No == r.Commit.No && Time(then.Head.ProjectedAt) == r.Commit.ProjectedAt
}
