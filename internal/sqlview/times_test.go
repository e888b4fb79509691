package sqlview_test

import (
	"fmt"
	"testing"
)

func TestTimesCompareAsTimes(t *testing.T) {
	r := newRegister(t)
	r.load("t", "id,valid_at,r|a,2024-01-01,1|a,2024-02-01,2")
	r.load("ev", "id,day,year|x,2024-02-01,2024", "--valid-at", "2024")
	for _, condition := range []string{
		`_valid_at <= '2024-02-01' AND coalesce(_valid_until, '9999') > '2024-02-01'`,
		`day >= _valid_at AND (_valid_until IS NULL OR day < _valid_until)`,
		`day = _valid_at`, `_valid_at IS day`, `_valid_at IN ('2024-02', '2025')`, `day IN (SELECT _valid_at)`,
		`day BETWEEN _valid_at AND ifnull(_valid_until, 'forever') AND day IS NOT _valid_until`,
		`CASE WHEN r > 0 THEN _valid_at END = '2024-02-01T01:00+01:00'`, `CASE _valid_at WHEN '2024-02' THEN 1 END`,
		`max(_valid_at, '2023') = day`, `min(_valid_at, '2024-02-01') >= '2024-02-01 00:00:00'`, `nullif(_valid_at, '2024') NOTNULL`,
		`(SELECT max(_valid_at) FROM t_history) <= _valid_at`, `datetime(_valid_at) = day`, `_valid_at > 'end of 2024-01'`,
		`_valid_at > year`, `(_valid_at, r) >= (day, 0)`, `CAST(_valid_at AS TEXT) = day`,
	} {
		r.gives("SELECT r FROM (SELECT day, year FROM ev), t_history WHERE "+condition, "2")
	}
	r.gives(`SELECT _id FROM t_history GROUP BY 1 HAVING max(_valid_at) <= '2024-02-01'`, "a")
	r.gives(`SELECT r FROM (SELECT r, lag(_valid_at) OVER (ORDER BY r) AS before FROM t_history) WHERE before <= '2024-01-01'`, "2")
	r.gives(`SELECT _valid_at FROM t_history EXCEPT SELECT day FROM ev`, "2024-01-01")
	r.gives(`SELECT coalesce(_valid_until, 'open'), substr(max(_valid_at), 1, 7) FROM t_history GROUP BY r`, "2024-02-01,2024-01|open,2024-02")
	r.gives(`SELECT day = '2024-02-01T00:00Z', day > '2024-01-31T23:30-05:00', day < '2024-02-01 00:01' FROM ev`, "1,0,1")

	r.refuses(`SELECT * FROM t WHERE _valid_at < '31-12-2020'`, "31-12-2020")
	r.refuses(`SELECT * FROM t WHERE '3 days ago' < _valid_at`, "3 days ago")
	r.refuses(`SELECT * FROM t WHERE _valid_at = _id`, `"a" is not a time`)
	r.refuses(`SELECT * FROM t WHERE _valid_at > 2024-01-01`, "in quotes")
	r.refuses(`SELECT * FROM t WHERE _valid_at > 1700000000`, "not a time")
	r.refuses(`SELECT * FROM (SELECT '31-12-2020' AS day) WHERE day > '2024-01-01'`, "31-12-2020")
	r.refuses(`SELECT * FROM ev WHERE day > '1/3/2024'`, "1/3/2024")
	r.refuses(`SELECT * FROM ev WHERE day = 2024-02-01`, "in quotes")
	r.refuses(`SELECT * FROM ev WHERE day > 5`, `"5" is not a time`)
	r.gives(`SELECT day > 2023, 2025 < day, day > '1/3/2024' COLLATE BINARY FROM ev`, "1,0,1")
	r.refuses(`SELECT _valid_until - _valid_at FROM t_history`, "julianday")
	r.refuses(`SELECT avg(_valid_at) FROM t`, "no number")
	r.refuses(`SELECT CAST(day AS DATE) FROM ev`, "no type DATE")
	r.refuses(`SELECT count(*) OVER (ORDER BY _valid_at RANGE 7 PRECEDING) FROM t`, "no number")
}

