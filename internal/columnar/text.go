package columnar

import (
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
)

// boundBytes is about the length to which a text is cut in the statistics.
const boundBytes = 256

// textType wraps a type of text, so that long values do not stay in parquet-go's memory.
type textType struct{ parquet.Type }

func (t textType) NewColumnBuffer(column, values int) parquet.ColumnBuffer {
	return &textBuffer{t.Type.NewColumnBuffer(column, values), t.Type, column}
}

// textBuffer gathers the values of one page at a time.
type textBuffer struct {
	parquet.ColumnBuffer
	unwrapped parquet.Type
	column    int
}

func (b *textBuffer) Page() parquet.Page { return shortBoundsPage{b.ColumnBuffer.Page()} }

// Reset takes a new buffer, since each column would otherwise keep room for its longest value.
func (b *textBuffer) Reset() {
	b.ColumnBuffer.Reset()
	b.ColumnBuffer = b.unwrapped.NewColumnBuffer(b.column, 0)
}

// shortBoundsPage gives short bounds. parquet-go holds those of every page until the file
// ends, and puts those of each row group in the footer, however long they are. Its
// SkipPageBounds is no help: the page index then says that all values are empty.
type shortBoundsPage struct{ parquet.Page }

func (p shortBoundsPage) Bounds() (least, greatest parquet.Value, ok bool) {
	least, greatest, ok = p.Page.Bounds()
	return shorten(least, ""), shorten(greatest, string(utf8.MaxRune)), ok
}

// shorten replaces the end of a long text. The result sorts before the text if the
// ending is empty, and after it if the ending is the last character of Unicode.
func shorten(bound parquet.Value, ending string) parquet.Value {
	text := string(bound.ByteArray())
	for i, r := range text {
		if i >= boundBytes && r != utf8.MaxRune {
			return parquet.ByteArrayValue([]byte(text[:i] + ending))
		}
	}
	return bound
}
