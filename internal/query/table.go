package query

import (
	"context"
	"fmt"
	"slices"

	"asof/internal/doc"
	"asof/internal/extsort"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/parallel"
)

// Output takes the rows of a listing.
type Output interface {
	// Begin comes first, once.
	Begin(columns []string) error
	// Encode appends a row. Several goroutines call it at once.
	Encode(dst []byte, row []doc.Cell) []byte
	// Write takes a number of encoded rows, in order, and does not keep the slice.
	Write(rows []byte, count int) error
}

// Listing is what --fields, --meta, --where and --sort ask of a listing.
type Listing struct {
	Fields []string
	Meta   bool
	Where  []string
	Sort   []string

	isLiteral bool // in Fields, * is the field of that name
}

// table is a Listing resolved against a layout.
type table struct {
	scope       *Scope
	columns     []column
	filters     []filter
	order       field.Order
	keys        []column // one for each key of the order
	needsCommit bool
}

func (s *Scope) newTable(l layout, listing Listing) (t *table, err error) {
	t = &table{scope: s}
	if t.columns, err = l.pick(listing); err != nil {
		return nil, err
	}
	used := slices.Clone(t.columns)
	for _, condition := range listing.Where {
		f, err := s.parseFilter(condition, &l)
		if err != nil {
			return nil, fmt.Errorf("--where %s: %w", fault.Quote(condition), err)
		}
		if doubt := f.doubt(l.fields); doubt != "" {
			s.Doubts = append(s.Doubts, doubt)
		}
		t.filters, used = append(t.filters, f), append(used, f.column)
	}
	if t.order, err = field.ParseOrder(listing.Sort); err != nil {
		return nil, err
	}
	for i := range t.order {
		key, err := l.find(t.order[i].Name)
		if err != nil {
			return nil, fault.New(fault.Invalid, "--sort: %w", err).Hint("keys look like city,-value, where - sorts downward")
		}
		t.order[i].Path, t.keys = key.path, append(t.keys, key)
	}
	t.needsCommit = slices.ContainsFunc(append(used, t.keys...), func(c column) bool { return c.needsCommit })
	return t, nil
}

// admits completes a row, and reports whether it passes the filters.
func (t *table) admits(r *row) (ok bool, err error) {
	if r.typeName == "" {
		r.typeName = t.scope.Stream.Type
	}
	if t.needsCommit && r.commit == nil && r.record != nil {
		if r.commit, err = t.scope.View.Commit(r.record.Commit); err != nil {
			return false, err
		}
	}
	if r.isNotice {
		return true, nil
	}
	return matchesAll(t.filters, t.scope, r)
}

// appendKey appends bytes that sort as the row does.
func (t *table) appendKey(dst []byte, r *row) []byte {
	return t.order.AppendKey(dst, r.id, func(i int) doc.Value { return t.keys[i].compared(r) })
}

// adder takes the rows that one goroutine finds. It does not keep them.
type adder func(*row) error

// rowSource finds the rows of a listing in batches, which workers turn into rows.
type rowSource[Batch any] struct {
	produce   func(emit func(Batch) error) error
	newWorker func() func(Batch, adder) error
}

// chunk is the encoded rows of one batch, and their keys if they are to be sorted.
type chunk struct {
	data, keys []byte
	ends       []chunkEnd
}

type chunkEnd struct{ data, key int }

// roomy doubles a buffer that is nearly full, where append would add a quarter
// and so leave five times as much garbage.
func roomy(buffer []byte) []byte {
	if cap(buffer)-len(buffer) < len(buffer)/16 {
		return append(make([]byte, 0, 2*len(buffer)), buffer...)
	}
	return buffer
}

// encoding says how rows become a chunk.
type encoding struct {
	newEncoder func() func(dst []byte, r *row) []byte
	// key, if set, appends a row's sort key, or reports that the row is not wanted.
	key func(dst []byte, r *row) (_ []byte, wanted bool)
}

// collect encodes the rows that pass the filters, and hands them on in the order of the source.
func collect[Batch any](ctx context.Context, t *table, source rowSource[Batch], e encoding, consume func(*chunk) error) error {
	var chunks parallel.Pool[chunk]
	return parallel.Pipeline[Batch, *chunk]{
		Produce: source.produce,
		NewWorker: func() func(Batch) (*chunk, error) {
			var c *chunk
			work, encode := source.newWorker(), e.newEncoder()
			add := func(r *row) error {
				wanted, err := t.admits(r)
				if wanted && e.key != nil {
					var keys []byte
					if keys, wanted = e.key(c.keys, r); wanted {
						c.keys = keys
					}
				}
				if wanted {
					c.data = encode(roomy(c.data), r)
					c.ends = append(c.ends, chunkEnd{len(c.data), len(c.keys)})
				}
				return err
			}
			return func(batch Batch) (*chunk, error) {
				c = chunks.Get()
				*c = chunk{c.data[:0], c.keys[:0], c.ends[:0]}
				return c, work(batch, add)
			}
		},
		Consume: func(c *chunk) error {
			defer chunks.Put(c)
			return consume(c)
		},
	}.Run(ctx)
}

// collectSorted is like collect, but visits the rows in the order of their keys.
func collectSorted[Batch any](ctx context.Context, t *table, source rowSource[Batch], e encoding, visit func(encoded string) error) error {
	sorter := extsort.Sorter{Budget: extsort.DefaultBudget / 2}
	defer sorter.Close()
	err := collect(ctx, t, source, e, func(c *chunk) error {
		var start chunkEnd
		for _, end := range c.ends {
			if err := sorter.Add(c.keys[start.key:end.key], c.data[start.data:end.data]); err != nil {
				return err
			}
			start = end
		}
		return nil
	})
	if err != nil {
		return err
	}
	return sorter.Drain(func(_, encoded string) error { return visit(encoded) })
}

// list sends the rows of a source to an output.
func list[Batch any](ctx context.Context, t *table, source rowSource[Batch], out Output) error {
	if err := out.Begin(columnNames(t.columns)); err != nil {
		return err
	}
	e := encoding{newEncoder: func() func([]byte, *row) []byte { return newRowEncoder(t, out).encode }}
	if len(t.order) == 0 {
		return collect(ctx, t, source, e, func(c *chunk) error { return out.Write(c.data, len(c.ends)) })
	}
	e.key = func(dst []byte, r *row) ([]byte, bool) { return t.appendKey(dst, r), true }
	return writeBehind(ctx, out, func(b *rowBuffer) error {
		return collectSorted(ctx, t, source, e, func(encoded string) error {
			b.data = append(b.data, encoded...)
			return b.added()
		})
	})
}

// fixedRows is the source for rows that are already in memory.
func fixedRows(rows []row) rowSource[[]row] {
	return rowBatches(func(emit func([]row) error) error { return emit(rows) })
}

// rowBatches is the source for rows that need no more work.
func rowBatches(produce func(emit func([]row) error) error) rowSource[[]row] {
	return rowSource[[]row]{produce, func() func([]row, adder) error {
		return func(rows []row, add adder) error {
			for i := range rows {
				if err := add(&rows[i]); err != nil {
					return err
				}
			}
			return nil
		}
	}}
}

// listRows resolves a listing, and sends it rows that are already in memory.
func (s *Scope) listRows(ctx context.Context, l layout, listing Listing, rows []row, out Output) error {
	t, err := s.newTable(l, listing)
	if err != nil {
		return err
	}
	return list(ctx, t, fixedRows(rows), out)
}
