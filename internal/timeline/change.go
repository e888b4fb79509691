package timeline

import (
	"strings"
	"unicode/utf8"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
)

// MaxID is the limit on the bytes in an id.
const MaxID = 1 << 10

// CheckID says why a text cannot be the id of an entity, if it cannot.
func CheckID(id string) error {
	switch {
	case id == "":
		return fault.New(fault.Invalid, "the id is empty")
	case len(id) > MaxID:
		return fault.New(fault.Invalid, "an id of %d bytes is past the limit of 1 KiB", len(id))
	case strings.IndexByte(id, 0) >= 0 || !utf8.ValidString(id):
		return fault.New(fault.Invalid, "the id %s is not text: it has a NUL or invalid UTF-8", fault.Quote(id))
	}
	return nil
}

// Kind is what a change does to a state. The values are stored in registers.
type Kind uint8

// The kinds of change.
const (
	Patch   Kind = iota + 1 // merges Data into the state, by RFC 7396
	Replace                 // makes Data the whole state
	End                     // makes the entity absent
	Retract                 // removes the point; it occurs in entries, never at a point
	Mention                 // says nothing, but that a partial vintage had the entity; likewise
)

func (k Kind) String() string {
	return [...]string{"", "patch", "replace", "end", "retract", "mention"}[k]
}

// Source is how a change reached the register. The values are stored in registers.
type Source uint8

// The sources.
const (
	Given    Source = iota // by register, amend or recreate
	Imported               // as a row of a file
	Dumped                 // as a row of a dump, or the lack of one
	Held                   // by an amendment or an until of an earlier point, which holds through the dump here
)

// Change is one thing that a point says.
type Change struct {
	Kind    Kind
	Source  Source
	Nesting Nesting // of its period
	Data    doc.Object
	// Keeps names the fields of a row that stay as they were corrected before it came.
	Keeps doc.Shape

	// Until is when the change expires. Forever differs from None only in that
	// an amendment inherits it.
	Until instant.Time
	// RepeatOf is the earlier point whose change this one repeats, or None.
	RepeatOf instant.Time
	// PeriodEnd is set for a row with an until column: when its period ends, or Forever.
	PeriodEnd instant.Time

	// EventType is the type of the event, or of the step, that gave the change.
	EventType string
	// DumpCommit is set where a later write spells out what that dump implied.
	DumpCommit int64
}

// Apply returns the state after the change.
func (c *Change) Apply(state doc.Object) doc.Object {
	next := c.Data
	if c.Kind == Patch {
		next = state.Merge(c.Data)
	}
	if c.Keeps != "" {
		return withFields(next, state, namesIn(c.Keeps))
	}
	return next
}

// SaysSame reports whether two changes have the same content.
func (c *Change) SaysSame(other *Change) bool {
	return c.Kind == other.Kind && c.Data == other.Data && c.PeriodEnd == other.PeriodEnd
}

// gives reports whether the change settles a field, if only by removing it.
func (c *Change) gives(name string) bool { return c.Kind != Patch || c.Data.Get(name) != doc.Missing }

// Reach returns the last valid time at which the change needs a say: its expiry
// or the end of its period. It is None for a change that has neither.
func (c *Change) Reach() instant.Time {
	if c.PeriodEnd.IsReal() || c.Nesting != Flat {
		return max(c.Until, c.PeriodEnd)
	}
	return c.Until
}

func (c *Change) expiry() instant.Time {
	if c.Until == instant.None {
		return instant.Forever
	}
	return c.Until
}

func (c *Change) isRepeat() bool { return c.RepeatOf != instant.None }

func (c *Change) isHeldRepeat() bool { return c.Source == Held && c.isRepeat() }

func (c *Change) isHeldAmendment() bool { return c.Source == Held && !c.isRepeat() }
