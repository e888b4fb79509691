package proptest

import (
	"maps"
	"slices"
)

// version is an entity after the events of one recorded time in one commit.
type version struct {
	recorded     moment
	timeline     timeline
	snapshots    map[moment]*snapshot   // the latest at each valid time
	said         map[moment][]statement // all that was ever said at each valid time, in order
	firstVintage int                    // the first commit with a vintage that spoke of it, or 0
	isKnown      bool                   // it is more than an id that dumps have lacked
}

// snapshotAt is the query rule.
func (v version) snapshotAt(at moment) (inForce *snapshot) {
	for valid, s := range v.snapshots {
		if valid <= at && (inForce == nil || inForce.valid < valid) {
			inForce = s
		}
	}
	return inForce
}

// entity is the versions of an entity, oldest first.
type entity []version

func (e entity) asRecorded(at moment) version {
	for _, v := range slices.Backward(e) {
		if v.recorded <= at {
			return v
		}
	}
	return version{timeline: timeline{}, snapshots: map[moment]*snapshot{}, said: map[moment][]statement{}}
}

func (e entity) latest() version { return e.asRecorded(forever) }

// world is all that a register knows. Each commit has a copy of its own.
type world struct {
	entities map[string]entity
	dumps    []pin    // the valid and recorded time of each
	program  *program // of the projection, if it is set
}

func (w world) ids() []string { return slices.Sorted(maps.Keys(w.entities)) }

type commit struct {
	number                int
	projected, revertedAt moment
	command               command
	world                 world
}

// model is the register as a list of its writes. A scenario reverts only the last
// writes that stand, so the last one that stands says everything.
type model struct{ commits []*commit }

func (m *model) standing(projected moment) []*commit {
	return filtered(m.commits, func(c *commit) bool {
		return c.projected <= projected && (c.revertedAt == unset || projected < c.revertedAt)
	})
}

func (m *model) worldAt(projected moment) world {
	if standing := m.standing(projected); len(standing) > 0 {
		return standing[len(standing)-1].world
	}
	return world{entities: map[string]entity{}}
}

// query returns the rows of that command. The states come from the timelines,
// and only the times from the snapshots.
func (m *model) query(p pin) (rows []object) {
	w := m.worldAt(p.projected)
	for _, id := range w.ids() {
		v := w.entities[id].asRecorded(p.recorded)
		if state := v.timeline.stateAt(p.valid); state != nil {
			s := v.snapshotAt(p.valid)
			for !v.timeline.matters(s.valid) { // its point is gone
				s = v.snapshotAt(s.valid - 1)
			}
			rows = append(rows, joined(state, object{"_id": id, "_valid_at": s.valid.cell(), "_recorded_at": s.recorded.cell()}))
		}
	}
	return rows
}

// history returns the rows of that command.
func (m *model) history(p pin) (rows []object) {
	w := m.worldAt(p.projected)
	for _, id := range w.ids() {
		spans, since := w.entities[id].history(p.recorded)
		for _, s := range spans {
			if p.valid == unset || s.from <= p.valid && p.valid < s.until {
				rows = append(rows, joined(s.state, object{
					"_id": id, "_valid_at": s.from.cell(), "_valid_until": s.until.cell(),
					"_recorded_at": since[s.from].cell(), "_ended": s.state == nil,
				}))
			}
		}
	}
	return rows
}

// history returns the spans as recorded at a time, and since when each has had its state.
func (e entity) history(recorded moment) (spans []span, since map[moment]moment) {
	since = map[moment]moment{}
	for i, v := range e {
		if v.recorded > recorded || i+1 < len(e) && e[i+1].recorded == v.recorded {
			continue
		}
		earlier := spans
		spans = v.timeline.spans()
		for _, s := range spans {
			if !slices.ContainsFunc(earlier, func(was span) bool { return was.from == s.from && same(was.state, s.state) }) {
				since[s.from] = v.recorded
			}
		}
	}
	return spans, since
}
