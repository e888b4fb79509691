package source

import (
	"cmp"

	"asof/internal/fault"
)

// mark returns the one decimal mark that numbers with the traits fit, or 0.
func (t traits) mark() byte {
	switch {
	case t.has(fitsPoint) && !t.has(fitsComma):
		return '.'
	case t.has(fitsComma) && !t.has(fitsPoint):
		return ','
	}
	return 0
}

// marks is what says which decimal mark a column has, besides its own cells.
type marks struct {
	given     byte   // by --decimal
	file      traits // of the file's columns of numbers
	elsewhere byte   // in the other files, or else the type's earlier loads
	separator byte
}

// settle completes the style of a column. It fails where its numbers have two readings.
func (m marks) settle(s style, t *tally, file string) (style, error) {
	if t.column.isEdited && t.seen.has(doubtfulPoint) && !s.asText.has(number) && cmp.Or(m.given, m.markOf(t), m.file.mark()) == ',' {
		return s, t.example(doubtfulPoint).refuse(file, "has a decimal point if it is as asof exported it, but decimal commas would make that a thousands mark").
			Hint(`write the numbers that you have edited with a point and give --decimal ".", or write all with a comma and without thousands marks`)
	}
	switch {
	case m.given == '.':
		return style{s.asText | fitsComma, false}, nil
	case m.given == ',':
		return style{s.asText | commaGroups, true}, nil
	case s.asText.has(number | notJSON):
		return s, nil
	}
	mark := m.markOf(t)
	s.commaIsDecimal = mark == ','
	if mark == 0 && t.seen.has(doubtful) {
		example := t.example(doubtful)
		return s, orText(example,
			example.refuse(file, `may have a decimal or a thousands mark; name the decimal mark with --decimal "," or --decimal "."`))
	}
	commas := decimalComma
	if s.commaIsDecimal {
		commas |= doubtfulComma
	}
	if t.seen.has(commas) && (t.seen.has(digitList) || m.separator == ',' && !t.isMostly(commas)) {
		example := t.example(commas)
		return s, orText(example, example.refuse(file, `may be a list, or a number with a decimal comma; for a number, give --decimal ","`))
	}
	return s, nil
}

// markOf asks the nearest witness: the column, then its file, then other loads.
// One that has both marks leaves the doubt.
func (m marks) markOf(t *tally) byte {
	if t.seen.has(fitsPoint | fitsComma) {
		return t.seen.mark()
	}
	// Between commas or tabs 12.500 is what it says, unless the file itself casts doubt on that.
	if (m.separator == ',' || m.separator == '\t') && !t.seen.has(doubtfulComma) {
		if m.file.mark() == ',' {
			return 0
		}
		return '.'
	}
	if m.file.has(fitsPoint | fitsComma) {
		return m.file.mark()
	}
	return m.elsewhere
}

func orText(example sighting, err *fault.Error) error {
	return err.Hint("if the column does not hold numbers, %s keeps it as it is", columnFlag("text", example.column))
}
