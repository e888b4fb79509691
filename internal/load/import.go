// Package load imports files: it sorts their rows by id, hands them to the model,
// refuses what looks like a mistake, and sums up what happened.
package load

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/formula"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
	"asof/internal/write"
)

// importer is an import in progress.
type importer struct {
	Options
	Summary
	sorted sortedRows

	// These are kept under --sync.
	releases    map[timeline.Release]timeline.Origin // of what each implies
	lastRelease timeline.Release
	lastRow     timeline.Origin
	isTable     bool // that row was cells of text

	w                 *write.Writer
	earlier           earlier
	load              timeline.Load
	editors           []*editor
	versionDuplicates versionDuplicates
	fragileIDs        func() (fragileIDs, error)
	keptCodes         bool // an export still has an id such as 007
}

// earlier is what the register has of the type.
type earlier struct {
	dumps  store.Dumps
	load   store.Load
	fields []string
}

// Import loads files in one commit. It reads them all before it takes its turn
// to write, so that a slow pipe holds up no other command.
func Import(ctx context.Context, db write.Register, r write.Request, options Options) (_ Summary, err error) {
	im := &importer{Options: options, releases: map[timeline.Release]timeline.Origin{}}
	im.reset()
	defer im.reset()
	if err := cmp.Or(im.check(), im.completeMapping(ctx, db, r)); err != nil {
		return Summary{}, err
	}
	if im.Report, err = source.Import(ctx, im.Input, im.Mapping, source.Sink[source.Row]{Add: im.add, Reset: im.reset}); err != nil {
		return Summary{}, err
	}
	im.Outcome, err = db.Commit(ctx, r, func(w *write.Writer) error { return im.write(ctx, w) })
	return im.Summary, err
}

func (im *importer) add(rows []source.Row) error {
	for i := range rows {
		if rows[i].RecordedUntil == instant.First {
			im.LeftOut++
			continue
		}
		if rows[i].RecordedUntil == timeline.Withdrawn {
			im.LeftOut++
		}
		if im.Mapping.Sync {
			im.noteRelease(&rows[i])
		}
		im.keptCodes = im.keptCodes || keepsCode(&rows[i])
		if err := im.sorted.add(&rows[i]); err != nil {
			return err
		}
	}
	return nil
}

func (im *importer) reset() {
	im.sorted.sorter.Close()
	im.sorted, im.LeftOut = sortedRows{hasLabels: im.Mapping.EventIDCol+im.Mapping.EventTypeCol != ""}, 0
	clear(im.releases)
}

// completeMapping takes a look at the register, if there is one.
func (im *importer) completeMapping(ctx context.Context, db write.Register, r write.Request) (err error) {
	m := &im.Mapping
	now := db.Clock()
	err = db.View(ctx, func(view *store.View) error {
		typeName, err := view.TypeOr(r.Type)
		if err != nil {
			return err
		}
		if r.Type == "" {
			m.AssumedType = typeName
		}
		if now, err = view.Now(); err != nil {
			return err
		}
		// Each later look is a transaction of its own, so that none stays open while a pipe is read.
		m.Known, err = write.KnownOf(view, typeName, func(read func(*store.View) error) error { return db.View(ctx, read) })
		return err
	})
	if err != nil && fault.KindOf(err) != fault.NotFound {
		return err
	}
	m.Clock = func() instant.Time { return max(now, db.Clock()) }
	m.EndsInclusive, m.SetsRecorded = im.Ends == inclusiveEnds, !im.RecordedAt.IsZero()
	if m.ValidAt, err = r.Zone.Resolve(im.ValidAt, now); err != nil {
		return err
	}
	// "now" is the default, which is read once it is our turn to write.
	if m.SetsRecorded && im.RecordedAt.Relative != "now" {
		m.RecordedAt, err = write.RecordedTime(r.Zone, im.RecordedAt, now)
	}
	return err
}

func (im *importer) write(ctx context.Context, w *write.Writer) (err error) {
	if im.Type, err = w.TypeToWrite(w.Type); err != nil {
		return err
	}
	im.w = w
	w.SkipEntriesOfDryRun()
	w.SetSources(im.Input.Files)
	if err := im.describeLoad(); err != nil {
		return err
	}
	isRetry, err := im.isRetry()
	if taken, ok := errors.AsType[*write.EventIDError](err); ok && im.mayRepeat(ctx, &taken.Commit) {
		return nil
	} else if isRetry || err != nil {
		im.Skipped = im.Rows
		return err
	}
	return im.apply(ctx)
}

func (im *importer) apply(ctx context.Context) error {
	if err := cmp.Or(im.checkReleases(), im.checkType(), im.checkExportedColumns()); err != nil {
		return err
	}
	added, err := im.w.Run(ctx, &write.Pass{
		Type: im.Type, Fields: im.Fields, EveryEntity: im.Mapping.Sync && !im.Partial,
		Entities: im.eachEntity, Earliest: im.earliest, Recorded: im.recorded, NewEditor: im.newEditor, Dumps: im.ownDumps(),
		SeesAll: im.load.MayBeEdited,
	})
	if err != nil {
		return err
	}
	total := im.total()
	if err := cmp.Or(im.checkVersions(total), im.refusal(total), im.checkEnds(total)); err != nil {
		return err
	}
	if im.noteWrite(total, added.Entities > 0) {
		im.noteLoad(total, added.Replayed.Entities > 0)
	}
	im.summarize(total, added)
	return nil
}

