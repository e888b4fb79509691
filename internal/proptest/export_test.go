package proptest

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

var axes = []string{"_valid", "_recorded", "_projected"}

// covering is the range filter over an export. It passes over an axis that is unset.
func covering(boxes []object, p pin) []object {
	found := filtered(boxes, func(box object) bool {
		for i, at := range []moment{p.valid, p.recorded, p.projected} {
			if at != unset && (at < momentOf(box[axes[i]+"_at"]) || momentOf(box[axes[i]+"_until"]) <= at) {
				return false
			}
		}
		return true
	})
	slices.SortStableFunc(found, func(a, b object) int { return cmp.Compare(idOf(a), idOf(b)) })
	return found
}

func overlap(a, b object) bool {
	return idOf(a) == idOf(b) && !slices.ContainsFunc(axes, func(axis string) bool {
		from, until := axis+"_at", axis+"_until"
		return max(momentOf(a[from]), momentOf(b[from])) >= min(momentOf(a[until]), momentOf(b[until]))
	})
}

func TestRangeFilterOverExportEqualsQuery(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := grownScenario(tr)
		for _, source := range sc.sourcesAt(sc.now) {
			boxes := tr.parseLines(tr.run(line("export", "-").with(source...), statusDone))
			for i, box := range boxes {
				if j := slices.IndexFunc(boxes[:i], func(other object) bool { return overlap(box, other) }); j >= 0 {
					tr.failf("two boxes overlap:\n%s", jsonLines([]object{boxes[j], box}))
				}
				tr.noteIf(!isOpenInProjectedTime(box), "a box closes in projected time")
			}
			for range *steps {
				p := sc.randomPin()
				p.projected = sc.between(opening, sc.now)
				var want []object
				if source == nil || sc.worldAt(p.projected).program != nil {
					want = tr.ask(line("query").with(source...).with(p.flags()...)).Items
				}
				tr.expectRows("export at "+strings.Join(p.flags(), " "), idsAndData(covering(boxes, p)), idsAndData(want))
				tr.noteIf(source != nil && len(want) > 0, readsProjection)
			}
		}
	}, "a box closes in projected time", readsProjection, "a revert of import", "a projection gets a new version")
}
