package sqlview_test

import (
	"regexp"
	"strings"
	"testing"

	"asof/internal/asoftest"
)

// A query is answered, and then the same again, or refused as bad input.
func FuzzQuery(f *testing.F) {
	for _, seed := range []string{
		`SELECT k, sum(n) OVER (PARTITION BY k ORDER BY _valid_at) FROM t_history WHERE n BETWEEN 1 AND '5' OR k IN ('x', 2)`,
		`SELECT a._id, CASE WHEN b.n > 1 THEN date(b._valid_at) END FROM t a LEFT JOIN t_at('2020-06') b USING (_id) ORDER BY 2 DESC`,
		`SELECT count(*) FILTER (WHERE ok), CAST(n AS TEXT) || k FROM t GROUP BY 2 HAVING EXISTS (SELECT 1 FROM json_each(tags)) UNION VALUES (1, 2)`,
	} {
		f.Add(seed)
	}
	r := asoftest.NewRegister(f)
	rows := `{"id":"a","valid_at":"2020","k":"x","n":1,"ok":true,"tags":[1]} {"id":"a","valid_at":"2021","n":2.5} {"id":"b","valid_at":"2020","k":7}`
	if loaded := r.Pipe(strings.ReplaceAll(rows, " ", "\n"), "import", "-", "--type", "t", "--recorded-at", "2022"); loaded.Status != 0 {
		f.Fatal(loaded.Stderr)
	}
	isEndlessOrAFile := regexp.MustCompile(`(?i)with|calendar|blob|printf|format|^[@-]`).MatchString
	f.Fuzz(func(t *testing.T, query string) {
		if isEndlessOrAFile(query) {
			t.Skip()
		}
		args := []string{"sql", query, "--valid-at", "2023", "--recorded-at", "2023", "-o", "jsonl", "-q"}
		first := r.Run(args...)
		if first.Status != 0 && first.Status != 2 || r.Run(args...) != first {
			t.Errorf("%s: got %+v, and then %+v", query, first, r.Run(args...))
		}
	})
}
