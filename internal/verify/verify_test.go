package verify_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
	"asof/internal/verify"
)

// register is a file to damage. Each of its three commits gives the entity "a" a new
// state, whose seq is the number of the commit. The second has a row in each table but clocks.
type register struct {
	*store.DB
	t *testing.T
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRegister(t *testing.T) *register {
	path := filepath.Join(t.TempDir(), "r.db")
	r := &register{store.Open(store.Options{Path: path, Create: true, Clock: instant.SystemClock}), t}
	lot := store.Stream{Name: "lot", Type: "lot"}
	r.commit("lot", func(tx *store.Tx, e *timeline.Entry) {
		tx.Define(store.KindType, lot, "")
		e.Operation = timeline.NewToInsert
	})
	r.commit("lot", func(tx *store.Tx, _ *timeline.Entry) {
		tx.Contents.Fields = []store.FieldChange{{Stream: "lot", Field: field.Field{Name: "n", Forms: doc.FormInt}}}
		tx.Contents.Dumps = []store.Dump{{Type: "lot", Recorded: instant.FromUnixMicro(2)}}
		check(t, tx.AddIndex(t.Context(), lot, field.Order{{Name: "n", Path: []string{"n"}}}))
		check(t, tx.Flush(t.Context()))
	})
	r.commit("lot", func(*store.Tx, *timeline.Entry) {})
	return r
}

// commit appends the next entry of "a" as alter leaves it. Right or wrong, it gets a good hash.
func (r *register) commit(stream string, alter func(*store.Tx, *timeline.Entry)) {
	check(r.t, r.Update(r.t.Context(), func(tx *store.Tx) error {
		seq := tx.LastSeq + 1
		at, state := instant.FromUnixMicro(seq), doc.NewObject([]doc.Member{{Name: "n", Value: doc.Int(seq)}})
		e := timeline.Entry{
			Seq: seq, Valid: at, Recorded: at, Change: timeline.StateChange(state),
			Operation: timeline.UpdateToAppend, State: state, PreviousSeq: seq - 1,
		}
		alter(tx, &e)
		tx.Contents.Writes = []store.Write{{Stream: stream, Entities: 1, Snapshots: 1}}
		appender, err := tx.NewAppender(stream)
		check(r.t, err)
		block := appender.NewBlock()
		block.Add("a", []timeline.Entry{e})
		check(r.t, appender.Append(block))
		return tx.Seal(r.t.Context())
	}))
}

// seal makes a commit without entries.
func (r *register) seal(fill func(*store.Commit)) {
	check(r.t, r.Update(r.t.Context(), func(tx *store.Tx) error {
		fill(&tx.Pending)
		return tx.Seal(r.t.Context())
	}))
}

// exec runs SQL on the file, without the triggers that stop accidents.
func (r *register) exec(statements string) {
	db, err := sql.Open("sqlite", r.Path)
	check(r.t, err)
	var drop, restore string
	const triggers = "SELECT group_concat('DROP TRIGGER ' || name, ';'), group_concat(sql, ';') FROM sqlite_schema WHERE type = 'trigger'"
	check(r.t, db.QueryRow(triggers).Scan(&drop, &restore))
	_, err = db.Exec(strings.Join([]string{"BEGIN", drop, statements, restore, "COMMIT"}, ";"))
	check(r.t, err)
	check(r.t, db.Close())
}

func (r *register) verify(keptHash string) (report verify.Report, err error) {
	err = r.View(r.t.Context(), func(v *store.View) (err error) {
		report, err = verify.Run(r.t.Context(), v, keptHash)
		return err
	})
	return report, err
}

func (r *register) isWhole(keptHash string) verify.Report {
	r.t.Helper()
	report, err := r.verify(keptHash)
	check(r.t, err)
	return report
}

// isDamaged requires damage, and words in its message, since to name it is the job of verify.
func (r *register) isDamaged(keptHash, words string) {
	r.t.Helper()
	_, err := r.verify(keptHash)
	if err == nil || fault.KindOf(err) != fault.Damaged || !strings.Contains(err.Error(), words) {
		r.t.Fatalf("got the error %v, want damage that says %q", err, words)
	}
}

func firstDamaged(commit int, why string) string {
	return fmt.Sprintf("commit %d is the first that is damaged: %s", commit, why)
}

func TestWholeRegister(t *testing.T) {
	report := newRegister(t).isWhole("")
	if report.Head.No != 3 || report.Snapshots != 3 || report.Anchor != 0 || report.Altered != nil {
		t.Errorf("got %+v, want 3 commits, 3 snapshots and no more", report)
	}
}

func TestAlteredRows(t *testing.T) {
	second := firstDamaged(2, "what it stored does not match its hash")
	stray := firstDamaged(4, "there are rows of it that no hash covers")
	const index, key = `a derived index of "lot" does not match`, "the cursor key is damaged"
	for _, c := range []struct{ name, statements, want string }{
		{"an altered state", "UPDATE packs SET body = replace(body, ',2]]', ',9]]') WHERE seq = 2", second},
		{"a renamed field", `UPDATE packs SET shapes = '[["m"]]' WHERE seq = 2`, second},
		{"a pack in another stream", "UPDATE packs SET stream = 'party' WHERE seq = 2", second},
		{"a missing pack", "DELETE FROM packs WHERE seq = 2", second},
		{"an altered author", "UPDATE commits SET author = 'eve' WHERE commit_no = 2", second},
		{"an altered projected time", "UPDATE commits SET projected_at = projected_at - 1 WHERE commit_no = 2", second},
		{"an altered hash", "UPDATE commits SET hash = upper(hash) WHERE commit_no = 2", second},
		{"an altered count", "UPDATE writes SET entities = 9 WHERE commit_no = 2", second},
		{"a missing definition", "DELETE FROM definitions WHERE commit_no = 2", second},
		{"altered forms", "UPDATE fields SET forms = 1", second},
		{"a missing dump", "DELETE FROM dumps", second},
		{"an added clock", "INSERT INTO clocks VALUES (2, 0, 1)", second},
		{"two altered commits", "UPDATE commits SET reason = 'none' WHERE commit_no > 1", second},
		{"a missing commit", "DELETE FROM commits WHERE commit_no = 2", firstDamaged(2, "commit 2 is missing")},
		{"a missing last commit", "DELETE FROM commits WHERE commit_no = 3", firstDamaged(3, "there are rows of it")},
		{"no commits", "DELETE FROM commits; DELETE FROM packs; DELETE FROM writes; DELETE FROM definitions; DELETE FROM fields; DELETE FROM dumps", firstDamaged(1, "it is missing")},
		{"a stray pack", "INSERT INTO packs SELECT 4, 4, stream, shapes, body FROM packs WHERE seq = 3", stray},
		{"a stray definition", "INSERT INTO definitions VALUES (4, 0, 'type', 'party', 'party', '')", stray},
		{"a missing directory", "DELETE FROM leaves WHERE tree = 'lot'", index},
		{"a missing sort index", "DELETE FROM leaves WHERE tree <> 'lot'", index},
		{"a directory of no stream", "INSERT INTO leaves SELECT 'party', first, body FROM leaves WHERE tree = 'lot'", `a derived index of "party"`},
		{"a cut leaf", "UPDATE leaves SET body = substr(body, 1, length(body) - 1)", "index"},
		{"an altered cursor key", "UPDATE secrets SET cursor_key = zeroblob(40)", key},
		{"a missing cursor key", "DELETE FROM secrets", key},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRegister(t)
			r.exec(c.statements)
			r.isDamaged("", c.want)
		})
	}
}

