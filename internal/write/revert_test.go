package write_test

import (
	"context"
	"testing"

	"asof/internal/fault"
	"asof/internal/store"
	"asof/internal/write"
)

func reverts(from, to int64) action {
	return func(ctx context.Context, w *write.Writer) error {
		_, err := w.Revert(ctx, store.Ranges{{From: from, To: to}})
		return err
	}
}

func TestWriteAfterARevertBuildsOnWhatStands(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.commit(setsProjection("copy", "."))
	r.request.EventID = "deed-1"
	r.commit(registers(2022, "rent=1"))
	r.request.EventID = ""
	expect(t, r.commit(reverts(3, 3)).Commit.LastSeq, 5) // a seq of its own, after four snapshots
	r.has("lot", 2022, `{"rent":900}`)

	r.request.EventID = "deed-1"
	r.commit(registers(2021, "floor=3"))
	r.has("lot", 2022, `{"floor":3,"rent":900}`)
	r.has("copy", 2022, `{"floor":3,"rent":900}`)
}

func TestRevertUndoesDefinitions(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.commit(setsProjection("view", "{old: .rent}"))
	r.commit(setsProjection("view", "{new: .rent}"))
	r.commit(setsSchema(rentAtMost1000))
	r.commit(reverts(3, 4))
	r.commit(registers(2021, "rent=2000"))
	r.has("view", 2020, `{"old":900}`)
	r.has("view", 2021, `{"old":2000}`)
}

func TestLaterWritesApplyAgainWithoutARevertedOne(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.commit(setsProjection("copy", "."))
	r.commit(registers(2021, "floor=3"))
	r.commit(registers(2022, "rent=950"))
	r.commit(reverts(3, 3))
	r.has("lot", 2022, `{"rent":950}`)
	r.has("copy", 2022, `{"rent":950}`)
	r.commit(reverts(5, 5))
	r.has("lot", 2022, `{"floor":3,"rent":950}`)
	r.has("copy", 2021, `{"floor":3,"rent":900}`)
}

func TestRevertOfAVersionBringsLaterWritesUnderTheOneBefore(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.commit(setsProjection("view", "{old: .rent}"))
	r.commit(setsProjection("view", "{new: .rent}"))
	r.commit(registers(2021, "rent=950"))
	r.commit(reverts(3, 3))
	r.has("view", 2020, `{"old":900}`)
	r.has("view", 2021, `{"old":950}`)
}

func TestRevertMayNotLeaveAStateThatTheSchemaRefuses(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=2000"))
	r.commit(registers(2021, "rent=900"))
	r.commit(setsSchema(rentAtMost1000))
	r.refuses(fault.Conflict, reverts(2, 2))
	r.commit(reverts(2, 3))
	r.refuses(fault.Conflict, reverts(3, 3)) // which is reverted already
}

func TestWhatCannotBeReverted(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.commit(addsIndex("", "rent"))
	r.commit(registers(2021, "rent=950"))
	r.commit(reverts(3, 3))
	r.refuses(fault.Conflict, reverts(2, 2)) // an index
	r.refuses(fault.Conflict, reverts(3, 3)) // a reverted commit
	r.refuses(fault.NotFound, reverts(5, 5))
}

func TestOnlyARevertGoesAheadUnderAWrongClock(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.clock = year(2090)
	r.commit(registers(2021, "rent=1"))
	r.clock = year(2031)
	expect(t, conflictOf[*store.ClockError](r, registers(2022, "rent=950")).Commits[0], 2)

	r.request.Command = store.CommandRevert
	r.commit(reverts(2, 2))
	r.request.Command = "register"
	expect(t, r.commit(registers(2022, "rent=950")).Now.Std().Year(), 2031)
}
