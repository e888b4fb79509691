package write

import (
	"maps"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Operations counts snapshots, indexed by operation.
type Operations [timeline.NewToUpend + 1]int64

// Total returns the number of snapshots.
func (o *Operations) Total() (total int64) {
	for _, n := range o[timeline.NewToInsert:] {
		total += n
	}
	return total
}

// Added sums up what a pass added to a stream.
type Added struct {
	Entities   int64
	Operations Operations
	Forms      map[string]doc.Forms // of the fields in the new states
	Replayed   Replayed
	Known      []field.Field // the fields that the stream had before

	counted  int64 // of the entities, those that an earlier part of the commit wrote to
	answers  int64 // that a new version of a projection changes
	examples []Example
}

// NewFields returns, by name, the fields that are new to a stream that had others.
func (a *Added) NewFields() []string {
	if len(a.Known) == 0 {
		return nil
	}
	fresh := maps.Clone(a.Forms)
	for _, f := range a.Known {
		delete(fresh, f.Name)
	}
	return slices.Sorted(maps.Keys(fresh))
}

// part is what one batch adds to one stream.
type part struct {
	Added
	block *store.Block
	tally field.Tally
}

// take empties a log that holds the entries of one entity, and reports whether they change it.
func (p *part) take(id string, log *timeline.Log) (isChanged bool) {
	if len(log.Entries) == 0 {
		return false
	}
	p.block.Add(id, log.Entries)
	isChanged = log.HasChanges()
	if isChanged {
		p.Entities++
	}
	for i := range log.Entries {
		e := &log.Entries[i]
		p.Operations[e.Operation]++
		if e.State.Exists() && e.Mark != timeline.Echo {
			p.tally.Add(e.State)
		}
	}
	log.Entries = log.Entries[:0]
	return isChanged
}

// sink is the end of the pipeline for one stream.
type sink struct {
	Added
	stream     store.Stream
	appender   *store.Appender
	announced  []string // fields that the write names, in order, with or without values
	sortFields func([]string)
}

func newSink(tx *store.Tx, stream store.Stream) (s *sink, err error) {
	s = &sink{Added: Added{Forms: map[string]doc.Forms{}}, stream: stream, sortFields: slices.Sort[[]string]}
	if s.appender, err = tx.NewAppender(stream.Name); err != nil {
		return nil, err
	}
	s.Known, err = tx.Fields(stream.Name)
	return s, err
}

// newPart starts a part, and sets the seq from which a log numbers the entries for it.
func (s *sink) newPart(log *timeline.Log) *part {
	p := &part{block: s.appender.NewBlock()}
	log.NextSeq = p.block.FirstSeq
	return p
}

func (s *sink) store(p *part) error {
	s.Entities, s.counted = s.Entities+p.Entities, s.counted+p.counted
	s.addAnswers(p.answers, p.examples...)
	for operation, n := range p.Operations {
		s.Operations[operation] += n
	}
	for name, forms := range p.tally.Take() {
		s.Forms[strings.Clone(name)] |= forms
	}
	if len(s.Forms) > doc.MaxFields {
		return s.tooManyFields()
	}
	return s.appender.Append(p.block)
}

// finish notes the write and its fields in the commit.
func (s *sink) finish(w *Writer) error {
	if s.Entities == 0 && len(s.Forms) == 0 {
		return nil
	}
	if s.Entities > 0 {
		w.NoteWrite(s.stream, s.Entities-s.counted, s.Operations.Total())
	}
	known := make(map[string]doc.Forms, len(s.Known))
	for _, f := range s.Known {
		known[f.Name] = f.Forms
	}
	seen := slices.Collect(maps.Keys(s.Forms))
	s.sortFields(seen)
	for _, name := range slices.Concat(s.announced, seen) {
		if forms, ok := known[name]; !ok || forms|s.Forms[name] != forms {
			known[name] = forms | s.Forms[name]
			change := store.FieldChange{Stream: s.stream.Name, Field: field.Field{Name: name, Forms: known[name]}}
			w.Tx.Contents.Fields = append(w.Tx.Contents.Fields, change)
		}
	}
	if len(known) > doc.MaxFields {
		return s.tooManyFields()
	}
	return nil
}

func (s *sink) tooManyFields() error {
	return fault.New(fault.Invalid, "%s would be past the limit of 10,000 fields", fault.Quote(s.stream.Name)).
		Hint("names that vary belong inside one field, as an object")
}
