package related

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"asof/internal/bulk"
	"asof/internal/extsort"
	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
)

// family is an entity with its relatives, and what a projection has stored of it.
type family struct {
	timeline.Family
	stored []timeline.Record
}

// search finds the families that a commit may concern, for one constraint or projection.
type search struct {
	*Stage
	typeName   string
	projection string // or "" for a constraint, which looks only at what was last recorded
	relations  []relation
	// isNew has every entity looked at, at all times.
	isNew bool
	// hasStored is set if the projection has entries, and only then may its directory be read.
	hasStored bool
	// admit, if set, may refuse the relatives of a batch before they are read.
	admit func(families []family, relation int, ties []tie) error

	dependents extsort.Sorter
	key, value []byte
	ties       []tie
	room       int // bytes left for the batch that is being read
}

// asLastRecorded returns the part of a region that has all the register knows.
func asLastRecorded(r timeline.Region) timeline.Region {
	return timeline.Region{Valid: r.Valid, Recorded: instant.Last}
}

const (
	sorterBudget = 32 << 20
	// batchBudget bounds the snapshots that are read at once, unless a single family has more.
	batchBudget = 40 << 20
	// These are about what each takes in memory, beside its state.
	snapshotOverhead, recordOverhead, tieOverhead = 150, 400, 64
)

var errNoRoom = errors.New("the batch is past its budget")

// run visits the families in batches, by id.
func (s *search) run(ctx context.Context, visit func([]family) error) error {
	s.dependents.Budget = sorterBudget
	defer s.dependents.Close()
	if err := s.findDependents(ctx); err != nil {
		return err
	}
	var waiting []change
	limit := batchSize
	visitFirst := func() error {
		count := min(len(waiting), limit)
		families, err := s.read(waiting[:count])
		switch {
		case errors.Is(err, errNoRoom):
			limit = count / 2
			return nil
		case err != nil:
			return err
		case s.room > batchBudget/2:
			limit = min(2*limit, batchSize)
		}
		waiting = slices.Delete(waiting, 0, count)
		return cmp.Or(context.Cause(ctx), visit(families))
	}
	err := s.dependents.Drain(func(id, value string) (err error) {
		c := change{id, decodeRegion(value)}
		if last := len(waiting) - 1; last >= 0 && waiting[last].id == id {
			waiting[last].region = waiting[last].region.Union(c.region)
			return nil
		}
		for err == nil && len(waiting) >= limit {
			err = visitFirst()
		}
		waiting = append(waiting, c)
		return err
	})
	for err == nil && len(waiting) > 0 {
		err = visitFirst()
	}
	return err
}

func (s *search) addDependent(c change) error {
	if s.projection == "" {
		c.region = asLastRecorded(c.region)
	}
	s.value = binary.BigEndian.AppendUint64(s.value[:0], uint64(c.region.Valid))
	s.value = binary.BigEndian.AppendUint64(s.value, uint64(c.region.Recorded))
	return s.dependents.Add([]byte(c.id), s.value)
}

func decodeRegion(value string) timeline.Region {
	at := func(offset int) instant.Time {
		return instant.Time(binary.BigEndian.Uint64([]byte(value[offset : offset+8])))
	}
	return timeline.Region{Valid: at(0), Recorded: at(8)}
}

func (s *search) findDependents(ctx context.Context) error {
	if s.isNew || slices.ContainsFunc(s.relations, func(r relation) bool { return s.isRedefined(r.source()) }) {
		return s.forOwnStreams(func(stream string) error {
			return s.Tx.Entities(stream, nil, func(id string, _ []timeline.Ref) error {
				return cmp.Or(context.Cause(ctx), s.addDependent(change{id, timeline.Everywhere}))
			})
		})
	}
	err := s.forOwnStreams(func(stream string) error {
		return s.eachChange(ctx, stream, func(changes []change) (err error) {
			for i := 0; err == nil && i < len(changes); i++ {
				err = s.addDependent(changes[i])
			}
			return err
		})
	})
	for i := 0; err == nil && i < len(s.relations); i++ {
		r := s.relations[i]
		err = s.eachChange(ctx, r.source(), func(changes []change) error { return r.dependents(s.Stage, changes, s.addDependent) })
	}
	return err
}

// forOwnStreams visits the type, and the projection too, as a revert takes snapshots out of that.
func (s *search) forOwnStreams(visit func(stream string) error) error {
	if err := visit(s.typeName); err != nil || !s.hasStored {
		return err
	}
	return visit(s.projection)
}

// read returns the families of some entities. If there are several, it fails with errNoRoom past the budget.
func (s *search) read(entities []change) ([]family, error) {
	s.room = batchBudget
	families := make([]family, len(entities))
	own, err := s.readMembers(s.typeName, entities, families)
	if err != nil {
		return nil, err
	}
	for i := range families {
		families[i].Member, families[i].Region = own[i], entities[i].region
	}
	if s.hasStored {
		err = readEach(s.Tx.View, s.projection, entities, s.Tx.ForRevision, func(i int, records []timeline.Record) error {
			families[i].stored = slices.Clone(records)
			return s.spend(sizeOfStored(records), families)
		})
	}
	for i := 0; err == nil && i < len(s.relations); i++ {
		err = s.readRelatives(families, i)
	}
	return families, err
}

