// Package query answers questions about a register. A [Scope] fixes the three
// times and the stream, and each of its listings sends rows to an [Output].
package query

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/pack"
	"asof/internal/store"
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
}

// Scope is a register at a pin.
type Scope struct {
	Pin    Pin
	View   *store.View
	Stream store.Stream // not set by At
	Zone   instant.Zone
	// Doubts are likely reasons why the filters of a listing matched nothing.
	Doubts []string

	store  *store.Store
	latest *store.View
	now    func() (instant.Time, error)
	fields []field.Field
	// walkZone is set in a page: the zone in which its walk's filters were given.
	walkZone *instant.Zone
}

// At returns the scope for the times of a target, without choosing a stream.
func At(s *store.Store, target Target) (*Scope, error) {
	latest, err := s.View(instant.Forever)
	if err != nil {
		return nil, err
	}
	return (&Scope{store: s, latest: latest, now: sync.OnceValues(latest.Now)}).at(target)
}

// at returns another scope with the same "now".
func (s *Scope) at(target Target) (*Scope, error) {
	times := target.Times
	now, err := s.now()
	needsNow := times.Recorded.IsZero() && times.Projected.IsZero() && !target.OnlyCommits ||
		cmp.Or(times.Valid.Relative, times.Recorded.Relative, times.Projected.Relative) != ""
	if _, isWrongClock := errors.AsType[*store.ClockError](err); err != nil && (needsNow || !isWrongClock) {
		return nil, err
	}
	valid, validErr := target.Zone.Resolve(times.Valid, now)
	recorded, recordedErr := target.Zone.Resolve(times.Recorded, now)
	projected, projectedErr := target.Zone.Resolve(times.Projected, now)
	view, viewErr := s.viewAt(times.Projected, projected)
	if err := cmp.Or(validErr, recordedErr, projectedErr, viewErr); err != nil {
		return nil, err
	}
	pin := Pin{Valid: valid, Recorded: cmp.Or(recorded, projected, now), Projected: cmp.Or(view.Head.ProjectedAt, projected, now)}
	if !target.AllValidTimes {
		pin.Valid = cmp.Or(valid, pin.Recorded)
	}
	return &Scope{Pin: pin, View: view, Zone: target.Zone, store: s.store, latest: s.latest, now: s.now}, nil
}

// viewAt returns the view at a projected time, given as typed and as resolved.
func (s *Scope) viewAt(typed instant.Expr, projected instant.Time) (*store.View, error) {
	switch {
	case typed.IsZero() || typed.Relative == "now":
		return s.latest, nil
	case typed.Relative != "" && s.latest.RunsAhead():
		return nil, fault.New(fault.Invalid, "%s is no projected time of this register, in which that runs ahead of the clock", fault.Quote(typed.Relative)).
			Hint("give the projected time of a commit, as the log has it")
	}
	return s.store.View(projected)
}

// Open returns the scope for a target.
func Open(s *store.Store, target Target) (*Scope, error) {
	scope, err := At(s, target)
	if err != nil {
		return nil, err
	}
	stream, err := scope.View.Stream(target.Type, target.Projection)
	if err != nil {
		return nil, err
	}
	scope.pinType(target)
	return scope.of(stream)
}

// pinType adds to the pin the type that a target names, unless that goes without saying.
func (s *Scope) pinType(target Target) {
	if target.Projection == "" && target.Type != store.DefaultType {
		s.Pin.Type = target.Type
	}
}

// of returns the scope for a stream at the same pin.
func (s Scope) of(stream store.Stream) (_ *Scope, err error) {
	s.Stream = stream
	s.fields, err = s.View.Fields(stream.Name)
	return &s, err
}

// Latest returns the register at its latest commit, whatever the pin.
func (s *Scope) Latest() *store.View { return s.latest }

// FieldNames returns the names of the data fields, in order.
func (s *Scope) FieldNames() []string { return field.Names(s.fields) }

func (s *Scope) filterZone() instant.Zone {
	if s.walkZone != nil {
		return *s.walkZone
	}
	return s.Zone
}

// validLimit returns the last valid time that the scope takes in.
func (s *Scope) validLimit() instant.Time { return cmp.Or(s.Pin.Valid, instant.Forever) }

// winner returns the snapshot that answers for an entity, or nil.
func (s *Scope) winner(refs []pack.Ref) *pack.Ref {
	return s.View.Winner(refs, s.validLimit(), s.Pin.Recorded)
}

// knows reports whether an entry had been recorded, and stands, at the pin.
func (s *Scope) knows(ref *pack.Ref) bool {
	return ref.Recorded <= s.Pin.Recorded && s.View.Stands(ref.Seq)
}

// eachEntity visits the entities with the given ids, or all if ids is nil, by id.
func (s *Scope) eachEntity(ids []string, visit func(id string, refs []pack.Ref) error) (err error) {
	directory := s.latest.Cursor(s.Stream.Name)
	if ids == nil {
		for directory.Seek(""); err == nil && directory.Next(); {
			err = visit(directory.Key(), directory.Refs())
		}
		return cmp.Or(err, directory.Err())
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		refs := directory.Find(id)
		if err = directory.Err(); err == nil {
			err = visit(id, refs)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
		return err.Hint("asof history shows when it was there")
	}
	return err
}
