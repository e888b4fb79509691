package query

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// The listings here describe the register, and not its entities.

// madeBy are the columns that say which commit a row is about.
func madeBy() []listing.Column {
	number := listing.CommitColumn("commit", func(r *listing.Row) doc.Value { return doc.Int(r.Commit.No) })
	return []listing.Column{number, listing.CommitTime("projected_at"), authorColumn, reasonColumn}
}

// The columns that say who made a commit, and why.
var (
	authorColumn = listing.CommitColumn("by", func(r *listing.Row) doc.Value { return doc.TextOrNull(r.Commit.By) })
	reasonColumn = listing.CommitColumn("reason", func(r *listing.Row) doc.Value { return doc.TextOrNull(r.Commit.Reason) })
)

// Log lists the commits, oldest first: all, or those that wrote to a type.
func (s *Scope) Log(ctx context.Context, typeName string, request listing.Request, out listing.Output) error {
	if err := s.View.Unmasked().CheckName(typeName); err != nil {
		return err
	}
	t, err := s.NewTable(LogLayout(), request)
	if err != nil {
		return err
	}
	return t.Write(ctx, s.CommitSource(typeName), out)
}

// LogLayout returns the columns of the log.
func LogLayout() listing.Layout {
	own := listing.OwnColumns("command", "sources", "types", "entities", "snapshots", "reverts", "reverted_by", "event_id", "event_type", "hash")
	return listing.Layout{Before: append(madeBy(), own[:7]...), Meta: own[7:]}
}

// CommitSource is the source for the rows of [Scope.Log].
func (s *Scope) CommitSource(typeName string) listing.Source {
	types := s.View.Unmasked().Names(store.KindType)
	return func(emit func(listing.Job) error) error {
		return s.View.Commits(func(commits []store.Commit) error {
			var rows []listing.Row
			for i := range commits {
				r, written, err := s.logRow(&commits[i], types)
				if err != nil {
					return err
				}
				if typeName == "" || slices.Contains(written, typeName) || commits[i].RevertsFrom != 0 {
					rows = append(rows, r)
				}
			}
			return listing.Fixed(rows)(emit)
		})
	}
}

// logRow also returns which of the types the commit wrote to.
func (s *Scope) logRow(c *store.Commit, types []string) (r listing.Row, written []string, err error) {
	writes, err := s.View.Writes(c.No)
	var entities, snapshots int64
	for _, w := range writes {
		snapshots += w.Snapshots
		if slices.Contains(types, w.Stream) {
			written, entities = append(written, w.Stream), entities+w.Entities
		}
	}
	written = field.Distinct(written, func(name string) string { return name })
	reverts := doc.TextOrNull(s.View.RangesOf(c.No).String())
	return listing.Row{Commit: c, Own: []doc.Value{
		doc.Text(c.Command), c.Sources, doc.TextList(written), doc.Int(entities), doc.Int(snapshots),
		reverts, listing.NumberOrNull(s.View.RevertedBy(c.No)), doc.Text(string(listing.AppendEventID(nil, c))), doc.TextOrNull(c.EventType), doc.Text(c.Hash),
	}}, written, err
}

// Info lists each type and projection, or one of them, with its counts and time ranges.
func (s *Scope) Info(ctx context.Context, name string, request listing.Request, out listing.Output) error {
	if err := s.View.CheckName(name); err != nil {
		return err
	}
	streams, err := s.View.Describe()
	if err != nil {
		return err
	}
	var rows []listing.Row
	for _, stream := range streams {
		if name != "" && name != stream.Name && name != stream.Type {
			continue
		}
		r, err := s.infoRow(ctx, stream)
		if err != nil {
			return err
		}
		rows = append(rows, r)
	}
	own := listing.OwnColumns("type", "projection", "fields", "entities", "present", "snapshots", "projections", "indexes", "schema", "commits", "format", "head")
	ranges := []listing.Column{
		{Name: "first_valid_at", Time: listing.ValidAt.Time}, {Name: "last_valid_at", Time: listing.ValidUntil.Time},
		{Name: "first_recorded_at", Time: listing.RecordedAt.Time}, {Name: "last_recorded_at", Time: listing.RecordedUntil.Time},
	}
	return s.listRows(ctx, listing.Layout{Before: slices.Concat(own[:6], ranges, own[6:])}, request, rows, out)
}

