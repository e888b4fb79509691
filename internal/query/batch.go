package query

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/extsort"
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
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
		q.sorter.Close()
		q.shapes = doc.ShapeTable{}
	}
	q.columns, err = source.Questions(ctx, in, mapping, source.Sink[source.Question]{Add: add, Reset: reset})
	return err
}

// asked is a question as the sorter holds it.
type asked struct{ id, record string }

func numberAt(record string, offset int) uint64 {
	return binary.BigEndian.Uint64([]byte(record[offset : offset+8]))
}

// Batch lists, for each question in the order of its file, its own columns and
// the state at its times, if there is one. The pin gives the times that it lacks,
// and no question learns more than the pin knows. It returns how many have no state.
func (s *Scope) Batch(ctx context.Context, in source.Input, mapping source.Mapping, request listing.Request, out listing.Output) (unanswered int64, err error) {
	q := &questions{sorter: extsort.Sorter{Budget: extsort.DefaultBudget / 2}}
	defer q.sorter.Close()
	mapping.ValidAt = s.Pin.Valid
	mapping.HasID = source.LookUpIn(func(visit func(id string)) error { return s.View.EachID(s.Stream.Name, visit) })
	if err := q.read(ctx, in, mapping); err != nil {
		return 0, err
	}
	t, err := s.NewTable(s.batchLayout(q.columns), request)
	if err != nil {
		return 0, err
	}
	// The last key is the row's place in the file.
	t.ThenBy(listing.OwnColumn("", len(q.columns)), doc.Direction{})
	err = t.Write(ctx, func(emit func(listing.Job) error) error {
		plan := func(p *store.Planner[asked]) error { return s.findAnswers(q, p) }
		return store.Read(s.View, store.Reading{Lends: true}, plan, func(batch *store.Batch[asked]) error {
			return emit(func(add listing.Adder) error {
				a := &answerer{questions: q, add: add, own: make([]doc.Value, len(q.columns)+1)}
				return a.answerAll(batch)
			})
		})
	}, out)
	return q.unanswered, err
}

// batchLayout puts the file's columns first. They keep their names, so a column
// of the answer that has one of them gets a suffix.
func (s *Scope) batchLayout(own []string) listing.Layout {
	l := listing.Layout{Before: listing.OwnColumns(own...), Fields: s.fields, Meta: append([]listing.Column{listing.ID}, listing.Meta()...)}
	l.Before = append(l.Before, listing.ValidAt, listing.RecordedAt)
	l.Rename = s.apartFrom(own...)
	for _, columns := range [][]listing.Column{l.Before[len(own):], l.Meta} {
		for i := range columns {
			columns[i].Name = l.Rename(columns[i].Name)
		}
	}
	return l
}

// apartFrom returns a function that gives a suffix to a name that is among some others.
func (s *Scope) apartFrom(taken ...string) func(string) string {
	return func(name string) string {
		if slices.Contains(taken, name) {
			for name += "_asof"; slices.Contains(taken, name) || slices.Contains(s.FieldNames(), name); {
				name += "_asof"
			}
		}
		return name
	}
}

func (s *Scope) findAnswers(q *questions, p *store.Planner[asked]) error {
	directory := s.Latest.Directory(s.Stream.Name)
	lastID, finder := "", s.View.NewFinder(nil)
	err := q.sorter.Drain(func(id, record string) error {
		valid, recorded := instant.Time(numberAt(record, 8)), instant.Time(numberAt(record, 16))
		if id != lastID {
			lastID, finder = id, s.View.NewFinder(directory.Find(id))
		}
		if ref := finder.Winner(valid, min(cmp.Or(recorded, instant.Forever), s.Pin.Recorded)); ref != nil && ref.HasState {
			p.Want(ref)
		} else {
			q.unanswered++
		}
		return p.Add(id, asked{id, record}, len(record))
	})
	return cmp.Or(directory.Err(), err)
}

// answerer makes the rows of a batch, on one goroutine.
type answerer struct {
	*questions
	add         listing.Adder
	shape       doc.Shape
	places      []int // of the names of shape among the columns
	values, own []doc.Value
	row         listing.Row
}

func (a *answerer) answerAll(batch *store.Batch[asked]) error {
	done := 0
	return batch.Each(func(question *asked, state []timeline.Record) error {
		for _, q := range bulk.Due(batch.Items, done) { // which the sorter left where they came in
			bulk.Prefetch(q.record)
		}
		done++
		return a.answer(question, state)
	})
}

func (a *answerer) answer(question *asked, state []timeline.Record) error {
	a.row = listing.Row{ID: question.id, Own: a.own}
	if len(state) > 0 {
		a.row.SetRecord(&state[0])
	}
	a.setOwn(a.shapes.Object(question.record[questionHeader:]))
	a.own[len(a.columns)] = doc.Int(int64(numberAt(question.record, 0)))
	return a.add(&a.row)
}

func (a *answerer) setOwn(own doc.Object) {
	if own.Shape != a.shape {
		a.shape, a.places = own.Shape, a.places[:0]
		for name := range own.Shape.Names() {
			a.places = append(a.places, slices.Index(a.columns, name))
		}
	}
	clear(a.own)
	a.values = own.AppendValues(a.values[:0])
	for i, value := range a.values {
		a.own[a.places[i]] = value
	}
}