// Whoever can write to the file can also give a wrong commit a good hash.
func TestWrongEntriesWithGoodHashes(t *testing.T) {
	for _, c := range []struct {
		name  string
		alter func(*timeline.Entry)
		want  string
	}{
		{"a wrong state", func(e *timeline.Entry) { e.State = doc.Empty }, "snapshot 4 is not the state that the changes give"},
		{"a missing snapshot", func(e *timeline.Entry) { e.Operation, e.State, e.PreviousSeq = timeline.NoSnapshot, doc.Object{}, 0 }, "the snapshot at 1970"},
		{"a snapshot without a change", func(e *timeline.Entry) { e.Change = timeline.Change{} }, "no change calls for snapshot 4"},
		{"a wrong previous seq", func(e *timeline.Entry) { e.PreviousSeq = 1 }, "snapshot 4 is a updateToAppend that does not name"},
		{"a point that is marked as gone", func(e *timeline.Entry) { e.Mark = timeline.Gone }, "the point at 1970"},
		{"a wrong echo", func(e *timeline.Entry) { e.Mark = timeline.Echo }, "a superseded snapshot at 1970"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRegister(t)
			r.commit("lot", func(_ *store.Tx, e *timeline.Entry) { c.alter(e) })
			want := firstDamaged(4, `entity "a": `+c.want)
			r.isDamaged("", want)

			// Old pins still read a reverted commit.
			r.seal(func(c *store.Commit) { c.RevertsFrom, c.RevertsTo, c.LastSeq = 4, 4, 5 })
			r.isDamaged("", want)
		})
	}
}

