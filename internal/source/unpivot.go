package source

import (
	"slices"
	"strings"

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

// findTimeColumns reads the headings that have no role as it would a column of times.
func (im *importer) findTimeColumns(h *header, c *columns) (found []timeColumn, err error) {
	r := &record{header: new(table).newHeader(h.names), cells: h.names, dialect: im.dialect, survey: new(survey)}
	var free []int
	for column := range h.names {
		if !c.isTime(column) && !slices.Contains(c.id, column) && !slices.Contains(c.ignored, column) {
			free = append(free, column)
			_, _ = r.timeText(column) // only to tally the order of dates
		}
	}
	if r.guess.dateOrder, err = r.survey.dateOrder("", im.dialect.dateOrder); err != nil {
		return nil, invalid("the headings do not show whether the day or the month is first; say which with --date-order dmy or --date-order mdy")
	}
	for _, column := range free {
		name := h.names[column]
		if at, err := r.time(column, instant.None); err == nil && at != instant.None {
			found = append(found, timeColumn{column: column, at: at})
		} else if startsWithYear(name) || instant.LooksLikeTime(name) {
			return nil, invalid("the heading %s starts like a time, but is none", fault.Quote(name)).
				Hint("say how the headings are written with --time-format, as '%%Y [YR%%Y]' does for 1960 [YR1960]; or leave the column out with %s", columnFlag("--ignore", name))
		}
	}
	if len(found) == 0 && !h.isJSON() { // where an object may leave out what is empty
		return nil, noTimeColumns(h)
	}
	return found, nil
}

func startsWithYear(heading string) bool {
	digits, _ := cutWhile(heading, isDigit)
	return len(digits) >= len("2006") && (digits[0] == '1' || digits[0] == '2')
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
			valueField, columnFlag("--ignore", h.names[shared[i].column]))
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
