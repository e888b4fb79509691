package main

import "testing"

func TestCompareAnswers(t *testing.T) {
	for _, test := range []struct {
		name, first, second string
		equal               bool
	}{
		{"order of fields", `{"a":1,"b":{"x":1,"y":2}}`, `{"b": {"y": 2, "x": 1}, "a": 1}`, true},
		{"escapes", `{"a":"é\n"}`, `{"a":"\u00e9\u000a"}`, true},
		{"null for a missing field", `{"a":1}`, `{"a":1,"b":null}`, true},
		{"form of a time", `{"_valid_at":"2021-06-01T09:30:00Z"}`, `{"_valid_at":"2021-06-01 09:30:00"}`, true},
		{"a day for its start", `{"_valid_at":"2021-06-01T00:00:00Z"}`, `{"_valid_at":"2021-06-01"}`, true},
		{"form of a fraction", `{"a":2,"b":0.00001}`, `{"a":2.0,"b":1e-5}`, true},
		{"the last digit of a fraction", `{"a":64551.2543043118}`, `{"a":64551.2543043119}`, false},
		{"array around the rows", "{\"a\":[1]}\n{\"a\":2}\n", "[{\"a\":[1]},\r\n{\"a\":2}]\r\n", true},
		{"another time", `{"_valid_at":"2021-06-01T09:30:00Z"}`, `{"_valid_at":"2021-06-01 09:30:01"}`, false},
		{"another nested value", `{"a":{"x":[1,2]}}`, `{"a":{"x":[2,1]}}`, false},
		{"text for a number", `{"a":1}`, `{"a":"1"}`, false},
		{"one more field", `{"a":1}`, `{"a":1,"b":2}`, false},
		{"one more row", "{\"a\":1}\n", "{\"a\":1}\n{\"a\":1}\n", false},
		{"order of rows", "{\"a\":1}\n{\"a\":2}\n", "{\"a\":2}\n{\"a\":1}\n", false},
		{"no rows", "", "", false},
		{"no JSON", "a,b\n", "a,b\n", false},
	} {
		t.Run(test.name, func(t *testing.T) {
			if err := compareAnswers([]byte(test.first), []byte(test.second)); (err == nil) != test.equal {
				t.Errorf("got %v, want equal: %t", err, test.equal)
			}
		})
	}
}
