package trusttest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestChainQueryGivesEachHash(t *testing.T) {
	t.Parallel()
	r := newSample(t)
	hashes := r.hashes()
	if len(hashes) != len(sampleHistory) {
		t.Fatalf("%d commits, want %d", len(hashes), len(sampleHistory))
	}
	for i, want := range hashes {
		if got := r.chainHash(i + 1); got != want {
			t.Errorf("commit %d: chain.sql gives %s, and it has %s", i+1, got, want)
		}
	}
}

// viewAsJSON gives the rows of the snapshots view the names that asof snapshots uses.
const viewAsJSON = `
	SELECT json_object('_id', id, '_seq', seq, '_commit', commit_no, '_operation', operation, '_previous_seq', previous_seq,
	                   '_valid_at', valid_at, '_recorded_at', recorded_at, '_projected_at', projected_at,
	                   '_ended', json(iif(state IS NULL, 'true', 'false')), 'state', state)
	FROM snapshots WHERE stream = '%s' AND reverted_by IS NULL ORDER BY seq`

// comparableSnapshots spells the rows of the view and those of asof alike. Values keep their digits.
func comparableSnapshots(t *testing.T, lines string) (snapshots []string) {
	t.Helper()
	for _, row := range decodeLines[map[string]json.RawMessage](t, lines) {
		var state string
		if text, isFromView := row["state"]; isFromView {
			check(t, json.Unmarshal(text, &state))
			delete(row, "state")
		}
		if state != "" {
			check(t, json.Unmarshal([]byte(state), &row))
		}
		var members []string
		for _, name := range slices.Sorted(maps.Keys(row)) {
			value := string(row[name])
			if at := new(time.Time); strings.HasSuffix(name, "_at") {
				check(t, at.UnmarshalJSON(row[name]))
				value = at.String()
			}
			members = append(members, name+"="+value)
		}
		snapshots = append(snapshots, strings.Join(members, " "))
	}
	return snapshots
}

func TestViewsGiveTheSameSnapshots(t *testing.T) {
	t.Parallel()
	const fields = "_id,_seq,_commit,_operation,_previous_seq,_valid_at,_recorded_at,_projected_at,_ended,*"
	for name, selectLines := range map[string]func(r *register, query string) string{
		"driver": func(r *register, query string) string { return strings.Join(column[string](r, query), "\n") },
		"shell": func(r *register, query string) string {
			needCommand(r.t, "sqlite3", ":memory:", "SELECT '[]' ->> 0")
			lines, err := exec.Command("sqlite3", r.Path, query).Output()
			check(r.t, err)
			return string(lines)
		},
	} {
		parallel(t, name, func(t *testing.T) {
			r := newSample(t)
			r.Must("register", "odd", "--type", "lease", "--valid-at", "0001-01-01T00:00:00.000001Z", "--replace",
				"--data", `{"a \"name\"": "line\nbreak\u0000", "nothing": null, "tiny": 1E-400, "": {}}`)
			r.Must("register", "empty", "--type", "lease", "--valid-at", "9998-12-31T23:59:59.999999Z", "--replace", "--data", "{}")
			for stream, flag := range map[string]string{"default": "--type", "stock": "--type", "gdp": "--type", "lease": "--type", "bill": "--projection"} {
				got := comparableSnapshots(t, selectLines(r, fmt.Sprintf(viewAsJSON, stream)))
				want := comparableSnapshots(t, r.Must("snapshots", flag, stream, "--fields", fields, "-o", "jsonl"))
				if len(got) != len(want) || len(want) == 0 {
					t.Fatalf("%s: the view has %d snapshots, and asof %d", stream, len(got), len(want))
				}
				for i := range want {
					if got[i] != want[i] {
						t.Fatalf("%s: the view has\n%s\nand asof\n%s", stream, got[i], want[i])
					}
				}
			}
		})
	}
}
