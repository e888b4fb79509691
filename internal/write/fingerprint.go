package write

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/timeline"
)

// Fingerprint tells a retry from another event. Fingerprints are stored, so what
// goes into one must stay as it is.
type Fingerprint struct {
	hash   hash.Hash
	buffer []byte
}

// NewFingerprint returns one to which nothing has been added.
func NewFingerprint() *Fingerprint { return &Fingerprint{hash: sha256.New()} }

// Text adds texts.
func (f *Fingerprint) Text(texts ...string) {
	for _, text := range texts {
		f.number(int64(len(text)))
		f.buffer = append(f.buffer, text...)
	}
	f.hash.Write(f.buffer)
	f.buffer = f.buffer[:0]
}

func (f *Fingerprint) number(n int64) { f.buffer = binary.BigEndian.AppendUint64(f.buffer, uint64(n)) }

// Time adds a time as it was typed, so that "now" is the same in a retry.
func (f *Fingerprint) Time(typed instant.Expr, resolved instant.Time) {
	if typed.Relative != "" {
		resolved = instant.None
	}
	f.number(int64(resolved))
	f.Text(typed.Relative)
}

// Change adds the content of a change.
func (f *Fingerprint) Change(c *timeline.Change) {
	f.number(int64(c.Kind))
	f.number(int64(c.PeriodEnd))
	f.Text(string(c.Data.Shape), c.Data.Values, c.EventType)
}

// Assignments adds fields as they were typed, in whatever order.
func (f *Fingerprint) Assignments(assignments []source.Assignment) {
	byName := func(a, b source.Assignment) int { return strings.Compare(a.Name, b.Name) }
	for _, a := range slices.SortedFunc(slices.Values(assignments), byName) {
		f.Text(a.Name, string(cmp.Or(a.JSON, doc.Infer(a.Cell))))
	}
}

func (f *Fingerprint) String() string {
	f.Text()
	return hex.EncodeToString(f.hash.Sum(nil))
}

func (ed *eventEditor) fingerprint(steps []source.Step) string {
	f := NewFingerprint()
	f.Text(ed.w.EventType)
	f.Time(ed.Recorded, ed.Recorded.Fixed)
	for _, step := range steps {
		s, typed := &step.Step, ed.Edit
		if typed == nil {
			typed = &Edit{Valid: instant.At(s.At), Until: instant.At(s.Change.Until), MoveTo: instant.At(s.MoveTo)}
		}
		f.Text(step.Type, step.ID, s.Verb.String())
		for _, t := range []instant.Expr{typed.Valid, typed.Until, typed.MoveTo} {
			f.Time(t, t.Fixed)
		}
		f.Change(&s.Change)
		f.Assignments(typed.Assignments)
	}
	return f.String()
}
