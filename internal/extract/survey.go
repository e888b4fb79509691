package extract

import (
	"context"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/store"
	"asof/internal/timeline"
)

// usage says who has had something: entities that an extract keeps, those that it drops, both or none.
type usage uint8

const (
	byKept usage = 1 << iota
	byDropped
)

// survey finds the names and definitions that belong to the dropped entities alone,
// and that a partial extract must therefore leave out with them.
type survey struct {
	Selection
	view        *store.View
	definitions []store.Definition            // reverted ones too
	owners      map[string][]store.Definition // of each stream: a revert frees a name for another type

	streams map[store.Stream]usage
	fields  map[streamField]usage // top-level fields, and the nested ones that indexes name
	commits map[int64]usage
	parts   map[teller]usage
	files   map[commitFile]usage
	// keptIn lists, for each projection, the commits that gave it results of kept entities.
	keptIn map[store.Stream][]int64

	nested  map[string][][]string // the paths that the indexes of each stream name
	leftOut map[store.Place]bool  // of the definitions
	relations
	mentions
}

type streamField struct {
	stream store.Stream
	path   string
}

// teller is a commit, or a part of a job.
type teller struct {
	commit int64
	part   int
}

type commitFile struct {
	teller
	file int
}

func pathKey(path []string) string { return strings.Join(path, "\x00") }

func takeSurvey(ctx context.Context, view *store.View, selection Selection) (*survey, error) {
	s := &survey{
		Selection: selection, view: view, definitions: view.AllDefinitions(), owners: map[string][]store.Definition{},
		streams: map[store.Stream]usage{}, fields: map[streamField]usage{}, commits: map[int64]usage{}, parts: map[teller]usage{}, files: map[commitFile]usage{},
		keptIn: map[store.Stream][]int64{}, nested: map[string][][]string{}, leftOut: map[store.Place]bool{},
		mentions: mentions{pointers: map[string][]pointer{}, pointing: map[entity]bool{}, mentioning: map[int64]bool{}},
	}
	for _, d := range s.definitions {
		if d.Kind == store.KindType || d.Kind == store.KindProjection {
			s.owners[d.Stream] = append(s.owners[d.Stream], d)
		}
		for _, path := range indexPaths(d) {
			if len(path) > 1 {
				s.nested[d.Stream] = append(s.nested[d.Stream], path)
			}
		}
	}
	if err := s.readRelations(ctx); err != nil {
		return nil, err
	}
	var last sighting
	err := view.EachRecord(ctx, store.LogRange{First: 1, Last: view.LastSeq, Changes: true}, func(stream string, r *timeline.Record) error {
		s.add(&last, stream, r)
		return s.noteReferences(stream, r)
	})
	s.judgeDefinitions()
	return s, err
}

func indexPaths(d store.Definition) (paths [][]string) {
	if d.IndexName() == "" {
		return nil
	}
	order, _ := field.DecodeOrder(d.Body) // what is no order names no field
	for _, key := range order {
		if key.Path != nil {
			paths = append(paths, key.Path)
		}
	}
	return paths
}

// streamAt returns what a name stood for at a commit.
func (s *survey) streamAt(name string, commit int64) store.Stream {
	stream := store.Stream{Name: name}
	for _, d := range s.owners[name] {
		if d.Commit <= commit {
			stream.Type = d.Type
		}
	}
	return stream
}

// sighting is what an entry has in common with most of its neighbours, and is noted once for them all.
type sighting struct {
	stream store.Stream
	commit int64
	by     usage
	file   commitFile // of its event
	shape  doc.Shape
}

