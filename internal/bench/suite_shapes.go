package main

import "fmt"

// keepUp is the target on every shape.
var keepUp = target{atLeast(1), atLeast(2)}

// onShape returns a suite that shows what the workload hides.
func onShape(scaled func(rows int) shape) func(*bench) {
	return func(b *bench) {
		d := b.prepare(scaled(b.rows))
		title := fmt.Sprintf("%s (%s rows)", d.title, count(d.rows))
		if !d.partial {
			c := b.newContest(d)
			c.table(title + ": against the peers")
			c.speed("load", c.load(), keepUp)
			c.speed("cut", c.ask("cut", d.cut()), keepUp)
			c.fileSizes(target{})
		}

		b.table(title+": asof alone", "Work", "Time", "Peak memory")
		for _, work := range []task{
			{"load", b.load(d)},
			{"cut", just(d.cut())},
			{"cut as `csv`", just(d.cut("-o", "csv"))},
			{"cut as `table`", just(d.cut("-o", "table"))},
			{"one lookup", just(d.lookup())},
			{"batch", just(d.batch())},
			{"one page", just(d.page())},
			{"one page, sorted without an index", just(d.page(byValue...))},
			{"`history`", just(d.asof("history"))},
			{"`snapshots`", just(d.asof("snapshots"))},
			{"whole `diff`", just(d.pinned(wholeDiff...))},
			{"`blame`", just(d.pinned("blame", d.entity))},
			{"`timeline`", just(d.asof("timeline", d.entity, "-o", "table"))},
			{"aggregate in `sql`", just(d.pinned(aggregate...))},
			{"`export` to Parquet", just(d.asof(toParquet...))},
			{"`extract`", b.extract(d.register)},
			{"`verify`", just(d.asof("verify"))},
			{"one `register`", b.onCopy(d.register, d.registering())},
			{"one `recreate`, before all other points", b.onCopy(d.register, d.recreating())},
			{"`projection set`", b.onCopy(d.register, project)},
			{"`index add`", b.onCopy(d.register, addIndex)},
		} {
			took, memory := b.race(work.job)[0], blank
			if took.memory > 0 {
				memory = took.memory.String()
			}
			b.row(work.name, duration(took.time), memory)
		}
	}
}
