package source

import "testing"

func TestJSON(t *testing.T) {
	both := list(`1.0 2024-01-01 {"n":1.10,"o":{"a":[],"b":"é"}}`, `b 2024-01-01 {"":"12,5","n":null}`)
	const first, second = `{"id":1.0, "o":{"b":"\u00e9","a":[ ]}, "n":1.10}`, `{"n":null,"id":"b","":"12,5"}`
	cases := []importCase{
		{name: "lines", file: first + "\r\n \n" + second, want: both},
		{name: "array", file: " [" + first + " ,\n" + second + "]\n", want: both},
		{name: "indented", file: "{\n" + first[1:] + "\n" + second, want: both},
		{name: "empty array", file: "[ ]"},
		{name: "broken lines", file: "{\"id\":1\n" + second + "\n[]\n", refusal: list("2 bad rows", "line 1: bad JSON", "line 3: bad JSON")},
		{name: "broken inside a row", file: "[{\n\"id\":1,\n\"x\":NaN}]", refusal: list("line 3: bad JSON")},
		{name: "comment", file: "// rows\n" + first, refusal: list("line 2: JSON starts here")},
		{name: "duplicate keys", file: `{"id":1,"x":1,"x":2}`, refusal: list("twice")},
		{name: "no id", file: second + "\n" + `{"key":1}`, refusal: list("line 2", "--id", `"key"`)},
		{name: "nested id", file: `{"id":[1]}`, refusal: list("text or a number")},
		{name: "null id", file: `{"id":null}`, refusal: list("id is empty")},
		{name: "cut between rows", file: "[" + first + ",\n", refusal: list("never closed")},
		{name: "cut in a row", file: "[" + first + ",\n" + second[:9], refusal: list("line 2", "cut off")},
		{name: "no comma", file: "[" + first + "\n" + second + "]", refusal: list("line 2", "comma")},
		{name: "last comma", file: "[" + first + ",]", refusal: list("comma")},
		{name: "not objects", file: "[1]", refusal: list("expected a row")},
		{name: "more text", file: "[]\n[]", refusal: list("line 2", "follows the array")},
	}
	for i := range cases {
		cases[i].mapping = in2024
	}
	runCases(t, cases)
}
