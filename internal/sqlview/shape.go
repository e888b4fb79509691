package sqlview

import (
	"slices"
	"strconv"

	"asof/internal/doc"
	"asof/internal/sqlview/internal/compile"
)

// shaper makes the outputs of a scan from the columns that are read for it.
type shaper struct {
	scan   *compile.Scan
	inputs []int // the columns of the table that are read
	places []int // of each output's column among those
	ended  int   // the place of _ended if ends are refused, or -1

	groups  map[string]int // the row of the summary that takes more rows with some values
	key     []byte
	tallies []tally // one for each value of the summary
}

// tally is what the rows of a group have in one column.
type tally struct{ rows, count, sum int64 }

// maxGroup is how many integers of 15 digits can be added without overflow.
const maxGroup = 9000

func newShaper(scan *compile.Scan) *shaper {
	s := &shaper{scan: scan, ended: -1, groups: map[string]int{}}
	for _, output := range scan.Outputs {
		if output.Form == compile.Rows && len(s.inputs) > 0 { // any column will do
			output.Column = s.inputs[0]
		}
		s.places = append(s.places, s.placeOf(output.Column))
	}
	if scan.RefusesEnds {
		s.ended = s.placeOf(slices.IndexFunc(scan.Table.Columns, func(c compile.Column) bool { return c.Role == compile.Ended }))
	}
	return s
}

func (s *shaper) placeOf(column int) int {
	if !slices.Contains(s.inputs, column) {
		s.inputs = append(s.inputs, column)
	}
	return slices.Index(s.inputs, column)
}

func (s *shaper) hasEnds(block []doc.Value) bool {
	for i := s.ended; s.ended >= 0 && i < len(block); i += len(s.inputs) {
		if block[i] == doc.True {
			return true
		}
	}
	return false
}

func (s *shaper) outputsOf(block []doc.Value) []doc.Value {
	if s.scan.IsSummary {
		return s.summaryOf(block)
	}
	if len(s.places) == len(s.inputs) && s.ended < 0 { // each output is its input
		return block
	}
	outputs := make([]doc.Value, 0, len(block)/len(s.inputs)*len(s.places))
	for row := range slices.Chunk(block, len(s.inputs)) {
		outputs = s.appendRow(outputs, row)
	}
	return outputs
}

func (s *shaper) appendRow(dst, row []doc.Value) []doc.Value {
	for _, place := range s.places {
		dst = append(dst, row[place])
	}
	return dst
}

// summaryOf merges the rows of a block that agree in their Values, at the place of the first of them.
func (s *shaper) summaryOf(block []doc.Value) (summary []doc.Value) {
	clear(s.groups)
	s.tallies = s.tallies[:0]
	outputs := s.scan.Outputs // of which the Values come first
	values := 0
	for values < len(outputs) && outputs[values].Form == compile.Values {
		values++
	}
	for row := range slices.Chunk(block, len(s.inputs)) {
		s.key = s.key[:0]
		for _, place := range s.places[:values] {
			s.key = append(append(s.key, row[place]...), 0) // JSON has no such byte
		}
		start, found := s.groups[string(s.key)]
		if !found || s.tallies[start+len(outputs)-1].rows == maxGroup {
			start, summary = len(summary), s.appendRow(summary, row)
			s.groups[string(s.key)], s.tallies = start, append(s.tallies, make([]tally, len(outputs))...)
		}
		for i := values; i < len(outputs); i++ {
			s.tallies[start+i].add(row[s.places[i]], outputs[i].Form)
		}
	}
	for i := range summary {
		if form := outputs[i%len(outputs)].Form; form != compile.Values {
			summary[i] = s.tallies[i].value(form)
		}
	}
	return summary
}

func (t *tally) add(v doc.Value, form compile.Form) {
	t.rows++
	if v.Kind() == doc.KindNull {
		return
	}
	t.count++
	if form == compile.Sum {
		n, _ := strconv.ParseInt(string(v), 10, 64) // its column has only integers
		t.sum += n
	}
}

func (t *tally) value(form compile.Form) doc.Value {
	switch {
	case form == compile.Rows:
		return doc.Int(t.rows)
	case form == compile.Count:
		return doc.Int(t.count)
	case t.count == 0:
		return doc.Null
	}
	return doc.Int(t.sum)
}
