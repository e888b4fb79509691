package trusttest

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func signalStatus(signal syscall.Signal) int { return 128 + int(signal) }

// pipeful is more white space than a pipe holds.
var pipeful = strings.Repeat(" ", 256<<10)

// startFed starts the process, and returns once it has read most of the text.
func (p *process) startFed(text string) io.Closer {
	p.t.Helper()
	pipe, err := p.StdinPipe()
	check(p.t, err)
	p.start()
	if _, err := io.WriteString(pipe, text+pipeful); err != nil {
		p.t.Fatalf("stdin was not read: %s", p.wait())
	}
	return pipe
}

// stallWriter returns once a writer holds the register's lock. Release lets it commit.
func (r *register) stallWriter() (release func()) {
	r.t.Helper()
	p := r.command("register", "stalled", "owner=Hoek").with(stallingClock)
	pipe, err := p.StdinPipe()
	check(r.t, err)
	p.startUnread()
	return func() {
		r.t.Helper()
		check(r.t, pipe.Close())
		p.wait().want(0)
	}
}

// stop signals a process that is stuck, and checks how it ends.
func (p *process) stop(signal syscall.Signal, phrases ...string) result {
	p.t.Helper()
	time.Sleep(100 * time.Millisecond) // from its last sign of life to where it is stuck
	if err := p.Process.Signal(signal); err != nil {
		p.t.Fatalf("it was not stuck: %s", p.wait())
	}
	return p.wait().want(signalStatus(signal), append(phrases, "signal")...)
}

func eachSignal(t *testing.T, name string, test func(*testing.T, syscall.Signal)) {
	needUnix(t)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		parallel(t, name+"/"+signal.String(), func(t *testing.T) { test(t, signal) })
	}
}

func TestSignalStopsACommandThatIsStuck(t *testing.T) {
	t.Parallel()
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
	onStdin := func(p *process, text string) { p.startFed(text) }
	onWork := func(p *process, text string) { check(p.t, p.startFed(text).Close()) }
	onceBusy := func(p *process, _ string) { p.start().awaitSideFiles() }
	onStdout := func(p *process, _ string) { p.startUnread() }
	for _, c := range []struct {
		name string
		invocation
		stick func(*process, string)
	}{
		{"import on stdin", invocation{"import -", plots(10, "2025-01-01", "")}, onStdin},
		{"steps on stdin", invocation{line: "recreate --steps -"}, onStdin},
		{"data on stdin", invocation{line: "register dike --data -"}, onStdin},
		{"batch on stdin", invocation{"query --batch -", "id,valid_at\n"}, onStdin},
		{"batch with a receipt", invocation{"query --batch - --receipt out.json", "id,valid_at\n"}, onStdin},
		{"endless jq", invocation{line: "projection set spin --jq until(false;.)"}, onceBusy},
		{"sql before a row", invocation{"sql -", endless + "SELECT max(i) FROM n"}, onWork},
		{"sql after a row", invocation{"sql -", endless + "SELECT i FROM n WHERE i = 1"}, onWork},
		{"query on stdout", invocation{line: "query --meta -o jsonl"}, onStdout},
		{"page on stdout", invocation{line: "page --meta --size 399 -o jsonl --cursor-file out.cursor"}, onStdout},
		{"export on stdout", invocation{line: "export -"}, onStdout},
		{"follow", invocation{line: "snapshots mill --follow -o jsonl"}, onStdout},
	} {
		eachSignal(t, c.name, func(t *testing.T, signal syscall.Signal) {
			r := newSample(t)
			before, p := r.state(), r.command(c.args()...)
			c.stick(p, c.stdin)
			outcome := p.stop(signal)
			r.wantState(before, outcome)
			r.wantNoSideFiles(outcome)
		})
	}
}

// starts are a register that exists and one that does not, as they lock differently.
var starts = map[string]func(*testing.T) *register{"existing": newSample, "new": newRegister}

