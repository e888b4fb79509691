package write

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/store"
)

// What to do with rows that have the same id and times, and do not agree.
const (
	DuplicateError = "error"
	DuplicateFirst = "first"
	DuplicateLast  = "last"
)

// Load describes an import.
type Load struct {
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
	Load
	w        *writer
	typeName string
	rows     sortedRows
	// sweeps are the recorded times of a dump or of vintages, in order.
	sweeps  []instant.Time
	editors []*rowEditor
}

// Import loads files in one commit. It reads them all before it takes its turn
// to write, so that a slow pipe holds up no other command.
func Import(ctx context.Context, r Request, load Load) (summary Summary, err error) {
	im := &importer{Load: load}
	defer im.rows.sorter.Close()
	if err := cmp.Or(load.check(), im.completeMapping(ctx, r)); err != nil {
		return summary, err
	}
	sweeps := map[instant.Time]bool{}
	add := func(rows []source.Row) error {
		for i := range rows {
			if im.Mapping.Sync && (i == 0 || rows[i].Recorded != rows[i-1].Recorded) {
				sweeps[rows[i].Recorded] = true
			}
			if err := im.rows.add(&rows[i]); err != nil {
				return err
			}
		}
		return nil
	}
	reset := func() {
		im.rows.sorter.Close()
		im.rows, sweeps = sortedRows{}, map[instant.Time]bool{}
	}
	summary.Report, err = source.Import(ctx, im.Input, im.Mapping, source.Sink[source.Row]{Add: add, Reset: reset})
	if err != nil {
		return summary, err
	}
	summary.Outcome, err = r.run(ctx, true, func(w *writer) (err error) {
		if im.typeName, err = w.typeToWrite(r.Type); err != nil {
			return err
		}
		im.w, summary.Type = w, im.typeName
		w.setSources(im.Input.Files)
		for recorded := range sweeps {
			im.sweeps = append(im.sweeps, cmp.Or(recorded, w.outcome.Now))
		}
		slices.Sort(im.sweeps)
		im.sweeps = slices.Compact(im.sweeps)
		return im.write(ctx, &summary)
	})
	return summary, err
}

func (l *Load) check() error {
	isDump := l.Mapping.Sync && l.Mapping.ValidCol == ""
	switch {
	case !slices.Contains([]string{DuplicateError, DuplicateFirst, DuplicateLast}, l.OnDuplicate):
		return fault.New(fault.Invalid, "--on-duplicate takes first, last or error, not %s", fault.Quote(l.OnDuplicate))
	case l.MaxEnds.isSet && !l.Mapping.Sync:
		return fault.New(fault.Invalid, "--max-ends goes with --sync")
	case isDump && l.ValidAt.IsZero():
		return fault.New(fault.Invalid, "--sync needs to know when the file held").
			Hint("give --valid-at for a dump, or --valid-col for vintages")
	case isDump && l.Mapping.UntilCol != "":
		return fault.New(fault.Invalid, "a dump holds at one time, so --sync takes --until-col only with --valid-col")
	}
	return nil
}

// guide is what a register knows that helps to read users' values.
type guide struct {
	fields  []field.Field
	accepts func(field string) doc.Forms // nil without a schema
}

func guideFor(view *store.View, typeName string) (g guide, err error) {
	schema, err := schemaOf(view, typeName)
	if err != nil {
		return g, err
	}
	if schema != nil {
		g.accepts = schema.Accepts
	}
	g.fields, err = view.Fields(typeName)
	return g, err
}

