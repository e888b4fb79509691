package source

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	textunicode "golang.org/x/text/encoding/unicode"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/jq"
)

// Dialect holds what a file cannot say for itself.
type Dialect struct {
	Table      string       // the sheet, table, member or list, in a file that has several
	JQ         string       // a program that makes rows of each record
	Encoding   string       // of a file without a byte order mark; default UTF-8
	Separator  string       // one character, or "tab"
	Decimal    string       // "." or ","
	DateOrder  string       // "dmy" or "mdy"
	TimeFormat string       // a strftime pattern, "unix" or "unix-ms"
	Quote      string       // "double" or "none"; without either, a tab file that leaves it in doubt is refused
	HeaderRow  int          // the line of the header; 0 to look for it
	SkipFooter string       // how many last rows are no data; without it, a footer is refused
	Ragged     bool         // rows may be shorter or longer than the header
	Text       []string     // columns whose cells are never numbers or booleans
	Null       []string     // words that count as an empty cell
	Zone       instant.Zone // of times without an offset
	HasZone    bool         // Zone was asked for, so a file that names another is refused

	// check fills these. What stays zero is for a file to show.
	encoding           encoding.Encoding
	separator, decimal byte
	dateOrder          traits
	timePattern        *instant.Pattern
	footerRows         int
	program            *jq.Program
}

func (d *Dialect) check() (err error) {
	if d.encoding, err = encodingNamed(d.Encoding); err != nil {
		return err
	}
	if d.separator, err = separatorNamed(d.Separator); err != nil {
		return err
	}
	if d.JQ != "" {
		if d.program, err = jq.Compile(d.JQ); err != nil {
			return err
		}
	}
	if d.TimeFormat != "" {
		if d.timePattern, err = instant.NewPattern(d.TimeFormat); err != nil {
			return invalid("--time-format: %w", err)
		}
	}
	d.decimal = decimalNamed(d.Decimal)
	d.dateOrder = map[string]traits{"dmy": dayFirst, "mdy": monthFirst}[strings.ToLower(d.DateOrder)]
	d.footerRows, err = strconv.Atoi(cmp.Or(d.SkipFooter, "0"))
	switch {
	case d.Decimal != "" && d.decimal == 0:
		return invalid(`--decimal is "." or ",", not %s`, fault.Quote(d.Decimal))
	case d.DateOrder != "" && d.dateOrder == 0:
		return invalid("--date-order is dmy or mdy, not %s", fault.Quote(d.DateOrder))
	case !slices.Contains([]string{"", quoteDouble, `"`, quoteNone}, d.Quote):
		return invalid("--quote is double or none, not %s", fault.Quote(d.Quote))
	case d.HeaderRow < 0:
		return invalid("--header-row takes the number of a line, not %d", d.HeaderRow)
	case err != nil || d.footerRows < 0:
		return invalid("--skip-footer takes a number of rows, not %s", fault.Quote(d.SkipFooter))
	}
	return nil
}

// The values of [Dialect.Quote].
const (
	quoteDouble = "double"
	quoteNone   = "none"
)

// decimalNamed returns a decimal mark, or 0.
func decimalNamed(name string) byte {
	return map[string]byte{".": '.', "point": '.', ",": ',', "comma": ','}[strings.ToLower(name)]
}

// encodingNamed returns no decoder for UTF-8, as the library's own would replace
// the invalid bytes that [decoded.check] has to find.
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

// isEmpty reports whether a cell says nothing.
func (d *Dialect) isEmpty(cell string) bool {
	return cell == "" || len(d.Null) > 0 && (slices.Contains(d.Null, cell) || slices.Contains(d.Null, strings.TrimSpace(cell)))
}
