package query

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"asof/internal/doc"
	"asof/internal/listing"
	"asof/internal/related"
	"asof/internal/timeline"
)

// Drawing returns an entity's snapshots by recorded time, and the fields to show of them.
func (s *Scope) Drawing(id string, fieldNames []string) (snapshots []timeline.Entry, fields []string, err error) {
	l := listing.Layout{Fields: s.fields}
	columns, err := l.Pick(listing.Request{Fields: fieldNames})
	if err != nil {
		return nil, nil, err
	}
	records, err := s.View.Records(s.Stream.Name, id, s.Pin.Recorded)
	if err != nil {
		return nil, nil, err
	}
	records = slices.DeleteFunc(records, func(r timeline.Record) bool { return !r.IsSnapshot() || r.Valid > s.validLimit() })
	if len(records) == 0 {
		return nil, nil, s.absent([]string{id}, "history")
	}
	shown := timeline.Window{Records: records}
	for _, e := range shown.InOrder() {
		if len(fieldNames) > 0 && e.State.Exists() {
			e.State = pickFields(e.State, columns)
		}
		snapshots = append(snapshots, *e)
	}
	return snapshots, listing.Names(columns), nil
}

func pickFields(state doc.Object, columns []listing.Column) doc.Object {
	var members []doc.Member
	for _, c := range columns {
		if value := state.Get(c.Path...); value != doc.Missing {
			members = append(members, doc.Member{Name: c.Name, Value: value})
		}
	}
	return doc.NewObject(members)
}

// Blame lists, for each field of an entity's state, the event that gave it its value.
func (s *Scope) Blame(ctx context.Context, id string, request listing.Request, out listing.Output) error {
	state, sources, err := s.blame(id)
	if err != nil {
		return err
	}
	if !state.Exists() {
		return s.absent([]string{id}, "state")
	}
	values := maps.Collect(state.Members())
	var rows []listing.Row
	for _, name := range s.FieldNames() {
		if source := sources[name]; source != nil && values[name] != doc.Missing {
			r := listing.Row{Own: []doc.Value{doc.Text(name), values[name]}}
			r.SetRecord(source)
			rows = append(rows, r)
		}
	}
	return s.listRows(ctx, blameLayout(), request, rows, out)
}

func (s *Scope) blame(id string) (state doc.Object, sources map[string]*timeline.Record, err error) {
	records, recordsErr := s.View.Records(s.Stream.Name, id, s.Pin.Recorded)
	dumps, err := s.View.Dumps(s.Stream.Type)
	if err = cmp.Or(recordsErr, err); err != nil {
		return state, nil, err
	}
	whole := timeline.Window{Records: records, Dumps: dumps.Points}
	if !s.Stream.IsProjection() {
		state, sources = whole.Blame(s.Pin.Valid)
		return state, sources, nil
	}
	state, sources = whole.BlameResult(s.Pin.Valid)
	credited := map[*timeline.Record]*timeline.Record{}
	for name, result := range sources {
		if credited[result] == nil {
			causes, err := related.Causes(s.View, s.Stream, id, result.Valid, result.Recorded)
			if err != nil {
				return state, nil, err
			}
			credited[result] = timeline.Credit(*result, causes)
		}
		sources[name] = credited[result]
	}
	return state, sources, nil
}

func blameLayout() listing.Layout {
	return listing.Layout{Before: slices.Concat([]listing.Column{
		listing.OwnColumn("field", 0), listing.OwnColumn("value", 1), listing.ValidAt, listing.RecordedAt,
	}, provenance(), []listing.Column{listing.CommitNumber(), listing.EventID(), listing.EventType()}), Meta: []listing.Column{
		listing.ID, listing.CommitTime(listing.ProjectedAt.Name),
	}}
}

// provenance returns the columns that say who told an event, why, and from where.
func provenance() []listing.Column {
	return []listing.Column{
		authorColumn, reasonColumn, listing.CommitColumn("file", fileOf),
		listing.RecordColumn("line", func(r *timeline.Record) doc.Value { return listing.NumberOrNull(max(r.Origin.Line, 0)) }),
	}
}

// fileOf returns the file that told an event. Without a line, that is known only if there was no other.
func fileOf(r *listing.Row) doc.Value {
	origin := r.Record.Origin
	if origin.Line == 0 && r.Commit.Source(1) != "" {
		return doc.Null
	}
	return doc.TextOrNull(r.Commit.Source(origin.File))
}
