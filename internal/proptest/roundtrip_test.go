package proptest

import (
	"fmt"
	"slices"
	"testing"
)

func TestOutputImportsBackAsTheSameStates(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := grownScenario(tr)
		for _, c := range []command{line("query"), line("query", "--meta")} {
			p := pin{valid: sc.between(sc.horizon/2, sc.horizon)}
			if want := sc.rowsAt(p, "query"); len(want) > 0 {
				reloaded := tr.reimport(c.with(p.flags()...))
				reloaded.expectRows("query", reloaded.rowsAt(p, "query"), want)
				tr.seen.note("states are imported back")
			}
		}
		for _, c := range []command{line("history"), line("history", "--changes", "--meta")} {
			reloaded := tr.reimport(c)
			for valid := moment(1); valid <= sc.horizon+sc.horizon/2; valid++ {
				want := sc.query(pin{valid, sc.now, sc.now})
				reloaded.expectRows("query", idsAndData(reloaded.rowsAt(pin{valid: valid}, "query")), idsAndData(want))
			}
		}
	}, "states are imported back")
}

func TestExportImportsBackAsTheSameRows(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := grownScenario(tr)
		reloaded := tr.reimport(line("export", "-"))
		// What was corrected at its own recorded time has no range, and its snapshot may still give a row its times.
		exported := func(row object) object {
			if sc.current().entities[idOf(row)].sharesRecordedTime() {
				return idsAndData([]object{row})[0]
			}
			return row
		}
		for range *steps {
			p := sc.randomPin()
			p.projected = unset
			reloaded.expectRows(fmt.Sprint("query ", p.flags()), mapped(reloaded.rowsAt(p, "query"), exported), mapped(sc.rowsAt(p, "query"), exported))
		}
		// A range has no place for an expiry, a repeat or an end that changes nothing.
		points := without(reloaded.rowsAt(pin{}, "history"), "_valid_until", "_recorded_at")
		for _, row := range without(sc.rowsAt(pin{}, "history"), "_valid_until", "_recorded_at") {
			own := sc.current().entities[idOf(row)].latest().timeline.own(momentOf(row["_valid_at"]))
			if len(own) > 0 && row["_ended"] == false && !slices.ContainsFunc(points, func(point object) bool { return same(point, row) }) {
				reloaded.failf("the point %s is lost", toJSON(row))
			}
		}
	})
}

// sharesRecordedTime reports whether two commits changed one valid time at one recorded time.
func (e entity) sharesRecordedTime() bool {
	for i := 1; i < len(e); i++ {
		for valid, s := range e[i].snapshots {
			if earlier := e[i-1].snapshotAt(valid); earlier != nil && earlier != s && earlier.recorded == s.recorded {
				return true
			}
		}
	}
	return false
}

// reimport returns a new register with the output of a command.
func (tr *trial) reimport(c command) *trial {
	tr.t.Helper()
	reloaded := tr.sibling()
	reloaded.write(command{[]string{"import", "-"}, tr.run(c.with("-o", "jsonl"), statusDone)})
	return reloaded
}
