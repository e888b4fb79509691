package timeline

import (
	"cmp"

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

// Address says where an entry is stored. Only the store knows what it means.
type Address [2]uint64

// Ref is enough of a record to choose it by, without reading its state.
type Ref struct {
	Valid, Recorded instant.Time
	Seq             int64
	Reach           instant.Time // that of its change
	Address         Address
	IsSnapshot      bool
	HasState        bool // it is a snapshot, and not an end
}

// RefAt returns the ref of an entry that is stored at an address.
func (e *Entry) RefAt(address Address) Ref {
	return Ref{e.Valid, e.Recorded, e.Seq, e.Change.Reach(), address, e.IsSnapshot(), e.State.Exists()}
}

// CompareRefs is the order of the query rule: by valid time, recorded time and seq.
func CompareRefs(a, b Ref) int {
	if a.Valid != b.Valid {
		return cmp.Compare(a.Valid, b.Valid)
	}
	return cmp.Or(cmp.Compare(a.Recorded, b.Recorded), cmp.Compare(a.Seq, b.Seq))
}
