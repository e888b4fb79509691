package render

import (
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"asof/internal/doc"
	"asof/internal/formula"
)

// csvFormatter prints RFC 4180 with line feeds. encoding/csv would not do: it
// cannot tell empty text from null, and writes a row of one empty cell as a blank line.
type csvFormatter struct {
	width   int
	raw     bool
	header  []byte // until it is written
	guarded atomic.Int64
}

func newCSVFormatter(columns []string, options Options) *csvFormatter {
	f := &csvFormatter{width: len(columns), raw: options.Raw}
	if slices.Equal(options.PrintedHeader, columns) {
		return f
	}
	row := make([]doc.Cell, len(columns))
	for i, name := range columns {
		row[i] = doc.Cell{Column: i, Value: doc.Text(name)}
	}
	f.header = f.encode(nil, row)
	return f
}

func (f *csvFormatter) encode(dst []byte, row []doc.Cell) []byte {
	start, column := len(dst), 0
	for _, cell := range row {
		for ; column < cell.Column; column++ {
			dst = append(dst, ',')
		}
		dst = f.appendCell(dst, cell.Value)
	}
	for ; column < f.width-1; column++ {
		dst = append(dst, ',')
	}
	if len(dst) == start {
		dst = append(dst, `""`...)
	}
	return append(dst, '\n')
}

var needsQuotes = [256]bool{',': true, '"': true, '\n': true, '\r': true, ';': true, '\t': true}

func (f *csvFormatter) appendCell(dst []byte, value doc.Value) []byte {
	text, kind := value.Plain(), value.Kind()
	if kind < doc.KindText {
		return append(dst, text...)
	}
	isPlain := text != ""
	for i := 0; isPlain && i < len(text); i++ {
		isPlain = !needsQuotes[text[i]]
	}
	if !f.raw {
		guard := formula.Guard
		if isPlain {
			guard = formula.GuardStart
		}
		if guarded := guard(text); len(guarded) > len(text) {
			text = guarded
			f.guarded.Add(1)
		}
	}
	if isPlain {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func (f *csvFormatter) write(w io.Writer, rows []byte) error {
	if err := f.end(w, nil); err != nil {
		return err
	}
	_, err := w.Write(rows)
	return err
}

func (f *csvFormatter) end(w io.Writer, _ []doc.Member) (err error) {
	if f.header != nil {
		_, err = w.Write(f.header)
	}
	f.header = nil
	return err
}
