package source

import (
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
)

// style is how the cells of one column are read. The zero style reads all that it can.
type style struct {
	asText         traits // cells with any of these stay text
	commaIsDecimal bool   // in 1.234 and 1,234
}

// agrees reports whether two styles make the same of cells with the traits seen.
func (s style) agrees(other style, seen traits) bool {
	return !seen.has(s.asText^other.asText) && (s.commaIsDecimal == other.commaIsDecimal || !seen.has(doubtful))
}

// appendValue appends the value of a cell that has the given traits.
func (s style) appendValue(dst []byte, cell string, t traits) []byte {
	switch {
	case t.has(otherText | s.asText):
		return doc.AppendText(dst, cell)
	case t.has(missingWord):
		return append(dst, doc.Null...)
	case t.has(boolean):
		return append(dst, doc.Bool(len(cell) == len(doc.True))...)
	}
	return appendNumber(dst, cell, t, s.commaIsDecimal)
}

// appendCell appends the value of a cell that is not empty, to fit the schema where it can.
func (c *dataColumn) appendCell(dst []byte, cell string, t traits, s style) []byte {
	if t.has(otherText) && c.expects(doc.FormNested) {
		if nested := parseNested(cell); nested != doc.Missing {
			return append(dst, nested...)
		}
	}
	typed := s.appendValue(dst, cell, t)
	if c.accepts&doc.FormText != 0 && doc.Value(bulk.View(typed[len(dst):])).Form()&^c.accepts != 0 {
		return doc.AppendText(dst, cell)
	}
	return typed
}

// parseNested returns the list or object in a cell, or Missing.
func parseNested(cell string) doc.Value {
	// Parsed inside an array, the value is as deep as it will be in its state.
	if wrapped, err := doc.Parse("[" + cell + "]"); err == nil {
		if values := slices.Collect(wrapped.Elements()); len(values) == 1 && values[0].Form() == doc.FormNested {
			return values[0]
		}
	}
	return doc.Missing
}

// expects reports whether the field is for values of the forms, and not for text.
// A schema says so, or else what the type holds.
func (c *dataColumn) expects(forms doc.Forms) bool {
	known := c.accepts
	if known == 0 {
		known = c.holds
	}
	return known&forms != 0 && known&doc.FormText == 0
}

// keptAsText returns the traits of the cells that stay text in a column.
func (k *Known) keptAsText(t *tally) (asText traits, err error) {
	c := t.column
	isCode, err := k.isCode(t)
	switch {
	case err != nil:
		return 0, err
	case isCode && c.accepts&doc.FormBool != 0:
		return number | missingWord, nil
	case isCode:
		return number | boolean | missingWord, nil
	}
	expectsNumbers := c.expects(doc.NumberForms)
	var names traits
	if (c.accepts|c.holds)&doc.FormBool == 0 && (t.count(otherText) > t.count(boolean|number) || c.isExported && c.holds != 0) {
		names = capitalised // True is a surname among others
	}
	if c.isExported && !expectsNumbers {
		return notJSON | missingWord | names, nil // asof writes numbers in no other way
	}
	// +31600000001 and 612 345 678 are phone numbers, unless their column shows otherwise.
	if !expectsNumbers && !t.seen.has(fitsPoint|fitsComma|doubtful|minusSign) {
		asText = plusSign
		if t.count(number) <= t.count(plusSign|spacedGroups) {
			asText |= spacedGroups
		}
	}
	// NA is no value among numbers, and Namibia among text.
	numbers, others := max(0, t.count(number)-t.count(asText)), t.count(otherText|boolean)
	isNumeric := numbers >= others && (numbers > 0 || expectsNumbers || c.holds&doc.NumberForms != 0)
	if c.isKey || !isNumeric {
		asText |= missingWord
	}
	return asText | names, nil
}

// isCode reports whether a column holds codes, of which some only look like numbers.
func (k *Known) isCode(t *tally) (bool, error) {
	c := t.column
	holdsOnlyText := c.holds == doc.FormText
	switch {
	case c.accepts != 0 && c.accepts&doc.FormText == 0:
		return false, nil
	case c.accepts != 0 && c.accepts&doc.NumberForms == 0:
		return true, nil
	case !t.seen.has(number):
		return false, nil
	case t.seen.has(leadingZero),
		t.seen.has(bareExponent) && (holdsOnlyText || t.seen.has(lettersAndDigits) && t.isMostly(lettersAndDigits|bareExponent)):
		return true, nil
	case c.holds&doc.FormText == 0 || k.HasText == nil:
		return false, nil
	}
	// Earlier loads had codes if they left text that would otherwise be a number.
	// Text such as "unknown" is no sign of that.
	sign := leadingZero
	if holdsOnlyText {
		sign = number
	}
	return k.HasText(c.name, func(text string) bool { return text != "" && traitsOf(text).has(sign) })
}
