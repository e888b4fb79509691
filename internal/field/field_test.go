package field

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"asof/internal/doc"
	"asof/internal/fault"
)

var known = []Field{{"owner", doc.FormText}, {"address", doc.FormNested}, {"address.raw", doc.FormText}, {"a.b", doc.FormNested}}

func TestPath(t *testing.T) {
	for name, want := range map[string][]string{
		"owner": {"owner"}, "address.raw": {"address.raw"}, "address.city.name": {"address", "city", "name"}, "a.b.c": {"a.b", "c"},
		"owner.name": nil, "a": nil, "": nil,
	} {
		if got, err := Path(name, known, nil); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q: got %q, %v; want %q", name, got, err, want)
		}
	}
	if _, err := Path("Onwer", known, nil); fault.Hints(err)[0] != `did you mean "owner"?` {
		t.Errorf("got the hints %q", fault.Hints(err))
	}
}

func TestParseOrder(t *testing.T) {
	for keys, want := range map[string]string{
		"a, -b:nulls-first,c:nulls-last": "a,-b:nulls-first,c", "a,_id,b": "a", "a,-_id,b": "a,-_id", "a,,b": "error", "a,-a": "error", "-": "error",
	} {
		got := "error"
		if order, err := ParseOrder(strings.Split(keys, ",")); err == nil {
			got = order.Trim().String()
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", keys, got, want)
		}
	}
}

func FuzzOrder(f *testing.F) {
	f.Add("owner,-address.city:nulls-first")
	f.Add("addRess.city")
	f.Fuzz(func(t *testing.T, keys string) {
		_, _ = DecodeOrder(keys)
		order, err := ParseOrder(strings.Split(keys, ","))
		if err != nil || !utf8.ValidString(keys) {
			return
		}
		for i, key := range order {
			if order[i].Path, err = Path(key.Name, known, nil); err != nil {
				continue
			}
			path := order[i].Path
			first, hasRest := strings.CutSuffix(key.Name, strings.Join(append([]string{""}, path[1:]...), "."))
			if !hasRest || Fold(first) != Fold(path[0]) {
				t.Fatalf("%q has the path %q", key.Name, order[i].Path)
			}
		}
		encoded, err := order.Encode()
		if decoded, decodeErr := DecodeOrder(encoded); err != nil || decodeErr != nil || !decoded.Equal(order) {
			t.Fatalf("%q comes back as %v: %v, %v", keys, decoded, err, decodeErr)
		}
	})
}

func TestMatch(t *testing.T) {
	names := []string{"owner", "start_date", "city", "CITY"}
	for name, want := range map[string]int{"Owner": 0, "Start Date": 1, "city": 2, "CITY": 3, "City": -1, "other": -1} {
		if got := Match(name, names); got != want {
			t.Errorf("Match(%q) is %d, want %d", name, got, want)
		}
	}
}

func TestTallySeesAValueThatStartsAsTheLastDid(t *testing.T) {
	var tally Tally
	for _, values := range []string{`1,"x",2`, `1,"x",2`, `1.5,"x",2.5`, `1.5,[],2.5`} {
		tally.Add(doc.Object{Shape: `["a","b","c"]`, Values: values})
	}
	want := map[string]doc.Forms{"a": doc.FormInt | doc.FormFloat, "b": doc.FormText | doc.FormNested, "c": doc.FormInt | doc.FormFloat}
	if got := tally.Take(); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
