package proptest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"asof/internal/asoftest"
)

func TestQueryFiltersAndSortsAsTheModelDoes(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		cat := newCatalogue(tr, 80, 1)
		cat.disturb()
		all := cat.ask(cat.list("query")).Items
		for range 2 * *steps {
			r := cat.randomRequest()
			want := r.answer(all, byID)
			tr.expectRows("query", cat.ask(cat.list("query").with(r.flags()...)).Items, want)
			for _, c := range r.conditions {
				tr.noteIf(0 < len(want) && len(want) < len(all), c.operator)
			}
		}
	}, "=", "!=", "<", "<=", ">", ">=", "~")
}

func TestPinnedWalkEqualsOneQuery(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		cat := newCatalogue(tr, 40, 1)
		for range *steps / 4 {
			cat.checkPinnedWalk(states)
		}
	}, walkCases...)
}

func TestWalkOverSnapshotsEqualsTheirList(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		cat := newCatalogue(tr, 20, 1)
		for range *steps / 10 {
			cat.checkPinnedWalk(snapshots)
		}
	}, "three pages or more")
}

// TestWalksSpanLeavesAndPacks has enough of everything to fill many units of storage.
func TestWalksSpanLeavesAndPacks(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		cat := newCatalogue(tr, 20**steps, pick(tr, 20, 300))
		deep, id := make([]object, 40**steps), cat.randomID()
		for i := range deep {
			deep[i] = cat.randomRow(id, moment(1+i))
		}
		cat.loadRows(deep)
		for range *steps {
			cat.load(1)
		}
		for range 2 {
			cat.checkPinnedWalk(states)
		}
		if tr.chance(50) {
			cat.checkPinnedWalk(snapshots)
		} else {
			cat.checkLiveWalk()
		}
	}, "three pages or more", "an index is used")
}

var walkCases = []string{"three pages or more", "the last page is full", "a page splits a tie", "an index is used", "no index is used"}

// walkable is something that page can walk.
type walkable struct {
	listing    string // the command that gives all the rows at once
	flags      []string
	tieBreaker sortKey
}

var (
	states    = walkable{"query", nil, byID}
	snapshots = walkable{"snapshots", []string{"--snapshots"}, newestFirst}
)

// randomPageSize returns a size that splits rows into a few pages.
func (cat *catalogue) randomPageSize(rows int) int { return max(1, rows/(1+cat.IntN(6))+cat.IntN(2)) }

// checkPinnedWalk walks to the end and back, and jumps by offset, while commits land.
func (cat *catalogue) checkPinnedWalk(w walkable) {
	cat.t.Helper()
	r, p := cat.randomRequest(), cat.randomPin()
	all := cat.ask(cat.list(w.listing).with(p.flags()...))
	want := r.answer(all.Items, w.tieBreaker)
	first := cat.list("page").with(w.flags...).with(r.flags()...)
	size := cat.randomPageSize(len(want))
	cat.notePlan(first)

	page, start := cat.ask(first.with(p.flags()...).with("--size", fmt.Sprint(size))), 0
	cat.expectPage(page, want, 0, size)
	for page.NextCursor != "" {
		start += size
		cat.noteIf(r.order != nil && r.order.compare(want[start-1], want[start]) == 0, "a page splits a tie")
		page = cat.turn(page.NextCursor)
		cat.expectPage(page, want, start, start+size)
	}
	cat.noteIf(start >= 2*size, "three pages or more")
	cat.noteIf(len(page.Items) == size, "the last page is full")

	for size = cat.randomPageSize(len(want)); page.PrevCursor != ""; start -= size {
		page = cat.turn(page.PrevCursor, "--size", fmt.Sprint(size))
		cat.expectPage(page, want, start-size, start)
	}

	if len(want) > 0 {
		start = cat.IntN(len(want))
		page = cat.ask(first.with(all.pinFlags()...).with("--size", fmt.Sprint(size), "--offset", fmt.Sprint(start)))
		if cat.expectPage(page, want, start, start+size); start > 0 {
			cat.expectPage(cat.turn(page.PrevCursor), want, start-size, start)
		}
	}
}

// turn follows a cursor, often after a commit.
func (cat *catalogue) turn(cursor string, flags ...string) answer {
	cat.t.Helper()
	if cat.chance(40) {
		cat.disturb()
	}
	return cat.ask(line("page", "--cursor", cursor).with(flags...))
}

// expectPage requires a range of the rows, and a cursor just where there are more.
func (cat *catalogue) expectPage(page answer, all []object, start, end int) {
	cat.t.Helper()
	start, end = max(0, start), min(len(all), end)
	cat.expectRows(fmt.Sprintf("rows %d to %d", start, end), page.Items, all[start:end])
	if hasPrev, hasNext := page.PrevCursor != "", page.NextCursor != ""; hasPrev != (start > 0) || hasNext != (end < len(all)) {
		cat.failf("rows %d to %d of %d have a previous page: %t, and a next: %t", start, end, len(all), hasPrev, hasNext)
	}
}

// notePlan counts whether a walk goes by an index, and puts the walk in the journal.
func (cat *catalogue) notePlan(first command) {
	plan := cat.register.Run(first.with("--explain", "--size", "1").args...).Stderr
	isIndexed := slices.ContainsFunc(cat.indexes, func(index order) bool { return strings.Contains(plan, "index: "+index.String()+"\n") })
	cat.noteIf(isIndexed, "an index is used")
	cat.noteIf(!isIndexed, "no index is used")
	cat.journal = append(cat.journal, "# a walk starts\n"+first.String())
}

// Some of these ids start a leaf, at a time whose first byte is not zero.
func TestDescendingPageStartsAtItsLimit(t *testing.T) {
	t.Parallel()
	const entities = 400
	r, file := asoftest.NewRegister(t), "id\n"
	for i := range entities {
		file += fmt.Sprintf("k%04d\n", i)
	}
	r.Pipe(file, "import", "-", "--valid-at", "2300")
	for i := range entities {
		id := fmt.Sprintf("k%04d", i)
		got := r.Must("page", "--valid-at", "2301", "--where", "_id<="+id, "--sort", "-_id", "--size", "1", "--fields", "_id", "-o", "csv")
		if want := "_id\n" + id + "\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
