package source

import (
	"net/netip"
	"strings"

	"asof/internal/doc"
)

// traits is a set of things that the spelling of a cell shows.
type traits uint32

const (
	// A cell is one of these.
	otherText traits = 1 << iota
	boolean
	missingWord // NA
	number

	// Text may be:
	lettersAndDigits // ab12cd34
	digitList        // 1,2,3

	// A boolean may be:
	capitalised // True

	// A number may have:
	notJSON       // any spelling but JSON's
	leadingZero   // 01234
	bareExponent  // 713752e1
	minusSign     // -5
	plusSign      // +5
	spacedGroups  // 612 345 678
	decimalPoint  // 12.5
	decimalComma  // 12,5
	commaGroups   // 1,234.5 or 1,234,567
	pointGroups   // 1.234,5 or 1.234.567
	doubtfulPoint // 1.234
	doubtfulComma // 1,234

	// A date in a time column may have:
	dayFirst     // 13-1-2024
	monthFirst   // 1/13/2024
	doubtfulDate // 1-3-2024

	traitCount = iota

	fitsPoint = decimalPoint | commaGroups // only 1,234.5
	fitsComma = decimalComma | pointGroups // only 1.234,5
	doubtful  = doubtfulPoint | doubtfulComma
)

// has reports whether t has any of the traits.
func (t traits) has(some traits) bool { return t&some != 0 }

// traitsOf looks at a cell that is not empty.
func traitsOf(cell string) traits {
	if isLetter(cell[0]) {
		return wordTraits(cell)
	}
	if _, rest := cutWhile(cell, isDigit); rest == "" && cell[0] != '0' { // as most numbers are
		return number
	}
	trimmed := strings.TrimSpace(cell)
	t := numberTraits(trimmed)
	switch {
	case t == 0 && isMissingWord(trimmed):
		return missingWord
	case t == 0:
		return textTraits(trimmed)
	case len(trimmed) < len(cell):
		return t | notJSON
	}
	return t
}

func wordTraits(cell string) traits {
	switch {
	case cell[0]|0x20 == 'n' && isMissingWord(strings.TrimSpace(cell)):
		return missingWord
	case len(cell) == len(doc.True) && strings.EqualFold(cell, string(doc.True)),
		len(cell) == len(doc.False) && strings.EqualFold(cell, string(doc.False)):
		if cell != string(doc.True) && cell != string(doc.False) {
			return boolean | capitalised
		}
		return boolean
	}
	return textTraits(cell)
}

// isMissingWord knows how R, spreadsheets, databases and data frames write no value. A cell of spaces comes as "".
func isMissingWord(word string) bool {
	switch word {
	case "NA", "N/A", "#N/A", "NULL", "NaN", `\N`, "n/a", "":
		return true
	}
	return false
}

// The sorts of byte that matter to the traits of text.
const (
	digitByte = 1 << iota
	letterByte
	commaByte
	otherByte // which is none of those, nor - or _
)

var byteSorts = func() (sorts [256]uint8) {
	for c := range sorts {
		switch {
		case isDigit(byte(c)):
			sorts[c] = digitByte
		case isLetter(byte(c)):
			sorts[c] = letterByte
		case c == ',':
			sorts[c] = commaByte
		case c != '-' && c != '_':
			sorts[c] = otherByte
		}
	}
	return sorts
}()

func textTraits(cell string) traits {
	var seen uint8
	for i := range len(cell) {
		seen |= byteSorts[cell[i]]
		switch {
		case seen >= otherByte:
			return otherText
		case seen&(digitByte|letterByte) == digitByte|letterByte:
			return otherText | lettersAndDigits
		}
	}
	if seen&commaByte != 0 && isDigit(cell[len(cell)-1]) {
		return otherText | digitList
	}
	return otherText
}

