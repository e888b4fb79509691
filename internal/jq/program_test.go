package jq

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"asof/internal/doc"
	"asof/internal/fault/faulttest"
)

const parcel = `{"area":162,"big":9007199254740993,"city":"Utrecht","huge":1e400,"owner":{"name":"Ada","tags":["a","b"]},"rate":1.10,"value":341000}`

func TestCompileRefuses(t *testing.T) {
	for _, c := range []struct{ source, mention string }{
		{"", "missing query"},
		{"{a: 1,\n é: }", "line 2, column 2"},
		{"{a: .a", "line 1, column 7"},
		{`{nope: "nope", b: nope}`, "line 1, column 19"},
		{"def f(x): x;\nf(1) | f", "line 2, column 8"},
		{`{$nope}`, "line 1, column 2"},
		{`1, break $out`, "line 1, column 10"},
		{"# now\n{now: .now, t: (try now catch 0)}", "line 2, column 21: now reads the clock"},
		{`"\(now)"`, "clock"},
		{`def f: localtime; 1`, "time zone"},
		{`strflocaltime("%H")`, "time zone"},
		{`strptime("%H %Z")`, "time zone"},
		{`strptime("%+")`, "time zone"},
		{`env.HOME`, "environment"},
		{`{$ENV}`, "environment"},
		{`[inputs]`, "files"},
		{`"m" | modulemeta`, "files"},
		{`import "m" as m; .`, "files"},
		{`debug`, "stderr"},
		{strings.Repeat(" ", maxSource) + ".", "limit"},
	} {
		_, err := Compile(c.source)
		faulttest.WantInvalid(t, c.source, err, c.mention)
	}
}

func TestProject(t *testing.T) {
	runner := testRunner(t, ordinaryLimits())
	for _, c := range []struct{ source, want string }{
		{`.`, parcel},
		{`{}`, `{}`},
		{`empty`, ``},
		{`.absent`, ``},
		{`select(.area > 200) | {city}`, ``},
		{`select(.area < 200) | {city}`, `{"city":"Utrecht"}`},
		{`select(.area < 200) | {n: length}`, `{"n":7}`},
		{`{rate, big, huge, absent}`, `{"absent":null,"big":9007199254740993,"huge":1e400,"rate":1.10}`},
		{`{a: (.big * 10000), b: (.value / .area), c: (1 / 4e9), d: -.rate}`, `{"a":90071992547409930000,"b":2104.938271604938,"c":2.5e-10,"d":-1.10}`},
		{`{"\n": "\u007f\t", "A": {"\"": 1, "#": 2}, "": "é<"}`, "{\"\":\"é<\",\"A\":{\"#\":2,\"\\\"\":1},\"\\n\":\"\x7f\\t\"}"},
		{`{tag: .owner.tags[.area - 161], text: "\(.city) \(.rate)"}`, `{"tag":"b","text":"Utrecht 1.10"}`},
		{`{(.city): (if .area > 1 then .value else .rate end)}`, `{"Utrecht":341000}`},
		{`.rate as $r | {$r, area}`, `{"area":162,"r":1.10}`},
		{`.owner | del(.tags[0]) | .name |= ascii_upcase | .n += 1`, `{"n":1,"name":"ADA","tags":["b"]}`},
		{`pick(.owner.name) | .list[2] = 1`, `{"list":[null,null,1],"owner":{"name":"Ada"}}`},
		{`def setpath(a; b): {a: a}; def twice: . * 2; setpath(.area | twice; 0)`, `{"a":324}`},
		{`{city: (.city | gsub("[aeiou]"; "-") * 2)}`, `{"city":"Utr-chtUtr-cht"}`},
		{`{n: (try ([range(5000)] | add) catch "swallowed")}`, `{"n":12497500}`},
		{`{n: ((.city * 2)? // "swallowed")}`, `{"n":"UtrechtUtrecht"}`},
		{`{t: ("1970-01-01T01:00:00+01:00" | fromdate), z: ("%Z" | strptime("%%Z")[0])}`, `{"t":0,"z":1900}`},
	} {
		state := object(t, parcel)
		results, err := runner.Run(t.Context(), compile(t, c.source), []doc.Object{state, state})
		if err != nil || len(results) != 2 {
			t.Errorf("%s: got %v, %v", c.source, results, err)
		}
		for _, got := range results {
			if string(got.JSON()) != c.want {
				t.Errorf("%s: got %s, want %s", c.source, got.JSON(), c.want)
			} else if got.Exists() && got != object(t, c.want) {
				t.Errorf("%s: %+v is not canonical", c.source, got)
			}
		}
	}
}

func TestProjectRefuses(t *testing.T) {
	for _, c := range []struct{ source, mention string }{
		{`{}, {}`, "more than one"},
		{`repeat(null)`, "more than one"},
		{`[1]`, "array"},
		{`false`, "boolean"},
		{`{_id: 1}`, `"_id"`},
		{`{a: [nan]}`, `NaN`},
		{`{a: (.huge + 1)}`, `infinity`},
		{`{a: ("/w==" | @base64d)}`, "UTF-8"},
		{`{("/w==" | @base64d): 1}`, "UTF-8"},
		{`error("no\nway")`, `no\nway`},
		{`.city + 1`, "cannot add"},
		{`try halt catch {}`, "halt"},
		{`"stop" | halt_error`, "stop"},
		{`{t: (try ("12 EST" | strptime("%H %" + "Z")) catch 0)}`, "time zone"},
		{`reduce range(101) as $i (1; {a: .})`, "100 levels"},
		{`"x" * 1000 | reduce range(60) as $i (.; [., .]) | {a: .}`, "16 MiB"},
	} {
		_, err := runOne(t, ordinaryLimits(), c.source, object(t, parcel))
		faulttest.WantInvalid(t, c.source, err, c.mention)
	}
}

func TestResultMayReachTheLimits(t *testing.T) {
	fill := doc.MaxSize - len(`{"a":""}`)
	for source, wantSize := range map[string]int{
		fmt.Sprintf(`{a: ("x" * %d)}`, fill):   doc.MaxSize,
		fmt.Sprintf(`{a: ("x" * %d)}`, fill+1): 0,
		`reduce range(100) as $i (1; {a: .})`:  100*len(`{"a":}`) + 1,
	} {
		got, err := runOne(t, ordinaryLimits(), source, doc.Empty)
		if len(got.JSON()) != wantSize {
			t.Errorf("%s: got %d bytes, %v; want %d", source, len(got.JSON()), err, wantSize)
		}
	}
}

func TestFieldOrder(t *testing.T) {
	for source, want := range map[string]string{
		`{owner, area}`:                       "owner area a b",
		`. as $b | {"owner": 1, $b, (.a): 1}`: "owner b a area",
		`{owner: {a: 1}, b: 1, a: 1}`:         "owner b a area",
		`. + {b: 1} + {area: 1}`:              "b area a owner",
	} {
		names := []string{"area", "b", "owner", "a"}
		if compile(t, source).FieldOrder(names); !slices.Equal(names, strings.Fields(want)) {
			t.Errorf("%s: got %v, want %s", source, names, want)
		}
	}
}
