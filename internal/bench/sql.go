package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The queries that are held against DuckDB's.
const (
	totalsByCity  = `SELECT city, count(*) AS entities, sum(value) AS total FROM "default" GROUP BY city ORDER BY city`
	totalsByMonth = `SELECT starts AS month_at, city, sum(value) AS total
		FROM calendar('2021-01', '2021-12', 'month'), default_at(starts) GROUP BY starts, city ORDER BY starts, city`
	// pointInTimeJoin gives the rows of a batch.
	pointInTimeJoin = `SELECT l.entity AS id, l.valid AS valid_at, l.recorded AS recorded_at,
			p._valid_at, p._recorded_at, owner, street, city, postcode, area, value, status
		FROM lookup l LEFT JOIN default_at(l.valid, l.recorded) p ON p._id = l.entity`
)

// withLookupsAsType returns a copy of a register that also has the lookups, as the type "lookup" and in their order.
func (b *bench) withLookupsAsType(r register) register {
	const numberedFile = "numbered.csv"
	lookups, err := os.ReadFile(filepath.Join(r.folder, lookupsFile))
	b.check(err)
	_, rows, _ := bytes.Cut(lookups, []byte("\n"))
	numbered, line := []byte("id,entity,valid,recorded\n"), 0
	for row := range bytes.Lines(rows) {
		line++
		numbered = fmt.Appendf(numbered, "L%09d,%s", line, row)
	}
	b.saveBeside(r, numberedFile, string(numbered))
	scratch := b.copyOf(r)
	b.do(scratch.asof("import", numberedFile, "--type", "lookup", "--valid-at", beforeAll))
	return scratch
}

// growthOfSQL holds what must not read a table once for each row, or the catalog once for each type.
func growthOfSQL(b *bench) {
	large, small := b.prepare(standard(b.rows)), b.prepare(standard(b.rows/10))
	g := b.newGrowth("rows, in SQL", large.register, large.rows, small.register, small.rows)
	g.compare("a correlated subquery", running("sql", `SELECT sum((SELECT count(*) FROM default_history h WHERE h._id = s._id)) FROM "default" s`), atMost(15))
	g.compare("`NOT EXISTS`", running("sql",
		`SELECT count(*) FROM "default" s WHERE NOT EXISTS (SELECT 1 FROM default_history h WHERE h._id = s._id AND h.value > s.value)`), atMost(15))

	b.comparisons("One entity, by a condition")
	id := large.entity
	for _, c := range []struct {
		work string
		args []string
	}{
		{"`sql`", []string{"sql", "SELECT * FROM default_history WHERE _id = '" + id + "'"}},
		{"`history --where`", []string{"history", "--where", "_id=" + id}},
	} {
		b.compare(c.work, just(large.asof(c.args...)), "`history ID`", just(large.asof("history", id)), atMost(3))
	}

	many, few := max(10, b.rows/500), max(1, b.rows/5000)
	g = b.newGrowth("types", b.growByTypes(many), many, b.growByTypes(few), few)
	g.compare("`info`", running("info"), atMost(15))
	g.compare("`sql`", running("sql", "SELECT count(*) FROM type0"), atMost(15))
}

// growByTypes returns a register with one entity in each of some types.
func (b *bench) growByTypes(types int) register {
	r := register{program: b.asof, folder: filepath.Join(b.folder, fmt.Sprint("types-", types)), file: "asof.db"}
	b.check(os.MkdirAll(r.folder, 0o755))
	for i := range types {
		b.do(r.asof(strings.Fields(fmt.Sprintf("register one a=1 b=2 c=3 d=4 e=5 --type type%d", i))...))
	}
	return r
}
