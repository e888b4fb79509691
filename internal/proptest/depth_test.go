package proptest

import "testing"

// TestWritesIntoDeepHistoriesFollowTheModel has entities that fill several
// packs, of which a write reads only what it needs.
func TestWritesIntoDeepHistoriesFollowTheModel(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		sc.ids, sc.horizon = sc.ids[:2], 90
		var rows []row
		for valid := moment(1); valid < sc.horizon; valid += 2 {
			data := joined(sc.randomData(), object{"padding": longText + valid.String()})
			rows = append(rows, row{id: sc.ids[0], valid: valid, content: content{data: data}, source: fromRow})
		}
		sc.perform(command{[]string{"import", "-"}, file{}.text(rows, "id", "valid_at")}, func(d *draft) error { return d.importRows(rows, load{}) })
		sc.grow(func() { sc.checkProjection(sc.randomPin()) })
		sc.checkAnswers()
	}, "a write has an until", "a vintage retracts a point")
}
