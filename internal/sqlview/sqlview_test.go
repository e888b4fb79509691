package sqlview_test

import (
	"strings"
	"testing"

	"asof/internal/asoftest"
)

func TestMain(m *testing.M) { asoftest.Main(m) }

// register is a test's register, with flags for each query.
type register struct {
	*asoftest.Register
	t     *testing.T
	flags []string
}

func newRegister(t *testing.T) register {
	t.Helper()
	t.Parallel()
	return register{Register: asoftest.NewRegister(t), t: t}
}

func (r register) with(flags ...string) register {
	r.flags = flags
	return r
}

// load imports lines, which | separates, into a type.
func (r register) load(typeName, lines string, flags ...string) {
	r.t.Helper()
	args := append([]string{"import", "-", "--type", typeName}, flags...)
	if result := r.Pipe(strings.ReplaceAll(lines, "|", "\n")+"\n", args...); result.Status != 0 {
		r.t.Fatal(result.Stderr)
	}
}

func (r register) sql(query string, flags ...string) asoftest.Result {
	return r.Run(append(append([]string{"sql", query, "-q", "--raw"}, flags...), r.flags...)...)
}

// gives requires the rows of a query, which | separates. A date stands for its midnight in UTC.
func (r register) gives(query, want string) {
	r.t.Helper()
	result := r.sql(query, "-o", "csv")
	_, rows, _ := strings.Cut(result.Stdout, "\n")
	got := strings.NewReplacer("\n", "|", "T00:00:00Z", "").Replace(strings.TrimSuffix(rows, "\n"))
	if result.Status != 0 || got != want {
		r.t.Errorf("%s\n got: %s%s\nwant: %s", query, got, result.Stderr, want)
	}
}

// prints requires the JSON lines of a query, which show names and kinds too.
func (r register) prints(query, want string) {
	r.t.Helper()
	result := r.sql(query, "-o", "jsonl")
	if got := strings.TrimSpace(result.Stdout); got != want {
		r.t.Errorf("%s\n got: %s%s\nwant: %s", query, got, result.Stderr, want)
	}
}

// refuses requires that a query is refused as invalid, with some words in the reason.
func (r register) refuses(query, reason string) {
	r.t.Helper()
	if result := r.sql(query, "-o", "csv"); result.Status != 2 || !strings.Contains(result.Stderr, reason) {
		r.t.Errorf("%s\n got status %d: %s%s\nwant a refusal with: %s", query, result.Status, result.Stdout, result.Stderr, reason)
	}
}

func TestNamesAreSQLites(t *testing.T) {
	r := newRegister(t)
	r.load("t", `{"id":"a","N":1,"ok":true,"tags":["x",2]}`, "--valid-at", "2024", "--recorded-at", "2024")
	r.prints(`SELECT n, (n), t.n, n  +  1, n AS "a b", ok, tags, (SELECT ok) FROM t`,
		`{"N":1,"N_2":1,"N_3":1,"n  +  1":2,"a b":1,"ok":true,"tags":["x",2],"(SELECT ok)":true}`)
	r.prints(`SELECT * FROM (SELECT n, n, n * 2, ok FROM t)`, `{"n":1,"n:1":1,"n * 2":2,"ok":true}`)
	r.prints(`WITH w(a, b) AS (VALUES (1, 'x')) SELECT *, (SELECT column1 FROM (VALUES (3))) AS c FROM w`, `{"a":1,"b":"x","c":3}`)
	r.prints(`SELECT a.n, x.* FROM t a JOIN (SELECT _id, 2 AS m FROM t) x USING (_id)`, `{"N":1,"_id":"a","m":2}`)
	r.gives(`SELECT * FROM t WHERE _seq > 0 AND rowid = 1 AND 0`, "")
	r.gives(`SELECT key, value FROM t, json_each(tags)`, "0,x|1,2")
	r.gives(`SELECT n + 1 AS m FROM t WHERE m = 2 GROUP BY m HAVING (SELECT m) = 2 ORDER BY -m`, "2")
	r.gives(`SELECT 2 AS n FROM t WHERE n = 1`, "2")
	r.refuses(`SELECT n FROM t a, t b`, "ambiguous")
	r.refuses(`SELECT "a" FROM t`, "single quotes")
	r.refuses(`SELECT x.n FROM t`, `named here are "t"`)
	r.refuses(`SELECT n FROM t ORDER BY 2`, "no column number 2")
	r.refuses(`SELECT 1, 2 UNION SELECT 1`, "same number of columns")
	r.refuses(`SELECT 1 UNION SELECT 1, 2`, "same number of columns")
	r.refuses(`WITH t AS (SELECT * FROM t) SELECT * FROM t`, "circular")
	r.refuses(`SELECT count(*) AS c FROM t WHERE c > 0`, "aggregate")
	r.refuses(`SELECT ?`, "cannot stand")
	r.refuses(`SELECT *`, "no table")
}

