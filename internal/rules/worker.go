package rules

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"asof/internal/doc"
	"asof/internal/fault"
)

// limits are what a program may use for one state.
type limits struct {
	time   time.Duration // of the processor, so that a busy or suspended machine takes none
	memory uint64
}

// sharedWorker serves all programs, so that their memory cannot add up.
var sharedWorker = sync.OnceValue(func() *worker {
	return newWorker(limits{time: 2 * time.Second, memory: 1 << 30})
})

// worker has states projected in another process, one at a time. That process
// starts when it is needed, and ends at a limit or when this one does.
type worker struct {
	limits  limits
	turn    chan struct{} // a lock that a context can stop waiting for
	process *process
}

func newWorker(limits limits) *worker {
	return &worker{limits: limits, turn: make(chan struct{}, 1)}
}

// project returns what [Runner.Project] does.
func (w *worker) project(ctx context.Context, source string, state doc.Object) (doc.Object, error) {
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return doc.Object{}, context.Cause(ctx)
	}
	if w.process == nil {
		var err error
		if w.process, err = startProcess(w.limits); err != nil {
			return doc.Object{}, fmt.Errorf("cannot start the process that runs jq: %w", err)
		}
	}
	p := w.process
	spare := context.AfterFunc(ctx, p.kill)
	reply, err := p.exchange(message{source, state})
	if spared := spare(); !spared || err != nil {
		w.process = nil
		return doc.Object{}, w.explainEnd(ctx, p)
	}
	if reply.text != "" {
		return doc.Object{}, fault.New(fault.Invalid, "%s", reply.text)
	}
	return reply.object, nil
}

// explainEnd waits for a process that has stopped answering, and says why it did.
func (w *worker) explainEnd(ctx context.Context, p *process) error {
	const killed = -1
	err := errors.Join(p.stdin.Close(), p.cmd.Wait())
	status, crash := p.cmd.ProcessState.ExitCode(), p.stderr.String()
	memory := fmt.Sprintf("%d MiB", w.limits.memory>>20)
	if w.limits.memory%(1<<30) == 0 {
		memory = fmt.Sprintf("%d GiB", w.limits.memory>>30)
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case status == exitPastTime:
		return fault.New(fault.Invalid, "the jq program ran past the limit of %g s for one state", w.limits.time.Seconds())
	case status == exitPastMemory, lacksMemory(crash):
		return fault.New(fault.Invalid, "the jq program ran out of memory; the limit is %s for one state", memory)
	case status == killed:
		return fault.New(fault.Invalid, "the jq program was killed, as happens when the system runs out of memory; the limit is %s for one state", memory)
	}
	return fmt.Errorf("the process that runs jq failed: %s", excerpt(fmt.Sprint(err, ": ", crash)))
}

// lacksMemory reports whether the last words of a Go process are about memory.
func lacksMemory(crash string) bool {
	return slices.ContainsFunc([]string{"out of memory", "allocate", "address space", "stack overflow"}, func(words string) bool {
		return strings.Contains(crash, words)
	})
}

// process is a copy of this executable that runs [serve].
type process struct {
	link
	cmd    *exec.Cmd
	stdin  io.Closer
	stderr bytes.Buffer
}

func startProcess(limits limits) (*process, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(executable, workerFlag, limits.time.String(), strconv.FormatUint(limits.memory, 10))}
	// One thread runs jq and one watches it. More would spend its time on collecting garbage.
	// Where glibc is linked in, it would reserve 64 MiB of the capped address space for each.
	p.cmd.Env = []string{"GOMAXPROCS=2", "MALLOC_ARENA_MAX=1"}
	p.cmd.Stderr = &p.stderr
	stdin, err := p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.link, p.stdin = newLink(stdout, stdin), stdin
	return p, p.cmd.Start()
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
}

func (p *process) exchange(request message) (reply message, err error) {
	if err := p.send(request); err != nil {
		return message{}, err
	}
	return p.receive()
}

// message is a program and a state, or in reply an error or a result.
type message struct {
	text   string
	object doc.Object
}

// link carries messages between two processes, as strings after their lengths.
type link struct {
	in  *bufio.Reader
	out *bufio.Writer
}

func newLink(in io.Reader, out io.Writer) link {
	return link{bufio.NewReader(in), bufio.NewWriter(out)}
}

func (l link) send(m message) error {
	for _, part := range [...]string{m.text, string(m.object.Shape), m.object.Values} {
		// Flush reports the errors of these.
		_, _ = l.out.Write(binary.AppendUvarint(l.out.AvailableBuffer(), uint64(len(part))))
		_, _ = l.out.WriteString(part)
	}
	return l.out.Flush()
}

func (l link) receive() (message, error) {
	var parts [3]string
	for i := range parts {
		length, err := binary.ReadUvarint(l.in)
		if err != nil {
			return message{}, err
		}
		part := make([]byte, length)
		if _, err := io.ReadFull(l.in, part); err != nil {
			return message{}, err
		}
		parts[i] = string(part)
	}
	return message{parts[0], doc.Object{Shape: doc.Shape(parts[1]), Values: parts[2]}}, nil
}
