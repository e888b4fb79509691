package proptest

import (
	"cmp"
	"slices"
	"strings"
)

var (
	fieldNames = []string{"a", "b", "c"}

	// Values are few, so that a change often changes nothing.
	cellValues = values(`1, 2, 1.0, 9223372036854775809, "x", "é", true, null`)
	jsonValues = slices.Concat(cellValues, values(`"1st", "two\nlines", [1, null], {}, {"x": 1}, {"y": {"z": 2}}, {"x": null}`))
)

func (sc *scenario) randomData() object {
	data := object{}
	for _, name := range some(sc.trial, 2, fieldNames...) {
		data[name] = pick(sc.trial, sc.values[name]...)
	}
	return data
}

// randomTime returns a valid time that is, with the given chance, a point of the entity.
func (sc *scenario) randomTime(id string, percentOnPoint int) moment {
	if points := sc.current().entities[id].latest().timeline.points(); len(points) > 0 && sc.chance(percentOnPoint) {
		return pick(sc.trial, points...)
	}
	return sc.between(1, sc.horizon)
}

// randomRecorded returns a recorded time for a write to some entities: mostly
// unset or one that they all allow, and now and then one that is too early.
func (sc *scenario) randomRecorded(ids ...string) moment {
	latest, tooEarly := max(opening, sc.lastSkip), sc.now
	for _, id := range ids {
		recorded := sc.current().entities[id].latest().recorded
		latest, tooEarly = max(latest, recorded), min(tooEarly, recorded)
	}
	if sc.lastSkip <= tooEarly {
		tooEarly = latest + 1
	}
	switch n := sc.IntN(100); {
	case n < 35:
		return unset
	case n < 55:
		return latest
	case n < 60 && tooEarly >= opening:
		return sc.between(opening-1, tooEarly-1)
	default:
		return sc.between(latest, sc.now)
	}
}

func (c command) recordedAt(at moment) command { return c.with(pin{recorded: at}.flags()...) }

func (sc *scenario) randomStep(verbs ...verb) step {
	s := step{id: pick(sc.trial, sc.ids...), verb: pick(sc.trial, verbs...)}
	tl := sc.current().entities[s.id].latest().timeline
	if len(tl) == 0 && s.verb != register {
		s.verb = recreate
	}
	switch {
	case s.verb == register && sc.chance(85):
		s.at = tl.lastEdge() + sc.between(1, 3)
	case s.verb == recreate:
		s.at = sc.randomTime(s.id, 40)
	default:
		s.at = sc.randomTime(s.id, 90)
	}
	switch s.verb {
	case retract:
	case move:
		if s.moveTo = s.at + pick[moment](sc.trial, -7, -2, -1, 1, 2, 7); s.moveTo < 1 {
			s.moveTo = s.at + 1
		}
		if sc.chance(30) {
			s.data = sc.randomData()
		}
	default:
		if s.kind = pick(sc.trial, patch, patch, patch, patch, patch, replace, end); s.kind != end {
			s.data = sc.randomData()
		}
		if s.verb == amend && s.kind == replace { // it is held through dumps as a patch, which cannot set a null
			s.data = merged(nil, s.data)
		}
		if s.verb != amend && sc.chance(30) {
			s.until = pick(sc.trial, s.at+1, s.at+4, s.at+9, forever)
		}
	}
	return s
}

// options returns what a step says besides its id and verb, named as in a file of steps.
func (s step) options() object {
	all := object{
		"valid_at": s.at.cell(), "move_to": s.moveTo.cell(),
		"retract": s.verb == retract, "replace": s.kind == replace, "end": s.kind == end,
	}
	if s.data != nil {
		all["data"] = s.data
	}
	if s.until != unset {
		all["until"] = s.until.String()
	}
	return keeping(all, func(name string) bool { return all[name] != nil && all[name] != false })
}

func (s step) commandName() string {
	if s.verb == move || s.verb == retract {
		return string(recreate)
	}
	return string(s.verb)
}

func (s step) command() command {
	var flags []string
	for name, value := range s.options() {
		flag := "--" + strings.ReplaceAll(name, "_", "-")
		switch value := value.(type) {
		case string:
			flag += "=" + value
		case object:
			flag += "=" + toJSON(value)
		}
		flags = append(flags, flag)
	}
	slices.Sort(flags)
	return line(s.commandName(), s.id).with(flags...)
}

// writeOne runs a register, an amend or a recreate.
func (sc *scenario) writeOne() {
	sc.writeStep(sc.randomStep(register, register, amend, amend, recreate, recreate, recreate, retract, move, move))
}

func (sc *scenario) amendOne() { sc.writeStep(sc.randomStep(amend)) }

// writePortion runs a recreate with a long until.
func (sc *scenario) writePortion() {
	s := sc.randomStep(recreate)
	s.until = pick(sc.trial, s.at+9, s.at+16, forever)
	sc.writeStep(s)
}

func (sc *scenario) writeStep(s step) {
	recorded := sc.randomRecorded(s.id)
	stored := sc.perform(s.command().recordedAt(recorded), func(d *draft) error {
		return d.applyEvent([]step{s}, cmp.Or(recorded, sc.now), false)
	})
	sc.expectSubEvents([]step{s}, stored)
	sc.noteIf(len(stored) > 0, string(s.verb))
	sc.noteIf(len(stored) > 0 && s.until != unset, "a write has an until")
}

// repair runs recreate --steps.
func (sc *scenario) repair() {
	event := make([]step, 1+sc.IntN(3))
	for i := range event {
		event[i] = sc.randomStep(amend, recreate, recreate, recreate, retract, move)
	}
	recorded := sc.randomRecorded(mapped(event, func(s step) string { return s.id })...)
	c := line("recreate", "--steps", "-").recordedAt(recorded)
	c.stdin = jsonLines(mapped(event, func(s step) object { return joined(s.options(), object{"id": s.id, "op": s.commandName()}) }))
	stored := sc.perform(c, func(d *draft) error { return d.applyEvent(event, cmp.Or(recorded, sc.now), true) })
	sc.expectSubEvents(event, stored)
	sc.noteIf(len(stored) > 0 && len(event) > 1, "a repair has several steps")
}

// expectSubEvents checks that an upend names the last step at its time, and
// that the other upends number on from the steps.
func (sc *scenario) expectSubEvents(event []step, stored []object) {
	sc.t.Helper()
	nextRewrite := len(event)
	for _, row := range stored {
		got, want := row["_sub_event_index"], -1
		for i, s := range event {
			if at := momentOf(row["_valid_at"]); s.id == idOf(row) && (at == s.at || at == s.moveTo) {
				want = i
			}
		}
		isUpend := strings.HasSuffix(row["_operation"].(string), "Upend")
		if isUpend && want < 0 {
			want = nextRewrite
			nextRewrite++
		}
		if isUpend != (got != nil) || isUpend != (row["_sub_event_type"] != nil) || isUpend && integer(got) != want {
			sc.failf("wrong sub-event in %s, where an upend has index %d", toJSON(row), want)
		}
	}
}
