package timeline

import (
	"maps"
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
)

// amendThroughDumps adds an amendment that holds through the dumps that only repeated
// the values it corrects. If Monday's and Tuesday's dumps say Jansn and Wednesday's says
// Smit, then Jansen on Monday holds until Wednesday.
//
// A dump that is implied stays so, and takes no room: it now implies the corrected
// state. One that is stored gets a held patch, if it lies before some time.
func (t *Timeline) amendThroughDumps(n *node, amendment Change, until instant.Time) {
	type storedDump struct {
		*node
		found, stated doc.Object // before and after its point, without the amendment
	}
	var dumps []storedDump
	if next, ok := t.impliedDump(n.at, instant.Last); ok && len(t.impliedAfter(n).repeats) > 0 {
		t.spellOutDumps(next.Valid, next.Valid) // it can no longer share this point
	}
	if past := dumpsFrom(t.dumps, until); len(past) > 0 { // as an implied dump would take the amendment
		t.spellOutDumps(past[0].Valid, past[0].Valid)
	}
	t.evaluate()
	for _, later := range t.between(n.at+1, until-1) {
		if later.state.Exists() && later.hasDump() {
			dumps = append(dumps, storedDump{later, t.stateFoundBy(later), later.state})
		}
	}
	t.isAmending = true
	t.record(n, change{Change: amendment})
	t.evaluate()
	for _, dump := range dumps {
		found := t.stateFoundBy(dump.node)
		if !found.Exists() || !dump.found.Exists() {
			continue
		}
		patch := patchBetween(dump.found, found)
		held := namesIn(patch.Shape)
		maps.DeleteFunc(held, func(name string, _ bool) bool {
			return dump.stated.Get(name) != dump.found.Get(name) || dump.restates(name)
		})
		if len(held) > 0 {
			t.record(dump.node, change{Change: Change{Kind: Patch, Source: Held, Data: withFields(doc.Empty, patch, held), EventType: amendment.EventType}})
			t.evaluate()
		}
	}
	t.isAmending = false
}

// stateFoundBy returns the state to which the changes of a point apply.
func (t *Timeline) stateFoundBy(n *node) doc.Object {
	i, _ := t.find(n.at)
	return t.arrivingAt(i).state
}

// restates reports whether anything but a dump gives a field its value at the node.
func (n *node) restates(name string) bool {
	return slices.ContainsFunc(n.changes, func(c change) bool {
		return c.Source != Dumped && !c.isHeldAmendment() && c.gives(name)
	})
}

// undoneAmendments counts the fields to which a dump gives back the values that amendments before it corrected.
func (t *Timeline) undoneAmendments(at instant.Time, dumped doc.Object) (count int64) {
	corrected := map[string]doc.Value{} // what each amended field held before
	state := t.walkChanges(at, func(n *node, c *change, d doc.Difference) {
		isAmendment := c != nil && (c.isHeldAmendment() || c.Source == Given && c != &n.changes[0] && !c.isRepeat())
		isAmendment = isAmendment || c != nil && c.Until > at+1 // it would still hold at the dump
		if _, isCorrected := corrected[d.Name]; !isAmendment {
			delete(corrected, d.Name)
		} else if !isCorrected {
			corrected[d.Name] = d.From
		}
	})
	for name, before := range corrected {
		if value := dumped.Get(name); value == before && value != state.Get(name) {
			count++
		}
	}
	return count
}
