package source

import (
	"cmp"
	"strings"
	"sync/atomic"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// rowMaker makes the rows of an import from the records under one header.
type rowMaker struct {
	*columns
	mapping        *Mapping
	kind           timeline.Kind
	isPeriod       bool // the row has an until, if only an empty one
	exported       int  // the column for Row.Exported
	exportedType   int  // the column that names the type of an export
	projectedUntil int  // the column that says, in an export, that a row is no longer an answer
	ends           []endTest
	data           *encoder
	timeColumns    []timeColumn // under --unpivot, where they take the place of data
	lostOffsets    *atomic.Bool
	clock          instant.Clock
	now            instant.Time // what the clock last said
}

// endTest makes a row an end if a column meets a condition.
type endTest struct {
	column int
	*condition
}

func (im *importer) newRowMaker(h *header) (*rowMaker, error) {
	c, err := im.roles.locate(h)
	if err != nil {
		return nil, err
	}
	if c.valid == absent && im.ValidAt == instant.None && !im.roles.valid.isSupplied() {
		if valid := im.roles.valid; valid.given != "" {
			return nil, noSuchColumn(h, valid.flag, valid.given)
		}
		return nil, noValidColumn(h)
	}
	if c.isOwn && h.find("_revision") != absent {
		return nil, invalid("this is the output of history --revisions, whose rows would bring back what was retracted").Hint("that of history imports back, and asof extract copies all")
	}
	isTable := c.recordedUntil != absent || im.roles.recordedUntil.given != ""
	if isTable && (im.Sync || len(im.SystemVersioned) > 0) {
		return nil, invalid("the rows say until when they were recorded, which goes with neither --sync nor --system-versioned").Hint("leave that flag out")
	}
	if isTable && c.recorded == absent && !im.SetsRecorded && !h.isJSON() {
		return nil, h.lacks("the rows say until when they were recorded, but not from when, so give --recorded-col")
	}
	exported := absent
	if im.SetsRecorded && im.roles.recorded.given == "" {
		if c.isOwn {
			exported = c.recorded
		}
		c.ignored, c.recorded = append(c.ignored, c.recorded), absent
	}
	c.isEdited = exported != absent
	m := &rowMaker{columns: c, mapping: &im.Mapping, exported: exported, lostOffsets: &im.lostOffsets, clock: im.now, kind: timeline.Patch, isPeriod: c.until != absent || im.roles.until.given != ""}
	m.projectedUntil, m.exportedType = h.find("_projected_until"), h.find("_type")
	if im.Replace || im.Sync || isTable && c.recorded != absent || len(im.SystemVersioned) > 0 || c.isOwn && h.typed && !h.isSheet {
		m.kind = timeline.Replace
	}
	for _, when := range im.endWhen {
		column := im.roles.resolve(h, when.column)
		if column == absent && !h.isJSON() {
			return nil, noSuchColumn(h, "--end-when", when.column)
		}
		m.ends = append(m.ends, endTest{column, when})
	}
	if c.isOwn {
		m.ends = append(m.ends, endTest{h.find("_ended"), &condition{value: string(doc.True)}})
	}
	if len(im.SystemVersioned) > 0 {
		m.ends = append(m.ends, endTest{h.find(timeline.DeletedColumn), &condition{value: string(doc.True)}})
	}
	if im.unpivots() {
		m.timeColumns, err = im.unpivot(h, c, m.kind)
		return m, err
	}
	fields, err := im.dataFields(h, c, m.kind)
	m.data = newEncoder(fields)
	return m, err
}

func (m *rowMaker) isEnd(r *record) (isEnd bool) {
	for _, test := range m.ends {
		cell := strings.TrimSpace(r.text(test.column))
		if strings.EqualFold(cell, test.value) || test.value == "" && r.dialect.isEmpty(cell) {
			test.isMet.Store(true)
			isEnd = true
		}
	}
	return isEnd
}

func (m *rowMaker) appendRows(rows []Row, r *record) ([]Row, error) {
	if m.data == nil {
		return m.appendUnpivoted(rows, r)
	}
	return m.appendRow(rows, r, m.data, instant.None)
}

// defaultTimes returns the times of a row that has none in its cells.
func (m *rowMaker) defaultTimes(r *record, heading instant.Time) (valid, recorded instant.Time) {
	supplied := func(column string, otherwise instant.Time) instant.Time {
		switch {
		case column == Headings:
			return heading
		case column == CommitTime && r.version != nil:
			return r.version.At
		}
		return otherwise
	}
	return supplied(cmp.Or(m.mapping.ValidCol, m.mapping.DumpCol), m.mapping.ValidAt), supplied(m.mapping.RecordedCol, m.mapping.RecordedAt)
}

func (m *rowMaker) appendRow(rows []Row, r *record, data *encoder, heading instant.Time) (_ []Row, err error) {
	row := Row{Kind: m.kind, Untyped: !r.header.isJSON(), Origin: timeline.Origin{File: r.file, Line: r.line}}
	validAt, recordedAt := m.defaultTimes(r, heading)
	if row.Valid, row.Recorded, err = m.readTimes(r, validAt, recordedAt); err != nil {
		return rows, err
	}
	if m.exported != absent {
		if row.Exported, err = m.readExported(r); err != nil {
			return rows, err
		}
	}
	if m.isPeriod {
		if row.PeriodEnd, row.EndUnit, err = r.until(m.until, m.mapping.EndsInclusive); err != nil {
			return rows, err
		}
	}
	if m.recordedUntil != absent || m.mapping.RecordedUntilCol != "" {
		if row.RecordedUntil, _, err = r.until(m.recordedUntil, false); err != nil {
			return rows, err
		}
	}
	if m.eventID != absent || m.eventType != absent {
		if row.Origin.Label, err = m.readLabel(r); err != nil {
			return rows, err
		}
	}
	m.respellKeys(r)
	if row.ID, err = m.readID(r); err != nil {
		return rows, err
	}
	if m.isEnd(r) {
		row.Kind = timeline.End
		if err := checkExportedEnd(&row, r, data); err != nil {
			return rows, err
		}
	} else if row.Data, err = data.encode(r); err != nil {
		return rows, err
	}
	// Times are compared last: a wrong guess at the order of dates must not keep
	// the other cells of the row from being tallied.
	switch {
	case m.isFuture(row.Recorded):
		return rows, r.inColumn(m.recorded, inFuture(r, row.Recorded))
	case m.isPeriod && row.PeriodEnd < row.Valid:
		zone := r.dialect.Zone
		return rows, r.inColumn(m.until, invalid("the period ends at %s, before it starts at %s", zone.Format(row.PeriodEnd), zone.Format(row.Valid)))
	case len(m.mapping.SystemVersioned) > 0 && row.PeriodEnd != instant.Forever && m.isFuture(row.PeriodEnd):
		row.PeriodEnd, row.EndUnit = instant.Forever, instant.NoUnit
	}
	if row.RecordedUntil != instant.None || m.projectedUntil != absent {
		if err := m.checkRecordedPeriod(&row, r); err != nil {
			return rows, err
		}
	}
	return append(bulk.Grow(rows, 1), row), nil
}

// readExported returns the recorded time that an export gave a row.
func (m *rowMaker) readExported(r *record) (instant.Time, error) {
	if !r.header.isFromAsof && !m.lostOffsets.Load() && lacksOffset(r.text(m.exported)) {
		m.lostOffsets.Store(true)
	}
	exported, err := r.time(m.exported, timeline.Added)
	return exported, cmp.Or(err, m.checkExportedType(r))
}

// checkExportedType refuses a row of an export that says it is of another type than the one that went without saying.
func (m *rowMaker) checkExportedType(r *record) error {
	named, assumed := r.text(m.exportedType), m.mapping.AssumedType
	if named == "" || assumed == "" || named == assumed {
		return nil
	}
	return invalid("the row is of the type %s, and would go to %s", fault.Quote(named), fault.Quote(assumed)).Hint("say with --type where it belongs")
}

// checkExportedEnd refuses a value in an ended row of an export, as only an edit can have put it there.
func checkExportedEnd(row *Row, r *record, data *encoder) error {
	if row.Exported == instant.None || row.Exported == timeline.Added {
		return nil
	}
	cells, err := data.encode(r)
	for name, value := range cells.Members() {
		if value != doc.Null {
			return invalid("the row is an end, and yet has a value in %s", fault.Quote(name)).
				Hint("an edit of an export can neither end an entity nor bring it back; use asof recreate for that")
		}
	}
	return err
}

// readLabel returns the id and the type of a row's event. An empty cell leaves that of the commit.
func (m *rowMaker) readLabel(r *record) (timeline.Label, error) {
	var texts [2]string
	for i, column := range [...]int{m.eventID, m.eventType} {
		if text := strings.TrimSpace(r.text(column)); !r.dialect.isEmpty(text) {
			texts[i] = text
		}
		if len(texts[i]) > timeline.MaxID || strings.Contains(texts[i], "\x00") {
			return "", r.inColumn(column, invalid("the id or type of an event is text of at most 1 KiB"))
		}
	}
	return timeline.NewLabel(texts[0], texts[1]), nil
}

// checkRecordedPeriod settles until when a table holds a row, and leaves out one that it never does.
func (m *rowMaker) checkRecordedPeriod(row *Row, r *record) error {
	projectedUntil, _, err := r.until(m.projectedUntil, false)
	if row.RecordedUntil.IsReal() && m.isFuture(row.RecordedUntil) {
		row.RecordedUntil = instant.Forever
	}
	switch zone := r.dialect.Zone; {
	case err != nil:
		return err
	case projectedUntil != instant.Forever && row.RecordedUntil != instant.None && m.recorded != absent:
		row.RecordedUntil = timeline.Withdrawn
	case projectedUntil != instant.Forever:
		row.RecordedUntil = instant.First
	case row.RecordedUntil == instant.None:
	case m.recorded == absent && m.mapping.SetsRecorded: // what the table still holds is told now
		if row.RecordedUntil == instant.Forever {
			row.RecordedUntil = instant.None
		} else {
			row.RecordedUntil = instant.First
		}
	case row.Recorded == instant.None:
		return r.inColumn(m.recorded, invalid("the recorded time is empty, in a table that says until when rows were recorded"))
	case row.RecordedUntil < row.Recorded:
		return r.inColumn(m.recordedUntil, invalid("the row is recorded until %s, before it is recorded at %s", zone.Format(row.RecordedUntil), zone.Format(row.Recorded)))
	case row.RecordedUntil == row.Recorded:
		row.RecordedUntil = instant.First
	}
	return nil
}

// isFuture asks the clock again before it says yes: a pipe may deliver rows that
// were recorded while it was open.
func (m *rowMaker) isFuture(t instant.Time) bool {
	if t > m.now {
		m.now = m.clock()
	}
	return t > m.now
}

func inFuture(r *record, recorded instant.Time) error {
	return invalid("the recorded time %s lies in the future", r.dialect.Zone.Format(recorded)).
		Hint("a time without an offset is read in the zone that --tz names")
}
