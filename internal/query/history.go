package query

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// HistoryRequest says which rows a history has.
type HistoryRequest struct {
	Mode timeline.HistoryMode
	// Compared names the only fields that Changes looks at and shows, or is nil for all.
	Compared []string
	// First and Last are the ends of the period that rows must overlap. Each may be left out.
	First, Last instant.Expr
}

// HistoryLayout returns the columns of a history.
func (s *Scope) HistoryLayout(mode timeline.HistoryMode) listing.Layout {
	switch mode {
	case timeline.Revisions:
		return s.StateLayout(listing.ValidUntil, listing.RecordedUntil, listing.OwnColumn("_revision", 0), listing.Ended)
	case timeline.Releases:
		const number = "_release" // which a field may be called too
		l := s.StateLayout(listing.OwnColumn(number, 0), listing.Ended)
		l.Rename = s.apartFrom(number)
		return l
	default:
		return s.StateLayout(listing.ValidUntil, listing.Ended)
	}
}

// History lists whole timelines as they were known at the pin, or just the point
// in force at its valid time if it has one.
func (s *Scope) History(ctx context.Context, ids []string, rows HistoryRequest, request listing.Request, out listing.Output) error {
	selection, err := s.selection(rows)
	if err != nil {
		return err
	}
	layout := s.HistoryLayout(rows.Mode)
	if len(request.Fields) == 0 && rows.Compared != nil { // the other fields need not hold throughout a row
		request.Fields = append(listing.Names(layout.Before), rows.Compared...)
	}
	t, err := s.NewTable(layout, request)
	if err != nil {
		return err
	}
	if t.Order.String() == field.ID {
		t.Order = nil // which is how the rows come
	}
	wereNamed := ids != nil
	if !wereNamed {
		ids = onlyID(t.Filters)
	}
	reader, err := s.histories(ids, selection)
	if err != nil {
		return err
	}
	if rows.Mode != timeline.Releases { // which also has rows for vintages that changed nothing
		s.Basis = &Basis{Streams: []string{s.Stream.Name, s.Stream.Type}, IDs: ids, LastValid: instant.Forever}
	}
	if wereNamed {
		return s.list(ctx, t, reader, "history", out)
	}
	return t.Write(ctx, s.source(reader), out)
}

// HistorySource is the source for whole timelines: of the entities with the given ids, or of all.
func (s *Scope) HistorySource(ids []string, mode timeline.HistoryMode) (listing.Source, error) {
	reader, err := s.histories(ids, timeline.Selection{Mode: mode})
	return s.source(reader), err
}

// Resolve returns the time that a question names beside its pin. A relative one counts as in a filter.
func (s *Scope) Resolve(e instant.Expr) (instant.Time, error) { return s.Zone.Resolve(e, s.now) }

// During resolves the two ends of a period, of which each may be left out.
func (s *Scope) During(from, to instant.Expr) (first, last instant.Time, err error) {
	first, firstErr := s.Resolve(from)
	last, lastErr := s.Resolve(to)
	if last != instant.None && last < first {
		err = fault.New(fault.Invalid, "--during: the period ends before it starts")
	}
	return first, last, cmp.Or(firstErr, lastErr, err)
}

func (s *Scope) selection(rows HistoryRequest) (timeline.Selection, error) {
	first, last, err := s.During(rows.First, rows.Last)
	selection := timeline.Selection{Mode: rows.Mode, Valid: s.Pin.Valid, First: first, Last: last}
	if err != nil {
		return selection, err
	}
	for _, name := range rows.Compared {
		path, err := field.Path(name, s.fields, nil)
		if err != nil {
			return selection, fault.New(fault.Invalid, "--changes: %w", err)
		}
		selection.Compared = append(selection.Compared, path)
	}
	return selection, nil
}

func (s *Scope) histories(ids []string, selection timeline.Selection) (*entityReader, error) {
	var fullVintages []instant.Time
	if selection.Mode == timeline.Releases {
		var err error
		if fullVintages, err = s.fullVintages(); err != nil {
			return nil, err
		}
	}
	ofType := s.Latest.Directory(s.Stream.Type)
	return &entityReader{
		ids: ids,
		choose: func(p *store.Planner[int], id string, refs []timeline.Ref) (int, error) {
			p.WantEach(s.View.Current(refs), s.isRecorded)
			own := p.Wanted()
			if s.Stream.IsProjection() && own > 0 { // whose points are those of its type
				p.WantEach(s.View.Current(ofType.Find(id)), s.isRecorded)
			}
			return p.Wanted() - own, ofType.Err()
		},
		newRowMaker: func() rowMaker { return (&historian{selection: selection, fullVintages: fullVintages}).rows },
	}, nil
}

// fullVintages returns the recorded times of those that the pin knows.
func (s *Scope) fullVintages() (times []instant.Time, err error) {
	dumps, err := s.View.Dumps(s.Stream.Type)
	for _, d := range dumps.All {
		if d.Valid == instant.None && d.Recorded <= s.Pin.Recorded {
			times = append(times, d.Recorded)
		}
	}
	if len(times) == 0 {
		s.Doubts = append(s.Doubts, "only vintages give releases, and "+fault.Quote(s.Stream.Type)+" may have none at these times; its revisions show each change")
	}
	return times, err
}

// historian makes the rows of histories, on one goroutine.
type historian struct {
	selection    timeline.Selection
	fullVintages []instant.Time

	vintages            []instant.Time
	window              timeline.Window
	revisions, releases []timeline.Revision
	bySeq               []*timeline.Record
	row                 listing.Row
	own                 [1]doc.Value
}

func (h *historian) rows(records []timeline.Record, ofType int, add listing.Adder) error {
	if h.selection.Mode == timeline.Releases { // first, as History moves the early records of a projection's type
		h.vintages = timeline.VintagesOf(h.vintages, h.fullVintages, records)
	}
	h.window.Load(records, instant.None)
	h.revisions, h.bySeq = h.window.History(h.revisions, ofType), h.bySeq[:0]
	for i := range records {
		h.bySeq = append(h.bySeq, &records[i])
	}
	bulk.SortBy(h.bySeq, func(r *timeline.Record) int64 { return r.Seq }, func(a, b *timeline.Record) int { return cmp.Compare(a.Seq, b.Seq) })

	id, shown := records[0].ID, h.selection.Select(h.revisions)
	if h.selection.Mode == timeline.Releases {
		h.releases = timeline.AppendReleases(h.releases[:0], shown, h.vintages)
		shown = h.releases
	}
	for i := range shown {
		if !h.selection.Overlaps(&shown[i]) {
			continue
		}
		if err := add(h.rowOf(id, &shown[i])); err != nil {
			return err
		}
	}
	return nil
}

func (h *historian) rowOf(id string, revision *timeline.Revision) *listing.Row {
	r := &h.row
	*r = listing.Row{ID: id, Own: h.own[:]}
	if i, found := slices.BinarySearchFunc(h.bySeq, revision.Seq, func(r *timeline.Record, seq int64) int { return cmp.Compare(r.Seq, seq) }); found {
		r.SetRecord(h.bySeq[i])
	}
	r.State, r.Valid, r.ValidUntil = revision.State, revision.Valid, revision.ValidUntil
	r.Recorded, r.RecordedUntil, h.own[0] = revision.Recorded, revision.RecordedUntil, doc.Int(revision.Number)
	return r
}
