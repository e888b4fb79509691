package write

import (
	"maps"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/pack"
	"asof/internal/store"
	"asof/internal/tree"
)

// sink is the end of the pipeline for one stream.
type sink struct {
	w         *writer
	stream    store.Stream
	directory *tree.Writer
	indexes   []store.Index

	known      []field.Field
	announced  []string // fields that the write names, in order, with or without values
	sortFields func([]string)
	forms      map[string]doc.Forms

	entities   int64
	operations Operations
	snapshots  []store.Record
}

func (w *writer) newSink(stream store.Stream) (s *sink, err error) {
	s = &sink{w: w, stream: stream, directory: w.tx.TreeWriter(stream.Name), sortFields: slices.Sort[[]string], forms: map[string]doc.Forms{}}
	if s.indexes, err = w.tx.Indexes(stream.Name); err != nil {
		return nil, err
	}
	s.known, err = w.tx.Fields(stream.Name)
	return s, err
}

func (s *sink) newBuilder() *partBuilder {
	return &partBuilder{encoder: pack.Encoder{EventType: s.w.EventType, FirstSeq: s.firstSeq()}, indexes: s.indexes}
}

func (s *sink) firstSeq() int64 { return s.w.tx.Head.LastSeq + 1 }

// store gives a part the next seqs of the commit, and stores it.
func (s *sink) store(p *part) error {
	shift := s.w.commit.LastSeq + 1 - s.firstSeq()
	s.w.commit.LastSeq += int64(len(p.refs))
	s.count(p, shift)
	if len(s.forms) > doc.MaxFields {
		return s.tooManyFields()
	}
	if s.w.DryRun {
		return nil
	}
	for _, pack := range p.packs.Packs {
		pack.Seq += shift
		if err := s.w.tx.AddPack(s.stream.Name, pack); err != nil {
			return err
		}
	}
	for i := range p.refs {
		if err := s.directory.Add(p.refs[i].ID, shifted(&p.refs[i].Ref, shift)); err != nil {
			return err
		}
	}
	keys, keyStart := string(p.indexKeys), 0
	for i := range p.indexed {
		x := &p.indexed[i]
		if err := s.w.indexes.add(s.indexes[x.index].Tree, keys[keyStart:x.keyEnd], shifted(&x.ref, shift)); err != nil {
			return err
		}
		keyStart = x.keyEnd
	}
	return nil
}

func shifted(ref *pack.Ref, shift int64) *pack.Ref {
	ref.Seq += shift
	ref.Pack += shift
	return ref
}

func (s *sink) count(p *part, shift int64) {
	s.entities += p.entities
	for operation, n := range p.operations {
		s.operations[operation] += n
	}
	for name, forms := range p.forms {
		if known, ok := s.forms[name]; !ok || known|forms != known {
			s.forms[strings.Clone(name)] = known | forms
		}
	}
	for _, r := range p.snapshots {
		if r.Seq, r.Commit = r.Seq+shift, s.w.commit.No; r.PreviousSeq >= s.firstSeq() {
			r.PreviousSeq += shift
		}
		s.snapshots = append(s.snapshots, r)
	}
}

// finish stores the last of the directory, and notes the write and its fields.
func (s *sink) finish() error {
	if s.entities == 0 && len(s.forms) == 0 {
		return nil
	}
	if s.entities > 0 {
		s.w.noteWrite(s.stream, s.entities, s.operations.Total())
	}
	known := make(map[string]doc.Forms, len(s.known))
	for _, f := range s.known {
		known[f.Name] = f.Forms
	}
	seen := slices.Collect(maps.Keys(s.forms))
	s.sortFields(seen)
	for _, name := range slices.Concat(s.announced, seen) {
		if forms, ok := known[name]; !ok || forms|s.forms[name] != forms {
			known[name] = forms | s.forms[name]
			change := store.FieldChange{Stream: s.stream.Name, Field: field.Field{Name: name, Forms: known[name]}}
			s.w.tx.Contents.Fields = append(s.w.tx.Contents.Fields, change)
		}
	}
	if len(known) > doc.MaxFields {
		return s.tooManyFields()
	}
	return s.directory.Flush()
}

func (s *sink) tooManyFields() error {
	return fault.New(fault.Invalid, "%s would be past the limit of 10,000 fields", fault.Quote(s.stream.Name)).
		Hint("names that vary belong inside one field, as an object")
}
