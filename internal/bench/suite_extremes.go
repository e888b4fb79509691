package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// emptyRegister returns one that does not exist yet, in a folder of its own.
func (b *bench) emptyRegister(name string) register {
	r := register{program: b.asof, folder: filepath.Join(b.folder, name), file: "asof.db", entity: "one"}
	b.check(os.MkdirAll(r.folder, 0o755))
	return r
}

func nthDay(n int) string { return stamp(firstTime+int64(n)*day, time.DateOnly) }

// growthInPortions times steps that all overlap. Forward, each stores one change.
// Backward, each is repeated at all the points before it in the file, so ten times the steps store a hundred times as much.
func growthInPortions(b *bench) {
	const many, few = 1100, 110
	r := b.emptyRegister("portions")
	b.do(r.asof("register", r.entity, "value=0", "--valid-at", beforeAll))
	repair := func(steps, direction int) job {
		var lines strings.Builder
		for i := range steps {
			at := many + i*direction
			fmt.Fprintf(&lines, `{"id":%q,"valid_at":%q,"until":%q,"data":{"value":%d}}`+"\n", r.entity, nthDay(at), nthDay(at+steps), i+1)
		}
		file := fmt.Sprint("steps", steps*direction, ".jsonl")
		b.saveBeside(r, file, lines.String())
		return b.onCopy(r, []string{"recreate", "--steps", file})
	}
	b.comparisons(fmt.Sprintf("Growth: %s overlapping `--until` steps against %s", count(many), count(few)))
	b.compare("forward", repair(many, +1), count(few), repair(few, +1), atMost(15))
	b.compare("backward", repair(many, -1), count(few), repair(few, -1), atMost(150))
}

// growthInBorders loads periods again, with each border a day later.
func growthInBorders(b *bench) {
	many, few := b.rows/10, b.rows/100
	reload := func(periods int) job {
		r := b.emptyRegister(fmt.Sprint("borders-", periods))
		for shift, file := range []string{"periods.csv", "moved.csv"} {
			var rows strings.Builder
			rows.WriteString("id,valid_at,valid_to,value\n")
			for i := range periods {
				fmt.Fprintf(&rows, "%s,%s,%s,%d\n", r.entity, nthDay(max(0, 3*i-1+shift)), nthDay(3*i+2+shift), i)
			}
			b.saveBeside(r, file, rows.String())
		}
		b.do(r.asof("import", "periods.csv"))
		return b.onCopy(r, []string{"import", "moved.csv"})
	}
	b.comparisons(fmt.Sprintf("Growth: %s periods of one entity against %s", count(many), count(few)))
	b.compare("a load that moves every border", reload(many), count(few), reload(few), atMost(25)) // each new point still shifts the list of later ones
}

// growthInCorrections loads a log that corrects a few points over and over, one field at a time.
func growthInCorrections(b *bench) {
	const points, fields = 10, 7
	many, few := b.rows/10, b.rows/100
	load := func(corrections int) job {
		r := b.emptyRegister(fmt.Sprint("corrections-", corrections))
		var rows strings.Builder
		for i := range corrections {
			fmt.Fprintf(&rows, `{"id":%q,"valid_at":%q,"recorded_at":"@%d","field%d":%d}`+"\n", r.entity, nthDay(i%points), firstTime+i, i%fields, i)
		}
		b.saveBeside(r, "corrections.jsonl", rows.String())
		return b.creating(r.path(), r.asof("import", "corrections.jsonl"))
	}
	b.comparisons(fmt.Sprintf("Growth: %s corrections of %d points against %s", count(many), points, count(few)))
	b.compare("load", load(many), count(few), load(few), atMost(15))
}

