package render

import (
	"cmp"
	"io"
	"slices"

	"asof/internal/doc"
)

// Canonical is a format for comparing answers, and not one that users can choose. Two
// answers have the same bytes in it if they have the same values in the same rows, whatever
// the order of their columns, and whichever columns are empty.
const Canonical Format = "canonical"

type canonicalFormatter struct{ names []string }

func (f canonicalFormatter) encode(dst []byte, row []doc.Cell) []byte {
	filled := slices.DeleteFunc(slices.Clone(row), func(cell doc.Cell) bool { return cell.Value == doc.Null })
	slices.SortFunc(filled, func(a, b doc.Cell) int { return cmp.Compare(f.names[a.Column], f.names[b.Column]) })
	for _, cell := range filled {
		dst = append(appendMember(dst, doc.Member{Name: f.names[cell.Column], Value: cell.Value}), ',')
	}
	return append(dst, '\n')
}

func (canonicalFormatter) write(w io.Writer, rows []byte) error {
	_, err := w.Write(rows)
	return err
}

func (canonicalFormatter) end(io.Writer, []doc.Member) error { return nil }
