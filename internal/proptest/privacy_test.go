package proptest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// person is an entity of one of several types. All that it alone has is spelled with its mark.
type person struct{ typeName, id string }

func (p person) mark() string { return "only_" + p.typeName + "_" + p.id }

// household writes to a register so that each name and definition has known owners.
type household struct {
	*trial
	people []person
	owners map[string][]person // of each word that was written
	last   int                 // the commit that may still be reverted, or 0
}

func newHousehold(tr *trial) *household {
	h := &household{trial: tr, owners: map[string][]person{}}
	for _, typeName := range []string{"tenants", "debtors", "patients"} {
		for _, id := range some(tr, 3, "anouk", "boris", "chidi") {
			h.people = append(h.people, person{typeName, id})
		}
	}
	for _, p := range h.people {
		h.register(p)
		if tr.chance(25) {
			h.revert()
		}
	}
	return h
}

// word returns a name or a value that only p has.
func (h *household) word(p person, kind string) string {
	word := kind + "_" + p.mark()
	h.owners[word] = []person{p}
	return word
}

func (h *household) commit(c command, p person) {
	h.owners[p.typeName] = append(h.owners[p.typeName], p)
	h.last = h.write(c.with("--type", p.typeName)).Commit
}

func (h *household) register(p person) {
	nested := fmt.Sprintf(`shared:={"%s": 1}`, h.word(p, "nested"))
	h.commit(line("register", p.id, h.word(p, "field")+"="+h.word(p, "value"), nested,
		"--reason", h.word(p, "reason"), "--by", h.word(p, "author"), "--event-type", h.word(p, "event")), p)
}

// load imports a table in which the others have an empty cell under p's column.
func (h *household) load(p person) {
	text := "id,n," + h.word(p, "column") + "\n"
	for _, other := range filtered(h.people, func(q person) bool { return q.typeName == p.typeName }) {
		cell := ""
		if other == p {
			cell = h.word(p, "cell")
		}
		text += fmt.Sprintf("%s,%d,%s\n", other.id, h.now, cell)
		h.owners[p.typeName] = append(h.owners[p.typeName], other)
	}
	h.commit(command{[]string{"import", "-", "--valid-at", "now"}, text}, p)
}

func (h *household) project(p person) {
	h.register(p)
	program := fmt.Sprintf("select(.%s) | {%s: 1, at: %d}", h.word(p, "field"), h.word(p, "result"), h.now)
	h.commit(line("projection", "set", h.word(p, "projection"), "--jq", program, "--reason", h.word(p, "why")), p)
}

func (h *household) index(p person) {
	h.register(p)
	h.commit(line("index", "add", pick(h.trial, h.word(p, "field"), "shared."+h.word(p, "nested"))), p)
	h.last = 0
}

func (h *household) constrain(p person) {
	h.register(p)
	title := "schema_of_" + p.typeName
	h.commit(command{[]string{"schema", "set", "-"}, fmt.Sprintf(`{"title": "%s %d"}`, title, h.now)}, p)
	h.owners[title] = filtered(h.people, func(q person) bool { return q.typeName == p.typeName })
}

func (h *household) revert() {
	if h.last != 0 {
		h.write(line("revert", fmt.Sprint(h.last)))
		h.seen.note("a revert")
	}
	h.last = 0
}

// expectOnly extracts, and looks in the file's bytes for each word. It must be there if a kept person has it.
func (h *household) expectOnly(isKept func(person) bool, args ...string) {
	extracted := h.extract(args...)
	for word, owners := range h.owners {
		if !h.fileHolds(word) {
			h.failf("%q is not in the register as plain bytes, so its absence would prove nothing", word)
		}
		if got, want := extracted.fileHolds(word), slices.ContainsFunc(owners, isKept); got != want {
			extracted.failf("the file has %q: %t, want %t", word, got, want)
		}
		kind, _, _ := strings.Cut(word, "_")
		h.noteIf(!slices.ContainsFunc(owners, isKept), kind+" is left out")
	}
}

func (h *household) stands(p person) bool {
	return h.trial.register.Run("history", p.id, "--type", p.typeName).Status == statusDone
}

func TestExtractHasNothingOfTheOthers(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		h := newHousehold(tr)
		for range *steps / 2 {
			pick(tr, h.register, h.load, h.project, h.index, h.constrain)(pick(tr, h.people...))
			if tr.chance(30) {
				h.revert()
			}
		}
		for _, p := range filtered(h.people, h.stands) {
			h.expectOnly(func(q person) bool { return q == p }, p.id, "--type", p.typeName)
			h.expectOnly(func(q person) bool { return q.typeName == p.typeName }, "--type", p.typeName)
			h.expectOnly(func(q person) bool { return q.id != p.id }, "--without", p.id, "--all-types")
			stays := map[person]bool{}
			for _, q := range h.people {
				stays[q] = q.id != p.id || q != p && h.stands(q)
			}
			h.expectOnly(func(q person) bool { return stays[q] }, "--without", p.id, "--type", p.typeName)
		}
	}, "a revert", "value is left out", "column is left out", "projection is left out", "schema is left out", "nested is left out", "debtors is left out")
}
