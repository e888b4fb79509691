package proptest

import (
	"slices"
	"testing"
)

func TestBlameNamesAnEventThatGaveTheValue(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := grownScenario(tr)
		for range *steps {
			if p := sc.randomPin(); len(sc.query(p)) > 0 {
				sc.checkBlame(pick(tr, sc.query(p)...), p)
			}
		}
	}, "fields have different givers")
}

func (sc *scenario) checkBlame(row object, p pin) {
	sc.t.Helper()
	tl := sc.worldAt(p.projected).entities[idOf(row)].asRecorded(p.recorded).timeline
	blamed, givers := object{}, map[int]bool{}
	for _, blame := range sc.rowsAt(p, "blame", idOf(row)) {
		name, commit := blame["field"].(string), integer(blame["_commit"])
		blamed[name], givers[commit] = blame["value"], true
		if !slices.Contains(tl.givers(p.valid, name), commit) {
			sc.failf("%s, but the value came from one of the commits %v", toJSON(blame), tl.givers(p.valid, name))
		}
	}
	sc.expectRows("blamed values", []object{blamed}, []object{stateOf(row)})
	sc.noteIf(len(givers) > 1, "fields have different givers")
}

// givers returns the commits of the changes that give a field the value that it has at a time.
func (tl timeline) givers(at moment, name string) (commits []int) {
	want := tl.stateAt(at)[name]
	tl.replay(at, func(point moment, i int, found object) {
		c := tl[point][i]
		if _, names := c.data[name]; names && at < c.expiry() && same(c.apply(found)[name], want) {
			commits = append(commits, c.commits...)
		}
	})
	return commits
}
