package sqlview_test

import "testing"

func TestANumberEqualsTheTextThatSpellsIt(t *testing.T) {
	r := newRegister(t)
	r.load("cust", `{"id":"1"}|{"id":"2"}|{"id":"03"}|{"id":"4"}`, "--valid-at", "2024")
	r.load("ord", `{"id":"o1","cust":1,"n":1}|{"id":"o2","cust":"2","n":2}|{"id":"o3","cust":3,"n":3}|{"id":"o4","cust":"GUEST"}|`+
		`{"id":"o5","cust":"3"}|{"id":"o6","cust":2}`, "--valid-at", "2024")
	const matched = "o1|o2|o3|o6" // the texts 3 and 03 differ
	for _, query := range []string{
		`SELECT ord._id FROM ord JOIN cust ON cust._id = ord.cust`,
		`SELECT ord._id FROM cust JOIN ord ON ord.cust = cust._id`,
		`SELECT ord._id FROM ord LEFT JOIN cust ON cust._id = ord.cust WHERE cust._id IS NOT NULL`,
		`SELECT ord._id FROM ord JOIN cust ON cust._id IS ord.cust`,
		`SELECT ord._id FROM ord JOIN cust_at(ord._valid_at) c ON c._id = ord.cust`,
		`SELECT ord._id FROM ord JOIN (SELECT _id AS cust FROM cust) USING (cust)`,
		`WITH o AS (SELECT _id, cust FROM ord), c AS (SELECT DISTINCT _id AS cust FROM cust) SELECT _id FROM o NATURAL JOIN c`,
		`SELECT _id FROM ord WHERE cust IN (SELECT _id FROM cust)`,
		`SELECT _id FROM ord WHERE cust IN ('1', '2', '03')`,
		`SELECT _id FROM ord WHERE EXISTS (SELECT 1 FROM cust c WHERE c._id = ord.cust)`,
		`SELECT _id FROM ord WHERE CASE cust WHEN '1' THEN 1 WHEN 2 THEN 1 WHEN '03' THEN 1 END`,
	} {
		r.gives(query+" ORDER BY 1", matched)
	}
	r.gives(`SELECT _id FROM cust WHERE _id NOT IN (SELECT cust FROM ord)`, "4")
	r.gives(`SELECT c._id FROM ord JOIN cust c ON c._id = ord.n ORDER BY n`, "1|2|03")
	r.gives(`SELECT _id FROM cust WHERE _id = 3`, "03")
	r.gives(`SELECT _id FROM cust WHERE _id IN (1.0, '2', '3')`, "1|2")
	r.gives(`SELECT _id FROM ord WHERE (cust, 1) IN (SELECT _id, 1 FROM cust WHERE _id <> '03')`, "o1|o2|o6")
	r.gives(`SELECT 1 = '1', '1.50' = 1.5, 1 = 'one', 1 <> 'one', '1' = '01', nullif(7, '7'), strftime('%m', '2024-03-01') = 3`, "1,1,0,1,0,,1")

	r.gives(`SELECT cust, count(*) FROM ord GROUP BY cust`, "1,1|2,2|3,2|GUEST,1")
	r.gives(`SELECT count(DISTINCT cust), (SELECT count(*) FROM (SELECT DISTINCT cust FROM ord)) FROM ord`, "4,4")
	r.gives(`SELECT count(*) OVER (PARTITION BY cust) FROM ord ORDER BY _id`, "1|2|2|1|2|2")
	r.prints(`SELECT _id FROM cust WHERE _id <> '03' EXCEPT SELECT n FROM ord`, `{"_id":"4"}`)
	r.gives(`SELECT n FROM ord INTERSECT VALUES ('2'), ('x')`, "2")
	r.gives(`SELECT count(*) FROM (SELECT cust FROM ord UNION SELECT _id FROM cust)`, "6")
	r.refuses(`SELECT _id FROM cust EXCEPT SELECT n FROM ord`, `"03"`)
}

