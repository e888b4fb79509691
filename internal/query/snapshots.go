package query

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/pack"
	"asof/internal/store"
)

func snapshotLayout(fields []field.Field) layout {
	return layout{
		before: []column{idColumn, validColumn, recordedColumn},
		fields: fields,
		after:  append([]column{endedColumn}, metaColumns()...),
	}
}

// allVersions returns the layout for stored snapshots, which in a projection may be of any version.
func (s *Scope) allVersions() (layout, error) {
	fields, err := s.View.FieldsSince(s.Stream.Name, 0)
	return snapshotLayout(fields), err
}

// takesIn reports whether a listing of snapshots shows an entry.
func (s *Scope) takesIn(ref *pack.Ref) bool {
	return ref.IsSnapshot && ref.Valid <= s.validLimit() && s.knows(ref)
}

// Snapshots lists the stored snapshots by seq: of the entities with the given ids, or of all.
func (s *Scope) Snapshots(ctx context.Context, ids []string, listing Listing, out Output) error {
	l, err := s.allVersions()
	if err != nil {
		return err
	}
	t, err := s.newTable(l, listing)
	if err != nil {
		return err
	}
	if ids == nil {
		return list(ctx, t, s.storedBetween(0, s.View.Head.LastSeq, nil), out)
	}
	var missing []string
	reader := entityReader{ids: ids, newWorker: eachRecordIsARow, choose: func(b *batcher, id string, refs []pack.Ref) error {
		for i := range refs {
			if s.takesIn(&refs[i]) {
				b.want(id, &refs[i])
			}
		}
		return nil
	}}
	if len(t.order) > 0 { // ties fall as they do without ids
		t.order, t.keys = append(t.order, field.Key{}), append(t.keys, idColumn)
	}
	t.order, t.keys = append(t.order, field.Key{}), append(t.keys, seqColumn())
	err = list(ctx, t, s.readEntities(reader, &missing), out)
	return cmp.Or(err, s.absent(missing, "snapshots"))
}

// packBatch is some packs, or else a row that was made ready.
type packBatch struct {
	packs       []store.StoredPack
	after, last int64
	ready       *row
}

// storedBetween is the source for the snapshots after one seq, up to another. It
// takes those of the given ids, or of all if there are none.
func (s *Scope) storedBetween(after, last int64, ids []string) rowSource[packBatch] {
	return rowSource[packBatch]{
		produce: func(emit func(packBatch) error) error {
			return s.View.Packs(store.PackRange{Stream: s.Stream.Name, First: after + 1, Last: last}, func(packs []store.StoredPack) error {
				return emit(packBatch{packs: packs, after: after, last: last})
			})
		},
		newWorker: func() func(packBatch, adder) error {
			decoder, r := pack.Decoder{SkipData: true}, row{own: []doc.Value{doc.Null}}
			return func(batch packBatch, add adder) (err error) {
				if batch.ready != nil {
					return add(batch.ready)
				}
				for i := 0; err == nil && i < len(batch.packs); i++ {
					err = batch.packs[i].Records(&decoder, func(record *store.Record, ref *pack.Ref) error {
						if ref.Seq <= batch.after || ref.Seq > batch.last || !s.takesIn(ref) || ids != nil && !slices.Contains(ids, record.ID) {
							return nil
						}
						r.setRecord(record)
						r.ref = ref
						return add(&r)
					})
				}
				return err
			}
		},
	}
}

// ListWritten lists the snapshots of a commit that was just made, or of a dry run, as [Scope.Snapshots] would.
func ListWritten(ctx context.Context, commit *store.Commit, snapshots []store.Snapshot, fieldNames []string, zone instant.Zone, listing Listing, out Output) error {
	fields := make([]field.Field, len(fieldNames))
	for i, name := range fieldNames {
		fields[i] = field.Field{Name: name, Forms: doc.FormNested}
	}
	rows := make([]row, len(snapshots))
	for i := range snapshots {
		r := &rows[i]
		r.setRecord(&snapshots[i].Record)
		r.typeName, r.commit, r.projected = snapshots[i].Type, commit, commit.ProjectedAt
	}
	return (&Scope{Zone: zone}).listRows(ctx, snapshotLayout(fields), listing, rows, out)
}
