package listing

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
)

// Pivot sends the rows that list gives to an output, with a column for each value of one column, filled from
// the last. Rows that agree in all the others become one, so it holds the whole answer until list is done.
func Pivot(ctx context.Context, column string, out Output, list func(Output) error) error {
	p := &pivot{heading: column, headings: map[string]*pivotColumn{}, byKey: map[string]*pivotRow{}}
	err := list(p)
	if err != nil && (fault.KindOf(err) != fault.NotFound || len(p.rows) == 0) { // the rows stand if only some ids were absent
		return err
	}
	return cmp.Or(p.flush(ctx, out), err)
}

// pivot is the output that gathers those rows.
type pivot struct {
	heading string // the name of the column whose values become columns

	incoming []doc.Heading
	names    []string // of those
	at       int      // the place of the heading among them
	headings map[string]*pivotColumn
	rows     []*pivotRow // in the order in which they first came
	byKey    map[string]*pivotRow
}

type pivotColumn struct {
	name  string
	order []byte
}

type pivotRow struct {
	key   string // the cells that stay, encoded
	cells map[*pivotColumn]doc.Value
}

// Begin implements [Output].
func (p *pivot) Begin(incoming []doc.Heading) error {
	columns := doc.HeadingNames(incoming)
	p.incoming, p.names, p.at = incoming, columns, slices.Index(columns, p.heading)
	switch p.at {
	case -1:
		return fault.New(fault.Invalid, "--pivot: the rows have no column %s", fault.Quote(p.heading)).
			Suggest(p.heading, columns).Hint("their columns are %s", fault.List(columns))
	case len(columns) - 1:
		return fault.New(fault.Invalid, "--pivot: %s is the last column, which is the one that fills the cells", fault.Quote(p.heading)).
			Hint("put the column with the values after it")
	}
	return nil
}

// Encode implements [Output].
func (*pivot) Encode(dst []byte, row []doc.Cell) []byte { return doc.AppendRow(dst, row) }

// Write implements [Output].
func (p *pivot) Write(rows []byte, _ int) error {
	var cells []doc.Cell
	for rest := string(rows); rest != ""; {
		cells, rest = doc.CutRow(cells[:0], rest)
		if err := p.add(cells); err != nil {
			return err
		}
	}
	return nil
}

func (p *pivot) add(cells []doc.Cell) error {
	heading, value, staying := doc.Null, doc.Null, cells[:0]
	for _, cell := range cells {
		switch {
		case cell.Column == p.at:
			heading = cell.Value
		case cell.Column == len(p.names)-1:
			value = cell.Value
		case cell.Value != doc.Null: // so that null and missing make one row
			staying = append(staying, cell)
		}
	}
	column, err := p.columnFor(heading)
	if err != nil {
		return err
	}
	key := string(doc.AppendRow(nil, staying))
	row := p.byKey[key]
	if row == nil {
		row = &pivotRow{key, map[*pivotColumn]doc.Value{}}
		p.byKey[key], p.rows = row, append(p.rows, row)
	}
	if _, isFilled := row.cells[column]; isFilled {
		var place []string
		for _, cell := range append(staying, doc.Cell{Column: p.at, Value: heading}) {
			place = append(place, p.names[cell.Column]+"="+cell.Value.Plain())
		}
		return fault.New(fault.Invalid, "--pivot: two rows fill the cell for %s", fault.List(place)).
			Hint("add a column that tells them apart, or add them up in sql")
	}
	row.cells[column] = value
	return nil
}

func (p *pivot) columnFor(heading doc.Value) (*pivotColumn, error) {
	name := cmp.Or(heading.Plain(), string(heading))
	if column := p.headings[name]; column != nil {
		return column, nil
	}
	if len(p.headings) == doc.MaxFields {
		return nil, fault.New(fault.Invalid, "--pivot: %s has over %d values", fault.Quote(p.heading), doc.MaxFields)
	}
	if slices.Contains(doc.HeadingNames(p.staying()), name) {
		return nil, fault.New(fault.Invalid, "--pivot: the value %s is also the name of a column that stays", fault.Quote(name))
	}
	// Times sort as times: as text, 09:00:00.5Z would come before 09:00:00Z.
	if at, err := instant.UTC.Parse(name); err == nil && len(name) > len("2006-01-02") {
		heading = doc.Text(at.Std().Format("2006-01-02T15:04:05.000000"))
	}
	p.headings[name] = &pivotColumn{name, doc.Direction{}.AppendKey(nil, heading)}
	return p.headings[name], nil
}

func (p *pivot) staying() []doc.Heading {
	return slices.Concat(p.incoming[:p.at], p.incoming[p.at+1:len(p.incoming)-1])
}

// flush writes the turned rows, with the new columns in the order of their values.
func (p *pivot) flush(ctx context.Context, out Output) error {
	columns := slices.SortedFunc(maps.Values(p.headings), func(a, b *pivotColumn) int {
		return cmp.Or(bytes.Compare(a.order, b.order), cmp.Compare(a.name, b.name))
	})
	outgoing, filling := p.staying(), p.incoming[len(p.incoming)-1]
	firstNew := len(outgoing)
	for _, c := range columns {
		filling.Name = c.name
		outgoing = append(outgoing, filling)
	}
	if err := out.Begin(outgoing); err != nil {
		return err
	}
	return WriteBehind(ctx, out, func(b *Buffer) (err error) {
		var staying []doc.Cell
		cells := make([]doc.Cell, len(outgoing))
		for i := 0; err == nil && i < len(p.rows); i++ {
			for place := range cells {
				cells[place] = doc.Cell{Column: place, Value: doc.Null}
			}
			staying, _ = doc.CutRow(staying[:0], p.rows[i].key)
			for _, cell := range staying {
				if cell.Column > p.at {
					cell.Column--
				}
				cells[cell.Column] = cell
			}
			for place, c := range columns {
				cells[firstNew+place].Value = cmp.Or(p.rows[i].cells[c], doc.Null)
			}
			err = b.Add(func(dst []byte) []byte { return out.Encode(dst, cells) })
		}
		return err
	})
}
