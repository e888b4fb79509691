package query

import (
	"context"
	"maps"
	"slices"

	"asof/internal/doc"
	"asof/internal/pack"
	"asof/internal/store"
	"asof/internal/timeline"
)

// known returns all the entries of an entity that the pin knows, in the order of the query rule.
func (s *Scope) known(id string) ([]store.Record, error) {
	var wants []store.Want
	err := s.eachEntity([]string{id}, func(id string, refs []pack.Ref) error {
		for _, ref := range refs {
			if s.knows(&ref) {
				wants = append(wants, store.Want{ID: id, Ref: ref})
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.View.NewFetcher(true).Fetch(wants)
}

// Drawing returns an entity's snapshots by recorded time, and the fields to show of them.
func (s *Scope) Drawing(id string, fieldNames []string) (snapshots []timeline.Entry, fields []string, err error) {
	l := layout{fields: s.fields}
	columns, err := l.pick(Listing{Fields: fieldNames})
	if err != nil {
		return nil, nil, err
	}
	records, err := s.known(id)
	if err != nil {
		return nil, nil, err
	}
	var entries []*timeline.Entry
	for i := range records {
		if e := &records[i].Entry; e.IsSnapshot() && e.Valid <= s.validLimit() {
			entries = append(entries, e)
		}
	}
	if len(entries) == 0 {
		return nil, nil, s.absent([]string{id}, "history")
	}
	timeline.SortEntries(entries)
	for _, e := range entries {
		if len(fieldNames) > 0 && e.State.Exists() {
			e.State = pickFields(e.State, columns)
		}
		snapshots = append(snapshots, *e)
	}
	return snapshots, columnNames(columns), nil
}

func pickFields(state doc.Object, columns []column) doc.Object {
	var members []doc.Member
	for _, c := range columns {
		if value := state.Get(c.path...); value != doc.Missing {
			members = append(members, doc.Member{Name: c.name, Value: value})
		}
	}
	return doc.NewObject(members)
}

// Blame lists, for each field of an entity's state, the event that gave it its value.
func (s *Scope) Blame(ctx context.Context, id string, listing Listing, out Output) error {
	records, err := s.known(id)
	if err != nil {
		return err
	}
	var entries []*timeline.Entry
	bySeq := map[int64]*store.Record{}
	for i := range records {
		r := &records[i]
		// A projection has no changes, so its latest snapshot at each time stands for one.
		if s.Stream.IsProjection() && (i+1 == len(records) || records[i+1].Valid != r.Valid) {
			r.Change = timeline.StateChange(r.State)
		}
		entries, bySeq[r.Seq] = append(entries, &r.Entry), r
	}
	timeline.SortEntries(entries)
	var line timeline.Timeline
	line.Restore(entries)
	state, givers := line.Answer(s.Pin.Valid), line.Blame(s.Pin.Valid)
	if !state.Exists() {
		return s.absent([]string{id}, "state")
	}
	dumps, err := s.View.Dumps(s.Stream.Type)
	if err != nil {
		return err
	}
	values := maps.Collect(state.Members())
	var rows []row
	for _, name := range s.FieldNames() {
		if giver := bySeq[givers[name]]; giver != nil && values[name] != doc.Missing {
			r := row{own: []doc.Value{doc.Text(name), values[name]}}
			r.setRecord(trueGiver(*giver, dumps.Points))
			rows = append(rows, r)
		}
	}
	return s.listRows(ctx, blameLayout(), listing, rows, out)
}

// trueGiver credits a dump with what it implied, in place of the write that spelled it out.
func trueGiver(r store.Record, dumps []timeline.Dump) *store.Record {
	if i := slices.IndexFunc(dumps, func(d timeline.Dump) bool { return d.Commit == r.Change.DumpCommit }); i >= 0 {
		r.Commit, r.Recorded, r.Origin = dumps[i].Commit, dumps[i].Recorded, timeline.Origin{}
	}
	return &r
}

func blameLayout() layout {
	return layout{before: []column{
		ownColumn("field", 0), ownColumn("value", 1), validColumn, recordedColumn,
		commitColumn("by", func(r *row) doc.Value { return doc.TextOrNull(r.commit.By) }),
		commitColumn("reason", func(r *row) doc.Value { return doc.TextOrNull(r.commit.Reason) }),
		commitColumn("file", func(r *row) doc.Value { return doc.TextOrNull(r.commit.Source(r.record.Origin.File)) }),
		recordColumn("line", func(r *store.Record) doc.Value { return numberOrNull(r.Origin.Line) }),
		commitNumberColumn(), eventIDColumn(), eventTypeColumn(),
	}, meta: []column{
		idColumn, {name: projectedColumn.name, needsCommit: true, time: commitTime},
	}}
}
