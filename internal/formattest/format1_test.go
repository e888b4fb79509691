package formattest

import (
	"strings"
	"testing"

	"asof/schema"
)

func TestAnswersRepeatAfterLaterWrites(t *testing.T) {
	r := thaw(t, 1)
	for _, line := range []string{
		"recreate mill owner=Later value=1 extra=true --valid-at 1400",
		"amend barn rent=1 --type lease --valid-at 2020",
		"recreate nut level=9 --type stock --valid-at 2024-02-20",
		"register plot-0 owner=Later --type plot",
		"projection set bill --jq {owner}",
		"index drop owner,-value --type plot",
		"index rebuild",
	} {
		r.Must(strings.Fields(line)...)
	}
	wantFrozenAnswers(t, r, schema.FormatVersion)
}

// A job that is run again after an upgrade must still be known for a retry.
func TestRetriesStoreNothing(t *testing.T) {
	r := thaw(t, 1)
	before := r.Must("verify")
	for _, line := range []string{
		"import houses.csv --recorded-at 2021 --event-id first-load",
		"import houses.csv --recorded-at 2021",
		"register mill value=12345678901234567890 --valid-at 2021 --recorded-at 2021-03 --event-type sale --event-id sale-1",
	} {
		r.Must(strings.Fields(line)...)
	}
	if after := r.Must("verify"); after != before {
		t.Errorf("the register went from\n%sto\n%s", before, after)
	}
}

// The upgrade is part of a write's transaction, so what stores nothing leaves the old release its file.
func TestOnlyACommitUpgrades(t *testing.T) {
	r := thaw(t, 1)
	r.Must("amend", "mill", "value=2", "--dry-run")
	r.Must("import", "houses.csv", "--recorded-at", "2021")
	if refused := r.Run("amend", "nobody", "value=2"); refused.Status == 0 {
		t.Error("an entity without points was amended")
	}
	wantFrozenAnswers(t, r, 1)
}

// The commits are those of make.sh.
func TestHistoryOfFormat1IsReplayed(t *testing.T) {
	for _, c := range []struct{ name, write, read, want string }{
		{"commands, an until and a move", "register mill grade=1 --valid-at 1800 --recorded-at 2021-02-15 --late",
			"history mill --fields _valid_at,grade,note", "1500,,|1550,,vacant|1600,,vacant|1800,1,vacant|2021,1,vacant|2022,1,"},
		{"a repair with a move", "amend dike grade=1 --valid-at 2020 --recorded-at 2021-06 --late",
			"history dike --fields _valid_at,grade", "2019,1|2023,|2024,"},
		{"a command in the middle", "revert 5", "query mill --fields owner", "Claes"},
		{"a dump that the next one repeated", "revert 18", "history --type stock --fields _id,level", "bolt,4|bolt,5|nut,3"},
		{"a revert", "revert 25", "query dike --fields wrong", "true"},
	} {
		t.Run(c.name, func(t *testing.T) { wantRows(t, thaw(t, 1), c.write, c.read, c.want) })
	}
}

func TestLogOfFormat1MayHaveSkippedRows(t *testing.T) {
	r := thaw(t, 1)
	r.Path = "logs.db"
	before := r.Must("verify")
	for _, line := range []string{"revert 1", "amend a v=9 --valid-at 2020 --recorded-at 2022 --late"} {
		if refused := r.Run(strings.Fields(line)...); refused.Status != 4 || !strings.Contains(refused.Stderr, "commit 2 was stored in format 1") {
			t.Errorf("asof %s: status %d\n%s", line, refused.Status, refused.Stderr)
		}
	}
	if after := r.Must("verify"); after != before {
		t.Errorf("the register went from\n%sto\n%s", before, after)
	}
	// No row that it skipped can have been at a point that is new.
	r.Must("recreate", "a", "v=9", "--valid-at", "2019", "--recorded-at", "2022", "--late")
	r.Must("revert", "2")
}
