package source

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	textunicode "golang.org/x/text/encoding/unicode"

	"asof/internal/fault"
	"asof/internal/instant"
)

// dialect is a [Dialect] that has been checked. Its zero bytes and clues are
// those that a file has to show for itself.
type dialect struct {
	encoding           encoding.Encoding
	separator, decimal byte
	dateOrder          clues
	ragged             bool
	text, null         []string
	zone               instant.Zone
}

func (d Dialect) check() (*dialect, error) {
	checked := &dialect{ragged: d.Ragged, text: d.Text, null: d.Null, zone: d.Zone}
	var err error
	if checked.encoding, err = encodingNamed(d.Encoding); err != nil {
		return nil, err
	}
	if checked.separator, err = separatorNamed(d.Separator); err != nil {
		return nil, err
	}
	switch strings.ToLower(d.Decimal) {
	case "":
	case ".", "point":
		checked.decimal = '.'
	case ",", "comma":
		checked.decimal = ','
	default:
		return nil, invalid(`--decimal is "." or ",", not %s`, fault.Quote(d.Decimal))
	}
	switch strings.ToLower(d.DateOrder) {
	case "":
	case "dmy":
		checked.dateOrder = dayFirst
	case "mdy":
		checked.dateOrder = monthFirst
	default:
		return nil, invalid("--date-order is dmy or mdy, not %s", fault.Quote(d.DateOrder))
	}
	return checked, nil
}

// encodingNamed returns no decoder for UTF-8, as the library's own would replace
// the invalid bytes that checkText has to find.
func encodingNamed(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	named, err := htmlindex.Get(name)
	if err != nil {
		named, err = htmlindex.Get(strings.ReplaceAll(name, "-", "")) // as in latin-1
	}
	switch {
	case err != nil:
		return nil, invalid("unknown --encoding %s", fault.Quote(name)).
			Hint("encodings have names such as utf-8, windows-1252, iso-8859-2, macintosh, shift_jis and utf-16le")
	case named == textunicode.UTF8:
		return encoding.Nop, nil
	}
	return named, nil
}

func separatorNamed(name string) (byte, error) {
	switch {
	case name == "":
		return 0, nil
	case name == `\t` || strings.EqualFold(name, "tab"):
		return '\t', nil
	case len(name) == 1 && canSeparate(name[0]):
		return name[0], nil
	}
	return 0, invalid(`--separator is "tab" or one ASCII character such as ";", not %s`, fault.Quote(name))
}

func canSeparate(c byte) bool {
	return 0 < c && c <= unicode.MaxASCII && c != '"' && !isLineEnd(c) && !isDigit(c) && !isLetter(c)
}

// given returns what the flags settle before a file is read.
func (d *dialect) given() clues {
	switch d.decimal {
	case '.':
		return d.dateOrder | decimalPoint | groupingComma
	case ',':
		return d.dateOrder | decimalComma | groupingPoint
	}
	return d.dateOrder
}

// isEmpty reports whether a cell says nothing.
func (d *dialect) isEmpty(cell string) bool { return cell == "" || slices.Contains(d.null, cell) }
