package query

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/pack"
	"asof/internal/store"
)

// The listings here describe the register, and not its entities.

func commitTime(r *row) instant.Time { return r.commit.ProjectedAt }

// madeBy are the columns that say which commit a row is about.
func madeBy() []column {
	return []column{
		commitColumn("commit", func(r *row) doc.Value { return doc.Int(r.commit.No) }),
		{name: "projected_at", time: commitTime},
		commitColumn("by", func(r *row) doc.Value { return doc.TextOrNull(r.commit.By) }),
		commitColumn("reason", func(r *row) doc.Value { return doc.TextOrNull(r.commit.Reason) }),
	}
}

// ownColumns returns the columns for the values in row.own, in order.
func ownColumns(names ...string) []column {
	columns := make([]column, len(names))
	for i, name := range names {
		columns[i] = ownColumn(name, i)
	}
	return columns
}

// Log lists the commits, oldest first: all, or those that wrote to a type.
func (s *Scope) Log(ctx context.Context, typeName string, listing Listing, out Output) error {
	if err := s.View.Unmasked().CheckName(typeName); err != nil {
		return err
	}
	own := ownColumns("command", "sources", "types", "entities", "snapshots", "reverts", "reverted_by", "event_id", "event_type", "hash")
	t, err := s.newTable(layout{before: append(madeBy(), own[:7]...), meta: own[7:]}, listing)
	if err != nil {
		return err
	}
	types := s.View.Unmasked().Names(store.KindType)
	return list(ctx, t, rowBatches(func(emit func([]row) error) error {
		var batch []row
		err := s.View.Commits(1, func(c *store.Commit) error {
			r, written, err := s.logRow(c, types)
			if err != nil || typeName != "" && !slices.Contains(written, typeName) && c.RevertsFrom == 0 {
				return err
			}
			if batch = append(batch, r); len(batch) == 512 {
				err, batch = emit(batch), nil
			}
			return err
		})
		if err != nil {
			return err
		}
		return emit(batch)
	}), out)
}

// logRow also returns which of the types the commit wrote to.
func (s *Scope) logRow(c *store.Commit, types []string) (r row, written []string, err error) {
	writes, err := s.View.Writes(c.No)
	var entities, snapshots int64
	for _, w := range writes {
		if snapshots += w.Snapshots; slices.Contains(types, w.Stream) {
			written, entities = append(written, w.Stream), entities+w.Entities
		}
	}
	reverts := doc.Null
	if c.RevertsFrom != 0 {
		reverts = doc.Text(store.CommitRange(c.RevertsFrom, c.RevertsTo))
	}
	return row{commit: c, own: []doc.Value{
		doc.Text(c.Command), c.Sources, doc.TextList(written), doc.Int(entities), doc.Int(snapshots),
		reverts, numberOrNull(s.View.RevertedBy(c.No)), doc.Text(string(appendEventID(nil, c))), doc.TextOrNull(c.EventType), doc.Text(c.Hash),
	}}, written, err
}

// Info lists each type and projection, or one of them, with its counts and time ranges.
func (s *Scope) Info(ctx context.Context, name string, listing Listing, out Output) error {
	if err := s.View.CheckName(name); err != nil {
		return err
	}
	var rows []row
	for _, stream := range s.View.Streams() {
		if name != "" && name != stream.Name && name != stream.Type {
			continue
		}
		scope, err := s.of(stream)
		if err != nil {
			return err
		}
		r, err := scope.infoRow(ctx)
		if err != nil {
			return err
		}
		rows = append(rows, r)
	}
	own := ownColumns("type", "projection", "fields", "entities", "present", "snapshots", "projections", "indexes", "schema", "commits", "format", "head")
	ranges := []column{
		{name: "first_valid_at", time: validColumn.time}, {name: "last_valid_at", time: validUntilColumn.time},
		{name: "first_recorded_at", time: recordedColumn.time}, {name: "last_recorded_at", time: recordedUntilColumn.time},
	}
	return s.listRows(ctx, layout{before: slices.Concat(own[:6], ranges, own[6:])}, listing, rows, out)
}

