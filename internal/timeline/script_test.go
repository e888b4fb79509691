package timeline_test

// Each file in testdata is a script about one entity. Its paragraphs are comments (#),
// commands, and then, if the commands print anything, a line of four dashes and what
// they print. `go test -update` rewrites what stands under the dashes.
//
// These verbs write, and print nothing unless they are refused:
//
//	new                       start an empty history
//	register|amend|recreate T [FIELD=VALUE...] [--replace] [--end] [--retract]
//	                          [--until T] [--move-to T] [--event TYPE] [--recorded T [--late]]
//	repair STEP; STEP...      several of those, as one event
//	revert FROM [TO]          undo commits, and replay the others
//	project FIELD...          set a version of the projection, which keeps these fields
//	tamper SEQ [FIELD=VALUE...] [--drop] [--previous SEQ] [--recorded T]
//	                          alter or drop a stored snapshot
//
// These read the type or, with --projection, its projection:
//
//	get T... [--recorded T] [--commit N]
//	                          the state at each valid time
//	log                       the entries of the latest commit
//	window T                  the entries that a write at that time reads
//	history [T] [--changes|--revisions]
//	blame T                   the commit that gave each field its value
//	spans                     the boxes in which each snapshot is the answer
//	feed FIELD=VALUE          where a feed with that filter has each snapshot
//	verify
//
// A time is 2020, 2020-06 or forever; 2020-1us is a microsecond before 2020, and - is no
// time. Commit 1 is made in 2101, commit 2 in 2102, and so on. That is its projected time
// and, without --recorded, its recorded time. #3 is the entry with seq 3.
//
// Every write must also verify, and give the same through a window as on the whole history.

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"asof/internal/doc"
	"asof/internal/instant"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// run runs one command. A new verb needs a case here, and a line in the key above.
func (r *register) run(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	switch verb {
	case "new":
		*r = register{t: r.t, out: r.out}
	case "register", "amend", "recreate":
		r.event(false, line)
	case "repair":
		r.event(true, strings.Split(rest, ";")...)
	case "revert":
		r.revert(r.parse(rest))
	case "project":
		r.project(r.parse(rest))
	case "tamper":
		r.tamper(r.parse(rest))
	case "get":
		r.get(r.parse(rest))
	case "log":
		r.log(r.parse(rest))
	case "window":
		r.window(r.parse(rest))
	case "history":
		r.history(r.parse(rest))
	case "blame":
		r.blame(r.parse(rest))
	case "spans":
		r.spans(r.parse(rest))
	case "feed":
		r.feed(r.parse(rest))
	case "verify":
		r.verify(r.parse(rest))
	default:
		r.t.Fatalf("unknown verb in %q", line)
	}
}

// args is what follows a verb.
type args struct {
	words                   []string
	data                    doc.Object // the FIELD=VALUE words, if there are any
	until, moveTo, recorded instant.Time
	commit, previous        int64
	event                   string

	replace, end, retract, late, drop, projection, changes, revisions bool
}

func (r *register) parse(text string) (a args) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	for name, at := range map[string]*instant.Time{"until": &a.until, "move-to": &a.moveTo, "recorded": &a.recorded} {
		flags.Func(name, "", func(value string) error {
			*at = r.time(value)
			return nil
		})
	}
	for name, isSet := range map[string]*bool{
		"replace": &a.replace, "end": &a.end, "retract": &a.retract, "drop": &a.drop, "late": &a.late,
		"projection": &a.projection, "changes": &a.changes, "revisions": &a.revisions,
	} {
		flags.BoolVar(isSet, name, false, "")
	}
	flags.Int64Var(&a.commit, "commit", 0, "")
	flags.Int64Var(&a.previous, "previous", 0, "")
	flags.StringVar(&a.event, "event", "", "")
	if err := flags.Parse(strings.Fields(text)); err != nil {
		r.t.Fatalf("%q: %v", text, err)
	}
	var members []doc.Member
	for _, word := range flags.Args() {
		name, value, isField := strings.Cut(word, "=")
		if isField {
			members = append(members, doc.Member{Name: name, Value: doc.Infer(value)})
		} else {
			a.words = append(a.words, word)
		}
	}
	if members != nil {
		a.data = doc.NewObject(members)
	}
	return a
}

func (r *register) time(text string) instant.Time {
	switch text {
	case "-":
		return instant.None
	case "forever":
		return instant.Forever
	}
	if later, ok := strings.CutSuffix(text, "-1us"); ok {
		return r.time(later) - 1
	}
	at, err := instant.UTC.Parse(text)
	if err != nil {
		r.t.Fatal(err)
	}
	return at
}

func (r *register) number(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		r.t.Fatal(err)
	}
	return n
}

func (r *register) printf(format string, values ...any) {
	fmt.Fprintf(r.out, format+"\n", values...)
}

// showTime leaves off the parts of a time that go without saying.
func showTime(at instant.Time) string {
	if at == instant.Forever {
		return "forever"
	}
	text := strings.TrimSuffix(at.String(), "-01T00:00:00Z")
	return strings.TrimSuffix(text, "-01")
}

func showRange(from, until instant.Time) string {
	return showTime(from) + ".." + strings.TrimSuffix(showTime(until), "forever")
}

func showState(state doc.Object) string {
	if !state.Exists() {
		return "absent"
	}
	var fields []string
	for name, value := range state.Members() {
		fields = append(fields, name+"="+value.Plain())
	}
	return "{" + strings.Join(fields, " ") + "}"
}

func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no scripts: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) { runScript(t, path) })
	}
}

func runScript(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const dashes = "\n----\n"
	r, lineNo := &register{t: t, out: new(strings.Builder)}, 1
	paragraphs := strings.Split(strings.TrimSpace(string(text)), "\n\n")
	for i, paragraph := range paragraphs {
		commands, want, _ := strings.Cut(paragraph, dashes)
		r.out.Reset()
		for line := range strings.SplitSeq(commands, "\n") {
			if !strings.HasPrefix(line, "#") {
				r.run(line)
			}
		}
		got := strings.TrimSpace(r.out.String())
		if got != want && !*update {
			t.Errorf("%s:%d:\n%s\n---- got\n%s\n---- want\n%s", path, lineNo, commands, got, want)
		}
		paragraphs[i] = strings.TrimSuffix(commands+dashes+got, dashes)
		lineNo += strings.Count(paragraph, "\n") + 2
	}
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(paragraphs, "\n\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
