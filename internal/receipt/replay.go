package receipt

import (
	"bytes"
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

// ErrCannotTell is wrapped by the error for a register that gives a receipt's bytes without having its commit.
var ErrCannotTell = errors.New("the register gives the same bytes, but cannot tell what has changed since")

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
	// Stdout is where an answer is shown, on that screen.
	Stdout io.Writer
	Screen render.Screen

	catalogCommits []int64 // during a check
}

// Replay prints a receipt's answer again. It makes that twice, so as to print nothing if the bytes are others.
func (p *Replayer) Replay(ctx context.Context, r *Receipt) error {
	t, err := p.try(ctx, r)
	if err := cmp.Or(err, t.notIntact); err != nil {
		return err
	}
	_, err = p.ask(ctx, r, p.newShownRun(t.found, t.then))
	return err
}

// ReplayNow prints the answer to a receipt's question with today's knowledge. A recorder, if there is one, gets that question.
func (p *Replayer) ReplayNow(ctx context.Context, r *Receipt, recorder *Recorder) error {
	t, err := p.try(ctx, r)
	today, clockErr := p.today(r)
	if err := cmp.Or(clockErr, err, t.notComparable); err != nil {
		return err
	}
	run := p.newShownRun(t.found, today)
	scope, err := p.ask(ctx, r, run)
	if recorder == nil || scope == nil {
		return err
	}
	if err := recorder.renew(run, r); err != nil {
		return err
	}
	recorder.SetScope(scope)
	return err
}

// then returns the occasion of a receipt.
func (p *Replayer) then(r *Receipt) (query.Occasion, error) {
	view, err := p.Latest.At(instant.Time(r.Commit.ProjectedAt))
	return query.Occasion{Register: view, Asked: instant.Time(r.AskedAt), Known: r.answeredAt(), MovesProjected: r.RenewedAt != 0 && r.movesProjected()}, err
}

// today returns the occasion on which a receipt's question keeps its valid time, and gets today's knowledge.
func (p *Replayer) today(r *Receipt) (query.Occasion, error) {
	now, err := p.Latest.Now()
	return query.Occasion{Register: p.Latest, Asked: instant.Time(r.AskedAt), Known: now, MovesProjected: r.movesProjected()}, err
}

func (p *Replayer) newRun(f *found, occasion query.Occasion, stdout io.Writer) Run {
	run := Run{Question: f.Question, Settings: f.Settings, Screen: f.Screen, Latest: p.Latest, Occasion: occasion, Stdin: bytes.NewReader(f.stdin), Stdout: stdout}
	run.Flags = f.flags
	return run
}

func (p *Replayer) ask(ctx context.Context, r *Receipt, run Run) (*query.Scope, error) {
	scope, err := p.Ask(ctx, run)
	if errors.Is(err, ErrRefused) {
		return nil, r.refuse(err)
	}
	return scope, err
}

func (p *Replayer) newShownRun(f *found, occasion query.Occasion) Run {
	run := p.newRun(f, occasion, p.Stdout)
	run.IsShown = true
	if p.Screen.TerminalWidth > 0 {
		run.Screen = p.Screen // bytes that were made for a file could act on a terminal
	}
	return run
}
