package write_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/store"
	"asof/internal/write"
)

func setsProjection(name, program string) action {
	return rebuildsInto(new(write.Rebuilt), name, program)
}

func rebuildsInto(result *write.Rebuilt, name, program string) action {
	return func(ctx context.Context, w *write.Writer) error {
		rebuilt, err := w.SetProjection(ctx, name, program)
		*result = *rebuilt
		return err
	}
}

func setsSchema(text string) action {
	return func(ctx context.Context, w *write.Writer) error {
		_, err := w.SetSchema(ctx, text)
		return err
	}
}

func TestProjectionCoversThePastAndFollowsWrites(t *testing.T) {
	r := newRegister(t)
	first := r.commit(registers(2020, "rent=900", "floor=3")).Now
	r.commit(setsProjection("yearly", "{rent: (.rent * 12)}"))
	expect(t, r.state("yearly", year(2020), first-1), "")
	expect(t, r.state("yearly", year(2020), first), `{"rent":10800}`)

	r.commit(registers(2022, "floor=4"))
	r.commit(amends(2020, "rent=1000"))
	r.has("yearly", 2022, `{"rent":12000}`)
	expect(t, r.state("yearly", year(2022), first), `{"rent":10800}`)
}

func TestNewVersionOfAProjectionTellsWhatItChanges(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.commit(registers(2022, "rent=1100"))
	r.commit(setsProjection("band", "{high: (.rent > 2000)}"))
	const mended = "{high: (.rent > 1000)}"
	for _, isDry := range []bool{true, false} {
		r.has("band", 2022, `{"high":false}`)
		r.request.DryRun = isDry
		var rebuilt write.Rebuilt
		r.commit(rebuildsInto(&rebuilt, "band", mended))
		expect(t, fmt.Sprint(rebuilt.Version, rebuilt.Answers, rebuilt.Entities, rebuilt.Snapshots, len(rebuilt.Examples)), "2 1 1 1 1")
		example := rebuilt.Examples[0]
		expect(t, example.Valid, year(2022))
		expect(t, example.From.JSON()+example.To.JSON(), `{"high":false}{"high":true}`)
	}
	r.has("band", 2020, `{"high":false}`)
	r.has("band", 2022, `{"high":true}`)
	expect(t, r.commit(setsProjection("band", mended)).Stored, false)
}

func TestFailingProjectionRefusesTheWrite(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.refuses(fault.Invalid, setsProjection("half", "{rent: "))
	r.refuses(fault.Invalid, setsProjection("half", `{rent: (.rent / "two")}`))
	r.commit(setsProjection("half", "{rent: (.rent / 2)}"))
	r.refuses(fault.Invalid, registers(2021, "rent=free"))
}

func TestTypesAndProjectionsShareNoName(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.refuses(fault.Conflict, setsProjection("lot", "."))
	r.commit(setsProjection("copy", "."))
	r.request.Type = "copy"
	r.refuses(fault.Conflict, registers(2021, "rent=950"))
}

const rentAtMost1000 = `{"properties": {"rent": {"maximum": 1000}}}`

func TestSchemaHoldsEveryNewState(t *testing.T) {
	r := newRegister(t)
	r.commit(setsSchema(`{"dependentRequired": {"shop": ["licence"]}}`))
	r.refuses(fault.Invalid, registers(2020, "shop=true"))
	r.commit(registers(2020, "licence=7"))
	r.commit(registers(2022, "shop=true"))

	// The state in 2020 would pass, but not the one that this rewrites in 2022.
	r.refuses(fault.Invalid, amends(2020, "licence="))
}

func TestNewSchemaMustHoldFromNowOn(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=2000"))
	r.refuses(fault.Conflict, setsSchema(rentAtMost1000))
	r.commit(registers(2022, "rent=900"))
	r.commit(registers(2040, "rent=2000"))
	r.refuses(fault.Conflict, setsSchema(rentAtMost1000))

	// Now only a state in the past breaks it.
	r.commit(amends(2040, "rent=1000"))
	expect(t, r.commit(setsSchema(rentAtMost1000)).Stored, true)
	expect(t, r.commit(setsSchema(rentAtMost1000)).Stored, false)
}

func TestSchemaTypesTheCells(t *testing.T) {
	r := newRegister(t)
	r.commit(setsSchema(`{"properties": {"code": {"type": "string"}}}`))
	r.commit(registers(2020, "code=12", "area=12"))
	r.has("lot", 2020, `{"area":12,"code":"12"}`)
}

func TestDefinitionsCountWithinTheirOwnCommit(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900"))
	r.refuses(fault.Invalid, setsSchema(rentAtMost1000), registers(2021, "rent=2000"))
	r.refuses(fault.Conflict, registers(2021, "rent=2000"), setsSchema(rentAtMost1000))
	r.commit(registers(2021, "rent=950"), setsProjection("copy", "."), registers(2022, "rent=990"))
	r.has("copy", 2021, `{"rent":950}`)
	r.has("copy", 2022, `{"rent":990}`)
}

func TestFieldsKeepTheOrderInWhichTheyCame(t *testing.T) {
	r := newRegister(t)
	r.commit(registers(2020, "rent=900", "floor=3"))
	r.commit(registers(2021, "area=12", "rent=950"))
	r.commit(setsProjection("short", "{z: .rent, b: .floor}"))
	for stream, want := range map[string]string{"lot": "rent floor area", "short": "z b"} {
		fields := read(r, func(v *store.View) ([]field.Field, error) { return v.Fields(stream) })
		expect(t, strings.Join(field.Names(fields), " "), want)
	}
}
