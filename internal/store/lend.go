package store

import (
	"cmp"
	"database/sql/driver"
	"sync"

	"modernc.org/sqlite"

	"asof/internal/fault"
	"asof/internal/instant"
)

// A query's rows are copies, and copying a whole pack for a few of its entries
// took a sixth of the time of a cut. So packs are instead passed to an SQL
// function, which sees SQLite's own memory for as long as it runs.

// borrowers are the visits in progress, by a number that their query passes along.
var borrowers struct {
	sync.Mutex
	byNumber map[int64]*borrower
	last     int64
}

type borrower struct {
	visit func(*StoredPack) error
	pack  StoredPack
	err   error // SQLite would keep only its text
}

func init() {
	borrowers.byNumber = map[int64]*borrower{}
	sqlite.MustRegisterFunction("asof_lend", &sqlite.FunctionImpl{NArgs: 8, VolatileArgs: true, Scalar: lend})
}

func lend(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	number, _ := args[0].(int64)
	borrowers.Lock()
	b := borrowers.byNumber[number]
	borrowers.Unlock()
	if b == nil {
		return nil, fault.New(fault.Damaged, "the file calls asof_lend")
	}
	// A value of the wrong type counts as empty, and then fails to decode.
	p := &b.pack
	p.Seq, _ = args[1].(int64)
	p.Shapes, _ = args[2].(string)
	p.Body, _ = args[3].(string)
	p.Commit, _ = args[4].(int64)
	p.EventType, _ = args[6].(string)
	projected, _ := args[7].(int64)
	p.Projected = instant.FromUnixMicro(projected)
	b.err = b.visit(p)
	return nil, b.err
}

// smallFetch is a size of entries that is not worth another connection.
const smallFetch = 64 << 10

// lendPacks visits the packs whose seqs are in a JSON list, in order, for entries of
// some size. Their strings hold only during the visit, which must not use the register.
func (v *View) lendPacks(list []byte, size int, visit func(*StoredPack) error) (err error) {
	const query = "SELECT count(asof_lend(?1, " + packColumns + "))" + fromPacks + "WHERE seq IN (SELECT value FROM json_each(?2))"
	b := &borrower{visit: visit}
	borrowers.Lock()
	borrowers.last++
	number := borrowers.last
	borrowers.byNumber[number] = b
	borrowers.Unlock()
	defer func() {
		borrowers.Lock()
		defer borrowers.Unlock()
		delete(borrowers.byNumber, number)
	}()
	if size <= smallFetch {
		err = v.session.exec(query, number, string(list))
	} else {
		// Packs never change, so any connection will do.
		_, err = v.store.db.Exec(query, number, string(list))
	}
	return cmp.Or(b.err, explain(err))
}
