package proptest

import "testing"

func TestBatchEqualsSingleQueries(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := grownScenario(tr)
		for range 3 {
			projected := sc.between(sc.commits[0].projected, sc.now)
			query := line("query").with(pin{unset, sc.now, projected}.flags()...).with(sc.randomSource(projected)...)
			var questions, want []object
			for range *steps / 2 {
				id, p := pick(tr, sc.ids...), sc.randomPin()
				question := object{"id": id, "valid_at": p.valid.cell(), "recorded_at": p.recorded.cell()}
				single := query.with(id, "-o", "json").with(pin{p.valid, p.recorded, unset}.flags()...)
				questions, want = append(questions, question), append(want, joined(question, tr.singleAnswer(single)))
			}
			batch := query.with("--batch", "-")
			batch.stdin = jsonLines(questions)
			tr.expectRows("batch", tr.ask(batch).Items, want)
		}
	}, "present", "absent", readsProjection)
}

// singleAnswer returns the columns that a batch adds for a query of one id.
func (tr *trial) singleAnswer(c command) object {
	tr.t.Helper()
	if tr.register.Run(c.args...).Status == statusNotFound {
		tr.seen.note("absent")
		return object{"_valid_at": nil, "_recorded_at": nil}
	}
	tr.seen.note("present")
	return without(tr.parseAnswer(tr.run(c, statusDone)).Items, "_id")[0]
}
