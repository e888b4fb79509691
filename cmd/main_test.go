package cmd_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"asof/cmd"
	"asof/internal/asoftest"
	"asof/internal/instant"
	"asof/internal/jq"
)

// clockVariable stops the clock at a time in RFC 3339. Only the asof of these tests reads it.
const clockVariable = "ASOF_TEST_CLOCK"

// TestMain puts this executable on the PATH as asof, so that tests can run real processes.
func TestMain(m *testing.M) {
	jq.ServeIfChild()
	testscript.Main(withoutSettings{m}, map[string]func(){"asof": func() { os.Exit(runAsof()) }})
}

// withoutSettings clears the settings for the tests alone: the processes that they start keep theirs.
type withoutSettings struct{ *testing.M }

func (w withoutSettings) Run() int {
	asoftest.ClearSettings()
	return w.M.Run()
}

func runAsof() int {
	text, isStopped := os.LookupEnv(clockVariable)
	if !isStopped {
		return cmd.Main(instant.SystemClock)
	}
	now, err := time.Parse(time.RFC3339, text)
	if err != nil {
		fmt.Fprintln(os.Stderr, clockVariable+":", err)
		return 1
	}
	return cmd.Main(func() instant.Time { return instant.Of(now) })
}

// demoRegister returns a fresh copy of the register that the examples are about.
func demoRegister(t *testing.T) *asoftest.Register {
	t.Helper()
	r := asoftest.NewRegister(t)
	r.Must("demo")
	return r
}

func requireProgram(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(err)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// decode reads JSON into a T.
func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.200q", err, text)
	}
	return value
}
