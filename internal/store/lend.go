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
// took a sixth of the time of a cut. So packs and leaves are instead passed to an SQL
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
	return l, l.driver.RegisterFunction("asof_lend", &sqlite.FunctionImpl{NArgs: -1, VolatileArgs: true, Scalar: l.lend})
})

// lentRow is the values that a query passes. Those that it does not are nil.
type lentRow [6]driver.Value

type borrower struct {
	visit func(*lentRow) error
	row   lentRow
	err   error // SQLite would keep only its text
}

// borrow visits the rows that a query passes to asof_lend, after the number of its loan. Their
// values hold only during the visit, which must not use the register.
func (l *lender) borrow(query func(loan int64) error, visit func(*lentRow) error) error {
	b, loan := &borrower{visit: visit}, l.last.Add(1)
	l.borrowers.Store(loan, b)
	defer l.borrowers.Delete(loan)
	err := query(loan)
	return cmp.Or(b.err, Explain(err))
}

func (l *lender) lend(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	var loan int64
	if len(args) > 0 {
		loan, _ = args[0].(int64)
	}
	found, _ := l.borrowers.Load(loan)
	b, ok := found.(*borrower)
	if !ok {
		return nil, fault.New(fault.Damaged, "the file calls asof_lend")
	}
	copy(b.row[:], args[1:])
	b.err = b.visit(&b.row)
	return nil, b.err
}

// smallFetch is a size of entries that is not worth another connection.
const smallFetch = 64 << 10

// packsQuery goes by its list, as IN would first copy that into a table.
const packsQuery = `SELECT asof_lend(?1, seq, shapes, body, commit_no, event_type, projected_at)
	FROM json_each(?2) CROSS JOIN packs ON seq = value LEFT JOIN commits USING (commit_no)`

// lendPacks visits the packs whose seqs are in a JSON list, in order, for entries of some size.
func (v *View) lendPacks(list []byte, size int, visit func(*storedPack) error) error {
	query := func(loan int64) error {
		if size <= smallFetch || v.isPending {
			return v.session.exec(packsQuery, loan, string(list))
		}
		statement, err := v.conn.packs() // packs never change, so any connection will do
		if err == nil {
			_, err = statement.Exec(loan, string(list))
		}
		return err
	}
	var p storedPack
	return v.conn.lender.borrow(query, func(row *lentRow) error {
		// A value of the wrong type counts as empty, and then fails to decode.
		p.Seq, _ = row[0].(int64)
		p.Shapes, _ = row[1].(string)
		p.Body, _ = row[2].(string)
		p.commit, _ = row[3].(int64)
		p.eventType, _ = row[4].(string)
		projected, _ := row[5].(int64)
		p.projected = instant.FromUnixMicro(projected)
		return visit(&p)
	})
}
