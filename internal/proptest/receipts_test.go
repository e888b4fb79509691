package proptest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"asof/cmd"
	"asof/internal/render"
)

const statusNotIntact = 6

// question is a reading command.
type question struct {
	name string // of the command
	args []string
	// hasValidTime is set if it asks about one valid time, which is now unless it says.
	hasValidTime bool
	// isText is set if it prints no rows.
	isText bool
}

func (sc *scenario) randomQuestions(batchFile string) []question {
	id, valid := pick(sc.trial, sc.ids...), sc.between(1, sc.horizon).String()
	source := sc.randomSource(sc.now)
	return []question{
		{name: "query", args: append([]string{id, "--fields", "a"}, source...), hasValidTime: true},
		{name: "query", args: []string{id, "--meta"}, hasValidTime: true},
		{name: "query", args: append([]string{"--sort", "-_valid_at"}, source...), hasValidTime: true},
		{name: "query", args: []string{"--where", "b!=", "--fields", "_id,b"}, hasValidTime: true},
		{name: "query", args: []string{"--batch", batchFile}},
		{name: "page", args: []string{"--size", "2"}, hasValidTime: true},
		{name: "history", args: append([]string{id}, source...)},
		{name: "history", args: []string{"--revisions", "--valid-at", valid}},
		{name: "events", args: []string{id}},
		{name: "snapshots", args: []string{id}},
		{name: "snapshots", args: []string{"--after", "2", id}},
		{name: "diff", args: []string{id, "--from-valid-at", valid}, hasValidTime: true},
		{name: "diff", args: []string{"--commit", "2..3"}},
		{name: "blame", args: []string{id}, hasValidTime: true},
		{name: "timeline", args: []string{id}, isText: true},
		{name: "plot", args: []string{id, "a"}, isText: true},
		{name: "sql", args: []string{`SELECT count(*) FROM "default"`}, hasValidTime: true},
		{name: "sql", args: []string{`SELECT * FROM default_at('` + valid + `') WHERE _id = '` + id + `'`}, hasValidTime: true},
		{name: "export", args: []string{"-", id}, isText: true},
		{name: "info", hasValidTime: true},
		{name: "log"},
		{name: "index list"},
		{name: "constraint list"},
		{name: "projection list"},
		{name: "projection history", args: []string{projectionName}},
		{name: "projection show", args: []string{projectionName}, isText: true},
		{name: "schema show", args: []string{"--type", "other"}, isText: true},
	}
}

// report is an answer that has a receipt. The test follows it by asking its question again, without that receipt.
type report struct {
	file, stdout string
	again        command // with the valid time and the type spelled out
	isText       bool
	rows         []object
	since        int // the commit from which on the rows have been others, or 0
	wasStale     bool
}

// reporter takes receipts as a history unfolds.
type reporter struct {
	*scenario
	folder, batchFile string
	reports           []*report
	turn, followed    int
	reverts           []int
}

// take asks the next kind of question, in the next format.
func (r *reporter) take() {
	questions := r.randomQuestions(r.batchFile)
	r.turn++
	q, format := questions[r.turn%len(questions)], render.Formats[(r.turn+r.turn/len(questions))%len(render.Formats)]
	if q.isText {
		format = "table"
	}
	asked := line(strings.Fields(q.name)...).with(q.args...).with("--tz", pick(r.trial, "UTC", "Asia/Kathmandu"))
	valid := r.now
	switch n := r.IntN(10); {
	case n < 5 && q.hasValidTime:
		valid = r.between(1, r.horizon)
		asked = asked.with("--valid-at", valid.String())
	case n < 7:
		valid = r.between(opening-2, r.now)
		asked = asked.with("--recorded-at", valid.String())
	}
	file := fmt.Sprintf("%03d.json", len(r.reports))
	result := r.register.Run(asked.with("-o", format, "--receipt", filepath.Join(r.folder, file)).args...)
	if result.Status != statusDone {
		return // the entity, the field or the projection is not there yet
	}
	if q.hasValidTime {
		asked = asked.with("--valid-at", valid.String())
	}
	taken := &report{file: file, stdout: result.Stdout, again: asked, isText: q.isText}
	taken.rows, r.reports = r.rowsOf(taken), append(r.reports, taken)
	r.seen.note(q.name)
	r.seen.note(format)
}

// rowsOf returns today's rows of a report, without their empty cells.
func (r *reporter) rowsOf(p *report) []object {
	if p.isText {
		return []object{{"text": r.register.Run(p.again.args...).Stdout}}
	}
	result := r.register.Run(p.again.with("-o", "jsonl").args...)
	if result.Status != statusDone && result.Status != statusNotFound {
		return []object{{"refused": result.Status}}
	}
	return mapped(r.parseLines(result.Stdout), func(row object) object {
		return keeping(row, func(name string) bool { return row[name] != nil })
	})
}

