package main

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
)

func features(b *bench) {
	d := b.prepare(standard(b.rows))
	load, cut := b.load(d), just(d.cut())
	b.comparisons("Features, against asof's own load or cut")

	b.compareEndPages("by `_id`", d.register)
	indexed := b.copyOf(d.register)
	b.do(indexed.asof(addIndex...))
	b.compareEndPages("by an indexed field", indexed, byValue...)

	b.compareIllSuitedIndexes(d)

	b.saveDump(d.register)
	b.compareSync("onto the workload", d.register)
	dumped := d.named("dumped.db")
	b.do(b.creating(dumped.path(), dumped.asof("import", dumpFile, "--sync", "--valid-at", "2020", "--recorded-at", "2020"))()...)
	b.compareSync("onto the same dump", dumped)

	b.compare("cut as `csv`", just(d.cut("-o", "csv")), "as `jsonl`", cut, atMost(1.5))
	b.compare("cut as `json`", just(d.cut("-o", "json")), "as `jsonl`", cut, atMost(1.5))
	b.compare("cut as `table`", just(d.cut("-o", "table")), "as `jsonl`", cut, atMost(5))
	b.compare("cut as `parquet`", just(d.cut("-o", "parquet")), "as `csv`", just(d.cut("-o", "csv")), atMost(1.5))
	b.compare("cut as `xlsx`", just(d.cut("-o", "xlsx")), "as `csv`", just(d.cut("-o", "csv")), atMost(5))

	saved := b.prepare(untidy(b.rows))
	b.agree(d.cut(), saved.cut())
	b.compare("load of an untidy file", b.load(saved), "the clean one", load, atMost(1.5))

	b.limitMemory("`projection set`", b.compare("`projection set`", b.onCopy(d.register, project), "load", load, atMost(2)))
	projected := b.copyOf(d.register)
	b.do(projected.asof(project...))
	b.compare("cut through a projection", just(projected.cut("--projection", projection)), "a plain cut", cut, atMost(1))

	b.compare("whole `diff`", just(d.pinned(wholeDiff...)), "cut", cut, atMost(3))
	b.compare("aggregate in `sql`", just(d.pinned(aggregate...)), "cut", cut, atMost(3))
	b.compare("`export` to Parquet", just(d.asof(toParquet...)), "load", load, atMost(1))

	b.limitMemory("cut, sorted without an index", b.do(d.cut(byValue...)))
	b.limitMemory("all history, sorted without an index", b.do(d.asof(append([]string{"history"}, byValue...)...)))
}

// compareEndPages times the last page of a walk against the first.
func (b *bench) compareEndPages(by string, r register, order ...string) {
	rows := slices.Collect(bytes.Lines(b.output(r.cut(order...))))
	offset := len(rows) - 2*pageSize
	var lastButOne struct {
		Next string `json:"next_cursor"`
	}
	jump := r.page(append([]string{"--offset", strconv.Itoa(offset), "-o", "json"}, order...)...)
	b.check(json.Unmarshal(b.output(jump), &lastButOne))
	if b.stopped() {
		return
	}
	last := r.asof("page", "--cursor", lastButOne.Next)
	if err := compareAnswers(bytes.Join(rows[offset+pageSize:], nil), b.output(last)); err != nil {
		b.check(fmt.Errorf("the end of the cut, against the last page %s: %w", by, err))
	}
	b.compare("last page, "+by, just(last), "the first", just(r.page(order...)), atMost(1.5))
}

// compareIllSuitedIndexes times pages that an index has the order for, but only far along it.
func (b *bench) compareIllSuitedIndexes(d dataset) {
	indexed := b.copyOf(d.register)
	for _, c := range []struct {
		work, key string
		page      []string
	}{
		{"a selective filter on another field", "-value", []string{"page", "--sort", "-value", "--where", "postcode<1001AA"}},
		{"a field that only rises", "_recorded_at", []string{"page", "--sort", "_recorded_at"}},
	} {
		b.do(indexed.asof("index", "add", c.key))
		b.agree(indexed.asof(c.page...), d.asof(c.page...))
		b.compare("page with an index and "+c.work, just(indexed.asof(c.page...)), "without the index", just(d.asof(c.page...)), atMost(2))
	}
}

// compareSync loads a dump that says what the register already holds.
func (b *bench) compareSync(onto string, r register) {
	work := "`--sync` of an unchanged dump, " + onto
	b.compare(work, b.onCopy(r, syncToDump), "cut", just(r.cut()), atMost(2))

	synced := b.copyOf(r)
	b.do(synced.asof(syncToDump...))
	b.limitSize(work+": stored", b.fileSize(synced.path())-b.fileSize(r.path()), 64*kilobyte)
}
