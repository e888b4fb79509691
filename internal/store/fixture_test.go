package store_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
	"asof/internal/verify"
)

const minute = 60 * instant.Second

func year(n int) instant.Time { return instant.Of(time.Date(n, 1, 1, 0, 0, 0, 0, time.UTC)) }

// register is a handle on a real file, with a clock that the test sets.
type register struct {
	*store.DB
	t         *testing.T
	clock     instant.Time
	blockSize int // how many entities add puts in a block, which starts a new pack
}

// newRegister returns a register that does not exist yet, and is verified when the test ends.
func newRegister(t *testing.T) *register {
	r := &register{t: t, clock: year(2030), blockSize: 300}
	r.DB = store.Open(store.Options{Path: filepath.Join(t.TempDir(), "r.db"), Create: true, Clock: func() instant.Time { return r.clock }})
	t.Cleanup(r.verify)
	return r
}

func (r *register) verify() {
	_, err := os.Stat(r.Path)
	if os.IsNotExist(err) {
		return
	}
	ctx := context.Background() // that of the test has ended
	r.must(r.View(ctx, func(v *store.View) error {
		_, err := verify.Run(ctx, v, "")
		return err
	}))
}

func (r *register) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *register) view(read func(*store.View)) {
	r.t.Helper()
	r.must(r.View(r.t.Context(), func(v *store.View) error {
		read(v)
		return nil
	}))
}

// commit seals what build adds, and moves the clock on by a minute.
func (r *register) commit(build func(*store.Tx)) (made store.Commit) {
	r.t.Helper()
	r.must(r.Update(r.t.Context(), func(tx *store.Tx) error {
		build(tx)
		err := tx.Seal(r.t.Context())
		made = tx.Pending
		return err
	}))
	r.clock += minute
	return made
}

// put commits what add adds to the type "lot".
func (r *register) put(validYear int, ids ...string) store.Commit {
	r.t.Helper()
	return r.commit(func(tx *store.Tx) { r.add(tx, "lot", validYear, ids...) })
}

func (r *register) revert(from, to int64) store.Commit {
	r.t.Helper()
	return r.commit(func(tx *store.Tx) {
		tx.Pending.RevertsFrom, tx.Pending.RevertsTo = from, to
		tx.Pending.LastSeq++
	})
}

// add gives each of the rising ids a new last point, whose state is stateOf. As a large
// write does, it reads the directory while it appends, and fills several blocks.
func (r *register) add(tx *store.Tx, stream string, validYear int, ids ...string) {
	r.t.Helper()
	if !slices.Contains(tx.Names(store.KindType), stream) {
		tx.Define(store.KindType, store.Stream{Name: stream, Type: stream}, "")
	}
	tx.Contents.Writes = append(tx.Contents.Writes, store.Write{Stream: stream, Entities: int64(len(ids)), Snapshots: int64(len(ids))})
	appender, err := tx.NewAppender(stream)
	r.must(err)
	directory := tx.Directory(stream)
	for chunk := range slices.Chunk(ids, r.blockSize) {
		block := appender.NewBlock()
		for i, id := range chunk {
			state := stateOf(id, validYear)
			e := timeline.Entry{
				Seq: block.FirstSeq + int64(i), Valid: year(validYear), Recorded: year(validYear),
				Change: timeline.StateChange(state), State: state, Operation: timeline.NewToInsert,
			}
			e.Change.EventType = tx.Pending.EventType
			if previous := tx.Winner(directory.Find(id), instant.Last, instant.Last); previous != nil {
				e.Operation, e.PreviousSeq = timeline.UpdateToAppend, previous.Seq
			}
			block.Add(id, []timeline.Entry{e})
		}
		r.must(appender.Append(block))
	}
	r.must(directory.Err())
}

func stateOf(id string, validYear int) doc.Object {
	return doc.NewObject([]doc.Member{{Name: "name", Value: doc.Text("lot " + id)}, {Name: "year", Value: doc.Int(validYear)}})
}

// newestFirst is an order for an index.
func newestFirst() field.Order {
	return field.Order{{Name: "year", Path: []string{"year"}, Direction: doc.Direction{Descending: true}}}
}

func (r *register) addIndex(tx *store.Tx) {
	r.t.Helper()
	r.must(tx.AddIndex(r.t.Context(), store.Stream{Name: "lot", Type: "lot"}, newestFirst()))
}

// manyIDs returns every step-th of the first n ids. A thousand fill about ten leaves and packs.
func manyIDs(n, step int) (ids []string) {
	for i := 0; i < n; i += step {
		ids = append(ids, fmt.Sprintf("%05d", i))
	}
	return ids
}

// label names a record, as "a@2020", and checks that it has the state that add gave it.
func (r *register) label(record *timeline.Record) string {
	r.t.Helper()
	validYear := record.Valid.Std().Year()
	if want := stateOf(record.ID, validYear); record.State != want {
		r.t.Fatalf("seq %d has the state %s, want %s", record.Seq, record.State.JSON(), want.JSON())
	}
	return fmt.Sprintf("%s@%d", record.ID, validYear)
}

func labels(validYear int, ids []string) (all []string) {
	for _, id := range ids {
		all = append(all, fmt.Sprintf("%s@%d", id, validYear))
	}
	return all
}

// standing returns the labels of the standing records in a directory or an index, in its order.
func (r *register) standing(v *store.View, tree string, idOf func(key string) string) (all []string) {
	r.t.Helper()
	r.must(store.Read(v, store.Reading{}, func(p *store.Planner[string]) error {
		return v.Scan(tree, store.WithPrefix(""), false, func(key string, refs []timeline.Ref) error {
			p.WantEach(refs, func(ref *timeline.Ref) bool { return v.Stands(ref.Seq) })
			return p.Add(idOf(key), key, 0)
		})
	}, func(batch *store.Batch[string]) error {
		return batch.Each(func(_ *string, records []timeline.Record) error {
			for i := range records {
				all = append(all, r.label(&records[i]))
			}
			return nil
		})
	}))
	return all
}

func (r *register) byID(v *store.View) []string {
	r.t.Helper()
	return r.standing(v, "lot", strings.Clone)
}

func (r *register) byIndex(v *store.View) []string {
	r.t.Helper()
	indexes, err := v.Indexes("lot")
	r.must(err)
	equal(r.t, "indexes", len(indexes), 1)
	return r.standing(v, indexes[0].Name, func(key string) string { return strings.Clone(field.IDOf(key)) })
}

func (r *register) logged(v *store.View, selected store.LogRange) (all []string) {
	r.t.Helper()
	r.must(v.EachRecord(r.t.Context(), selected, func(_ string, record *timeline.Record) error {
		all = append(all, r.label(record))
		return nil
	}))
	return all
}

// holds requires that a new view has these standing records of the type "lot".
func (r *register) holds(want ...string) {
	r.t.Helper()
	r.view(func(v *store.View) { sameList(r.t, "records", r.byID(v), want) })
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// sameList shows long lists from where they differ.
func sameList[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	i := 0
	for i < len(got) && i < len(want) && got[i] == want[i] {
		i++
	}
	if i < len(got) || i < len(want) {
		t.Fatalf("%s: got %d, want %d; from number %d on, got %v, want %v",
			what, len(got), len(want), i, got[i:min(i+5, len(got))], want[i:min(i+5, len(want))])
	}
}

func failsAs(t *testing.T, err error, kind fault.Kind) {
	t.Helper()
	if err == nil || fault.KindOf(err) != kind {
		t.Fatalf("got the error %v, want one of the kind %s", err, kind)
	}
}

func reversed[T any](list []T) []T {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}
