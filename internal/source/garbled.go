package source

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/unicode/norm"
)

// systemEncodings are those in which a spreadsheet opens CSV, unless it is told otherwise.
var systemEncodings = []encoding.Encoding{
	charmap.Windows1252, charmap.Windows1250, charmap.Windows1251, charmap.Windows1253, charmap.Windows1254,
	charmap.Windows1255, charmap.Windows1256, charmap.Windows1257, charmap.Windows1258, charmap.Windows874,
	charmap.ISO8859_1, charmap.Macintosh, japanese.ShiftJIS, korean.EUCKR, simplifiedchinese.GBK, traditionalchinese.Big5,
}

// IsGarbled reports whether a text is what is left of another that was opened in the wrong encoding,
// as ZoÃ« is of Zoë, or saved in one that lacks some of its characters.
func IsGarbled(was, is string) bool {
	switch {
	case was == is || is == "":
		return false
	case looksMisread(is) && !looksMisread(was): // whether or not it was edited as well
		return true
	case !MayGarble(was):
		return false
	}
	rest := legible(is)
	return hasLost(was, is) || norm.NFKC.String(was) == is || slices.ContainsFunc(systemEncodings, func(e encoding.Encoding) bool {
		misread, err := e.NewDecoder().String(was)
		return err == nil && misread != was && legible(misread) == rest
	})
}

// looksMisread reports whether a text is UTF-8 that was read as windows-1252, the most common of those.
func looksMisread(text string) bool {
	bytes := make([]byte, 0, len(text))
	for _, r := range text {
		b, isInPage := charmap.Windows1252.EncodeRune(r)
		if !isInPage && !standsForByte(r) {
			return false
		} else if !isInPage {
			b = byte(r)
		}
		bytes = append(bytes, b)
	}
	const acuteE = 0xC9 // JOSÉ’S would pass, for a phonetic sign
	return len(bytes) < len(text) && utf8.Valid(bytes) && !slices.Contains(bytes, acuteE)
}

// standsForByte knows what programs put for a byte that an encoding leaves undefined. LibreOffice takes private characters.
func standsForByte(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Co, r) }

// MayGarble reports whether a text has characters that depend on its encoding.
func MayGarble(text string) bool { return strings.ContainsFunc(text, isUnusual) }

func isUnusual(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\r' }

// legible leaves out all that programs put for a byte that they cannot read.
func legible(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '?' || r == unicode.ReplacementChar || standsForByte(r) {
			return -1
		}
		return r
	}, text)
}

// hasLost reports whether a text is another in which unusual characters have become question marks, or control characters have gone.
func hasLost(was, is string) bool {
	for _, r := range was {
		rest, isKept := strings.CutPrefix(is, string(r))
		switch {
		case isKept:
			is = rest
		case isUnusual(r) && strings.HasPrefix(is, "?"):
			is = is[1:]
		case !isUnusual(r) || !unicode.IsControl(r):
			return false
		}
	}
	return is == ""
}
