package cmd_test

import (
	"bytes"
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"

	"asof/cmd"
	"asof/internal/instant"
	"asof/internal/store"
)

var keepGoing = flag.Bool("continue", false, "go on with a script after a line of it has failed")

// TestScripts runs the user stories in testdata/script. In a script the clock
// stands at the start of 2025, commits are by "tester", and the output is CSV.
// Beside testscript's own commands there are those below.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                "../testdata/script",
		Setup:              setUpScript,
		RequireUniqueNames: true,
		ContinueOnError:    *keepGoing,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"fails":   command(2, fails),
			"prints":  command(0, prints),
			"capture": command(3, capture),
			"obey":    command(1, obey),
		},
	})
}

func setUpScript(env *testscript.Env) error {
	env.Setenv(clockVariable, "2025-01-01T00:00:00Z")
	env.Setenv("ASOF_BY", "tester")
	env.Setenv("ASOF_OUTPUT", "csv")
	env.Defer(func() { verifyRegisters(env.T().(testing.TB), env.WorkDir) })
	return nil
}

// verifyRegisters checks every register that a script has left behind.
func verifyRegisters(t testing.TB, folder string) {
	files, err := readFiles(folder)
	if err != nil {
		t.Error(err)
	}
	for path := range files {
		if !store.IsRegister(path) {
			continue
		}
		var output bytes.Buffer
		world := cmd.World{Stdout: &output, Stderr: &output, Clock: instant.SystemClock}
		if status := cmd.Run(t.Context(), []string{"verify", "--db", path, "--config", os.DevNull}, world); status != 0 {
			t.Errorf("verify %s: status %d\n%s", filepath.Base(path), status, &output)
		}
	}
}

// readFiles returns the content of each file in and below a folder.
func readFiles(folder string) (map[string]string, error) {
	files := map[string]string{}
	return files, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = string(content)
		return err
	})
}

// command adapts a script command that cannot be negated, and takes at least so many arguments.
func command(atLeast int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < atLeast {
			ts.Fatalf("this command takes no ! and at least %d arguments", atLeast)
		}
		run(ts, args)
	}
}

// fails requires an exact exit status, and that no file was made, changed or removed.
//
//	fails STATUS PROGRAM [ARG...]
func fails(ts *testscript.TestScript, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	before, err := readFiles(ts.Getenv("WORK"))
	ts.Check(err)

	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != want {
		ts.Fatalf("got %v, want exit status %d", err, want)
	}

	after, err := readFiles(ts.Getenv("WORK"))
	ts.Check(err)
	if !maps.Equal(before, after) {
		ts.Fatalf("the command failed, yet it changed files: there were %q, and there are %q",
			slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after)))
	}
}

// midnight is left out of expected lines, which keeps a timeline readable at a glance.
const midnight = "T00:00:00Z"

// prints requires that stdout was exactly these lines. A date stands for its midnight in UTC.
//
//	prints [LINE...]
func prints(ts *testscript.TestScript, lines []string) {
	want := strings.Join(append(lines, ""), "\n")
	got := strings.ReplaceAll(ts.ReadFile("stdout"), midnight, "")
	if got != want {
		ts.Fatalf("\n%s", diff.Diff("want", []byte(want), "stdout", []byte(got)))
	}
}

// capture sets a variable to the group in the first match of a pattern.
//
//	capture VARIABLE stdout|stderr|FILE PATTERN
func capture(ts *testscript.TestScript, args []string) {
	ts.Setenv(args[0], findGroup(ts, args[1], args[2]))
}

// obey pastes into a shell the commands that the last message suggests after these words.
//
//	obey WORDS...
func obey(ts *testscript.TestScript, hints []string) {
	var commands []string
	for _, words := range hints {
		commands = append(commands, findGroup(ts, "stderr", regexp.QuoteMeta(words)+`.*?: (asof .*)$`))
	}
	ts.Check(ts.Exec("sh", "-exc", strings.Join(commands, "\n")))
}

func findGroup(ts *testscript.TestScript, file, pattern string) string {
	re, err := regexp.Compile("(?m)" + pattern)
	ts.Check(err)
	match := re.FindStringSubmatch(ts.ReadFile(file))
	if len(match) != 2 {
		ts.Fatalf("%s has no match of %#q with one group", file, pattern)
	}
	return match[1]
}
