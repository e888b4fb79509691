package source

import (
	"context"
	"errors"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/parallel"
)

// maxPasses is more than files need that stay as they are. A second pass reads
// the dates right, and may reach cells that wrong dates had kept from the first.
const maxPasses = 4

// reader reads files as items of one kind.
type reader[T any] struct {
	Input
	sink Sink[T]
	// wanted lists the columns by which a header is known, each by the names that
	// it may go by.
	wanted [][]string
	// bind may be called on any goroutine, and more than once for a header.
	bind func(*header) (binding[T], error)

	totals
	bytesRead  atomic.Int64
	bytesTotal int64
	outputs    sync.Pool
}

// binding turns the records under one header into items, on one goroutine.
type binding[T any] struct {
	// convert appends the items of a record.
	convert func(items []T, r *record) ([]T, error)
	// announce runs on the caller's goroutine, in the order in which headers first occur.
	announce func()
}

// totals is what one pass over the files came to.
type totals struct {
	records, skipped int64
	fields           nameList
	problems         fault.Problems
	guessedWrong     bool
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

// run reads all the files, and again if one of them proved a guess wrong.
func (r *reader[T]) run(ctx context.Context) error {
	if err := r.Dialect.check(); err != nil {
		return err
	}
	files, total, err := findFiles(r.Files)
	if err != nil {
		return err
	}
	defer func() {
		for _, f := range files {
			f.spool.close()
		}
	}()
	r.bytesTotal = total
	r.outputs.New = func() any { return new(output[T]) }
	for range maxPasses {
		if err := r.pass(ctx, files); err != nil || !r.guessedWrong {
			return err
		}
		r.sink.Reset()
	}
	return fault.New(fault.Failure, "the input kept changing while it was read")
}

// pass reads each file once. After a bad row it goes on only to find the others.
func (r *reader[T]) pass(ctx context.Context, files []*file) error {
	r.totals = totals{}
	r.bytesRead.Store(0)
	for _, f := range files {
		err := r.readFile(ctx, f)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil:
			r.reportProgress()
		case fault.KindOf(err) == fault.Invalid:
			r.problems.Add(fault.Place{File: f.index, Line: math.MaxInt}, func() error { return err })
			return r.badRows()
		default:
			return err
		}
	}
	if r.guessedWrong {
		return nil
	}
	return r.badRows()
}

func (r *reader[T]) badRows() error {
	return r.problems.Err(fault.Invalid, fault.Count(r.problems.Count, "bad row"))
}

func (r *reader[T]) reportProgress() {
	if r.Progress != nil {
		r.Progress(r.bytesRead.Load(), r.bytesTotal)
	}
}

func (r *reader[T]) readFile(ctx context.Context, f *file) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	raw, err := f.open(ctx, r.Stdin)
	if err != nil {
		return err
	}
	defer raw.Close() //nolint:errcheck // it was only read
	t, err := openTable(f.name, counted{raw, &r.bytesRead}, &r.Dialect, r.wanted)
	if t == nil {
		return err
	}
	if t.names != nil { // refuse it once, where each of its rows would be refused alike
		bound, err := r.bind(t.newHeader(t.names))
		if err != nil {
			return located(f.name, t.line, err)
		}
		bound.announce()
	}
	found := evidence{clues: r.Dialect.given()}
	var problems fault.Problems
	err = r.pipeline(f, t, func(out *output[T]) error {
		found.merge(&out.evidence)
		problems.Merge(&out.problems)
		err := r.deliver(f, out, problems.Count == 0)
		if err != nil {
			stop() // to wake a producer that waits for input
		}
		return err
	}).Run(ctx)
	if err == nil {
		err = found.conclude(f.name)
	}
	// Under a wrong guess a good row may seem bad, as a period that runs backwards.
	if f.guess.reading(found.clues) == found.clues.reading(found.clues) && found.clues.settles(found.clues) {
		r.problems.Merge(&problems)
	} else {
		f.guess, r.guessedWrong = found.clues, true
	}
	return err
}

func (r *reader[T]) pipeline(f *file, t *table, consume func(*output[T]) error) parallel.Pipeline[*output[T], *output[T]] {
	return parallel.Pipeline[*output[T], *output[T]]{
		Produce: func(emit func(*output[T]) error) (err error) {
			for err == nil {
				out := r.outputs.Get().(*output[T])
				if out.batch, err = t.next(&out.buffer); err != nil {
					break
				}
				if !f.isSampled {
					r.newWorker(f, t).read(out)
					f.guess, f.isSampled = out.evidence.clues|r.Dialect.given(), true
				}
				err = emit(out)
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		},
		NewWorker: func() func(*output[T]) (*output[T], error) {
			w := r.newWorker(f, t)
			return func(out *output[T]) (*output[T], error) {
				w.read(out)
				return out, nil
			}
		},
		Consume: consume,
	}
}

// deliver takes note of what a batch gave, and hands on its items unless they are void already.
func (r *reader[T]) deliver(f *file, out *output[T], isSound bool) error {
	defer r.outputs.Put(out)
	r.reportProgress()
	for _, announce := range out.announcements {
		announce()
	}
	r.records += out.records
	r.skipped += out.skipped
	r.fields.add(out.fields...)
	switch {
	case len(r.fields.names) > doc.MaxFields:
		return invalid("%s: %w", f.name, tooManyFields())
	case !isSound || r.guessedWrong || r.problems.Count > 0 || len(out.items) == 0:
		return nil
	}
	return r.sink.Add(out.items)
}