// In these rows, text sorts the other way: a has a fraction, and c comes after the clock was put back.
func TestTimesSortAsTimes(t *testing.T) {
	r := newRegister(t).with("--tz", "Europe/Amsterdam")
	r.load("t", "id,valid_at|b,2024-10-27T00:30:00Z|a,2024-10-27T00:30:00.5Z|c,2024-10-27T01:10:00Z")
	r.gives(`SELECT _id FROM t ORDER BY coalesce(_valid_at, '9999')`, "b|a|c")
	r.gives(`SELECT _id, row_number() OVER (ORDER BY iif(1, _valid_at, NULL)) FROM t ORDER BY 1`, "a,2|b,1|c,3")
	r.gives(`SELECT _id, max(coalesce(_valid_at, '2000')) FROM t`, "c,2024-10-27T02:10:00+01:00")
	r.gives(`SELECT _id FROM (SELECT _id, +_valid_at AS v FROM t UNION ALL SELECT 'd', date_trunc('day', '2024-10-27') ORDER BY v)`, "d|b|a|c")
}

func TestDatesInDataSortAsTheyCompare(t *testing.T) {
	r := newRegister(t).with("--tz", "Europe/Amsterdam")
	r.load("t", "id,at|c,2024-03-01T23:30-05:00|b,2024-03-02T00:30:00.5Z|a,2024-03-02T00:30:00Z|z,2024-03-02", "--valid-at", "2024")
	r.load("mixed", "id,at|n,5", "--valid-at", "2024")
	r.load("mixed", "id,at|c,2024-03-01T23:30-05:00|a,2024-03-02T00:30:00Z", "--valid-at", "2024")
	for _, order := range []string{"at", "at || ''", "json_object('t', at) ->> 't'"} {
		r.gives("SELECT _id FROM t ORDER BY "+order, "z|a|b|c")
		r.gives("SELECT _id FROM (SELECT _id, max("+order+") FROM t)", "c")
	}
	r.gives(`SELECT _id FROM t ORDER BY at COLLATE BINARY`, "c|z|b|a")
	r.gives(`SELECT _id FROM (SELECT _id, at COLLATE BINARY AS at FROM t) ORDER BY at`, "c|z|b|a")
	r.gives(`SELECT _id FROM (SELECT _id, at FROM t UNION SELECT 'w', 'unknown' ORDER BY at DESC)`, "w|c|b|a|z")
	r.gives(`SELECT _id, rank() OVER (ORDER BY at) FROM t ORDER BY 1`, "a,2|b,3|c,4|z,1")
	r.gives(`SELECT min(at), max(at), max(at COLLATE BINARY) FROM t`, "2024-03-02,2024-03-01T23:30-05:00,2024-03-02T00:30:00Z")
	r.gives(`SELECT count(*) FROM t WHERE at > (SELECT max(at) FROM t)`, "0")
	r.gives(`SELECT _id FROM mixed ORDER BY at`, "n|a|c")
	r.gives(`SELECT max(at) FROM mixed WHERE _id <> 'n'`, "2024-03-01T23:30-05:00")
	r.gives(`SELECT '2024-03-01 09:30:00.123456001' < '2024-03-01 09:30:00.123456789'`, "1")

	r.load("tied", "id,at|a,2024-03-01T10:00+01:00|b,2024-03-01T09:00Z", "--valid-at", "2024")
	r.gives(`SELECT _id, rank() OVER (ORDER BY at) FROM tied ORDER BY at, _id`, "a,1|b,1")
	r.gives(`SELECT at FROM tied UNION SELECT at FROM tied ORDER BY 1, 1 COLLATE BINARY`, "2024-03-01T09:00Z|2024-03-01T10:00+01:00")

	// Other text sorts as text.
	r.gives(`SELECT max('9', '10'), min('a', 'B' COLLATE NOCASE), min('', 'a') = ''`, "9,a,1")
	r.gives(`SELECT hex(v) FROM (SELECT char(97, 0, 98) AS v UNION ALL SELECT char(97, 0, 97) UNION ALL SELECT 'a') ORDER BY v`, "61|610061|610062")
	r.gives(`SELECT hex(max(char(97, 0, 98), char(97, 0, 97)))`, "610062")
}