func TestJoinsAndCompounds(t *testing.T) {
	r := newRegister(t)
	r.load("a", "id,k,x|a1,1,10|a2,2,20", "--valid-at", "2024")
	r.load("b", "id,k,y|b2,2,200|b3,3,300", "--valid-at", "2024")
	r.gives(`SELECT k, x, y FROM a FULL JOIN b USING (k) ORDER BY k`, "1,10,|2,20,200|3,,300")
	r.gives(`SELECT k, a.k FROM a RIGHT JOIN b USING (k) ORDER BY 1`, "2,2|3,")
	r.gives(`SELECT a._id, b._id FROM a RIGHT JOIN b ON a.k = b.k AND b._id = 'b2' ORDER BY 2`, "a2,b2|,b3")
	r.gives(`SELECT a._id, b._id FROM a LEFT JOIN b ON a.k = b.k AND a._id = 'a2'`, "a1,|a2,b2")
	r.gives(`SELECT a._id, c.x FROM a LEFT JOIN (b JOIN a c ON c.k = b.k) ON b.k = a.k`, "a1,|a2,20")
	r.gives(`SELECT j.y FROM (a JOIN b USING (k)) j`, "200")
	r.gives(`SELECT x FROM a WHERE _id = 'a1' OR k = 2`, "10|20")
	r.gives(`SELECT x FROM a WHERE _id NOT IN ('a1')`, "20")
	r.gives(`SELECT x, (SELECT count(*) FROM b WHERE a._id = 'a1') FROM a`, "10,2|20,0")
	r.gives(`SELECT x FROM a UNION ALL SELECT y FROM b ORDER BY y DESC LIMIT 2 OFFSET 1`, "200|20")
	r.gives(`SELECT a.x + 1 FROM a UNION SELECT 0 ORDER BY a.x + 1`, "0|11|21")
	r.gives(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT sum(i), 2 IN n FROM n`, "6,1")
	r.gives(`SELECT (k, x) < (2, 0), (k, x) IN (SELECT k, y / 10 FROM b), (k, x) IN (VALUES (1, 10)) FROM a`, "1,0,1|0,1,0")
	r.gives(`SELECT sum(x) OVER w, rank() OVER (w) FROM a WINDOW w AS (ORDER BY k DESC) ORDER BY k`, "30,2|20,1")
	r.gives(`SELECT NULL IS DISTINCT FROM 1, 1 IS NOT DISTINCT FROM 1, 2 IS TRUE, 1 NOTNULL, 'a' NOT LIKE 'A', -9223372036854775808`, "1,1,1,1,0,-9223372036854775808")
}

func TestTypesKeepTheirNames(t *testing.T) {
	r := newRegister(t)
	for _, name := range []string{"calendar", "price", "price_at", "price_releases"} {
		r.load(name, "id,name|a,"+name, "--valid-at", "2024")
	}
	r.gives(`SELECT a.name, b.name, c.name FROM calendar a, price_at b, price_releases c`, "calendar,price_at,price_releases")
	r.gives(`SELECT name FROM calendar('2024', '2024', 'year'), price_at(ends)`, "price")
}

func TestSandbox(t *testing.T) {
	r := newRegister(t)
	r.load("t", "id,word,tz,subsec|a,NOW,utc,subsec", "--valid-at", "2024")
	for _, clock := range []string{"datetime(word)", "date('n' || 'ow')", "date()", "strftime('%Y')", "current_date", "unixepoch(' now')", "timediff(word, '2024')"} {
		r.refuses("SELECT "+clock+" FROM t", "clock")
	}
	r.refuses(`SELECT date(subsec) FROM t`, "not a time")
	r.refuses(`SELECT "date"(CAST('now' AS BLOB))`, "not a time")
	r.refuses(`SELECT datetime(_valid_at, tz) FROM t`, "time zone")
	r.refuses(`SELECT datetime(_valid_at, '+1 day', 'Local' || 'Time') FROM t`, "time zone")
	r.refuses(`SELECT * FROM t_at('now')`, "not a time")
	r.refuses(`SELECT random()`, "not allowed")
	r.refuses(`SELECT asof_unrank('', 0)`, "no such function")
	for _, table := range []string{"sqlite_master", "pragma_database_list", "pragma_table_info('t')", "dbstat", "v1", "temp.t"} {
		r.refuses("SELECT * FROM "+table, "no such table")
	}
	r.refuses(`EXPLAIN SELECT 1`, "not allowed")
	r.gives(`SELECT date(_valid_at), 'random()' FROM t WHERE tz IN ('utc', 'now', 'localtime')`, "2024-01-01,random()")
}
