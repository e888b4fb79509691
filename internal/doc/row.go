package doc

import "encoding/binary"

// Cell is a value in a row of output. A row lists its cells by rising column,
// and leaves out those that are missing.
type Cell struct {
	Column int
	Value  Value
}

// AppendRow appends a row in a form that [CutRow] reads, to set it aside.
func AppendRow(dst []byte, row []Cell) []byte {
	dst = binary.LittleEndian.AppendUint16(dst, uint16(len(row)))
	for _, cell := range row {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(cell.Column))
		dst = binary.LittleEndian.AppendUint32(dst, uint32(len(cell.Value)))
		dst = append(dst, cell.Value...)
	}
	return dst
}

// CutRow appends the cells of the first row in text, and returns the rows after it.
func CutRow(dst []Cell, text string) (row []Cell, rest string) {
	count, rest := binary.LittleEndian.Uint16([]byte(text[:2])), text[2:]
	for range count {
		end := 6 + int(binary.LittleEndian.Uint32([]byte(rest[2:6])))
		column := binary.LittleEndian.Uint16([]byte(rest[:2]))
		dst, rest = append(dst, Cell{int(column), Value(rest[6:end])}), rest[end:]
	}
	return dst, rest
}
