package pack

import (
	"strings"
	"testing"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/timeline"
)

func object(text string) doc.Object { return doc.Value(text).Object() }

type identified struct {
	id    string
	entry timeline.Entry
}

// everyFeature has an entry for each thing that a pack can say.
func everyFeature() []identified {
	at := instant.FromUnixMicro
	state := object(`{"n":1.10,"t":"é\n"}`)
	return []identified{
		{"a", timeline.Entry{
			Seq: 10, Valid: at(-5), Recorded: at(7), Origin: timeline.Origin{Line: 2}, Operation: timeline.NewToInsert, State: state,
			Change: timeline.Change{Kind: timeline.Patch, Source: timeline.Imported, Data: state, PeriodEnd: instant.Forever, EventType: "import"},
		}},
		{"a", timeline.Entry{
			Seq: 11, Valid: at(1), Recorded: at(7), Origin: timeline.Origin{File: 1, Line: 3}, Operation: timeline.UpdateToAppend, PreviousSeq: 10, State: state,
			Change: timeline.Change{Kind: timeline.Patch, Data: object(`{"gone":null,"n":1.10}`), Until: at(9), RepeatOf: at(0), EventType: "sale"},
		}},
		{`b"`, timeline.Entry{
			Seq: 12, Valid: at(1), Recorded: at(7),
			Change: timeline.Change{Kind: timeline.Replace, Source: timeline.Dumped, Data: doc.Empty, DumpCommit: 3, EventType: "import"},
		}},
		{`b"`, timeline.Entry{Seq: 14, Valid: at(2), Recorded: at(7), Operation: timeline.RecreateToUpend, PreviousSeq: 4, SubEventType: "sale", SubEventIndex: 2}},
	}
}

// These bytes are hashed, and registers hold them for good.
var frozen = Pack{
	Seq:    10,
	Shapes: `[["n","t"],["gone","n"],[]]`,
	Body: `[["a",0,[[-5,7,1,0,2,1,1,{"period_end":"forever"},[0,1.10,"é\n"]],` +
		`[1,7,2,-1,3,1,0,{"names":1,"until":9,"repeat_of":0,"file":1,"type":"sale"},[0,1.10,"é\n"]]]],` +
		`["b\"",2,[[1,7,0,0,0,2,2,{"data":[2],"dump":3},null]]],` +
		`["b\"",4,[[2,7,4,4,0,0,0,{"sub_type":"sale","sub_index":2},null]]]]`,
}

// roundTrip checks that entries and their refs come back from the packs, which it returns.
func roundTrip(t *testing.T, entries []identified) []Pack {
	t.Helper()
	encoder := Encoder{EventType: "import", FirstSeq: 10}
	var refs []timeline.Ref
	for _, e := range entries {
		refs = append(refs, encoder.Add(e.id, &e.entry))
	}
	packs, i := encoder.Finish().Packs, 0
	var decoder Decoder
	var record timeline.Record
	for _, p := range packs {
		decoder.Use(&p, "import")
		err := decoder.Walk(&p, &record, func(r *timeline.Record) error {
			id, entry, ref := r.ID, r.Entry, new(r.RefAt(r.Address))
			if got := (identified{id, entry}); got != entries[i] || *ref != refs[i] {
				t.Errorf("entry %d: got %+v at %+v, want %+v at %+v", i, got, *ref, entries[i], refs[i])
			}
			i++
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if i != len(entries) {
		t.Errorf("got %d entries back, want %d", i, len(entries))
	}
	return packs
}

func TestFrozenBytes(t *testing.T) {
	if got := roundTrip(t, everyFeature()); len(got) != 1 || got[0] != frozen {
		t.Errorf("got  %+v\nwant %+v", got, frozen)
	}
}

func TestPacksFillPages(t *testing.T) {
	for valueSize, limit := range map[int]int{50: pageSize, 5000: largePackSize} {
		var entries []identified
		for i := range 1000 {
			state := doc.NewObject([]doc.Member{{Name: "f" + string(doc.Int(i%7)), Value: doc.Text(strings.Repeat("x", valueSize))}})
			entries = append(entries, identified{string(doc.Int(i / 3)), timeline.Entry{
				Seq: int64(10 + i), Valid: instant.First, Recorded: instant.Last, Operation: timeline.NewToInsert, State: state,
			}})
		}
		packs := roundTrip(t, entries)
		for _, p := range packs[:len(packs)-1] {
			if size := len(p.Shapes) + len(p.Body); size < limit*9/10 || size > limit+len("[]]]]") {
				t.Errorf("values of %d bytes: a pack has %d bytes, want nearly %d", valueSize, size, limit)
			}
		}
	}
}

// Whatever a damaged file holds, a pack either is refused or says something that encodes again.
func FuzzPack(f *testing.F) {
	f.Add(frozen.Shapes, frozen.Body)
	f.Fuzz(func(t *testing.T, shapes, body string) {
		p := Pack{10, shapes, body}
		var decoder Decoder
		var record timeline.Record
		decoder.Use(&p, "import")
		_ = decoder.Walk(&p, &record, func(r *timeline.Record) error {
			id, entry, ref := r.ID, r.Entry, new(r.RefAt(r.Address))
			var again timeline.Entry
			if decoder.Decode(&again, ref.Seq, p.Text(Locate(ref.Address))) != nil || again != entry {
				t.Fatalf("the ref %+v does not lead back to its entry", ref)
			}
			new(Encoder).Add(id, &entry)
			return nil
		})
	})
}
