package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"asof/internal/render"
	"asof/internal/workbook"
)

const valueSchema = `{"properties": {"value": {"type": "integer", "minimum": 0}}}`

// smallAndLarge returns the two registers that every command runs on, with the files that commands read.
func (b *bench) smallAndLarge() []dataset {
	both := []dataset{b.prepare(standard(smallRows)), b.prepare(standard(b.rows))}
	for _, d := range both {
		b.saveBeside(d.register, schemaFile, valueSchema)
	}
	return both
}

// readingCommands times every command that prints rows, in every format.
func readingCommands(b *bench) {
	for _, d := range b.smallAndLarge() {
		r := b.copyOf(d.register)
		b.do(r.asof(addIndex...), r.asof(project...))
		b.timeReads(fmt.Sprintf("Reading %s rows", count(d.rows)), r.reads())
	}
}

func (b *bench) timeReads(title string, reads []read) {
	b.table(title, append([]string{"Command"}, render.Formats...)...)
	for _, read := range reads {
		var jobs []job
		fitsSheet := bytes.Count(b.output(read.command), []byte("\n")) < workbook.MaxRows
		for _, format := range render.Formats {
			if format == string(render.XLSX) && !fitsSheet {
				continue // it is the last
			}
			c := read.command
			c.args = slices.Concat(c.args, []string{"-o", format})
			jobs = append(jobs, just(c))
		}
		b.timesRow(read.name, jobs)
	}
}

type read struct {
	name    string
	command command
}

func (r register) reads() []read {
	return []read{
		{"query", r.cut()},
		{"query ID", r.lookup()},
		{"query --meta", r.cut("--meta")},
		{"query --where", r.cut("--where", "city=Breda")},
		{"query --sort", r.cut("--sort", "owner")},
		{"query --projection", r.cut("--projection", projection)},
		{"query --batch", r.batch()},
		{"page", r.page()},
		{"page --sort INDEXED", r.page(byValue...)},
		{"page --sort OTHER", r.page("--sort", "owner")},
		{"page --snapshots", r.asof("page", "--snapshots")},
		{"history", r.asof("history")},
		{"history ID", r.asof("history", r.entity)},
		{"history --changes", r.asof("history", "--changes")},
		{"history --revisions", r.asof("history", "--revisions")},
		{"events", r.asof("events")},
		{"snapshots", r.asof("snapshots")},
		{"snapshots ID", r.asof("snapshots", r.entity)},
		{"diff", r.pinned(wholeDiff...)},
		{"diff --commit", r.asof("diff", "--commit", "1", "--fields", "value")},
		{"blame", r.pinned("blame", r.entity)},
		{"sql", r.pinned(aggregate...)},
		{"info", r.asof("info")},
		{"log", r.asof("log")},
		{"projection list", r.asof("projection", "list")},
		{"projection history", r.asof("projection", "history", projection)},
		{"index list", r.asof("index", "list")},
	}
}

// writingCommands times the commands that write a register, and those whose output has one form.
func writingCommands(b *bench) {
	both := b.smallAndLarge()
	var tasks [][]task
	columns := []string{"Command"}
	for _, d := range both {
		b.saveDump(d.register)
		b.saveBeside(d.register, stepsFile, repairSteps())
		b.saveBeside(d.register, additionsFile, additions())
		tasks, columns = append(tasks, b.tasks(d)), append(columns, count(d.rows)+" rows")
	}
	b.table("Writing, and commands without formats", columns...)
	for i, onSmall := range tasks[0] {
		b.timesRow(onSmall.name, []job{onSmall.job, tasks[1][i].job})
	}
}

func (b *bench) tasks(d dataset) []task {
	r, demo := d.register, d.named("demo.db")
	addPoint := append(r.registering(), "--valid-at", afterAll)
	return []task{
		{"register", b.onCopy(r, r.registering())},
		{"amend", b.onCopy(r, []string{"amend", r.entity, "value=1"})},
		{"amend --where", b.onCopy(r, []string{"amend", "--where", "city=Breda", "--all-times", "city=Bredaa"})},
		{"recreate", b.onCopy(r, r.recreating())},
		{"recreate --until", b.onCopy(r, append(r.recreating(), "--until", pinValid))},
		{"recreate --move-to", b.onCopy(r, addPoint, []string{"recreate", r.entity, "--valid-at", afterAll, "--move-to", pinValid})},
		{"recreate --retract", b.onCopy(r, addPoint, []string{"recreate", r.entity, "--valid-at", afterAll, "--retract"})},
		{"recreate --steps", b.onCopy(r, []string{"recreate", "--steps", stepsFile})},
		{"import NEW", b.load(d)},
		{"import MORE", b.onCopy(r, []string{"import", additionsFile})},
		{"import AGAIN", b.onCopy(r, d.logs[0].importing())},
		{"import --sync", b.onCopy(r, syncToDump)},
		{"revert", b.onCopy(r, []string{"revert", "1"})},
		{"revert UNDER LATER", b.onCopy(r, []string{"import", additionsFile}, r.registering(), []string{"revert", "2"})},
		{"projection set", b.onCopy(r, project)},
		{"projection show", b.onCopy(r, project, []string{"projection", "show", projection})},
		{"schema set", b.onCopy(r, setSchema)},
		{"schema show", b.onCopy(r, setSchema, []string{"schema", "show"})},
		{"index add", b.onCopy(r, addIndex)},
		{"index drop", b.onCopy(r, addIndex, []string{"index", "drop", "-value"})},
		{"index rebuild", b.onCopy(r, addIndex, []string{"index", "rebuild"})},
		{"timeline", just(r.asof("timeline", r.entity, "-o", "table"))},
		{"timeline --svg", just(r.asof("timeline", r.entity, "-o", "table", "--svg", "-"))},
		{"plot", just(r.asof("plot", r.entity, "value", "-o", "table"))},
		{"verify", just(r.asof("verify"))},
		{"export FILE.parquet", just(r.asof(toParquet...))},
		{"export FILE.jsonl", just(r.asof("export", "export.jsonl"))},
		{"extract", b.extract(r)},
		{"demo", b.creating(demo.path(), demo.asof("demo", "-o", "table"))},
	}
}

// A repair and a small import touch this many entities, which both registers have.
const (
	touched       = 100
	stepsFile     = "steps.jsonl"
	additionsFile = "additions.jsonl"
)

func repairSteps() string {
	return linePerEntity(`{"id": %q, "valid_at": "2020", "data": {"value": 1}}`)
}

func additions() string {
	return linePerEntity(`{"id": %q, "valid_at": "` + afterAll + `", "value": 1}`)
}

func linePerEntity(format string) string {
	var lines strings.Builder
	for entity := range touched {
		fmt.Fprintf(&lines, format+"\n", propertyID(entity))
	}
	return lines.String()
}

func (b *bench) timesRow(name string, jobs []job) {
	cells := []string{"`" + name + "`"}
	for _, took := range b.race(jobs...) {
		cells = append(cells, duration(took.time))
	}
	b.row(cells...)
}
