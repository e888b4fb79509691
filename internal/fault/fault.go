// Package fault classifies errors, so that one place can turn them into exit
// statuses, and carries the hints that tell a user the way out.
package fault

import (
	"cmp"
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
	remedy Remedy
	kind   Kind
	err    error
	hints  []string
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

// Remedy is a command that leads out of an error. Package cmd spells it.
type Remedy uint8

// The remedies.
const (
	SeeLog Remedy = iota + 1
	SeeHistory
	NameRegister
	RebuildIndexes
	ChangeIndex
	CopyForNewKey
)

// Try names a remedy, and returns e.
func (e *Error) Try(remedy Remedy) *Error {
	e.remedy = remedy
	return e
}

// RemedyFor returns the outermost remedy in err, or 0.
func RemedyFor(err error) Remedy {
	if e, ok := errors.AsType[*Error](err); ok {
		return cmp.Or(e.remedy, RemedyFor(e.err))
	}
	return 0
}
