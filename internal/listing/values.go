package listing

import (
	"context"

	"asof/internal/doc"
)

// Values visits the rows of a source in blocks. A block has the values of its rows
// one after the other, one for each column, and holds until visit returns.
func (t *Table) Values(ctx context.Context, source Source, visit func(block []doc.Value) error) error {
	return t.Write(ctx, source, ValuesTo(len(t.Columns), visit))
}

// ValuesTo returns the output for [Table.Values], whose rows have so many columns.
func ValuesTo(width int, visit func(block []doc.Value) error) Output {
	return &valueOutput{width: width, visit: visit}
}

type valueOutput struct {
	width int
	visit func([]doc.Value) error
	cells []doc.Cell
	block []doc.Value
}

func (*valueOutput) Begin([]doc.Heading) error { return nil }

func (*valueOutput) Encode(dst []byte, row []doc.Cell) []byte { return doc.AppendRow(dst, row) }

func (o *valueOutput) Write(rows []byte, count int) error {
	o.block = append(o.block[:0], make([]doc.Value, count*o.width)...)
	rest := string(rows)
	for i := range count {
		o.cells, rest = doc.CutRow(o.cells[:0], rest)
		for _, cell := range o.cells {
			o.block[i*o.width+cell.Column] = cell.Value
		}
	}
	return o.visit(o.block)
}
