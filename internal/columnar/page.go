package columnar

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// longestBound keeps long texts out of the statistics, which every reader loads.
const longestBound = 256

// page is some rows of one column, ready for the file.
type page struct {
	data      []byte // header and compressed body
	plainSize int    // of the same before compression
	nulls     int
	bounds    []byte // the least value and the greatest; nil if all are null or either is too long
}

// pageBuilder gathers the values of a page. A null costs it nothing.
type pageBuilder struct {
	plain []byte
	rows  []int32 // the row of each value
	last  int     // where the last value starts in plain
}

// begin notes that what is appended to plain next is the value of a row.
func (b *pageBuilder) begin(row int) {
	b.rows, b.last = append(b.rows, int32(row)), len(b.plain)
}

// repeat gives a row the last value again.
func (b *pageBuilder) repeat(row int) {
	value := b.plain[b.last:]
	b.begin(row)
	b.plain = append(b.plain, value...)
}

// reset empties b. It frees buffers that are past their share of memory and were
// little used, or else each column would hold on to the most it ever needed.
func (b *pageBuilder) reset(share int) {
	if cap(b.plain) > max(share, 4*len(b.plain)) {
		*b = pageBuilder{}
	}
	b.plain, b.rows = b.plain[:0], b.rows[:0]
}

// sealer turns gathered values into pages, reusing its buffers.
type sealer struct{ present, levels, body, compressed []byte }

// seal returns the page for b, whose values it may overwrite.
func (s *sealer) seal(b *pageBuilder, k *kind, rows int) (page, error) {
	p := page{nulls: rows - len(b.rows)}
	values := b.plain
	if len(values) > 0 {
		if least, greatest := k.extremes(values); max(len(least), len(greatest)) <= lengthSize+longestBound {
			p.bounds = slices.Concat(least, greatest)
		}
	}
	if k.physical == format.Boolean {
		values = packBools(values)
	}
	if err := s.encodeLevels(b.rows, rows); err != nil {
		return page{}, err
	}
	s.body = binary.LittleEndian.AppendUint32(s.body[:0], uint32(len(s.levels)))
	s.body = append(append(s.body, s.levels...), values...)
	s.compressed = s2.EncodeSnappy(s.compressed[:cap(s.compressed)], s.body)

	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type:                 format.DataPage,
		UncompressedPageSize: int32(len(s.body)),
		CompressedPageSize:   int32(len(s.compressed)),
		CRC:                  int32(crc32.ChecksumIEEE(s.compressed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues:               int32(rows),
			Encoding:                format.Plain,
			DefinitionLevelEncoding: format.RLE,
			RepetitionLevelEncoding: format.RLE,
			Statistics:              format.Statistics{NullCount: int64(p.nulls)},
		}),
	})
	p.data, p.plainSize = slices.Concat(header, s.compressed), len(header)+len(s.body)
	return p, err
}

// encodeLevels sets s.levels to the definition levels, which say which rows have a value.
func (s *sealer) encodeLevels(filled []int32, rows int) (err error) {
	s.present = append(s.present[:0], make([]byte, rows)...)
	for _, row := range filled {
		s.present[row] = 1
	}
	s.levels, err = (&rle.Encoding{BitWidth: 1}).EncodeLevels(s.levels, s.present)
	return err
}
