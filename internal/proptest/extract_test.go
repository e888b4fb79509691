package proptest

import (
	"bytes"
	"os"
	"slices"
	"testing"
)

// extract returns a trial on an extract, which is verified like any register.
func (tr *trial) extract(args ...string) *trial {
	tr.t.Helper()
	extracted := tr.sibling()
	c := line("extract", extracted.register.Path).with(args...)
	tr.run(c, statusDone)
	extracted.journal = append(extracted.journal, c.String())
	return extracted
}

func TestExtractRepeatsEveryPin(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := grownScenario(tr)
		sc.checkExtract(sc.ids)

		known := filtered(sc.ids, func(id string) bool { return sc.current().entities[id].latest().isKnown })
		chosen := some(tr, 2, known...)
		sc.checkExtract(chosen, chosen...)
		sc.checkExtract(filtered(sc.ids, func(id string) bool { return id != chosen[0] }), "--without", chosen[0])

		p := pin{valid: sc.between(1, sc.horizon)}
		if matching := mapped(sc.rowsAt(p, "query", "--where", "a!="), idOf); len(matching) > 0 {
			sc.checkExtract(matching, append(p.flags(), "--where", "a!=")...)
			tr.seen.note("an extract by condition")
		}
	}, "an extract by condition", "an extract leaves rows out", readsProjection, "a revert of import")
}

func (sc *scenario) checkExtract(kept []string, args ...string) {
	sc.t.Helper()
	extracted := sc.extract(args...)
	for range *steps / 4 {
		p := sc.randomPin()
		c := pick(sc.trial, line("query", "--meta").with(p.flags()...), line("snapshots").with(p.overAllValidTimes().flags()...),
			line("history", "--revisions", "--meta").with(p.overAllValidTimes().flags()...)).with(sc.randomSource(p.projected)...)
		all := sc.ask(c).Items
		want := filtered(all, func(row object) bool { return slices.Contains(kept, idOf(row)) })
		if len(want) == 0 && slices.Contains(c.args, projectionName) {
			continue // a program that made nothing of these entities is left out
		}
		extracted.expectRows("extract", extracted.ask(c).Items, want)
		sc.noteIf(len(want) < len(all), "an extract leaves rows out")
	}
}

func TestErasedEntityLeavesNoByte(t *testing.T) {
	const id, value, eventID = "erased-id", "erased-value", "erased-event"
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		sc.ids = append(sc.ids[:2], id)
		sc.grow(func() {})
		tr.write(line("index", "add", "a"))
		tr.write(line("recreate", id, "a="+value, "--replace", "--valid-at", moment(1).String(), "--until", "forever", "--event-id", eventID))
		if tr.chance(50) {
			tr.write(line("revert", toJSON(sc.commitCount+2)))
		}
		erased := tr.extract("--without", id)
		for _, secret := range []string{id, value, eventID} {
			if !tr.fileHolds(secret) {
				tr.failf("%q is not in the register as plain bytes, so its absence would prove nothing", secret)
			}
			if erased.fileHolds(secret) {
				erased.failf("%q is still in the file", secret)
			}
		}
	})
}

func (tr *trial) fileHolds(text string) bool {
	tr.t.Helper()
	contents, err := os.ReadFile(tr.register.Path)
	if err != nil {
		tr.t.Fatal(err)
	}
	return bytes.Contains(contents, []byte(text))
}
