// Package sqlview runs users' SQL over the tables that a register has at a pin.
//
// Package compile rewrites a query so that it is right or refused, and says what it needs
// of each table. The sandbox, a private SQLite database, then gets a virtual table for
// each of those scans, which reads just those columns and entities from the store. A table
// that takes part in a join is first copied into the sandbox, where SQLite can index it.
package sqlview

import (
	"context"
	"sync"

	"asof/internal/doc"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/sqlview/internal/compile"
)

// Run runs one SELECT, and sends its rows to an output. It returns likely reasons why tables
// had no rows, which matter also where the answer has some, as that of count(*) does.
func Run(ctx context.Context, s *query.Scope, text string, out listing.Output) (doubts []string, err error) {
	tables := newCatalog(s)
	compiled, err := compile.Compile(text, tables)
	if err != nil {
		return nil, err
	}
	taken := nameSet{}
	var headings []doc.Heading
	for _, column := range compiled.Columns {
		headings = append(headings, headingOf(taken.distinct(column.Name), column.Kind))
	}
	if err := out.Begin(headings); err != nil {
		return nil, err
	}
	err = listing.WriteBehind(ctx, out, func(b *listing.Buffer) error {
		return executeUntilCancelled(ctx, compiled, tables, func(cells []doc.Cell) error {
			return b.Add(func(dst []byte) []byte { return out.Encode(dst, cells) })
		})
	})
	if err != nil {
		return nil, err
	}
	s.Basis = tables.basis()
	return tables.doubts(), nil
}

// Streams returns the names of the types and projections that a query reads.
func Streams(s *query.Scope, text string) (names []string) {
	tables := newCatalog(s)
	_, _ = compile.Compile(text, tables) // which finds the tables also if one lacks a column so far; Run reports what is wrong
	for _, t := range tables.used {
		names = append(names, t.stream.Name)
	}
	return names
}

// executeUntilCancelled leaves a query behind if the context ends, as SQLite cannot
// be interrupted everywhere. Once it has returned, emit is not called again.
func executeUntilCancelled(ctx context.Context, q *compile.Query, tables *catalog, emit func([]doc.Cell) error) error {
	var emitting sync.Mutex
	done := make(chan error, 1)
	go func() {
		done <- execute(ctx, q, tables, func(cells []doc.Cell) error {
			emitting.Lock()
			defer emitting.Unlock()
			if err := context.Cause(ctx); err != nil {
				return err
			}
			return emit(cells)
		})
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		emitting.Lock() // waits for a row that is on its way
		defer emitting.Unlock()
		return context.Cause(ctx)
	}
}
