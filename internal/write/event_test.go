package write_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
	"asof/internal/write"
)

func TestEventMakesOneCommit(t *testing.T) {
	r := newRegister(t)
	r.request = write.Request{Type: "lot", Command: "register", By: "ada", Reason: "deed", EventType: "survey"}
	r.commit(registers(2020, "owner=p1", "area=12"))
	r.commit(registers(2022, "value=240"))
	before := r.head()

	var written write.Written
	outcome := r.commit(applyInto(&written, edit(timeline.Amend, 2020, "owner=p2")))
	expect(t, snapshotsOf(written), `
lot a 2020 {"area":12,"owner":"p2"} updateToAmend
lot a 2022 {"area":12,"owner":"p2","value":240} recreateToUpend survey 1`)
	expect(t, strings.Join(written.Fields, " "), "owner area value")

	head := r.head()
	expect(t, outcome, write.Outcome{Commit: head, Stored: true, Now: before.ProjectedAt - 1 + instant.Second, Before: before.ProjectedAt})
	expect(t, fmt.Sprintln(head.No, head.Command, head.By, head.Reason, head.EventType), "3 register ada deed survey\n")
	writes := read(r, func(v *store.View) ([]store.Write, error) { return v.Writes(3) })
	expect(t, len(writes), 1)
	expect(t, writes[0], store.Write{Place: store.Place{Commit: 3}, Stream: "lot", Entities: 1, Snapshots: 2})
}

func TestEditWithoutATime(t *testing.T) {
	r := newRegister(t)
	now := r.commit(registers(0, "rent=900")).Now
	expect(t, r.state("lot", now-1, instant.Last), "")
	expect(t, r.state("lot", now, now), `{"rent":900}`)

	// An amend goes to the point in force, which is not the last one here.
	r.commit(registers(2040, "rent=950"))
	r.commit(amends(0, "rent=910"))
	expect(t, r.state("lot", now, instant.Last), `{"rent":910}`)
	r.has("lot", 2040, `{"rent":950}`)
}

func TestRecordedTimeLiesBetweenTheLatestAndNow(t *testing.T) {
	r := newRegister(t)
	recordedAt := func(recorded instant.Time, validYear int) action {
		event := edit(timeline.Register, validYear, "rent=900")
		event.Recorded = instant.At(recorded)
		return apply(event)
	}
	r.commit(recordedAt(year(2025), 2020))
	r.refuses(fault.Conflict, recordedAt(year(2025)-1, 2021))
	r.commit(recordedAt(year(2025), 2021))
	r.refuses(fault.Invalid, recordedAt(r.clock+1, 2022))
	r.commit(recordedAt(r.clock, 2022))
}

func TestConflictComesWithTheWholeTimeline(t *testing.T) {
	r := newRegister(t)
	for validYear := 2020; validYear < 2024; validYear++ {
		r.commit(registers(validYear, fmt.Sprint("n=", validYear)))
	}
	conflict := conflictOf[*write.ConflictError](r, registers(2023, "n=0"))
	expect(t, conflict.Reason, timeline.RewritesPast)
	expect(t, conflict.At, year(2023))
	expect(t, len(conflict.Timeline.Points()), 4)
}

func TestExpectedSeqIsThatOfTheLatestSnapshot(t *testing.T) {
	r := newRegister(t)
	expecting := func(seq int64, validYear int) action {
		event := edit(timeline.Register, validYear, "rent=900")
		event.ExpectSeq = &seq
		return apply(event)
	}
	r.commit(expecting(0, 2020))
	r.commit(expecting(1, 2021)) // which alters nothing, and so has no snapshot
	stale := conflictOf[*write.StaleError](r, expecting(2, 2022))
	expect(t, *stale, write.StaleError{Type: "lot", ID: "a", Latest: 1, Expected: 2})
}

func TestRecreateTellsWhatThePointNoLongerSays(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "owner=p1", "area=12"))
	var written write.Written
	r.commit(applyInto(&written, edit(timeline.Recreate, 2020, "owner=p1")))
	expect(t, len(written.Unsaid), 1)
	expect(t, fmt.Sprint(written.Unsaid[0].Fields), "[{area 12}]")
}

// repair returns an event with the steps in some JSON lines.
func repair(t *testing.T, lines string) write.Event {
	t.Helper()
	steps, err := source.Steps(t.Context(), source.Input{Files: []string{"-"}, Stdin: strings.NewReader(lines)})
	if err != nil {
		t.Fatal(err)
	}
	return write.Event{Steps: steps, File: "steps.jsonl"}
}

