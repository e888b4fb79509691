package formattest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"asof/internal/asoftest"
	"asof/internal/instant"
	"asof/schema"
)

func TestMain(m *testing.M) { asoftest.Main(m) }

// thaw returns a copy of the frozen register of a format, and works in its folder.
func thaw(t *testing.T, format int) *asoftest.Register {
	r := asoftest.NewRegister(t)
	folder := filepath.Dir(r.Path)
	if err := os.CopyFS(folder, os.DirFS(fmt.Sprint("../../testdata/format", format))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	r.Path = filepath.Join(folder, "register.db")
	// The register was frozen in 2027, and takes no write from a clock before that.
	r.Clock = func() instant.Time { return instant.Of(time.Date(2028, 1, 1, 0, 0, 0, 0, time.UTC)) }
	return r
}

// wantFrozenAnswers runs the name of each file in the archive, and expects its content,
// but for the format that the file has by now.
func wantFrozenAnswers(t *testing.T, r *asoftest.Register, format int) {
	t.Helper()
	answers, err := txtar.ParseFile("answers.txtar")
	if err != nil || len(answers.Files) == 0 {
		t.Fatalf("no answers: %v", err)
	}
	for _, answer := range answers.Files {
		want := regexp.MustCompile(`"format":\d+`).ReplaceAllString(string(answer.Data), fmt.Sprint(`"format":`, format))
		if got := r.Must(strings.Fields(answer.Name)...); got != want {
			t.Errorf("asof %s prints\n%swant\n%s", answer.Name, got, want)
		}
	}
}

// So a new format cannot be added without a register of its own.
func TestAnswersRepeat(t *testing.T) {
	for format := 1; format <= schema.FormatVersion; format++ {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) {
			r := thaw(t, format)
			r.Must("verify")
			wantFrozenAnswers(t, r, format)
		})
	}
}

// wantRows runs a write and then a read, whose rows it expects with | between them and the starts of years as years.
func wantRows(t *testing.T, r *asoftest.Register, write, read, want string) {
	t.Helper()
	r.Must(strings.Fields(write)...)
	rows := strings.Fields(strings.ReplaceAll(r.Must(append(strings.Fields(read), "-o", "csv")...), "-01-01T00:00:00Z", ""))
	if got := strings.Join(rows[1:], "|"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantFrozenAnswers(t, r, schema.FormatVersion)
}
