package receipt

import (
	"context"
	"errors"
	"fmt"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/query"
	"asof/internal/render"
	"asof/internal/store"
)

// trial is what came of asking a receipt's question on its own occasion.
type trial struct {
	found *found
	then  query.Occasion
	scope *query.Scope
	// notIntact says why the register does not give the receipt's bytes, and notComparable
	// why its answer of today would be no correction of the receipt's. Each may be nil.
	notIntact, notComparable error
}

// try fails if an input is gone, the register gives no answer at all, or the receipt contradicts itself.
func (p *Replayer) try(ctx context.Context, r *Receipt) (t trial, err error) {
	if t.found, err = p.findInputs(ctx, r); err != nil {
		return t, err
	}
	if t.then, err = p.then(r); err != nil {
		return t, err
	}
	view, output := t.then.Register, newDigester()
	t.scope, err = p.ask(ctx, r, p.newRun(t.found, t.then, output))
	switch {
	case isFailure(err) || errors.Is(err, ErrRefused):
		return t, err
	case !isAnswer(err, output.digest()):
		return t, notIntact("the register gives no answer (%v): %s", err, p.explain(r, view))
	}
	if err := r.checkOccasion(view, t.scope); err != nil {
		return t, err
	}
	if output.digest() != r.Output {
		t.notIntact = notIntact("the register gives other bytes: %s", p.explain(r, view))
	}
	switch {
	case view.Head.Hash == r.Commit.Hash && r.Build != p.Build:
		// The very same commits have the same rows, also where another release gives them other bytes.
	case t.notIntact != nil:
		t.notComparable = t.notIntact
	case !r.hasCommit(view):
		t.notComparable = fault.New(fault.Damaged, "%w: %s", ErrCannotTell, p.explain(r, view))
	}
	return t, nil
}

// checkOccasion fails if the commit, the time and the pin of a receipt do not go together in a register.
func (r *Receipt) checkOccasion(then *store.View, scope *query.Scope) error {
	if !r.hasCommit(then) || then.Head.Hash != r.Commit.Hash {
		no, err := then.CommitWithHash(r.Commit.Hash)
		if err != nil {
			return err
		}
		if no != 0 {
			return notIntact("it was changed: it has the hash of commit %d, with another number or time", no)
		}
	}
	if !r.hasCommit(then) {
		return nil // this register has nothing to hold it against
	}
	if scope == nil || pinOf(scope) != r.AsOf {
		return notIntact("its as_of is not the pin that its question, its time and its commit give")
	}
	if r.answeredAt() == instant.None {
		return nil
	}
	isPossible, err := then.CouldBeNow(r.answeredAt())
	if err == nil && !isPossible {
		return notIntact("it was changed: it says that it was answered before its commit %d was made", r.Commit.No)
	}
	return err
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
