package timeline

import (
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Row is a row of an import.
type Row struct {
	Valid, Recorded instant.Time
	Exported        instant.Time // the recorded time that an export gave it, if a flag takes the place of that
	HasRecorded     bool         // the file or a flag gave that time
	Untyped         bool         // its values were cells of text
	Implied         bool         // it follows from other rows, or from the lack of one
	EndUnit         instant.Unit // in which the end of its period was written
	Change          Change
	Origin          Origin
	RecordedUntil   instant.Time // when a table stops holding the row

	// These are set in a replay.
	wasSkipped bool
	asked      *Asked // if the row became a correction
}

// Shape is what the rows of a file amount to. The values are stored in registers.
type Shape uint8

// The shapes.
const (
	ChangeLog       Shape = iota // events or periods, each by itself
	FullDumps                    // every entity, at each of some valid times
	Vintages                     // every timeline, at each of some recorded times
	PartialVintages              // likewise, but only for the entities that each has
	Versions                     // a system-versioned table, whose PeriodEnd is each row's TO
	Bitemporal                   // a table whose rows also have a period of recorded time
)

// IsVintage reports whether each recorded time gives whole timelines.
func (s Shape) IsVintage() bool { return s == Vintages || s == PartialVintages }

// isTable reports whether each row holds for a range of recorded times.
func (s Shape) isTable() bool { return s == Versions || s == Bitemporal }

// OnEnded says what becomes of a row that would bring back an ended entity, but not as it was.
type OnEnded uint8

// The choices.
const (
	RefuseEnded OnEnded = iota
	Revive
	SkipEnded
)

// Load is what the rows of an import have in common, and what the register knows of their type.
type Load struct {
	Shape     Shape
	Releases  []Release // of dumps or vintages, in order
	EventType string
	Now       instant.Time
	OnEnded   OnEnded

	// Fields are those that the file has. LacksFields is set if the type has others.
	Fields      map[string]bool
	LacksFields bool
	// IsExport is set for asof's own output, whose recorded time is that of a whole state.
	IsExport bool
	// MayBeEdited is set if rows have a [Row.Exported]. The entities must then come with all their records.
	MayBeEdited bool
	Standing    *Standing
	// IsTypeInDoubt is set if no type was named, and the register has several. An edit then cannot be told from a row of another.
	IsTypeInDoubt bool
	// MayRemove is set if rows were told to replace, and so to remove the fields that the file lacks.
	MayRemove bool
	// Respells is the [Sameness] for untyped rows.
	Respells Sameness
	// Survives is the further one for rows of an export, and MayBeMangled says where one of those is in doubt.
	Survives, MayBeMangled func(exported, given doc.Value) bool
	// TimeSlack is how far a spreadsheet may have moved the times of such a row.
	TimeSlack instant.Time

	// ByHand reports whether a commit was no import, or that of an edited export.
	ByHand func(commit int64) bool
	// HandSeqs are the seqs of such commits. Only a type with dumps needs them.
	HandSeqs SeqRuns
	// FirstVintage is the turn of the type's first vintage, or LastTurn.
	FirstVintage Turn
	// FieldSince gives the commit that brought in each field. Only versions need it.
	FieldSince map[string]int64
}

// Refusal is a row that may not be applied.
type Refusal struct {
	Cause   Cause
	Row     *Row
	Field   string // that it is about, if any
	OtherID string // that it may have had
	Commit  int64  // that recorded something else
}

// Cause is why a row is refused.
type Cause uint8

// The causes.
const (
	Contradicts  Cause = iota // another value was recorded at the same time
	TooLate                   // it was recorded before the entity's latest event, and says something new
	RevivesPart               // it would bring back an ended entity without some of its fields
	Reopens                   // it is an open version of an entity that an import has ended since
	RemovesField              // it would remove a field that no row of the file has
	RoundsTime                // it is from an export, and one of its times has lost digits or its zone
	EditsEnd                  // it is from an export, and its end has been edited
	EditsGone                 // it edits a point that has gone since the export
	MayBeStale                // it is from an export, and a cell is either edited or from before the past changed
	MayBeMangled              // it is from an export, and a cell is either edited or changed by a spreadsheet
	MayBeRenamed              // it is from an export, and a spreadsheet may have changed its id
	IsProjected               // it is from the export of a projection
	MayBeForeign              // it is from an export, which may be of another type
	HoldsLonger               // its table holds it past the time at which an earlier file retracted it
	WasWithdrawn              // it is from an export that takes back what an earlier one gave
	NumCauses
)

// Earliest returns the first valid time that a load needs of an entity, given its
// refs and the earliest times among its rows.
func (l *Load) Earliest(refs []Ref, valid, recorded, latestRecorded instant.Time) instant.Time {
	if l.Shape == FullDumps {
		valid, recorded = l.Releases[0].Valid, l.Releases[0].Recorded
	}
	switch {
	case l.Shape.IsVintage() || l.MayBeEdited:
	case recorded < latestRecorded || l.IsExport && recorded == latestRecorded: // it is compared with the timeline as it was then
	case len(l.HandSeqs) > 0 && slices.ContainsFunc(refs, func(ref Ref) bool { return l.HandSeqs.Has(ref.Seq) }): // an amendment may hold up to the dump
	case l.Shape == ChangeLog && l.LacksFields:
		return lastPresence(refs, valid)
	default:
		return valid
	}
	return instant.First
}

// lastPresence returns a time or, if the entity has ended by then, the time of its last state.
func lastPresence(refs []Ref, at instant.Time) instant.Time {
	passed := at + 1
	for _, ref := range slices.Backward(refs) {
		switch {
		case !ref.IsSnapshot || ref.Valid >= passed:
		case !ref.HasState:
			passed = ref.Valid
		case passed <= at:
			return ref.Valid
		default:
			return at
		}
	}
	return at
}
