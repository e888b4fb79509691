package source

import (
	"reflect"
	"testing"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/timeline"
)

func TestSteps(t *testing.T) {
	data := doc.Value(`{"a":null,"b":1.10}`).Object()
	at := mustTime("2020")
	want := []Step{
		{Type: "house", ID: "007", Fields: list("b", "a"), Step: timeline.Step{Verb: timeline.Recreate, At: at, Change: timeline.Change{Kind: timeline.Replace, Data: data, Until: instant.Forever, EventType: "sale"}}},
		{ID: "2", HasOp: true, Fields: list("a", "b"), Step: timeline.Step{Verb: timeline.Amend, Change: timeline.Change{Kind: timeline.Patch, Data: data}}},
		{ID: "c", Fields: []string{}, Step: timeline.Step{Verb: timeline.Recreate, At: at, MoveTo: mustTime("2021")}},
		{ID: "d", HasOp: true, Fields: []string{}, Step: timeline.Step{Verb: timeline.Recreate, At: at, Change: timeline.Change{Kind: timeline.Retract}}},
		{ID: "e", Fields: []string{}, Step: timeline.Step{Verb: timeline.Recreate, At: at, Change: timeline.Change{Kind: timeline.End, Until: mustTime("2022")}}},
	}
	for i := range want {
		want[i].Step.Index, want[i].Step.Origin.Line = i, i+2
	}
	for _, file := range list(`
{"id":"007","type":"house","valid_at":"2020","event_type":"sale","data":{"b":1.10,"a":null},"replace":true,"until":"forever"}
{"data":{"a":null,"b":1.10},"op":"amend","id":2,"end":false,"until":null}
{"id":"c","valid_at":"2020","move_to":"2021"}
{"op":"recreate","id":"d","valid_at":"2020","retract":true}
{"id":"e","valid_at":"2020","end":true,"until":"2022"}`,
		`Op;ID;type;valid_at;event_type;data;replace;end;until;move_to;retract;
;007;house;1-1-2020;sale;"{""b"":1.10,""a"":null}";TRUE;;forever;;;
amend;2;;;;{"a":null,"b":1.10};;false;;;;
;c;;2020;;;;;;2021;;
recreate;d;;2020;;;;;;;true;
;e;;2020;;;;true;2022;;;`) {
		if got, err := Steps(t.Context(), piped(file, Dialect{})); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v and the error %v\nwant %+v", got, err, want)
		}
	}
}

func TestBadSteps(t *testing.T) {
	const point = `"id":"a","valid_at":"2020",`
	for members, refusal := range map[string]string{
		point + `"moveto":"2021"`:              `did you mean "move_to"`,
		point + `"v":1`:                        `--jq '{"id", "valid_at", "data": {"v"}}'`,
		point + `"op":"register","end":true`:   "recreate or amend",
		point + `"op":"amend","retract":true`:  "amend and retract do not go together",
		point + `"retract":true,"data":{}`:     "retract and data do not go together",
		point + `"move_to":"2020"`:             "the point already is",
		point + `"end":true,"data":{}`:         "end and data do not go together",
		point + `"replace":true`:               "needs data",
		point + `"end":false`:                  "nothing to write",
		point + `"end":"yes"`:                  "true or false",
		point + `"end":true,"type":5`:          "expected text",
		point + `"end":true,"until":"2020"`:    "not after the valid time",
		point + `"data":[1]`:                   "expected an object",
		point + `"data":{"_id":1}`:             "reserved",
		point + `"end":true,"END":true`:        "twice",
		`"id":"a","end":true`:                  "needs valid_at",
		`"id":"a","valid_at":"now","end":true`: "not a time",
		`"valid_at":"2020","end":true`:         "needs an id",
	} {
		_, err := Steps(t.Context(), piped("\n{"+members+"}", Dialect{}))
		wantRefusal(t, err, "stdin line 2", refusal)
	}
}
