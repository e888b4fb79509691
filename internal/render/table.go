package render

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"asof/internal/doc"
	"asof/internal/extsort"
	"asof/internal/printable"
)

// tableFormatter lines up columns, so it sets all rows aside until it has seen the last.
// tablewriter draws the heading. The rows are padded here: it would hold them all in
// memory, and take a hundred times as long.
type tableFormatter struct {
	Options
	names  []string
	widths []int
	rows   int
	spool  extsort.Sorter // without keys, it keeps the order
}

const (
	// maxColumnWidth keeps one long value from padding every row. Such a value is printed whole.
	maxColumnWidth = 80
	// maxVerticalRows is how many rows are still worth a line for each value.
	maxVerticalRows = 10

	separator = " │ "
	// An encoded cell has a byte for its width and isNumber, four for its length, and then its text.
	cellHeader, isNumber = 5, 0x80
)

// narrow measures text the same in every locale, so that a table repeats byte for byte.
var narrow = runewidth.Condition{StrictEmojiNeutral: true}

func newTableFormatter(columns []string, options Options) *tableFormatter {
	f := &tableFormatter{Options: options, spool: extsort.Sorter{Budget: extsort.DefaultBudget / 2}}
	for _, name := range columns {
		name, width := display(name)
		f.names, f.widths = append(f.names, name), append(f.widths, width)
	}
	return f
}

// display returns text that is safe to show, and its width up to that of the widest column.
func display(text string) (string, int) {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			text = printable.Escape(text)
			return text, min(narrow.StringWidth(text), maxColumnWidth)
		}
	}
	return text, min(len(text), maxColumnWidth)
}

func (f *tableFormatter) encode(dst []byte, row []doc.Cell) []byte {
	for column := range f.names {
		value := doc.Missing
		if len(row) > 0 && row[0].Column == column {
			value, row = row[0].Value, row[1:]
		}
		text, width := display(value.Plain())
		if value.Kind() == doc.KindNumber {
			width |= isNumber
		}
		dst = append(binary.LittleEndian.AppendUint32(append(dst, byte(width)), uint32(len(text))), text...)
	}
	return dst
}

func cutCell[Text string | []byte](cells Text) (text Text, width int, alignRight bool, rest Text) {
	end := cellHeader + int(binary.LittleEndian.Uint32([]byte(cells[1:cellHeader])))
	return cells[cellHeader:end], int(cells[0] &^ isNumber), cells[0]&isNumber != 0, cells[end:]
}

func (f *tableFormatter) write(_ io.Writer, rows []byte) error {
	for rest := rows; len(rest) > 0; f.rows++ {
		for column := range f.widths {
			var width int
			_, width, _, rest = cutCell(rest)
			f.widths[column] = max(f.widths[column], width)
		}
	}
	return f.spool.Add(nil, rows)
}

func (f *tableFormatter) end(w io.Writer, _ []doc.Member) error {
	defer f.spool.Close()
	if f.rows == 0 {
		return nil
	}
	out, appendRow := bufio.NewWriterSize(w, 64<<10), f.appendAcross
	if f.isVertical() {
		appendRow = f.newVerticalLayout()
	} else if err := f.writeHeading(out); err != nil {
		return err
	}
	var line []byte
	err := f.spool.Drain(func(_, rows string) (err error) {
		for err == nil && rows != "" {
			line, rows = appendRow(line[:0], rows)
			_, err = out.Write(line)
		}
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// isVertical reports whether each value gets a line: on request, or for a few rows that would wrap on a terminal.
func (f *tableFormatter) isVertical() bool {
	width := 0
	for _, w := range f.widths {
		width += w + len(" | ")
	}
	return f.Vertical || f.TerminalWidth > 0 && width-1 > f.TerminalWidth && f.rows <= maxVerticalRows
}

func (f *tableFormatter) writeHeading(w io.Writer) error {
	twwidth.SetOptions(twwidth.Options{}) // as narrow, whatever the locale
	var heading bytes.Buffer              // Render does not report a failed write
	table := tablewriter.NewTable(&heading,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{Borders: tw.BorderNone, Symbols: tw.NewSymbols(tw.StyleLight)})),
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off), tablewriter.WithHeaderAlignment(tw.AlignLeft))
	padded := make([]string, len(f.names))
	for i, name := range f.names {
		padded[i] = narrow.FillRight(name, f.widths[i])
	}
	table.Header(padded)
	// It draws the rule only above a row, so it gets a blank one, which is trimmed off.
	if err := cmp.Or(table.Append(make([]string, len(padded))), table.Render()); err != nil {
		return err
	}
	names, rest, _ := strings.Cut(heading.String(), "\n")
	rule, _, _ := strings.Cut(rest, "\n")
	_, err := fmt.Fprintf(w, "%s\n%s\n", strings.TrimRight(names, " "), rule)
	return err
}

var spaces = strings.Repeat(" ", maxColumnWidth)

func (f *tableFormatter) appendAcross(dst []byte, rows string) (_ []byte, rest string) {
	dst = append(dst, ' ')
	end := len(dst) // of what is not padding
	for column, columnWidth := range f.widths {
		if column > 0 {
			dst = append(dst, separator...)
			end = len(dst) - len(" ")
		}
		text, width, alignRight, rest := cutCell(rows)
		padding := spaces[:columnWidth-width]
		rows = rest
		if alignRight {
			dst, padding = append(dst, padding...), ""
		}
		dst = append(dst, text...)
		if text != "" {
			end = len(dst)
		}
		dst = append(dst, padding...)
	}
	return append(dst[:end], '\n'), rows
}

func (f *tableFormatter) newVerticalLayout() func([]byte, string) ([]byte, string) {
	nameWidth := narrow.StringWidth(slices.MaxFunc(f.names, func(a, b string) int { return narrow.StringWidth(a) - narrow.StringWidth(b) }))
	isFirst := true
	return func(dst []byte, rows string) ([]byte, string) {
		if !isFirst {
			dst = append(dst, '\n')
		}
		isFirst = false
		for _, name := range f.names {
			var text string
			text, _, _, rows = cutCell(rows)
			dst = append(dst, " "+narrow.FillRight(name, nameWidth)+separator+text...)
			if text == "" {
				dst = dst[:len(dst)-len(" ")]
			}
			dst = append(dst, '\n')
		}
		return dst, rows
	}
}
