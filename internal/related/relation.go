package related

import (
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
)

// relation ties the entities of a type to some in a source, and can be followed both ways.
// In either direction it may find too many, and never too few.
type relation interface {
	source() string
	index() index
	// relatives visits the entities of the source that each family may be related to.
	relatives(view *store.View, families []family, visit func(family int, id string) error) error
	// dependents visits the entities of the type that changes in the source may concern.
	dependents(s *Stage, changes []change, visit func(change) error) error
}

// lookup relates an entity to the one whose id its field holds.
type lookup struct {
	typeName, target string
	path             []string
}

func (l lookup) source() string { return l.target }
func (l lookup) index() index   { return index{l.typeName, [][]string{l.path}} }

func (l lookup) relatives(_ *store.View, families []family, visit func(int, string) error) error {
	for i := range families {
		for n := range families[i].Snapshots {
			if id := timeline.IDIn(timeline.ValueAt(families[i].ID, families[i].Snapshots[n].State, l.path)); id != "" {
				if err := visit(i, id); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (l lookup) dependents(s *Stage, changes []change, visit func(change) error) error {
	ids := make([]string, len(changes))
	for i, c := range changes {
		ids[i] = c.id
	}
	return l.index().findNaming(s.Tx.View, ids, func(i int, id string) error { return visit(change{id, changes[i].region}) })
}

// gather relates an entity to those whose field holds its id.
type gather struct {
	members string
	path    []string
}

func (g gather) source() string { return g.members }
func (g gather) index() index   { return index{g.members, [][]string{g.path}} }

func (g gather) relatives(view *store.View, families []family, visit func(int, string) error) error {
	var ids []string
	var asked []int
	for i := range families {
		if slices.ContainsFunc(families[i].Snapshots, func(s timeline.Snapshot) bool { return s.State.Exists() }) {
			ids, asked = append(ids, families[i].ID), append(asked, i)
		}
	}
	return g.index().findNaming(view, ids, func(i int, id string) error { return visit(asked[i], id) })
}

// dependents finds those that a changed member names, and those that it named before the commit.
func (g gather) dependents(s *Stage, changes []change, visit func(change) error) error {
	beforeAndAfter := func(dst, refs []timeline.Ref, region timeline.Region) []timeline.Ref {
		return s.Tx.InRegion(s.Before.InRegion(dst, refs, region), refs, region)
	}
	return readEach(s.Tx.View, g.members, changes, beforeAndAfter, func(i int, records []timeline.Record) (err error) {
		for n := 0; err == nil && n < len(records); n++ {
			if id := timeline.IDIn(timeline.ValueAt(changes[i].id, records[n].State, g.path)); id != "" {
				err = visit(change{id, changes[i].region})
			}
		}
		return err
	})
}

// reference is a lookup for which it only matters whether the target exists.
type reference struct{ lookup }

// dependents spares the many that refer to an entity a check when that only gets other data.
func (r reference) dependents(s *Stage, changes []change, visit func(change) error) error {
	directory := s.Tx.Directory(r.target)
	var refs []timeline.Ref
	withGaps := slices.DeleteFunc(slices.Clone(changes), func(c change) bool {
		refs = s.Tx.InRegion(refs[:0], directory.Find(c.id), asLastRecorded(c.region))
		isGap := func(ref timeline.Ref) bool { return !ref.HasState && ref.Valid >= c.region.Valid }
		first := s.Tx.Decider(refs, c.region.Valid, instant.Last)
		return first != nil && first.HasState && !slices.ContainsFunc(refs, isGap)
	})
	if err := directory.Err(); err != nil {
		return err
	}
	return r.lookup.dependents(s, withGaps, visit)
}

// sameValues relates an entity to the others of its type that hold the same values.
type sameValues struct {
	typeName string
	paths    [][]string
}

func (v sameValues) source() string { return v.typeName }
func (v sameValues) index() index   { return index{v.typeName, v.paths} }

func (v sameValues) relatives(view *store.View, families []family, visit func(int, string) error) error {
	var wanted [][]doc.Value
	var asked []int
	for i := range families {
		for _, p := range periodsOf(&families[i].Member, v.paths) {
			wanted, asked = append(wanted, p.values), append(asked, i)
		}
	}
	return v.index().find(view, wanted, func(i int, id string) error {
		if id == families[asked[i]].ID {
			return nil
		}
		return visit(asked[i], id)
	})
}

// dependents finds none: of two entities that have come to share values, one has itself changed.
func (sameValues) dependents(*Stage, []change, func(change) error) error { return nil }
