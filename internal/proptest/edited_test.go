package proptest

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	staleLoaded  = "an export is loaded after its rows have changed"
	staleDoubted = "an export is refused after the past has changed"
	runEdited    = "an edited row stands for several points"
)

var loadBack = line("import", "-", "--recorded-at", "now")

// repetitiveScenario has so few values that most points repeat the one before.
func repetitiveScenario(tr *trial) *scenario {
	sc, few := newScenario(tr), values(`1, 1, 1, 2, null, {"x": 1}`)
	sc.ids, sc.horizon, sc.values = sc.ids[:2], 16, map[string][]any{"a": few, "b": few[:2], "c": few[:2]}
	return sc
}

func (sc *scenario) randomExport() command {
	return pick(sc.trial, line("history"), line("history", "--changes"), line("query", "--valid-at", sc.between(1, sc.horizon+4).String()))
}

func TestAnUneditedExportChangesNothing(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := repetitiveScenario(tr)
		var questions []command
		var exports []string
		sc.grow(func() {
			if len(sc.current().entities) == 0 || sc.chance(50) {
				return
			}
			question := sc.randomExport().with("-o", pick(tr, "csv", "jsonl", "xlsx"))
			export := sc.run(question, statusDone)
			if rows := sc.ask(line(question.args[:len(question.args)-2]...)).Items; len(rows) == 0 {
				return
			}
			if commit := sc.ask(command{loadBack.args, export}).Commit; commit != 0 {
				sc.failf("the fresh output of %s made commit %d", question, commit)
			}
			questions, exports = append(questions, question), append(exports, export)
		})
		for i, export := range exports {
			sc.last = command{loadBack.args, export}
			switch result := sc.register.Pipe(export, loadBack.args...); {
			case result.Status == statusConflict && strings.Contains(result.Stderr, "just out of date"):
				sc.seen.note(staleDoubted)
			case !strings.HasPrefix(result.Stderr, "nothing written"):
				sc.failf("the earlier output of %s gave: %s", questions[i], result.Stderr)
			default:
				sc.noteIf(sc.run(questions[i], statusDone) != export, staleLoaded)
			}
		}
	}, staleLoaded, staleDoubted)
}

func TestAnEditedExportChangesThePeriodsOfItsRows(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := repetitiveScenario(tr)
		sc.grow(func() {})
		for range *steps / 4 {
			sc.editExport(sc.randomExport())
		}
	}, runEdited)
}

// editExport gives some cells of an answer new values, and loads it back.
func (sc *scenario) editExport(question command) {
	before, rows := shownHistory(sc.ask(line("history")).Items), sc.ask(question).Items
	if len(rows) == 0 {
		return
	}
	for i, row := range rows {
		if stateOf(row) != nil && sc.chance(40) {
			rows[i] = joined(row, object{pick(sc.trial, fieldNames...): json.Number(strconv.Itoa(int(sc.now) + sc.IntN(2)))})
			sc.noteIf(slices.ContainsFunc(before, func(inner object) bool {
				at := momentOf(inner["_valid_at"])
				return idOf(inner) == idOf(row) && momentOf(row["_valid_at"]) < at && row["_valid_until"] != nil && at < momentOf(row["_valid_until"])
			}), runEdited)
		}
	}
	load := command{loadBack.args, jsonLines(rows)}
	commit := sc.write(load).Commit
	if question.args[0] == "query" {
		sc.expectRows("the same question", idsAndData(sc.ask(question).Items), idsAndData(rows))
	} else {
		sc.expectStates("after the edit", rows)
	}
	if again := sc.write(load).Commit; again != 0 {
		sc.failf("a retry made commit %d", again)
	}
	if commit == 0 || sc.chance(70) {
		return
	}
	after := sc.ask(line("history")).Items
	undone := sc.write(line("revert", strconv.Itoa(commit))).Commit
	sc.expectStates("after its revert", before)
	sc.write(line("revert", strconv.Itoa(undone)))
	sc.expectStates("when it applies again", after)
}

// expectStates compares the state of each entity at each time with that in some rows of a history.
func (sc *scenario) expectStates(what string, want shownHistory) {
	sc.t.Helper()
	got := shownHistory(sc.ask(line("history")).Items)
	for _, row := range slices.Concat(got, want) {
		if id, at := idOf(row), momentOf(row["_valid_at"]); !same(got.at(id, at), want.at(id, at)) {
			sc.failf("%s, %s at %s is %s, want %s", what, id, at, toJSON(got.at(id, at)), toJSON(want.at(id, at)))
		}
	}
}

func TestAmendWithoutATimeCorrectsThePresentRow(t *testing.T) {
	const absent, atExpiry = "an absent entity is amended", "a row that starts at an expiry is amended"
	forEachSeed(t, func(tr *trial) {
		sc := repetitiveScenario(tr)
		sc.ids = newScenario(tr).ids
		sc.grow(func() {})
		for _, id := range sc.ids[:2] { // few histories would end with an expiry
			s := step{id: id, verb: recreate, at: sc.horizon - 2}
			s.kind, s.data, s.until = patch, sc.randomData(), 2*sc.horizon
			sc.writeStep(s)
		}
		want := shownHistory(sc.ask(line("history")).Items)
		for _, id := range slices.Sorted(maps.Keys(sc.current().entities)) {
			name := pick(tr, fieldNames...)
			amendment := line("amend", id, name+"=7")
			if want.at(id, sc.now) == nil {
				sc.run(amendment, statusConflict)
				sc.seen.note(absent)
				continue
			}
			sc.write(amendment)
			present := slices.IndexFunc(want, func(row object) bool { return idOf(row) == id && row["_valid_until"] == nil })
			_, isPoint := sc.current().entities[id].latest().timeline[momentOf(want[present]["_valid_at"])]
			sc.noteIf(!isPoint, atExpiry)
			want[present] = joined(want[present], object{name: json.Number("7")})
			sc.expectStates("after the amendment", want)
		}
	}, absent, atExpiry)
}
