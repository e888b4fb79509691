package trusttest

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"asof/internal/asoftest"
)

// hangLimit is far beyond what any command needs, also on a busy machine.
const hangLimit = time.Minute

// Exit statuses, and what stands in for one when a signal ended the process.
const (
	killed    = -1
	failure   = 1
	invalid   = 2
	notFound  = 3
	badCursor = 5
	damaged   = 6
)

// process is a run of asof. Its Cmd may be adjusted until it starts.
type process struct {
	*exec.Cmd
	t              *testing.T
	args           []string
	stdout, stderr bytes.Buffer
	ended          chan struct{}
	hung           bool
}

// command prepares a process that works on the register, from within its folder.
func (r *register) command(args ...string) *process {
	p := &process{t: r.t, args: args, ended: make(chan struct{})}
	p.Cmd = exec.CommandContext(r.t.Context(), r.launch[0], slices.Concat(r.launch[1:], []string{"--db", registerName, "--config", os.DevNull}, args)...)
	p.Dir, p.Stdout, p.Stderr = r.folder(), &p.stdout, &p.stderr
	return p.with(stillClock)
}

func (p *process) with(c clock) *process {
	p.Env = append(p.Environ(), clockVariable+"="+string(c))
	return p
}

func (p *process) reading(stdin string) *process {
	p.Stdin = strings.NewReader(stdin)
	return p
}

// under has another program, such as strace, start the process.
func (p *process) under(words ...string) *process {
	p.Args = slices.Concat(words, p.Args)
	p.Path, p.Err = exec.LookPath(words[0])
	return p
}

func (p *process) start() *process {
	p.t.Helper()
	check(p.t, p.Start())
	go func() {
		defer close(p.ended)
		watchdog := time.AfterFunc(hangLimit, func() { _ = p.Process.Kill() })
		_ = p.Wait() // the status says it
		p.hung = !watchdog.Stop()
	}()
	p.t.Cleanup(func() { <-p.ended })
	return p
}

// startUnread starts the process, and returns once it has begun to print to a pipe that nobody empties.
func (p *process) startUnread() (pipe io.ReadCloser) {
	p.t.Helper()
	reader, writer, err := os.Pipe()
	check(p.t, err)
	p.t.Cleanup(func() { _ = reader.Close() }) // the test may have done so
	p.Stdout = writer
	p.start()
	check(p.t, writer.Close())
	if _, err := reader.Read(make([]byte, 1)); err != nil {
		p.t.Fatalf("nothing was printed: %s", p.wait())
	}
	return reader
}

// longRead prints some megabytes.
var longRead = invocation{"sql - -o jsonl", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 300000) SELECT i FROM n"}

// startHeldUp is startUnread for a [longRead] that has no room to set its answer aside, and so stays in its transaction.
func (p *process) startHeldUp() (pipe io.ReadCloser) {
	p.t.Helper()
	p.Env = append(p.Env, "TMPDIR="+os.DevNull, "TMP="+os.DevNull)
	return p.startUnread()
}

// awaitSideFiles returns once the process is at work on its files, or has ended.
func (p *process) awaitSideFiles() {
	for len(sideFiles(p.Dir)) == 0 && !p.hasEnded() {
		time.Sleep(50 * time.Microsecond)
	}
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// wait fails the test if the process hangs or panics, whatever else is expected of it.
func (p *process) wait() result {
	p.t.Helper()
	<-p.ended
	r := result{asoftest.Result{Status: p.ProcessState.ExitCode(), Stdout: p.stdout.String(), Stderr: p.stderr.String()}, p.t, p.args}
	if p.hung {
		p.t.Errorf("it hung: %s", r)
	} else if strings.Contains(r.Stderr, "\ngoroutine ") {
		p.t.Errorf("it panicked: %s", r)
	}
	return r
}

func (p *process) run() result {
	p.t.Helper()
	return p.start().wait()
}

type result struct {
	asoftest.Result
	t    *testing.T
	args []string
}

func (r result) String() string {
	return fmt.Sprintf("asof %.200s: status %d\n%.2000s", strings.Join(r.args, " "), r.Status, r.Stderr)
}

// want checks the status, and that stderr has each of the phrases.
func (r result) want(status int, phrases ...string) result {
	r.t.Helper()
	if r.Status != status || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(r.Stderr, phrase) }) {
		r.t.Errorf("want status %d and %q from %s", status, phrases, r)
	}
	return r
}

// admitsWriting reports whether a failed command says that its work is nevertheless done.
func (r result) admitsWriting() bool {
	return strings.Contains(r.Stderr, " is stored") || strings.Contains(r.Stderr, " is written")
}