func TestDatesAtTheEdgesOfAZone(t *testing.T) {
	east := newRegister(t).with("--tz", "Europe/Amsterdam")
	east.load("t", "id,at|twice,2024-10-27 02:30:00|last,9999-12-31T23:59:59Z|first,0001-01-01|open,-infinity", "--valid-at", "2024")
	east.gives(`SELECT _id FROM t WHERE at > '2024-10-27T00:00:00Z'`, "last|twice")
	east.gives(`SELECT '2024-10-26T23:00-08:00' >= '2024-10-27 02:30'`, "1")
	east.refuses(`SELECT _id FROM t WHERE at > '2024-10-27T01:00:00Z'`, "came twice")
	east.gives(`SELECT date(at), date(at) > '2025-01-01' FROM t WHERE _id = 'last'`, "9999-12-31,1")
	east.gives(`SELECT at < _valid_at FROM t WHERE _id IN ('first', 'open')`, "1|1")
	west := east.with("--tz", "America/New_York")
	west.load("w", "id,at|last,9999-12-31 23:59:59", "--valid-at", "2024")
	west.gives(`SELECT at > _valid_at, try_time(at) NOTNULL, unixepoch(at) > 0, substr(date(at), 1, 4) FROM w`, "1,1,1,9999")
}

func TestDateFunctionsWorkInTheZone(t *testing.T) {
	r := newRegister(t).with("--tz", "Europe/Amsterdam")
	r.load("t", "id,valid_at|a,2024-03-30T23:00:00Z")
	for call, want := range map[string]string{
		`date(_valid_at)`: "2024-03-31",
		`strftime('%Y-%m-%d %H %s %%s', _valid_at)`:                 "2024-03-31 00 1711839600 %s",
		`time(_valid_at, '+1 day')`:                                 "00:00:00",
		`datetime(_valid_at, '+24 hours')`:                          "2024-04-01 01:00:00",
		`date(_valid_at, 'start of month', '+' || 1 || ' month')`:   "2024-04-01",
		`date('2024-01-31', '+1 month', 'floor')`:                   "2024-02-29",
		`unixepoch(_valid_at) - unixepoch('2024-03-31')`:            "0",
		`unixepoch(_valid_at, '+1 day') - unixepoch(_valid_at)`:     "82800",
		`julianday('2024-04-01') - julianday(_valid_at)`:            "1",
		`datetime(1711839600, 'unixepoch')`:                         "2024-03-31 00:00:00",
		`datetime(julianday(_valid_at))`:                            "2024-03-31 00:00:00",
		`datetime('2024-03-31 02:30')`:                              "2024-03-31 02:30:00",
		`datetime('end of 2024-02', 'subsec')`:                      "2024-02-29 23:59:59.999",
		`time('12:30', '+45 minutes')`:                              "13:15:00",
		`date('2024-03') || date(2024) || ifnull(date(NULL), '')`:   "2024-03-012024-01-01",
		`timediff('2024-04-01', _valid_at)`:                         "+0000-00-01 00:00:00.000",
		`date_trunc('quarter', _valid_at)`:                          "2024-01-01T00:00:00+01:00",
		`date_trunc('week', _valid_at)`:                             "2024-03-25T00:00:00+01:00",
		`date_trunc('hour', '2024-10-27T01:10Z')`:                   "2024-10-27T02:00:00+01:00",
		`try_time('2024-07') || ifnull(try_time('31-12-2020'), '')`: "2024-07-01T00:00:00+02:00",
	} {
		r.gives("SELECT "+call+" FROM t", want)
	}
	r.refuses(`SELECT unixepoch('2024-10-27 02:30')`, "came twice")
	r.refuses(`SELECT date('2024-02-30')`, "2024-02-30")
	r.refuses(`SELECT date(1711839600)`, "unixepoch")
	r.refuses(`SELECT date('2024-01-01', '+1 fortnight')`, "fortnight")
	r.refuses(`SELECT strftime('%B', '2024-01-01')`, "%B")
	r.refuses(`SELECT date_trunc('eon', '2024')`, "eon")
}

