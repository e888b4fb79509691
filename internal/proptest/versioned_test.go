package proptest

import (
	"cmp"
	"slices"
	"testing"
)

// versionedTable is a table with system versioning: a row for each version,
// which holds from its valid time to the end of its period.
type versionedTable []row

// change closes the current version of an id, and opens another unless the state is absent.
func (table *versionedTable) change(id string, state object, at moment) {
	for i, r := range *table {
		if r.id == id && r.periodEnd == forever {
			(*table)[i].periodEnd = at
		}
	}
	if state != nil {
		*table = append(*table, row{id: id, valid: at, content: content{replace, state, forever}})
	}
}

func (table versionedTable) asOf(at moment) []object {
	current := filtered(table, func(r row) bool { return r.valid <= at && at < r.periodEnd })
	slices.SortFunc(current, func(a, b row) int { return cmp.Compare(a.id, b.id) })
	return mapped(current, func(r row) object { return joined(r.data, object{"_id": r.id}) })
}

func TestSystemVersionedTableKeepsItsAnswers(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		var table versionedTable
		f, at := sc.randomFile(replace), moment(1)
		for range *steps / 5 {
			table.change(sc.ids[0], sc.randomContent(f).data, at)
			at++
			for range 6 {
				at += sc.between(0, 1)
				table.change(pick(tr, sc.ids...), pick(tr, sc.randomContent(f).data, sc.randomContent(f).data, nil), at)
			}
			at++
			load := command{[]string{"import", "-", "--system-versioned", "valid_at,valid_to"}, f.text(shuffled(tr, table), "id", "valid_at", "valid_to")}
			tr.write(load)
			if retry := tr.write(load); retry.Commit != 0 {
				tr.failf("a retry made commit %d", retry.Commit)
			}
			for range 4 {
				p := pin{valid: sc.between(1, at), recorded: sc.between(1, at)}
				tr.expectRows("query", idsAndData(tr.rowsAt(p, "query")), table.asOf(min(p.valid, p.recorded)))
			}
			tr.noteIf(len(table.asOf(at)) < len(table.asOf(at-2)), "a row is deleted")
		}
		tr.noteIf(slices.ContainsFunc(table, func(r row) bool { return r.valid == r.periodEnd }), "a version lasts no time")
	}, "a row is deleted", "a version lasts no time")
}
