package source

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Question asks for the state of one entity at one time.
type Question struct {
	ID              string       // "" if the row leaves it or one of its times empty, and so gets no state
	Valid, Recorded instant.Time // Recorded is None if nothing gives it
	// Own is the row's columns that are not empty: the id and the times as the
	// text that the file has, and the rest typed as for an import.
	Own doc.Object
}

// Questions gives the sink the rows of a point-in-time join, on the terms of
// [Import], and returns the names in their Own objects in the order first seen.
// Of the mapping, it uses the id, the valid and recorded times, Ignore and HasID.
func Questions(ctx context.Context, in Input, m Mapping, sink Sink[Question]) (columns []string, err error) {
	roles, err := newRoles(&m, &in.Dialect)
	if err != nil {
		return nil, err
	}
	roles.until = role{}
	r := reader[Question]{Input: in, sink: sink, known: m.prepare(), wanted: roles.wanted(), ignored: m.Ignore}
	var valid, recorded timeKey
	r.bind = func(h *header) (binding[Question], error) {
		c, err := roles.locate(h)
		if err != nil {
			return binding[Question]{}, err
		}
		if c.valid == absent && m.ValidAt == instant.None {
			return binding[Question]{}, noValidColumn(h)
		}
		maker := newQuestionMaker(h, c, &m)
		maker.lacksTime = c.valid == absent && valid.isExpected.Load() || c.recorded == absent && recorded.isExpected.Load()
		announce := func() {
			r.fields.add(maker.named...) // a table has its columns even without rows
			if h.isJSON() {
				r.guessedWrong = valid.provesWrong(c.valid, maker.lacksTime) || r.guessedWrong
				r.guessedWrong = recorded.provesWrong(c.recorded, maker.lacksTime) || r.guessedWrong
			}
		}
		return binding[Question]{maker.appendQuestion, announce, c.id}, nil
	}
	valid.isExpected.Store(m.ValidCol != "")
	recorded.isExpected.Store(m.RecordedCol != "")
	if err := r.run(ctx); err != nil {
		return nil, err
	}
	return r.fields.names, nil
}

// timeKey tells a JSON object that leaves out an empty time from a file that has no such time at all.
type timeKey struct {
	isExpected atomic.Bool // a flag names it, or some object has it
	wasFilled  bool        // an object without it got the pin's time
}

// provesWrong notes whether some objects have the key. It reports that the file must be read again if
// some have it, while others without it were given the pin's time.
func (k *timeKey) provesWrong(column int, isUnanswerable bool) bool {
	if column != absent {
		k.isExpected.Store(true)
	}
	k.wasFilled = k.wasFilled || column == absent && !isUnanswerable
	isWrong := k.wasFilled && k.isExpected.Load()
	k.wasFilled = k.wasFilled && !isWrong
	return isWrong
}

// questionMaker makes questions of the records under one header.
type questionMaker struct {
	*columns
	mapping   *Mapping
	own       *encoder
	named     []string
	lacksTime bool // a JSON object leaves out a time that it should have
}

func newQuestionMaker(h *header, c *columns, m *Mapping) *questionMaker {
	maker := &questionMaker{columns: c, mapping: m}
	var fields []dataColumn
	for column, name := range h.names {
		if slices.Contains(c.ignored, column) {
			continue
		}
		f := c.dataColumn(h, column, name, new(Known)) // the row's own columns are no fields of the type
		f.optional = true
		if f.isKey || c.isTime(column) {
			f.accepts = doc.FormText
		}
		fields = append(fields, f)
		if !h.unnamed[column] {
			maker.named = append(maker.named, name)
		}
	}
	maker.own = newEncoder(fields)
	return maker
}

func (m *questionMaker) appendQuestion(questions []Question, r *record) (_ []Question, err error) {
	var q Question
	if q.Own, err = m.own.encode(r); err != nil {
		return questions, err
	}
	if m.isIncomplete(r) {
		return append(questions, q), nil
	}
	if q.Valid, q.Recorded, err = m.readTimes(r, m.mapping.ValidAt, m.mapping.RecordedAt); err != nil {
		return questions, err
	}
	m.respellKeys(r)
	if q.ID, err = m.readID(r); err != nil {
		return questions, err
	}
	return append(questions, q), nil
}

// isIncomplete reports whether a record has an empty id or an empty time.
func (m *questionMaker) isIncomplete(r *record) bool {
	isEmptyTime := func(column int) bool {
		return column != absent && r.dialect.isEmpty(strings.TrimSpace(r.text(column)))
	}
	hasID := m.entity != "" || slices.ContainsFunc(m.id, func(column int) bool { return isFilled(r.text(column)) })
	return !hasID || m.lacksTime || isEmptyTime(m.valid) || isEmptyTime(m.recorded)
}
