// Package grid is the form in which the readers of typed formats hand on their rows.
//
// A row is its cells, each followed by [CellEnd]. A cell is a value in canonical
// JSON, nothing if it is empty, [NotAvailable], or what [AppendUnreadable] wrote.
package grid

import (
	"archive/zip"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"asof/internal/doc"
	"asof/internal/fault"
)

// Rows reads one table.
type Rows interface {
	// AppendRow appends the next row and returns its number, or [io.EOF].
	AppendRow(dst []byte) (_ []byte, line int, err error)
}

// Canonical JSON has no control characters, so these two need no escapes.
const (
	CellEnd        = '\t'
	UnreadableMark = '\x01'
)

// NotAvailable is NaN or #N/A: an empty cell that the summary counts. To [doc.Value] it is null.
const NotAvailable = "nan"

// AppendUnreadable appends a cell that spoils its row, unless its column is ignored.
func AppendUnreadable(dst []byte, reason string) []byte {
	return doc.AppendText(append(dst, UnreadableMark), reason)
}

// Unreadable returns the reason that [AppendUnreadable] was given, if it wrote the cell.
func Unreadable(cell string) (reason string, ok bool) {
	text, ok := strings.CutPrefix(cell, string(UnreadableMark))
	return doc.Value(text).Plain(), ok
}

// AppendText appends text that may be invalid.
func AppendText(dst []byte, text string) []byte {
	if !utf8.ValidString(text) {
		return AppendUnreadable(dst, "the text is not UTF-8")
	}
	return doc.AppendText(dst, text)
}

// AppendBytes appends binary data, as text in hexadecimal.
func AppendBytes(dst, data []byte) []byte {
	return append(hex.AppendEncode(append(dst, '"'), data), '"')
}

// SpellClock spells the time since the epoch in hours, minutes and seconds, so that the end of a day is 24:00:00.
func SpellClock(t time.Time) string {
	return fmt.Sprintf("%02d:%s", t.Unix()/3600, t.UTC().Format("04:05.999999999"))
}

// AppendFloat appends the shortest number that gives a float of 32 or 64 bits back.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, NotAvailable...)
	case math.IsInf(f, +1):
		return doc.AppendText(dst, "Infinity")
	case math.IsInf(f, -1):
		return doc.AppendText(dst, "-Infinity")
	}
	return jsontext.AppendFloat(dst, f, bits)
}

// A small archive can unpack to any size. These bound what is streamed, and what is kept in memory.
const (
	MaxUnpacked = 4 << 30
	MaxInMemory = 1 << 30
)

// OpenMember opens a file in a zip archive. Reading fails if it is longer than it says.
func OpenMember(member *zip.File, limit uint64) (io.ReadCloser, error) {
	const encrypted = 1
	switch {
	case member.Flags&encrypted != 0:
		return nil, fault.New(fault.Invalid, "%s is encrypted", fault.Quote(member.Name)).Hint("unpack it first")
	case member.UncompressedSize64 > limit:
		return nil, fault.New(fault.Invalid, "%s unpacks past the limit of %d GiB", fault.Quote(member.Name), limit>>30).
			Hint("CSV and JSON Lines have no such limit as a file of their own, or through a pipe")
	}
	return member.Open()
}
