package related_test

import (
	"fmt"
	"strings"
	"testing"

	"asof/internal/asoftest"
)

// These tests have more entities and bytes than one batch holds. Package proptest has the rules.

func TestMain(m *testing.M) { asoftest.Main(m) }

func load(t *testing.T, r *asoftest.Register, typeName, header string, count int, row func(i int) string) asoftest.Result {
	t.Helper()
	var text strings.Builder
	fmt.Fprintln(&text, header)
	for i := range count {
		fmt.Fprintln(&text, row(i))
	}
	return r.Pipe(text.String(), "import", "-", "--type", typeName, "--valid-at", "2020")
}

func expect(t *testing.T, result asoftest.Result, status int, mention string) {
	t.Helper()
	if result.Status != status || !strings.Contains(result.Stdout+result.Stderr, mention) {
		t.Fatalf("got %+v, want the status %d and %q", result, status, mention)
	}
}

func TestManyEntitiesWithIDsThatAreNumbers(t *testing.T) {
	t.Parallel()
	const count = 20_000
	r := asoftest.NewRegister(t)
	r.Must("constraint", "add", "--type", "house", "--ref", "owner=person")
	r.Must("constraint", "add", "--type", "house", "--unique", "plot")
	expect(t, load(t, r, "person", "id,n", count/2, func(i int) string { return fmt.Sprintf("%d,0", i) }), 0, "")
	r.Must("projection", "set", "card", "--type", "house", "--lookup", "who=person:owner", "--jq", "{owner, n: $who.n}")
	r.Must("projection", "set", "sum", "--type", "person", "--gather", "cards=card:owner", "--jq", "{n: ([$cards[].n] | add)}")

	house := func(plots, owners int) func(int) string {
		return func(i int) string { return fmt.Sprintf("h%d,%d,%d", i, i%plots, i%owners) }
	}
	expect(t, load(t, r, "house", "id,plot,owner", count, house(count-1, count/2)), 4, `"h0" and "h19999" both have plot=0`)
	expect(t, load(t, r, "house", "id,plot,owner", count, house(count, count/2+1)), 4, `"h10000" has owner=10000`)
	expect(t, load(t, r, "house", "id,plot,owner", count, house(count, count)), 4, "and more")
	expect(t, load(t, r, "house", "id,plot,owner", count, house(count, count/2)), 0, "")
	expect(t, load(t, r, "person", "id,n", count/2, func(i int) string { return fmt.Sprintf("%d,%d", i, i) }), 0, "")
	expect(t, r.Run("sql", `SELECT count(*) AS right_ FROM "sum" WHERE n = 2 * _id`, "-o", "jsonl"), 0, `{"right_":10000}`)
}

func TestRelativesPastTheBudgetOfABatch(t *testing.T) {
	t.Parallel()
	const count, size = 56, 1 << 20
	r := asoftest.NewRegister(t)
	expect(t, load(t, r, "deed", "id,text", count, func(i int) string { return fmt.Sprintf("d%d,%s", i, strings.Repeat("x", size+i)) }), 0, "")
	expect(t, load(t, r, "house", "id,deed,n", count, func(i int) string { return fmt.Sprintf("h%d,d%d,%d", i, i, size+i) }), 0, "")
	r.Must("projection", "set", "p", "--type", "house", "--lookup", "d=deed:deed", "--jq", "select(($d.text | length) == .n) | {n}")
	expect(t, r.Run("sql", "SELECT count(*) AS right_ FROM p", "-o", "jsonl"), 0, `{"right_":56}`)
}

func TestAListHasAtMostTenThousandStates(t *testing.T) {
	t.Parallel()
	r := asoftest.NewRegister(t)
	r.Must("register", "p", "--type", "person", "name=Many", "--valid-at", "2000")
	expect(t, load(t, r, "house", "id,owner", 10_000, func(i int) string { return fmt.Sprintf("h%d,p", i) }), 0, "")
	r.Must("projection", "set", "all", "--type", "person", "--gather", "houses=house:owner", "--jq", "{n: ($houses | length)}")
	expect(t, r.Run("query", "--projection", "all", "-o", "jsonl"), 0, `"n":10000`)

	extra := []string{"register", "extra", "--type", "house", "owner=p"}
	expect(t, r.Run(append(extra, "--valid-at", "2021")...), 2, `entity "p" at 2021-01-01T00:00:00Z: $houses would have 10001 states`)
	expect(t, r.Run(append(extra, "--valid-at", "2019", "--until", "2022")...), 2, "use asof sql")
	expect(t, r.Run(append(extra, "--valid-at", "2019", "--until", "2020")...), 0, "")
}
