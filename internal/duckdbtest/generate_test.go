//go:build duckdb

package duckdbtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// word stands among numbers, where SQLite would take it for 0 or for the greatest.
const word = "unknown"

// query is the same question in both dialects. DuckDB's has the casts that asof's leaves implied.
type query struct {
	asof, duckDB string
	mayBeRefused bool
}

func same(sql string) query { return query{asof: sql, duckDB: sql} }

// differing puts some parts into a format for each dialect.
func differing(asof, duckDB string, parts ...query) query {
	var ours, theirs []any
	var q query
	for _, part := range parts {
		ours, theirs, q.mayBeRefused = append(ours, part.asof), append(theirs, part.duckDB), q.mayBeRefused || part.mayBeRefused
	}
	q.asof, q.duckDB = fmt.Sprintf(asof, ours...), fmt.Sprintf(duckDB, theirs...)
	return q
}

func compose(format string, parts ...query) query { return differing(format, format, parts...) }

// generator makes rows, and queries in which s is a sale and p a price.
type generator struct {
	*rand.Rand
	hasUntil bool // p has _valid_until
}

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) oneOf(options ...string) query { return same(pick(g, options...)) }

// instant lies within hours of a day on which some zone starts a month or changes its clocks, so that times often coincide.
func (g *generator) instant() time.Time {
	day, _ := time.Parse(time.DateOnly, pick(g, "2024-02-01", "2024-03-10", "2024-03-31", "2024-04-07", "2024-10-27", "2024-11-03", "2025-01-01"))
	return day.Add(time.Duration(pick(g, -660, -330, -120, -60, 0, 0, 30, 70, 240, 300, 330, 370))*time.Minute + pick(g, 0, 0, 0, time.Second/2))
}

func (g *generator) spelledTime() string {
	at := g.instant()
	return pick(g, at.Format(time.DateOnly), at.Format(time.DateOnly), at.Format(time.DateOnly)+" 12:00:00",
		at.Format(time.RFC3339Nano), at.In(time.FixedZone("", -5*3600)).Format(time.RFC3339Nano))
}

func (g *generator) prices() string {
	lines := []string{"id,valid_at,recorded_at,qty,cost,kind,amount"}
	for i := range 60 {
		recorded := time.Date(2024, 1, 1+7*i, 0, 0, 0, 0, time.UTC)
		lines = append(lines, fmt.Sprintf("%d,%s,%s,%s,%.2f,%s,%s", 1+g.IntN(12), g.instant().Format(time.RFC3339Nano), recorded.Format(time.RFC3339),
			pick(g, "", "1", "2", "3", "10"), float64(i)/4, pick(g, "a", "b", "c", ""), pick(g, "900", "2000", "3", "-1.5", "", word)))
	}
	return strings.Join(lines, "\n") + "\n"
}

func (g *generator) sales() string {
	lines := []string{"id,sku,due,n"}
	for i := range 25 {
		lines = append(lines, fmt.Sprintf("s%d,%s,%s,%d", i, pick(g, "1", "2", "3", "7", "10", "12", "99", "GUEST", ""), g.spelledTime(), g.IntN(12)))
	}
	return strings.Join(lines, "\n") + "\n"
}

func (g *generator) timeLiteral() query {
	return differing("'%s'", "TIMESTAMPTZ '%s'", same(g.spelledTime()))
}

// timeOrText is what asof takes as a time only beside one.
func (g *generator) timeOrText(depth int) query {
	switch g.IntN(4) {
	case 0:
		return g.timeLiteral()
	case 1:
		return query{asof: "s.due", duckDB: "s.due::TIMESTAMPTZ"}
	}
	return g.time(depth)
}

