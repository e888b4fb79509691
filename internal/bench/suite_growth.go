package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"asof/cmd"
	"asof/internal/instant"
)

// smallRows is the size of a register in which all work is overhead.
const smallRows = 1000

// growth is a register, and a smaller one of the same kind.
type growth struct {
	b            *bench
	large, small register
	against      string
}

func (b *bench) newGrowth(unit string, large register, largeSize int, small register, smallSize int) growth {
	b.comparisons(fmt.Sprintf("Growth: %s %s against %s", count(largeSize), unit, count(smallSize)))
	return growth{b, large, small, count(smallSize)}
}

func (g growth) compare(work string, on func(register) command, must bound) cost {
	return g.b.compare(work, just(on(g.large)), g.against, just(on(g.small)), must)
}

func (g growth) compareWrite(must bound) {
	g.b.compare("one `register`", g.b.copyOf(g.large).oneWrite(), g.against, g.b.copyOf(g.small).oneWrite(), must)
}

// running is for [growth.compare]: the same arguments on either register.
func running(args ...string) func(register) command {
	return func(r register) command { return r.asof(args...) }
}

func wholeCut(r register) command { return r.cut() }

func growthFromSmall(b *bench) {
	large, small := b.prepare(standard(b.rows)), b.prepare(standard(smallRows))
	g := b.newGrowth("rows", large.register, large.rows, small.register, small.rows)
	g.compareWrite(atMost(1.5))
	g.compare("one lookup", register.lookup, atMost(1.5))
	corrected := func(r register) command {
		copied := r.named("corrected.db")
		b.check(copyFile(copied.path(), r.path()))
		b.do(copied.asof(r.recreating()...))
		return copied.asof("diff", "--commit", "2")
	}
	g.compare("`diff --commit` of one correction", corrected, atMost(1.5))
	g.compare("one page", func(r register) command { return r.page() }, atMost(1.5))
}

func growthToLarge(b *bench) {
	large, small := b.prepare(standard(10*b.rows)), b.prepare(standard(b.rows))
	g := b.newGrowth("rows", large.register, large.rows, small.register, small.rows)
	b.limitMemory("load", b.compare("load", b.load(large), g.against, b.load(small), atMost(12)))
	b.limitMemory("cut", g.compare("cut", wholeCut, atMost(12)))
	b.limitMemory("`export`", g.compare("`export`", running(toParquet...), atMost(12)))
	b.limitMemory("`verify`", g.compare("`verify`", running("verify"), atMost(12)))
}

// growthOfReplays changes the past of a hundred entities.
func growthOfReplays(b *bench) {
	large, small := b.prepare(standard(b.rows)), b.prepare(standard(b.rows/10))
	g := b.newGrowth("rows, for a replay", large.register, large.rows, small.register, small.rows)
	rows, midway := "id,value\n", stamp(spread(1, 2), time.RFC3339)
	for entity := range 100 {
		rows += fmt.Sprintf("%s,%d\n", propertyID(entity*small.entities/100), entity)
	}
	late := []string{"import", "late.csv", "--valid-at", midway, "--recorded-at", midway, "--late"}
	later := []string{"import", "late.csv", "--valid-at", "now"}
	for _, r := range []register{large.register, small.register} {
		b.saveBeside(r, "late.csv", rows)
	}
	compare := func(work string, lines ...[]string) {
		b.compare(work, b.onCopy(g.large, lines...), g.against, b.onCopy(g.small, lines...), atMost(2))
	}
	compare("a late load of 100 rows", late)
	compare("its revert, under a later load", late, later, []string{"revert", "2"})
}

// growthOfJobs holds a long job against as many single writes as it may cost.
func growthOfJobs(b *bench) {
	const lines, singles = 10_000, 100
	d := b.prepare(standard(b.rows / 10))
	var job strings.Builder
	for i := range lines {
		fmt.Fprintf(&job, "register %s value=%d --valid-at %d\n", propertyID(i%d.entities), i, 2100+i/d.entities)
	}
	b.saveBeside(d.register, "writes.job", job.String())
	oneByOne := func() (commands []command) {
		r := b.copyOf(d.register)
		for i := range singles {
			commands = append(commands, r.asof("register", propertyID(i), fmt.Sprint("value=", i)))
		}
		return commands
	}
	b.comparisons("Growth: a job")
	b.compare(count(lines)+" writes in one `apply`", b.onCopy(d.register, []string{"apply", "writes.job"}), count(singles)+" single writes", oneByOne, atMost(1))
}

func growthInDepth(b *bench) {
	large, small := b.prepare(deep(b.rows)), b.prepare(deep(b.rows/10))
	g := b.newGrowth("events of one entity", large.register, large.rows, small.register, small.rows)
	b.compare("load", b.load(large), g.against, b.load(small), atMost(12))
	g.compare("`history`", running("history"), atMost(12))
	g.compare("`verify`", running("verify"), atMost(12))
	g.compare("a batch, of a lookup for every ten events", register.batch, atMost(15))
	g.compare("one lookup", register.lookup, below(3))
	g.compareWrite(below(3))
}

func growthInCommits(b *bench) {
	many, few := b.rows/10, b.rows/1000
	g := b.newGrowth("commits", b.growByCommits(many), many, b.growByCommits(few), few)
	g.compareWrite(atMost(1.5))
	g.compare("one lookup", register.lookup, atMost(1.5))
	g.compare("cut", wholeCut, bound{})
	g.compare("`log`", running("log"), bound{})
	g.compare("`verify`", running("verify"), bound{})
}

// growByCommits returns a register that was made by single writes.
func (b *bench) growByCommits(commits int) register {
	r := register{program: b.asof, folder: filepath.Join(b.folder, fmt.Sprint("commits-", commits)), file: "asof.db", entity: propertyID(0)}
	b.check(b.writeCommits(r, commits))
	return r
}

// writeCommits runs asof in this process and, if it can, in memory: starting and syncing would take most of the time.
func (b *bench) writeCommits(r register, commits int) (err error) {
	if err := os.MkdirAll(r.folder, 0o755); err != nil {
		return err
	}
	const memoryFileSystem, pattern = "/dev/shm", "asof-bench-"
	staging, err := os.MkdirTemp(memoryFileSystem, pattern)
	if err != nil {
		if staging, err = os.MkdirTemp(r.folder, pattern); err != nil {
			return err
		}
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staging)) }()

	path, g := filepath.Join(staging, r.file), newGenerator(standard(commits))
	for i := range commits {
		entity, at := i%g.entities, stamp(spread(i, commits), time.RFC3339)
		args := []string{"--db", path, "-q", "-o", "jsonl", "register", g.id(entity), "--valid-at", at, "--recorded-at", at}
		for _, c := range g.columns {
			args = append(args, c.Name+"="+c.value(g, entity))
		}
		var stderr strings.Builder
		if cmd.Run(b.ctx, args, cmd.World{Stdout: io.Discard, Stderr: &stderr, Clock: instant.SystemClock}) != 0 {
			return fmt.Errorf("commit %d: %s", i+1, &stderr)
		}
	}
	return copyFile(r.path(), path)
}
