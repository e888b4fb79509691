package load

import (
	"cmp"
	"encoding/binary"

	"asof/internal/doc"
	"asof/internal/extsort"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/timeline"
)

// sortedRows holds the rows of an import by id, in bounded memory.
type sortedRows struct {
	sorter           extsort.Sorter
	count            int64
	shapes           doc.ShapeTable
	key, record      []byte
	hasRecordedUntil bool
	hasExported      bool
	hasLabels        bool // set from the start
}

// The layout of a record: flags, valid and recorded time, file and line; then
// any period end; any exported time, or in a table any recorded until; in a load with labels, the row's; and the data.
const (
	validOffset, recordedOffset, fileOffset, lineOffset, restOffset = 1, 9, 17, 21, 25

	kindMask, isUntyped, hasPeriod, hasOtherTime, unitShift = 0b11, 1 << 2, 1 << 3, 1 << 4, 5
)

func (s *sortedRows) add(r *source.Row) error {
	flags := byte(r.Kind) | byte(r.EndUnit)<<unitShift
	if r.Untyped {
		flags |= isUntyped
	}
	if r.PeriodEnd != instant.None {
		flags |= hasPeriod
	}
	other := cmp.Or(r.Exported, r.RecordedUntil) // a row that has one lacks the other
	if other != instant.None {
		flags |= hasOtherTime
	}
	b := binary.LittleEndian.AppendUint64(append(s.record[:0], flags), uint64(r.Valid))
	b = binary.LittleEndian.AppendUint64(b, uint64(r.Recorded))
	b = binary.LittleEndian.AppendUint32(b, uint32(r.Origin.File))
	b = binary.LittleEndian.AppendUint32(b, uint32(r.Origin.Line))
	if r.PeriodEnd != instant.None {
		b = binary.LittleEndian.AppendUint64(b, uint64(r.PeriodEnd))
	}
	if other != instant.None {
		b = binary.LittleEndian.AppendUint64(b, uint64(other))
	}
	if s.hasLabels {
		b = append(binary.LittleEndian.AppendUint16(b, uint16(len(r.Origin.Label))), r.Origin.Label...)
	}
	s.hasRecordedUntil = s.hasRecordedUntil || r.RecordedUntil != instant.None
	s.hasExported = s.hasExported || r.Exported != instant.None
	s.key, s.record = append(s.key[:0], r.ID...), s.shapes.AppendObject(b, r.Data)
	s.count++
	return s.sorter.Add(s.key, s.record)
}

func timeAt(record string, offset int) instant.Time {
	return instant.Time(binary.LittleEndian.Uint64([]byte(record[offset : offset+8])))
}

func (s *sortedRows) decode(r *timeline.Row, record string) {
	flags, rest := record[0], record[restOffset:]
	*r = timeline.Row{Valid: timeAt(record, validOffset), Recorded: timeAt(record, recordedOffset), Untyped: flags&isUntyped != 0, EndUnit: instant.Unit(flags >> unitShift)}
	r.HasRecorded, r.Change.Kind = r.Recorded != instant.None, timeline.Kind(flags&kindMask)
	r.Origin.File = int(binary.LittleEndian.Uint32([]byte(record[fileOffset:lineOffset])))
	r.Origin.Line = int(binary.LittleEndian.Uint32([]byte(record[lineOffset:restOffset])))
	if flags&hasPeriod != 0 {
		r.Change.PeriodEnd, rest = timeAt(rest, 0), rest[8:]
	}
	switch {
	case flags&hasOtherTime != 0 && s.hasRecordedUntil:
		r.RecordedUntil, rest = timeAt(rest, 0), rest[8:]
	case flags&hasOtherTime != 0:
		r.Exported, rest = timeAt(rest, 0), rest[8:]
	case s.hasRecordedUntil: // as JSON leaves out what is empty
		r.RecordedUntil = instant.Forever
	}
	if s.hasLabels {
		end := 2 + int(binary.LittleEndian.Uint16([]byte(rest[:2])))
		r.Origin.Label, rest = timeline.Label(rest[2:end]), rest[end:]
	}
	r.Change.Data = s.shapes.Object(rest)
}