func TestRepairSpansTypes(t *testing.T) {
	r := newRegister(t)
	r.request.EventType = "survey"
	r.commit(registers(2020, "owner=p1"))
	r.commit(registers(2022, "value=240"))
	r.request.EventType = "repair"
	var written write.Written
	r.commit(applyInto(&written, repair(t, `{"type": "party", "id": "p2", "valid_at": "2021", "data": {"name": "Fransen"}}
		{"id": "a", "valid_at": "2021", "event_type": "transfer", "data": {"owner": "p2"}}`)))
	expect(t, snapshotsOf(written), `
lot a 2021 {"owner":"p2"} recreateToUpend transfer 1
lot a 2022 {"owner":"p2","value":240} recreateToUpend survey 2
party p2 2021 {"name":"Fransen"} newToUpend repair 0`)
}

func TestRepairIsAllOrNothing(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "owner=p1"))
	conflict := conflictOf[*write.ConflictError](r, apply(repair(t, `{"id": "a", "valid_at": "2021", "data": {"owner": "p2"}}
		{"type": "party", "id": "p2", "valid_at": "2021", "retract": true}`)))
	expect(t, conflict.Place, "steps.jsonl line 2")
	r.has("lot", 2021, `{"owner":"p1"}`)
}

func TestDryRunTellsWhatWouldBeWritten(t *testing.T) {
	r := newRegister(t)
	r.request.DryRun = true
	var dry, wet write.Written
	outcome := r.commit(applyInto(&dry, edit(timeline.Register, 2020, "rent=900")))
	expect(t, outcome.Stored, false)
	expect(t, outcome.Commit.No, 1)
	_, err := os.Stat(r.db.Path)
	expect(t, os.IsNotExist(err), true)

	r.request.DryRun = false
	r.commit(applyInto(&wet, edit(timeline.Register, 2020, "rent=900")))
	expect(t, snapshotsOf(dry), snapshotsOf(wet))
}

func TestBadRequestsAreRefused(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.refuses(fault.Invalid, registers(2021))
	for _, request := range []write.Request{{Type: "two\nlines"}, {Reason: "\xff"}, {EventID: store.MadeEventID + "7"}} {
		r.request = request
		r.refuses(fault.Invalid, registers(2021, "rent=950"))
	}
}

func TestRetryStoresNothing(t *testing.T) {
	r := newRegister(t)
	r.request.EventID = "deed-1"
	first := r.commit(registers(0, "owner=p1", "area=12"))

	// Its valid time is now, which has moved on, and its fields come in another order.
	retry := r.commit(registers(0, "area=12", "owner=p1"))
	expect(t, retry.RetryOf, 1)
	expect(t, retry.Stored, false)
	expect(t, retry.Projected(), first.Commit.ProjectedAt)
	expect(t, r.head(), first.Commit)
}

func TestEventIDWithOtherContentIsRefused(t *testing.T) {
	r := newRegister(t)
	r.request.EventID = "deed-1"
	r.commit(registers(2020, "owner=p1"))
	r.refuses(fault.Conflict, registers(2020, "owner=p2"))
	r.refuses(fault.Conflict, registers(2021, "owner=p1"))
	r.refuses(fault.Conflict, amends(2020, "owner=p1"))
	r.request.Type = "party"
	r.refuses(fault.Conflict, registers(2020, "owner=p1"))
}

func TestSecondEventOfACommitBuildsOnTheFirst(t *testing.T) {
	retraction := edit(timeline.Recreate, 2022)
	retraction.Edit.Request.Retract = true
	for name, c := range map[string]struct {
		second write.Event
		want   string
	}{
		"a later point": {edit(timeline.Register, 2023, "c=3"), `
lot a 2023 {"a":1,"b":2,"c":3} updateToAppend`},
		"the same point": {edit(timeline.Amend, 2022, "c=3"), `
lot a 2022 {"a":1,"b":2,"c":3} updateToAmend`},
		"an earlier point": {edit(timeline.Amend, 2020, "c=3"), `
lot a 2020 {"a":1,"c":3} updateToAmend
lot a 2022 {"a":1,"b":2,"c":3} recreateToUpend deed 1`},
		"a retraction": {retraction, `
lot a 2022 {"a":1} recreateToUpend deed 0`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRegister(t)
			r.request.EventType = "deed"
			r.commit(registers(2020, "a=1"))
			r.commit(addsIndex("", "a"), setsProjection("copy", "."))
			var written write.Written
			r.commit(registers(2022, "b=2"), applyInto(&written, c.second))
			expect(t, snapshotsOf(written), c.want)
			last := written.Snapshots[len(written.Snapshots)-1].State.JSON()
			r.has("lot", 2023, last)
			r.has("copy", 2023, last)
		})
	}
}

func TestTwoEventsMakeANewRegister(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "a=1"), amends(2020, "b=2"))
	r.has("lot", 2020, `{"a":1,"b":2}`)
	expect(t, read(r, func(v *store.View) (int, error) { return len(v.Definitions(store.KindType, "")), nil }), 1)
}

func TestRefusedSecondEventTakesTheFirstAlong(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "a=1"))
	r.refuses(fault.Conflict, registers(2022, "b=2"), registers(2021, "c=3"))
	r.has("lot", 2022, `{"a":1}`)
}
