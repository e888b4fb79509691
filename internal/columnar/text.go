package columnar

import (
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
)

// boundBytes is about the length to which a text is cut in the statistics.
const boundBytes = 256

// textBounds enclose the texts of a page, and are short. parquet-go's own would compare every
// repeat of a text, stay in memory until the file ends, and go in the footer however long
// they are. Its SkipPageBounds is no help: the page index then says that all values are empty.
type textBounds struct {
	least, greatest []byte
	isSet           bool
}

func (b *textBounds) add(text []byte) {
	if !b.isSet || string(text) < string(b.least) {
		b.least = appendShort(b.least[:0], text, "")
	}
	if !b.isSet || string(text) > string(b.greatest) {
		b.greatest = appendShort(b.greatest[:0], text, string(utf8.MaxRune))
	}
	b.isSet = true
}

// appendShort replaces the end of a long text. The result sorts before the text if the
// ending is empty, and after it if the ending is the last character of Unicode.
func appendShort(dst, text []byte, ending string) []byte {
	for i := boundBytes; i < len(text); i++ {
		if r, _ := utf8.DecodeRune(text[i:]); utf8.RuneStart(text[i]) && r != utf8.MaxRune {
			return append(append(dst, text[:i]...), ending...)
		}
	}
	return append(dst, text...)
}

// textType wraps a type of text, to give its pages the bounds that a pageWriter keeps.
type textType struct {
	parquet.Type
	pages *pageWriter
}

func (t textType) NewColumnBuffer(column, values int) parquet.ColumnBuffer {
	return &textBuffer{t.Type.NewColumnBuffer(column, values), t, column}
}

// textBuffer gathers the values of one page at a time.
type textBuffer struct {
	parquet.ColumnBuffer
	textType textType
	column   int
}

func (b *textBuffer) Page() parquet.Page {
	return textPage{b.ColumnBuffer.Page(), b.textType.pages.bounds}
}

// Reset takes a new buffer after a long value, since each column would otherwise keep room for its longest.
func (b *textBuffer) Reset() {
	pages, size := b.textType.pages, b.Size()
	b.ColumnBuffer.Reset()
	pages.bounds = textBounds{}
	if size > 2*int64(pages.maxBytes) {
		b.ColumnBuffer = b.textType.Type.NewColumnBuffer(b.column, 0)
	}
}

type textPage struct {
	parquet.Page
	bounds textBounds
}

func (p textPage) Bounds() (least, greatest parquet.Value, ok bool) {
	return parquet.ByteArrayValue(p.bounds.least), parquet.ByteArrayValue(p.bounds.greatest), p.bounds.isSet
}
