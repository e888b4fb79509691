package store

import (
	"cmp"
	"database/sql/driver"
	"sync"
	"sync/atomic"

	"modernc.org/sqlite"

	"asof/internal/fault"
	"asof/internal/instant"
)

// A query's rows are copies, and copying a whole pack for a few of its entries
// took a sixth of the time of a cut. So packs are instead passed to an SQL
// function, asof_lend, which sees SQLite's own memory for as long as it runs.

// lender knows the visits in progress, by a number that their query passes along.
type lender struct {
	driver    sqlite.Driver // whose connections have asof_lend
	borrowers sync.Map
	last      atomic.Int64
}

// sharedLender returns the process's. The library never lets go of a function, so one for each connection would be a leak.
var sharedLender = sync.OnceValues(func() (*lender, error) {
	l := new(lender)
	return l, l.driver.RegisterFunction("asof_lend", &sqlite.FunctionImpl{NArgs: 8, VolatileArgs: true, Scalar: l.lend})
})

type borrower struct {
	visit func(*storedPack) error
	pack  storedPack
	err   error // SQLite would keep only its text
}

func (l *lender) lend(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	number, _ := args[0].(int64)
	found, _ := l.borrowers.Load(number)
	b, ok := found.(*borrower)
	if !ok {
		return nil, fault.New(fault.Damaged, "the file calls asof_lend")
	}
	// A value of the wrong type counts as empty, and then fails to decode.
	p := &b.pack
	p.Seq, _ = args[1].(int64)
	p.Shapes, _ = args[2].(string)
	p.Body, _ = args[3].(string)
	p.commit, _ = args[4].(int64)
	p.eventType, _ = args[6].(string)
	projected, _ := args[7].(int64)
	p.projected = instant.FromUnixMicro(projected)
	b.err = b.visit(p)
	return nil, b.err
}

// smallFetch is a size of entries that is not worth another connection.
const smallFetch = 64 << 10

// lendPacks visits the packs whose seqs are in a JSON list, in order, for entries of
// some size. Their strings hold only during the visit, which must not use the register.
func (v *View) lendPacks(list []byte, size int, visit func(*storedPack) error) (err error) {
	const query = "SELECT count(asof_lend(?1, " + packColumns + "))" + fromPacks + "WHERE seq IN (SELECT value FROM json_each(?2))"
	l, b := v.conn.lender, &borrower{visit: visit}
	number := l.last.Add(1)
	l.borrowers.Store(number, b)
	defer l.borrowers.Delete(number)
	if size <= smallFetch || v.isPending {
		err = v.session.exec(query, number, string(list))
	} else {
		_, err = v.conn.pool.Exec(query, number, string(list)) // packs never change, so any connection will do
	}
	return cmp.Or(b.err, Explain(err))
}
