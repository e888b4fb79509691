package timeline

import (
	"cmp"
	"slices"
	"strings"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/instant"
)

// A join lays the timelines of related entities over each other. The joined timeline
// has a point wherever one of those that take part at that time has one:
//
//	house h1    2020 owner=p1              2023 owner=p2
//	person p1   2019 Old       2022 New                   2024 Newer
//	joined      2020 Old       2022 New    2023 (p2)
//
// It is worked out for one recorded time after another, and each time only where
// something new was recorded.

// Snapshot is what a join needs of a record, in a third of the memory.
type Snapshot struct {
	Valid, Recorded instant.Time
	Seq             int64
	State           doc.Object

	event     int64 // the commit that told it
	origin    Origin
	operation Operation
}

// Snapshot returns that of a record.
func (r *Record) Snapshot() Snapshot {
	return Snapshot{r.Valid, r.Recorded, r.Seq, r.State, r.EventCommit(), r.Origin, r.Operation}
}

// compare orders causes by their events, and those of one event so that the nearest in valid time is last.
func (s *Snapshot) compare(other *Snapshot) int {
	return cmp.Or(cmp.Compare(s.Recorded, other.Recorded), cmp.Compare(s.event, other.event), cmp.Compare(s.Valid, other.Valid), cmp.Compare(s.Seq, other.Seq))
}

// Member is an entity, with the snapshots that [Standing.InRegion] chose.
type Member struct {
	ID        string
	Snapshots []Snapshot
}

// Family is an entity, and all those that may be related to it somewhere in a region.
type Family struct {
	Member
	Region    Region
	Relatives [][]*Member // for each relation, by id
}

// Relation says which field holds the id that relates two entities.
type Relation struct {
	// Gathers is set if the others name the entity, and not the entity another.
	Gathers bool     `json:"gather,omitzero"`
	Path    []string `json:"path"`
}

// IsOwnID reports whether a path stands for an entity's own id, and not for a field.
func IsOwnID(path []string) bool { return path[0] == "_id" }

// ValueAt returns what an entity with some state holds at a path.
func ValueAt(id string, state doc.Object, path []string) doc.Value {
	if IsOwnID(path) && state.Exists() {
		return doc.Text(id)
	}
	return state.Get(path...)
}

// IDIn returns the id that a value spells, or "" if it is null, a list, an object or text that no id can be.
func IDIn(value doc.Value) string {
	if id := value.Plain(); value.Kind() < doc.KindArray && len(id) <= MaxID && strings.IndexByte(id, 0) < 0 {
		return id
	}
	return ""
}

// JoinedPoint is a valid time that is or has been a point of a joined timeline, as it is from a recorded time on.
type JoinedPoint struct {
	Valid, Recorded instant.Time
	// Cause is the latest of the snapshots that changed it then.
	Cause *Snapshot
	State doc.Object
	Taken [][]doc.Entity // for each relation, by id
}

// Join joins timelines. The zero Join is ready, and keeps its memory for the next family.
type Join struct {
	relations []Relation
	family    *Family
	strands   []strand // the entity's own, and then those of each relation
	firsts    []int    // where the strands of each relation start, and the last end
	knots     []knot
	targets   []*strand
	crossings []crossing     // by valid time
	changed   []instant.Time // of the crossings that have a cause
	point     JoinedPoint
}

// strand is one entity's timeline, as far as it has been recorded.
type strand struct {
	id       string
	relation int
	knots    []*knot // by valid time
}

const ownStrand = -1

// knot is a snapshot in a strand.
type knot struct {
	*Snapshot
	strand    *strand
	targets   []*strand // that an own snapshot looks up, by relation
	isMember  bool      // it is of a gathered entity, and names the family's
	wasMember bool      // as did the one in force before it was recorded
}

// crossing is a valid time at which some strand has a knot.
type crossing struct {
	at      instant.Time
	isPoint bool // or it has been one
	cause   *Snapshot
}

// Run visits the points in the family's region, by recorded and then by valid time.
// What it passes holds only during the visit.
func (j *Join) Run(family *Family, relations []Relation, visit func(*JoinedPoint) error) error {
	j.reset(family, relations)
	recordedAt := func(k knot) instant.Time { return max(k.Recorded, family.Region.Recorded) }
	for group := range bulk.Runs(j.knots, recordedAt) {
		j.record(group)
		slices.Sort(j.changed)
		for _, at := range j.changed {
			c := &j.crossings[j.crossingFrom(at)]
			p := &j.point
			c.isPoint = j.take(at) || c.isPoint
			p.Valid, p.Recorded, p.Cause, c.cause = at, recordedAt(group[0]), c.cause, nil
			if !c.isPoint {
				continue
			}
			if err := visit(p); err != nil {
				return err
			}
		}
		j.changed = j.changed[:0]
	}
	return nil
}

func (j *Join) reset(family *Family, relations []Relation) {
	j.family, j.relations = family, relations
	j.knots, j.targets, j.crossings, j.changed = j.knots[:0], j.targets[:0], j.crossings[:0], j.changed[:0]
	j.point.Taken = slices.Grow(j.point.Taken[:0], len(relations))[:len(relations)]
	j.firsts = append(j.firsts[:0], 1)
	for i, relatives := range family.Relatives {
		j.firsts = append(j.firsts, j.firsts[i]+len(relatives))
	}
	count := j.firsts[len(relations)]
	j.strands = slices.Grow(j.strands[:0], count)[:count]
	for relation, relatives := range family.Relatives {
		for i, relative := range relatives {
			j.addStrand(&j.strands[j.firsts[relation]+i], relative, relation)
		}
	}
	j.addStrand(&j.strands[0], &family.Member, ownStrand)
	slices.SortFunc(j.knots, func(a, b knot) int { return cmp.Or(cmp.Compare(a.Recorded, b.Recorded), cmp.Compare(a.Seq, b.Seq)) })
}