func (s *Scope) infoRow(ctx context.Context) (row, error) {
	r := row{valid: instant.Forever, recorded: instant.Forever}
	var entities, present, snapshots int64
	err := s.eachEntity(nil, func(_ string, refs []pack.Ref) error {
		before := snapshots
		for i := range refs {
			if ref := &refs[i]; ref.IsSnapshot && s.knows(ref) {
				r.valid, r.validUntil = min(r.valid, ref.Valid), max(r.validUntil, ref.Valid)
				r.recorded, r.recordedUntil = min(r.recorded, ref.Recorded), max(r.recordedUntil, ref.Recorded)
				snapshots++
			}
		}
		if snapshots > before {
			entities++
		}
		if ref := s.winner(refs); ref != nil && ref.HasState {
			present++
		}
		return ctx.Err()
	})
	indexes, indexErr := s.View.Indexes(s.Stream.Name)
	var orders, projections []string
	for _, x := range indexes {
		orders = append(orders, x.Order.String())
	}
	for _, other := range s.View.Streams() {
		if other.IsProjection() && other.Type == s.Stream.Name {
			projections = append(projections, other.Name)
		}
	}
	_, hasSchema := s.View.Latest(store.KindSchema, s.Stream.Name)
	r.own = []doc.Value{
		doc.Text(s.Stream.Type), projectionName(s.Stream), doc.TextList(field.Names(s.fields)),
		doc.Int(entities), doc.Int(present), doc.Int(snapshots), doc.TextList(projections), doc.TextList(orders), doc.Bool(hasSchema),
		doc.Int(s.View.Head.No), doc.Int(s.View.Format), doc.Text(s.View.Head.Hash),
	}
	return r, cmp.Or(context.Cause(ctx), err, indexErr)
}

func projectionName(stream store.Stream) doc.Value {
	if stream.IsProjection() {
		return doc.Text(stream.Name)
	}
	return doc.Null
}

// Projections lists the version in force of each projection, or with a name,
// every version of that one.
func (s *Scope) Projections(ctx context.Context, name string, listing Listing, out Output) error {
	names := s.View.Names(store.KindProjection)
	if name != "" {
		if _, err := s.View.Stream("", name); err != nil {
			return err
		}
		names = []string{name}
	}
	var rows []row
	for _, projection := range names {
		versions := s.View.Definitions(store.KindProjection, projection)
		for i, d := range versions {
			if name == "" && i < len(versions)-1 {
				continue
			}
			commit, err := s.View.Commit(d.Commit)
			if err != nil {
				return err
			}
			rows = append(rows, row{commit: commit, own: []doc.Value{doc.Text(d.Stream), doc.Text(d.Type), doc.Int(i + 1), doc.Text(d.Body)}})
		}
	}
	own := ownColumns("name", "type", "version", "jq")
	return s.listRows(ctx, layout{before: slices.Concat(own[:3], madeBy(), own[3:])}, listing, rows, out)
}

// Indexes lists the sort indexes of a type and its projections, or of all types.
func (s *Scope) Indexes(ctx context.Context, name string, listing Listing, out Output) error {
	if err := s.View.CheckName(name); err != nil {
		return err
	}
	var rows []row
	for _, stream := range s.View.Streams() {
		indexes, err := s.View.Indexes(stream.Name)
		if err != nil {
			return err
		}
		for _, x := range indexes {
			if name == "" || name == stream.Name || name == stream.Type {
				rows = append(rows, row{own: []doc.Value{doc.Text(stream.Type), projectionName(stream), doc.Text(x.Order.String()), doc.Int(x.Commit)}})
			}
		}
	}
	return s.listRows(ctx, layout{before: ownColumns("type", "projection", "keys", "commit")}, listing, rows, out)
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