func TestSignalStopsTheWaitForTheLock(t *testing.T) {
	t.Parallel()
	for name, start := range starts {
		eachSignal(t, name, func(t *testing.T, signal syscall.Signal) {
			r := start(t)
			release := r.stallWriter()
			p := r.command("register", "dike", "--data", "-", "--wait", "1h")
			check(t, p.startFed(`{"owner": "Evers"}`).Close())
			outcome := p.stop(signal)
			release()
			r.wantNoSideFiles(outcome)
			r.command("query", "dike").run().want(notFound)
		})
	}
}

// longWrite prints more than a pipe holds, after its commit.
var longWrite = invocation{"register dike --data - -o jsonl", `{"owner": "` + pipeful + `"}`}

func TestFailureToPrintSaysThatTheCommitIsStored(t *testing.T) {
	t.Parallel()
	const admission = "commit 1 is stored"
	eachSignal(t, "full pipe", func(t *testing.T, signal syscall.Signal) {
		r := newRegister(t)
		p := longWrite.on(r)
		p.startUnread()
		r.wantNoSideFiles(p.stop(signal, admission))
		r.Must("query", "dike")
	})
	parallel(t, "closed pipe", func(t *testing.T) {
		r := newRegister(t)
		p := longWrite.on(r)
		check(t, p.startUnread().Close())
		r.wantNoSideFiles(p.wait().want(failure, admission))
		r.Must("query", "dike")
	})
}

func TestClosedPipeEndsAReaderQuietly(t *testing.T) {
	needUnix(t)
	t.Parallel()
	for _, line := range []string{"query --meta -o jsonl", "query --meta -o jsonl --receipt out.json", "export -", "page --meta --size 399 -o jsonl --cursor-file out.cursor"} {
		r := newSample(t)
		before, p := r.state(), invocation{line: line}.on(r)
		check(t, p.startUnread().Close())
		outcome := p.wait().want(signalStatus(syscall.SIGPIPE))
		if outcome.Stderr != "" {
			t.Errorf("want silence from %s", outcome)
		}
		r.wantState(before, outcome)
		r.wantNoSideFiles(outcome)
	}
}

func TestReaderLetsGoWhileItsPipeIsFull(t *testing.T) {
	needUnix(t)
	t.Parallel()
	startWaiting := func(r *register) (*process, io.ReadCloser) {
		reader := longRead.on(r)
		pipe := reader.startUnread()
		for len(sideFiles(reader.Dir)) > 0 {
			time.Sleep(time.Millisecond)
		}
		return reader, pipe
	}
	parallel(t, "a write", func(t *testing.T) {
		r := newSample(t)
		want := longRead.on(r).run().want(0).Stdout
		reader, pipe := startWaiting(r)
		r.wantNoSideFiles(registerJob.on(r).run().want(0))
		rest, err := io.ReadAll(pipe)
		check(t, err)
		if outcome := reader.wait().want(0); string(rest) != want[1:] {
			t.Errorf("got another answer than before the write from %s", outcome)
		}
	})
	eachSignal(t, "a signal", func(t *testing.T, signal syscall.Signal) {
		reader, _ := startWaiting(newSample(t))
		check(t, reader.Process.Signal(signal))
		reader.wait().want(signalStatus(signal))
	})
}

func (p *process) toFullDevice() *process {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		p.t.Skipf("needs /dev/full: %v", err)
	}
	p.t.Cleanup(func() { check(p.t, full.Close()) })
	p.Stdout = full
	return p
}

func TestFullStdoutIsNeverSuccess(t *testing.T) {
	t.Parallel()
	parallel(t, "readings", func(t *testing.T) {
		r := newSample(t)
		for _, reading := range append([]invocation{{line: "--help"}, {line: "--version"}, {line: "completion bash"}}, readings...) {
			r.wantNoSideFiles(reading.on(r).toFullDevice().run().want(failure, "no space left"))
		}
	})
	eachTrial(t, jobs(), func(t *testing.T, tr *trial) {
		tr.rewind()
		p := tr.process().toFullDevice()
		if tr.name == "svg" || tr.name == "index rebuild" {
			t.Skip("it prints nothing")
		}
		p.Args = append(p.Args, "-o", "json")
		outcome := p.run().want(failure, "no space left")
		tr.wantHonest(outcome)
		tr.wantNoSideFiles(outcome)
	})
}
