// Package query answers questions about a register. A [Scope] fixes the three
// times and the stream, and each of its listings sends rows to a [listing.Output].
package query

import (
	"cmp"
	"context"
	"strings"

	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Times are the three times as a user gave them. Each may be left out.
type Times struct{ Valid, Recorded, Projected instant.Expr }

// Or returns the times, with those that were left out taken from others.
func (t Times) Or(others Times) Times {
	return Times{cmp.Or(t.Valid, others.Valid), cmp.Or(t.Recorded, others.Recorded), cmp.Or(t.Projected, others.Projected)}
}

// Pin is the three times resolved. Passing them back gives the same answer for ever.
type Pin struct {
	Valid     instant.Time // None in a listing that spans all valid times
	Recorded  instant.Time
	Projected instant.Time
	// Type is set where the same command would read another type without it.
	Type string
}

// Target says what to read.
type Target struct {
	Type, Projection string
	Times            Times
	Zone             instant.Zone
	// AllValidTimes pins valid time only if it was given.
	AllValidTimes bool
	// OnlyCommits says that recorded time does not matter, so that a wrong clock stops nothing.
	OnlyCommits bool
	// Occasion is set if the question is not asked of the present.
	Occasion *Occasion
}

// Scope is a register at a pin.
type Scope struct {
	Pin Pin
	// View is the register at the pin. Latest is the same at its latest commit.
	View, Latest *store.View
	Stream       store.Stream // not set by At
	// Zone is for printing. FilterZone differs from it only in a page, which keeps that of its walk.
	Zone, FilterZone instant.Zone
	// Doubts are likely reasons why the filters of a listing matched nothing.
	Doubts []string
	// Basis is set by a listing that can tell what its answer depends on.
	Basis *Basis

	now     instant.Time // in a filter
	fields  []field.Field
	reverts *timeline.Standing // in a feed, whose view ignores them
}

// At returns the scope for the times of a target, without choosing a stream.
func At(latest *store.View, target Target) (*Scope, error) {
	on, err := target.occasion(latest)
	if err != nil {
		return nil, err
	}
	times := target.Times
	valid, validErr := target.Zone.Resolve(times.Valid, on.Asked)
	recorded, recordedErr := target.Zone.Resolve(times.Recorded, on.Asked)
	projected, projectedErr := target.Zone.Resolve(times.Projected, on.Asked)
	if times.Projected.Commit != 0 {
		projected, projectedErr = on.Register.TimeOf(times.Projected.Commit)
	}
	view, viewErr := viewAt(on.Register, times.Projected, projected)
	if err := cmp.Or(validErr, recordedErr, projectedErr, viewErr); err != nil {
		return nil, err
	}
	now := cmp.Or(recorded, projected, on.Asked)
	if on.MovesProjected {
		view, projected = on.Register, instant.None
	}
	pin := Pin{Valid: valid, Recorded: cmp.Or(recorded, projected, on.Known), Projected: cmp.Or(view.Head.ProjectedAt, projected, on.Known)}
	if !target.AllValidTimes {
		pin.Valid = cmp.Or(valid, now)
	}
	return &Scope{Pin: pin, View: view, Latest: latest, Zone: target.Zone, FilterZone: target.Zone, now: now}, nil
}

// Pending returns the scope for the view of a transaction, whose commit has no projected time yet. Its recorded time is "now".
func Pending(view *store.View, zone instant.Zone, pin Pin) *Scope {
	return &Scope{Pin: pin, View: view, Latest: view, Zone: zone, FilterZone: zone, now: pin.Recorded}
}

// viewAt returns the view at a projected time, given as typed and as resolved.
func viewAt(latest *store.View, typed instant.Expr, projected instant.Time) (*store.View, error) {
	switch {
	case typed.IsZero() || typed.Relative == "now":
		return latest, nil
	case typed.Relative != "" && latest.RunsAhead():
		return nil, fault.New(fault.Invalid, "%s is no projected time of this register, in which that runs ahead of the clock", fault.Quote(typed.Relative)).
			Hint("name a commit, as in --projected-at commit:7")
	}
	return latest.At(projected)
}

// Open returns the scope for a target.
func Open(latest *store.View, target Target) (*Scope, error) {
	scope, err := At(latest, target)
	if err != nil {
		return nil, err
	}
	stream, err := scope.View.Stream(target.Type, target.Projection)
	if err != nil {
		return nil, err
	}
	scope.pinType(target)
	return scope.Of(stream)
}

// pinType adds to the pin the type that a target names, unless that goes without saying.
func (s *Scope) pinType(target Target) {
	if target.Projection == "" && target.Type != store.DefaultType {
		s.Pin.Type = target.Type
	}
}

// Of returns the scope for a stream at the same pin.
func (s Scope) Of(stream store.Stream) (_ *Scope, err error) {
	s.Stream = stream
	s.fields, err = s.View.Fields(stream.Name)
	return &s, err
}

// FieldNames returns the names of the data fields, in order.
func (s *Scope) FieldNames() []string { return field.Names(s.fields) }

// NewTable resolves a request. Counted from the clock, "3 days ago" in a filter would
// give another answer at the same pin, so it counts from the recorded time that the
// question first had.
func (s *Scope) NewTable(l listing.Layout, request listing.Request) (*listing.Table, error) {
	env := listing.Env{Zone: s.Zone, FilterZone: s.FilterZone, Type: s.Stream.Type, View: s.View, Now: s.Latest.Now}
	if s.now != instant.None {
		env.Now = func() (instant.Time, error) { return s.now, nil }
	}
	t, err := listing.New(env, l, request)
	if err == nil {
		s.Doubts = append(s.Doubts, t.Doubts...)
	}
	return t, err
}

// listRows resolves a request, and sends it rows that are already in memory.
func (s *Scope) listRows(ctx context.Context, l listing.Layout, request listing.Request, rows []listing.Row, out listing.Output) error {
	t, err := s.NewTable(l, request)
	if err != nil {
		return err
	}
	return t.Write(ctx, listing.Fixed(rows), out)
}

// validLimit returns the last valid time that the scope takes in.
func (s *Scope) validLimit() instant.Time { return cmp.Or(s.Pin.Valid, instant.Forever) }

// Winner returns the snapshot that answers for an entity, or nil.
func (s *Scope) Winner(refs []timeline.Ref) *timeline.Ref {
	return s.View.Winner(refs, s.validLimit(), s.Pin.Recorded)
}

// Winners visits the entities with the given ids, or all, each with the refs that [Scope.Winner] needs.
func (s *Scope) Winners(ids []string, visit store.Visitor) error {
	return s.Latest.EntitiesAt(s.Stream.Name, ids, s.validLimit(), s.Winner, visit)
}

// decider returns the snapshot whose event gave an entity its state, or nil.
func (s *Scope) decider(refs []timeline.Ref) *timeline.Ref {
	return s.View.Decider(refs, s.validLimit(), s.Pin.Recorded)
}

// isRecorded reports whether an entry had been recorded at the pin.
func (s *Scope) isRecorded(ref *timeline.Ref) bool { return ref.Recorded <= s.Pin.Recorded }

// MayAnswer reports whether an entry is a snapshot that the pin takes in. Only the directory tells if it wins.
func (s *Scope) MayAnswer(ref *timeline.Ref) bool {
	return ref.IsSnapshot && ref.Valid <= s.validLimit() && s.isRecorded(ref) && s.View.Stands(ref.Seq)
}

// IDsWithPrefix returns the first few ids that start with a prefix.
func (s *Scope) IDsWithPrefix(prefix string) (ids []string, err error) {
	const most = 200
	directory := s.Latest.Directory(s.Stream.Name)
	for directory.Seek(prefix); len(ids) < most && directory.Next() && strings.HasPrefix(directory.Key(), prefix); {
		ids = append(ids, directory.Key())
	}
	return ids, directory.Err()
}

// absent returns the error for ids that have no answer, if there are any.
func (s *Scope) absent(ids []string, what string) error {
	if len(ids) == 0 {
		return nil
	}
	err := fault.New(fault.NotFound, "%s has no %s of %s at these times", fault.Quote(s.Stream.Name), what, fault.List(ids))
	similar, _ := s.IDsWithPrefix(ids[0]) // only for a hint
	switch {
	case len(similar) > 0 && similar[0] != ids[0]:
		return err.Hint("ids that start so: %s", fault.List(similar[:min(len(similar), 5)]))
	case len(similar) > 0 && what == "state":
		return err.Try(fault.SeeHistory)
	}
	return err
}
