package sqlview_test

import (
	"strings"
	"testing"
)

func withDates(t *testing.T) register {
	t.Helper()
	r := newRegister(t)
	r.load("t", "id,day,ts,qty,word|a,2024-02-01,2024-02-01 00:00:00,7,now|b,2099-03-15,2099-03-15 10:00:00,1234,20240201", "--valid-at", "2024")
	return r
}

func TestADateIsNotComparedWithAMisspeltTime(t *testing.T) {
	r := withDates(t)
	for _, text := range []string{"now", "today", "30 days ago", "2024-2-1", "2024-2", "2024/02/01", "20240201", "1 Feb 2025", "2024-02-30"} {
		for _, condition := range []string{"day < ?", "? <= ts", "day = ?", "day IN ('x', ?)", "day BETWEEN '2020' AND ?"} {
			r.refuses("SELECT _id FROM t WHERE "+strings.ReplaceAll(condition, "?", "'"+text+"'"), text)
		}
	}
	r.refuses(`SELECT 1 FROM t, t_at(t.ts) p WHERE p.day = 'now'`, "now")
	r.gives(`SELECT word = 'now', word IN ('20240201'), day < 'now' COLLATE BINARY FROM t`, "1,0,1|0,1,1")
	r.gives(`SELECT day > '', day <> '0000-00-00', day <> 'unknown', day >= '2025', day < '2024-03' FROM t`, "1,1,1,0,1|1,1,1,1,0")
}

func TestTwoFieldsAreEqualAsText(t *testing.T) {
	withDates(t).gives(`SELECT day = ts, try_time(day) = ts FROM t`, "0,1|0,0")
}

func TestTimesOfDay(t *testing.T) {
	r := withDates(t)
	for _, condition := range []string{
		`time(ts) > '9:00'`, `time(ts) = '10:00'`, `'10:00' IS time(ts)`, `time(ts) IN ('9:00', '10:00')`,
		`time(ts) BETWEEN '9:30' AND '10:00'`, `strftime('%H:%M', ts) >= '10:00:00'`, `(SELECT time(ts)) > '9:00:00'`,
	} {
		r.gives("SELECT _id FROM t WHERE "+condition, "b")
	}
}

func TestAStepOfMonthsKeepsToTheMonth(t *testing.T) {
	r := withDates(t)
	r.gives(`SELECT date(ends, '-1 month'), date(ends, '-1 month', 'floor'), date(ends, '-1 month', 'ceiling') FROM calendar('2024-03', '2024-03', 'month')`,
		"2024-02-29,2024-02-29,2024-03-02")
	r.gives(`SELECT date('2024-02-29', '+1 Year'), date('2024-01-31', '+3 months', 'start of month', '-1 day')`, "2025-02-28,2024-03-31")
}

func TestACollationComparesAMixedFieldAsText(t *testing.T) {
	r := withDates(t)
	r.load("m", `{"id":"a","v":1850}|{"id":"b","v":900}|{"id":"c","v":"1888 (1890)"}`, "--valid-at", "2024")
	r.gives(`SELECT v < '1900' COLLATE BINARY, v COLLATE BINARY < '19x', v = '900' COLLATE NOCASE FROM m`, "1,1,0|0,0,1|1,1,0")
}

func TestCastsAndRounding(t *testing.T) {
	r := withDates(t)
	r.gives(`SELECT CAST(qty AS decimal(10, 2)) / 4, CAST(qty AS decimal) / 4, CAST(qty AS numeric(9)) / 4, CAST(qty AS numeric) / 4 FROM t LIMIT 1`, "1.75,1.75,1.75,1")
	r.gives(`SELECT CAST(2.678 AS decimal(10, 2)), CAST('-2.675' AS numeric(10, 2)), CAST(-0.4 AS decimal(5)), CAST(9007199254740993 AS decimal(20, 2))`, "2.68,-2.68,0,9007199254740993")
	r.gives(`SELECT CAST(7 AS boolean), CAST(0.0 AS bool), CAST('true' AS boolean), CAST(NULL AS boolean)`, "1,0,1,")
	r.gives(`SELECT round(qty, -2), round(-1250, '-2'), round(qty / 3.0, 3 - 2), round(NULL, -1) FROM t`, "0,-1300,2.3,|1200,-1300,411.3,")
	r.gives(`SELECT round(sum(qty), -1), CAST(2.7 AS int), round(2.675, 2), 'a' LIKE 'A', 'é' LIKE 'É' FROM t`, "1240,2,2.67,1,0")
}

