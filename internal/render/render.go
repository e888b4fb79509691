// Package render prints rows as a table, JSON, JSON Lines, CSV, Parquet or a workbook.
package render

import (
	"io"
	"slices"
	"strings"

	"asof/internal/columnar"
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/printable"
)

// Format is a way to print rows.
type Format string

// The formats.
const (
	Table   Format = "table"
	JSON    Format = "json"
	JSONL   Format = "jsonl"
	CSV     Format = "csv"
	Parquet Format = "parquet"
	XLSX    Format = "xlsx"
)

// Formats lists the formats.
var Formats = []string{string(Table), string(JSON), string(JSONL), string(CSV), string(Parquet), string(XLSX)}

// IsBinary reports whether the format is one whole file, which is not text.
func (f Format) IsBinary() bool { return f == Parquet || f == XLSX }

// ParseFormat returns the format with a name.
func ParseFormat(name string) (Format, error) {
	name = strings.ToLower(name)
	if slices.Contains(Formats, name) {
		return Format(name), nil
	}
	return "", fault.New(fault.Invalid, "there is no output format %s", fault.Quote(name)).Hint("the formats are %s", strings.Join(Formats, ", "))
}

// Options say how to print.
type Options struct {
	Format Format
	// Head is what JSON has before its items.
	Head []doc.Member
	// Raw leaves CSV cells that a spreadsheet would run as they are.
	Raw bool
	// PrintedHeader is the header that CSV rows already have, and do not get again.
	PrintedHeader []string
	// Vertical gives each value of a table a line, beside its name.
	Vertical bool
	// TerminalWidth is 0 unless the output goes to a terminal.
	TerminalWidth int
	// Zone is the one on whose wall clock a workbook has its dates.
	Zone instant.Zone
	// Stopped, if set, returns the reason to give up a long Close, or nil.
	Stopped func() error
}

// formatter is one format. Its encode may be called from several goroutines at once.
type formatter interface {
	encode(dst []byte, row []doc.Cell) []byte
	// write gets at least one row. end follows the last, or comes alone.
	write(w io.Writer, rows []byte) error
	end(w io.Writer, tail []doc.Member) error
}

// Writer prints rows. It prints nothing before the first row or Close, so a
// command that fails early leaves no stray header.
type Writer struct {
	w         io.Writer
	options   Options
	formatter formatter
	columns   []string
	rows      int
	opened    *columnar.Writer
}

// New returns a writer.
func New(w io.Writer, options Options) *Writer {
	if options.TerminalWidth > 0 && options.Format != Table {
		w = terminalWriter{w}
	}
	return &Writer{w: w, options: options}
}

// Begin names the columns.
func (w *Writer) Begin(headings []doc.Heading) (err error) {
	if len(headings) == 0 && w.options.Format.IsBinary() {
		return fault.New(fault.Invalid, "the answer has no columns, and a file in the format %s needs one", w.options.Format)
	}
	columns := doc.HeadingNames(headings)
	w.columns = columns
	switch w.options.Format {
	case JSON, JSONL:
		w.formatter = newJSONFormatter(columns, w.options)
	case CSV:
		w.formatter = newCSVFormatter(columns, w.options)
	case Canonical:
		w.formatter = canonicalFormatter{newJSONFormatter(columns, Options{Format: JSONL})}
	case Parquet:
		w.formatter = newParquetFormatter(headings, w.options)
	case XLSX:
		w.formatter, err = newWorkbookFormatter(headings, w.options)
	default:
		w.formatter = newTableFormatter(columns, w.options)
	}
	return err
}

// OpenParquet returns the file that takes the rows in place of Write, or nil
// unless the format is Parquet and the headings alone gave the types of its columns.
func (w *Writer) OpenParquet() *columnar.Writer {
	if f, ok := w.formatter.(*parquetFormatter); ok && f.isSettled() {
		f.open(w.w)
		w.opened = f.file
	}
	return w.opened
}

// Encode appends a row for Write. Several goroutines may call it at once.
func (w *Writer) Encode(dst []byte, row []doc.Cell) []byte { return w.formatter.encode(dst, row) }

// Write prints a number of encoded rows.
func (w *Writer) Write(rows []byte, count int) error {
	w.rows += count
	if count == 0 {
		return nil
	}
	return w.formatter.write(w.w, rows)
}

// Close ends the output. The tail is what JSON has after its items.
func (w *Writer) Close(tail ...doc.Member) error { return w.formatter.end(w.w, tail) }

// Columns returns the names of the columns.
func (w *Writer) Columns() []string { return w.columns }

// Rows returns the number of rows so far.
func (w *Writer) Rows() int {
	if w.opened != nil {
		return w.opened.Rows()
	}
	return w.rows
}

// Notes says which cells were changed to suit a spreadsheet.
func (w *Writer) Notes() []string {
	switch f := w.formatter.(type) {
	case *workbookFormatter:
		return f.sheet.Notes()
	case *csvFormatter:
		if n := f.guarded.Load(); n > 0 {
			return []string{fault.Count(n, "cell") + " got a leading ' so as not to run as a formula in a spreadsheet; --raw turns that off"}
		}
	}
	return nil
}

// terminalWriter keeps what CSV and JSON leave unescaped from acting on a terminal.
type terminalWriter struct{ w io.Writer }

func (t terminalWriter) Write(text []byte) (int, error) {
	_, err := io.WriteString(t.w, printable.EscapeLines(string(text)))
	return len(text), err
}

// Rows prints a few rows that are at hand. A value that is Missing is left out.
func Rows(w io.Writer, options Options, columns []string, rows [][]doc.Value) error {
	out := New(w, options)
	if err := out.Begin(doc.Headings(columns)); err != nil {
		return err
	}
	var encoded []byte
	for _, values := range rows {
		var cells []doc.Cell
		for i, value := range values {
			if value != doc.Missing {
				cells = append(cells, doc.Cell{Column: i, Value: value})
			}
		}
		encoded = out.Encode(encoded, cells)
	}
	if err := out.Write(encoded, len(rows)); err != nil {
		return err
	}
	return out.Close()
}