// growthInBytes holds the memory for one large entity against the size of its states.
func growthInBytes(b *bench) {
	const stateSize = 100 * kilobyte
	r, states := b.emptyRegister("large-entity"), 1800*b.rows/1_000_000
	var rows strings.Builder
	rows.WriteString("id,valid_at,value,text\n")
	for i := range states {
		fmt.Fprintf(&rows, "%s,%s,%d,%s\n", r.entity, nthDay(i), i, strings.Repeat("x", int(stateSize)))
	}
	b.saveBeside(r, "states.csv", rows.String())
	b.do(r.asof("import", "states.csv"))
	total := size(states) * stateSize
	b.comparisons("One entity with " + total.String() + " of states")
	rewrite := []string{"amend", r.entity, "listed=true", "--valid-at", nthDay(0)}
	for _, c := range []struct {
		work string
		args []string
	}{
		{"`history`", []string{"history", r.entity}},
		{"`history` as a table", []string{"history", r.entity, "-o", "table"}},
		{"`verify`", []string{"verify"}},
		{"`amend` of the first state", []string{"amend", r.entity, "value=-1", "--valid-at", nthDay(0)}},
		{"`amend` that stores every state again", rewrite},
		{"the same, printed as a table", append(rewrite, "-o", "table")},
	} {
		b.limitSize(c.work+": peak memory", b.do(b.onCopy(r, c.args)()...).memory, 3*total)
	}
	projected := b.onCopy(r, []string{"projection", "set", projection, "--jq", "{value}"}, rewrite)
	b.limitSize("the same, under a projection: peak memory", b.do(projected()...).memory, 3*total)
}

// growthInDumps corrects entities from before the first of many dumps, for ever.
func growthInDumps(b *bench) {
	const dumps, entities = 200, 1000
	r := b.emptyRegister("dumps")
	var rows, steps strings.Builder
	rows.WriteString("id,day,owner,value\n")
	for entity := range entities {
		for dump := range dumps {
			fmt.Fprintf(&rows, "%s,%s,Aalders,%d\n", propertyID(entity), nthDay(2*dump), entity)
		}
		fmt.Fprintf(&steps, `{"id":%q,"valid_at":%q,"until":"forever","data":{"owner":"Bos"}}`+"\n", propertyID(entity), nthDay(1))
	}
	b.saveBeside(r, "dumps.csv", rows.String())
	b.saveBeside(r, "steps.jsonl", steps.String())
	b.do(r.asof("import", "dumps.csv", "--sync", "--dump-col", "day"))
	before := b.fileSize(r.path())
	b.do(r.asof("recreate", "--steps", "steps.jsonl"))
	b.comparisons("Growth: " + count(dumps) + " dumps")
	b.limitSize("`--until forever`: the file, for each entity", (b.fileSize(r.path())-before)/entities, 2*kilobyte)
}

// stalledPipe takes no output until some work is done.
type stalledPipe struct{ meanwhile func() }

func (p stalledPipe) Write(text []byte) (int, error) {
	p.meanwhile()
	return len(text), nil
}

// growthBehindAReader finds the largest write-ahead log while nobody reads the output of a cut.
func growthBehindAReader(b *bench) {
	const writes = 300
	r := b.copyOf(b.prepare(standard(b.rows)).register)
	var largest size
	write := func() {
		for i := range writes {
			b.do(r.asof("register", propertyID(i), fmt.Sprint("value=", i)))
			if log, err := os.Stat(r.path() + "-wal"); err == nil { // the last to close the register removes it
				largest = max(largest, size(log.Size()))
			}
		}
	}
	_, err := r.cut().run(b.ctx, stalledPipe{sync.OnceFunc(write)})
	b.check(err)
	b.comparisons("Growth: a reader whose pipe is full")
	b.limitSize(count(writes)+" writes: the write-ahead log", largest, 5*megabyte)
}

// growthInReverts exports a register in which one entity was written to and reverted many times.
func growthInReverts(b *bench) {
	const reverts = 200
	d := b.prepare(standard(b.rows / 10))
	reverted := b.copyOf(d.register)
	for i := range reverts {
		b.do(reverted.asof("register", d.entity, fmt.Sprint("value=", i)), reverted.asof("revert", fmt.Sprint(2*i+2)))
	}
	exported := func(r register) (file, memory size) {
		memory = b.race(just(r.asof(toParquet...)))[0].memory
		return b.fileSize(filepath.Join(r.folder, toParquet[1])), memory
	}
	work := "`export` after " + count(reverts) + " reverts"
	b.comparisons("Growth: reverts")
	b.compare(work, just(reverted.asof(toParquet...)), "before them", just(d.asof(toParquet...)), atMost(2))
	file, memory := exported(reverted)
	fileBefore, memoryBefore := exported(d.register)
	b.limitSize(work+": the file", file, fileBefore*11/10)
	b.limitSize(work+": peak memory", memory, memoryBefore*5/4) // which varies that much with the moments of collection
}
