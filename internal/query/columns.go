package query

import (
	"slices"
	"strconv"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/pack"
	"asof/internal/store"
)

// row is a row of any listing. Each sets what its columns read.
type row struct {
	id                                                                    string
	state                                                                 doc.Object
	valid, validUntil, recorded, recordedUntil, projected, projectedUntil instant.Time

	record   *store.Record // the snapshot that answers, or nil
	ref      *pack.Ref     // to that record
	commit   *store.Commit // of that record, if a column needs it
	eventID  doc.Value     // of that record, once a column has needed it
	typeName string
	own      []doc.Value // what only this listing has
	isNotice bool        // it is about no entity, and no filter may hide it
}

// setRecord makes the row that of a snapshot.
func (r *row) setRecord(record *store.Record) {
	r.id, r.state, r.valid, r.recorded, r.projected = record.ID, record.State, record.Valid, record.Recorded, record.Projected
	r.record, r.commit, r.eventID = record, nil, doc.Missing
}

// column is a value that rows have. One of path, time and value is set, or none for the id.
type column struct {
	name        string
	path        []string
	time        func(*row) instant.Time
	value       func(*row) doc.Value
	needsCommit bool
}

func (c *column) isID() bool { return c.path == nil && c.time == nil && c.value == nil }

// compared returns the value by which the column filters and sorts.
func (c *column) compared(r *row) doc.Value {
	switch {
	case c.path != nil:
		return r.state.Get(c.path...)
	case c.time != nil:
		return field.TimeValue(c.time(r))
	case c.value != nil:
		return c.value(r)
	}
	return doc.Text(r.id)
}

var (
	idColumn             = column{name: field.ID}
	validColumn          = column{name: field.Valid, time: func(r *row) instant.Time { return r.valid }}
	recordedColumn       = column{name: field.Recorded, time: func(r *row) instant.Time { return r.recorded }}
	projectedColumn      = column{name: "_projected_at", time: func(r *row) instant.Time { return r.projected }}
	validUntilColumn     = column{name: "_valid_until", time: func(r *row) instant.Time { return r.validUntil }}
	recordedUntilColumn  = column{name: "_recorded_until", time: func(r *row) instant.Time { return r.recordedUntil }}
	projectedUntilColumn = column{name: "_projected_until", time: func(r *row) instant.Time { return r.projectedUntil }}
	endedColumn          = column{name: "_ended", value: ended}
)

func ended(r *row) doc.Value {
	if r.isNotice {
		return doc.Null
	}
	return doc.Bool(!r.state.Exists())
}

// ownColumn is the column for r.own[i].
func ownColumn(name string, i int) column {
	return column{name: name, value: func(r *row) doc.Value { return r.own[i] }}
}

// recordColumn is null in a row that no record answers for.
func recordColumn(name string, value func(*store.Record) doc.Value) column {
	return column{name: name, value: func(r *row) doc.Value {
		if r.record == nil {
			return doc.Null
		}
		return value(r.record)
	}}
}

func commitColumn(name string, value func(*row) doc.Value) column {
	return column{name: name, needsCommit: true, value: func(r *row) doc.Value {
		if r.commit == nil {
			return doc.Null
		}
		return value(r)
	}}
}

func numberOrNull[N int | int64](n N) doc.Value {
	if n == 0 {
		return doc.Null
	}
	return doc.Int(n)
}

func seqColumn() column {
	return recordColumn("_seq", func(r *store.Record) doc.Value { return doc.Int(r.Seq) })
}

func commitNumberColumn() column {
	return recordColumn("_commit", func(r *store.Record) doc.Value { return doc.Int(r.Commit) })
}

// appendEventID appends the id that an event was given, or else one made from its commit.
func appendEventID(dst []byte, c *store.Commit) []byte {
	if c.EventID != "" {
		return append(dst, c.EventID...)
	}
	return strconv.AppendInt(append(dst, store.MadeEventID...), c.No, 10)
}

func eventIDColumn() column {
	return commitColumn("_event_id", func(r *row) doc.Value {
		if r.eventID == doc.Missing {
			id := appendEventID(make([]byte, 0, 128), r.commit)
			// Each row of an import is an event.
			if origin := r.record.Origin; r.commit.Command == store.CommandImport && origin.Line > 0 {
				id = append(append(append(id, ':'), r.commit.Source(origin.File)...), ':')
				id = strconv.AppendInt(id, int64(origin.Line), 10)
			}
			r.eventID = doc.Text(string(id))
		}
		return r.eventID
	})
}

func eventTypeColumn() column {
	return commitColumn("_event_type", func(r *row) doc.Value { return doc.TextOrNull(r.commit.EventType) })
}

func metaColumns() []column {
	return []column{
		{name: "_type", value: func(r *row) doc.Value { return doc.Text(r.typeName) }},
		projectedColumn, seqColumn(), commitNumberColumn(),
		recordColumn("_operation", func(r *store.Record) doc.Value { return doc.TextOrNull(r.Operation.String()) }),
		recordColumn("_previous_seq", func(r *store.Record) doc.Value { return numberOrNull(r.PreviousSeq) }),
		eventIDColumn(), eventTypeColumn(),
		recordColumn("_sub_event_type", func(r *store.Record) doc.Value { return doc.TextOrNull(r.SubEventType) }),
		recordColumn("_sub_event_index", func(r *store.Record) doc.Value {
			if !r.Operation.IsUpend() {
				return doc.Null
			}
			return doc.Int(r.SubEventIndex)
		}),
	}
}

// layout is the columns that a listing has.
type layout struct {
	before []column
	fields []field.Field
	after  []column
	meta   []column // shown only with --meta, or by name
	// rename, if set, gives the name under which a field shows.
	rename func(string) string
}

func (s *Scope) stateLayout(more ...column) layout {
	return layout{before: append([]column{idColumn, validColumn, recordedColumn}, more...), fields: s.fields, meta: metaColumns()}
}

func (l *layout) dataColumns() []column {
	columns := make([]column, len(l.fields))
	for i, f := range l.fields {
		if columns[i] = (column{name: f.Name, path: []string{f.Name}}); l.rename != nil {
			columns[i].name = l.rename(f.Name)
		}
	}
	return columns
}

func columnNames(columns []column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}

func (l *layout) ownColumns() []column { return slices.Concat(l.before, l.after, l.meta) }

// find returns the column that a user named.
func (l *layout) find(name string) (column, error) {
	own := l.ownColumns()
	if l.rename != nil {
		own = append(own, l.dataColumns()...)
	}
	if i := slices.IndexFunc(own, func(c column) bool { return c.name == name }); i >= 0 {
		return own[i], nil
	}
	path, err := field.Path(name, l.fields, columnNames(own))
	return column{name: name, path: path}, err
}

// pick returns the columns for --fields and --meta. A column named twice shows once.
func (l *layout) pick(listing Listing) ([]column, error) {
	var columns []column
	if len(listing.Fields) == 0 {
		columns = slices.Concat(l.before, l.dataColumns(), l.after)
	}
	for _, name := range listing.Fields {
		if name == "*" && !listing.isLiteral {
			columns = append(columns, l.dataColumns()...)
			continue
		}
		c, err := l.find(name)
		if err != nil {
			return nil, fault.New(fault.Invalid, "--fields: %w", err)
		}
		columns = append(columns, c)
	}
	if listing.Meta {
		columns = append(columns, l.meta...)
	}
	return field.Distinct(columns, func(c column) string { return c.name }), nil
}
