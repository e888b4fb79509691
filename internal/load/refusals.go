package load

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/printable"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
)

// ContradictionError is an import that would change what a commit recorded.
type ContradictionError struct {
	error
	Commit int64
}

func (e *ContradictionError) Unwrap() error { return e.error }

// refuse notes a row that the model refuses.
func (ed *editor) refuse(refusal timeline.Refusal) {
	ed.contradicted = max(ed.contradicted, refusal.Commit)
	r, zone := refusal.Row, ed.w.Zone
	ed.refused[refusal.Cause].Add(r.Origin.Place(), func() error {
		var what string
		switch refusal.Cause {
		case timeline.Contradicts:
			what = fmt.Sprintf("differs from what commit %d recorded at %s", refusal.Commit, zone.Format(r.Recorded))
			if refusal.Field != "" {
				what += ", in " + refusal.Field
			}
		case timeline.TooLate:
			what = fmt.Sprintf("is recorded at %s, but was last recorded at %s", zone.Format(r.Recorded), zone.Format(ed.task.LatestRecorded))
		case timeline.RevivesPart:
			what = "has ended, and would come back without " + refusal.Field
		case timeline.Reopens:
			what = "is open in the file, but an earlier import ended it"
		case timeline.HoldsLonger:
			what = fmt.Sprintf("is held for longer than commit %d said", refusal.Commit)
		case timeline.WasWithdrawn:
			what = fmt.Sprintf("was loaded by commit %d, and its source has since taken it back", refusal.Commit)
		case timeline.RoundsTime:
			what = "has a _valid_at and a _recorded_at that are near stored ones, but not the same"
		case timeline.EditsEnd:
			what = "has another _ended or _valid_until than was exported"
		case timeline.EditsGone:
			what = "has moved, ended or gone since"
		case timeline.MayBeStale:
			what = fmt.Sprintf("has the %s that it had before a revert, or a write with an earlier or equal recorded time", refusal.Field)
		case timeline.MayBeMangled:
			what = fmt.Sprintf("has %s %s, which a spreadsheet may have made of the exported value", refusal.Field, fault.Quote(r.Change.Data.Get(refusal.Field).Plain()))
		case timeline.MayBeRenamed:
			what = fmt.Sprintf("may not have been exported under this id, as the type has ids such as %s", fault.Quote(refusal.OtherID))
		case timeline.IsProjected:
			what = "has the values of a projection"
		case timeline.MayBeForeign:
			what = "is not as this type showed it"
		default:
			what = "would lose " + refusal.Field
		}
		return fmt.Errorf("%s: %s at %s %s", ed.w.Place(r.Origin), fault.Quote(ed.task.ID), zone.Format(r.Valid), what)
	})
}

const keepUTF8 = "accents need CSV to be opened and saved as UTF-8"

// refusal returns the error for the rows that were refused, if there are any.
func (im *importer) refusal(t *tally) error {
	if t.duplicates.Count > 0 {
		return im.duplicatesError(t)
	}
	if err := t.ends.refusal(im.UntilColumn); err != nil {
		return err
	}
	cause := slices.IndexFunc(t.refused[:], func(p fault.Problems) bool { return p.Count > 0 })
	if cause < 0 {
		return nil
	}
	list := func(heading string) *fault.Error {
		return t.refused[cause].List(fault.Conflict, fault.Count(t.refused[cause].Count, "row")+" "+heading)
	}
	switch timeline.Cause(cause) {
	case timeline.Contradicts:
		return &ContradictionError{list("that would change what was recorded").Hint("%s", im.asRecordedNow()), t.contradicted}
	case timeline.HoldsLonger, timeline.WasWithdrawn:
		return &ContradictionError{list("of a table whose past has changed").Hint("%s", im.asRecordedNow()), t.contradicted}
	case timeline.TooLate:
		return list("recorded before what the register already knows").
			Hint("if the file is a late delivery or a missed release, add --late: it takes its place in the past, and what was recorded afterwards applies again").Hint("%s", im.asRecordedNow())
	case timeline.RevivesPart:
		return list("that would bring back an ended entity without some of its fields").
			Hint("--on-ended skip leaves such rows out; --on-ended revive brings the entity back with only the fields of its row")
	case timeline.Reopens:
		return list("of entities that have ended since").
			Hint("if the file is older than the last one, --on-ended skip leaves them ended; if they are back, --on-ended revive opens them from now")
	case timeline.RoundsTime, timeline.EditsGone:
		return list("that cannot be matched with what was exported").Hint("export again, and edit that; the times need all their digits, so keep them as text in CSV, and save a workbook only as xlsx").
			Hint("times without an offset need the --tz of the export")
	case timeline.MayBeStale:
		return list("that may be edited, or just out of date").Hint("if the export is older than that, export again; to bring the old value back, use asof amend")
	case timeline.MayBeMangled:
		return list("with a cell that a spreadsheet may have changed").
			Hint("if you did not edit that column, leave it out with --ignore, which holds for added rows too; the workbook that -o xlsx writes keeps such cells as they are").
			Hint("if letters are garbled: %s", keepUTF8).
			Hint("if you do mean that value, give it with asof amend")
	case timeline.MayBeRenamed:
		return list("with an id that a spreadsheet may have changed").
			Hint("the workbook that -o xlsx writes keeps ids as they are; if the entity is new, empty the _recorded_at of its row")
	case timeline.IsProjected:
		return list("from the export of a projection, which would overwrite what it is computed from").
			Hint("edit an export of the type itself; if this is one, make these corrections with asof amend")
	case timeline.MayBeForeign:
		return list("that may be from another type than "+fault.Quote(im.Type)).
			Hint("name the type that they came from with --type NAME; if they do belong here, give %s", printable.Flag("type", im.Type))
	case timeline.EditsEnd:
		return list("of an export with an edited end").
			Hint("a row of history --changes=FIELDS looks so too, if another of its columns changes within it: export without --changes").
			Hint("otherwise undo that edit; end an entity with asof recreate --end, and move the end of a period by importing a row of id, valid_from and valid_to")
	}
	return list("that would remove a field which no row of the file has").
		Hint("to remove it, give --replace; to change only the fields that the file has, export them with -o csv and import that")
}

