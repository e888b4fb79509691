package source

import (
	"slices"
	"strings"

	"asof/internal/fault"
)

// maxCachedColumns bounds a cache of headers or shapes, which a file could fill
// with a new one on every row.
const maxCachedColumns = 1 << 16

// output is a batch and what became of it. Its buffers are used over and over.
type output[T any] struct {
	batch         batch
	buffer, arena []byte
	items         []T

	records, skipped int64
	problems         fault.Problems
	evidence         evidence
	announcements    []func()
	fields           []string
}

// worker reads batches of one table.
type worker[T any] struct {
	bind   func(*header) (binding[T], error)
	file   *file
	table  *table
	record record

	current *boundHeader[T]
	byNames map[string]*boundHeader[T]
	cached  int // columns in byNames
}

type boundHeader[T any] struct {
	binding[T]
	written []string // the names as a record has them
	header  *header
	err     error
}

func (r *reader[T]) newWorker(f *file, t *table) *worker[T] {
	return &worker[T]{
		bind: r.bind, file: f, table: t,
		record:  record{dialect: &r.Dialect, file: f.index, guess: f.guess},
		byNames: map[string]*boundHeader[T]{},
	}
}

// read fills an output from its batch.
func (w *worker[T]) read(out *output[T]) {
	*out = output[T]{batch: out.batch, buffer: out.buffer, arena: out.arena, items: out.items[:0]}
	r := &w.record
	r.arena, r.fields, r.evidence = out.arena[:0], nil, evidence{}
	for err := range out.batch(r) {
		before := len(out.items)
		if err == nil {
			err = w.convert(out)
		}
		out.records++
		if err != nil {
			out.problems.Add(fault.Place{File: r.file, Line: r.line}, func() error { return located(w.file.name, r.line, err) })
		} else if len(out.items) == before {
			out.skipped++
		}
	}
	out.arena, out.fields, out.evidence = r.arena, r.fields, r.evidence
}

// convert adds the items of the current record.
func (w *worker[T]) convert(out *output[T]) (err error) {
	r := &w.record
	if w.current == nil || !slices.Equal(r.names, w.current.written) {
		w.current = w.bindNames(r.names, out)
	}
	if w.current.err != nil {
		return w.current.err
	}
	r.header = w.current.header
	out.items, err = w.current.convert(out.items, r)
	return err
}

func (w *worker[T]) bindNames(names []string, out *output[T]) *boundHeader[T] {
	const between = "\xff" // a byte that UTF-8 lacks
	key := strings.Join(names, between)
	if bound, ok := w.byNames[key]; ok && len(bound.written) == len(names) {
		return bound
	}
	w.cached += len(names)
	if w.cached > maxCachedColumns {
		clear(w.byNames)
		w.cached = len(names)
	}
	key = strings.Clone(key) // a single name is joined without a copy
	bound := &boundHeader[T]{written: strings.Split(key, between)[:len(names)], header: w.table.newHeader(names)}
	bound.binding, bound.err = w.bind(bound.header)
	if bound.err == nil {
		out.announcements = append(out.announcements, bound.announce)
	}
	w.byNames[key] = bound
	return bound
}
