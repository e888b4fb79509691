package source

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// role is a column with a meaning: the one that a flag names, or else the first
// with a default name.
type role struct {
	flag, given string
	defaults    []string // the first is the name in asof's own output
}

// isSupplied reports whether something other than a column gives the time.
func (r role) isSupplied() bool { return r.given == Headings || r.given == CommitTime }

func (r role) names() []string {
	if r.given != "" {
		return []string{r.given}
	}
	return r.defaults
}

// roles is the columns that say which entity a row is about, and when.
type roles struct {
	id                     []role
	valid, until, recorded role
	recordedUntil          role
	eventID, eventType     role
	ignored, text          []string
	entity                 string
	met                    *sync.Map // the dotted paths that some record has
}

func newRoles(m *Mapping, d *Dialect) (roles, error) {
	r := roles{
		valid:         role{"--valid-col", m.ValidCol, []string{"_valid_at", "valid_at", "valid_from"}},
		until:         role{"--until-col", m.UntilCol, []string{"_valid_until", "valid_until", "valid_to"}},
		recorded:      role{"--recorded-col", m.RecordedCol, []string{"_recorded_at", "recorded_at"}},
		recordedUntil: role{"--recorded-until-col", m.RecordedUntilCol, []string{"_recorded_until"}},
		eventID:       role{flag: "--event-id-col", given: m.EventIDCol},
		eventType:     role{flag: "--event-type-col", given: m.EventTypeCol},
		ignored:       m.Ignore,
		text:          d.Text,
		entity:        m.Entity,
		met:           new(sync.Map),
	}
	for _, name := range m.ID {
		r.id = append(r.id, role{flag: "--id", given: name})
	}
	if m.Entity != "" {
		return r, timeline.CheckID(m.Entity)
	}
	if len(r.id) == 0 {
		r.id = []role{{flag: "--id", defaults: []string{"_id", "id"}}}
	}
	return r, nil
}

func (r *roles) all() []role {
	return append(slices.Clip(r.id), r.valid, r.until, r.recorded, r.recordedUntil, r.eventID, r.eventType)
}

// wanted returns the names by which a header is told from the rows above it.
func (r *roles) wanted() (names [][]string) {
	for _, role := range r.all() {
		names = append(names, role.names())
	}
	return names
}

// columns is where one header has the roles.
type columns struct {
	id                     []int
	entity                 string // the id, where there are no such columns
	valid, until, recorded int
	recordedUntil          int
	eventID, eventType     int
	ignored                []int
	isOwn                  bool  // the rows are asof's own output
	isEdited               bool  // and are compared with what that showed
	text                   []int // of --text
	hasTextID              bool
}

// locate finds the roles in a header. A JSON object may lack a time that a flag
// names, as it leaves out what is empty.
func (r *roles) locate(h *header) (*columns, error) {
	c := &columns{entity: r.entity, text: r.resolveAll(h, r.text), isOwn: h.find("_id") != absent && h.find("_valid_at") != absent}
	c.ignored = r.resolveAll(h, r.ignored)
	var found []int
	for i, role := range r.all() {
		column, isID := r.find(h, c, role), i < len(r.id)
		switch {
		case role.isSupplied():
		case column == absent && role.given != "" && (isID || !h.isJSON()):
			return nil, noSuchColumn(h, role.flag, role.given)
		case column == absent && isID:
			return nil, h.lacks("no column is named id or _id, so name the key with --id").Hint("if all rows are about one thing, give it an id with --entity")
		}
		found = append(found, column)
	}
	times := found[len(r.id):]
	c.id, c.valid, c.until, c.recorded, c.recordedUntil = found[:len(r.id)], times[0], times[1], times[2], times[3]
	c.eventID, c.eventType = times[4], times[5]
	c.hasTextID = slices.ContainsFunc(c.id, func(column int) bool { return slices.Contains(c.text, column) })
	return c, nil
}

func (r *roles) find(h *header, c *columns, wanted role) int {
	if wanted.given != "" {
		return r.resolve(h, wanted.given)
	}
	for _, name := range wanted.defaults {
		if column := h.find(name); column != absent && !slices.Contains(c.ignored, column) {
			return column
		}
		if c.isOwn {
			break // a field of the state that happens to be named valid_to is data
		}
	}
	return absent
}

func noSuchColumn(h *header, flag, name string) error {
	return h.lacks(fmt.Sprintf("there is no column %s for %s", fault.Quote(name), flag)).Suggest(name, h.named())
}

func noValidColumn(h *header) error {
	return h.lacks("no column is named valid_at, valid_from or _valid_at, so give --valid-col or --valid-at")
}

// dataColumn describes a column that goes into an object under the given name.
func (c *columns) dataColumn(h *header, column int, name string, known *Known) dataColumn {
	d := dataColumn{name: name}
	if !h.typed {
		d = known.column(name)
	} else if h.isFromAsof {
		d.holds = known.column(name).holds
	}
	d.column, d.isKey, d.isExported = column, slices.Contains(c.id, column), c.isOwn && h.separator == ','
	d.isEdited = c.isEdited
	if slices.Contains(c.text, column) {
		d.accepts = doc.FormText
	}
	return d
}

func (c *columns) isTime(column int) bool {
	return column == c.valid || column == c.until || column == c.recorded || column == c.recordedUntil
}

func (c *columns) isEvent(column int) bool { return column == c.eventID || column == c.eventType }

// readTimes returns when a record is valid and recorded. The given times fill empty cells.
func (c *columns) readTimes(r *record, validAt, recordedAt instant.Time) (valid, recorded instant.Time, err error) {
	if valid, err = r.time(c.valid, validAt); err != nil {
		return valid, recorded, err
	}
	if valid == instant.None {
		return valid, recorded, r.inColumn(c.valid, r.emptyCell(c.valid, invalid("the valid time is empty; --valid-at gives a time for such rows")))
	}
	recorded, err = r.time(c.recorded, recordedAt)
	return valid, recorded, err
}

// emptyCell explains a record that has nothing in a column that it needs.
func (r *record) emptyCell(column int, err *fault.Error) *fault.Error {
	switch h := r.header; {
	case column >= len(h.names) && doc.Value(r.cells[column]) == doc.Missing:
		outer := h.nested[column-len(h.names)].column
		return err.Hint("the record has no such path; %s is %s", fault.Quote(h.names[outer]), fault.Excerpt(cmp.Or(r.cells[outer], "empty")))
	case r.dialect.program != nil:
		return err.Hint("see that the jq program spells the columns as the file does; select(...) leaves out a record")
	case h.line > 0:
		return err.Hint("if the table has N rows of notes below it, give --skip-footer N; a row of units, subtotals or notes further up has to be taken out of the file")
	}
	return err
}

// respellKeys puts the written dates that are part of the key as RFC 3339, so
// that an id does not depend on how a spreadsheet shows dates.
func (c *columns) respellKeys(r *record) {
	for _, column := range c.id {
		if !c.isTime(column) {
			continue
		}
		text, _ := r.timeText(column) // reading the times reports any error
		if at := len(time.DateOnly); len(text) > at && text[at] == ' ' && text[len("2006")] == '-' {
			text = text[:at] + "T" + text[at+1:]
		}
		if text != "" && text != r.text(column) {
			r.setText(column, text)
		}
	}
}
