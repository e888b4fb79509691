package render

import (
	"cmp"
	"slices"

	"asof/internal/doc"
)

// Canonical is a format for comparing answers, and not one that users can choose. Two
// answers have the same bytes in it if they have the same values in the same rows, whatever
// the order of their columns, and whichever columns are empty.
const Canonical Format = "canonical"

// canonicalFormatter prints JSON Lines with the members by name, and without those that are null.
type canonicalFormatter struct{ *jsonFormatter }

func (f canonicalFormatter) encode(dst []byte, row []doc.Cell) []byte {
	filled := slices.DeleteFunc(slices.Clone(row), func(cell doc.Cell) bool { return cell.Value == doc.Null })
	slices.SortFunc(filled, func(a, b doc.Cell) int { return cmp.Compare(f.names[a.Column], f.names[b.Column]) })
	return f.jsonFormatter.encode(dst, filled)
}
