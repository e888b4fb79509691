package source

import (
	"strings"
	"testing"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/timeline"
)

func assigned(kind timeline.Kind, texts ...string) (doc.Object, error) {
	var assignments []Assignment
	for _, text := range texts {
		a, err := ParseAssignment(text)
		if err != nil {
			return doc.Object{}, err
		}
		assignments = append(assignments, a)
	}
	accepts := func(name string) doc.Forms { return map[string]doc.Forms{"zip": doc.FormText}[name] }
	fields := []field.Field{{Name: "address", Forms: doc.FormNested}, {Name: "rent", Forms: doc.FormInt}}
	data, _, err := Assign(assignments, Known{Fields: fields, Accepts: accepts}, kind)
	return data, err
}

func TestAssign(t *testing.T) {
	for texts, want := range map[string]doc.Value{
		`n=1.10 b=TRUE t=007 gone= eq=a=b`:  `{"b":true,"eq":"a=b","gone":null,"n":1.10,"t":"007"}`,
		`j:={"b":1,"a":[]} t:="1" zip=1234`: `{"j":{"a":[],"b":1},"t":"1","zip":"1234"}`,
		`address.city=A address.no=1 x.y=2`: `{"address":{"city":"A","no":1},"x.y":2}`,
		`RENT=1,200.50 Address.no=1`:        `{"address":{"no":1},"rent":1200.50}`,
		`rent=NA a=NA b=1,5 c=+5`:           `{"a":"NA","b":"1,5","c":"+5","rent":null}`,
		`rent=1,200`:                        doc.Missing,
		`rent=1 Rent=2`:                     doc.Missing,
		`a=1 a=2`:                           doc.Missing,
		`address=1 address.no=1`:            doc.Missing,
		`_seq=1`:                            doc.Missing,
		`=1`:                                doc.Missing,
		`a:=text`:                           doc.Missing,
	} {
		got, err := assigned(timeline.Patch, strings.Fields(texts)...)
		if (err != nil) != (want == doc.Missing) || err == nil && got.JSON() != want {
			t.Errorf("%s: got %s, %v; want %s", texts, got.JSON(), err, want)
		}
	}
	if got, err := assigned(timeline.Replace, "gone=", "kept:=null"); err != nil || got.JSON() != `{"kept":null}` {
		t.Errorf("a replace: got %s, %v", got.JSON(), err)
	}
}

func FuzzAssign(f *testing.F) {
	f.Add("address.a.b=1", `j:={"b":1}`)
	f.Fuzz(func(t *testing.T, a, b string) {
		data, err := assigned(timeline.Patch, a, b)
		if err != nil {
			return
		}
		if canonical, err := doc.Parse(string(data.JSON())); err != nil || canonical.Object() != data {
			t.Fatalf("%q and %q give %s, which is not canonical: %v", a, b, data.JSON(), err)
		}
	})
}
