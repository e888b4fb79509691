package xlsx

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"asof/internal/source/internal/grid"
)

// merge is a cell that has been merged with those below it. Each of the rows
// shows its value, which is stored only in the first.
type merge struct {
	column, first, last int
	value               string
}

// mergedCells follows the merges of a sheet as its rows go by.
type mergedCells struct {
	all    []merge // by first row
	next   int
	active []merge
}

// findMerged reads through a sheet, which tests its checksum too. The merges are
// listed below the rows, and looking for their tags costs far less than parsing those.
func (w *Workbook) findMerged(sheet Sheet) (m mergedCells, err error) {
	content, err := w.openPart(sheet.part, grid.MaxUnpacked)
	if err != nil {
		return m, err
	}
	defer content.Close() //nolint:errcheck // it was only read
	for tags := bufio.NewReaderSize(content, 64<<10); ; {
		tag, err := tags.ReadSlice('>')
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return m, err
		}
		if start := bytes.IndexByte(tag, '<'); start >= 0 && bytes.Contains(tag[start:], []byte("mergeCell ")) {
			if err := m.add(tag[start:]); err != nil {
				return m, err
			}
		}
	}
	slices.SortFunc(m.all, func(a, b merge) int { return cmp.Compare(a.first, b.first) })
	return m, nil
}

func (m *mergedCells) add(tag []byte) error {
	token, err := xml.NewDecoder(bytes.NewReader(tag)).RawToken()
	element, _ := token.(xml.StartElement)
	from, to, isRange := strings.Cut(attribute(element, "ref"), ":")
	if err != nil || !isRange {
		return unexpected(err)
	}
	column, first := placeOf(from)
	if _, last := placeOf(to); column > 0 && first < last {
		m.all = append(m.all, merge{column: column, first: first, last: last})
	}
	return nil
}

// fill gives the row that has just been read the values of the merges that reach down into it.
func (m *mergedCells) fill(r *Rows) {
	m.active = slices.DeleteFunc(m.active, func(above merge) bool { return above.last < r.line })
	for _, above := range m.active {
		start := len(r.values)
		r.values = append(r.values, above.value...)
		r.setCell(above.column, start)
	}
	for ; m.next < len(m.all) && m.all[m.next].first <= r.line; m.next++ {
		here := m.all[m.next]
		if here.first == r.line && here.column <= len(r.cells) {
			cell := r.cells[here.column-1]
			here.value = string(r.values[cell.start:cell.end])
			m.active = append(m.active, here)
		}
	}
}

// IsMergedDown reports whether a cell of a row is merged with the one below it.
func (r *Rows) IsMergedDown(line int) bool {
	return slices.ContainsFunc(r.merged.all, func(m merge) bool { return m.first <= line && line < m.last })
}
