package query

import (
	"context"
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/store"
)

// SQL runs a query in which each type and projection T is a table of its states
// at the pin, beside T_history and T_revisions.
func (s *Scope) SQL(ctx context.Context, text string, out Output) error {
	var tables, derived []store.Table
	for _, stream := range s.View.Streams() {
		scope, err := s.of(stream)
		if err != nil {
			return err
		}
		whole := *scope
		whole.Pin.Valid = instant.None
		history := func(mode HistoryMode) func(Listing, Output) error {
			return func(listing Listing, out Output) error { return whole.History(ctx, nil, mode, listing, out) }
		}
		tables = append(tables, sqlTable(stream.Name, scope.stateLayout(), func(listing Listing, out Output) error {
			return scope.States(ctx, nil, listing, out)
		}))
		derived = append(derived,
			sqlTable(stream.Name+"_history", scope.historyLayout(Points), history(Points)),
			sqlTable(stream.Name+"_revisions", scope.historyLayout(Revisions), history(Revisions)))
	}
	return writeBehind(ctx, out, func(b *rowBuffer) error {
		return store.Select(ctx, text, append(tables, derived...), s.Zone, out.Begin, func(cells []doc.Cell) error {
			b.data = out.Encode(b.data, cells)
			return b.added()
		})
	})
}

// ownForms are the forms of the columns that are not data, where they are not text.
var ownForms = map[string]doc.Forms{
	"_ended": doc.FormBool, "_revision": doc.FormInt,
	"_seq": doc.FormInt, "_commit": doc.FormInt, "_previous_seq": doc.FormInt, "_sub_event_index": doc.FormInt,
}

func sqlTable(name string, l layout, list func(Listing, Output) error) store.Table {
	t := store.Table{Name: name}
	for i, c := range slices.Concat(l.before, l.dataColumns(), l.meta) {
		column := store.TableColumn{Name: c.name, Forms: ownForms[c.name], IsTime: c.time != nil}
		if at := i - len(l.before); at >= len(l.fields) {
			column.OnlyByName = true
		} else if at >= 0 {
			column.Forms = l.fields[at].Forms
		}
		t.Columns = append(t.Columns, column)
	}
	t.Fill = func(columns []string, insert func([]doc.Cell) error) error {
		return list(Listing{Fields: columns, isLiteral: true}, &cellOutput{visit: insert})
	}
	return t
}

// cellOutput hands the rows of a listing back as cells.
type cellOutput struct {
	visit func([]doc.Cell) error
	cells []doc.Cell
}

func (*cellOutput) Begin([]string) error { return nil }

func (*cellOutput) Encode(dst []byte, row []doc.Cell) []byte { return doc.AppendRow(dst, row) }

func (o *cellOutput) Write(rows []byte, _ int) error {
	for rest := string(rows); rest != ""; {
		o.cells, rest = doc.CutRow(o.cells[:0], rest)
		if err := o.visit(o.cells); err != nil {
			return err
		}
	}
	return nil
}
