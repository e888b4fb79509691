package trusttest

import (
	"database/sql"
	"io"
	"os"
	"syscall"
	"testing"
)

// newVacuumedSample returns a copy of the sample that has no write-ahead log.
func newVacuumedSample(t *testing.T) *register {
	r := newSample(t)
	r.execute("VACUUM INTO ?", r.file(extractName))
	check(t, os.Rename(r.file(extractName), r.Path))
	if mode := column[string](r, "PRAGMA journal_mode")[0]; mode != "delete" {
		t.Fatalf("the copy has the journal mode %s", mode)
	}
	return r
}

// whileLocked plays another program, which is in the middle of a transaction.
func (r *register) whileLocked(begin string, meanwhile func()) {
	r.t.Helper()
	check(r.t, r.withSQL(func(db *sql.DB) error {
		if _, err := db.Exec(begin); err != nil {
			return err
		}
		meanwhile()
		_, err := db.Exec("ROLLBACK")
		return err
	}))
}

func TestReadingLeavesAVacuumedCopyAsItIs(t *testing.T) {
	t.Parallel()
	r := newVacuumedSample(t)
	content := r.read(registerName)
	r.wantSampleReadings()
	r.wantOnly(content, "reading")
}

func TestVacuumedCopyTakesEveryWrite(t *testing.T) {
	t.Parallel()
	for _, j := range jobs() {
		parallel(t, j.name, func(t *testing.T) {
			r := newVacuumedSample(t)
			r.wantNoSideFiles(j.on(r).run().want(0))
		})
	}
}

func TestWriteToAVacuumedCopyWaitsForItsReaders(t *testing.T) {
	t.Parallel()
	r := newVacuumedSample(t)
	reader := longRead.on(r)
	pipe := reader.startHeldUp()
	r.command("register", "dike", "owner=Evers", "--wait", "0").run().want(failure, "locked", "--wait")
	writer := r.command("register", "dike", "owner=Evers").start()
	r.command("query", "dike").run().want(notFound)
	_, err := io.Copy(io.Discard, pipe)
	check(t, err)
	reader.wait().want(0)
	writer.wait().want(0)
}

func TestWaitForALockedVacuumedCopyEnds(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, begin, line string }{
		{"writer behind a reader", "BEGIN; SELECT count(*) FROM commits", "register dike --data -"},
		{"writer behind a writer", "BEGIN IMMEDIATE", "register dike --data -"},
		{"writer behind a commit", "BEGIN EXCLUSIVE", "register dike --data -"},
		{"reader behind a commit", "BEGIN EXCLUSIVE", "sql -"},
	} {
		const stdin = `{"owner": "Evers"}` // the query is not looked at before the register is open
		eachSignal(t, c.name, func(t *testing.T, signal syscall.Signal) {
			r := newVacuumedSample(t)
			content := r.read(registerName)
			r.whileLocked(c.begin, func() {
				invocation{c.line + " --wait 0", stdin}.on(r).run().want(failure, "locked", "--wait")
				p := r.command(invocation{line: c.line + " --wait 1h"}.args()...)
				check(t, p.startFed(stdin).Close())
				p.stop(signal)
			})
			r.wantOnly(content, c.name)
		})
	}
}

func TestReadOnlyReaderRefusesAHalfWrittenVacuumedCopy(t *testing.T) {
	t.Parallel()
	r := newVacuumedSample(t)
	var file, journal []byte
	r.whileLocked("PRAGMA cache_size = 1; BEGIN; DELETE FROM leaves; CREATE TABLE spill AS SELECT zeroblob(1000000)", func() {
		file, journal = r.read(registerName), r.read(registerName+"-journal")
	})
	r.reset(file)
	r.write(registerName+"-journal", journal)
	r.setModes(0o444, 0o555)
	r.asOrdinaryUser().command("query").run().want(failure, "permissions")
	r.setModes(0o600, 0o700)
	r.wantSampleReadings()
}
