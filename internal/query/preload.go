package query

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Preloaded is the snapshots of a stream that a pin knows, in memory. It answers
// many questions about different times for the cost of reading the stream once.
type Preloaded struct {
	standing *timeline.Standing
	width    int
	ids      []string
	refs     [][]timeline.Ref          // of each entity
	rows     []packedValues            // of each entity: a row for each of its refs
	marked   map[string][]timeline.Ref // all the refs of the entities whose snapshots alone do not tell the winner
	finders  map[int]timeline.Finder   // of the deep entities that have been asked about
	numbers  map[string]int            // of the entities, once one has been looked for
}

// packedValues are values without a pointer for each, which the collector would have to follow.
type packedValues struct {
	text    string
	borders []uint32 // one more than there are values
}

func pack(values []doc.Value) packedValues {
	borders := make([]uint32, len(values)+1)
	for i, value := range values {
		borders[i+1] = borders[i] + uint32(len(value))
	}
	var text strings.Builder
	text.Grow(int(borders[len(values)]))
	for _, value := range values {
		text.WriteString(string(value))
	}
	return packedValues{text.String(), borders}
}

func (p packedValues) len() int { return len(p.borders) - 1 }

func (p packedValues) slice(from, to int) packedValues {
	return packedValues{p.text, p.borders[from : to+1]}
}

func (p packedValues) appendTo(dst []doc.Value) []doc.Value {
	for i := range p.len() {
		dst = append(dst, doc.Value(p.text[p.borders[i]:p.borders[i+1]]))
	}
	return dst
}

// ErrTooLarge says that a stream does not fit in the memory that it may take.
var ErrTooLarge = errors.New("too large to preload")

// Question is a valid and a recorded time.
type Question struct{ Valid, Recorded instant.Time }

// Preload reads the columns of a table without filters or an order, in about so many bytes, which are under 4 GB.
// If it is given the questions about each id, it reads only what answers those, and must be asked no others.
func (s *Scope) Preload(ctx context.Context, t *listing.Table, questions map[string][]Question, budget int) (*Preloaded, error) {
	const refSize, borderSize = 56, 4
	p := &Preloaded{standing: &s.View.Standing, width: len(t.Columns), marked: map[string][]timeline.Ref{}, finders: map[int]timeline.Finder{}}
	var blocks []packedValues
	err := t.Values(ctx, s.source(s.knownSnapshots(p, questions)), func(values []doc.Value) error {
		block := pack(values)
		blocks = append(blocks, block)
		budget -= len(block.text) + len(values)*borderSize + len(values)/p.width*refSize
		if budget < 0 {
			return ErrTooLarge
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	p.rows = make([]packedValues, 0, len(p.ids))
	for _, block := range blocks { // each of which has whole entities
		for start := 0; start < block.len(); {
			end := start + len(p.refs[len(p.rows)])*p.width
			p.rows, start = append(p.rows, block.slice(start, end)), end
		}
	}
	return p, nil
}

// knownSnapshots reads the snapshots that the pin knows, or those that answer some questions, and leaves their ids and refs in p.
func (s *Scope) knownSnapshots(p *Preloaded, questions map[string][]Question) *entityReader {
	const slabSize = 4096
	var slab []timeline.Ref // which spares an allocation for each entity
	var winners []timeline.Ref
	var ids []string
	if questions != nil {
		ids = slices.AppendSeq([]string{}, maps.Keys(questions))
	}
	return &entityReader{ids: ids, newRowMaker: eachRecordIsARow, choose: func(planner *store.Planner[int], id string, refs []timeline.Ref) (int, error) {
		if slices.ContainsFunc(refs, func(ref timeline.Ref) bool { return ref.Mark != timeline.Unmarked }) {
			p.marked[strings.Clone(id)] = slices.Clone(refs)
		}
		if questions != nil {
			winners = s.appendWinners(winners[:0], refs, questions[id])
			refs = winners
		}
		if cap(slab)-len(slab) < len(refs) {
			slab = make([]timeline.Ref, 0, max(slabSize, len(refs)))
		}
		start := len(slab)
		for i := range refs {
			if ref := &refs[i]; ref.IsSnapshot && s.isRecorded(ref) && s.View.Stands(ref.Seq) {
				slab = append(slab, *ref)
				planner.Want(ref)
			}
		}
		if len(slab) > start {
			p.ids, p.refs = append(p.ids, strings.Clone(id)), append(p.refs, slab[start:]) // an id would keep its whole leaf
		}
		return 0, nil
	}}
}

// appendWinners appends, in order and once each, the refs that answer some questions.
func (s *Scope) appendWinners(dst, refs []timeline.Ref, questions []Question) []timeline.Ref {
	finder := s.View.NewFinder(refs)
	for _, q := range questions {
		if winner := finder.Winner(q.Valid, q.Recorded); winner != nil {
			dst = append(dst, *winner)
		}
	}
	slices.SortFunc(dst, timeline.CompareRefs)
	return slices.Compact(dst)
}

// Len returns the number of entities, which are numbered in the order of their ids.
func (p *Preloaded) Len() int { return len(p.ids) }

// Find returns the number of the entity with an id.
func (p *Preloaded) Find(id string) (entity int, found bool) {
	if p.numbers == nil {
		p.numbers = make(map[string]int, len(p.ids))
		for i, id := range p.ids {
			p.numbers[id] = i
		}
	}
	entity, found = p.numbers[id]
	return entity, found
}

// AppendSnapshots appends the rows of all an entity's snapshots.
func (p *Preloaded) AppendSnapshots(dst []doc.Value, entity int) []doc.Value {
	return p.rows[entity].appendTo(dst)
}

// AppendState appends the row of an entity's state at two times, if it has one.
func (p *Preloaded) AppendState(dst []doc.Value, entity int, valid, recorded instant.Time) []doc.Value {
	finder := p.finder(entity)
	winner := finder.Winner(valid, recorded)
	if winner == nil || !winner.HasState {
		return dst
	}
	i, _ := slices.BinarySearchFunc(p.refs[entity], *winner, timeline.CompareRefs)
	return p.rows[entity].slice(i*p.width, (i+1)*p.width).appendTo(dst)
}

func (p *Preloaded) finder(entity int) timeline.Finder {
	if finder, ok := p.finders[entity]; ok {
		return finder
	}
	refs, isMarked := p.marked[p.ids[entity]]
	if !isMarked {
		refs = p.refs[entity]
	}
	finder := p.standing.NewFinder(refs)
	if finder.IsWorthKeeping() {
		p.finders[entity] = finder
	}
	return finder
}
