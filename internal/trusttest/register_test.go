package trusttest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"asof/internal/asoftest"
)

// The only files that a command may leave in the folder of a register.
const (
	registerName = "r.db"
	extractName  = "copy.db"
)

var outputNames = []string{"out.jsonl", "out.parquet", "out.svg", "out.cursor"}

// register has a folder of its own. What is under test runs as a [process]; the
// embedded methods, which stay in this one, prepare and inspect.
type register struct {
	*asoftest.Register
	t *testing.T
	// launch is the start of the command line of its processes.
	launch []string
}

// newRegister returns one that does not exist yet, and is verified when the test ends.
func newRegister(t *testing.T) *register {
	executable, err := os.Executable()
	check(t, err)
	r := &register{asoftest.NewRegister(t), t, []string{executable}}
	r.Clock = stillClock.read
	return r
}

func (r *register) folder() string { return filepath.Dir(r.Path) }

func (r *register) file(name string) string { return filepath.Join(r.folder(), name) }

func (r *register) write(name string, content []byte) {
	r.t.Helper()
	check(r.t, os.WriteFile(r.file(name), content, 0o600))
}

func (r *register) read(name string) []byte {
	r.t.Helper()
	content, err := os.ReadFile(r.file(name))
	check(r.t, err)
	return content
}

func (r *register) clear() {
	r.t.Helper()
	for _, name := range fileNames(r.folder()) {
		check(r.t, os.Remove(r.file(name)))
	}
}

// reset leaves one register with the given content in the folder.
func (r *register) reset(content []byte) {
	r.t.Helper()
	r.clear()
	r.write(registerName, content)
}

// toBeDamaged spares the register its verification when the test ends.
func (r *register) toBeDamaged() *register {
	r.t.Cleanup(r.clear)
	return r
}

func (r *register) verify(args ...string) result {
	args = append([]string{"verify"}, args...)
	return result{r.Run(args...), r.t, args}
}

// state describes the registers in the folder by what verify says, head hash
// included, and the outputs by their content. It works on a copy, so that the
// next command still meets whatever the last one left.
func (r *register) state() string {
	r.t.Helper()
	twin := *r.Register
	folder := r.folder() + "-copy"
	check(r.t, os.CopyFS(folder, os.DirFS(r.folder())))
	defer func() { check(r.t, os.RemoveAll(folder)) }()
	var state strings.Builder
	for _, name := range fileNames(folder) {
		if slices.Contains(outputNames, name) {
			fmt.Fprintf(&state, "%s: %x\n", name, sha256.Sum256(r.read(name)))
		} else if !isSideFile(name) {
			twin.Path = filepath.Join(folder, name)
			verdict := twin.Run("verify")
			fmt.Fprintf(&state, "%s: %s%s", name, verdict.Stdout, verdict.Stderr)
		}
	}
	return state.String()
}

func (r *register) wantState(want string, after result) {
	r.t.Helper()
	if got := r.state(); got != want {
		r.t.Errorf("after %s\nthe folder has\n%swant\n%s", after, got, want)
	}
}

func (r *register) wantNoSideFiles(after any) {
	r.t.Helper()
	if left := sideFiles(r.folder()); len(left) > 0 {
		r.t.Errorf("%q left behind after %s", left, after)
	}
}

func fileNames(folder string) (names []string) {
	entries, _ := os.ReadDir(folder) // the test made it
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func isSideFile(name string) bool {
	return name != registerName && name != extractName && !slices.Contains(outputNames, name)
}

func sideFiles(folder string) []string {
	return slices.DeleteFunc(fileNames(folder), func(name string) bool { return !isSideFile(name) })
}

// decodeLines reads output in JSON Lines.
func decodeLines[T any](t *testing.T, text string) (rows []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		var row T
		check(t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}
