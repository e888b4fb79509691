package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// published times asof on files that nobody made for a benchmark.
func published(b *bench) {
	if b.data == "" {
		fmt.Println("\nThe suite published is left out, as there is no -data.")
		return
	}
	twice := target{goal: atLeast(2)}
	for _, p := range publications {
		d := b.preparePublished(p)
		if b.stopped() {
			return
		}
		c := b.newContest(d)
		c.table(p.title + ": against the peers")
		c.speed("load", c.load(), twice)
		c.speed("all at a pin", c.ask("published rows", d.asof(p.question()...)), twice)
		c.fileSizes(target{})

		b.timeReads(p.title+": reading", d.publishedReads())
		b.table(p.title+": writing, and commands without formats", "Command", "Time")
		for _, work := range b.publishedTasks(d) {
			b.timesRow(work.name, []job{work.job})
		}
	}
	b.loadPublishedWorkbook()
}

func (b *bench) preparePublished(p publication) dataset {
	d := dataset{publication: &p, register: register{program: b.asof, folder: filepath.Join(b.folder, p.folder), file: "asof.db", entity: p.entity}}
	logs, err := p.logsIn(b.data)
	b.check(err)
	b.check(os.MkdirAll(d.folder, 0o755))
	d.logs = logs
	return d
}

func (d dataset) publishedReads() []read {
	p := d.publication
	return []read{
		{"query", d.asof("query")},
		{"page --sort", d.asof("page", "--sort", p.field)},
		{"history", d.asof("history")},
		{"history --changes", d.asof("history", "--changes")},
		{"history --revisions", d.asof("history", "--revisions")},
		{"history --releases", d.asof("history", "--releases")},
		{"events", d.asof("events")},
		{"snapshots", d.asof("snapshots")},
		{"diff", d.asof("diff", "--from-valid-at", p.Pin)},
		{"diff --commit", d.asof("diff", "--commit", "1")},
		{"blame", d.asof("blame", d.entity)},
		{"sql", d.asof("sql", fmt.Sprintf(`SELECT _id, count(*), max(%q) FROM default_revisions GROUP BY _id`, p.field))},
	}
}

func (b *bench) publishedTasks(d dataset) []task {
	r, field, last := d.register, d.publication.field, d.logs[len(d.logs)-1]
	return []task{
		{"import AGAIN", b.onCopy(r, last.importing())},
		{"amend", b.onCopy(r, []string{"amend", r.entity, field + "=1"})},
		{"revert", b.onCopy(r, []string{"revert", "1"})},
		{"projection set", b.onCopy(r, []string{"projection", "set", projection, "--jq", "{" + field + "}"})},
		{"index add", b.onCopy(r, []string{"index", "add", field})},
		{"timeline", just(r.asof("timeline", r.entity, "-o", "table"))},
		{"verify", just(r.asof("verify"))},
		{"export FILE.parquet", just(r.asof(toParquet...))},
		{"extract", b.extract(r)},
	}
}

// loadPublishedWorkbook has no peer: sqlite3 reads no workbook, and DuckDB needs an extension from the network.
func (b *bench) loadPublishedWorkbook() {
	r := register{program: b.asof, folder: b.folder, file: "workbook.db"}
	load := []string{"import", filepath.Join(b.data, "gdp-vintages", "realtime_database.xlsx"), "--table", "gdp_us"}
	b.table("GDP vintages: a sheet with a column for each release", "Command", "Time")
	b.timesRow("import --unpivot", []job{b.creating(r.path(),
		r.asof(slices.Concat(load, []string{"--entity", "US", "--valid-col", "time", "--unpivot", "recorded", "--sync"})...))})
}
