// Package faulttest checks errors in tests.
package faulttest

import (
	"strings"
	"testing"

	"asof/internal/fault"
)

// WantInvalid checks the kind of an error, and that it names the given things.
func WantInvalid(t *testing.T, subject string, err error, mentions ...string) {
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
