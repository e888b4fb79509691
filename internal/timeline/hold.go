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
// state. One that is stored gets a held patch.
func (t *Timeline) amendThroughDumps(n *node, amendment Change) {
	t.evaluate()
	was, is := n.state, amendment.Apply(n.state)
	t.record(n, change{Change: amendment})
	if !was.Exists() {
		return
	}
	patch := patchBetween(was, is)
	held := namesIn(patch.Shape)
	for _, later := range t.between(n.at+1, instant.Forever) { // whose states are still the old ones
		maps.DeleteFunc(held, func(name string, _ bool) bool { return later.state.Get(name) != was.Get(name) || later.restates(name) })
		if len(held) == 0 || !later.state.Exists() {
			break
		}
		if slices.ContainsFunc(later.changes, func(c change) bool { return c.Source == Dumped }) {
			t.record(later, change{Change: Change{Kind: Patch, Source: Held, Data: withFields(doc.Empty, patch, held), EventType: amendment.EventType}})
		}
	}
	if t.amended == nil {
		t.amended = map[*node]doc.Object{}
	}
	t.isAmending = true
	t.evaluate()
	t.isAmending = false
}

// restates reports whether anything but a dump gives a field its value at the node.
func (n *node) restates(name string) bool {
	return slices.ContainsFunc(n.changes, func(c change) bool {
		return c.Source != Dumped && c.Source != Held && (c.Kind != Patch || c.Data.Get(name) != doc.Missing)
	})
}

// undoneAmendments counts the fields to which a dump gives back the values that amendments before it corrected.
func (t *Timeline) undoneAmendments(at instant.Time, dumped doc.Object) (count int64) {
	corrected := map[string]doc.Value{} // what each amended field held before
	state := t.walkChanges(at, func(n *node, c *change, d doc.Difference) {
		isAmendment := c != nil && (c.Source == Held || c.Source == Given && c != &n.changes[0] && !c.isRepeat())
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
