package docs

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"asof/cmd"
	"asof/internal/asoftest"
	"asof/internal/instant"
	"asof/internal/jq"
)

var update = flag.Bool("update", false, "rewrite the outputs in the docs that no longer match")

func TestMain(m *testing.M) {
	jq.ServeIfChild()
	testscript.Main(m, map[string]func(){"asof": func() { os.Exit(cmd.Main(instant.SystemClock)) }})
}

func pages(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}
	return append(paths, filepath.Join("..", "README.md"))
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// example is a command in a console block, and where its output stands in the page.
type example struct {
	command    string
	start, end int
}

// A command goes on after a backslash, or to the end of its here-document.
var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	command      = regexp.MustCompile(`(?m)^\$ (.*<<'EOF'.*\n(?:.*\n)*?EOF\n|(?:.*\\\n)*.*\n)`)
	otherProgram = regexp.MustCompile(`\b(duckdb|sqlite3|sha256sum)\b`)
)

// examples leaves out the blocks that need a program that is not installed.
func examples(t *testing.T, page string) (all []example) {
	t.Helper()
	for _, block := range consoleBlock.FindAllStringSubmatchIndex(page, -1) {
		start, end := block[2], block[3]
		var inBlock []example
		canRun := true
		for i, found := range command.FindAllStringSubmatchIndex(page[start:end], -1) {
			if i > 0 {
				inBlock[i-1].end = start + found[0]
			}
			inBlock = append(inBlock, example{page[start+found[2] : start+found[3]], start + found[1], end})
			for _, program := range otherProgram.FindAllString(inBlock[i].command, -1) {
				if _, err := exec.LookPath(program); err != nil {
					t.Logf("skipping a block, as %s is not installed", program)
					canRun = false
				}
			}
		}
		if canRun {
			all = append(all, inBlock...)
		}
	}
	return all
}

// Times that come from the clock, and hashes, differ from run to run.
var varying = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z|\b[0-9a-f]{64}\b|--cursor [\w-]+`)

// matches lets … in the page stand for any text.
func matches(shown, got string) bool {
	pattern := regexp.QuoteMeta(varying.ReplaceAllString(shown, "…"))
	return regexp.MustCompile(`(?s)^` + strings.ReplaceAll(pattern, "…", ".*") + `$`).MatchString(got)
}

// run runs the commands in one shell and one empty folder. An output ends with the status, unless that is 0.
func run(t *testing.T, all []example) []string {
	t.Helper()
	const separator = "\x1e"
	var script strings.Builder
	for _, e := range all {
		script.WriteString(e.command + `status_=$?; [ $status_ = 0 ] || echo "(exit $status_)"; printf '\036'` + "\n")
	}
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", script.String())
	shell.Dir = t.TempDir()
	shell.Env = append(os.Environ(), "HOME="+shell.Dir, "XDG_CONFIG_HOME="+shell.Dir, "ASOF_BY=me", "COLUMNS=", "checkout="+checkout)
	output, err := shell.CombinedOutput()
	outputs := strings.Split(string(output), separator)
	if err != nil || len(outputs) != len(all)+1 {
		t.Fatalf("the shell stopped early: %v\n%s", err, output)
	}
	return outputs
}

func TestExamples(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	asoftest.ClearSettings()
	for _, path := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			page := read(t, path)
			all := examples(t, page)
			outputs, updated := run(t, all), page
			for i, e := range slices.Backward(all) {
				if got := outputs[i]; !matches(page[e.start:e.end], got) {
					if updated = updated[:e.start] + got + updated[e.end:]; !*update {
						t.Errorf("$ %sprints:\n%sbut the page shows:\n%s", e.command, got, page[e.start:e.end])
					}
				}
			}
			if *update && updated != page {
				if err := os.WriteFile(path, []byte(updated), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestLinks(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]*)(#[^)]*)?\)`)
	readme := read(t, filepath.Join("..", "README.md"))
	for _, path := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(read(t, path), -1) {
			target, anchor := filepath.Join(filepath.Dir(path), cmp.Or(found[1], filepath.Base(path))), found[2]
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.Contains(anchorsIn(read(t, target)), anchor) {
				t.Errorf("%s: %s has no heading %s", path, target, anchor)
			}
		}
		if filepath.Dir(path) == "." && !strings.Contains(readme, "(docs/"+path+")") {
			t.Errorf("the README does not link to %s", path)
		}
	}
}

// anchorsIn returns those that a forge makes of the headings of a page.
func anchorsIn(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, "#"+strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestPictureIsTheDemos(t *testing.T) {
	register := asoftest.NewRegister(t)
	register.Must("demo")
	got := register.Must("timeline", "canal-12", "--svg", "-")
	if *update {
		if err := os.WriteFile("timeline.svg", []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got != read(t, "timeline.svg") {
		t.Error("timeline.svg is stale: run go test ./docs -update")
	}
}
