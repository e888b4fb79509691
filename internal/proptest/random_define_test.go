package proptest

import (
	"fmt"
	"slices"
)

const projectionName = "view"

// program is a projection in jq, and the same in Go.
type program struct {
	jq    string
	apply func(state object) object
}

var programs = []*program{
	{`.`, func(s object) object { return s }},
	{`empty`, func(object) object { return nil }},
	{`{k: "same"}`, func(object) object { return object{"k": "same"} }},
	{`{has: has("a")}`, func(s object) object {
		_, has := s["a"]
		return object{"has": has}
	}},
	{`del(.a, .b)`, func(s object) object { return without([]object{s}, "a", "b")[0] }},
	{`select(.b != null) | {c, was: .b}`, func(s object) object {
		if s["b"] == nil {
			return nil
		}
		return object{"c": s["c"], "was": s["b"]}
	}},
}

// setProjection sets another version of the projection.
func (sc *scenario) setProjection() {
	if len(sc.current().entities) == 0 {
		return
	}
	next := pick(sc.trial, filtered(programs, func(p *program) bool { return p != sc.current().program })...)
	sc.noteIf(sc.current().program != nil, "a projection gets a new version")
	sc.perform(line("projection", "set", projectionName, "--jq", next.jq), func(d *draft) error {
		d.program, d.isNeeded = next, true
		return nil
	})
}

// revert undoes the last writes that stand. It leaves the first, so that the type remains.
func (sc *scenario) revert() {
	standing := sc.standing(forever)
	if len(standing) < 3 {
		return
	}
	undone := standing[len(standing)-1-sc.IntN(2):]
	last := undone[len(undone)-1]
	undone = slices.DeleteFunc(undone, func(c *commit) bool { return c.number < last.number-1 })
	sc.commitCount = sc.write(line("revert", fmt.Sprintf("%d..%d", undone[0].number, last.number))).Commit
	for _, c := range undone {
		c.revertedAt = sc.now
		sc.seen.note("a revert of " + c.command.args[0])
	}
}

// sourcesAt returns the flags to read the type, and the projection if it is set at some projected times.
func (sc *scenario) sourcesAt(projected ...moment) [][]string {
	if slices.ContainsFunc(projected, func(at moment) bool { return sc.worldAt(at).program == nil }) {
		return [][]string{nil}
	}
	return [][]string{nil, {"--projection", projectionName}}
}

// randomSource returns one of sourcesAt.
func (sc *scenario) randomSource(projected ...moment) []string {
	source := pick(sc.trial, sc.sourcesAt(projected...)...)
	sc.noteIf(source != nil, readsProjection)
	return source
}

const readsProjection = "the projection is read"
