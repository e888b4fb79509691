// Package load imports files: it sorts their rows by id, hands them to the model,
// refuses what looks like a mistake, and sums up what happened.
package load

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
	"asof/internal/write"
)

// What to do with rows that have the same id and times, and do not agree.
const (
	DuplicateError = "error"
	DuplicateFirst = "first"
	DuplicateLast  = "last"
)

// Options describe an import.
type Options struct {
	Input source.Input
	// Mapping leaves its times, and what depends on the register, to Import.
	Mapping             source.Mapping
	ValidAt, RecordedAt instant.Expr
	OnDuplicate         string
	MaxEnds             MaxEnds
	// Progress, if set, is told how many of the rows have been handed on to be written.
	Progress func(done, total int64)
}

// importer is an import in progress.
type importer struct {
	Options
	sorted   sortedRows
	releases map[instant.Time]bool // the recorded times of the rows, under --sync

	w        *write.Writer
	typeName string
	load     timeline.Load
	editors  []*editor
}

// Import loads files in one commit. It reads them all before it takes its turn
// to write, so that a slow pipe holds up no other command.
func Import(ctx context.Context, db *store.DB, r write.Request, options Options) (summary Summary, err error) {
	im := &importer{Options: options, releases: map[instant.Time]bool{}}
	defer im.reset()
	if err := cmp.Or(im.check(), im.completeMapping(ctx, db, r)); err != nil {
		return summary, err
	}
	if summary.Report, err = source.Import(ctx, im.Input, im.Mapping, source.Sink[source.Row]{Add: im.add, Reset: im.reset}); err != nil {
		return summary, err
	}
	summary.Outcome, err = write.Commit(ctx, db, r, func(w *write.Writer) error { return im.write(ctx, w, &summary) })
	return summary, err
}

func (im *importer) add(rows []source.Row) error {
	for i := range rows {
		if im.Mapping.Sync && (i == 0 || rows[i].Recorded != rows[i-1].Recorded) {
			im.releases[rows[i].Recorded] = true
		}
		if err := im.sorted.add(&rows[i]); err != nil {
			return err
		}
	}
	return nil
}

func (im *importer) reset() {
	im.sorted.sorter.Close()
	im.sorted = sortedRows{}
	clear(im.releases)
}

func (o *Options) shape() timeline.Shape {
	switch {
	case !o.Mapping.Sync:
		return timeline.ChangeLog
	case o.Mapping.ValidCol == "":
		return timeline.FullDump
	}
	return timeline.Vintages
}

func (o *Options) check() error {
	isDump := o.shape() == timeline.FullDump
	switch {
	case !slices.Contains([]string{DuplicateError, DuplicateFirst, DuplicateLast}, o.OnDuplicate):
		return fault.New(fault.Invalid, "--on-duplicate takes first, last or error, not %s", fault.Quote(o.OnDuplicate))
	case o.MaxEnds.isSet && !o.Mapping.Sync:
		return fault.New(fault.Invalid, "--max-ends goes with --sync")
	case isDump && o.ValidAt.IsZero():
		return fault.New(fault.Invalid, "--sync needs to know when the file held").
			Hint("give --valid-at for a dump, or --valid-col for vintages")
	case isDump && o.Mapping.UntilCol != "":
		return fault.New(fault.Invalid, "a dump holds at one time, so --sync takes --until-col only with --valid-col")
	}
	return nil
}