// asRecordedNow says how to load the rows as new knowledge. The file's other rows
// must stay out, as they would undo what was recorded after them.
func (im *importer) asRecordedNow() string {
	m, flags, instead := &im.Mapping, []string{"--recorded-at", "now"}, ""
	switch {
	case im.load.Shape == timeline.Versions || im.load.Shape == timeline.Bitemporal:
		return "to keep what the register has, leave these entities out of the file; you can then correct them with asof amend or asof recreate"
	case m.RecordedCol == source.CommitTime:
		return "to keep this history apart from what the type has, load it into a new one with --type"
	case m.RecordedCol == source.Headings:
		return "to keep what the register has of a release, leave its column out with --ignore"
	case m.RecordedCol != "" && m.RecordedCol != m.ValidCol && m.RecordedCol != m.DumpCol:
		flags = append(flags, printable.FlagWords("ignore", m.RecordedCol)...)
		fallthrough
	case m.RecordedCol != "":
		instead = " in the place of --recorded-col"
	}
	if m.Sync {
		return "if this release is to count from now on, in the place of all others, load it alone with " + printable.Command(flags) + instead
	}
	return "if these rows are corrections, load them alone with " + printable.Command(flags) + instead
}

func (im *importer) duplicatesError(t *tally) error {
	advice := "add a column to --id, or drop all but one of each with --on-duplicate first or --on-duplicate last"
	switch {
	case im.load.Shape != timeline.FullDumps || im.Mapping.DumpCol != "":
	case len(im.Input.Files) > 1:
		advice = "all the files of one call are one dump, so load dumps of different times one by one; or " + advice
	default:
		advice = "if the file has dumps of several times, name the column with the time as --dump-col, in the place of --valid-at; or " + advice
	}
	if len(t.disputed) > 0 {
		advice += "; the rows differ in " + fault.List(slices.Sorted(maps.Keys(t.disputed)))
	}
	return t.duplicates.List(fault.Invalid, fault.Count(t.duplicates.Count, "row")+" with the id, valid time and recorded time of another, but other content").Hint("%s", advice)
}

// checkType refuses rows that seem meant for another type than the one that went without saying.
func (im *importer) checkType() error {
	if im.w.Type != "" || !im.Mapping.Sync && im.Type == store.DefaultType {
		return nil
	}
	isKey := func(name string) bool { return slices.Contains(im.IDColumns, name) }
	given, stored := slices.DeleteFunc(slices.Clone(im.Fields), isKey), slices.DeleteFunc(slices.Clone(im.earlier.fields), isKey)
	if len(given) == 0 || len(stored) == 0 || slices.ContainsFunc(stored, func(name string) bool { return im.load.Fields[name] }) {
		return nil
	}
	return fault.New(fault.Conflict, "the rows have %s, and share no field with the type %s, which has %s", fault.List(given), fault.Quote(im.Type), fault.List(stored)).
		Hint("name a new type for them with --type NAME; if they do belong there, give %s", printable.Flag("type", im.Type))
}

// checkExportedColumns refuses a column of an export that only a listing makes, as each of its cells would count as edited.
func (im *importer) checkExportedColumns() error {
	stored := im.earlier.fields
	if !im.load.MayBeEdited || len(stored) == 0 {
		return nil
	}
	for _, name := range im.Fields {
		outer, _, isPath := strings.Cut(name, ".")
		switch {
		case slices.Contains(stored, name):
		case im.MayHaveBeenCSV && slices.ContainsFunc(stored, func(was string) bool { return source.IsGarbled(was, name) }):
			return fault.New(fault.Invalid, "the heading %s is garbled", fault.Quote(name)).Hint("%s", keepUTF8)
		case im.MayHaveBeenCSV && slices.ContainsFunc(stored, func(was string) bool { return im.mayHaveRespelled(was, name) }):
			return fault.New(fault.Invalid, "the heading %s may be what a spreadsheet made of a field that the file lacks", fault.Quote(name)).
				Hint("spell it as it was exported, or edit the workbook that -o xlsx writes; if the field is new, keep the other columns too")
		case name == "_release":
			return fault.New(fault.Invalid, "this is the output of history --releases, whose recorded times are those of vintages").Hint("edit that of history")
		case isPath && slices.Contains(stored, outer):
			return fault.New(fault.Invalid, "the column %s is part of the field %s, and an edit of an export takes whole fields", fault.Quote(name), fault.Quote(outer)).
				Hint("export the whole field, or leave the column out with %s", printable.Flag("ignore", name))
		}
	}
	return nil
}

// mayHaveRespelled reports whether a heading can be what became of a field that the file lacks, as Mar-24 of 2024-03.
func (im *importer) mayHaveRespelled(field, heading string) bool {
	return !im.load.Fields[field] && source.MayBeMangled(doc.Text(field), doc.Text(heading))
}
