package source

import (
	"fmt"
	"testing"
)

func TestQuestions(t *testing.T) {
	defaults := Mapping{ValidAt: mustTime("2010"), RecordedAt: mustTime("2011")}
	for _, c := range []struct {
		name, file    string
		mapping       Mapping
		columns, want []string
	}{
		{
			"default columns", "n,id,valid_at,recorded_at,valid_to\n1,7,2020,13-1-2030,x\n,8,,,\n", defaults, list("n", "id", "valid_at", "recorded_at", "valid_to"),
			list(`7 2020-01-01 2030-01-13 {"id":"7","n":1,"recorded_at":"13-1-2030","valid_at":"2020","valid_to":"x"}`, `none {"id":"8"}`),
		},
		{
			"one column for both times", "a,b,day\nx,y,2020\n", Mapping{ID: list("a", "b"), ValidCol: "day", RecordedCol: "day"}, list("a", "b", "day"),
			list(`x/y 2020-01-01 2020-01-01 {"a":"x","b":"y","day":"2020"}`),
		},
		{
			"JSON", `{"_id":7,"_valid_at":2020,"x":null}` + "\n" + `{"id":"b","y":[1]}`, defaults, list("_id", "_valid_at", "x", "id", "y"),
			list(`7 2020-01-01 2011-01-01 {"_id":"7","_valid_at":"2020"}`, `none {"id":"b","y":[1]}`),
		},
		{
			"JSON that leaves out an empty time", `{"id":"a"}` + "\n" + `{"id":"b","recorded_at":"2020"}`, defaults, list("id", "recorded_at"),
			list(`none {"id":"a"}`, `b 2010-01-01 2020-01-01 {"id":"b","recorded_at":"2020"}`),
		},
		{
			"an empty id or time", "n,id,valid_at,recorded_at\n1,a,2020,\n2, ,2020,2020\n3,a,,2020\n", defaults, list("n", "id", "valid_at", "recorded_at"),
			list(`none {"id":"a","n":1,"valid_at":"2020"}`, `none {"id":" ","n":2,"recorded_at":"2020","valid_at":"2020"}`, `none {"id":"a","n":3,"recorded_at":"2020"}`),
		},
		{
			"JSON without a time that a flag names", `{"id":"a"}` + "\n" + `{"id":null,"day":"2020"}`, Mapping{ValidCol: "day", ValidAt: mustTime("2010")}, list("id", "day"),
			list(`none {"id":"a"}`, `none {"day":"2020"}`),
		},
		{"header only", "id,label\n", defaults, list("id", "label"), nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			columns, err := Questions(t.Context(), piped(c.file, Dialect{}), c.mapping, calling(func(questions []Question) error {
				for _, q := range questions {
					asked := fmt.Sprintf("%s %s %s", q.ID, shortTime(q.Valid), shortTime(q.Recorded))
					if q.ID == "" {
						asked = "none"
					}
					got = append(got, asked+" "+string(q.Own.JSON()))
				}
				return nil
			}))
			if err != nil {
				t.Fatal(err)
			}
			wantEqual(t, got, c.want)
			wantEqual(t, columns, c.columns)
		})
	}
	_, err := Questions(t.Context(), piped("id,day\n", Dialect{}), Mapping{}, Sink[Question]{})
	wantRefusal(t, err, "--valid-col")
}
