package xlsx

import (
	"encoding/xml"
	"strconv"
	"strings"
	"unicode/utf16"

	"asof/internal/source/internal/grid"
)

// children calls visit for each element in the one that has just started, and
// takes its end. visit must take the end of the element that it is given.
func children(d *xml.Decoder, visit func(xml.StartElement) error) error {
	for {
		token, err := d.RawToken()
		if err != nil {
			return unexpected(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if err := visit(token); err != nil {
				return err
			}
		case xml.EndElement:
			return nil
		}
	}
}

// advanceTo reads on until an element with the name has started.
func advanceTo(d *xml.Decoder, name string) error {
	for {
		token, err := d.RawToken()
		if err != nil {
			return unexpected(err)
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == name {
			return nil
		}
	}
}

// appendText reads to the end of the element that has just started. It appends the text
// that lies in a t or a v, which leaves out formulas, and the readings of Japanese words in rPh.
func appendText(dst []byte, d *xml.Decoder, seen func(element string)) ([]byte, error) {
	isText, isReading := false, false
	for depth := 1; depth > 0; {
		token, err := d.RawToken()
		if err != nil {
			return dst, unexpected(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			depth, isText, isReading = depth+1, name == "t" || name == "v", isReading || name == "rPh"
			seen(name)
		case xml.EndElement:
			depth, isText, isReading = depth-1, false, isReading && token.Name.Local != "rPh"
		case xml.CharData:
			if isText && !isReading {
				dst = append(dst, token...)
			}
		}
	}
	return dst, nil
}

func skip(d *xml.Decoder) error {
	_, err := appendText(nil, d, func(string) {})
	return err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (w *Workbook) readStrings(d *xml.Decoder) error {
	if err := advanceTo(d, "sst"); err != nil {
		return err
	}
	var text, cell []byte
	return children(d, func(xml.StartElement) (err error) {
		text, err = appendText(text[:0], d, func(string) {})
		cell = appendTextCell(cell[:0], string(text))
		w.strings = append(w.strings, string(cell))
		return err
	})
}

// appendTextCell takes empty text for an empty cell, as a sheet shows no difference.
func appendTextCell(dst []byte, text string) []byte {
	if text == "" {
		return dst
	}
	return grid.AppendText(dst, unescape(text))
}

// unescape restores the characters that XML cannot hold, which are written as _x000D_.
func unescape(text string) string {
	const escapeLength = len("_x000D_")
	if !strings.Contains(text, "_x") {
		return text
	}
	var units []uint16
	next := 0
	for at, r := range text {
		if at < next {
			continue
		}
		if rest := text[at:]; len(rest) >= escapeLength && strings.HasPrefix(rest, "_x") && rest[escapeLength-1] == '_' {
			if unit, err := strconv.ParseUint(rest[2:escapeLength-1], 16, 16); err == nil {
				units, next = append(units, uint16(unit)), at+escapeLength
				continue
			}
		}
		units = utf16.AppendRune(units, r)
	}
	return string(utf16.Decode(units))
}
