package render

import (
	"io"

	"asof/internal/doc"
)

// jsonFormatter prints an object for each row: alone on a line, or as an item of one object.
type jsonFormatter struct {
	names   []string // each as `,"name":`
	isLines bool
	head    []doc.Member
	started bool
}

func newJSONFormatter(columns []string, options Options) *jsonFormatter {
	f := &jsonFormatter{isLines: options.Format == JSONL, head: options.Head}
	for _, name := range columns {
		f.names = append(f.names, ","+string(doc.Text(name))+":")
	}
	return f
}

func (f *jsonFormatter) encode(dst []byte, row []doc.Cell) []byte {
	if !f.isLines {
		dst = append(dst, ",\n"...)
	}
	open := len(dst)
	for _, cell := range row {
		dst = append(append(dst, f.names[cell.Column]...), cell.Value...)
	}
	if len(row) == 0 {
		dst = append(dst, ',')
	}
	dst[open] = '{'
	dst = append(dst, '}')
	if f.isLines {
		return append(dst, '\n')
	}
	return dst
}

func (f *jsonFormatter) opening() []byte {
	text := []byte{'{'}
	for _, m := range f.head {
		text = append(appendMember(text, m), ',')
	}
	return append(text, `"items":[`...)
}

func (f *jsonFormatter) write(w io.Writer, rows []byte) error {
	if !f.isLines && !f.started {
		if _, err := w.Write(f.opening()); err != nil {
			return err
		}
		f.started, rows = true, rows[len(","):]
	}
	_, err := w.Write(rows)
	return err
}

func (f *jsonFormatter) end(w io.Writer, tail []doc.Member) error {
	if f.isLines {
		return nil
	}
	text := []byte("\n]")
	if !f.started {
		text = append(f.opening(), ']')
	}
	for _, m := range tail {
		text = appendMember(append(text, ','), m)
	}
	_, err := w.Write(append(text, "}\n"...))
	return err
}

func appendMember(dst []byte, m doc.Member) []byte {
	return append(append(doc.AppendText(dst, m.Name), ':'), m.Value...)
}

// Object returns the JSON object with the members, in their order.
func Object(members ...doc.Member) doc.Value {
	text := []byte{'{'}
	for i, m := range members {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendMember(text, m)
	}
	return doc.Value(append(text, '}'))
}
