//go:build mariadb

package mariadbtest

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
)

// row keeps values as they are spelled, so that 1.10 is not 1.1.
type row map[string]json.RawMessage

// parseRows leaves out nulls, as asof leaves out a field that has no value.
func parseRows(t *testing.T, lines string) (rows []row) {
	t.Helper()
	for line := range strings.Lines(lines) {
		var r row
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		maps.DeleteFunc(r, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
		rows = append(rows, r)
	}
	return rows
}

func wantSameRows(t *testing.T, at, ours, theirs string) {
	t.Helper()
	same := func(a, b row) bool { return maps.EqualFunc(a, b, slices.Equal) }
	if !slices.EqualFunc(parseRows(t, ours), parseRows(t, theirs), same) {
		t.Fatalf("at %s asof has\n%sand MariaDB\n%s", at, ours, theirs)
	}
}
