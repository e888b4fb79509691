package jsonschema

import (
	"strings"
	"testing"

	"asof/internal/doc"
	"asof/internal/fault"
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

// wantInvalid checks the kind of an error, and that it names the given things.
func wantInvalid(t *testing.T, subject string, err error, mentions ...string) {
	t.Helper()
	if err == nil || fault.KindOf(err) != fault.Invalid {
		t.Errorf("%s: got %v, want an error of the kind invalid", fault.Excerpt(subject), err)
		return
	}
	for _, mention := range mentions {
		if !strings.Contains(err.Error(), mention) {
			t.Errorf("%s: the error %q does not mention %q", fault.Excerpt(subject), err, mention)
		}
	}
}
