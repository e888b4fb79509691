package source

import (
	"slices"
	"strings"

	"asof/internal/fault"
)

// longestFooter is how many rows from the end a footer is looked for.
const longestFooter = 50

// tail keeps the last batches of a table, from which a footer is told.
type tail[T any] struct {
	outputs []*output[T]
	records int64
}

// add returns a batch that the last n records no longer reach into, or nil.
func (t *tail[T]) add(out *output[T], n int) *output[T] {
	if out.scanned == 0 {
		return out
	}
	t.outputs, t.records = append(t.outputs, out), t.records+out.scanned
	oldest := t.outputs[0]
	if t.records-oldest.scanned < int64(n) {
		return nil
	}
	t.outputs, t.records = t.outputs[1:], t.records-oldest.scanned
	return oldest
}

// each reads the last n records again.
func (t *tail[T]) each(n int, r *record, visit func(malformed error)) {
	before := t.records - int64(n)
	for _, out := range t.outputs {
		for err := range out.batch(r) {
			before--
			if before < 0 {
				visit(err)
			}
		}
	}
}

// lineOf returns the line on which the last n records start, or 0 if there are none.
func (t *tail[T]) lineOf(n int) (line int) {
	var r record
	t.each(n, &r, func(error) {
		if line == 0 {
			line = r.line
		}
	})
	return line
}

// refuseFooter fails if a table ends in rows that look like totals or notes.
func (t *tail[T]) refuseFooter(file string, r *record, id []int) (err error) {
	var first sighting
	rows, isCertain := 0, false
	t.each(longestFooter, r, func(malformed error) {
		r.cells = widen(r.cells, len(r.header.names))
		isFooter, failure := r.isFooter(id)
		if failure != nil {
			err = failure
		}
		// A heading such as Notes counts too, if it cannot be data or has a footer above it.
		if !isFooter && (!r.isLoneCell() || malformed == nil && rows == 0) {
			rows, isCertain = 0, false
			return
		}
		if rows == 0 {
			first = sighting{line: r.line, cell: r.text(slices.IndexFunc(r.cells, isFilled))}
		}
		rows, isCertain = rows+1, isCertain || isFooter
	})
	if err != nil || !isCertain {
		return err
	}
	return located(file, first.line, invalid("%s looks like a footer; --skip-footer %d leaves out the last %s of each file",
		fault.Quote(first.cell), rows, fault.Count(rows, "row")).Hint("if it is data, --skip-footer 0 keeps it"))
}

func (r *record) isLoneCell() bool {
	return len(r.header.names) > 1 && isFilled(r.cells[0]) && !slices.ContainsFunc(r.cells[1:], isFilled)
}

// isFooter reports whether a row is a total or a note, and no entity of the type.
func (r *record) isFooter(id []int) (bool, error) {
	key, err := r.readKey(id)
	if err != nil {
		return false, nil //nolint:nilerr // the row has been refused for that
	}
	label := strings.Join(key, " ")
	if isBlank(label) {
		label = r.text(0)
	}
	isNote := r.isLoneCell() && strings.ContainsAny(r.text(0), ":*©")
	if !isNote && !isTotal(label) {
		return false, nil
	}
	_, exists, err := r.known.match(key)
	return !exists, err
}

// isTotal knows what spreadsheets and reports call their last row.
func isTotal(label string) bool {
	switch strings.ToLower(strings.Trim(label, " \t:*")) {
	case "total", "totals", "grand total", "subtotal", "sum", "totaal", "eindtotaal", "gesamt", "gesamtergebnis", "insgesamt", "summe",
		"total général", "total general", "total geral", "totale", "totale complessivo", "totalt", "summa", "suma", "i alt", "razem",
		"yhteensä", "итого", "合计", "总计", "合計", "総計":
		return true
	}
	return false
}
