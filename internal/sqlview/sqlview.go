// Package sqlview runs users' SQL over the tables that a register has at a pin.
package sqlview

import (
	"context"
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/timeline"
)

// Run runs a query in which each type and projection T is a table of its states
// at the pin, beside T_history and T_revisions.
func Run(ctx context.Context, s *query.Scope, text string, out listing.Output) error {
	var tables, derived []Table
	for _, stream := range s.View.Streams() {
		scope, err := s.Of(stream)
		if err != nil {
			return err
		}
		whole := *scope
		whole.Pin.Valid = instant.None
		history := func(mode timeline.HistoryMode) func(listing.Request, listing.Output) error {
			return func(request listing.Request, out listing.Output) error {
				return whole.History(ctx, nil, query.HistoryRequest{Mode: mode}, request, out)
			}
		}
		tables = append(tables, sqlTable(stream.Name, scope.StateLayout(), func(request listing.Request, out listing.Output) error {
			return scope.States(ctx, nil, request, out)
		}))
		derived = append(derived,
			sqlTable(stream.Name+"_history", scope.HistoryLayout(timeline.Points), history(timeline.Points)),
			sqlTable(stream.Name+"_revisions", scope.HistoryLayout(timeline.Revisions), history(timeline.Revisions)))
	}
	return listing.WriteBehind(ctx, out, func(b *listing.Buffer) error {
		return Select(ctx, text, append(tables, derived...), s.Zone, out.Begin, func(cells []doc.Cell) error {
			return b.Add(func(dst []byte) []byte { return out.Encode(dst, cells) })
		})
	})
}

// ownForms are the forms of the columns that are not data, where they are not text.
var ownForms = map[string]doc.Forms{
	"_ended": doc.FormBool, "_revision": doc.FormInt,
	"_seq": doc.FormInt, "_commit": doc.FormInt, "_previous_seq": doc.FormInt, "_sub_event_index": doc.FormInt,
}

func sqlTable(name string, l listing.Layout, list func(listing.Request, listing.Output) error) Table {
	t := Table{Name: name}
	for i, c := range slices.Concat(l.Before, l.DataColumns(), l.Meta) {
		column := TableColumn{Name: c.Name, Forms: ownForms[c.Name], IsTime: c.Time != nil}
		if at := i - len(l.Before); at >= len(l.Fields) {
			column.OnlyByName = true
		} else if at >= 0 {
			column.Forms = l.Fields[at].Forms
		}
		t.Columns = append(t.Columns, column)
	}
	t.Fill = func(columns []string, insert func([]doc.Cell) error) error {
		return list(listing.Request{Fields: columns, IsLiteral: true}, &cellOutput{visit: insert})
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
