package query

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"asof/internal/doc"
	"asof/internal/extsort"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/store"
)

// questions is a file of questions, sorted by id so that answering them takes
// one walk through the directory.
type questions struct {
	columns    []string
	sorter     extsort.Sorter
	shapes     doc.ShapeTable
	unanswered int64
}

// questionHeader is the size of a question's number and its two times. Its own columns follow.
const questionHeader = 3 * 8

func (q *questions) read(ctx context.Context, in source.Input, mapping source.Mapping) (err error) {
	var key, value []byte
	var number uint64
	add := func(batch []source.Question) error {
		for i := range batch {
			question := &batch[i]
			number++
			value = binary.BigEndian.AppendUint64(value[:0], number)
			value = binary.BigEndian.AppendUint64(value, uint64(question.Valid))
			value = binary.BigEndian.AppendUint64(value, uint64(question.Recorded))
			key, value = append(key[:0], question.ID...), q.shapes.AppendObject(value, question.Own)
			if err := q.sorter.Add(key, value); err != nil {
				return err
			}
		}
		return nil
	}
	reset := func() {
		budget := q.sorter.Budget
		q.sorter.Close()
		*q = questions{sorter: extsort.Sorter{Budget: budget}}
	}
	q.columns, err = source.Questions(ctx, in, mapping, source.Sink[source.Question]{Add: add, Reset: reset})
	return err
}

// questionBatch is questions, and the snapshots that answer some of them.
type questionBatch struct {
	questions []asked
	wants     []store.Want
	size      int
}

type asked struct {
	id, record string
	isAnswered bool
}

func numberAt(record string, offset int) uint64 {
	return binary.BigEndian.Uint64([]byte(record[offset : offset+8]))
}

// Batch lists, for each question in the order of its file, its own columns and
// the state at its times, if there is one. The pin gives the times that it lacks,
// and no question learns more than the pin knows. It returns how many have no state.
func (s *Scope) Batch(ctx context.Context, in source.Input, mapping source.Mapping, listing Listing, out Output) (unanswered int64, err error) {
	q := &questions{sorter: extsort.Sorter{Budget: extsort.DefaultBudget / 2}}
	defer q.sorter.Close()
	mapping.ValidAt = s.Pin.Valid
	if err := q.read(ctx, in, mapping); err != nil {
		return 0, err
	}
	t, err := s.newTable(s.batchLayout(q.columns), listing)
	if err != nil {
		return 0, err
	}
	// The last key is the row's place in the file.
	t.order, t.keys = append(t.order, field.Key{}), append(t.keys, ownColumn("", len(q.columns)))
	err = list(ctx, t, rowSource[*questionBatch]{
		produce:   func(emit func(*questionBatch) error) error { return s.findAnswers(q, emit) },
		newWorker: func() func(*questionBatch, adder) error { return s.newAnswerer(q).rows },
	}, out)
	return q.unanswered, err
}

// batchLayout puts the file's columns first. They keep their names, so a column
// of the answer that has one of them gets a suffix.
func (s *Scope) batchLayout(own []string) layout {
	l := layout{before: ownColumns(own...), fields: s.fields, meta: append([]column{idColumn}, metaColumns()...)}
	l.before = append(l.before, validColumn, recordedColumn)
	l.rename = func(name string) string {
		if slices.Contains(own, name) {
			for name += "_asof"; slices.Contains(own, name) || slices.Contains(s.FieldNames(), name); {
				name += "_asof"
			}
		}
		return name
	}
	for _, columns := range [][]column{l.before[len(own):], l.meta} {
		for i := range columns {
			columns[i].name = l.rename(columns[i].name)
		}
	}
	return l
}

func (s *Scope) findAnswers(q *questions, emit func(*questionBatch) error) error {
	directory, batch := s.latest.Cursor(s.Stream.Name), new(questionBatch)
	err := q.sorter.Drain(func(id, record string) (err error) {
		valid, recorded := instant.Time(numberAt(record, 8)), instant.Time(numberAt(record, 16))
		ref := s.View.Winner(directory.Find(id), valid, min(cmp.Or(recorded, instant.Forever), s.Pin.Recorded))
		question := asked{id, record, ref != nil && ref.HasState}
		batch.questions = append(batch.questions, question)
		if !question.isAnswered {
			q.unanswered++
		} else {
			batch.wants = append(batch.wants, store.Want{ID: id, Ref: *ref})
			batch.size += int(ref.Size)
		}
		if batch.size += len(record) + wantOverhead; batch.size >= s.View.BatchSize() {
			full := batch
			batch = &questionBatch{questions: make([]asked, 0, cap(full.questions)), wants: make([]store.Want, 0, cap(full.wants))}
			err = emit(full)
		}
		return err
	})
	if err = cmp.Or(directory.Err(), err); err != nil {
		return err
	}
	return emit(batch)
}

// answerer makes the rows of a batch, on one goroutine.
type answerer struct {
	*questions
	fetcher *store.Fetcher
	shape   doc.Shape
	places  []int // of the names of shape among the columns
	values  []doc.Value
	row     row
}

func (s *Scope) newAnswerer(q *questions) *answerer {
	return &answerer{questions: q, fetcher: s.View.NewFetcher(false), row: row{own: make([]doc.Value, len(q.columns)+1)}}
}

func (a *answerer) rows(batch *questionBatch, add adder) error {
	records, err := a.fetcher.Fetch(batch.wants)
	for i := 0; err == nil && i < len(batch.questions); i++ {
		question, r := &batch.questions[i], &a.row
		if *r = (row{id: question.id, own: r.own}); question.isAnswered {
			r.setRecord(&records[0])
			records = records[1:]
		}
		a.setOwn(a.shapes.Object(question.record[questionHeader:]))
		r.own[len(a.columns)] = doc.Int(int64(numberAt(question.record, 0)))
		err = add(r)
	}
	return err
}

func (a *answerer) setOwn(own doc.Object) {
	if own.Shape != a.shape {
		a.shape, a.places = own.Shape, a.places[:0]
		for name := range own.Shape.Names() {
			a.places = append(a.places, slices.Index(a.columns, name))
		}
	}
	clear(a.row.own)
	a.values = own.AppendValues(a.values[:0])
	for i, value := range a.values {
		a.row.own[a.places[i]] = value
	}
}
