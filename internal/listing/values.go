package listing

import (
	"context"

	"asof/internal/doc"
)

// Values visits the rows of a source in blocks. A block has the values of its rows
// one after the other, one for each column, and visit may keep it.
func (t *Table) Values(ctx context.Context, source Source, visit func(block []doc.Value) error) error {
	return t.Write(ctx, source, &valueOutput{width: len(t.Columns), visit: visit})
}

type valueOutput struct {
	width int
	visit func([]doc.Value) error
	cells []doc.Cell
}

func (*valueOutput) Begin([]string) error { return nil }

func (*valueOutput) Encode(dst []byte, row []doc.Cell) []byte { return doc.AppendRow(dst, row) }

func (o *valueOutput) Write(rows []byte, count int) error {
	block, rest := make([]doc.Value, count*o.width), string(rows)
	for i := range count {
		o.cells, rest = doc.CutRow(o.cells[:0], rest)
		for _, cell := range o.cells {
			block[i*o.width+cell.Column] = cell.Value
		}
	}
	return o.visit(block)
}
