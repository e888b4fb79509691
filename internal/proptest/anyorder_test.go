package proptest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// shuffle is a register that gets its history in any order, with reverts among it.
type shuffle struct {
	*courier
	setup   []command
	parcels []parcel
	reverts map[int][]int // the commits that each revert names
	head    int
	asked   []pinnedAnswer
	mirrors []*mirror
}

type pinnedAnswer struct {
	command
	stdout string
}

func TestOrderOfDeliveryLeavesNoTrace(t *testing.T) {
	required := []string{"a late write applies others again", "a revert applies others again", "a revert is reverted", "a repeated row is kept", "job"}
	// Fewer than three histories do not come upon every kind of write.
	forSeeds(t, max(*seeds, 3), func(tr *trial) {
		sh := newShuffle(tr)
		for step := range *steps {
			tr.tick()
			if step > 3 && tr.chance(22) {
				sh.revert()
			} else {
				sh.deliver()
			}
			sh.followFeed()
			sh.askAndKeep()
			if step == *steps/2 {
				sh.compareWithOrderly()
			}
		}
		sh.compareWithOrderly()
		for _, a := range sh.asked {
			if again := tr.run(a.command, statusDone); again != a.stdout {
				tr.failf("the answer was\n%s\nand is now\n%s", a.stdout, again)
			}
		}
	}, required...)
}

func newShuffle(tr *trial) *shuffle {
	sh := &shuffle{courier: newCourier(tr), reverts: map[int][]int{}}
	sh.setup = []command{
		line("register", "first", "a=1", "b=1", "c=1", "--valid-at", moment(1).String()),
		line("projection", "set", projectionName, "--jq", pick(tr, programs...).jq),
		line("index", "add", "a"), line("index", "add", "_valid_at"),
	}
	sh.prepare(tr)
	sh.head, tr.now = len(sh.setup), opening
	all := func(object) bool { return true }
	sh.mirrors = []*mirror{{passes: all}, newFilteredMirror(), {flags: []string{"--projection", projectionName}, passes: all}}
	return sh
}

func (sh *shuffle) prepare(tr *trial) {
	tr.now = opening - 300
	for _, c := range sh.setup {
		tr.write(c)
	}
}

// attempt runs a write that may be a conflict.
func (tr *trial) attempt(c command) (a answer, stderr string) {
	tr.t.Helper()
	tr.last = c
	result := tr.register.Pipe(c.stdin, append([]string{"-o", "json"}, c.args...)...)
	if result.Status == statusConflict {
		return a, result.Stdout + result.Stderr
	}
	if result.Status != statusDone {
		tr.failf("status %d\n%s%s", result.Status, result.Stdout, result.Stderr)
	}
	a = tr.parseAnswer(result.Stdout)
	tr.journal = append(tr.journal, fmt.Sprintf("# at %s, commit %d\n%s", tr.now, a.Commit, c))
	return a, ""
}

func (sh *shuffle) deliver() {
	d := sh.next()
	a, _ := sh.attempt(d.whole.with("--late"))
	sh.tick()
	if a.Commit == 0 {
		return
	}
	d.commit, sh.head = a.Commit, a.Commit
	sh.parcels = append(sh.parcels, d)
	sh.seen.note(d.kind)
	sh.noteIf(a.Replayed > 0, "a late write applies others again")
	sh.noteIf(a.RepeatsKept > 0, "a repeated row is kept")
}

func (sh *shuffle) revert() {
	var commits []int
	for range pick(sh.trial, 1, 1, 1, 2, 3) {
		commits = append(commits, len(sh.setup)+1+sh.IntN(max(1, sh.head-len(sh.setup))))
	}
	for no := range sh.head {
		if sh.reverts[no+1] != nil && sh.chance(15) {
			commits = []int{no + 1}
		}
	}
	commits = filtered(commits, func(no int) bool { return no <= sh.head && sh.stands(no) })
	if len(commits) == 0 {
		return
	}
	a, refusal := sh.attempt(line("revert").with(mapped(commits, func(no int) string { return fmt.Sprint(no) })...))
	if refusal != "" { // its hint has to work
		sh.seen.note("a revert is in the way of a correction")
		_, hint, _ := strings.Cut(refusal, "asof revert ")
		hint, _, _ = strings.Cut(hint, " --db")
		a, commits = sh.write(line("revert").with(strings.Fields(hint)...)), commitsIn(hint)
	}
	sh.tick()
	sh.reverts[a.Commit], sh.head = commits, a.Commit
	sh.noteIf(a.Replayed > 0, "a revert applies others again")
	sh.noteIf(a.Restores != "", "a revert is reverted")
	sh.noteIf(a.RepeatsKept > 0, "a repeated row is kept")
}

func commitsIn(ranges string) (commits []int) {
	for text := range strings.FieldsSeq(ranges) {
		var from, to int
		_, _ = fmt.Sscan(strings.Replace(text, "..", " ", 1), &from, &to) // a single commit has no second number
		for no := from; no <= max(from, to); no++ {
			commits = append(commits, no)
		}
	}
	return commits
}

