package rules

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/itchyny/gojq"

	"asof/internal/doc"
)

// workerFlag starts the worker's process. The two limits follow it.
const workerFlag = "--internal-jq-worker"

// The statuses with which the worker's process ends itself.
const (
	exitPastTime = 10 + iota
	exitPastMemory
)

// runtimeMemory is room for what Go reserves beyond the values that it holds.
const runtimeMemory = 384 << 20

// Any executable that can run a program must be able to be its worker, those of
// tests included, so the choice cannot be left to main.
func init() {
	if len(os.Args) != 4 || os.Args[1] != workerFlag {
		return
	}
	if err := serve(os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// serve answers the requests on stdin until it closes.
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
	// A collection that starts during one huge copy halts the watch until that is done.
	capGrowth(memory + runtimeMemory)

	s := &server{limits: limits{duration, memory}, programs: map[string]*servedProgram{}}
	go s.watch()
	parent := newLink(os.Stdin, os.Stdout)
	for {
		request, err := parent.receive()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := parent.send(s.answer(request)); err != nil {
			return err
		}
	}
}

// server is the side of a [worker] that runs in the other process.
type server struct {
	limits   limits
	programs map[string]*servedProgram // by source
	answered int
	task     atomic.Int64 // changes whenever the time starts afresh, and is odd while it runs
}

type servedProgram struct {
	evaluator evaluator
	decoder   stateDecoder
	encoder   resultEncoder
}

func (s *server) answer(request message) message {
	// Compiled code keeps the regular expressions of earlier states, which must
	// not count against later ones.
	const answersPerCompilation = 1000
	if s.answered++; s.answered%answersPerCompilation == 0 {
		clear(s.programs)
	}
	result, err := s.project(request.text, request.object)
	if err != nil {
		return message{text: err.Error()}
	}
	return message{object: result}
}

func (s *server) project(source string, state doc.Object) (object doc.Object, err error) {
	p, err := s.program(source)
	if err != nil {
		return doc.Object{}, err
	}
	input, ok := p.decoder.decode(state, math.MaxInt)
	if !ok {
		return doc.Object{}, errors.New("the state has fewer values than names")
	}
	defer p.evaluator.reset()
	var result any
	if s.timed(func() { result, err = p.evaluator.evaluate(input) }); err != nil {
		return doc.Object{}, err
	}
	// Spelling a huge integer can take any time, but not from that of the program.
	s.timed(func() { object, err = p.encoder.encode(result) })
	return object, err
}

func (s *server) program(source string) (*servedProgram, error) {
	if p, ok := s.programs[source]; ok {
		return p, nil
	}
	query, err := gojq.Parse(source)
	if err != nil {
		return nil, err
	}
	p := &servedProgram{decoder: newStateDecoder(query)}
	if err := p.evaluator.compile(context.Background(), query); err != nil {
		return nil, err
	}
	s.programs[source] = p
	return p, nil
}

func (s *server) timed(task func()) {
	s.task.Add(1)
	task()
	s.checkMemory() // a task can be over before the watch looks
	s.task.Add(1)
}

// watch ends the process when a task passes a limit.
func (s *server) watch() {
	const interval = 5 * time.Millisecond
	var watched int64
	var start time.Duration
	for range time.Tick(interval) {
		task := s.task.Load()
		if task%2 == 0 {
			continue
		}
		s.checkMemory()
		if task != watched {
			watched, start = task, processorTime()
		} else if processorTime()-start > s.limits.time {
			os.Exit(exitPastTime)
		}
	}
}

// checkMemory counts a new block at once, before its pages are touched.
func (s *server) checkMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	if samples[0].Value.Uint64()+samples[1].Value.Uint64() > s.limits.memory {
		os.Exit(exitPastMemory)
	}
}
