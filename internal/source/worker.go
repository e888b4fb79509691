package source

import (
	"errors"
	"io"
)

// maxCachedColumns bounds a cache of headers or shapes, which a file could fill
// with a new one on every row.
const maxCachedColumns = 1 << 16

// binding turns the records under one header into items, on one goroutine.
type binding[T any] struct {
	// convert appends the items of a record.
	convert func(items []T, r *record) ([]T, error)
	// announce, if set, runs on the caller's goroutine, in the order in which
	// headers first occur.
	announce func()
}

// batch is a chunk and what became of it. Its buffers are used over and over.
type batch[T any] struct {
	chunk
	items []T
	notes
}

// notes is all that reading a chunk yields, besides items.
type notes struct {
	arena            []byte // the strings in the items that are not in the chunk
	records, skipped int64
	problems         problems
	fatal            error
	assumed          clues // what was known of the file beforehand
	evidence         evidence
	announcements    []func()
	fields           []string // that the worker had not met before
}

// worker reads chunks of one file.
type worker[T any] struct {
	file    *fileReader[T]
	scanner scanner
	record  record

	current  *boundHeader[T]
	byNames  map[string]*boundHeader[T]
	cached   int // columns in byNames
	namesKey []byte
}

type boundHeader[T any] struct {
	binding[T]
	header *header
	err    error
}

func (f *fileReader[T]) newWorker() *worker[T] {
	return &worker[T]{
		file:    f,
		scanner: f.format.newScanner(),
		record:  record{dialect: f.dialect, file: f.index},
		byNames: map[string]*boundHeader[T]{},
	}
}

// read fills a batch from its chunk.
func (w *worker[T]) read(b *batch[T], assumed clues) {
	b.items, b.notes = b.items[:0], notes{arena: b.arena[:0], assumed: assumed}
	if flaw := w.file.dialect.checkText(view(b.text)); flaw != nil {
		b.fatal = b.locate(w.file.name, flaw)
		return
	}
	r := &w.record
	r.notes, r.names = &b.notes, nil // the names may lie in a chunk that is gone
	w.scanner.start(view(b.text), b.line)
	for {
		before := len(b.items)
		err := w.scanner.next(r)
		if err == nil {
			b.items, err = w.convert(b.items, r)
		}
		switch {
		case err == nil && len(b.items) == before:
			b.skipped++
		case err == nil:
		case errors.Is(err, io.EOF):
			return
		default:
			b.problems.add(located(w.file.name, r.line, err))
		}
		b.records++
	}
}

func (w *worker[T]) convert(items []T, r *record) ([]T, error) {
	if r.renamed {
		w.current = w.bind(r)
		r.header, r.renamed = w.current.header, false
	}
	if w.current.err != nil {
		return items, w.current.err
	}
	return w.current.convert(items, r)
}

func (w *worker[T]) bind(r *record) *boundHeader[T] {
	w.namesKey = w.namesKey[:0]
	for _, name := range r.names {
		w.namesKey = append(append(w.namesKey, name...), 0xff) // a byte that UTF-8 lacks
	}
	if bound, ok := w.byNames[string(w.namesKey)]; ok {
		return bound
	}
	if w.cached += len(r.names); w.cached > maxCachedColumns {
		clear(w.byNames)
		w.cached = len(r.names)
	}
	bound := &boundHeader[T]{header: newHeader(r.names, w.file.format, w.file.dialect)}
	if bound.binding, bound.err = w.file.bind(bound.header); bound.err == nil && bound.announce != nil {
		r.announcements = append(r.announcements, bound.announce)
	}
	w.byNames[string(w.namesKey)] = bound
	return bound
}
