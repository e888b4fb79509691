package timeline

import (
	"cmp"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
)

// Operation is how a snapshot came to be. The values are stored in registers.
type Operation uint8

// The five operations.
const (
	NoSnapshot Operation = iota
	NewToInsert
	UpdateToAppend
	UpdateToAmend
	RecreateToUpend
	NewToUpend
)

func (o Operation) String() string {
	return [...]string{"", "newToInsert", "updateToAppend", "updateToAmend", "recreateToUpend", "newToUpend"}[o]
}

// IsUpend reports whether the snapshot rewrites the past, and so names a sub-event.
func (o Operation) IsUpend() bool { return o == RecreateToUpend || o == NewToUpend }

// BuildsOnPrevious reports whether the snapshot has a previous one.
func (o Operation) BuildsOnPrevious() bool { return UpdateToAppend <= o && o <= RecreateToUpend }

// Origin is the place in a commit that gave an event.
type Origin struct {
	Part  int // of a job, from 1; the file is among the sources of that part
	File  int // from 0
	Line  int // from 1; 0 where there is no line, and then File says nothing; or WholeFile
	Label Label
}

// WholeFile is the [Origin.Line] of what one of several files said in no one line, as by lacking a row.
const WholeFile = -1

// Label is the id and the type that a row has given its event, if any. It is one
// string, as millions of rows have none.
type Label string

// NewLabel returns the label for an id, which has no NUL, and a type. Either may be "".
func NewLabel(id, eventType string) Label {
	if id == "" && eventType == "" {
		return ""
	}
	return Label(id + "\x00" + eventType)
}

// Parts returns the id and the type.
func (l Label) Parts() (id, eventType string) {
	id, eventType, _ = strings.Cut(string(l), "\x00")
	return id, eventType
}

// Place returns the file and the line.
func (o Origin) Place() fault.Place { return fault.Place{File: o.File, Line: o.Line} }

// Compare orders places as the files have them.
func (o Origin) Compare(other Origin) int {
	return cmp.Or(cmp.Compare(o.File, other.File), cmp.Compare(o.Line, other.Line))
}

// Mark is what an entry says about other entries, or about its own part. The values are stored in registers.
type Mark uint8

// The marks.
const (
	Unmarked Mark = iota
	// Gone says that no point lies at this valid time any more. Its snapshots repeat
	// the state before it, so an answer comes from the snapshot that gave that state.
	Gone
	// Back takes back an earlier Gone.
	Back
	// Supersedes takes the place of the entity's older entries that have this recorded time.
	Supersedes
	// Echo is a snapshot for readers who know only the query rule. It covers one that was superseded.
	Echo
	// Skipped is a row that changed nothing, and repeats no stored row. Only a replay reads it.
	Skipped
)

// Entry is what a write leaves behind at one valid time of one entity: a change,
// a snapshot, or both. The changes rebuild the timeline, and the snapshots answer
// queries without it.
type Entry struct {
	Seq             int64
	Valid, Recorded instant.Time
	Origin          Origin
	// Event is the commit that told the entry's event, if a later one has written the entry.
	Event int64

	Change Change // its Kind is 0 in an entry that is only a snapshot
	Asked  *Asked // in the entry that has the change of a step

	Mark          Mark
	Operation     Operation
	State         doc.Object
	PreviousSeq   int64
	SubEventType  string
	SubEventIndex int
}

// IsSnapshot reports whether the entry holds a snapshot.
func (e *Entry) IsSnapshot() bool { return e.Operation != NoSnapshot }

// IsChange reports whether the entry holds a change.
func (e *Entry) IsChange() bool { return e.Change.Kind != 0 && e.Mark != Skipped }

// isAboutSnapshots reports whether the entry settles if the snapshots at its valid time are gone.
func (e *Entry) isAboutSnapshots() bool { return e.IsSnapshot() || e.Mark == Gone || e.Mark == Back }
