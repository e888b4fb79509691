package proptest

import (
	"strings"
	"testing"
)

// bookkeeping is the columns that count reverted commits too.
var bookkeeping = []string{"_seq", "_previous_seq", "_commit", "_event_id", "commits", "head"}

func TestRevertedCommitsLeaveNoTrace(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := grownScenario(tr)
		if tr.seed%2 == 0 {
			sc.setProjection()
		}
		sc.tick()
		sc.revert()
		clean := tr.sibling()
		for _, c := range sc.standing(forever) {
			clean.now = c.projected - 1
			clean.write(c.command)
		}
		clean.now = sc.now
		for _, source := range sc.sourcesAt(sc.now) {
			for range 3 {
				p := sc.randomPin()
				p.projected = unset
				for _, c := range sc.readingCommands(p, source) {
					tr.expectRows("after reverts", without(tr.ask(c).Items, bookkeeping...), without(clean.ask(c).Items, bookkeeping...))
				}
				c := line("export", "-").with(source...).recordedAt(p.recorded)
				standing := filtered(tr.parseLines(tr.run(c, statusDone)), isOpenInProjectedTime)
				want := filtered(clean.parseLines(clean.run(c, statusDone)), isOpenInProjectedTime)
				tr.expectRows("export after reverts", idsAndData(covering(standing, p)), idsAndData(covering(want, p)))
			}
			expectSameColumns(tr, clean, line("query", "-o", "csv").with(source...))
		}
	}, "a revert of import", "a revert of recreate", "a revert of projection")
}

func isOpenInProjectedTime(box object) bool { return box["_projected_until"] == nil }

func expectSameColumns(tr, other *trial, c command) {
	tr.t.Helper()
	got, _, _ := strings.Cut(tr.run(c, statusDone), "\n")
	want, _, _ := strings.Cut(other.run(c, statusDone), "\n")
	if got != want {
		tr.failf("the columns are %s, want %s", got, want)
	}
}

// readingCommands returns a command of each kind that lists rows about entities, at a pin.
func (sc *scenario) readingCommands(p pin, source []string) []command {
	at := func(p pin, args ...string) command { return line(args...).with(p.flags()...).with(source...) }
	allTimes := p.overAllValidTimes()
	commands := []command{
		at(p, "query", "--meta"),
		at(p, "page", "--size", "2"),
		at(p, "diff", "--from-valid-at", sc.between(1, sc.horizon).String()),
		at(p, "info"),
		at(allTimes, "history", "--meta"),
		at(allTimes, "history", "--revisions"),
		at(allTimes, "snapshots"),
	}
	if present := sc.ask(commands[0]).Items; len(present) > 0 {
		commands = append(commands, at(p, "blame", idOf(pick(sc.trial, present...))))
	}
	return commands
}
