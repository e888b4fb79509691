package timeline

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"asof/internal/doc"
	"asof/internal/instant"
)

func randomObject(random *rand.Rand) doc.Object {
	values := []doc.Value{"null", "1", "2", `{"x":1}`, `{"x":null,"y":2}`}
	var members []doc.Member
	for _, name := range []string{"a", "b"}[random.IntN(2):] {
		members = append(members, doc.Member{Name: name, Value: values[random.IntN(1+random.IntN(len(values)))]})
	}
	return doc.NewObject(members)
}

func TestDigestDoesWhatItsChangesDo(t *testing.T) {
	const lastExpiry = 5
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var n node
		for range 20 {
			c := Change{Kind: Patch, Data: randomObject(random)}
			switch random.IntN(12) {
			case 0:
				c = StateChange(doc.Object{})
			case 1:
				c.Kind = Replace
			case 2:
				c.Keeps = `["a"]`
			}
			if random.IntN(3) == 0 {
				c.Until = instant.First + instant.Time(1+random.IntN(lastExpiry))
			}
			n.changes = append(n.changes, change{Change: c})

			at := instant.First + instant.Time(random.IntN(lastExpiry+1))
			got := evaluation{state: randomObject(random), horizon: instant.Forever}
			want := got
			got.applyPoint(&n, at)
			for _, c := range n.changes {
				if c.expiry() > at {
					want.apply(&c.Change)
				}
			}
			if got.state != want.state {
				t.Fatalf("%+v at %d: got %s, want %s", n.changes, at, got.state.JSON(), want.state.JSON())
			}
		}
	}
}

func TestDigestOfManyCorrectionsIsShort(t *testing.T) {
	var n node
	for i := range 100 {
		data := doc.NewObject([]doc.Member{{Name: fmt.Sprint("field", i%7), Value: []doc.Value{doc.Int(i), doc.Null, `{"x":1}`}[i%3]}})
		n.changes = append(n.changes, change{Change: Change{Kind: Patch, Data: data}})
	}
	if below, top := n.digestAt(instant.First); len(below) != 2 || top != nil {
		t.Errorf("got %d changes, and the layer %v", len(below), top)
	}
}
