package jsonschema

import (
	"testing"

	"asof/internal/doc"
)

func value(t testing.TB, text string) doc.Value {
	t.Helper()
	value, err := doc.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func object(t testing.TB, text string) doc.Object {
	t.Helper()
	return value(t, text).Object()
}
