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

	s := &server{programs: map[string]*servedProgram{}}
	go s.watch(limits{duration, memory})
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
	defer s.task.Add(1)
	task()
}

// watch ends the process when a task passes a limit.
func (s *server) watch(limits limits) {
	const interval = 5 * time.Millisecond
	var watched int64
	var start time.Duration
	for range time.Tick(interval) {
		switch task := s.task.Load(); {
		case task%2 == 0:
		case memoryInUse() > limits.memory:
			os.Exit(exitPastMemory)
		case task != watched:
			watched, start = task, processorTime()
		case processorTime()-start > limits.time:
			os.Exit(exitPastTime)
		}
	}
}

// memoryInUse includes a new block at once, before its pages are touched.
func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() + samples[1].Value.Uint64()
}
