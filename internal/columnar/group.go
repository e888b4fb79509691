package columnar

import "github.com/parquet-go/parquet-go/format"

// rowGroup holds stripes until there are enough to write, column by column.
type rowGroup struct {
	rows, size int64
	chunks     []chunk
}

func newRowGroup(fields []field) rowGroup {
	chunks := make([]chunk, len(fields))
	for i := range chunks {
		chunks[i].field = &fields[i]
	}
	return rowGroup{chunks: chunks}
}

func (g *rowGroup) add(s stripe) {
	g.rows += int64(s.rows)
	for i, p := range s.pages {
		g.size += int64(len(p.data))
		g.chunks[i].add(p, s.rows)
	}
}

// chunk is one column of a row group.
type chunk struct {
	field           *field
	pages           [][]byte
	size, plainSize int64
	nulls           int64
	bounds          []byte // those of all the pages
	unbounded       bool   // a page has values but no bounds
}

func (c *chunk) add(p page, rows int) {
	c.pages = append(c.pages, p.data)
	c.size += int64(len(p.data))
	c.plainSize += int64(p.plainSize)
	c.nulls += int64(p.nulls)
	c.bounds = append(c.bounds, p.bounds...)
	c.unbounded = c.unbounded || p.bounds == nil && p.nulls < rows
}

// describe returns what the footer says of the chunk, if it is written at offset.
func (c *chunk) describe(rows, offset int64) format.ColumnChunk {
	return format.ColumnChunk{MetaData: format.ColumnMetaData{
		Type:                  c.field.kind.physical,
		Encoding:              []format.Encoding{format.Plain, format.RLE},
		PathInSchema:          []string{c.field.name},
		Codec:                 format.Snappy,
		NumValues:             rows,
		TotalUncompressedSize: c.plainSize,
		TotalCompressedSize:   c.size,
		DataPageOffset:        offset,
		Statistics:            c.statistics(),
	}}
}

func (c *chunk) statistics() format.Statistics {
	s := format.Statistics{NullCount: c.nulls}
	if c.unbounded || len(c.bounds) == 0 {
		return s
	}
	s.MinValue, s.MaxValue = c.field.kind.extremes(c.bounds)
	if c.field.kind.physical == format.ByteArray {
		s.MinValue, s.MaxValue = s.MinValue[lengthSize:], s.MaxValue[lengthSize:]
	}
	return s
}
