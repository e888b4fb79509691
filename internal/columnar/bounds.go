package columnar

import (
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
)

// boundBytes is about the length to which a text is cut in the statistics.
const boundBytes = 256

// shortBoundsType is a type of text whose pages give short bounds. parquet-go would hold
// the least and the greatest value of every page in memory until the file ends, and put
// those of each row group in the footer, however long they are. Its SkipPageBounds
// is no help: the page index then says that all values are empty.
type shortBoundsType struct{ parquet.Type }

func (t shortBoundsType) NewColumnBuffer(column, values int) parquet.ColumnBuffer {
	return shortBoundsBuffer{t.Type.NewColumnBuffer(column, values)}
}

type shortBoundsBuffer struct{ parquet.ColumnBuffer }

func (b shortBoundsBuffer) Page() parquet.Page { return shortBoundsPage{b.ColumnBuffer.Page()} }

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
