package formattest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"asof/internal/asoftest"
)

func TestMain(m *testing.M) { asoftest.Main(m) }

// thaw returns a copy of the frozen register, and works in its folder.
func thaw(t *testing.T) *asoftest.Register {
	r := asoftest.NewRegister(t)
	folder := filepath.Dir(r.Path)
	if err := os.CopyFS(folder, os.DirFS("../../testdata/format1")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	r.Path = filepath.Join(folder, "register.db")
	return r
}

// wantFrozenAnswers runs the name of each file in the archive, and expects its content.
func wantFrozenAnswers(t *testing.T, r *asoftest.Register) {
	t.Helper()
	answers, err := txtar.ParseFile("answers.txtar")
	if err != nil || len(answers.Files) == 0 {
		t.Fatalf("no answers: %v", err)
	}
	for _, answer := range answers.Files {
		if got := r.Must(strings.Fields(answer.Name)...); got != string(answer.Data) {
			t.Errorf("asof %s prints\n%swant\n%s", answer.Name, got, answer.Data)
		}
	}
}

func TestAnswersRepeat(t *testing.T) { wantFrozenAnswers(t, thaw(t)) }

func TestAnswersRepeatAfterLaterWrites(t *testing.T) {
	r := thaw(t)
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
	wantFrozenAnswers(t, r)
}

// A job that is run again after an upgrade must still be known for a retry.
func TestRetriesStoreNothing(t *testing.T) {
	r := thaw(t)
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
