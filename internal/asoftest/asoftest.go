// Package asoftest helps tests to drive asof from the outside, on real files.
package asoftest

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"asof/cmd"
	"asof/internal/instant"
	"asof/internal/jq"
)

// Result is what a command left behind.
type Result struct {
	Status         int
	Stdout, Stderr string
}

// Register is a register in a folder of its own, which need not exist yet.
type Register struct {
	Path  string
	Clock instant.Clock
	t     testing.TB
}

// NewRegister returns a register that is verified when the test ends.
func NewRegister(t testing.TB) *Register {
	t.Helper()
	r := &Register{Path: filepath.Join(t.TempDir(), "r.db"), Clock: instant.SystemClock, t: t}
	t.Cleanup(func() {
		if _, err := os.Stat(r.Path); err != nil {
			return
		}
		if result := r.Run("verify"); result.Status != 0 {
			t.Errorf("verify at the end of the test: status %d\n%s", result.Status, result.Stderr)
		}
	})
	return r
}

// Run runs a command line on the register, through the entry point of the binary but in this process.
func (r *Register) Run(args ...string) Result { return r.Pipe("", args...) }

// Pipe is like Run, with something on stdin.
func (r *Register) Pipe(stdin string, args ...string) Result {
	var stdout, stderr bytes.Buffer
	world := cmd.World{Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr, Clock: r.Clock}
	status := cmd.Run(context.Background(), append([]string{"--db", r.Path, "--config", os.DevNull}, args...), world)
	return Result{status, stdout.String(), stderr.String()}
}

// Must is like Run for a command that has to succeed, and returns its stdout.
func (r *Register) Must(args ...string) string {
	r.t.Helper()
	result := r.Run(args...)
	if result.Status != 0 {
		r.t.Fatalf("asof %s: status %d\n%s", strings.Join(args, " "), result.Status, result.Stderr)
	}
	return result.Stdout
}

// Main runs the tests of a package, without the settings of whoever runs them.
func Main(m *testing.M) {
	jq.ServeIfChild()
	ClearSettings()
	// Thousands of short commands share a tiny heap, and collecting it took a quarter of their time.
	debug.SetGCPercent(1000)
	runtime.MemProfileRate = 0 // which -memprofilerate sets again
	os.Exit(m.Run())
}

// ClearSettings takes asof's variables out of the environment.
func ClearSettings() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "ASOF_") && !strings.HasPrefix(name, "ASOF_TEST_") {
			_ = os.Unsetenv(name) // it was just listed
		}
	}
}