// numberTraits returns none for text that is no number under either decimal mark.
func numberTraits(text string) traits {
	t, unsigned := cutSign(text)
	lead, rest := cutWhile(unsigned, isDigit)
	switch {
	case lead == "" && !strings.HasPrefix(rest, "."):
		return 0
	case lead == "":
		t |= notJSON
	case lead[0] == '0' && len(lead) > 1:
		t |= leadingZero | notJSON
	case lead[0] != '0' && len(lead) <= 3 && rest != "":
		if grouped, ok := groupTraits(rest); ok {
			if grouped.has(pointGroups) && isAddress(text) {
				return 0
			}
			if len(lead) < 3 { // 12 500 is no phone number
				grouped &^= spacedGroups
			}
			return t | number | grouped
		}
	}
	fraction, rest := cutFraction(rest)
	switch {
	case rest == "":
	case !isExponent(rest):
		return 0
	case fraction == 0 && !t.has(minusSign|plusSign) && isDigit(rest[1]):
		t |= bareExponent
	}
	return t | number | fraction
}

// isAddress keeps 192.168.100.200 from passing for a number.
func isAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

func cutSign(text string) (t traits, unsigned string) {
	switch {
	case strings.HasPrefix(text, "-"):
		return minusSign, text[1:]
	case strings.HasPrefix(text, "+"):
		return plusSign | notJSON, text[1:]
	case strings.HasPrefix(text, "−"):
		return minusSign | notJSON, text[len("−"):]
	}
	return 0, text
}

// cutFraction takes a decimal mark and its digits off the start of text, if they are there.
func cutFraction(text string) (t traits, rest string) {
	if len(text) < 2 || !isMark(text[0]) || !isDigit(text[1]) {
		return 0, text
	}
	_, rest = cutWhile(text[1:], isDigit)
	if text[0] == ',' {
		return decimalComma | notJSON, rest
	}
	return decimalPoint, rest
}

func isMark(c byte) bool { return c == '.' || c == ',' }

func isExponent(text string) bool { return text[0]|0x20 == 'e' && doc.IsNumber("0"+text) }

// groupTraits looks at what follows a number's first digits, and reports whether
// it is groups of three, all after the same mark, and perhaps a fraction.
func groupTraits(text string) (t traits, ok bool) {
	mark, _ := cutWhile(text, func(c byte) bool { return !isDigit(c) })
	groups := 0
	for len(text) >= len(mark)+3 && strings.HasPrefix(text, mark) {
		digits, rest := cutWhile(text[len(mark):], isDigit)
		if len(digits) != 3 {
			break
		}
		groups, text = groups+1, rest
	}
	if groups == 0 {
		return 0, false
	}
	t, text = cutFraction(text)
	isDoubtful := groups == 1 && t == 0
	switch {
	case mark == "." && isDoubtful:
		t = doubtfulPoint
	case mark == "," && isDoubtful:
		t = doubtfulComma | notJSON
	case mark == ".":
		t |= pointGroups | notJSON
	case mark == ",":
		t |= commaGroups | notJSON
	case mark == " ":
		t |= spacedGroups | notJSON
	case mark == "\u00a0", mark == "\u202f", mark == "'", mark == "’":
		t |= notJSON
	default:
		return 0, false
	}
	groupsByItsDecimalMark := t.has(fitsPoint) && t.has(fitsComma) // 1.234.5
	return t, text == "" && !groupsByItsDecimalMark
}

// appendNumber appends, as JSON, a cell that has the traits of a number.
// commaIsDecimal counts only where the cell leaves that in doubt.
func appendNumber(dst []byte, cell string, t traits, commaIsDecimal bool) []byte {
	mark := byte('.')
	if t.has(fitsComma) || t.has(doubtful) && commaIsDecimal {
		mark = ','
	}
	if mark == '.' && !t.has(notJSON) {
		return append(dst, cell...)
	}
	if t.has(minusSign) {
		dst = append(dst, '-')
	}
	_, unsigned := cutSign(strings.TrimSpace(cell))
	unsigned = strings.TrimLeft(unsigned, "0")
	if unsigned == "" || !isDigit(unsigned[0]) {
		dst = append(dst, '0')
	}
	for i := range len(unsigned) {
		switch c := unsigned[i]; {
		case c == mark:
			dst = append(dst, '.')
		case c|0x20 == 'e':
			return append(dst, unsigned[i:]...)
		case isDigit(c):
			dst = append(dst, c)
		}
	}
	return dst
}
