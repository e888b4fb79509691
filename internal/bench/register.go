package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
)

// register makes asof's command lines for one file.
type register struct {
	program      string
	folder, file string
	entity       string // the id of one that is present at the pin
}

// Arguments that several suites use.
var (
	atPin      = []string{"--valid-at", pinValid, "--recorded-at", pinRecorded}
	byValue    = []string{"--sort", "-value"}
	addIndex   = []string{"index", "add", "-value"}
	project    = []string{"projection", "set", projection, "--jq", "{owner, city, tax: (.value / 1000)}"}
	setSchema  = []string{"schema", "set", schemaFile}
	wholeDiff  = []string{"diff", "--from-valid-at", "2020-06-01"}
	aggregate  = []string{"sql", `SELECT count(*) AS entities, sum(value) AS total FROM "default" GROUP BY value / 100000`}
	toParquet  = []string{"export", "export.parquet"}
	syncToDump = []string{"import", dumpFile, "--sync", "--valid-at", afterAll}
)

const (
	projection = "bill"
	schemaFile = "schema.json"
	dumpFile   = "dump.csv"
	pageSize   = 50 // asof's default
)

func (r register) path() string { return filepath.Join(r.folder, r.file) }

// asof returns a command that prints JSON Lines, unless its arguments ask for another format.
func (r register) asof(args ...string) command {
	return command{program: r.program, folder: r.folder, args: slices.Concat([]string{"--db", r.file, "-o", "jsonl"}, args)}
}

func (r register) pinned(args ...string) command { return r.asof(slices.Concat(args, atPin)...) }

func (r register) cut(args ...string) command { return r.pinned(append([]string{"query"}, args...)...) }

func (r register) page(args ...string) command { return r.pinned(append([]string{"page"}, args...)...) }

func (r register) lookup() command { return r.cut(r.entity) }

func (r register) batch() command { return r.asof("query", "--batch", lookupsFile) }

func (r register) registering() []string { return []string{"register", r.entity, "value=1"} }

// recreating inserts a field that is carried forward through the entity's whole timeline.
func (r register) recreating() []string {
	return []string{"recreate", r.entity, "listed=true", "--valid-at", beforeAll}
}

// oneWrite gives the entity another value in each round, so that there is always something to store.
func (r register) oneWrite() job {
	return r.eachRound(func(round int) []string { return []string{"register", r.entity, fmt.Sprint("value=", round)} })
}

// eachRound is a job whose arguments depend on the round.
func (r register) eachRound(args func(round int) []string) job {
	round := 0
	return func() []command {
		round++
		return []command{r.asof(args(round)...)}
	}
}

// named returns another register in the same folder.
func (r register) named(file string) register {
	r.file = file
	return r
}

// copyOf returns a register that may be written to. It takes the place of the previous copy.
func (b *bench) copyOf(r register) register {
	scratch := r.named("copy.db")
	if !b.stopped() {
		b.check(copyFile(scratch.path(), r.path()))
	}
	return scratch
}

// onCopy is a job that runs command lines on a fresh copy of a register, and times the last.
func (b *bench) onCopy(r register, lines ...[]string) job {
	return func() []command {
		scratch, last := b.copyOf(r), len(lines)-1
		for _, args := range lines[:last] {
			b.do(scratch.asof(args...))
		}
		return []command{scratch.asof(lines[last]...)}
	}
}

func (b *bench) extract(r register) job {
	backup := r.named("extract.db")
	return b.creating(backup.path(), r.asof("extract", backup.file))
}

// saveBeside writes a file for a register's commands to read.
func (b *bench) saveBeside(r register, name, content string) {
	b.check(create(filepath.Join(r.folder, name), func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}))
}

// saveDump writes the current states, as a nightly export would.
func (b *bench) saveDump(r register) {
	b.saveBeside(r, dumpFile, string(b.output(r.asof("query", "--fields", "_id,*", "-o", "csv"))))
}
