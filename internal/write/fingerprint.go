package write

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/timeline"
)

// fingerprint tells a retry from another event. Fingerprints are stored, so what
// goes into one must stay as it is.
type fingerprint struct {
	hash   hash.Hash
	buffer []byte
}

func newFingerprint() *fingerprint { return &fingerprint{hash: sha256.New()} }

func (f *fingerprint) text(texts ...string) {
	for _, text := range texts {
		f.number(int64(len(text)))
		f.buffer = append(f.buffer, text...)
	}
	f.hash.Write(f.buffer)
	f.buffer = f.buffer[:0]
}

func (f *fingerprint) number(n int64) { f.buffer = binary.BigEndian.AppendUint64(f.buffer, uint64(n)) }

// time adds a time as it was typed, so that "now" is the same in a retry.
func (f *fingerprint) time(typed instant.Expr, resolved instant.Time) {
	if typed.Relative != "" {
		resolved = instant.None
	}
	f.number(int64(resolved))
	f.text(typed.Relative)
}

func (f *fingerprint) change(c *timeline.Change) {
	f.number(int64(c.Kind))
	f.number(int64(c.PeriodEnd))
	f.text(string(c.Data.Shape), c.Data.Values, c.EventType)
}

func (f *fingerprint) String() string {
	f.text()
	return hex.EncodeToString(f.hash.Sum(nil))
}

func (ed *eventEditor) fingerprint(steps []source.Step) string {
	f := newFingerprint()
	f.text(ed.w.EventType)
	f.time(ed.Recorded, ed.Recorded.Fixed)
	for _, step := range steps {
		s, typed := &step.Step, ed.Edit
		if typed == nil {
			typed = &Edit{Valid: instant.At(s.At), Until: instant.At(s.Change.Until), MoveTo: instant.At(s.MoveTo)}
		}
		f.text(step.Type, step.ID, s.Verb.String())
		for _, t := range []instant.Expr{typed.Valid, typed.Until, typed.MoveTo} {
			f.time(t, t.Fixed)
		}
		f.change(&s.Change)
		byName := func(a, b source.Assignment) int { return strings.Compare(a.Name, b.Name) }
		for _, a := range slices.SortedFunc(slices.Values(typed.Assignments), byName) {
			f.text(a.Name, string(cmp.Or(a.JSON, doc.Infer(a.Cell))))
		}
	}
	return f.String()
}

func (im *importer) fingerprint() (string, error) {
	f := newFingerprint()
	f.text(im.w.EventType, im.typeName, im.OnDuplicate, fmt.Sprint(im.Mapping.Sync))
	// A time that came from a flag counts as typed.
	typed := func(flag instant.Expr, fromFlag, t instant.Time) {
		if t != fromFlag {
			flag = instant.Expr{}
		}
		f.time(flag, t)
	}
	var r row
	err := im.rows.sorter.Each(func(id, record string) error {
		im.rows.decode(&r, record)
		f.text(id)
		typed(im.ValidAt, im.Mapping.ValidAt, r.valid)
		typed(im.RecordedAt, im.Mapping.RecordedAt, r.recorded)
		f.change(&r.change)
		return nil
	})
	return f.String(), err
}
