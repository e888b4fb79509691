package picture

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// add appends a snapshot to p. A state of null makes it an end.
func add(t testing.TB, p *Picture, op timeline.Operation, valid, recorded, state string) {
	t.Helper()
	at := func(text string) instant.Time {
		parsed, err := instant.UTC.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	value, err := doc.Parse(state)
	if err != nil {
		t.Fatal(err)
	}
	p.Snapshots = append(p.Snapshots, timeline.Entry{
		Seq: int64(len(p.Snapshots) + 1), Operation: op, Valid: at(valid), Recorded: at(recorded), State: value.Object(),
	})
}

// story is a made-up house, with all five operations and an end.
func story(t testing.TB) Picture {
	p := Picture{Title: "property P-1042", Fields: []string{"owner", "value", "city"}}
	house := func(owner string, value int) string {
		return fmt.Sprintf(`{"owner":%q,"value":%d,"city":"Utrecht"}`, owner, value)
	}
	add(t, &p, timeline.NewToInsert, "2020-01-01", "2020-01-15", house("Jansen", 300000))
	add(t, &p, timeline.UpdateToAppend, "2021-01-01", "2021-02-10", house("Jansen", 341000))
	add(t, &p, timeline.UpdateToAppend, "2022-06-01", "2022-06-03", house("De Vries", 341000))
	add(t, &p, timeline.UpdateToAmend, "2021-01-01", "2022-09-20", house("Jansen", 325000))
	add(t, &p, timeline.RecreateToUpend, "2022-06-01", "2022-09-20", house("De Vries", 325000))
	add(t, &p, timeline.NewToUpend, "2018-05-01", "2023-03-07", house("Bakker", 270000))
	add(t, &p, timeline.UpdateToAppend, "2024-04-01", "2024-04-02", `null`)
	return p
}

// deep is a meter that is read at each step, with a correction or an end now and then.
func deep(snapshots int, step instant.Time, seed uint64) Picture {
	random := rand.New(rand.NewPCG(seed, 1))
	p := Picture{Title: "meter M-7", Fields: []string{"reading", "unit"}}
	start := instant.FromUnixMicro(1_600_041_600 * instant.Second)
	now, points := start, 0
	for i := range snapshots {
		now += step * instant.Time(min(random.IntN(5), 1))
		s := timeline.Entry{Seq: int64(i + 1), Recorded: now, Operation: timeline.UpdateToAppend}
		point := points
		switch roll := random.IntN(snapshots); {
		case i == 0:
			s.Operation = timeline.NewToInsert
		case roll < min(snapshots/3, 30):
			s.Operation, point = timeline.UpdateToAmend+timeline.Operation(roll%3), random.IntN(points+2)-2
		}
		if point == points {
			points++
		}
		s.Valid = start + step*instant.Time(point)
		if i == 0 || random.IntN(max(snapshots/3, 10)) > 0 {
			s.State = doc.NewObject([]doc.Member{{Name: "reading", Value: doc.Int(7 * i)}, {Name: "unit", Value: doc.Text("kWh")}})
		}
		p.Snapshots = append(p.Snapshots, s)
	}
	return p
}
