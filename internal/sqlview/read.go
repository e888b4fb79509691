package sqlview

import (
	"context"
	"slices"

	"asof/internal/doc"
	"asof/internal/listing"
	"asof/internal/sqlview/internal/compile"
	"asof/internal/sqlview/internal/function"
	"asof/internal/timeline"
)

// reader returns the reader for a scan that needs some of the table's columns.
func (c *catalog) reader(ctx context.Context, scan *compile.Scan, columns []int) (reader, error) {
	t := c.used[scan.Table]
	var needed listing.Layout
	for _, column := range columns {
		needed.Before = append(needed.Before, t.columns[column])
	}
	rows, err := t.scope.NewTable(needed, listing.Request{})
	if err != nil {
		return nil, err
	}
	finder := &idFinder{ctx: ctx, table: t}
	ids, err := finder.literals(scan.IDs)
	if err != nil {
		return nil, err
	}
	if t.aspect == statesAt {
		at := &statesReader{ctx: ctx, catalog: c, table: t, scan: scan, rows: rows, ids: ids, finder: finder, keyPlace: slices.Index(columns, scan.LookupColumn)}
		return at.read, nil
	}
	var source listing.Source
	switch t.aspect {
	case states:
		source = t.scope.StateSource(ids)
	case events:
		source = t.scope.EventSource(ids)
	case commits:
		source = t.scope.CommitSource("")
	default:
		source, err = t.scope.HistorySource(ids, t.aspect.mode())
	}
	return func(_ []function.Value, visit blockVisitor) error { return rows.Values(ctx, source, visit) }, err
}

// eachArguments visits the arguments that each row of its asker gives a scan, unless one is NULL.
func (c *catalog) eachArguments(ctx context.Context, scan *compile.Scan, visit func([]function.Value) error) error {
	var columns []int
	args := make([]function.Value, len(scan.Operands))
	for i, operand := range scan.Operands {
		switch {
		case operand.Literal == nil && !slices.Contains(columns, operand.Column):
			columns = append(columns, operand.Column)
		case operand.Literal != nil && operand.Literal.IsNumber:
			args[i] = function.NumberOf(operand.Literal.Text)
		case operand.Literal != nil:
			args[i] = operand.Literal.Text
		}
	}
	read, err := c.reader(ctx, scan.Asker, columns)
	if err != nil {
		return err
	}
	asker := c.used[scan.Asker.Table]
	return read(nil, func(block []doc.Value) error {
		for row := range slices.Chunk(block, len(columns)) {
			for i, operand := range scan.Operands {
				if operand.Literal == nil {
					args[i] = toSQL(row[slices.Index(columns, operand.Column)], declaredType(asker.columns[operand.Column].Forms))
				}
			}
			if function.HasNull(args) {
				continue
			}
			if err := visit(args); err != nil {
				return err
			}
		}
		return nil
	})
}

// idFinder finds the ids that equal a value. For the number 7, those are 7, 007 and 7.0.
type idFinder struct {
	ctx   context.Context
	table *table
	// unusual has, by their number, the ids that spell one in another way than it prints. It is nil until needed.
	unusual map[function.Value][]string
}

// literals returns the ids for those of a scan, where nil is all.
func (f *idFinder) literals(literals []compile.Literal) (ids []string, err error) {
	for _, literal := range literals {
		ids = append(ids, literal.Text)
		if literal.IsNumber {
			spellings, err := f.equalTo(function.KeyOf(literal.Text))
			if err != nil {
				return nil, err
			}
			ids = append(ids, spellings...)
		}
	}
	return ids, nil
}

func (f *idFinder) equalTo(value function.Value) ([]string, error) {
	if id, isText := value.(string); isText {
		return []string{id}, nil
	}
	if _, isBlob := value.([]byte); isBlob {
		return []string{}, nil
	}
	if f.unusual == nil {
		f.unusual = map[function.Value][]string{}
		err := f.table.scope.Latest.Entities(f.table.stream.Name, nil, func(id string, _ []timeline.Ref) error {
			if key := function.KeyOf(id); function.Spell(key) != id {
				f.unusual[key] = append(f.unusual[key], id)
			}
			return context.Cause(f.ctx)
		})
		if err != nil {
			return nil, err
		}
	}
	key := function.KeyOf(value)
	return append([]string{function.Spell(key)}, f.unusual[key]...), nil
}