func (g *generator) time(depth int) query {
	if depth <= 0 {
		if g.hasUntil {
			return g.oneOf("p._valid_at", "p._valid_until")
		}
		return same("p._valid_at")
	}
	t := g.time(depth - 1)
	switch g.IntN(9) {
	case 0:
		return compose("coalesce(%s, %s)", t, g.timeOrText(depth-1))
	case 1:
		return compose("CASE WHEN %s THEN %s ELSE %s END", g.condition(depth-1), g.timeOrText(depth-1), t)
	case 2:
		return differing("max(%[1]s, %[2]s)", "CASE WHEN %[1]s > %[2]s THEN %[1]s WHEN %[1]s <= %[2]s THEN %[2]s END", t, g.timeOrText(depth-1))
	case 3:
		return compose("date_trunc(%s, %s)", g.oneOf("'day'", "'week'", "'month'", "'quarter'", "'year'"), g.timeOrText(depth-1))
	case 4:
		return differing("date(%s, '+%s days')", "((%s)::DATE + %s)::TIMESTAMPTZ", g.timeOrText(depth-1), g.oneOf("0", "1", "21"))
	case 5:
		return compose("(SELECT %s(h._valid_at) FROM price_history h WHERE h._id = p._id)", g.oneOf("min", "max"))
	case 6:
		return compose("nullif(%s, %s)", t, g.timeOrText(depth-1))
	}
	return t
}

func (g *generator) number(depth int) query {
	if depth <= 0 {
		return g.oneOf("p.qty", "p.cost", "s.n", "2")
	}
	switch g.IntN(10) {
	case 0:
		return compose("(%s %s %s)", g.number(depth-1), g.oneOf("+", "-", "*"), g.number(depth-1))
	case 1:
		return compose("CASE WHEN %s THEN %s ELSE 0 END", g.condition(depth-1), g.number(depth-1))
	case 2:
		return differing("CAST(strftime(%s, %s) AS INTEGER)", "CAST(strftime(%[2]s, %[1]s) AS INTEGER)", g.oneOf("'%m'", "'%d'", "'%H'", "'%j'"), g.timeOrText(depth-1))
	case 3:
		return differing("(unixepoch(%s) %% 86400)", "(floor(epoch(%s)) %% 86400)", g.timeOrText(depth-1))
	case 4:
		return query{asof: "try_number(p.amount)", duckDB: "TRY_CAST(p.amount AS DOUBLE)"}
	case 5:
		return query{"(p.amount * 1)", "TRY_CAST(p.amount AS DOUBLE)", true}
	case 6:
		return query{asof: "(p._id + 0)", duckDB: "p._id::INTEGER"}
	}
	return g.number(0)
}

func (g *generator) comparison(a, b query) query {
	if g.IntN(2) == 0 {
		a, b = b, a
	}
	return compose("(%s %s %s)", a, g.oneOf("=", "<>", "<", "<=", "<=", ">", ">=", ">=", "IS DISTINCT FROM"), b)
}

func (g *generator) condition(depth int) query {
	switch choice := g.IntN(12); {
	case choice == 0 && depth > 0:
		return compose("(%s %s %s)", g.condition(depth-1), g.oneOf("AND", "OR", "OR NOT"), g.condition(depth-1))
	case choice == 1:
		return compose("(%s BETWEEN %s AND %s)", g.time(depth-1), g.timeOrText(depth-1), g.timeOrText(depth-1))
	case choice == 2:
		return compose("(%s %s (%s, %s))", g.time(depth-1), g.oneOf("IN", "NOT IN"), g.timeLiteral(), g.timeOrText(depth-1))
	case choice == 3:
		return differing("(p.amount %s %s)", "(TRY_CAST(p.amount AS DOUBLE) %s %s)", g.oneOf("<", ">", ">="), g.oneOf("1000", "3", "s.n"))
	case choice == 4:
		return compose("(s.sku %s (SELECT _id FROM price_history WHERE qty > %s))", g.oneOf("IN", "NOT IN"), g.oneOf("1", "2", "3"))
	case choice == 5:
		return compose("%s (SELECT 1 FROM price_history h WHERE h._id = s.sku AND %s)", g.oneOf("EXISTS", "NOT EXISTS"), g.comparison(same("h._valid_at"), g.timeOrText(0)))
	case choice == 6:
		return g.comparison(g.number(depth-1), g.number(depth-1))
	case choice == 7:
		return pick(g, same("(p._id = '3')"), same("(p._id IN ('1', '7', '10'))"), query{asof: "(p._id = 2)", duckDB: "(p._id = '2')"}, same("(p.kind <> 'a')"))
	}
	return g.comparison(g.time(depth), g.timeOrText(depth))
}