func (j *Join) addStrand(s *strand, member *Member, relation int) {
	*s = strand{member.ID, relation, s.knots[:0]}
	for i := range member.Snapshots {
		k := knot{Snapshot: &member.Snapshots[i], strand: s}
		if relation == ownStrand {
			k.targets = j.targetsOf(k.State)
		} else if r := &j.relations[relation]; r.Gathers {
			k.isMember = IDIn(ValueAt(member.ID, k.State, r.Path)) == j.family.ID
		}
		j.knots = append(j.knots, k)
	}
}

// targetsOf returns, for each lookup, the strand that a state names, or nil.
func (j *Join) targetsOf(state doc.Object) []*strand {
	first := len(j.targets)
	for i, r := range j.relations {
		var target *strand
		if !r.Gathers {
			byID := func(m *Member, id string) int { return strings.Compare(m.ID, id) }
			if place, found := slices.BinarySearchFunc(j.family.Relatives[i], IDIn(ValueAt(j.family.ID, state, r.Path)), byID); found {
				target = &j.strands[j.firsts[i]+place]
			}
		}
		j.targets = append(j.targets, target)
	}
	return j.targets[first:]
}

// record adds the knots of one recorded time, and notes the crossings that they change.
func (j *Join) record(group []knot) {
	for i := range group {
		group[i].wasMember = group[i].strand.inForce(group[i].Valid).isMember
	}
	for i := range group {
		k := &group[i]
		if place, found := k.strand.find(k.Valid); found {
			k.strand.knots[place] = k
		} else {
			k.strand.knots = slices.Insert(k.strand.knots, place, k)
		}
		place := j.crossingFrom(k.Valid)
		if k.Valid >= j.family.Region.Valid && (place == len(j.crossings) || j.crossings[place].at != k.Valid) {
			j.crossings = slices.Insert(j.crossings, place, crossing{at: k.Valid})
		}
	}
	for i := range group {
		j.spread(&group[i])
	}
}

// spread makes a new knot the cause of the crossings at which it takes part, or ceases to.
func (j *Join) spread(k *knot) {
	s := k.strand
	place, _ := s.find(k.Valid)
	isGathered := s.relation != ownStrand && j.relations[s.relation].Gathers
	if s.knots[place] != k || isGathered && !k.isMember && !k.wasMember {
		return
	}
	var next *Snapshot
	if place+1 < len(s.knots) {
		next = s.knots[place+1].Snapshot
	}
	for i := j.crossingFrom(k.Valid); i < len(j.crossings); i++ {
		c := &j.crossings[i]
		if next != nil && c.at >= next.Valid {
			if isGathered && c.at == next.Valid { // where it leaves is a point only while it is a member before
				j.blame(c, k.Snapshot)
				j.blame(c, next)
			}
			return
		}
		if s.relation == ownStrand || isGathered || j.strands[0].inForce(c.at).looksUp(s) {
			j.blame(c, k.Snapshot)
		}
	}
}

func (j *Join) blame(c *crossing, cause *Snapshot) {
	if c.cause == nil {
		j.changed = append(j.changed, c.at)
	}
	if c.cause == nil || c.cause.compare(cause) < 0 {
		c.cause = cause
	}
}

// take fills the point with the states at a valid time, and reports whether one of them starts or stops there.
func (j *Join) take(at instant.Time) (isPoint bool) {
	own := j.strands[0].inForce(at)
	j.point.State, isPoint = own.State, own.startsAt(at)
	for i, r := range j.relations {
		taken := j.point.Taken[i][:0]
		switch {
		case !own.State.Exists():
		case r.Gathers:
			for n := j.firsts[i]; n < j.firsts[i+1]; n++ {
				s := &j.strands[n]
				k := s.inForce(at)
				if k.isMember {
					taken = append(taken, doc.Entity{ID: s.id, State: k.State})
				}
				isPoint = isPoint || k.startsAt(at) && (k.isMember || s.inForce(at-1).isMember)
			}
		case own.targets[i] != nil:
			k := own.targets[i].inForce(at)
			if k.State.Exists() {
				taken = append(taken, doc.Entity{ID: k.strand.id, State: k.State})
			}
			isPoint = isPoint || k.startsAt(at)
		}
		j.point.Taken[i] = taken
	}
	return isPoint
}

// crossingFrom returns the index of the first crossing at or after a time.
func (j *Join) crossingFrom(at instant.Time) int {
	i, _ := slices.BinarySearchFunc(j.crossings, at, func(c crossing, at instant.Time) int { return cmp.Compare(c.at, at) })
	return i
}

func (s *strand) find(at instant.Time) (place int, found bool) {
	return slices.BinarySearchFunc(s.knots, at, func(k *knot, at instant.Time) int { return cmp.Compare(k.Valid, at) })
}

// noKnot is in force before a strand's first. It is never written to.
var noKnot = knot{Snapshot: new(Snapshot)}

func (s *strand) inForce(at instant.Time) *knot {
	place, found := s.find(at)
	switch {
	case found:
		return s.knots[place]
	case place > 0:
		return s.knots[place-1]
	}
	return &noKnot
}

func (k *knot) startsAt(at instant.Time) bool { return k.Valid == at }

func (k *knot) looksUp(s *strand) bool { return k.targets != nil && k.targets[s.relation] == s }
