package jq

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

// childFlag starts the child process. The two limits follow it.
const childFlag = "--internal-jq-worker"

// The statuses with which the child process ends itself.
const (
	exitPastTime = 10 + iota
	exitPastMemory
)

// runtimeMemory is room for what Go reserves beyond the values that it holds.
const runtimeMemory = 384 << 20

// ServeIfChild returns at once, unless a [Runner] started this process. Then it
// runs batches until the parent ends, and exits.
func ServeIfChild() {
	if len(os.Args) != 4 || os.Args[1] != childFlag {
		return
	}
	if err := serve(os.Args[2], os.Args[3]); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(timeLimit, memoryLimit string) error {
	duration, badTime := time.ParseDuration(timeLimit)
	memory, badMemory := strconv.ParseUint(memoryLimit, 10, 63)
	if err := errors.Join(badTime, badMemory); err != nil {
		return err
	}
	// These reach the whole process group, and the parent decides what they mean.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	// Garbage is collected before it can count against the program.
	debug.SetMemoryLimit(int64(memory / 4 * 3))
	debug.SetGCPercent(400) // the live heap is tiny, so the default would collect every 4 MB
	// The watchdog alone can be late: the collector may pause it for as long as one huge copy takes.
	capGrowth(memory + runtimeMemory)

	w := &watchdog{limits: limits{duration, memory}}
	go w.watch()
	parent := newLink(os.Stdin, checkedWriter{w})
	for {
		if err := serveBatch(parent, w); err != nil {
			return err
		}
	}
}

// serveBatch compiles the program afresh, as gojq keeps values and regular
// expressions of earlier states, which must not count against another batch.
func serveBatch(parent *link, w *watchdog) error {
	e, err := receiveProgram(parent)
	if err != nil {
		return err
	}
	count, err := parent.receiveNumber()
	for ; err == nil && count > 0; count-- {
		if err := e.input.receive(parent); err != nil {
			return err
		}
		result, err := e.project(w)
		if err != nil {
			parent.send(message{text: err.Error()})
			return errors.Join(err, parent.out.Flush())
		}
		parent.send(message{object: result})
	}
	return cmp.Or(err, parent.out.Flush())
}

func receiveProgram(parent *link) (*evaluator, error) {
	var program, name message
	if err := parent.receive(&program); err != nil {
		return nil, err
	}
	var variables []Variable
	count, err := parent.receiveNumber()
	for ; err == nil && count > 0; count-- {
		nameErr := parent.receive(&name)
		holds, holdsErr := parent.receiveNumber()
		variables, err = append(variables, Variable{name.text, Holding(holds)}), cmp.Or(nameErr, holdsErr)
	}
	if err != nil {
		return nil, err
	}
	return newEvaluator(program.text, variables)
}

// watchdog ends the process when a task passes a limit.
type watchdog struct {
	limits limits
	task   atomic.Int64 // goes up as a task starts and as it ends, so it is odd while one runs
}

func (w *watchdog) time(task func()) {
	w.task.Add(1)
	task()
	w.task.Add(1)
}

func (w *watchdog) watch() {
	const interval = 5 * time.Millisecond
	var watched int64
	var start time.Duration
	for range time.Tick(interval) {
		task := w.task.Load()
		if task%2 == 0 {
			continue
		}
		w.checkMemory()
		if task != watched {
			watched, start = task, processorTime()
		} else if processorTime()-start > w.limits.time {
			os.Exit(exitPastTime)
		}
	}
}

// checkMemory reads Go's own count, which unlike the system's has a new block before its pages are touched.
func (w *watchdog) checkMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	if samples[0].Value.Uint64()+samples[1].Value.Uint64() > w.limits.memory {
		os.Exit(exitPastMemory)
	}
}

// checkedWriter checks the memory before results go out, as a task can be over before the watchdog looks.
type checkedWriter struct{ *watchdog }

func (w checkedWriter) Write(results []byte) (int, error) {
	w.checkMemory()
	return os.Stdout.Write(results)
}
