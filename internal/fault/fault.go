// Package fault classifies errors, so that one place can turn them into exit
// statuses, and carries the hints that tell a user the way out.
package fault

import (
	"errors"
	"fmt"
	"slices"
)

// Kind is a class of error. Its value is the exit status.
type Kind int

// The kinds of error. Any error that is not an [*Error] is a Failure.
const (
	Failure Kind = iota + 1
	Invalid
	NotFound
	Conflict
	BadCursor
	Damaged
	Differs
)

// String returns the code that names the kind in JSON output.
func (k Kind) String() string {
	return [...]string{"ok", "failure", "invalid", "not_found", "conflict", "bad_cursor", "damaged", "differs"}[k]
}

// Error is an error with a kind and hints.
type Error struct {
	kind  Kind
	err   error
	hints []string
}

// New returns an error of the given kind, formatted as by [fmt.Errorf].
func New(kind Kind, format string, args ...any) *Error {
	return &Error{kind: kind, err: fmt.Errorf(format, args...)}
}

// Hint adds a line that helps the user on, and returns e.
func (e *Error) Hint(format string, args ...any) *Error {
	e.hints = append(e.hints, fmt.Sprintf(format, args...))
	return e
}

func (e *Error) Error() string { return e.err.Error() }
func (e *Error) Unwrap() error { return e.err }

// KindOf returns the kind of the outermost [*Error] in err.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.kind
	}
	return Failure
}

// Hints returns all the hints in err, outermost first.
func Hints(err error) []string {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return nil
	}
	return slices.Concat(e.hints, Hints(e.err))
}

// Remedy is a hint that names the command which leads out of an error.
type Remedy string

// The remedies.
const (
	SeeLog         Remedy = "asof log lists the commits"
	SeeHistory     Remedy = "asof history shows when it was there"
	NameRegister   Remedy = "name one with --db FILE; the first write makes a new one, and asof demo makes an example"
	RebuildIndexes Remedy = "asof index rebuild makes the derived indexes again from the history"
	ChangeIndex    Remedy = "use asof index add or asof index drop"
	CopyForNewKey  Remedy = "asof extract makes a copy with a new key"
)

// Try adds a remedy to the hints, and returns e.
func (e *Error) Try(remedy Remedy) *Error { return e.Hint("%s", remedy) }
