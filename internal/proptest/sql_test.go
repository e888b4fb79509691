package proptest

import (
	"cmp"
	"fmt"
	"strings"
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
		sc := scenarioForSQL(tr)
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
			if table.suffix == "_revisions" {
				want = without(want, "_valid_until")
			}
			got := tr.rowsAt(p, "sql", fmt.Sprintf(`SELECT * FROM "%s%s" %s ORDER BY %s`, name, table.suffix, where, table.order))
			tr.expectRows("sql", mapped(got, withoutNulls), mapped(want, withoutNulls))
			tr.noteIf(len(want) > 1, "rows of T"+table.suffix)
		}
	}, "rows of T", "rows of T_history", "rows of T_revisions", readsProjection)
}

// One query asks at many times, so that answers come both from the store and from memory.
func TestStatesAtEqualQueries(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := scenarioForSQL(tr)
		for range 3 {
			known, name := sc.randomPin(), "default"
			known.recorded, known.projected = cmp.Or(known.recorded, sc.now), max(known.projected, sc.commits[0].projected)
			source := sc.randomSource(known.projected)
			if source != nil {
				name = projectionName
			}
			var questions []string
			var all, joinedByID []object
			for i := range *steps / 2 {
				id, p := pick(tr, sc.ids...), sc.randomPin()
				valid, recorded := cmp.Or(p.valid, sc.now), cmp.Or(p.recorded, sc.now)
				questions = append(questions, fmt.Sprintf("(%d, '%s', '%s', '%s')", i, id, valid, recorded))
				rows := tr.ask(line("query").with(source...).with(pin{valid, min(recorded, known.recorded), known.projected}.flags()...)).Items
				all, joinedByID = append(all, rows...), append(joinedByID, filtered(rows, func(row object) bool { return idOf(row) == id })...)
			}
			for condition, want := range map[string][]object{"true": all, "s._id = id": joinedByID} {
				got := tr.rowsAt(known, "sql", fmt.Sprintf(
					`WITH asked(n, id, v, r) AS (VALUES %s) SELECT s.* FROM asked JOIN "%s_at"(v, r) s ON %s ORDER BY n, _id`,
					strings.Join(questions, ", "), name, condition))
				tr.expectRows("T_at", mapped(got, withoutNulls), mapped(want, withoutNulls))
			}
			tr.noteIf(len(joinedByID) > 1, "joined rows")
		}
	}, "joined rows", readsProjection)
}

// scenarioForSQL mixes no text with other JSON, as SQL has no kind of column in which the two can be told apart.
func scenarioForSQL(tr *trial) *scenario {
	sc := newScenario(tr)
	sc.values = map[string][]any{
		"a": values(`1, 2, -9223372036854775808, null`),
		"b": values(`"x", "é", "1", "two\nlines", null`),
		"c": values(`true, false, [1, null], {}, {"x": 1}, null`),
	}
	sc.grow(func() {})
	return sc
}

// withoutNulls drops the difference between null and missing, which SQL lacks.
func withoutNulls(row object) object {
	return keeping(row, func(name string) bool { return row[name] != nil })
}
