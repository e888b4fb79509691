package cursor

import "asof/internal/instant"

// The limits on the rows in a page.
const (
	DefaultSize = 50
	MaxSize     = 10_000
)

// Walk is all that a cursor carries: the request, and the place in its result.
// The place is a snapshot, so no value of a row is in it.
type Walk struct {
	Type       string   `json:"type"`
	Projection string   `json:"projection,omitzero"`
	Where      []string `json:"where,omitempty"`
	Sort       []string `json:"sort,omitempty"`
	Fields     []string `json:"fields,omitempty"`
	Meta       bool     `json:"meta,omitzero"`
	Snapshots  bool     `json:"snapshots,omitzero"`
	Live       bool     `json:"live,omitzero"`
	Size       int      `json:"size"`
	Zone       string   `json:"zone,omitzero"`

	// In a pinned walk each time is fixed, and also has the words for it if it was relative.
	Valid     instant.Expr `json:"v,omitzero"`
	Recorded  instant.Expr `json:"r,omitzero"`
	Projected instant.Expr `json:"p,omitzero"`
	// Head is the start of the hash of the commit that the page was read at.
	Head string `json:"head"`
	// Columns is, in a live walk, a checksum of the names of the columns that the page had.
	Columns uint32 `json:"columns,omitzero"`

	// The page starts just beyond the snapshot with this seq, going forward or backward.
	Seq      int64 `json:"seq"`
	Backward bool  `json:"back,omitzero"`
	// Finished is set, in place of a seq, in the cursor that a file keeps after the last page.
	Finished bool `json:"finished,omitzero"`

	TTL     int64        `json:"ttl,omitzero"` // in microseconds
	Expires instant.Time `json:"expires,omitzero"`
}

func (w *Walk) isValid() bool {
	for _, t := range []instant.Time{w.Valid.Fixed, w.Recorded.Fixed, w.Projected.Fixed} {
		if t != instant.None && !t.IsReal() {
			return false
		}
	}
	isPinned := w.Recorded.Fixed != instant.None && w.Projected.Fixed != instant.None && (w.Snapshots || w.Valid.Fixed != instant.None)
	return w.Type != "" && 1 <= w.Size && w.Size <= MaxSize && (w.Seq > 0 && w.Head != "" || w.Finished) && w.TTL >= 0 && (w.Live || isPinned)
}
