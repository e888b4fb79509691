package proptest

import (
	"fmt"
	"slices"
	"testing"
)

func TestLiveWalkShowsEveryUnchangedRowOnce(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		cat := newCatalogue(tr, 40, 1)
		for range *steps / 4 {
			cat.checkLiveWalk()
		}
	}, "a row changes during a walk", "a row stays during a walk", "an index is used", "no index is used")
}

// checkLiveWalk requires that each page has the rows that now follow the last one shown.
func (cat *catalogue) checkLiveWalk() {
	cat.t.Helper()
	r := cat.randomRequest()
	order := r.totalOrder(byID)
	current := func() []object { return r.answer(cat.ask(cat.list("query")).Items, byID) }
	atFirst := current()
	size := cat.randomPageSize(len(atFirst))
	first := cat.list("page", "--live").with(r.flags()...)
	cat.notePlan(first)

	page := cat.ask(first.with("--size", fmt.Sprint(size)))
	cat.expectPage(page, atFirst, 0, size)
	shown, unchanged := page.Items, atFirst
	for page.NextCursor != "" {
		page = cat.turn(page.NextCursor)
		rows := current()
		following := filtered(rows, func(row object) bool { return order.compare(shown[len(shown)-1], row) < 0 })
		cat.expectRows("the next live page", page.Items, following[:min(size, len(following))])
		shown, unchanged = append(shown, page.Items...), common(unchanged, rows, order)
	}
	cat.expectRows("unchanged rows", common(shown, unchanged, order), unchanged)
	cat.noteIf(len(unchanged) < len(atFirst), "a row changes during a walk")
	cat.noteIf(len(unchanged) > size, "a row stays during a walk")
}

// common returns the rows of a list that a sorted one has too.
func common(rows, sorted []object, o order) []object {
	return filtered(rows, func(row object) bool {
		i, found := slices.BinarySearchFunc(sorted, row, o.compare)
		return found && same(sorted[i], row)
	})
}
