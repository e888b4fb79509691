package source

import (
	"errors"
	"testing"
)

// having returns a mapping for a type with the ids.
func having(ids ...string) Mapping {
	m := in2024
	m.HasID = LookUpIn(func(visit func(string)) error {
		for _, id := range ids {
			visit(id)
		}
		return nil
	})
	return m
}

func TestIDSpellings(t *testing.T) {
	const composed, decomposed, rest = "Jos\u00e9", "Jose\u0301", " 2024-01-01 {}"
	composite := having("a/7")
	composite.ID = list("k", "n")
	runCases(t, []importCase{
		{name: "new", file: "id\n CIV \n" + decomposed + "\n7.0\n", mapping: in2024, want: list("CIV"+rest, composed+rest, "7.0"+rest)},
		{name: "JSON", file: `{"id":" CIV\u00a0"}`, mapping: in2024, want: list("CIV" + rest)},
		{name: "as the type has it", file: "id\n CIV \n" + composed, mapping: having("CIV", " CIV ", decomposed), want: list(" CIV "+rest, decomposed+rest)},
		{name: "both forms", file: "id\n" + composed + "\n" + decomposed, mapping: having(composed, decomposed), want: list(composed+rest, decomposed+rest)},
		{name: "an export", file: "_id,_valid_at\n a,2024\n b,2024\n", mapping: having("b"), want: list(" a"+rest, "b"+rest)},
		{name: "parts", file: "k,n\n a ,7\n", mapping: composite, want: list(`a/7 2024-01-01 {"k":" a ","n":7}`)},
		{name: "a fraction", file: "id\n7.00\n", mapping: having("7"), refusal: list("line 2", `the id "7"`, "--text id")},
		{name: "a fraction in a part", file: "k,n\na,7.0\n", mapping: composite, refusal: list(`the id "a/7"`)},
		{name: "a fraction that the type has", file: "id\n7.0\n70\n7.\n", mapping: having("7", "7.0"), want: list("7.0"+rest, "70"+rest, "7."+rest)},
	})
}

func TestALookupThatFailsIsNoBadRow(t *testing.T) {
	broken, m := errors.New("disk error"), in2024
	m.HasID = func(string) (bool, error) { return false, broken }
	if _, _, err := importRows(t, piped("id\n a\n b\n", Dialect{}), m); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