// completeMapping takes a look at the register, if there is one.
func (im *importer) completeMapping(ctx context.Context, r Request) (err error) {
	m := &im.Mapping
	now := r.Store.Clock()
	err = store.Read(ctx, r.Store, func(s *store.Store) error {
		view, err := s.View(instant.Forever)
		if err != nil {
			return err
		}
		typeName, err := view.TypeOr(r.Type)
		if err != nil {
			return err
		}
		if now, err = view.Now(); err != nil {
			return err
		}
		g, err := guideFor(view, typeName)
		m.Known, m.Accepts = field.Names(g.fields), g.accepts
		return err
	})
	if err != nil && fault.KindOf(err) != fault.NotFound {
		return err
	}
	m.Clock = func() instant.Time { return max(now, r.Store.Clock()) }
	if m.ValidAt, err = r.Zone.Resolve(im.ValidAt, now); err != nil {
		return err
	}
	// "now" is the default, which is read once it is our turn to write.
	if !im.RecordedAt.IsZero() && im.RecordedAt.Relative != "now" {
		m.RecordedAt, err = recordedTime(r.Zone, im.RecordedAt, now)
	}
	return err
}

func (im *importer) write(ctx context.Context, summary *Summary) error {
	p := &pass{
		typeName: im.typeName, fields: summary.Fields, everyEntity: im.Mapping.Sync,
		entities: im.eachEntity, earliest: im.earliest,
	}
	p.newEditor = func() func(*entity) error { return im.newEditor(p).edit }
	if err := im.checkSweeps(); err != nil {
		return err
	}
	if isRetry, err := im.isRetry(); err != nil || isRetry {
		summary.Skipped = summary.Rows
		return err
	}
	if err := im.w.runPass(ctx, p); err != nil {
		return err
	}
	total := im.tally()
	if err := cmp.Or(total.duplicates.err(), total.conflicts.err(), im.checkEnds(total.sweeps)); err != nil {
		return err
	}
	sink := p.sinks[0]
	im.noteSweeps(p.dumps, sink.entities > 0)
	summary.Skipped += total.skipped + total.repeated
	summary.Duplicates, summary.Entities, summary.Operations = total.repeated, sink.entities, sink.operations
	summary.Dropped, summary.Mixed = total.dropped, mixedFields(summary.Fields, sink)
	for _, sweep := range total.sweeps {
		summary.Ended += sweep.ended
	}
	if sink.entities > 0 && len(sink.known) > 0 {
		summary.Came, summary.Went = fieldChanges(summary.Fields, sink, total.replaced.take())
	}
	return nil
}

// isRetry recognises a whole import again, by its event id or as the latest vintage.
func (im *importer) isRetry() (isRetry bool, err error) {
	w := im.w
	if w.EventID == "" && !im.isVintage() {
		return false, nil
	}
	if w.commit.Fingerprint, err = im.fingerprint(); err != nil {
		return false, err
	}
	if isRetry, err = w.isRetry(); err != nil || isRetry || !im.isVintage() {
		return isRetry, err
	}
	dumps, err := w.tx.Dumps(im.typeName)
	if err != nil || dumps.LastVintage == 0 {
		return false, err
	}
	last, err := w.tx.Commit(dumps.LastVintage)
	if err == nil && last.Fingerprint == w.commit.Fingerprint {
		w.outcome.RetryOf = last.No
	}
	return w.outcome.RetryOf != 0, err
}

func (im *importer) eachEntity(visit func(id string, rows []string) error) error {
	var done, reported int64
	return im.rows.eachEntity(func(id string, rows []string) error {
		if done += int64(len(rows)); im.Progress != nil && done-reported >= 4096 {
			im.Progress(done, im.rows.count)
			reported = done
		}
		return visit(id, rows)
	})
}

func (im *importer) earliest(t *task) instant.Time {
	earliest := instant.Forever
	if im.Mapping.Sync {
		if earliest = im.Mapping.ValidAt; im.isVintage() || im.sweeps[0] < t.latestRecorded {
			return instant.First
		}
	}
	for _, record := range t.rows {
		if recorded := timeAt(record, recordedOffset); recorded != instant.None && recorded < t.latestRecorded {
			return instant.First // it is to be compared with the timeline as it was then
		}
		earliest = min(earliest, timeAt(record, validOffset))
	}
	return earliest
}
