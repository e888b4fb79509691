package source

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/parallel"
)

// reader reads files as items of one kind.
type reader[T any] struct {
	input   Input
	dialect *dialect
	// wanted lists the columns by which a header is known, each by the names that
	// it may go by.
	wanted [][]string
	// bind may be called on any goroutine, and more than once for a header.
	bind func(*header) (binding[T], error)
	emit func([]T) error

	records, skipped int64
	fields           nameList
	problems         problems

	bytesRead  atomic.Int64
	bytesTotal int64
	batches    sync.Pool
}

// nameList is names in the order in which they were first added.
type nameList struct {
	names []string
	has   map[string]bool
}

func (l *nameList) add(names ...string) {
	if l.has == nil {
		l.has = map[string]bool{}
	}
	for _, name := range names {
		if !l.has[name] {
			l.names, l.has[name] = append(l.names, name), true
		}
	}
}

// run reads all the files. After a bad row it goes on only to find the others.
func (r *reader[T]) run(ctx context.Context) error {
	files, total, err := findFiles(r.input.Files)
	if err != nil {
		return err
	}
	r.bytesTotal = total
	r.batches.New = func() any { return new(batch[T]) }
	for index, f := range files {
		err := r.readFile(ctx, index, f)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil:
			r.reportProgress()
		case r.problems.count > 0 && fault.KindOf(err) == fault.Invalid:
			r.problems.add(err)
			return r.problems.err()
		default:
			return err
		}
	}
	return r.problems.err()
}

func (r *reader[T]) reportProgress() {
	if r.input.Progress != nil {
		r.input.Progress(r.bytesRead.Load(), r.bytesTotal)
	}
}

// fileReader is a reader at work on one file.
type fileReader[T any] struct {
	*reader[T]
	name   string
	index  int
	format format

	evidence evidence
	known    atomic.Uint32 // the clues in evidence, for the workers
	backlog  backlog
	rereader *worker[T]
}

func (r *reader[T]) readFile(ctx context.Context, index int, f file) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	raw, err := f.open(ctx, r.input.Stdin)
	if err != nil {
		return err
	}
	defer raw.Close() //nolint:errcheck // it was only read
	text, err := r.dialect.decode(f.name(), counted{raw, &r.bytesRead})
	if err != nil {
		return err
	}
	chunks := &chunker{name: f.name(), source: text, pending: chunk{line: 1}}
	format, err := sniff(chunks, r.dialect, r.wanted)
	if format == nil {
		return err
	}
	fr := &fileReader[T]{reader: r, name: f.name(), index: index, format: format}
	defer fr.backlog.close()
	if err := fr.checkHeader(); err != nil {
		return err
	}
	fr.learn(&evidence{clues: r.dialect.given()})
	if err := fr.pipeline(ctx, chunks, stop).Run(ctx); err != nil {
		return err
	}
	if err := fr.evidence.conclude(fr.name); err != nil {
		return err
	}
	return fr.replay(ctx)
}

// checkHeader refuses a table once, where each of its rows would be refused alike.
func (f *fileReader[T]) checkHeader() error {
	table, ok := f.format.(*csvFormat)
	if !ok {
		return nil
	}
	bound, err := f.bind(newHeader(table.names, table, f.dialect))
	if err != nil {
		return located(f.name, table.headerLine, err)
	}
	if bound.announce != nil {
		bound.announce()
	}
	return nil
}

// pipeline calls stop on an error, to wake a producer that waits for input.
func (f *fileReader[T]) pipeline(ctx context.Context, chunks *chunker, stop func()) parallel.Pipeline[*batch[T], *batch[T]] {
	return parallel.Pipeline[*batch[T], *batch[T]]{
		Produce: func(emit func(*batch[T]) error) (err error) {
			for err == nil {
				b := f.batches.Get().(*batch[T])
				if b.chunk, err = chunks.next(f.format, b.text); errors.Is(err, io.EOF) {
					return nil
				} else if err == nil {
					err = emit(b)
				}
			}
			return err
		},
		NewWorker: func() func(*batch[T]) (*batch[T], error) {
			w := f.newWorker()
			return func(b *batch[T]) (*batch[T], error) {
				w.read(b, clues(f.known.Load()))
				return b, nil
			}
		},
		Consume: func(b *batch[T]) error {
			defer f.batches.Put(b)
			err := f.consume(ctx, b)
			if err != nil {
				stop()
			}
			return err
		},
	}
}

func (f *fileReader[T]) learn(more *evidence) {
	f.evidence.merge(more)
	f.known.Store(uint32(f.evidence.clues))
}

// consume delivers a batch, unless it or one before it has a value that the
// file has yet to explain.
func (f *fileReader[T]) consume(ctx context.Context, b *batch[T]) error {
	if b.fatal != nil {
		return b.fatal
	}
	f.reportProgress()
	for _, announce := range b.announcements {
		announce()
	}
	if f.fields.add(b.fields...); len(f.fields.names) > doc.MaxFields {
		return invalid("%s: %w", f.name, tooManyFields())
	}
	f.learn(&b.evidence)
	if f.backlog.isEmpty() && b.assumed.settles(b.evidence.clues) {
		return f.deliver(b)
	}
	if err := f.backlog.add(b.chunk); err != nil || !f.evidence.clues.settles(f.evidence.clues) {
		return err
	}
	return f.replay(ctx)
}

// replay reads the backlog again, now that its doubts are settled.
func (f *fileReader[T]) replay(ctx context.Context) error {
	if f.rereader == nil {
		f.rereader = f.newWorker()
	}
	b := f.batches.Get().(*batch[T])
	defer f.batches.Put(b)
	for !f.backlog.isEmpty() && ctx.Err() == nil {
		if err := f.backlog.take(&b.chunk); err != nil {
			return err
		}
		f.rereader.read(b, f.evidence.clues)
		if err := f.deliver(b); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (f *fileReader[T]) deliver(b *batch[T]) error {
	f.records += b.records
	f.skipped += b.skipped
	if f.problems.merge(b.problems); f.problems.count > 0 || len(b.items) == 0 {
		return nil
	}
	return f.emit(b.items)
}
