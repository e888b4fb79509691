package trusttest

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// job is a command that changes a file, and must do so wholly or not at all.
type job struct {
	name string
	invocation
	// creates is set if it starts in an empty folder, and not from the sample.
	creates bool
	// upgrades is set if it starts from the frozen register of format 1.
	upgrades bool
}

var (
	registerJob = job{name: "register", invocation: invocation{line: "register dike owner=Evers --event-id e1"}}
	createJob   = job{name: "create", invocation: registerJob.invocation, creates: true}
	extractJob  = job{name: "extract", invocation: invocation{line: "extract copy.db --without plot-5"}}
	exportJob   = job{name: "export", invocation: invocation{line: "export out.jsonl"}}
)

// jobs returns one of each kind.
func jobs() []job {
	steps := `{"id": "mill", "valid_at": "1650", "data": {"value": 2}}` + "\n" +
		`{"id": "barn", "type": "lease", "valid_at": "2020", "op": "amend", "data": {"rent": 95}}`
	load := invocation{"import -", plots(1500, "2025-01-01", "sold")}
	// More than SQLite's cache holds, so that the log fills before the commit.
	wideLoad := invocation{"import - --type wide", plots(100, "2025-01-01", strings.Repeat("w", 100_000))}
	applied := "register dike owner=Evers\nconstraint add --type lease --unique rent\namend --where owner=Dekker value=1\n" +
		"assert select * from lease where rent < 0\nregister dike rent=1 --type lease\n"
	return []job{
		registerJob, createJob, extractJob, exportJob,
		{name: "amend", invocation: invocation{line: "amend mill value=3"}},
		{name: "recreate", invocation: invocation{line: "recreate mill owner=Faber value=1 --valid-at 1400"}},
		{name: "steps", invocation: invocation{"recreate --steps -", steps}},
		{name: "import", invocation: load},
		{name: "import wide", invocation: wideLoad},
		{name: "create by import", invocation: load, creates: true},
		{name: "sync", invocation: invocation{"import - --type stock --sync --valid-at 2024-03", stock(1500, 9)}},
		{name: "projection set", invocation: invocation{line: "projection set bill --jq {tax:((.value//0)*3)}"}},
		{name: "schema set", invocation: invocation{"schema set -", `{"type": "object"}`}},
		{name: "revert", invocation: invocation{line: "revert 21"}},
		{name: "revert under later commits", invocation: invocation{line: "revert 3 4 14 17"}},
		{name: "revert of a revert", invocation: invocation{line: "revert 19"}},
		{name: "late", invocation: invocation{"import - --late --recorded-at 2020-06", plots(400, "2019-01-01", "planned")}},
		{name: "upgrade", invocation: invocation{line: "register dike owner=Evers --valid-at 2030 --type default"}, upgrades: true},
		{name: "apply", invocation: invocation{"apply -", applied}},
		{name: "index add", invocation: invocation{line: "index add value"}},
		{name: "index drop", invocation: invocation{line: "index drop owner,-value"}},
		{name: "index rebuild", invocation: invocation{line: "index rebuild"}},
		{name: "parquet", invocation: invocation{line: "export out.parquet"}},
		{name: "svg", invocation: invocation{line: "timeline mill --svg out.svg"}},
		{name: "cursor file", invocation: invocation{line: "page --cursor-file out.cursor"}},
	}
}

// trial is a job that is tried many times from the same start. As the clock
// stands still, there are just two states that it may leave.
type trial struct {
	*register
	job
	before, after string
}

func newTrial(r *register, j job) *trial {
	r.t.Helper()
	tr := &trial{register: r, job: j}
	tr.rewind()
	tr.before = r.state()
	tr.process().run().want(0)
	if tr.after = r.state(); strings.Contains(tr.after, "asof:") {
		r.t.Fatalf("undisturbed, the job leaves\n%s", tr.after)
	}
	return tr
}

// eachTrial runs a test for every job.
func eachTrial(t *testing.T, all []job, test func(*testing.T, *trial)) {
	for _, j := range all {
		parallel(t, j.name, func(t *testing.T) { test(t, newTrial(newRegister(t), j)) })
	}
}

func (tr *trial) process() *process { return tr.on(tr.register) }

func (tr *trial) rewind() {
	if tr.creates {
		tr.clear()
		return
	}
	if tr.upgrades {
		frozen, err := os.ReadFile("../../testdata/format1/register.db")
		check(tr.t, err)
		tr.reset(frozen)
		return
	}
	tr.reset(sampleContent(tr.t))
	for _, name := range outputNames {
		if slices.Contains(tr.args(), name) {
			tr.write(name, []byte("\n")) // an older output, which a failure must spare
		}
	}
}

// wantHonest checks that a command which had the last word left what it said it did.
func (tr *trial) wantHonest(outcome result) {
	tr.t.Helper()
	if outcome.Status == 0 || outcome.admitsWriting() {
		tr.wantState(tr.after, outcome)
	} else {
		tr.wantState(tr.before, outcome)
	}
}

// wantRecovery checks that a killed command left all of its work or none, and
// that the next write succeeds and clears up. It reports whether it left all.
func (tr *trial) wantRecovery(outcome result) (isDone bool) {
	tr.t.Helper()
	switch state := tr.state(); state {
	case tr.before:
		outcome = tr.process().run().want(0)
		tr.wantState(tr.after, outcome)
	case tr.after:
		isDone = true
		outcome = tr.command("register", "next", "owner=Gerrits").run().want(0)
		if slices.Contains(tr.args(), extractName) {
			tr.command("register", "next", "owner=Gerrits", "--db", extractName).run().want(0)
		}
	default:
		tr.t.Fatalf("after %s\nthe folder has\n%swant\n%sor\n%s", outcome, state, tr.before, tr.after)
	}
	tr.wantNoSideFiles("a kill and then " + outcome.String())
	return isDone
}

// everyCommand returns the readings, and then the jobs that are quick.
func everyCommand() []invocation {
	commands := slices.Clone(readings)
	for _, j := range jobs() {
		if !j.creates && !j.upgrades && len(j.stdin) < 1<<20 {
			commands = append(commands, j.invocation)
		}
	}
	return commands
}