// describeLoad gathers what the model has to know of the file, and of its type.
func (im *importer) describeLoad() error {
	view, m, l := im.w.Tx.View, &im.Mapping, &im.load
	shape := im.shape()
	if im.sorted.hasRecordedUntil {
		shape = timeline.Bitemporal
	}
	*l = timeline.Load{
		Shape: shape, EventType: im.w.EventType, Now: im.w.Now, OnEnded: im.onEnded(), Fields: map[string]bool{},
		IsExport: im.RecordedColumn == "_recorded_at" && shape != timeline.Bitemporal, MayRemove: m.Replace || m.Sync || shape == timeline.Versions || shape == timeline.Bitemporal, Respells: im.respells,
		MayBeEdited: im.sorted.hasExported && shape == timeline.ChangeLog, Standing: &view.Standing,
		IsTypeInDoubt: im.w.Type == "" && len(view.Names(store.KindType)) > 1,
		ByHand:        im.w.IsByHand, Survives: source.Survives, TimeSlack: im.timeSlack(),
		MayBeMangled: func(exported, given doc.Value) bool {
			return source.IsCutToFloat(exported, given) || im.MayHaveBeenCSV && source.MayBeMangled(exported, given) ||
				im.HasTextCells && source.IsGarbled(exported.Plain(), given.Plain())
		},
	}
	var errs [5]error
	var fields []field.Field
	im.earlier.dumps, errs[0] = view.Dumps(im.Type)
	im.earlier.load, errs[1] = view.LastLoad(im.Type)
	fields, errs[2] = view.Fields(im.Type)
	if l.Shape == timeline.FullDumps || len(im.earlier.dumps.Points) > 0 {
		l.HandSeqs, errs[3] = view.HandSeqs(im.Type)
	}
	if l.Shape == timeline.Versions {
		l.FieldSince, errs[4] = view.FieldCommits(im.Type)
	}
	for _, name := range im.Fields {
		l.Fields[name] = true
	}
	im.earlier.fields = field.Names(fields)
	l.LacksFields = slices.ContainsFunc(im.earlier.fields, func(name string) bool { return !l.Fields[name] })
	im.fragileIDs = sync.OnceValues(func() (fragileIDs, error) { return findFragileIDs(view, im.Type) })
	im.noteVersions()
	im.describeReleases()
	return cmp.Or(errs[:]...)
}

// respells is [source.Respells] or [source.SameValue], but where the user has said how to read a cell.
func (im *importer) respells(name string, stored, given doc.Value) bool {
	d := &im.Input.Dialect
	switch {
	case im.HasTypedCells && source.SameValue(stored, given):
		return true
	case stored != given && slices.ContainsFunc(d.Text, func(column string) bool { return field.Fold(column) == field.Fold(name) }):
		return false
	case im.MayKeepGuards && formula.IsGuarded(given.Plain(), stored.Plain()):
		return true
	case !im.HasTextCells:
		return false
	}
	if isWord := stored.Kind() == doc.KindText && stored.Plain() != ""; isWord && given.Kind() == doc.KindNull {
		return len(d.Null) == 0 && slices.Contains(im.MissingFields, name) && source.Respells(stored, given)
	}
	return source.Respells(stored, given)
}

// noteLoad leaves what the next import and a replay need to know.
func (im *importer) noteLoad(t *tally, replays bool) {
	contents, load := &im.w.Tx.Contents, im.earlier.load
	part, dumps := im.w.Origin().Part, im.ownDumps()
	for _, d := range dumps {
		contents.Dumps = append(contents.Dumps, store.Dump{Type: im.Type, Valid: d.Valid, Recorded: d.Recorded})
	}
	load.Part, load.Releases, load.LastSeq = part, int64(len(dumps)), im.w.Tx.Pending.LastSeq
	load.Type, load.Shape, load.Edits = im.Type, int64(im.load.Shape), t.Edits
	load.Now, load.Fields, load.OnEnded, load.IsExport, load.Replays = im.w.Now, doc.TextList(im.Fields), int64(im.load.OnEnded), im.load.IsExport, replays
	if !strings.Contains(load.DecimalMarks, im.Decimal) {
		load.DecimalMarks += im.Decimal
	}
	if im.load.Shape == timeline.FullDumps {
		load.DumpEnding = im.ending()
	}
	contents.Loads = append(contents.Loads, load)
	if runs := t.Retried.Runs(); len(runs) > 0 {
		contents.Repeats = append(contents.Repeats, store.Repeats{Type: im.Type, Seqs: runs.JSON(), Part: part})
	}
	if runs := t.Repeated.Runs(); len(runs) > 0 {
		contents.Repeats = append(contents.Repeats, store.Repeats{Type: im.Type, Recorded: im.w.Now, Seqs: runs.JSON(), Part: part})
	}
}

func (im *importer) eachEntity(visit func(id string, rows []string) error) error {
	var done, reported int64
	return im.sorted.sorter.DrainGroups(func(id string, rows []string) error {
		done += int64(len(rows))
		if im.Progress != nil && done-reported >= 4096 {
			im.Progress(done, im.sorted.count)
			reported = done
		}
		return visit(id, rows)
	})
}

func (im *importer) earliest(t *write.Task, refs []timeline.Ref) instant.Time {
	valid, recorded := instant.Forever, instant.Forever
	for _, record := range t.Rows {
		valid, recorded = min(valid, timeAt(record, validOffset)), min(recorded, cmp.Or(timeAt(record, recordedOffset), instant.Forever))
	}
	return im.load.Earliest(refs, valid, recorded, t.LatestRecorded)
}

// recorded returns the earliest recorded time at which the load speaks of an entity.
func (im *importer) recorded(t *write.Task) instant.Time {
	if im.Mapping.Sync && !im.Partial {
		return im.load.Releases[0].Recorded
	}
	recorded := im.w.Now
	for _, record := range t.Rows {
		recorded = min(recorded, cmp.Or(timeAt(record, recordedOffset), recorded))
	}
	return recorded
}