func (s *survey) add(last *sighting, name string, r *timeline.Record) {
	seen := sighting{last.stream, r.Commit, byDropped, commitFile{teller{r.EventCommit(), r.Origin.Part}, r.Origin.File}, r.State.Shape}
	if name != last.stream.Name || r.Commit != last.commit {
		seen.stream = s.streamAt(name, r.Commit)
	}
	s.noteMention(seen.stream, r)
	if s.mayHoldDropped(seen.stream, r.Commit) {
		return
	}
	if s.keeps(seen.stream.Type, r.ID) {
		seen.by = byKept
	} else {
		s.firstDropped = min(s.firstDropped, r.Commit)
	}
	note := func(path string) { s.fields[streamField{seen.stream, path}] |= seen.by }
	if seen != *last {
		*last = seen
		s.streams[seen.stream] |= seen.by
		s.commits[r.Commit] |= seen.by
		s.commits[seen.file.commit] |= seen.by
		s.parts[seen.file.teller] |= seen.by
		if r.Event == 0 || r.Origin.Line > 0 { // a row that was only repeated has no file
			s.files[seen.file] |= seen.by
		}
		if seen.by == byKept && seen.stream.IsProjection() {
			s.keptIn[seen.stream] = slices.Compact(append(s.keptIn[seen.stream], r.Commit))
		}
		for name := range r.State.Shape.Names() {
			note(name)
		}
	}
	if r.Change.Data.Shape != r.State.Shape {
		for name, value := range r.Change.Data.Members() {
			if value != doc.Null || r.Change.Kind != timeline.Patch { // an empty cell is no sign of the field
				note(name)
			}
		}
	}
	for _, path := range s.nested[name] {
		if r.State.Get(path...) != doc.Missing {
			note(pathKey(path))
		}
	}
}

func (s *survey) typeStays(name string) bool {
	if s.Type != "" {
		return name == s.Type || s.relatives[name] != nil
	}
	return s.streams[store.Stream{Name: name, Type: name}] != byDropped
}

// nameStays keeps the default type even without entities, or commands without --type would turn to another.
func (s *survey) nameStays(name string) bool {
	return s.typeStays(name) || s.Type == "" && name == store.DefaultType
}

func (s *survey) streamStays(stream store.Stream) bool {
	if s.takesFromDropped(stream) {
		return s.typeStays(stream.Type) && s.recomputes
	}
	return s.typeStays(stream.Type) && (!stream.IsProjection() || s.streams[stream] != byDropped)
}

func (s *survey) isPrivate(stream store.Stream, path ...string) bool {
	return s.fields[streamField{stream, pathKey(path)}] == byDropped
}

// judgeDefinitions fills leftOut.
func (s *survey) judgeDefinitions() {
	privateIndexes := map[string]bool{} // so that the adding and dropping of one go together
	for i, d := range s.definitions {
		stream := store.Stream{Name: d.Stream, Type: d.Type}
		isPrivate := func(path []string) bool { return s.isPrivate(stream, path[0]) || s.isPrivate(stream, path...) }
		switch {
		case d.Kind == store.KindType || d.Kind == store.KindDropType:
			s.leftOut[d.Place] = !s.nameStays(d.Type)
		case !s.streamStays(stream) || slices.ContainsFunc(indexPaths(d), isPrivate):
			s.leftOut[d.Place] = true
		case d.Kind == store.KindLinks && i > 0:
			s.leftOut[d.Place] = s.leftOut[s.definitions[i-1].Place]
		case d.Kind == store.KindConstraint || d.Kind == store.KindDropConstraint:
			s.leftOut[d.Place] = !s.constraintStays(d, isPrivate)
		case d.Kind == store.KindProjection && !s.takesFromDropped(stream):
			s.leftOut[d.Place] = s.streams[stream]&byDropped != 0 && !s.needsVersion(d)
		}
		if s.leftOut[d.Place] && d.IndexName() != "" {
			privateIndexes[d.IndexName()] = true
		}
	}
	for _, d := range s.definitions {
		if privateIndexes[d.IndexName()] {
			s.leftOut[d.Place] = true
		}
	}
}

// needsVersion reports whether a version of a projection gave a result for a kept
// entity, or took the place of a version that stays.
func (s *survey) needsVersion(version store.Definition) bool {
	stream := store.Stream{Name: version.Stream, Type: version.Type}
	if before := s.versionAt(stream, version.Commit-1); before.Commit != 0 && !s.leftOut[before.Place] {
		return true
	}
	return slices.ContainsFunc(s.keptIn[stream], func(commit int64) bool { return s.versionAt(stream, commit) == version })
}

func (s *survey) versionAt(stream store.Stream, commit int64) (version store.Definition) {
	for _, d := range s.owners[stream.Name] {
		if revert := s.view.RevertedBy(d.Commit); d.Type == stream.Type && d.Commit <= commit && (revert == 0 || revert > commit) {
			version = d
		}
	}
	return version
}
