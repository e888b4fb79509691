package source

import (
	"asof/internal/bulk"
	"asof/internal/doc"
)

// Respells reports whether two values can be readings of the same cell of text,
// so that loading the one over the other says nothing new. The text "1,200.50"
// and the number 1200.50 are; 12.500 and 12500 are not, as one corrects the other.
// Null and [doc.Missing] both stand for an empty cell. It is for a [Report] that HasTextCells.
func Respells(stored, given doc.Value) bool {
	isStoredText, isGivenText := stored.Kind() == doc.KindText, given.Kind() == doc.KindText
	switch {
	case stored == given:
		return true
	case isStoredText:
		return !isGivenText && spells(stored.Plain(), given)
	case stored.Kind() == doc.KindNull:
		return given.Kind() == doc.KindNull // a field that gains the text NA has changed
	}
	return isGivenText && spells(given.Plain(), stored)
}

// SameValue is what [Respells] is for typed cells, in which a number has no spelling: a float
// gives 1.50 back as 1.5.
func SameValue(stored, given doc.Value) bool {
	return stored == given || doc.IsSameNumber(stored, given) || stored.Kind() == doc.KindNull && given.Kind() == doc.KindNull
}

// spells reports whether a cell can be read as a value that is not text.
func spells(cell string, value doc.Value) bool {
	switch {
	case value.Kind() == doc.KindNull:
		return cell == "" || traitsOf(cell) == missingWord
	case cell == "":
		return false
	case value.Kind() >= doc.KindArray:
		parsed, err := doc.Parse(cell)
		return err == nil && parsed == value
	}
	t := traitsOf(cell)
	readsAs := func(commaIsDecimal bool) bool {
		return bulk.View(style{leadingZero, commaIsDecimal}.appendValue(nil, cell, t)) == string(value)
	}
	return readsAs(false) || readsAs(true)
}
