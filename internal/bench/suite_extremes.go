package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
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
	for _, c := range []struct {
		work  string
		args  []string
		total size // afterwards
	}{
		{"`history`", []string{"history", r.entity}, total},
		{"`verify`", []string{"verify"}, total},
		{"`amend` of the first state", []string{"amend", r.entity, "value=-1", "--valid-at", nthDay(0)}, total},
		{"`amend` that stores every state again", []string{"amend", r.entity, "listed=true", "--valid-at", nthDay(0)}, 2 * total},
	} {
		b.limitSize(c.work+": peak memory", b.do(b.onCopy(r, c.args)()...).memory, 3*c.total)
	}
}

// growthInReverts exports a register in which one entity was written to and reverted many times.
func growthInReverts(b *bench) {
	const reverts = 200
	d := b.prepare(standard(b.rows / 10))
	reverted := b.copyOf(d.register)
	for i := range reverts {
		b.do(reverted.asof("register", d.entity, fmt.Sprint("value=", i)), reverted.asof("revert", fmt.Sprint(2*i+2)))
	}
	exported := func(r register) size {
		b.do(r.asof(toParquet...))
		return b.fileSize(filepath.Join(r.folder, toParquet[1]))
	}
	work := "`export` after " + count(reverts) + " reverts"
	b.comparisons("Growth: reverts")
	b.limitMemory(work, b.compare(work, just(reverted.asof(toParquet...)), "before them", just(d.asof(toParquet...)), atMost(2)))
	b.limitSize(work+": the file", exported(reverted), exported(d.register)*11/10)
}
