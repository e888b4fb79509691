// Package receipt keeps what it takes to give an answer again, and finds out whether
// later commits have changed it.
//
// A receipt has the question as it was typed, and the occasion on which it was asked:
// the latest commit and the time. Those settle every default, so nothing here needs to
// know what a command does. A [Recorder] makes a receipt, and a [Replayer] uses it.
//
// A receipt may come from someone else. [Read] accepts only the flags in flags.go, and
// the one kind of file that it can name is an input whose digest it already knows.
package receipt

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/render"
	"asof/internal/scratch"
)

// Version is that of the format, which schema/receipt.schema.json describes.
const Version = 1

// MaxSize is the limit on the bytes in a receipt.
const MaxSize = 1 << 20

// Receipt is a question, its occasion, and the digest of its answer.
type Receipt struct {
	Version int    `json:"asof_receipt"`
	Build   string `json:"asof_version"`
	Question
	Settings Settings      `json:"settings"`
	Screen   render.Screen `json:"screen,omitzero"`

	// AskedAt is None if a clock was wrong, and the question needed none.
	AskedAt Time `json:"asked_at,omitzero"`
	// RenewedAt is set if the answer is that of replay --now, and has the knowledge of that time.
	RenewedAt Time `json:"renewed_at,omitzero"`
	// Commit was the latest.
	Commit Commit `json:"commit"`
	// AsOf follows from the rest, and a replay checks that it does.
	AsOf   Pin    `json:"as_of"`
	Output Digest `json:"output"`

	path string // that it was read from
}

// answeredAt returns the time whose knowledge the answer has.
func (r *Receipt) answeredAt() instant.Time { return instant.Time(cmp.Or(r.RenewedAt, r.AskedAt)) }

// Settings are those that an answer depends on.
type Settings struct {
	Type   string `json:"type,omitzero"`
	Output string `json:"output"`
	Zone   string `json:"tz,omitzero"` // if one was set
	Raw    bool   `json:"raw,omitzero"`
}

// Commit identifies a commit. An extract keeps all of it but the hash.
type Commit struct {
	No          int64  `json:"number"`
	ProjectedAt Time   `json:"projected_at"`
	Hash        string `json:"hash"`
}

// Pin is the three times of an answer.
type Pin struct {
	Valid     Time `json:"valid_at,omitzero"`
	Recorded  Time `json:"recorded_at,omitzero"`
	Projected Time `json:"projected_at,omitzero"`
}

// Time is an instant that is written in RFC 3339.
type Time instant.Time

// MarshalText implements [encoding.TextMarshaler].
func (t Time) MarshalText() ([]byte, error) { return instant.UTC.Append(nil, instant.Time(t)), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC3339, string(text))
	if err != nil || !instant.Of(parsed).IsReal() {
		return fmt.Errorf("%s is not a time", fault.Quote(string(text)))
	}
	*t = Time(instant.Of(parsed))
	return nil
}

// Read returns the receipt in a file, if it is well formed and asks for nothing but to read.
func Read(path string) (*Receipt, error) {
	content, err := scratch.ReadStart(path, MaxSize+1)
	if err != nil {
		return nil, scratch.CannotRead(path, err)
	}
	r := &Receipt{path: path}
	if err := r.decode(content); err != nil {
		return nil, r.refuse(err)
	}
	return r, nil
}

func (r *Receipt) refuse(reason error) error {
	return fault.New(fault.Invalid, "%s cannot be used as a receipt: %w", r.path, reason)
}

func (r *Receipt) decode(content []byte) error {
	if len(content) > MaxSize {
		return errTooLarge
	}
	err := json.Unmarshal(content, r, json.RejectUnknownMembers(true))
	if r.Version > Version { // it comes first, so it is known even if the rest is not
		return fmt.Errorf("it has format %d, which needs a later asof", r.Version)
	}
	if err != nil {
		return fmt.Errorf("it is damaged, or another kind of file: %s", describeJSONError(err))
	}
	return r.validate()
}

var errTooLarge = errors.New("it is past the limit of 1 MiB")

// describeJSONError leaves out the names of Go's types.
func describeJSONError(err error) string {
	if e, ok := errors.AsType[*json.SemanticError](err); ok {
		return "no receipt has such a value at " + fault.Quote(string(e.JSONPointer))
	}
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf("its JSON breaks off or goes wrong at byte %d", e.ByteOffset)
	}
	return err.Error()
}

func (r *Receipt) validate() error {
	lacks := func(member string) error { return fmt.Errorf("it has no valid %q", member) }
	switch {
	case r.Version != Version:
		return lacks("asof_receipt")
	case r.Command == "":
		return lacks("command")
	case r.Commit.No < 1 || r.Commit.ProjectedAt == 0 || !isHash(r.Commit.Hash):
		return lacks("commit")
	case r.AsOf.Projected == 0:
		return lacks("as_of")
	case !r.Output.isValid():
		return lacks("output")
	}
	if _, err := render.ParseFormat(r.Settings.Output); err != nil {
		return err
	}
	return r.Question.validate()
}

func (r *Receipt) encode() ([]byte, error) {
	if err := r.validate(); err != nil {
		return nil, err
	}
	content, err := json.Marshal(r, json.Deterministic(true), jsontext.WithIndent("  "))
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("its %s would not be UTF-8 text", fault.Quote(string(e.JSONPointer)))
	}
	if len(content) >= MaxSize {
		return nil, errTooLarge
	}
	return append(content, '\n'), err
}