func (sh *shuffle) stands(commit int) bool {
	for revert, named := range sh.reverts {
		if slices.Contains(named, commit) && sh.stands(revert) {
			return false
		}
	}
	return true
}

func (sh *shuffle) randomPin() pin {
	return pin{valid: sh.between(1, lastPoint+5), recorded: pick(sh.trial, sh.now, sh.between(opening-200, sh.now))}
}

func (sh *shuffle) followFeed() {
	for _, m := range sh.mirrors {
		m.catchUp(sh.trial)
		p, source := sh.randomPin(), filtered(m.flags, func(string) bool { return m.flags[0] == "--projection" })
		want := filtered(sh.rowsAt(p, append([]string{"query"}, source...)...), m.passes)
		sh.expectRows(fmt.Sprint("mirror ", m.flags), m.query(p), idsAndData(want))
	}
}

func (sh *shuffle) askAndKeep() {
	c := pick(sh.trial, sh.questions(sh.randomPin(), pick(sh.trial, nil, []string{"--projection", projectionName}))...)
	c = pick(sh.trial, c, c, line("export", "-"), line("snapshots"), line("log"))
	stdout := sh.run(c, statusDone)
	if !slices.Contains(c.args, "--recorded-at") && c.args[0] != "log" {
		c = c.recordedAt(sh.now)
	}
	sh.asked = append(sh.asked, pinnedAnswer{c.with(pin{projected: sh.now}.flags()...), stdout})
}

func (sh *shuffle) questions(p pin, source []string) []command {
	at := func(p pin, args ...string) command { return line(args...).with(p.flags()...).with(source...) }
	allTimes := p.overAllValidTimes()
	commands := []command{
		at(p, "query", "--meta"),
		at(p, "diff", "--from-valid-at", sh.between(1, lastPoint).String()),
		at(allTimes, "history", "--meta"),
		at(allTimes, "history", "--revisions", "--meta"),
		at(allTimes, "history", "--releases"),
	}
	if source == nil {
		commands = append(commands,
			at(allTimes, "events"), at(p, "info"), at(p, "page", "--sort", "a"), at(p, "page", "--sort", "_valid_at"), at(p, "query", "--where", "a=1"),
			at(p, "sql", fmt.Sprintf(`select _id, _valid_at, _recorded_at, a from default_at('%s') order by 1`, sh.between(1, lastPoint))))
	}
	return commands
}

// orderly returns a register that was told the standing events in order.
func (sh *shuffle) orderly() *trial {
	var events []event
	for _, d := range filtered(sh.parcels, func(d parcel) bool { return sh.stands(d.commit) }) {
		events = append(events, mapped(d.events, func(e event) event { return event{e.command, e.recorded, d.commit} })...)
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.recorded, b.recorded), a.commit-b.commit) })
	clean := sh.sibling()
	sh.prepare(clean)
	for _, e := range events {
		clean.now = e.recorded
		if slices.Contains(e.args, "--recorded-until-col") {
			clean.now++
		}
		_, refusal := clean.attempt(e.command)
		for _, form := range e.inOtherPosition() {
			if strings.Contains(refusal, "register only adds") || strings.Contains(refusal, "no point at") {
				_, refusal = clean.attempt(form)
			}
		}
		if refusal != "" {
			clean.failf("in order, commit %d is refused: %s", e.commit, refusal)
		}
	}
	clean.now = sh.now
	return clean
}

func (sh *shuffle) compareWithOrderly() {
	// A row that was only repeated has no line, and the line of a job has the file of that.
	mayDiffer := append([]string{"_projected_at", "file", "line", "fields"}, bookkeeping...)
	clean := sh.orderly()
	compare := func(c command) []object {
		got := sh.ask(c).Items
		clean.expectRows("in any order", without(got, mayDiffer...), without(clean.ask(c).Items, mayDiffer...))
		return got
	}
	for _, source := range [][]string{nil, {"--projection", projectionName}} {
		for range 2 {
			p := sh.randomPin()
			questions := sh.questions(p, source)
			for _, row := range compare(questions[0]) {
				compare(line("blame", idOf(row)).with(p.flags()...).with(source...))
			}
			for _, c := range questions[1:] {
				compare(c)
			}
			boxes := filtered(sh.parseLines(sh.run(line("export", "-").with(source...), statusDone)), isOpenInProjectedTime)
			clean.expectRows("export", idsAndData(covering(boxes, p)), idsAndData(clean.ask(questions[0]).Items))
		}
		columns := func(tr *trial) []string {
			header, _, _ := strings.Cut(tr.run(line("query", "-o", "csv").with(source...), statusDone), "\n")
			return slices.Sorted(strings.SplitSeq(header, ","))
		}
		if got, want := columns(sh.trial), columns(clean); source == nil && !slices.Equal(got, want) {
			clean.failf("the columns are %v, want %v", got, want)
		}
	}
}