// tie is a relative of one family in a batch.
type tie struct {
	id     string
	family int
}

// readRelatives gives each family its relatives by one relation, and reads once those that families share.
func (s *search) readRelatives(families []family, relation int) error {
	ties, err := s.findTies(families, relation)
	if err != nil {
		return err
	}
	wanted := make([]change, 0, len(ties))
	for shared := range bulk.Runs(ties, func(t tie) string { return t.id }) {
		region := families[shared[0].family].Region
		for _, t := range shared {
			region = region.Union(families[t.family].Region)
		}
		wanted = append(wanted, change{shared[0].id, region})
	}
	members, err := s.readMembers(s.relations[relation].source(), wanted, families)
	if err != nil {
		return err
	}
	room := make([]*timeline.Member, len(ties))
	for i, count := range countTies(families, ties) {
		families[i].Relatives, room = append(families[i].Relatives, room[:0:count]), room[count:]
	}
	for _, t := range ties {
		if members[0].ID != t.id {
			members = members[1:]
		}
		relatives := &families[t.family].Relatives[relation]
		*relatives = append(*relatives, &members[0])
	}
	return nil
}

// countTies returns how many each family has.
func countTies(families []family, ties []tie) []int {
	counts := make([]int, len(families))
	for _, t := range ties {
		counts[t.family]++
	}
	return counts
}

// findTies returns those of one relation, by id, each once.
func (s *search) findTies(families []family, relation int) ([]tie, error) {
	r := s.relations[relation]
	if _, exists := streamNamed(s.Tx.View, r.source()); !exists {
		return nil, nil
	}
	const familySize = 1 + 4 // after the id in a key
	sorter := extsort.Sorter{Budget: sorterBudget}
	defer sorter.Close()
	err := r.relatives(s.Tx.View, families, func(family int, id string) error {
		s.key = binary.BigEndian.AppendUint32(append(append(s.key[:0], id...), 0), uint32(family))
		return cmp.Or(sorter.Add(s.key, nil), s.spend(tieOverhead, families))
	})
	if err != nil {
		return nil, err
	}
	var ids strings.Builder // in order and side by side, as each later step would otherwise miss the cache
	last := tie{family: -1}
	s.ties = s.ties[:0]
	err = sorter.Drain(func(key, _ string) error {
		id, family := key[:len(key)-familySize], int(binary.BigEndian.Uint32([]byte(key[len(key)-4:])))
		if id != last.id {
			ids.WriteString(id)
			last = tie{ids.String()[ids.Len()-len(id):], -1}
		}
		if family != last.family {
			last.family = family
			s.ties = append(s.ties, last)
		}
		return nil
	})
	if err == nil && s.admit != nil {
		err = s.admit(families, relation, s.ties)
	}
	return s.ties, err
}

// readMembers returns some entities with the snapshots of their regions, for a batch of families.
func (s *search) readMembers(stream string, entities []change, batch []family) ([]timeline.Member, error) {
	const slabSize = 1024
	members := make([]timeline.Member, len(entities))
	var slab []timeline.Snapshot
	err := readEach(s.Tx.View, stream, entities, s.Tx.InRegion, func(i int, records []timeline.Record) error {
		if cap(slab) < len(records) {
			slab = make([]timeline.Snapshot, 0, max(len(records), min(len(entities), slabSize)))
		}
		for n := range records {
			slab = append(slab, records[n].Snapshot())
		}
		members[i], slab = timeline.Member{ID: entities[i].id, Snapshots: slab}, slab[len(slab):]
		return s.spend(sizeOf(members[i].Snapshots), batch)
	})
	return members, err
}

func (s *search) spend(size int, batch []family) error {
	s.room -= size
	if s.room < 0 && len(batch) > 1 {
		return errNoRoom
	}
	return nil
}

func sizeOf(snapshots []timeline.Snapshot) (size int) {
	for i := range snapshots {
		size += snapshotOverhead + len(snapshots[i].State.Values)
	}
	return size
}

func sizeOfStored(records []timeline.Record) (size int) {
	for i := range records {
		size += recordOverhead + len(records[i].State.Values)
	}
	return size
}

// chooser appends the refs to read of an entity, for a region.
type chooser func(dst, refs []timeline.Ref, region timeline.Region) []timeline.Ref

// readEach visits some entities of a stream in turn, each with its index and the records that
// were chosen. It is quickest if they are in order of id. Only the strings in the records last.
func readEach(view *store.View, stream string, entities []change, choose chooser, visit func(i int, records []timeline.Record) error) error {
	plan := func(p *store.Planner[int]) error {
		directory := view.Directory(stream)
		var refs []timeline.Ref
		for i := range entities {
			refs = choose(refs[:0], directory.Find(entities[i].id), entities[i].region)
			p.WantEach(refs, func(*timeline.Ref) bool { return true })
			if err := cmp.Or(directory.Err(), p.Add(entities[i].id, i, 0)); err != nil {
				return err
			}
		}
		return nil
	}
	return store.Read(view, store.Reading{}, plan, func(b *store.Batch[int]) error {
		return b.Each(func(i *int, records []timeline.Record) error { return visit(*i, records) })
	})
}
