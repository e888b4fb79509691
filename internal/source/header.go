package source

import (
	"slices"
	"strings"
)

// findHeader is [chooseHeader] under the flags. A header that they leave in doubt has an error.
func (o *opener) findHeader(samples ...[]*candidate) (best, rival *candidate) {
	all := slices.Concat(samples...)
	if len(all) == 0 {
		return nil, nil
	}
	// Choosing takes the matches from rows that seem to be data.
	namesSome := slices.ContainsFunc(all, func(row *candidate) bool { return row.matches > 0 })
	line := o.dialect.HeaderRow
	if line > 0 {
		for i, rows := range samples {
			samples[i] = slices.DeleteFunc(slices.Clone(rows), func(row *candidate) bool { return row.line != line })
		}
	}
	best, rival = chooseHeader(samples...)
	switch {
	case best == nil:
		best = all[0]
		best.line, best.err = line, invalid("--header-row names a line that is empty, or not among the first %d rows", sampleRows)
	case line == 0 && o.dialect.program != nil && best.err == nil && best.matches == 0 && (namesSome || best.line > all[0].line):
		// Without --jq, such a guess ends in an error for the column that it lacks.
		best.err = invalid("this row may be the header, but has no column that the jq program names").
			Hint("give the line of the header with --header-row")
	}
	o.unnameRepeated(best.cells)
	return best, rival
}

// unnameRepeated takes the heading from a column that shares it with another,
// and that --ignore names by its place: with column_3, id,x,x is read as id,x,column_3.
func (o *opener) unnameRepeated(headings []string) {
	written := slices.Clone(headings)
	for i, heading := range written {
		isSame := func(other string) bool { return strings.TrimSpace(other) == strings.TrimSpace(heading) }
		if slices.Contains(o.ignored, unnamedColumn(i)) && (slices.ContainsFunc(written[:i], isSame) || slices.ContainsFunc(written[i+1:], isSame)) {
			headings[i] = ""
		}
	}
}

// wantedColumns returns the columns by which a header is known. Under --jq, those of the file are what the program reads.
func (r *reader[T]) wantedColumns() [][]string {
	wanted := slices.Clip(r.wanted)
	if program := r.Dialect.program; program != nil {
		for _, name := range program.FieldsRead() {
			if !slices.ContainsFunc(wanted, func(names []string) bool { return slices.Contains(names, name) }) {
				wanted = append(wanted, []string{name})
			}
		}
	}
	return wanted
}