func TestEndsAreNotTakenForStates(t *testing.T) {
	r := newRegister(t)
	r.load("t", "id,valid_at,op|a,2024-01,set|b,2024-01,set|b,2024-02,del", "--end-when", "op=del")
	const inMarch = ` _valid_at <= '2024-03' AND (_valid_until IS NULL OR _valid_until > '2024-03')`
	r.refuses(`SELECT count(*) FROM t_history WHERE`+inMarch, "NOT _ended")
	r.refuses(`SELECT count(*) FROM (SELECT * FROM t_history) WHERE`+inMarch, "t_at")
	r.refuses(`WITH h AS (SELECT _id, _valid_until AS u FROM t_history) SELECT _id, '_ended' FROM h WHERE u IS NULL`, "_ended")
	r.refuses(`SELECT count(_valid_until) FROM t_history`, "_ended")
	r.gives(`SELECT count(*) FROM t_history WHERE NOT _ended AND`+inMarch, "1")
	r.gives(`SELECT count(*) FROM (SELECT * FROM t_history) WHERE NOT _ended AND`+inMarch, "1")
	r.gives(`SELECT count(*) FROM t_history WHERE _id = 'a' AND`+inMarch, "1")
	r.gives(`SELECT count(*) FROM t_history`, "3")
	r.refuses(`SELECT _valid_until FROM t_revisions`, "t_at(valid, recorded)")
}

func TestCalendar(t *testing.T) {
	r := newRegister(t)
	r.load("t", "id|a", "--valid-at", "2024")
	r.gives(`SELECT starts, ends FROM calendar('2024-01-15', '2024-02', 'month')`, "2024-01-01,2024-01-31T23:59:59.999999Z|2024-02-01,2024-02-29T23:59:59.999999Z")
	r.gives(`SELECT date(starts) FROM calendar('2024-01-03', '2024-01-08', 'Week')`, "2024-01-01|2024-01-08")
	r.gives(`SELECT count(*) FROM calendar(2023, 2024, 'year') y, calendar(y.starts, y.ends, 'day')`, "731")
	r.gives(`SELECT count(*) FROM calendar('9999', 'forever', 'quarter')`, "4")
	r.gives(`SELECT * FROM calendar('2025', '2024', 'day')`, "")
	r.with("--tz", "America/New_York").gives(`SELECT * FROM calendar('2024-03-11T03:00Z', '2024-03-10 23:00', 'day')`, "2024-03-10T00:00:00-05:00,2024-03-10T23:59:59.999999-04:00")
	r.refuses(`SELECT * FROM calendar('2024', '2025', 'fortnight')`, "the steps are")
	r.refuses(`SELECT * FROM calendar('2024', '2025')`, "calendar(from, to, step)")
}

