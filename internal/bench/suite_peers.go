package main

import "fmt"

func againstPeers(b *bench) {
	whole := b.newContest(b.prepare(standard(b.rows)))
	whole.table("Against the peers")
	whole.speed("load", whole.load(), target{atLeast(1.5), atLeast(2.5)})
	whole.speed("cut", whole.ask("cut", whole.cut()), target{atLeast(2), atLeast(3)})
	whole.speed("batch", whole.ask("batch", whole.batch()), target{atLeast(1.8), atLeast(3)})

	lookup := whole.ask("lookup", whole.lookup())
	whole.speedAgainst(duckDB, "one lookup", lookup, target{atLeast(3), atLeast(5)})
	whole.judge("one lookup", lookup.cells(), ratioOf(lookup.asof, lookup.peers[sqlite]), "sqlite3's time", target{goal: atMost(1.5)})
	whole.fileSizes(target{atMost(1), atMost(0.67)})

	indexed := b.copyOf(whole.register)
	b.do(indexed.asof(addIndex...))
	page := whole.askOf(whole.peers[:sqlite], "page", indexed.page(byValue...))
	whole.speedAgainst(duckDB, "page by an indexed field", page, target{must: atLeast(10)})

	onlyDuckDB := whole.peers[:sqlite]
	whole.speedAgainst(duckDB, "`sql`: totals by city", whole.askOf(onlyDuckDB, "totals", whole.pinned("sql", totalsByCity)), target{atLeast(1), atLeast(2)})
	whole.speedAgainst(duckDB, "`sql`: those for 12 months", whole.askOf(onlyDuckDB, "months", whole.pinned("sql", totalsByMonth)), target{atLeast(0.15), atLeast(1)})
	join := whole.askOf(onlyDuckDB, "batch", b.withLookupsAsType(whole.register).asof("sql", pointInTimeJoin))
	whole.speedAgainst(duckDB, "`sql`: a point-in-time join", join, target{atLeast(0.3), atLeast(1)})

	export := whole.race(just(whole.asof(toParquet...)), []job{just(whole.peers[duckDB].ask("export"))})
	whole.speedAgainst(duckDB, "`export` to Parquet", export, target{atLeast(0.6), atLeast(1.5)})
	whole.speedAgainst(duckDB, "cut as Parquet", whole.cutAsParquet(), target{atLeast(1), atLeast(2)})

	grown := b.newContest(b.prepare(inCommits(b.rows)))
	commits := fmt.Sprintf(", in %d commits", grown.files)
	grown.speed("load"+commits, grown.load(), target{atLeast(2), atLeast(4)})
	grown.speed("cut"+commits, grown.ask("cut", grown.cut()), target{atLeast(1.6), atLeast(3)})
	grown.speed("batch"+commits, grown.ask("batch", grown.batch()), target{atLeast(1.6), atLeast(3)})
}
