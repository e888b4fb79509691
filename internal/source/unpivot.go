package source

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/source/internal/grid"
	"asof/internal/timeline"
)

// valueField holds the cells of the columns that are unpivoted.
const valueField = "value"

// timeColumn is a column whose heading is a time. Each of its cells gives a row.
type timeColumn struct {
	column int
	at     instant.Time
	data   *encoder
}

func (m *Mapping) unpivots() bool {
	return slices.Contains([]string{m.ValidCol, m.DumpCol, m.RecordedCol}, Headings)
}

// Unpivoted says what became of the columns under --unpivot.
type Unpivoted struct {
	Times []instant.Time // of the headings, in order
	Kept  []string       // the columns that are fields of every row
}

func (u *Unpivoted) add(h *header, found []timeColumn, c *columns) {
	for _, t := range found {
		if i, has := slices.BinarySearch(u.Times, t.at); !has {
			u.Times = slices.Insert(u.Times, i, t.at)
		}
	}
	for _, column := range c.withoutRole(h) {
		if !h.unnamed[column] && !slices.Contains(u.Kept, h.names[column]) {
			u.Kept = append(u.Kept, h.names[column])
		}
	}
}

func (c *columns) withoutRole(h *header) (free []int) {
	for column := range h.names {
		if !c.isTime(column) && !c.isEvent(column) && !slices.Contains(c.id, column) && !slices.Contains(c.ignored, column) {
			free = append(free, column)
		}
	}
	return free
}

// readHeadings reads some headings as it would a column of times, and gives None for those that are none.
func (im *importer) readHeadings(h *header, columns []int) (times []instant.Time, err error) {
	r := &record{header: new(table).newHeader([]string{Headings}), dialect: im.dialect, survey: new(survey)}
	for _, column := range columns {
		r.cells = h.names[column:]
		_, _ = r.timeText(0) // only to tally what the headings show
	}
	if r.guess.dateOrder, err = r.survey.dateOrder("", im.dialect.dateOrder); err != nil {
		return nil, invalid("the headings do not show whether the day or the month is first; say which with --date-order dmy or --date-order mdy")
	}
	if _, doubt := r.survey.times.refusal(im.dialect); doubt != nil {
		if im.dialect.timePattern == nil {
			doubt = doubt.Hint(`if they are years, give the day on which they start, as for 1 April: --jq 'with_entries(.key |= sub("-[0-9]{2}$"; "-04-01"))'`)
		}
		return nil, fmt.Errorf("the heading %w", doubt)
	}
	for _, column := range columns {
		r.cells = h.names[column:]
		at, err := r.time(0, instant.None)
		if err != nil {
			at = instant.None
		}
		times = append(times, at)
	}
	return times, nil
}

var twoDigits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d\d`) })

// findTimeColumns refuses a heading that is no time but may be meant as one, unless --keep names it.
// That is one with a number such as 2024 or 24 in it, and in a table any that follows a time.
func (im *importer) findTimeColumns(h *header, c *columns) (found []timeColumn, err error) {
	kept := h.findAll(im.Keep)
	free := slices.DeleteFunc(c.withoutRole(h), func(column int) bool { return h.unnamed[column] || slices.Contains(kept, column) })
	times, err := im.readHeadings(h, free)
	if err != nil {
		return nil, err
	}
	var doubted []string
	headings := map[instant.Time]string{}
	for i, column := range free {
		name, at := h.names[column], times[i]
		switch {
		case headings[at] != "":
			return nil, invalid("the headings %s and %s are both the time %s", fault.Quote(headings[at]), fault.Quote(name), im.dialect.Zone.Format(at)).
				Hint("leave one of them out, as with %s", columnFlag("ignore", headings[at]))
		case at != instant.None:
			found, headings[at] = append(found, timeColumn{column: column, at: at}), name
		case twoDigits().MatchString(name), instant.LooksLikeTime(name), len(found) > 0 && !h.isJSON():
			doubted = append(doubted, name)
		}
	}
	if len(doubted) > 0 {
		return nil, invalid("some headings are no times, but may be meant as such: %s", fault.List(doubted)).
			Hint("if they are times, write them as the others, or say how all are written with --time-format, as '%%Y [YR%%Y]' does for 1960 [YR1960]").
			Hint("if they are fields of every row, give %s", columnFlag("keep", doubted...)).
			Hint("to leave them out, give %s", columnFlag("ignore", doubted...))
	}
	if len(found) == 0 && !h.isJSON() { // where an object may leave out what is empty
		return nil, noTimeColumns(h)
	}
	return found, nil
}

func noTimeColumns(h *header) error {
	return h.lacks("no heading is a time, for --unpivot").Hint("if some are, say how they are written with --time-format")
}

// unpivot gives each time column an encoder, for its cell and those of the other columns.
func (im *importer) unpivot(h *header, c *columns, kind timeline.Kind) ([]timeColumn, error) {
	found, err := im.findTimeColumns(h, c)
	if err != nil {
		return nil, err
	}
	for _, t := range found {
		c.ignored = append(c.ignored, t.column)
	}
	shared, err := im.dataFields(h, c, kind)
	if err != nil {
		return nil, err
	}
	isValue := func(name string) bool { return field.Fold(name) == valueField }
	if i := slices.IndexFunc(shared, func(f dataColumn) bool { return isValue(f.name) }); i >= 0 {
		return nil, invalid("--unpivot puts the cells in the field %s, and a column has that name; rename it, or drop it with %s",
			valueField, columnFlag("ignore", h.names[shared[i].column]))
	}
	for i := range found {
		value := c.dataColumn(h, found[i].column, valueField, im.known)
		if slices.ContainsFunc(im.roles.text, isValue) {
			value.accepts = doc.FormText
		}
		found[i].data = newEncoder(append(slices.Clip(shared), value))
	}
	return found, nil
}

// appendUnpivoted appends a row for each cell of a time column that has a value.
func (m *rowMaker) appendUnpivoted(rows []Row, r *record) (_ []Row, err error) {
	for _, t := range m.timeColumns {
		if r.dialect.isEmpty(strings.TrimSpace(r.text(t.column))) && r.cells[t.column] != grid.NotAvailable {
			continue
		}
		if rows, err = m.appendRow(rows, r, t.data, t.at); err != nil {
			return rows, err
		}
		if last := len(rows) - 1; rows[last].Kind != timeline.End && rows[last].Data.Get(valueField) == doc.Null { // as NA is
			rows = rows[:last]
		}
	}
	return rows, nil
}