func (g *generator) from() query {
	g.hasUntil = false
	on := pick(g, same("p._id = s.sku"), same("s.sku = p._id"), query{asof: "p._id = s.n", duckDB: "p._id::INTEGER = s.n"}, same("p.qty = s.n"))
	join := g.oneOf("JOIN", "LEFT JOIN")
	switch g.IntN(5) {
	case 0:
		return differing("sale s %s price_at(s.due, %s) p ON %s", "sale s %s price_at(s.due::TIMESTAMPTZ, %s) p ON %s", join, g.timeLiteral(), on)
	case 1:
		return compose("sale s %s price_at(%s, %s) p ON %s", join, g.timeLiteral(), g.timeLiteral(), on)
	case 2:
		return differing("calendar('2024-02', '2024-11', 'quarter') c CROSS JOIN price_at(c.ends, c.ends) p JOIN sale s ON %s",
			`(SELECT q + INTERVAL 3 MONTH - INTERVAL 1 MICROSECOND AS ends FROM generate_series(TIMESTAMPTZ '2024-01-01', TIMESTAMPTZ '2024-11-01', INTERVAL 3 MONTH) g(q)) c
			CROSS JOIN price_at(c.ends, c.ends) p JOIN sale s ON %s`, on)
	}
	g.hasUntil = true
	if g.IntN(4) == 0 {
		on = query{asof: "p._valid_at = s.due", duckDB: "p._valid_at = s.due::TIMESTAMPTZ"}
	}
	return compose("sale s %s %s p ON %s", pick(g, join, join, same("FULL JOIN")), g.oneOf("price_history", "(SELECT DISTINCT * FROM price_history)"), on)
}

// shown turns a time into a number, as the two print times differently.
func shown(t query) query { return differing("unixepoch(%s, 'subsec')", "round(epoch(%s), 3)", t) }

func (g *generator) aggregate() query {
	switch g.IntN(8) {
	case 0:
		return shown(compose("%s(%s)", g.oneOf("min", "max"), g.time(2)))
	case 1:
		return compose("count(DISTINCT %s)", g.time(2))
	case 2:
		return compose("count(*) FILTER (WHERE %s)", g.condition(1))
	case 3:
		return compose("round(%s(%s), 5)", g.oneOf("median", "stddev", "variance", "stddev_pop"), g.number(1))
	case 4:
		return query{"avg(p.amount)", "avg(TRY_CAST(p.amount AS DOUBLE))", true}
	}
	return compose("%s(%s)", g.oneOf("sum", "avg", "count", "max"), g.number(g.IntN(3)))
}

func (g *generator) query() query {
	body := compose("FROM %s WHERE %s", g.from(), g.condition(2))
	switch g.IntN(6) {
	case 0:
		return compose("SELECT s._id, p._id, %s, %s, %s %s", shown(g.time(2)), g.number(2), g.condition(2), body)
	case 1:
		window := compose("(PARTITION BY %s ORDER BY %s %s NULLS LAST)", g.oneOf("p.kind", "s.sku"), g.time(2), g.oneOf("ASC", "DESC"))
		return compose("SELECT s._id, rank() OVER w, sum(%s) OVER w, %s %s WINDOW w AS %s", g.number(1), shown(compose("max(%s) OVER w", g.time(1))), body, window)
	case 2:
		return compose("SELECT count(*), %s FROM (SELECT %s AS t %s) GROUP BY t HAVING %s", shown(same("t")), g.time(2), body, g.comparison(same("t"), g.timeLiteral()))
	case 3:
		return compose("SELECT 0, %s FROM (SELECT %s AS t %s %s SELECT %s FROM sale s)",
			shown(same("t")), g.time(1), body, g.oneOf("UNION", "EXCEPT", "INTERSECT"), query{asof: "s.due", duckDB: "s.due::TIMESTAMPTZ"})
	}
	key := pick(g, same("p.kind"), same("s.sku"), differing("date(%s)", "(%s)::DATE", g.time(1)))
	return compose("SELECT %s, count(*), %s, %s %s GROUP BY 1", key, g.aggregate(), g.aggregate(), body)
}
