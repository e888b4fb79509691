package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"strings"
	"sync/atomic"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/jq"
	"asof/internal/parallel"
)

// maxPasses is more than files need that stay as they are. A pass may set right
// the footer, then the order of dates, and then the styles of the columns.
const maxPasses = 5

// reader reads files as items of one kind.
type reader[T any] struct {
	Input
	sink  Sink[T]
	known *Known
	// wanted lists the columns by which a header is known, each by the names that
	// it may go by.
	wanted  [][]string
	ignored []string
	// bind may be called on any goroutine, and more than once for a header.
	bind func(*header) (binding[T], error)

	totals
	bytesRead  atomic.Int64
	bytesTotal int64
	outputs    parallel.Pool[output[T]]
	runner     *jq.Runner
}

// binding turns the records under one header into items, on one goroutine.
type binding[T any] struct {
	// convert appends the items of a record.
	convert func(items []T, r *record) ([]T, error)
	// announce runs on the caller's goroutine, in the order in which headers first occur.
	announce func()
	id       []int // the key columns, if a footer could pass for an entity
}

// totals is what one pass over the files came to.
type totals struct {
	records      int64
	fields       nameList
	tables       nameList
	jqColumns    nameList // of the records that a jq program was given
	problems     fault.Problems
	faulty       FaultyVersions
	guessedWrong bool

	missingCells    int64
	missingFields   nameList
	numbersAsText   nameList
	decimal         byte
	endsInLineBreak bool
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
	files, total, err := r.files()
	if err != nil {
		return err
	}
	defer func() {
		for _, f := range files {
			f.spool.close()
		}
	}()
	r.bytesTotal, r.runner = total, jq.NewRunner()
	defer r.runner.Close()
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
	r.totals = totals{faulty: FaultyVersions{}}
	r.bytesRead.Store(0)
	read := r.readFile
	if r.Versions != nil {
		read = r.readVersion
	}
	for _, f := range files {
		err := read(ctx, f)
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
	isUnsound := r.guessedWrong // so that its errors may be no errors
	styles, refusal, err := r.settleColumns(files)
	if err != nil {
		return err
	}
	for i, f := range files {
		r.confirmStyles(f, styles[i])
		r.noteTyped(f)
	}
	if isUnsound {
		return nil
	}
	if len(r.faulty) > 0 {
		return r.faulty
	}
	return cmp.Or(r.badRows(), refusal)
}

func (r *reader[T]) badRows() error {
	return r.problems.Err(fault.Invalid, fault.Count(r.problems.Count, "bad row"))
}

func (r *reader[T]) reportProgress() {
	if r.Progress != nil {
		done := r.bytesRead.Load()
		if r.bytesTotal != unknownSize {
			done = min(done, r.bytesTotal) // parts of an archive are read twice
		}
		r.Progress(done, r.bytesTotal)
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
	o := opener{name: f.name, dialect: &r.Dialect, wanted: r.wantedColumns(), ignored: r.ignored, checkRow: r.checkRow}
	defer o.close()
	t, err := o.open(ctx, f.content(meter{ctx, &r.bytesRead, raw}))
	if t == nil {
		return err
	}
	f.dialect = o.dialect
	if len(o.chosen) > 0 {
		r.tables.add(strings.Join(o.chosen, "/"))
	}
	return r.readTable(ctx, stop, f, t)
}

func (r *reader[T]) checkRow(names []string) error {
	_, err := r.bind((&table{typed: true}).newHeader(names))
	return err
}

func (r *reader[T]) readTable(ctx context.Context, stop context.CancelFunc, f *file, t *table) (err error) {
	if t.isJSON() && r.Dialect.footerRows > 0 {
		return invalid("%s has no header, and so no footer for --skip-footer", f.name)
	}
	if t.line == 0 && r.Dialect.HeaderRow > 0 {
		return invalid("%s has no header among its rows, for --header-row", f.name)
	}
	f.hasTable, f.survey, f.separator = true, survey{}, t.separator
	header := t.newHeader(t.names)
	var bound binding[T]
	if t.names != nil { // refuse it once, where each of its rows would be refused alike
		if bound, err = r.newWorker(f, t).bind(header); err != nil {
			return located(f.name, t.line, err)
		}
		bound.announce()
	}
	var problems fault.Problems
	var tail tail[T]
	err = r.pipeline(ctx, f, t, func(out *output[T]) error {
		f.survey.merge(&out.survey)
		problems.Merge(&out.problems)
		err := r.deliver(f, out, problems.Count == 0)
		if err != nil {
			stop() // to wake a producer that waits for input
		}
		if done := tail.add(out, max(longestFooter, r.Dialect.footerRows)); done != nil {
			r.outputs.Put(done)
		}
		return err
	}).Run(ctx)
	if err != nil {
		_ = r.confirmDates(f, &problems) // the part that was not read might settle them
		return err
	}
	r.endsInLineBreak = t.endsInLineBreak == nil || t.endsInLineBreak()
	if line := tail.lineOf(r.Dialect.footerRows); line != f.guess.footerLine {
		f.guess.footerLine, r.guessedWrong = line, true
		return nil
	}
	if r.Dialect.SkipFooter == "" && len(bound.id) > 0 && (!t.typed || t.isSheet) {
		if err := tail.refuseFooter(f.name, &record{header: header, known: r.known}, bound.id); err != nil {
			return err
		}
	}
	return cmp.Or(r.confirmDates(f, &problems), f.survey.refuseDoubtfulTimes(f.name, &r.Dialect))
}

func (r *reader[T]) pipeline(ctx context.Context, f *file, t *table, consume func(*output[T]) error) parallel.Pipeline[*output[T], *output[T]] {
	return parallel.Pipeline[*output[T], *output[T]]{
		Produce: func(emit func(*output[T]) error) (err error) {
			for err == nil {
				out := r.outputs.Get()
				out.batch, err = t.next(&out.buffer)
				if err == nil && !f.isSampled {
					err = r.sample(f, t, out)
				}
				if err == nil {
					err = emit(out)
				}
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		},
		NewWorker: func() func(*output[T]) (*output[T], error) {
			w := r.newWorker(f, t)
			return func(out *output[T]) (*output[T], error) { return out, w.process(ctx, out) }
		},
		Consume: consume,
	}
}

// deliver takes note of what a batch gave, and hands on its items unless they are void already.
func (r *reader[T]) deliver(f *file, out *output[T], isSound bool) error {
	r.reportProgress()
	for _, announce := range out.announcements {
		announce()
	}
	r.records += int64(len(out.items))
	r.fields.add(out.fields...)
	switch {
	case len(r.fields.names) > doc.MaxFields:
		return invalid("%s: %w", f.name, tooManyFields())
	case !isSound || r.guessedWrong || r.problems.Count > 0 || len(out.items) == 0:
		return nil
	}
	return r.sink.Add(out.items)
}