func (s *Scope) infoRow(ctx context.Context, stream store.Description) (listing.Row, error) {
	r := listing.Row{Valid: instant.Forever, Recorded: instant.Forever}
	var entities, present, snapshots int64
	err := s.View.Entities(stream.Name, nil, func(_ string, refs []timeline.Ref) error {
		before := snapshots
		for _, ref := range s.View.Current(refs) {
			if ref.IsSnapshot && s.isRecorded(&ref) {
				r.Valid, r.ValidUntil = min(r.Valid, ref.Valid), max(r.ValidUntil, ref.Valid)
				r.Recorded, r.RecordedUntil = min(r.Recorded, ref.Recorded), max(r.RecordedUntil, ref.Recorded)
				snapshots++
			}
		}
		if snapshots > before {
			entities++
		}
		if ref := s.Winner(refs); ref != nil && ref.HasState {
			present++
		}
		return ctx.Err()
	})
	var orders []string
	for _, x := range stream.Indexes {
		orders = append(orders, x.Order.String())
	}
	r.Own = []doc.Value{
		doc.Text(stream.Type), projectionName(stream.Stream), doc.TextList(field.Names(stream.Fields)),
		doc.Int(entities), doc.Int(present), doc.Int(snapshots), doc.TextList(stream.Projections), doc.TextList(orders), doc.Bool(stream.HasSchema),
		doc.Int(s.View.Head.No), doc.Int(s.View.Format), doc.Text(s.View.Head.Hash),
	}
	return r, cmp.Or(context.Cause(ctx), err)
}

func projectionName(stream store.Stream) doc.Value {
	if stream.IsProjection() {
		return doc.Text(stream.Name)
	}
	return doc.Null
}

// Projections lists the version in force of each projection, or with a name,
// every version of that one.
func (s *Scope) Projections(ctx context.Context, name string, request listing.Request, out listing.Output) error {
	names := s.View.Names(store.KindProjection)
	if name != "" {
		if _, err := s.View.Stream("", name); err != nil {
			return err
		}
		names = []string{name}
	}
	var rows []listing.Row
	for _, projection := range names {
		versions := s.View.Definitions(store.KindProjection, projection)
		for i, d := range versions {
			if name == "" && i < len(versions)-1 {
				continue
			}
			links, linksErr := s.linksOf(d)
			commit, err := s.View.Commit(d.Commit)
			if err = cmp.Or(linksErr, err); err != nil {
				return err
			}
			rows = append(rows, listing.Row{Commit: commit, Own: []doc.Value{doc.Text(d.Stream), doc.Text(d.Type), doc.Int(i + 1), doc.Text(d.Body), doc.TextList(links)}})
		}
	}
	own := listing.OwnColumns("name", "type", "version", "jq", "links")
	return s.listRows(ctx, listing.Layout{Before: slices.Concat(own[:3], madeBy(), own[3:4]), Meta: own[4:]}, request, rows, out)
}

// Indexes lists the sort indexes of a type and its projections, or of all types.
func (s *Scope) Indexes(ctx context.Context, name string, request listing.Request, out listing.Output) error {
	if err := s.View.CheckName(name); err != nil {
		return err
	}
	var rows []listing.Row
	for _, stream := range s.View.Streams() {
		indexes, err := s.View.Indexes(stream.Name)
		if err != nil {
			return err
		}
		for _, x := range indexes {
			if name == "" || name == stream.Name || name == stream.Type {
				rows = append(rows, listing.Row{Own: []doc.Value{doc.Text(stream.Type), projectionName(stream), doc.Text(x.Order.String()), doc.Int(x.Commit)}})
			}
		}
	}
	return s.listRows(ctx, listing.Layout{Before: listing.OwnColumns("type", "projection", "keys", "commit")}, request, rows, out)
}

// Definition returns the jq program of the scope's projection, or else the schema of its type.
func (s *Scope) Definition() (string, error) {
	kind := store.KindSchema
	if s.Stream.IsProjection() {
		kind = store.KindProjection
	}
	d, ok := s.View.Latest(kind, s.Stream.Name)
	if !ok {
		return "", fault.New(fault.NotFound, "%s has no schema at this projected time", fault.Quote(s.Stream.Name))
	}
	return d.Body, nil
}
