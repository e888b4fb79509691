package source

import (
	"slices"
	"strings"

	"asof/internal/doc"
)

const numberForms = doc.FormInt | doc.FormWideInt | doc.FormFloat | doc.FormDecimal

// appendCell appends the value of a cell that is not empty.
func (r *record) appendCell(dst []byte, f *dataColumn) []byte {
	cell, start, isNumber := r.cells[f.column], len(dst), false
	// What text looks like is no clue about how the file writes numbers.
	if isText := f.accepts&(doc.FormText|numberForms) == doc.FormText; (r.dialect.decimal != 0 || r.header.separator == ';') && !isText {
		bare := cell
		if f.accepts&numberForms != 0 && f.accepts&doc.FormText == 0 { // or refit would read its marks as JSON's
			bare = strings.TrimPrefix(strings.TrimSpace(cell), "+")
		}
		dst, isNumber = r.appendLocalNumber(dst, bare, f.column)
	}
	if !isNumber {
		dst = doc.AppendInferred(dst, cell)
	}
	if f.accepts == 0 {
		return dst
	}
	return refit(dst, start, cell, f.accepts)
}

// refit types a cell again, if its usual value in typed[start:] has none of the
// accepted forms and another reading has.
func refit(typed []byte, start int, cell string, accepts doc.Forms) []byte {
	usual, dst := doc.Value(view(typed[start:])), typed[:start]
	switch {
	case usual == doc.Null || usual.Form()&accepts != 0:
		return typed
	case accepts&doc.FormText != 0:
		return doc.AppendText(dst, cell)
	case usual.Kind() != doc.KindText:
		return typed
	}
	if accepts&numberForms != 0 {
		if out, ok := appendLooseNumber(dst, cell); ok {
			return out
		}
	}
	if accepts&doc.FormNested != 0 {
		// Parsed inside an array, the value is as deep as it will be in its state.
		if wrapped, err := doc.Parse("[" + cell + "]"); err == nil {
			if values := slices.Collect(wrapped.Elements()); len(values) == 1 && values[0].Form() == doc.FormNested {
				return append(dst, values[0]...)
			}
		}
	}
	return doc.AppendText(dst, cell)
}

// appendLooseNumber appends a number that JSON would spell otherwise, such as
// 007, +5 or .5, and reports whether the cell is one.
func appendLooseNumber(dst []byte, cell string) ([]byte, bool) {
	cell = strings.TrimSpace(cell)
	start := len(dst)
	unsigned, negative := strings.CutPrefix(cell, "-")
	if negative {
		dst = append(dst, '-')
	} else {
		unsigned = strings.TrimPrefix(cell, "+")
	}
	whole, rest := cutWhile(unsigned, isDigit)
	significant := strings.TrimLeft(whole, "0")
	if significant == "" && (whole != "" || strings.HasPrefix(rest, ".")) {
		significant = "0"
	}
	dst = append(append(dst, significant...), rest...)
	if significant == "" || !doc.IsNumber(view(dst[start:])) {
		return dst[:start], false
	}
	return dst, true
}
