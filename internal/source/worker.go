package source

import (
	"context"
	"slices"
	"strings"

	"asof/internal/bulk"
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

	scanned       int64 // records, with those of a footer
	problems      fault.Problems
	survey        survey
	announcements []func()
	fields        []string
}

// worker reads batches of one table.
type worker[T any] struct {
	bind      func(*header) (binding[T], error)
	file      *file
	table     *table
	record    record
	ignored   []string
	reshaper  *reshaper[T] // under --jq
	lastItems int          // how many the last batch had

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
	w := r.newPlainWorker(f, t)
	if r.Dialect.program != nil {
		w.reshaper = &reshaper[T]{program: r.Dialect.program, runner: r.runner, known: r.known, given: &r.jqColumns, results: r.newPlainWorker(f, &table{typed: true})}
		w.bind = func(h *header) (binding[T], error) { return w.reshaper.bind(h), nil }
	}
	return w
}

func (r *reader[T]) newPlainWorker(f *file, t *table) *worker[T] {
	return &worker[T]{
		bind: r.bind, file: f, table: t, ignored: r.ignored,
		record:  record{dialect: f.dialect, known: r.known, file: f.index, version: f.version, guess: f.guess},
		byNames: map[string]*boundHeader[T]{},
	}
}

// process fills an output from its batch, by way of any jq program.
func (w *worker[T]) process(ctx context.Context, out *output[T]) error {
	if err := w.read(out); err != nil || w.reshaper == nil {
		return err
	}
	return w.reshaper.run(ctx, out, !w.table.typed)
}

// read starts an output afresh from its batch. An error is no fault of the input.
func (w *worker[T]) read(out *output[T]) (err error) {
	items, arena := bulk.Emptied(out.items, w.lastItems), bulk.Emptied(out.arena, len(out.buffer))
	*out = output[T]{batch: out.batch, buffer: out.buffer, items: items, arena: arena, survey: survey{columns: out.survey.columns[:0]}}
	out.scanned, err = w.scan(out.batch, out)
	w.lastItems = len(out.items)
	return err
}

// scan adds some records to an output, and counts them.
func (w *worker[T]) scan(records batch, out *output[T]) (count int64, _ error) {
	r := &w.record
	r.arena, r.fields, r.survey = out.arena, nil, &out.survey
	for err := range records(r) {
		count++
		if r.guess.isFooter(r.line) {
			continue
		}
		if err == nil {
			err = w.convert(out)
		}
		switch {
		case err == nil:
		case fault.KindOf(err) == fault.Invalid:
			out.problems.Add(fault.Place{File: r.file, Line: r.line}, func() error { return located(w.file.name, r.line, err) })
		default:
			return count, err
		}
	}
	out.arena, out.fields = r.arena, r.fields
	return count, nil
}

// convert adds the items of the current record.
func (w *worker[T]) convert(out *output[T]) (err error) {
	r := &w.record
	if !w.isBoundTo(r.names) {
		w.current = w.bindNames(r.names, out)
	}
	if w.current.err != nil {
		return w.current.err
	}
	r.header = w.current.header
	if r.hasUnreadable {
		if err := r.clearUnreadable(w.ignored); err != nil {
			return err
		}
	}
	if len(r.header.nested) > 0 {
		r.addNested()
	}
	out.items, err = w.current.convert(out.items, r)
	return err
}

// isBoundTo reports whether names are those of the current header. Under a table's
// own header, they differ only where a row is wider.
func (w *worker[T]) isBoundTo(names []string) bool {
	return w.current != nil && len(names) == len(w.current.written) && (w.table.names != nil || slices.Equal(names, w.current.written))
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