// completeMapping takes a look at the register, if there is one.
func (im *importer) completeMapping(ctx context.Context, db *store.DB, r write.Request) (err error) {
	m := &im.Mapping
	now := db.Clock()
	err = db.View(ctx, func(view *store.View) error {
		typeName, err := view.TypeOr(r.Type)
		if err != nil {
			return err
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
	if m.ValidAt, err = r.Zone.Resolve(im.ValidAt, now); err != nil {
		return err
	}
	// "now" is the default, which is read once it is our turn to write.
	if !im.RecordedAt.IsZero() && im.RecordedAt.Relative != "now" {
		m.RecordedAt, err = write.RecordedTime(r.Zone, im.RecordedAt, now)
	}
	return err
}

func (im *importer) write(ctx context.Context, w *write.Writer, summary *Summary) (err error) {
	if im.typeName, err = w.TypeToWrite(w.Type); err != nil {
		return err
	}
	im.w, summary.Type, w.Tx.SkipEntries = w, im.typeName, w.DryRun
	w.SetSources(im.Input.Files)
	if im.releases[instant.None] {
		delete(im.releases, instant.None)
		im.releases[w.Now] = true
	}
	im.load = timeline.Load{Shape: im.shape(), Valid: im.Mapping.ValidAt, Releases: slices.Sorted(maps.Keys(im.releases)), EventType: w.EventType}
	dumps, err := w.Tx.Dumps(im.typeName)
	if err = cmp.Or(err, im.checkReleases()); err != nil {
		return err
	}
	if isRetry, err := im.isRetry(dumps); err != nil || isRetry {
		summary.Skipped = summary.Rows
		return err
	}
	added, err := w.Run(ctx, &write.Pass{
		Type: im.typeName, Fields: summary.Fields, EveryEntity: im.Mapping.Sync,
		Entities: im.eachEntity, Earliest: im.earliest, NewEditor: im.newEditor,
	})
	if err = cmp.Or(err, im.refusal(), im.checkEnds()); err != nil {
		return err
	}
	im.noteReleases(dumps, added.Entities > 0)
	im.summarize(summary, added)
	return nil
}

// isRetry recognises a whole import again, by its event id or as the latest vintage.
func (im *importer) isRetry(dumps store.Dumps) (isRetry bool, err error) {
	w, isVintage := im.w, im.load.Shape == timeline.Vintages
	if w.EventID == "" && !isVintage {
		return false, nil
	}
	if w.Tx.Pending.Fingerprint, err = im.fingerprint(); err != nil {
		return false, err
	}
	if isRetry, err = w.IsRetry(); err != nil || isRetry || !isVintage || dumps.LastVintage == 0 {
		return isRetry, err
	}
	last, err := w.Tx.Commit(dumps.LastVintage)
	if err == nil && last.Fingerprint == w.Tx.Pending.Fingerprint {
		w.RetryOf = last.No
	}
	return w.RetryOf != 0, err
}

func (im *importer) fingerprint() (string, error) {
	f := write.NewFingerprint()
	f.Text(im.w.EventType, im.typeName, im.OnDuplicate, fmt.Sprint(im.Mapping.Sync))
	// A time that came from a flag counts as typed.
	typed := func(flag instant.Expr, fromFlag, t instant.Time) {
		if t != fromFlag {
			flag = instant.Expr{}
		}
		f.Time(flag, t)
	}
	var r timeline.Row
	err := im.sorted.sorter.Each(func(id, record string) error {
		im.sorted.decode(&r, record)
		f.Text(id)
		typed(im.ValidAt, im.Mapping.ValidAt, r.Valid)
		typed(im.RecordedAt, im.Mapping.RecordedAt, r.Recorded)
		f.Change(&r.Change)
		return nil
	})
	return f.String(), err
}

func (im *importer) eachEntity(visit func(id string, rows []string) error) error {
	var done, reported int64
	return im.sorted.eachEntity(func(id string, rows []string) error {
		done += int64(len(rows))
		if im.Progress != nil && done-reported >= 4096 {
			im.Progress(done, im.sorted.count)
			reported = done
		}
		return visit(id, rows)
	})
}

func (im *importer) earliest(t *write.Task) instant.Time {
	valid, recorded := instant.Forever, instant.Forever
	for _, record := range t.Rows {
		valid, recorded = min(valid, timeAt(record, validOffset)), min(recorded, cmp.Or(timeAt(record, recordedOffset), instant.Forever))
	}
	return im.load.Earliest(valid, recorded, t.LatestRecorded)
}