// follow notes what the latest commit did to each report.
func (r *reporter) follow(cause string) {
	if r.followed == r.commitCount {
		return
	}
	r.followed = r.commitCount
	for _, p := range r.reports {
		switch {
		case same(r.rowsOf(p), p.rows):
			r.noteIf(p.since != 0, "a report is fresh again")
			p.since = 0
		case p.since == 0:
			r.noteIf(p.wasStale, "a report is stale again")
			r.seen.note("stale by " + cause)
			p.since, p.wasStale = r.commitCount, true
		}
	}
}

// moveAway returns a trial on a copy of the register, and the flags for other settings. The receipts and their input move too.
func (r *reporter) moveAway() (_ *trial, settings []string) {
	away := r.sibling()
	away.tick()
	folder := filepath.Dir(away.register.Path)
	config, moved := filepath.Join(folder, "config.yaml"), filepath.Join(folder, "receipts")
	for _, err := range []error{
		os.CopyFS(folder, os.DirFS(filepath.Dir(r.register.Path))),
		os.WriteFile(config, []byte("tz: America/Lima\ntype: none\noutput: jsonl\n"), 0o600),
		os.Rename(r.folder, moved),
	} {
		if err != nil {
			r.t.Fatal(err)
		}
	}
	r.folder = moved
	return away, []string{"--config", config}
}

func readingCommands(c *cobra.Command) (names []string) {
	if cmd.IsReading(c) {
		names = append(names, strings.TrimPrefix(c.CommandPath(), "asof "))
	}
	for _, sub := range c.Commands() {
		names = append(names, readingCommands(sub)...)
	}
	return names
}

func TestReceiptsGiveTheirBytesAndNameTheirCommit(t *testing.T) {
	required := slices.Concat(readingCommands(cmd.NewRoot()), render.Formats,
		[]string{"a report is fresh again", "a report is stale again", "a report stays fresh"},
		[]string{"stale by " + lateWrite, "stale by " + revertOfAny, "stale by " + revertOfRevert})
	forEachSeed(t, func(tr *trial) {
		r := &reporter{scenario: newScenario(tr), folder: tr.t.TempDir(), turn: 8 * tr.seed}
		r.batchFile = filepath.Join(r.folder, "asked.csv")
		if err := os.WriteFile(r.batchFile, fmt.Appendf(nil, "id,valid_at\ne1,%s\ne2,%s\n", moment(5), moment(20)), 0o600); err != nil {
			tr.t.Fatal(err)
		}
		r.grow(func() {
			r.follow("a write")
			if tr.chance(40) {
				r.take()
			}
		})
		r.commitCount = r.write(command{[]string{"schema", "set", "-", "--type", "other"}, "{}"}).Commit
		r.follow("a schema")
		parcels := newCourier(tr)
		for range *steps / 2 {
			r.take()
			r.follow(r.disorder(parcels))
		}
		for range r.randomQuestions("") { // so that no kind is left to chance
			r.take()
		}

		away, settings := r.moveAway()
		var want []object
		status := statusDone
		for _, p := range r.reports {
			replay := line("replay", filepath.Join(r.folder, p.file)).with(settings...)
			if again := away.run(replay, statusDone); again != p.stdout {
				away.failf("%s gave\n%sand its receipt gives\n%s", p.again, abridged(p.stdout), abridged(again))
			}
			want = append(want, object{"asked": p.again.String(), "intact": true, "stale": p.since != 0, "since": p.since})
			if p.since != 0 {
				status = statusDiffers
			}
			tr.noteIf(!p.wasStale, "a report stays fresh")
		}
		var got []object
		for i, row := range away.parseLines(away.run(line("replay", "--check", r.folder).with(settings...), status)) {
			got = append(got, object{"asked": r.reports[i].again.String(), "intact": row["intact"], "stale": row["stale"], "since": integer(row["since_commit"])})
		}
		away.expectRows("--check", got, want)

		stranger := tr.sibling()
		stranger.write(line("register", "e1", "z=1"))
		stranger.run(line("replay", "--check", r.folder), statusNotIntact)
	}, required...)
}

const (
	lateWrite      = "a late write"
	revertOfAny    = "a revert of any commit"
	revertOfRevert = "a revert of a revert"
)

// disorder makes a commit that the model knows nothing of, if the register takes one of a few, and returns its kind.
func (r *reporter) disorder(parcels *courier) string {
	for range 10 {
		kind, c := lateWrite, parcels.next().whole.with("--late")
		switch n := r.IntN(10); {
		case n < 3: // but the first, so that the type remains
			kind, c = revertOfAny, line("revert", fmt.Sprint(max(2, r.commitCount-r.IntN(pick(r.trial, 2, 30)))))
		case n < 5 && len(r.reverts) > 0:
			kind, c = revertOfRevert, line("revert", fmt.Sprint(pick(r.trial, r.reverts...)))
		}
		if r.register.Pipe(c.stdin, c.with("--dry-run").args...).Status != statusDone {
			continue
		}
		r.commitCount = max(r.commitCount, r.write(c).Commit)
		if kind != lateWrite {
			r.reverts = append(r.reverts, r.commitCount)
		}
		return kind
	}
	return "nothing"
}
