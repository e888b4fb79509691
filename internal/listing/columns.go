package listing

import (
	"cmp"
	"strconv"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Column is a value that rows have. One of Path, Time and Value is set, or none for the id.
type Column struct {
	Name        string
	Path        []string
	Time        func(*Row) instant.Time
	Value       func(*Row) doc.Value
	Forms       doc.Forms // that its values may have; none if only the rows can tell
	needsCommit bool
	isProjected bool // its Time is a projected time
}

// holding returns the column, with the promise that its Value has no other forms.
func (c Column) holding(forms doc.Forms) Column {
	c.Forms = forms
	return c
}

// IsID reports whether the column is the id.
func (c *Column) IsID() bool { return c.Path == nil && c.Time == nil && c.Value == nil }

// compared returns the value by which the column filters and sorts.
func (c *Column) compared(r *Row) doc.Value {
	switch {
	case c.Path != nil:
		return r.State.Get(c.Path...)
	case c.Time != nil:
		return field.TimeValue(c.Time(r))
	case c.Value != nil:
		return c.Value(r)
	}
	return doc.Text(r.ID)
}

// The columns that read a row itself.
var (
	ID             = Column{Name: field.ID, Forms: doc.FormText}
	TypeName       = Column{Name: "_type", Value: func(r *Row) doc.Value { return doc.Text(r.Type) }, Forms: doc.FormText}
	ValidAt        = Column{Name: field.Valid, Time: func(r *Row) instant.Time { return r.Valid }}
	RecordedAt     = Column{Name: field.Recorded, Time: func(r *Row) instant.Time { return r.Recorded }}
	ProjectedAt    = Column{Name: "_projected_at", Time: func(r *Row) instant.Time { return r.Projected }, isProjected: true}
	ValidUntil     = Column{Name: "_valid_until", Time: func(r *Row) instant.Time { return r.ValidUntil }}
	RecordedUntil  = Column{Name: "_recorded_until", Time: func(r *Row) instant.Time { return r.RecordedUntil }}
	ProjectedUntil = Column{Name: "_projected_until", Time: func(r *Row) instant.Time { return r.ProjectedUntil }, isProjected: true}
	Ended          = Column{Name: "_ended", Value: ended, Forms: doc.FormBool}
)

func ended(r *Row) doc.Value {
	if r.IsNotice {
		return doc.Null
	}
	return doc.Bool(!r.State.Exists())
}

// OwnColumn is the column for Row.Own[i].
func OwnColumn(name string, i int) Column {
	return Column{Name: name, Value: func(r *Row) doc.Value { return r.Own[i] }}
}

// RecordColumn is null in a row that no record answers for.
func RecordColumn(name string, value func(*timeline.Record) doc.Value) Column {
	return Column{Name: name, Value: func(r *Row) doc.Value {
		if r.Record == nil {
			return doc.Null
		}
		return value(r.Record)
	}}
}

// CommitColumn is null in a row that has no commit.
func CommitColumn(name string, value func(*Row) doc.Value) Column {
	return Column{Name: name, needsCommit: true, Value: func(r *Row) doc.Value {
		if r.Commit == nil {
			return doc.Null
		}
		return value(r)
	}}
}

// NumberOrNull returns null for 0.
func NumberOrNull[N int | int64](n N) doc.Value {
	if n == 0 {
		return doc.Null
	}
	return doc.Int(n)
}

// Seq is the column _seq.
func Seq() Column {
	return RecordColumn("_seq", func(r *timeline.Record) doc.Value { return doc.Int(r.Seq) }).holding(doc.FormInt)
}

// CommitNumber is the column _commit.
func CommitNumber() Column {
	return RecordColumn("_commit", func(r *timeline.Record) doc.Value { return doc.Int(r.Commit) }).holding(doc.FormInt)
}

// AppendEventID appends the id that an event was given, or else one made from its commit.
func AppendEventID(dst []byte, c *store.Commit) []byte {
	if c.EventID != "" {
		return append(dst, c.EventID...)
	}
	return strconv.AppendInt(append(dst, store.MadeEventID...), c.No, 10)
}

// EventID is the column _event_id.
func EventID() Column {
	return CommitColumn("_event_id", func(r *Row) doc.Value {
		if own, _ := r.Record.Origin.Label.Parts(); own != "" {
			return doc.Text(own)
		}
		if r.eventID == doc.Missing {
			id := AppendEventID(make([]byte, 0, 128), r.Commit)
			// Each row of an import is an event.
			if origin := r.Record.Origin; r.Commit.Command == store.CommandImport && origin.Line > 0 {
				id = append(append(append(id, ':'), r.Commit.Source(origin.File)...), ':')
				id = strconv.AppendInt(id, int64(origin.Line), 10)
			}
			r.eventID = doc.Text(string(id))
		}
		return r.eventID
	}).holding(doc.FormText)
}

// EventType is the column _event_type.
func EventType() Column {
	return CommitColumn("_event_type", func(r *Row) doc.Value {
		_, own := r.Record.Origin.Label.Parts()
		return doc.TextOrNull(cmp.Or(own, r.Commit.EventType))
	}).holding(doc.FormText)
}

// CommitTime is the projected time of a row's commit.
func CommitTime(name string) Column {
	return Column{Name: name, needsCommit: true, isProjected: true, Time: func(r *Row) instant.Time { return r.Commit.ProjectedAt }}
}

// Meta returns the columns that say how a snapshot came to be.
func Meta() []Column {
	return []Column{
		TypeName, ProjectedAt, Seq(), CommitNumber(),
		RecordColumn("_operation", func(r *timeline.Record) doc.Value { return doc.TextOrNull(r.Operation.String()) }).holding(doc.FormText),
		RecordColumn("_previous_seq", func(r *timeline.Record) doc.Value { return NumberOrNull(r.PreviousSeq) }).holding(doc.FormInt),
		EventID(), EventType(),
		RecordColumn("_sub_event_type", func(r *timeline.Record) doc.Value { return doc.TextOrNull(r.SubEventType) }).holding(doc.FormText),
		RecordColumn("_sub_event_index", func(r *timeline.Record) doc.Value {
			if !r.Operation.IsUpend() {
				return doc.Null
			}
			return doc.Int(r.SubEventIndex)
		}).holding(doc.FormInt),
	}
}

// OwnColumns returns the columns for the values in Row.Own, in order.
func OwnColumns(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = OwnColumn(name, i)
	}
	return columns
}