func TestEarliestWrongCommitIsNamedWhateverItsType(t *testing.T) {
	r := newRegister(t)
	r.commit("party", func(tx *store.Tx, _ *timeline.Entry) {
		tx.Define(store.KindType, store.Stream{Name: "party", Type: "party"}, "") // whose first entry is no insert
	})
	r.commit("lot", func(_ *store.Tx, e *timeline.Entry) { e.State = doc.Empty })
	r.isDamaged("", firstDamaged(4, `entity "a"`))
}

func TestSeqThatGoesBack(t *testing.T) {
	r := newRegister(t)
	r.seal(func(c *store.Commit) { c.LastSeq = 2 })
	r.seal(func(c *store.Commit) { c.LastSeq = 3 })
	r.isDamaged("", firstDamaged(4, "it does not come after the commit before it"))
}

// No hash covers SQLite's own index of the commits, by which a pin finds its commit.
func TestDamagedPage(t *testing.T) {
	r := newRegister(t)
	db, err := sql.Open("sqlite", r.Path)
	check(t, err)
	var end int
	const endOfPage = "SELECT rootpage * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'commits_by_time'"
	check(t, db.QueryRow(endOfPage).Scan(&end))
	check(t, db.Close())
	file, err := os.ReadFile(r.Path)
	check(t, err)
	file[end-1]++
	check(t, os.WriteFile(r.Path, file, 0o600))
	r.isDamaged("", "SQLite's integrity check fails")
}

func TestOnlyAKeptHashShowsThatTheEndWasCutOff(t *testing.T) {
	r := newRegister(t)
	third := r.isWhole("").Head.Hash[:16]
	r.seal(func(*store.Commit) {})
	report := r.isWhole(third)
	if report.Anchor != 3 {
		t.Errorf("the kept hash is that of commit %d, want 3", report.Anchor)
	}
	r.exec("DELETE FROM commits WHERE commit_no = 4")
	r.isWhole("")
	r.isDamaged(report.Head.Hash, "cut off or rewritten")
}

func TestAlteredSchemaIsNamedAndIsNoDamage(t *testing.T) {
	r := newRegister(t)
	r.exec("DROP VIEW snapshots; DROP VIEW log; CREATE VIEW log AS SELECT 1; CREATE VIEW mine AS SELECT 2")
	got, want := r.isWhole("").Altered, []string{"log", "snapshots"}
	if !slices.Equal(got, want) {
		t.Errorf("altered: got %v, want %v", got, want)
	}
}

func TestParseHash(t *testing.T) {
	for text, want := range map[string]string{
		"0123456789ABCDEF\n":    "0123456789abcdef",
		strings.Repeat("a", 64): strings.Repeat("a", 64),
		strings.Repeat("a", 15): "",
		strings.Repeat("a", 65): "",
		"01234567x89abcdef":     "",
	} {
		got, err := verify.ParseHash(text)
		if got != want || (err != nil) != (want == "") {
			t.Errorf("ParseHash(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}