func TestHabitsOfOtherDialects(t *testing.T) {
	r := withDates(t)
	for query, hint := range map[string]string{
		`* FROM t ASOF JOIN t p ON p.day <= '2025'`:        "T_at",
		`* FROM t ASOF LEFT JOIN t p USING (day)`:          "T_at",
		`* FROM t a ASOF JOIN t p USING (day)`:             "T_at",
		`* FROM t anti JOIN t p USING (day)`:               "NOT EXISTS",
		`* FROM t LEFT ANTI JOIN t p USING (day)`:          "NOT EXISTS",
		`* FROM t LEFT OUTTER JOIN t p`:                    "the joins are",
		`* FROM t OUTER JOIN t p USING (day)`:              "LEFT, RIGHT or FULL",
		`* FROM (SELECT 1) SEMI JOIN t`:                    "EXISTS",
		`* FROM t POSITIONAL JOIN t p`:                     "row_number",
		`date '2024-02-01'`:                                "no word before it",
		`* FROM t WHERE day > date '2024-02-01'`:           "no word before it",
		`ts::date FROM t`:                                  "CAST(x AS type)",
		`day + interval 1 day FROM t`:                      "'+1 day'",
		`day + interval '1 day' FROM t`:                    "'+1 day'",
		`extract(year FROM day) FROM t`:                    "strftime",
		`YEAR(day) FROM t`:                                 "strftime",
		`* FROM t WHERE word ilike 'n%'`:                   "write LIKE",
		`day, count(*) FROM t GROUP BY ALL`:                "GROUP BY 1, 2",
		`* FROM t QUALIFY row_number() OVER () = 1`:        "subquery",
		`percentile_cont(0.5) WITHIN GROUP (ORDER BY qty)`: "percentile_cont(x, 0.5)",
		`qty ^ 2 FROM t`:                                   "pow(",
		`* FROM (VALUES (1, 2)) v(x, y)`:                   "WITH t(x, y)",
		`date_diff('day', day, ts) FROM t`:                 "julianday",
		`greatest(qty, 9) FROM t`:                          "max(a, b)",
		`arg_max(day, qty) FROM t`:                         "max(y)",
		`left(day, 4) FROM t`:                              "substr",
		`format('{:.2f}', qty) FROM t`:                     "%.2f",
		`max(day) - min(day) FROM t`:                       "julianday",
		`day + 1 FROM t`:                                   "'+7 days'",
		`strftime(day, '%Y-%m') FROM t`:                    "strftime('%Y-%m', t)",
		`qty * 2 AS d, d + 1 FROM t`:                       "alias of another",
		`1 UNION ALL default`:                              "the tables are",
	} {
		r.refuses("SELECT "+query, hint)
	}
	r.gives(`SELECT count(*) FROM t FULL OUTER JOIN t p USING (day) NATURAL LEFT OUTER JOIN t q`, "2")
	r.gives(`SELECT count(*) FROM t AS semi JOIN t anti ON anti.day = semi.day`, "2")
}

func TestATableWithoutVintagesSaysSo(t *testing.T) {
	r := withDates(t)
	r.load("v", "id,q,rel,n|a,2024-01,2024-04,1", "--sync", "--partial", "--valid-col", "q", "--recorded-col", "rel")
	for table, want := range map[string]bool{"t_releases": true, "v_releases": false} {
		if result := r.Run("sql", "SELECT count(*) FROM "+table); strings.Contains(result.Stderr, "only vintages") != want {
			t.Errorf("%s: got %q, want a hint: %t", table, result.Stderr, want)
		}
	}
}