func TestAWordIsNoNumber(t *testing.T) {
	r := newRegister(t)
	r.load("t", `{"id":"a","amt":900,"code":"03"}|{"id":"b","amt":2000,"code":"10"}|{"id":"c","amt":"unknown"}|{"id":"d","amt":"01500"}`, "--valid-at", "2024")
	for _, use := range []string{
		"sum(amt)", "avg(amt)", "total(amt)", "max(amt)", "max(amt, 5)", "median(amt)", "stddev(amt)", "decimal_sum(amt)", "corr(amt, 1)",
		"sum(amt) OVER ()", "max(amt) OVER ()", "amt + 1", "-amt", "amt % 2", "round(amt)", "abs(amt)", "CAST(amt AS INTEGER)", "CAST(amt AS REAL)",
		"NOT amt", "CASE WHEN amt THEN 1 END", "iif(amt, 1, 0)", "printf('%s %.2f', _id, amt)", "sum(coalesce(amt, 0))", "substr('abc', amt)",
	} {
		r.refuses("SELECT "+use+" FROM t", `"unknown"`)
	}
	r.gives(`SELECT _id FROM t WHERE amt > 1000`, "b|d")
	r.gives(`SELECT _id FROM t WHERE '1000' >= amt`, "a")
	r.gives(`SELECT _id FROM t WHERE amt > '1000'`, "b|d")
	r.gives(`SELECT _id FROM t WHERE (amt, _id) > (1500, 'a')`, "b|d")
	r.refuses(`SELECT _id FROM t WHERE (amt, _id) > (SELECT 1500, 'a')`, "one by one")
	r.refuses(`SELECT _id FROM t WHERE (1500, 1) IN (SELECT amt, 1 FROM t) AND (amt, 1) IN (SELECT amt, 1 FROM t)`, `"01500"`)
	r.gives(`SELECT _id FROM t WHERE amt NOT BETWEEN 0 AND 1000`, "b|d")
	r.gives(`SELECT sum(try_number(amt)), min(amt), sum(code), avg(code) FROM t`, "4400,900,13,6.5")
	r.gives(`SELECT sum(amt), max(amt), _id FROM t WHERE amt <> 'unknown'`, "4400,2000,b")
	r.gives(`SELECT max(amt), _id FROM t WHERE _id IN ('a', 'd')`, "01500,d")
	r.gives(`SELECT max(amt) FROM t GROUP BY _id`, "900|2000|unknown|01500")
	r.gives(`SELECT _id FROM t ORDER BY amt`, "a|d|b|c")
	r.gives(`SELECT _id FROM t WHERE code > 5`, "b")
	r.refuses(`SELECT 5 > '1,000'`, `"1,000"`)
	r.refuses(`SELECT 5.5 % 2`, "integer")
	r.refuses(`SELECT sum('Inf')`, `"Inf"`)
	r.refuses(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 'x' FROM n WHERE i = 1) SELECT sum(i) FROM n`, `"x"`)
}

func TestOtherMixtures(t *testing.T) {
	r := newRegister(t)
	r.load("t", `{"id":"a","ok":true,"big":12345678901234567890,"in":{"zip":"01234","n":"7"}}|`+
		`{"id":"b","ok":"maybe","big":12345678901234567891,"in":{"zip":"00012","n":8}}|{"id":"c","ok":false,"big":5}`, "--valid-at", "2024")
	r.gives(`SELECT _id FROM t WHERE ok = true`, "a")
	r.gives(`SELECT _id FROM t WHERE big = 12345678901234567891`, "b")
	r.gives(`SELECT _id FROM t WHERE big > 12345678901234567890`, "b")
	r.prints(`SELECT decimal_sum(big) AS s FROM t`, `{"s":24691357802469135786}`)
	r.gives(`SELECT max("in" ->> 'zip'), sum("in" ->> 'n'), sum("in" ->> 'n' = 7) FROM t`, "01234,15,1")
	r.gives(`SELECT _id FROM t WHERE ok = 'MAYBE' COLLATE nocase`, "b")

	r.load("price", "id,p|a,3|b,1.5|c,ask", "--valid-at", "2024")
	r.gives(`SELECT p / 2, try_number(p) / 2 FROM price WHERE _id = 'a'`, "1.5,1.5")
}

func TestStatistics(t *testing.T) {
	r := newRegister(t)
	r.load("t", "id,x,y|a,0.10,1|b,0.20,2|c,0.60,6|d,,9", "--valid-at", "2024")
	r.gives(`SELECT median(x), median(y), percentile(y, 25), percentile_cont(y, 1), round(stddev(x), 4), round(variance(y), 4), var_pop(y), round(corr(x, y), 9) FROM t`,
		"0.2,4,1.75,9,0.2646,13.6667,10.25,1")
	r.gives(`SELECT median(x), stddev(y), corr(y, y), decimal_sum(x) FROM t WHERE _id = 'd'`, ",,,")
	r.gives(`SELECT median(y) OVER w, variance(y) OVER w, decimal_sum(x) OVER w FROM t WINDOW w AS (ORDER BY _id ROWS 1 PRECEDING)`, "1,,0.1|1.5,0.5,0.3|4,8,0.8|7.5,4.5,0.6")
	r.gives(`SELECT sum(x), decimal_sum(x), decimal_sum(x) = 0.3 FROM t WHERE y < 3`, "0.30000000000000004,0.3,1")
	r.gives(`SELECT decimal_sum(column1) FROM (VALUES ('1e3'), ('-.5'), ('+0.000000000000000000001'))`, "999.500000000000000000001")
	r.gives(`SELECT sum(_id REGEXP '^[ab]$'), sum(_id NOT REGEXP 'c'), sum(y REGEXP '6') FROM t`, "2,3,1")
	r.refuses(`SELECT percentile(y, 101) FROM t`, "0 to 100")
	r.refuses(`SELECT percentile(y, y) FROM t`, "one number")
	r.refuses(`SELECT 'a' REGEXP '('`, "REGEXP")

	r.load("exact", "id,x|a,0.1234567890123456789|b,1", "--valid-at", "2024")
	r.gives(`SELECT decimal_sum(x) FROM exact`, "1.1234567890123456789")
}

// These are the queries in which a scan adds up rows before SQLite does.
func TestSummaries(t *testing.T) {
	r := newRegister(t)
	r.load("t", "id,city,n|a,X,1|b,X,2|c,Y,|d,X,2|e,Z,999999999999999", "--valid-at", "2024")
	r.load("city", "id|X|Y|W", "--valid-at", "2024")
	r.gives(`SELECT city, count(*), count(n), sum(n), total(n), round(avg(n), 2), min(_id) FROM t GROUP BY 1`,
		"X,3,3,5,5,1.67,a|Y,1,0,,0,,c|Z,1,1,999999999999999,999999999999999,999999999999999,e")
	r.gives(`SELECT count(*), count(n), sum(n), avg(n) FROM t WHERE city = 'none'`, "0,0,,")
	r.gives(`SELECT count(*), sum(n) FILTER (WHERE n > 1), count(DISTINCT n) FROM t WHERE city = 'X'`, "3,4,2")
	r.gives(`SELECT c._id, count(*), count(n), sum(n) FROM city c LEFT JOIN t ON t.city = c._id GROUP BY 1`, "W,1,0,|X,3,3,5|Y,1,0,")
	r.gives(`SELECT count(*), sum(a.n) FROM t a JOIN t b USING (city) WHERE city = 'X'`, "9,15")
	r.gives(`SELECT city FROM t GROUP BY 1 HAVING count(*) > 1`, "X")
	r.gives(`SELECT count(*), group_concat(city, ''), sum(1) FROM t`, "5,XXYXZ,5")
}