func TestStatesAtManyTimes(t *testing.T) {
	r := newRegister(t)
	r.load("t", "id,valid_at,recorded_at,amt,code|a,2024-01-01,2024-01-01,100,7|b,2024-01-01,2024-01-01,10,8|a,2024-01-20,2024-02-10,150,8")
	const months = `SELECT date(ends), (SELECT sum(amt) FROM t_at(ends, ends)), (SELECT sum(amt) FROM t_at(ends)) FROM calendar('2023-12', '2024-02', 'month')`
	r.gives(months, "2023-12-31,,|2024-01-31,110,160|2024-02-29,160,160")
	r.with("--recorded-at", "2024-02-01").gives(months, "2023-12-31,,|2024-01-31,110,110|2024-02-29,110,110")
	r.with("--valid-at", "2020").gives(`SELECT sum(amt) FROM t_at('2025')`, "160")
	r.gives(`SELECT _id, b.amt - a.amt FROM t_at('2024-01-10') a JOIN t_at('2024-02') b USING (_id)`, "a,50|b,0")

	r.load("sale", "id,sku,code,day|o1,a,8,2024-01-19|o2,a,8,2024-01-20|o3,c,7,2024-03-01|o4,a,7,|o5,b,7,2024-01-02", "--valid-at", "2024")
	r.gives(`SELECT s._id, p.amt FROM sale s LEFT JOIN t_at(s.day) p ON p._id = s.sku`, "o1,100|o2,150|o3,|o4,|o5,10")
	r.gives(`SELECT s._id, p._id FROM sale s, t_at(day) p WHERE p.code = s.code`, "o1,b|o2,a|o2,b|o5,a")
	r.gives(`SELECT s._id, p._id FROM sale s JOIN t_at(day) p ON p.code = s.code AND s.sku = p._id`, "o2,a")
	r.gives(`SELECT (SELECT amt FROM t_at(day) WHERE _id = sku) FROM sale WHERE day IS NOT NULL AND sku <> 'c'`, "100|150|10")
	r.gives(`SELECT count(*) FROM calendar('2024-01', '2024-02', 'month'), t_at(ends) p JOIN sale s ON s.sku = p._id`, "8")
	r.gives(`SELECT s._id, p.amt FROM sale s JOIN t_at(s.day, '2024-02-01') p ON p._id = 'a'`, "o1,100|o2,100|o3,100|o5,100")
	r.refuses(`SELECT * FROM sale s, t_at(s.sku)`, `"a" is not a time`)
	r.refuses(`SELECT * FROM sale s FULL JOIN t_at(s.day) p ON p._id = s.sku`, "RIGHT or FULL")
	r.refuses(`SELECT * FROM t_at`, "t_at(valid)")
	r.refuses(`SELECT * FROM t_at(2024-01-31)`, "in quotes")
	r.refuses(`SELECT * FROM t('2024')`, "t_at(valid)")
}

// Enough entities for several blocks, so that a query leaves some unread, and asks both the store and its preloaded copy.
func TestManyEntities(t *testing.T) {
	r := newRegister(t)
	const entities = 20_000
	lines := []byte("id,valid_at,n")
	for i := range entities {
		lines = fmt.Appendf(lines, "|%d,2024-01,999999999999999|%[1]d,2024-02,%[1]d", i)
	}
	r.load("t", string(lines))
	r.gives(`SELECT _id FROM t LIMIT 1`, "0")
	r.gives(`SELECT count(*), sum(p.n) FROM t JOIN t_at(t._valid_at) p ON p._id = t.n`, "20000,199990000")
	r.gives(`SELECT count(*), avg(n) FROM calendar('2024-01', '2024-03', 'month'), t_at(ends) GROUP BY ends`, "20000,999999999999999|20000,9999.5|20000,9999.5")
	r.refuses(`SELECT sum(n) FROM t_at('2024-01')`, "integer overflow")
}

// Such a join reads the questions ahead, and then only the snapshots that answer them.
func TestPointInTimeJoinAroundEnds(t *testing.T) {
	r := newRegister(t)
	r.load("t", "id,valid_at,n|07,2024-01,1|07,2024-02,gone|07,2024-03,3|07,2024-04,4|8,2024-01,8", "--end-when", "n=gone")
	r.load("ask", "id,who,day|a,8,2024-01-05|b,7,2024-01-05|c,7,2024-02-05|d,7,soon|e,7,2024-04-05|f,9,2024-04-05|g,7,2023-01-01", "--valid-at", "2024")
	const join = `SELECT ask._id, n FROM ask LEFT JOIN t_at(day) t ON t._id = who`
	r.gives(join+` WHERE day <> 'soon'`, "a,8|b,1|c,|e,4|f,|g,")
	r.refuses(join, `"soon"`)
}

func TestReleases(t *testing.T) {
	r := newRegister(t)
	r.load("t", "id,q,rel,v|a,2024-01,2024-04,1|a,2024-01,2024-05,1|a,2024-01,2024-07,2|a,2024-04,2024-07,5", "--sync", "--valid-col", "q", "--recorded-col", "rel")
	r.Must("projection", "set", "twice", "--jq", "{v: (.v * 2)}")
	r.gives(`SELECT _release, _recorded_at, v FROM t_releases WHERE _valid_at = '2024-01'`, "1,2024-04-01,1|2,2024-05-01,1|3,2024-07-01,2")
	r.gives(`SELECT _release, v FROM twice_releases`, "1,2|2,2|3,4|1,10")
}
