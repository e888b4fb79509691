package proptest

import (
	"maps"
	"slices"
)

type snapshot struct {
	id              string
	valid, recorded moment
	state           object
	operation       string
	previous        *snapshot
	seq             int // as the product numbered it
}

// draft is a commit that the model is working out.
type draft struct {
	world
	number   int
	now      moment
	serials  *int
	stored   []*snapshot
	isNeeded bool // it has something to store
	seen     *coverage
}

// edit is a version in the making, with the verb that each valid time answers to.
type edit struct {
	version
	*draft
	id     string
	verbs  map[moment]verb
	byHand bool
}

func (d *draft) begin(id string, recorded moment) *edit {
	v := d.entities[id].latest()
	v.recorded, v.timeline, v.snapshots, v.said = recorded, maps.Clone(v.timeline), maps.Clone(v.snapshots), maps.Clone(v.said)
	return &edit{version: v, draft: d, id: id, verbs: map[moment]verb{}}
}

func (e *edit) add(at moment, c change) {
	if c.periodEnd != unset {
		e.timeline.makeRoomFor(at, c)
	}
	e.timeline[at] = append(slices.Clip(e.timeline[at]), c)
	e.say(at, c)
}

func (e *edit) retract(at moment) {
	e.timeline.remove(at)
	e.say(at, change{content: content{kind: retraction}})
}

func (e *edit) say(at moment, c change) {
	e.said[at] = append(slices.Clip(e.said[at]), statement{c, e.recorded, e.number, e.byHand})
}

func (d *draft) stamp(c change) change {
	*d.serials++
	c.serial, c.commits = *d.serials, []int{d.number}
	return c
}

// finish adds a snapshot wherever the query rule would be wrong, and keeps the version.
func (d *draft) finish(e *edit) {
	times := slices.AppendSeq(e.timeline.edges(), maps.Keys(e.snapshots))
	slices.Sort(times)
	for _, at := range slices.Compact(times) {
		var answer object
		if s := e.snapshotAt(at); s != nil {
			answer = s.state
		}
		if state := e.timeline.stateAt(at); !same(state, answer) {
			s := &snapshot{id: e.id, valid: at, recorded: e.recorded, state: state}
			s.operation, s.previous = e.operationAt(at)
			e.snapshots[at] = s
			d.stored = append(d.stored, s)
		}
	}
	d.entities[e.id], d.isNeeded = append(slices.Clip(d.entities[e.id]), e.version), true
}

func (e *edit) operationAt(at moment) (operation string, previous *snapshot) {
	inForce, before := e.snapshotAt(at), e.snapshotAt(at-1)
	switch {
	case e.verbs[at] == register && inForce == nil:
		return "newToInsert", nil
	case e.verbs[at] == register:
		return "updateToAppend", inForce
	case e.verbs[at] == amend && inForce != nil:
		return "updateToAmend", inForce
	case before == nil:
		return "newToUpend", nil
	default:
		return "recreateToUpend", before
	}
}

// noteVerb records what a step was, which for a register also goes for where it stops.
func (e *edit) noteVerb(v verb, at, stop moment) {
	if e.verbs[at] = v; v == register && stop.isFinite() && e.verbs[stop] == "" {
		e.verbs[stop] = register
	}
}

// applyEvent applies a single write, or a repair, whose snapshots are all upends.
func (d *draft) applyEvent(event []step, recorded moment, isRepair bool) error {
	byID := map[string][]step{}
	for _, s := range event {
		s.change = d.stamp(s.change)
		byID[s.id] = append(byID[s.id], s)
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		if recorded < d.entities[id].latest().recorded {
			return errTooOld
		}
		e := d.begin(id, recorded)
		e.byHand = true
		if err := e.applySteps(byID[id]); err != nil {
			return err
		}
		if s := event[0]; !isRepair {
			e.noteVerb(s.verb, s.at, s.until)
		}
		e.isKnown = true
		d.finish(e)
	}
	return nil
}
