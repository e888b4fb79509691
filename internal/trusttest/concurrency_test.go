package trusttest

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
)

// answer is the output of query or page with -o json.
type answer struct {
	AsOf struct {
		Valid     string `json:"valid_at"`
		Recorded  string `json:"recorded_at"`
		Projected string `json:"projected_at"`
	} `json:"as_of"`
	Items []json.RawMessage
	Next  string `json:"next_cursor"`
	text  string
}

func decodeAnswer(t *testing.T, text string) answer {
	t.Helper()
	a := answer{text: text}
	if err := json.Unmarshal([]byte(text), &a); err != nil {
		t.Errorf("%v in %q", err, text)
	}
	return a
}

// again returns what query says at the pin of an answer.
func (r *register) again(a answer) answer {
	r.t.Helper()
	return decodeAnswer(r.t, r.Must("query", "-o", "json", "--valid-at", a.AsOf.Valid, "--recorded-at", a.AsOf.Recorded, "--projected-at", a.AsOf.Projected))
}

// crowd is many processes at work on one register, each with the same kind of clock.
type crowd struct {
	*register
	clock   clock
	written chan struct{} // closed when the writers are done
}

func (c *crowd) run(args ...string) result { return c.command(args...).with(c.clock).run() }

// write adds an entity of its own, or a field to the one that all share.
func (c *crowd) write(n int) {
	if name := fmt.Sprint("n", n); n%2 == 0 {
		c.run("register", name, "own=true").want(0)
	} else {
		c.run("register", "shared", name+"=true").want(0)
	}
}

// keepReading repeats a command while the writers work, and once after them.
// If it is page, an answer has the items of the whole walk.
func (c *crowd) keepReading(args ...string) (answers []answer) {
	for isLast := false; !isLast && !c.t.Failed(); {
		select {
		case <-c.written:
			isLast = true
		default:
		}
		outcome := c.run(args...)
		if outcome.Status == notFound && len(answers) == 0 && !isLast {
			continue // there is no register yet
		}
		whole := decodeAnswer(c.t, outcome.want(0).Stdout)
		for page := whole; page.Next != ""; {
			page = decodeAnswer(c.t, c.run("page", "-o", "json", "--cursor", page.Next).want(0).Stdout)
			whole.Items = append(whole.Items, page.Items...)
		}
		answers = append(answers, whole)
	}
	return answers
}

func (c *crowd) wantNothingLost(writes int) {
	c.t.Helper()
	commits := decodeLines[struct {
		Projected time.Time `json:"projected_at"`
	}](c.t, c.Must("log", "-o", "jsonl"))
	if len(commits) != writes {
		c.t.Errorf("%d commits after %d writes", len(commits), writes)
	}
	for i := 1; i < len(commits); i++ {
		if !commits[i].Projected.After(commits[i-1].Projected) {
			c.t.Errorf("commit %d is projected at %v, and the one before at %v", i+1, commits[i].Projected, commits[i-1].Projected)
		}
	}
	seen := map[any]bool{}
	for _, state := range decodeLines[map[string]any](c.t, c.run("query", "-o", "jsonl").want(0).Stdout) {
		seen[state["_id"]] = true
		for name := range state {
			seen[name] = true
		}
	}
	for n := range writes {
		if !seen[fmt.Sprint("n", n)] {
			c.t.Errorf("write %d is lost", n)
		}
	}
}

func (r *register) wantPrivate(name string) {
	r.t.Helper()
	info, err := os.Stat(r.file(name))
	if check(r.t, err); runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		r.t.Errorf("%s has the mode %v", name, info.Mode())
	}
}

func TestManyWritersAndReaders(t *testing.T) {
	t.Parallel()
	const writers = 32
	for _, kind := range []clock{systemClock, erraticClock} {
		parallel(t, string(kind)+" clock", func(t *testing.T) {
			c := &crowd{newRegister(t), kind, make(chan struct{})}
			writes := writers * 2 * *scale
			var writing, reading sync.WaitGroup
			for w := range writers {
				writing.Go(func() {
					for n := w; n < writes; n += writers {
						c.write(n)
					}
				})
			}
			var queries, walks []answer
			reading.Go(func() { queries = c.keepReading("query", "-o", "json") })
			reading.Go(func() { walks = c.keepReading("page", "-o", "json", "--size", fmt.Sprint(5**scale)) })
			writing.Wait()
			close(c.written)
			reading.Wait()

			c.wantNoSideFiles("the last command")
			c.wantPrivate(registerName)
			c.wantNothingLost(writes)
			for _, first := range queries {
				if second := c.again(first); second.text != first.text {
					t.Errorf("the answer\n%s\nhas become\n%s", first.text, second.text)
				}
			}
			for _, walk := range walks {
				if query := c.again(walk); !slices.EqualFunc(walk.Items, query.Items, slices.Equal) {
					t.Errorf("a walk gave\n%s\nand a query at its pin\n%s", walk.Items, query.text)
				}
			}
			t.Logf("%d commits, %d queries, %d walks", writes, len(queries), len(walks))
		})
	}
}

// Commands that close at the same moment may each leave it to the other to empty the log.
func TestLastCommandLeavesOneFile(t *testing.T) {
	t.Parallel()
	r := newSample(t)
	for round := range 10 * *scale {
		together := []*process{
			r.command("register", fmt.Sprint("a", round), "owner=Aal").start(),
			r.command("register", fmt.Sprint("b", round), "owner=Bos").start(),
			r.command("query", "mill").start(),
		}
		for _, p := range together {
			p.wait().want(0)
		}
		if size := r.logSize(); size > 0 {
			t.Fatalf("round %d left %d bytes in the log", round, size)
		}
	}
}

func TestWaitRunsOut(t *testing.T) {
	t.Parallel()
	for name, start := range starts {
		parallel(t, name, func(t *testing.T) {
			r := start(t)
			release := r.stallWriter()
			patient := r.command("register", "patient", "owner=Aal").start()
			r.command("register", "hasty", "owner=Bos", "--wait", "50ms").run().want(failure, "still writing", "50ms", "--wait")
			release()
			patient.wait().want(0)
			r.Must("query", "stalled", "patient")
			r.command("query", "hasty").run().want(notFound)
		})
	}
}

func TestReadersDoNotWaitForAWriter(t *testing.T) {
	t.Parallel()
	r := newSample(t)
	release := r.stallWriter()
	r.wantSampleReadings()
	release()
}

func TestWriterDoesNotWaitForAReader(t *testing.T) {
	t.Parallel()
	r := newSample(t)
	r.command("export", "-").startUnread()
	r.command("register", "dike", "owner=Evers", "--wait", "0").run().want(0)
}
