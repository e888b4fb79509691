package timeline

import (
	"cmp"

	"asof/internal/bulk"
	"asof/internal/instant"
)

// Record is a stored entry.
type Record struct {
	ID        string
	Commit    int64
	Projected instant.Time
	Address   Address
	Entry
}

// EventCommit returns the commit that told the record's event.
func (r *Record) EventCommit() int64 { return cmp.Or(r.Event, r.Commit) }

// Turn is the place of an event among all: by recorded time, then by commit, and then by part.
type Turn struct {
	Recorded instant.Time
	Commit   int64
	Part     int
}

// LastTurn comes after every event.
var LastTurn = Turn{Recorded: instant.Forever}

// Compare orders turns.
func (t Turn) Compare(other Turn) int {
	return cmp.Or(cmp.Compare(t.Recorded, other.Recorded), cmp.Compare(t.Commit, other.Commit), cmp.Compare(t.Part, other.Part))
}

// Before reports whether a turn comes before another.
func (t Turn) Before(other Turn) bool { return t.Compare(other) < 0 }

// Earlier returns the first of two turns.
func (t Turn) Earlier(other Turn) Turn {
	if other.Before(t) {
		return other
	}
	return t
}

func (r *Record) turn() Turn { return Turn{r.Recorded, r.EventCommit(), r.Origin.Part} }

// Address says where an entry is stored. Only the store knows what it means.
type Address struct{ High, Low uint64 }

// Ref is enough of a record to choose it by, without reading its state.
type Ref struct {
	Valid, Recorded instant.Time
	Seq             int64
	Reach           instant.Time // that of its change
	Address         Address
	IsSnapshot      bool
	HasState        bool // it is a snapshot, and not an end
	Mark            Mark
}

// RefAt returns the ref of an entry that is stored at an address.
func (e *Entry) RefAt(address Address) Ref {
	return Ref{e.Valid, e.Recorded, e.Seq, e.Change.Reach(), address, e.IsSnapshot(), e.State.Exists(), e.Mark}
}

// CompareRefs is the order of the query rule: by valid time, recorded time and seq.
func CompareRefs(a, b Ref) int {
	if a.Valid != b.Valid {
		return cmp.Compare(a.Valid, b.Valid)
	}
	return cmp.Or(cmp.Compare(a.Recorded, b.Recorded), cmp.Compare(a.Seq, b.Seq))
}

// compareRecords is [CompareRefs] for records.
func compareRecords(a, b Record) int {
	return cmp.Or(cmp.Compare(a.Valid, b.Valid), compareRecorded(&a, &b))
}

// compareRecorded is the order in which records were recorded.
func compareRecorded(a, b *Record) int {
	return cmp.Or(cmp.Compare(a.Recorded, b.Recorded), cmp.Compare(a.Seq, b.Seq))
}

func sortByRecorded(records []*Record) {
	bulk.SortBy(records, func(r *Record) instant.Time { return r.Recorded }, compareRecorded)
}
