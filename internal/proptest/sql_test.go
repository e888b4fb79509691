package proptest

import (
	"fmt"
	"testing"
)

func TestSQLTablesEqualTheCommands(t *testing.T) {
	tables := []struct {
		suffix, order string
		command       command
	}{
		{"", "_id", line("query")},
		{"_history", "_id, _valid_at", line("history")},
		{"_revisions", "_id, _valid_at, _revision", line("history", "--revisions")},
	}
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		// SQL has no kind of column in which text can be told from other JSON.
		sc.values = map[string][]any{
			"a": values(`1, 2, -9223372036854775808, null`),
			"b": values(`"x", "é", "1", "two\nlines", null`),
			"c": values(`true, false, [1, null], {}, {"x": 1}, null`),
		}
		sc.grow(func() {})
		for range *steps {
			p, table, name := sc.randomPin(), pick(tr, tables...), "default"
			p.projected = max(p.projected, sc.commits[0].projected)
			if table.suffix != "" {
				p = p.overAllValidTimes()
			}
			source := sc.randomSource(p.projected)
			if source != nil {
				name = projectionName
			}
			want, where := tr.ask(table.command.with(source...).with(p.flags()...)).Items, ""
			if id := pick(tr, sc.ids...); tr.chance(30) {
				want, where = filtered(want, func(row object) bool { return idOf(row) == id }), fmt.Sprintf("WHERE _id = '%s'", id)
			}
			got := tr.rowsAt(p, "sql", fmt.Sprintf(`SELECT * FROM "%s%s" %s ORDER BY %s`, name, table.suffix, where, table.order))
			tr.expectRows("sql", mapped(got, withoutNulls), mapped(want, withoutNulls))
			tr.noteIf(len(want) > 1, "rows of T"+table.suffix)
		}
	}, "rows of T", "rows of T_history", "rows of T_revisions", readsProjection)
}

// withoutNulls drops the difference between null and missing, which SQL lacks.
func withoutNulls(row object) object {
	return keeping(row, func(name string) bool { return row[name] != nil })
}
